"""Which weeks fit, which tune and which judge."""

import numpy as np
import pandas as pd

HOURS_PER_WEEK = 168
TUNING, HELD_OUT = 1, 3


def week_numbers(hours: pd.DatetimeIndex) -> pd.Series:
    """Blocks of seven days from the start of the period."""
    return pd.Series(np.arange(len(hours)) // HOURS_PER_WEEK, hours)


def week_folds(readings: pd.DataFrame) -> pd.Series:
    """Each hour's fold, 0 to 3. Weeks with readings take turns, and so do those without."""
    weeks = week_numbers(readings.index)
    metered = readings.notna().any(axis=1).groupby(weeks).any()
    return weeks.map(metered.groupby(metered).cumcount() % 4)
