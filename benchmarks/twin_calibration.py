"""Calibration on a simulated twin of doe:medium_office, whose true parameters are known.

    python -m benchmarks.twin_calibration METERS_CSV WORK_FOLDER

First with all its meters, then with electricity and gas alone.
"""

import sys
import time
from pathlib import Path

import pandas as pd

import hybrid
from benchmarks.twins import label_simulated

TRUE = {"cooling_efficiency": 0.88, "infiltration": 1.3, "cooling_setpoint": -0.5}


def main(meters: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    readings = pd.read_csv(meters, index_col=0)
    for name, columns in {"all_meters": readings.columns, "main_meters": ["electricity_kwh", "gas_kwh"]}.items():
        if not (study := work / name).exists():
            readings[columns].to_csv(seen := work / f"{name}.csv")
            hybrid.init(
                study, model="doe:medium_office", weather="tmy3:Chicago", meters=seen, timezone="America/Chicago"
            )
            label_simulated(study)
        start = time.perf_counter()
        calibration = hybrid.calibrate(study)
        print(f"{name}: {calibration.simulations} simulations, {time.perf_counter() - start:.0f} s")
        for meter, fits in calibration.meters.items():
            for label, fit in fits.checks.items() if fits.predicted else fits.after.items():
                print(f"  {meter}, {label}: {fit}")
        for parameter, true in TRUE.items():
            found = calibration.parameters[parameter]
            print(f"  {parameter}: {found.value:.3f} ({found.low:.2f} to {found.high:.2f}), truly {true}", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
