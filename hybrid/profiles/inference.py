"""The pattern of a day or week whose load is not known, from the calendar and the weather alone."""

import numpy as np
import pandas as pd

from hybrid.profiles.patterns import Patterns

NEAR_DAYS, NEAR_K = 10, 6
OTHER_WEEKDAY, OTHER_KIND = 0.25, 1e-4
ROWS = 1000


def likely_patterns(days: pd.DataFrame, patterns: Patterns) -> pd.Series:
    """For each row of `Stack.days`, the pattern that best fits the building's like days or weeks in other weeks.

    Nothing of a row's own week is used, so labels are no surer on fitted weeks than on held-out ones.
    """
    key = ["building", "date" if patterns.scale == "day" else "week"]
    if patterns.scale == "day":
        periods = days
    else:
        weeks = days.groupby(key, sort=False).agg({"temperature_c": "mean", "working": "sum"}).reset_index()
        periods = weeks.assign(date=weeks["week"], weekday=weeks["working"], working=True)
    index = pd.MultiIndex.from_frame(periods[key])
    cost = patterns.away.reindex(index).to_numpy() ** 2
    facts = np.column_stack(
        [
            (periods["date"] - periods["date"].min()).dt.days,
            (periods["week"] - periods["date"].min()).dt.days,
            periods[["weekday", "working", "temperature_c"]].astype(float),
        ]
    ).astype(np.float32)
    labels = np.full(len(periods), patterns.description["share"].argmax())
    for rows in periods.groupby("building", sort=False).indices.values():
        if len(known := rows[np.isfinite(cost[rows, 0])]):
            for part in np.array_split(rows, len(rows) // ROWS + 1):
                labels[part] = (_likeness(facts[part], facts[known]) @ cost[known]).argmin(axis=1)
    found = pd.Series(patterns.away.columns[labels], index)
    return found.reindex(pd.MultiIndex.from_frame(days[key])).set_axis(days.index)


def _likeness(asked: np.ndarray, known: np.ndarray) -> np.ndarray:
    days, weeks, weekday, kind, kelvin = (asked[:, None, n] - known[:, n] for n in range(5))
    # The same season of another year counts too, but less.
    in_season = 1 / (1 + ((np.abs(days) + 182) % 364 - 182) ** 2 / NEAR_DAYS**2)
    weights = 1 / (1 + (days / NEAR_DAYS) ** 2) + 0.2 * in_season
    weights /= 1 + np.nan_to_num(kelvin / NEAR_K) ** 2
    weights *= np.where(kind != 0, OTHER_KIND, np.where(weekday != 0, OTHER_WEEKDAY, 1))
    return np.where(weeks == 0, 0, weights)
