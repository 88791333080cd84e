"""A schedule's whole year as EnergyPlus lists it: by date and weekday, without holidays or EMS overrides."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hybrid.inputs.tables.spellings import MONTHS

PRECISION = 0.0051
"""The engine lists values to two decimals."""
OLDER_WEEKS = "Schedule:Week:Daily"
"""The name of the rows of weeks in older engines, such as 23.2."""


@dataclass(frozen=True)
class YearPlan:
    days: list[list[float]]
    """Its distinct days, each as 24 values by the civil clock."""
    ends: list[int]
    """The last date of each span of the year, as 100 times the month plus the day."""
    weeks: list[list[int]]
    """For each span, its `days` from Monday to Sunday."""

    def on(self, dates: pd.DatetimeIndex) -> np.ndarray:
        """A row of 24 values for each date."""
        spans = np.searchsorted(self.ends, 100 * dates.month + dates.day)
        return np.array(self.days)[np.array(self.weeks)[spans, dates.day_of_week]]


def read_year_plans(tables: dict[str, list[list[str]]], keys: Collection[str]) -> dict[str, YearPlan]:
    """From the rows that `Output:Schedules` adds to the .eio file. A `Schedule:Constant` has none."""

    def rows(kind: str) -> dict[str, list[str]]:
        return {name: cells for name, *cells in tables.get(f"{kind} - Hourly") or tables.get(kind, [])}

    day_rows, week_rows = rows("DaySchedule"), rows("WeekSchedule") or rows(OLDER_WEEKS)
    plans = {}
    for key, (_limits, *spans) in rows("Schedule").items():
        if key not in keys or not spans or not spans[0].startswith("Through"):
            continue
        days: dict[tuple[float, ...], int] = {}
        ends, weeks = [], []
        for through, week in zip(spans[::2], spans[1::2], strict=False):
            _, month, day = through.split()
            sunday, *monday_to_saturday = week_rows[week][:7]
            values = [tuple(map(float, day_rows[name][-24:])) for name in (*monday_to_saturday, sunday)]
            ends.append(100 * (MONTHS.index(month.lower()) + 1) + int(day))
            weeks.append([days.setdefault(each, len(days)) for each in values])
        plans[key] = YearPlan([list(day) for day in days], ends, weeks)
    return plans
