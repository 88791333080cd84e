"""Scenario errors on a simulated twin, whose true answers are known: with the 27 runs, then with quick ones.

    python -m benchmarks.twin_office DATA_FOLDER STUDY_FOLDER

DATA_FOLDER has history.csv, meters.csv and, for each scenario, NAME_drivers.csv and NAME_truth.csv, made from a
building that differs from doe:medium_office. The study sees history.csv alone.
"""

import shutil
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import hybrid
from benchmarks.twins import compare, label_simulated
from hybrid.study.drivers import DRIVERS

ZONE = "America/Chicago"


def read(path: Path) -> pd.DataFrame:
    return hybrid.meters(path, timezone=ZONE, spikes="keep").readings().hourly


def speed(study: Path) -> None:
    start = time.perf_counter()
    outcome = hybrid.run(study)
    print(f"A repeated run: {time.perf_counter() - start:.1f} s")
    hours = (0.9 * outcome.calibration.operation).join(
        outcome.calibration.conditions.assign(dry_bulb_c=lambda each: each["dry_bulb_c"] + 0.1)
    )
    start = time.perf_counter()
    outcome.training.predictor.predict(hours)
    print(f"A year of predictions: {time.perf_counter() - start:.2f} s")
    levels = np.random.default_rng(0).uniform(0.1, 1, (100, 3))
    start = time.perf_counter()
    hybrid.answer(study, [hybrid.Scenario(level=dict(zip(DRIVERS, each, strict=True))) for each in levels])
    print(f"100 scenarios: {time.perf_counter() - start:.1f} s", flush=True)


def main(data: Path, study: Path) -> None:
    if not study.exists():
        label_simulated(
            hybrid.init(
                study, model="doe:medium_office", weather="tmy3:Chicago", meters=data / "history.csv", timezone=ZONE
            )
        )
    names = [path.name.removesuffix("_drivers.csv") for path in sorted(data.glob("*_drivers.csv"))]
    cases = {name: (read(data / f"{name}_drivers.csv"), read(data / f"{name}_truth.csv")) for name in names}
    usual = read(data / "meters.csv").loc[cases[names[0]][0].index]
    compare(hybrid.run(study), cases, (usual, usual))
    speed(study)
    quick = shutil.copytree(study, study.with_name(f"{study.name}_quick"), dirs_exist_ok=True)
    compare(hybrid.run(quick, quick=True), cases, (usual, usual))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
