"""Day types that the calendar does not know: vacations that the study lists, and closures that a meter shows."""

from collections.abc import Sequence

import pandas as pd

from hybrid.inputs.calendar import CLOSURE, OPEN_DAYS, VACATION, WORKING, at_year_end, daily_profiles
from hybrid.study.settings import Span

CLOSED_BELOW = 0.25
"""A working day is a closure if its daytime rise is under this share of the way from a day off's to the usual one."""
CLEAR_OF_SCATTER = 4


def refine_days(days: pd.DataFrame, kwh: pd.Series | None, vacations: Sequence[Span]) -> pd.DataFrame:
    """`kwh` is a main meter's fitting weeks. A day without readings gets its type from the dates around it."""
    types = days["day_type"]
    for span in vacations:
        inside = days["date"].between(pd.Timestamp(span.start), pd.Timestamp(span.end))
        types = types.mask(inside & types.isin(OPEN_DAYS), VACATION)
    if kwh is not None:
        closed = _closures(kwh, days.assign(day_type=types))
        types = types.mask(days["date"].isin(closed), CLOSURE)
    return days.assign(day_type=types)


def _closures(kwh: pd.Series, days: pd.DataFrame) -> pd.DatetimeIndex:
    profiles = daily_profiles(kwh, days)
    types = days.groupby("date")["day_type"].first()
    working, off = types == WORKING, ~types.isin(OPEN_DAYS)
    extra = profiles[working[profiles.index]].median() - profiles[off[profiles.index]].median()
    busy = extra > extra.max() / 2
    rise = (profiles.loc[:, busy].mean(axis=1) - profiles.loc[:, ~busy].mean(axis=1)).reindex(types.index)
    usual, idle = rise[working].median(), rise[off].median()
    if not usual - idle > CLEAR_OF_SCATTER * (rise[off] - idle).abs().median():
        return types.index[:0]

    # A half day is measured against other half days.
    least = idle + CLOSED_BELOW * (rise.groupby(types).transform("median") - idle)
    closed = (rise < least).astype(float).where(rise.notna())[~off & (types != VACATION)]
    dates = closed.index
    year_end = at_year_end(dates)
    closed = closed.mask(closed.isna() & year_end, closed[year_end].max())
    return dates[closed.fillna(closed.ffill() * closed.bfill()) == 1]
