"""Real buildings from generated models, with one set of defaults.

    python benchmarks/cambridge.py DATA_FOLDER WORK_FOLDER [--quick] [BUILDING...]

The data are the Cambridge Estates archive (Langtry and Choudhary 2024, doi:10.5281/zenodo.10955332) with weather
from Met Office MIDAS Open. Every fourth week is removed from the file that the study sees, and all errors are on
those weeks. The gas meters are left out, as their unit is in doubt.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import hybrid
from hybrid.core.metrics import guideline14


def measure(data: Path, work: Path, name: str, building: pd.Series, *, quick: bool) -> dict:
    readings = pd.read_csv(data / f"{name}.csv", index_col=0, parse_dates=True)[["electricity_kwh"]]
    held_out = np.arange(len(readings)) // 168 % 4 == 3
    if not (study := work / name).exists():
        readings[~held_out].to_csv(seen := work / f"{name}.csv")
        hybrid.init(
            study,
            floor_area=building["floor_area_m2"],
            floors=int(building["floors"]),
            latitude=52.2,
            longitude=0.12,
            weather=data / "weather_2019.csv",
            meters=seen,
            timezone="Europe/London",
        )
    start = time.perf_counter()
    calibration = hybrid.calibrate(study)
    seconds = time.perf_counter() - start
    hybrid.train(study, quick=quick)
    true = readings["electricity_kwh"][held_out].where(lambda kwh: kwh > 0)  # Gaps are stored as zeros.
    model, predictor = (
        guideline14(true, each["electricity_kwh"], "hourly") for each in (calibration.after, hybrid.predict(study))
    )
    return {
        "seconds": seconds,
        "runs": calibration.simulations,
        "nmbe": model.nmbe,
        "cv_rmse": model.cv_rmse,
        "passes": model.passes,
        "predictor": predictor.cv_rmse,
        "opendsm": building["opendsm_cv_rmse"],
    }


def main(data: Path, work: Path, names: list[str], *, quick: bool) -> None:
    work.mkdir(parents=True, exist_ok=True)
    buildings, rows = pd.read_csv(data / "buildings.csv", index_col=0), {}
    for name in names or buildings.index:
        rows[name] = measure(data, work, name, buildings.loc[name], quick=quick)
        print(pd.DataFrame([rows[name]], [name]).round(1).to_string(header=len(rows) == 1), flush=True)
    table = pd.DataFrame(rows.values())
    print(f"{table['passes'].sum()} of {len(table)} pass. Medians: {table.median().round(1).to_dict()}")


if __name__ == "__main__":
    data, work, *names = (each for each in sys.argv[1:] if each != "--quick")
    main(Path(data), Path(work), names, quick="--quick" in sys.argv)
