"""Which readings fit, which tune and which judge."""

import datetime as dt

import numpy as np
import pandas as pd

HOURS_PER_WEEK = 168
TUNING, HELD_OUT = 1, 3
LEAST_BILLS_TO_HOLD_OUT = 24
"""With this many bills, the last quarter of them is held out: enough for a figure of their own."""


def week_numbers(hours: pd.DatetimeIndex) -> pd.Series:
    """Blocks of seven days from the start of the period."""
    return pd.Series(np.arange(len(hours)) // HOURS_PER_WEEK, hours)


def week_folds(readings: pd.DataFrame, held_out_from: dt.date | None = None) -> pd.Series:
    """Each hour's fold, 0 to 3. Weeks with readings take turns, and so do those without.

    `held_out_from` holds out all from that day on, in place of every fourth week.
    """
    weeks = week_numbers(readings.index)
    metered = readings.notna().any(axis=1).groupby(weeks).any()
    turns = weeks.map(metered.groupby(metered).cumcount())
    return (turns % HELD_OUT).mask(readings.index.date >= held_out_from, HELD_OUT) if held_out_from else turns % 4


def fitting_bills(bills: pd.DataFrame, held_out_from: dt.date | None = None) -> pd.DataFrame:
    """Those that are not held out, of one use's bills in order."""
    if held_out_from:
        return bills[bills["end"] < pd.Timestamp(held_out_from)]
    return bills.head(len(bills) - len(bills) // 4) if len(bills) >= LEAST_BILLS_TO_HOLD_OUT else bills
