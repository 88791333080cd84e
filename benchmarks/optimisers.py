"""Calibration's search beside pyswarms' PSO and SciPy's differential evolution, which get five times its time.

    python -m benchmarks.optimisers DATA_FOLDER WORK_FOLDER [CASE...]

All three have the same parameters, bounds, misfit with priors, and engine on all cores. The other two run the whole
period for each point, as a user's script would. They start from a draw of the priors that includes their centre,
stay within three standard deviations, and are given the loads that calibration recovered.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.optimize import differential_evolution

import hybrid
from benchmarks.speed_cases import CASES, prepared
from hybrid.calibration import fitting
from hybrid.simulation.batch import Batch

TIMES, POPULATION, WIDEST = 5, 8, 3
Costs = Callable[[np.ndarray], np.ndarray]


def particle_swarm(costs: Costs, start: np.ndarray, bounds: np.ndarray) -> None:
    with patch("logging.config.dictConfig"):
        from pyswarms.single import GlobalBestPSO

        np.random.seed(0)
        options = {"c1": 1.49, "c2": 1.49, "w": 0.73}  # Clerc and Kennedy's constriction.
        swarm = GlobalBestPSO(*start.shape, options, tuple(bounds), bh_strategy="nearest", init_pos=start)
        swarm.optimize(costs, 10_000, verbose=False)


def evolution(costs: Costs, start: np.ndarray, bounds: np.ndarray) -> None:
    options = {"init": start, "vectorized": True, "updating": "deferred", "tol": 0, "polish": False, "rng": 0}
    differential_evolution(lambda points: costs(points.T), bounds.T, **options)


def compare(name: str, data: Path, work: Path) -> None:
    case, folder = prepared(name, data, work), work / "optimisers" / name
    shutil.rmtree(folder, ignore_errors=True)
    os.environ["HYBRID_CACHE_DIR"] = str(folder / "cache")
    study, started = hybrid.init(folder / "study", **case.options), time.perf_counter()
    with patch.object(fitting, "_findings", wraps=fitting._findings) as last_step:
        hybrid.calibrate(study)
    seconds, (search, trials, misfit) = time.perf_counter() - started, last_step.call_args.args
    ours = search.best
    print(f"{name}: misfit {misfit.cost(ours.energy) + ours.z_scores @ ours.z_scores:.0f} in {seconds:.0f} s")

    bounds = np.array([(each.z_score(each.low), each.z_score(each.high)) for each in trials.priors]).T
    bounds = bounds.clip(-WIDEST, WIDEST)
    draws = np.random.default_rng(0).normal(size=(POPULATION - 1, len(trials.priors)))
    start = np.vstack([np.zeros(len(trials.priors)), draws]).clip(*bounds)

    def within_the_time(optimiser: Callable[[Costs, np.ndarray, np.ndarray], None]) -> list[float]:
        """A generation that has begun is finished."""
        seen, deadline = list[float](), time.perf_counter() + TIMES * seconds

        def costs(points: np.ndarray) -> np.ndarray:
            if time.perf_counter() > deadline:
                raise TimeoutError
            plans = trials._near(list(points), ours.run.loaded, ours.energy, coarse=False)
            plans = [replace(plan, whole=True) for plan in plans]
            found = trials._trials(plans, trials._run(plans))
            seen.extend(misfit.cost(each.energy) + each.z_scores @ each.z_scores if each else 1e12 for each in found)
            return np.array(seen[-len(points) :])

        with Batch(logs=folder / "logs") as trials.batch, suppress(TimeoutError):
            optimiser(costs, start.copy(), bounds)
        return seen

    for optimiser in (particle_swarm, evolution):
        seen = within_the_time(optimiser)
        print(f"  {optimiser.__name__}: {min(seen):.0f} after {len(seen)} runs, from {seen[0]:.0f}", flush=True)


if __name__ == "__main__":
    for each in sys.argv[3:] or CASES:
        compare(each, *(Path(path).resolve() for path in sys.argv[1:3]))
