"""Real and simulated hours in one table."""

import datetime as dt

import numpy as np
import pandas as pd

from hybrid.calibration.stage import Calibration
from hybrid.core.columns import ENERGY, GRID
from hybrid.study.held_out import fitting_bills

REAL, SIMULATED = "real", "simulated"
METERED_RUN, BILLED_RUN, CALIBRATED_RUN = "meters", "bills", "calibrated"
WARMED = "warming"
"""How the names of runs in warmed weather begin."""


def merge(calibration: Calibration, runs: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """A row per run and hour. Real rows are the hours with a reading or a bill; `filled` marks a filled-in driver.

    `runs` have energy and operation, with the calibrated run first. A fuel that only some of them use is 0 in the rest.
    """
    readings, operation = calibration.readings, calibration.operation
    metered_drivers = readings[readings.columns.intersection(operation.columns)]

    kwh = [name for name in (*ENERGY, *GRID) if any(name in run for run in runs.values())]

    def real(energy: pd.DataFrame) -> pd.DataFrame:
        rows = operation.join(energy.reindex(columns=[name for name in kwh if name not in operation]))
        return rows.assign(source=REAL, filled=metered_drivers.isna().any(axis=1))[energy.notna().any(axis=1)]

    shared = calibration.conditions.drop(columns="date").assign(fold=calibration.folds, warming_k=0.0)
    parts = [
        real(readings).assign(run=METERED_RUN),
        real(calibration.spread_bills).assign(run=BILLED_RUN),
        *(
            run.assign(**{fuel: 0.0 for fuel in kwh if fuel not in run}, filled=False, source=SIMULATED, run=name)
            for name, run in runs.items()
        ),
    ]
    columns = ["source", "run", *kwh, "hvac_in_use", "occupancy", "filled"]
    return pd.concat([part[columns].join(shared).assign(**part.filter(shared.columns)) for part in parts]).reset_index()


def is_withheld(hours: pd.DatetimeIndex, held_out_from: dt.date | None) -> np.ndarray:
    """The hours whose readings nothing may be fitted to. Weeks that are held out in turn are fitted in the end."""
    return hours.date >= (held_out_from or dt.date.max)


def without_bills_from(dataset: pd.DataFrame, bills: pd.DataFrame, day: dt.date) -> pd.DataFrame:
    """The dataset without the energy of bills that reach this day. Their earlier hours would tell of it too."""
    dataset = dataset.copy()
    for use, own in bills.groupby("use"):
        first = own["start"].drop(fitting_bills(own, day).index).min()
        rows = (dataset["run"] == BILLED_RUN) & (dataset["timestamp"].dt.tz_localize(None) >= first)
        dataset.loc[rows, "electricity_kwh" if use in GRID else use] = float("nan")
    return dataset
