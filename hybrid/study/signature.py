"""What a building's electricity says of its systems, before there is a model of it."""

import numpy as np
import pandas as pd

from hybrid.inputs.calendar import WORKING
from hybrid.study.billing import bill_of

HEATING_BASE_C = 12
COOLING_BASES_C = (12, 15, 18, 21)
WARM_C = 18
LEAST_SHARE, LEAST_T = 0.01, 2.5
WINDOW_DAYS = 21


def is_cooled(readings: pd.DataFrame, bills: pd.DataFrame, dry_bulb: pd.Series, days: pd.DataFrame) -> bool:
    """Whether electricity clearly rises in warm weather. Where the readings cannot say, it is taken to."""
    temperature = dry_bulb.resample("D").transform("mean")
    terms = pd.DataFrame({base: temperature - base for base in COOLING_BASES_C}).clip(lower=0)
    terms["heating"] = (HEATING_BASE_C - temperature).clip(lower=0)
    if name := next((name for name in ("hvac_kwh", "electricity_kwh") if name in readings), None):
        hours = terms.assign(working=days["day_type"] == WORKING, kw=readings[name]).dropna().astype(float)
        table = hours.resample("D").mean()[hours.resample("D").size() >= 20]
        # Terms and vacations move the level too. Only the swings from day to day are surely the weather's.
        swings = table - table.rolling(f"{WINDOW_DAYS}D", center=True).mean()
    else:
        own = bills[bills["use"] == "electricity_kwh"]
        if own.empty:
            return True
        periods = terms.groupby(bill_of(terms.index, own))
        table = periods.mean().reindex(range(len(own))).assign(kw=own["kwh"].array / periods.size().loc[0:].array)
        swings = table - table.mean()
    if len(table) < 6 or table[WARM_C].mean() < 0.05:
        return True

    def rises(base: int) -> bool:
        x = swings.drop(columns=[*(set(COOLING_BASES_C) - {base}), "kw"]).to_numpy()
        inverse = np.linalg.pinv(x.T @ x)
        slopes = inverse @ x.T @ swings["kw"]
        error = np.sqrt(((swings["kw"] - x @ slopes) ** 2).sum() / (len(x) - x.shape[1] - 1) * inverse[0, 0])
        return bool(slopes[0] > LEAST_T * error and slopes[0] * table[base].mean() > LEAST_SHARE * table["kw"].mean())

    return any(map(rises, COOLING_BASES_C))
