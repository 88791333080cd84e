"""The pattern of a day or week whose load is not known, from the calendar and the weather alone."""

import numpy as np
import pandas as pd

from hybrid.portfolio.profiles.patterns import Patterns

NEAR_DAYS, NEAR_K = 10, 6
OTHER_KIND = 1e-4
OTHER_WEEKDAY = (0.25, 0.01)
"""An office's Monday is like its Tuesday, and a theatre's is not. Each building takes the weight that fits it."""
ROWS = 1000


def likely_patterns(days: pd.DataFrame, patterns: Patterns) -> pd.Series:
    """For each row of `Stack.days`, the pattern that best fits the building's like days or weeks in other weeks.

    No day of a row's own week has a vote, so labels are hardly surer on fitted weeks than on held-out ones.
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
            parts = np.array_split(rows, len(rows) // ROWS + 1)
            options = np.hstack([(_likeness(facts[part], facts[known]) @ cost[known]).argmin(axis=2) for part in parts])
            labels[rows] = options[np.nansum(cost[rows, options], axis=1).argmin()]
    found = pd.Series(patterns.away.columns[labels], index)
    return found.reindex(pd.MultiIndex.from_frame(days[key])).set_axis(days.index)


def _likeness(asked: np.ndarray, known: np.ndarray) -> np.ndarray:
    """For each of `OTHER_WEEKDAY`, how much each known period says of each that is asked about."""
    days, weeks, weekday, kind, kelvin = (asked[:, None, n] - known[:, n] for n in range(5))
    # The same season of another year counts too, but less.
    in_season = 1 / (1 + ((np.abs(days) + 182) % 364 - 182) ** 2 / NEAR_DAYS**2)
    weights = 1 / (1 + (days / NEAR_DAYS) ** 2) + 0.2 * in_season
    weights /= 1 + np.nan_to_num(kelvin / NEAR_K) ** 2
    weights *= weeks != 0
    weights[kind != 0] *= OTHER_KIND
    return np.stack([np.where(weekday != 0, other * weights, weights) for other in OTHER_WEEKDAY])
