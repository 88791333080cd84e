"""How complete a meter's readings are."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Coverage:
    """Hours are counted between the first reading and the last."""

    first: pd.Timestamp
    last: pd.Timestamp
    hours: int
    missing_hours: int
    longest_gap_hours: int


def coverage(hourly: pd.Series) -> Coverage:
    first, last = hourly.first_valid_index(), hourly.last_valid_index()
    read = hourly[first:last].notna()
    return Coverage(first, last, int(read.sum()), int((~read).sum()), int((~read).groupby(read.cumsum()).sum().max()))
