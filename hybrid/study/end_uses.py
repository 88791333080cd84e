"""Electricity's end uses, made to add up to it with none below zero."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from hybrid.core.columns import SUB_METERS

LOAD_COLUMNS = ["lighting_kwh", "equipment_kwh"]


def remainder(energy: pd.DataFrame) -> pd.Series:
    """The electricity that is not lighting, equipment or HVAC."""
    return energy["electricity_kwh"] - energy["lighting_kwh"] - energy["equipment_kwh"] - energy["hvac_kwh"]


def days_of(hours: pd.DatetimeIndex) -> np.ndarray:
    """A number for each hour's day, from 0."""
    return pd.factorize(hours.normalize())[0]


def months_of(hours: pd.DatetimeIndex) -> np.ndarray:
    """A number for each hour's month, from 0."""
    return pd.factorize(12 * hours.year + hours.month)[0]


def without_negative_hours(kwh: pd.Series, *groupings: np.ndarray) -> pd.Series:
    """Negative hours become zero, and the other hours of their group shrink so that it keeps its sum, or has none.

    Each grouping holds whole groups of the one before, and makes up for those whose sum was negative.
    """
    kept = kwh.clip(lower=0)
    for groups in groupings:
        kept = kept * _share(np.bincount(groups, kwh), np.bincount(groups, kept))[groups]
    return kept


def reconciled(energy: pd.DataFrame, metered: Collection[str]) -> pd.DataFrame:
    """The table with no negative remainder in any hour, and the same electricity in each month.

    The remainder is negative where a use without a sub-meter is taken too high, or where sub-meters overlap or are
    noisy. `metered` names the columns that have a meter.
    """
    energy, month = energy.copy(), months_of(energy.index)

    # The main meter's ups and downs belong to the uses without a meter, and then to HVAC, which no driver gives. They
    # give way in the hours in which it is short, and take as much back in the month's hours in which it has spare.
    for names in ([name for name in SUB_METERS if name not in metered], ["hvac_kwh"]):
        kwh, left = energy[names].sum(axis=1), remainder(energy)
        short, spare = (-left).clip(0, kwh), left.clip(0, kwh)
        back = spare * _share(np.bincount(month, short), np.bincount(month, spare))[month]
        energy[names] = energy[names].mul((1 + (back - short) / kwh).fillna(1), axis=0)

    # What is still negative is the meters' disagreement. Noise cancels among a month's like hours, and an overlap
    # does not.
    left = without_negative_hours(remainder(energy), 24 * month + energy.index.hour.to_numpy(), month)
    uses = energy[list(SUB_METERS)]
    room = _share(np.bincount(month, energy["electricity_kwh"]), np.bincount(month, uses.sum(axis=1)))
    energy[list(SUB_METERS)] = uses.mul(room[month], axis=0)
    energy["electricity_kwh"] = energy[list(SUB_METERS)].sum(axis=1) + left
    return energy


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.ones(len(whole)), where=whole > 0).clip(0, 1)
