"""Real and simulated hours in one table."""

import pandas as pd

from hybrid.calibration.stage import Calibration
from hybrid.core.columns import ALWAYS

REAL, SIMULATED = "real", "simulated"
METERED_RUN, BILLED_RUN, CALIBRATED_RUN = "meters", "bills", "calibrated"
WARMED = "warming"
"""How the names of runs in warmed weather begin."""


def merge(calibration: Calibration, runs: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """A row per run and hour. Real rows are the hours with a reading or a bill; `filled` marks a filled-in driver."""
    readings, operation = calibration.readings, calibration.operation
    metered_drivers = readings[readings.columns.intersection(operation.columns)]

    def real(energy: pd.DataFrame) -> pd.DataFrame:
        rows = operation.join(energy.reindex(columns=[name for name in ALWAYS if name not in operation]))
        return rows.assign(source=REAL, filled=metered_drivers.isna().any(axis=1))[energy.notna().any(axis=1)]

    calibrated = calibration.after.join(operation[["hvac_in_use", "occupancy"]])
    shared = calibration.conditions.drop(columns="date").assign(fold=calibration.folds, warming_k=0.0)
    parts = [
        real(readings).assign(run=METERED_RUN),
        real(calibration.spread_bills).assign(run=BILLED_RUN),
        *(
            run.assign(filled=False, source=SIMULATED, run=name)
            for name, run in {CALIBRATED_RUN: calibrated, **runs}.items()
        ),
    ]
    columns = ["source", "run", *ALWAYS, "hvac_in_use", "occupancy", "filled"]
    return pd.concat([part[columns].join(shared).assign(**part.filter(shared.columns)) for part in parts]).reset_index()
