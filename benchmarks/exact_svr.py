"""One surrogate, learnt by hybrid from all rows, and by a swarm over scikit-learn's exact SVR from 30,000 of them.

    python benchmarks/exact_svr.py FINISHED_STUDY

Errors are on the held-out weeks. The exact search uses one core, and is charged its processor time alone.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.svm import SVR

from hybrid.study.settings import TrainingSettings
from hybrid.surrogate.features import features
from hybrid.surrogate.swarm import minimise
from hybrid.surrogate.tuning import Learner, total


def main(study: Path) -> None:
    data = pd.read_parquet(study / "results/dataset.parquet").query("source == 'simulated'")
    x = pd.concat([features(run) for _, run in data.groupby("run", sort=False)])[data["hvac_in_use"] > 0]
    y, fold = data["hvac_kwh"][x.index], data["fold"][x.index]
    rng = np.random.default_rng(0)
    tested, tuning, fitting = (
        rng.permutation(np.flatnonzero(rows))[:size]
        for rows, size in ((fold == 3, 3000), (fold == 1, 3000), (fold % 2 == 0, 30_000))
    )

    def rmse(predicted: np.ndarray, rows: np.ndarray) -> float:
        return float(np.sqrt(np.mean((predicted - y.to_numpy()[rows]) ** 2)))

    start = time.perf_counter()
    learner = Learner(settings=TrainingSettings(learner="svr"), trend=True)
    models = learner.fit(x[fold != 3], y[fold != 3], learner.search(x, y, fold % 2 == 0, fold == 1))
    ours = time.perf_counter() - start
    print(f"hybrid: {ours:.1f} s, RMSE {rmse(total(models, x.to_numpy()[tested]), tested):.2f} kWh", flush=True)

    z, fits = ((x - x.mean()) / x.std().clip(lower=1e-9)).to_numpy(), []

    def cost(position: np.ndarray) -> float:
        c, epsilon, gamma = 10**position
        model = SVR(C=c * y.std(), epsilon=epsilon * y.std(), gamma=gamma, cache_size=1500).fit(
            z[fitting], y.to_numpy()[fitting]
        )
        fits.append((rmse(model.predict(z[tuning]), tuning), model))
        return fits[-1][0]

    start = time.process_time()
    bounds, untuned = np.array([[-1, -2, -3], [2, -0.7, -1]]), np.array([0.5, -1.3, -2])
    minimise(cost, bounds, untuned, particles=8, iterations=8, seed=0)
    taken, best = time.process_time() - start, min(fits, key=lambda fit: fit[0])[1]
    error = rmse(best.predict(z[tested]), tested)
    print(f"exact: {len(fits)} fits in {taken:.0f} s, {taken / ours:.0f} times ours, RMSE {error:.2f} kWh")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
