"""Typical days of a load, by day type and by stretch of the calendar, from some of its hours."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hybrid.calibration.seasons import find_stretches, levels, shrunk_mean
from hybrid.inputs.calendar import CLOSURE, HOLIDAY, OPEN_DAYS, OPEN_WEEKENDS, VACATION, WORKING, quietest_day

WEEKDAY_PRIOR_DAYS = 12
ODD_DAY = 6
"""A day this many times the usual scatter from its neighbours is an event, and shapes no typical day."""
ONE_SIGMA = 0.68
"""The quantile of absolute errors that is their standard deviation, if they are normal."""
QUIET_BELOW = 0.8


@dataclass(frozen=True)
class Stretch:
    first: dt.date
    last: dt.date
    base_kw: float
    """The lowest hour of its mean working day."""
    peak_kw: float
    vacation: bool
    """Whether its working days rise much less above the base than those of the busier stretches."""


def load_shape(kwh: pd.Series, days: pd.DataFrame) -> tuple[pd.Series, list[Stretch]]:
    """A value for every hour, and the stretches that were found. No hour's value is its own reading."""
    table = kwh.groupby([days["date"], days["hour"]]).mean().unstack().reindex(columns=range(24))
    types = days.groupby("date")["day_type"].first().to_numpy()
    # A weekend that is worked has seasons of its own, so its level goes with that of the days off.
    in_use = np.isin(types, OPEN_DAYS) & ~np.isin(types, OPEN_WEEKENDS)
    weekdays = table.index.day_of_week.to_numpy()
    values = table.to_numpy(copy=True)
    values[_odd_days(values - _typical(values, types, weekdays), types)] = np.nan

    # Closures often come together in a quiet stretch. Their own mean would hide that stretch's level from the search.
    typical = _typical(np.where((types == CLOSURE)[:, None], np.nan, values), types, weekdays)
    stretches = find_stretches(values - typical, in_use)
    for _ in range(3):
        level = levels(values - typical, in_use, stretches)
        typical = _typical(values - level, types, weekdays)
    shape = (typical + level).clip(min=0)
    hourly = pd.Series(shape[table.index.get_indexer(days["date"]), days["hour"]], days.index)
    return hourly, _described(shape, table.index, in_use, stretches)


def _typical(values: np.ndarray, types: np.ndarray, weekdays: np.ndarray) -> np.ndarray:
    """Each type of day leans on a commoner one: a weekday on all working days, a holiday on the weekend."""
    overall = shrunk_mean(values, np.nanmean(values), 1e-6)
    means = {kind: shrunk_mean(values[types == kind], overall, 1e-6) for kind in {*types, WORKING}}
    rare = (HOLIDAY, CLOSURE, VACATION)
    quietest = means[quietest_day(pd.DataFrame({kind: mean for kind, mean in means.items() if kind not in rare}))]
    for kind in rare:
        means[kind] = shrunk_mean(values[types == kind], means[WORKING] if kind == VACATION else quietest, 1)
    result = np.array([means[kind] for kind in types])
    for weekday in range(7):
        own = (types == WORKING) & (weekdays == weekday)
        result[own] = shrunk_mean(values[own], means[WORKING], WEEKDAY_PRIOR_DAYS)
    return result


def _odd_days(departures: np.ndarray, types: np.ndarray) -> np.ndarray:
    """The usual scatter is that of all days, or that of the day's own type if more, so every type keeps most days."""
    daily = pd.DataFrame(departures).mean(axis=1).dropna()
    # An event raises the mean of its type, so the other days of a rare type would all seem to scatter.
    daily -= daily.groupby(types[daily.index]).transform("median")
    apart = (daily - daily.rolling(11, center=True, min_periods=1).median()).abs()
    own_scatter = apart.groupby(types[apart.index]).transform("quantile", ONE_SIGMA)
    return apart.index[apart > ODD_DAY * own_scatter.clip(lower=apart.quantile(ONE_SIGMA)) + 1e-9].to_numpy()


def _described(
    shape: np.ndarray, dates: pd.DatetimeIndex, in_use: np.ndarray, stretches: list[np.ndarray]
) -> list[Stretch]:
    stretches = [stretch for stretch in stretches if len(stretch)]
    days = [shape[stretch[in_use[stretch]] if in_use[stretch].any() else stretch].mean(axis=0) for stretch in stretches]
    busy = np.quantile([np.ptp(day) for day in days] or [0], 0.75)
    return [
        Stretch(
            dates[stretch[0]].date(),
            dates[stretch[-1]].date(),
            float(day.min()),
            float(day.max()),
            bool(np.ptp(day) < QUIET_BELOW * busy),
        )
        for stretch, day in zip(stretches, days, strict=True)
    ]
