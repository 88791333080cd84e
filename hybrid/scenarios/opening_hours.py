"""Longer and shorter working days.

Each driver has its own day, which runs from its quietest hour to the next, whether or not midnight lies between.
A day grows by repeating a busy hour and shrinks by dropping busy hours, so it starts up and winds down as before.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hybrid.inputs.calendar import OPEN_DAYS
from hybrid.study.held_out import HOURS_PER_WEEK

MARGIN_H = 48
IN_USE_ABOVE, BUSY_ABOVE = 0.3, 0.8
"""As shares of the way from a typical day's lowest value to its highest."""


@dataclass(frozen=True)
class _Day:
    """A driver's typical day, in hours from its opening."""

    opens_at: int
    """The hour on the clock."""
    last_busy: int
    last_in_use: int
    quietest: int


def with_other_hours(operation: pd.DataFrame, days: pd.DataFrame, *, earlier_h: int, later_h: int) -> pd.DataFrame:
    """Operation whose open days begin so much earlier and end so much later. Negative hours shorten them."""
    # A day may lie across either end of the period. The hours beyond are taken to be like those a week away.
    rows = np.arange(-MARGIN_H, len(days) + MARGIN_H)
    rows = (rows + HOURS_PER_WEEK * (rows < 0) - HOURS_PER_WEEK * (rows >= len(days))).clip(0, len(days) - 1)
    clock, is_open = days["hour"].to_numpy()[rows], days["day_type"].isin(OPEN_DAYS).to_numpy()[rows]

    def moved(driver: pd.Series) -> np.ndarray:
        values = _closing_later(driver.to_numpy()[rows], clock, is_open, later_h)
        # An opening is a closing, with time run backwards.
        values = _closing_later(values[::-1], 23 - clock[::-1], is_open[::-1], earlier_h)[::-1]
        return values[MARGIN_H:-MARGIN_H]

    return operation.assign(**{name: moved(driver) for name, driver in operation.items()})


def _closing_later(values: np.ndarray, clock: np.ndarray, is_open: np.ndarray, later_h: int) -> np.ndarray:
    day = _typical_day(values[is_open], clock[is_open]) if later_h and is_open.any() else None
    if day is None:
        return values
    if later_h > 0:
        hours = np.arange(day.last_busy + 1, day.quietest + later_h + 1)
        sources = np.maximum(hours - later_h, day.last_busy)
    else:
        hours = np.arange(max(day.last_busy + later_h + 1, 0), day.quietest + 1)
        sources = np.minimum(hours - later_h, day.quietest)
    result = values.copy()
    for opening in _openings(values, clock, is_open, day):
        inside = (opening + hours >= 0) & (opening + hours < len(values))
        places, moved = (opening + hours)[inside], values.take(opening + sources[inside], mode="clip")
        # A day that now runs into the next one takes nothing away from it.
        result[places] = np.where(hours[inside] > day.quietest, np.maximum(moved, values[places]), moved)
    return result


def _typical_day(values: np.ndarray, clock: np.ndarray) -> _Day | None:
    """None for a driver that is the same at all hours. It opens at the end of its longest quiet spell."""
    by_hour = pd.Series(values).groupby(clock)
    # A driver that is used on fewer than half of the days has a flat median.
    profile = by_hour.median() if by_hour.median().nunique() > 1 else by_hour.mean()
    profile = profile.reindex(range(24)).fillna(profile.min()).to_numpy()
    if np.allclose(profile, profile[0]):
        return None
    level = (profile - profile.min()) / np.ptp(profile)
    in_use = np.flatnonzero(level > IN_USE_ABOVE)
    opens_at = int(in_use[np.diff(in_use, prepend=in_use[-1] - 24).argmax()])
    level = np.roll(level, -opens_at)
    last_in_use = int(np.flatnonzero(level > IN_USE_ABOVE)[-1])
    night = level[last_in_use + 1 :]
    lowest = last_in_use + 1 + np.flatnonzero(night == night.min())
    return _Day(opens_at, int(np.flatnonzero(level >= BUSY_ABOVE)[-1]), last_in_use, int(lowest[len(lowest) // 2]))


def _openings(values: np.ndarray, clock: np.ndarray, is_open: np.ndarray, day: _Day) -> np.ndarray:
    """The position of each open day's opening hour.

    A day that runs past midnight lies on two dates. It belongs to the one that gives open days the most use.
    """
    noons = np.flatnonzero((clock == 12) & is_open)
    starts = [noons - 12 + (day.opens_at + hour) % 24 - hour for hour in (day.last_in_use // 2, 0, day.last_in_use)]
    return max(starts, key=lambda each: values.take(each[:, None] + np.arange(day.last_in_use + 1), mode="clip").sum())
