"""One simulated office on three supplies: does it calibrate as well on district energy, and behind an import meter?

    python -m benchmarks.fuel_twins WORK_FOLDER

Each has its utility's meters and a log of the area in use, from January to July. Errors are on the held-out weeks,
against the true hours.
"""

import sys
from pathlib import Path

import pandas as pd

import hybrid
from hybrid.core.metrics import guideline14
from hybrid.study.held_out import HELD_OUT
from tools.twin import twin_study

PLANTED = {"infiltration": 1.5, "hot_water": 1.3}
DISTRICT = ["district_heat_kwh", "district_cooling_kwh"]
TWINS = {
    "gas": {"meters": ["electricity_kwh", "gas_kwh", "hvac_in_use"]},
    "district": {"meters": ["electricity_kwh", *DISTRICT, "hvac_in_use"], "fuels": DISTRICT},
    "solar": {"meters": ["import_kwh", "gas_kwh", "hvac_in_use"], "solar_kw": 20},
}


def main(work: Path) -> None:
    for name, twin in TWINS.items():
        study = twin_study(work / name, "2018-01-01", "2018-07-31", planted=PLANTED, **twin)
        calibration = hybrid.calibrate(study)
        truth = pd.read_csv(study / "truth.csv", index_col=0).set_axis(calibration.after.index)
        held_out = calibration.folds == HELD_OUT
        found = {each: round(calibration.parameters[each].value, 2) for each in PLANTED}
        print(f"{name}: passes {calibration.passes}, {calibration.simulations} runs, {found}, truly {PLANTED}")
        for column in dict.fromkeys(["electricity_kwh", *twin["meters"][:-1]]):
            fit = guideline14(truth[column][held_out], calibration.after[column], "hourly")
            print(f"  {column}: hourly CV(RMSE) {fit.cv_rmse:.1f}%, NMBE {fit.nmbe:+.1f}%", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
