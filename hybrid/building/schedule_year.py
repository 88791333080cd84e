"""The text of a `Schedule:Year` and of its weeks and days, which every editor can open."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from hybrid.inputs.calendar import WEEKDAYS

DAY_TYPES = (WEEKDAYS[6], *WEEKDAYS[:6], "Holiday", "SummerDesignDay", "WinterDesignDay", "CustomDay1", "CustomDay2")
"""In the order of the fields of `Schedule:Week:Daily`."""
MOST_WEEKS = 53

Date = tuple[int, int]
"""A month and a day."""


@dataclass(frozen=True, kw_only=True)
class Week:
    name: str
    first: Date
    last: Date
    days: Mapping[str, str]
    """The name of the day schedule for each of `DAY_TYPES`."""


@dataclass(frozen=True, kw_only=True)
class YearWriter:
    limits: str
    """The name of the `ScheduleTypeLimits`."""
    spaced: bool = False
    """Whether to add the spaces and line breaks that help a reader."""

    def day(self, name: str, hourly: Iterable[object]) -> str:
        return self._object(["Schedule:Day:Hourly", name, self.limits], hourly)

    def week(self, week: Week) -> str:
        return self._object(["Schedule:Week:Daily", week.name], [week.days[day_type] for day_type in DAY_TYPES])

    def year(self, name: str, weeks: Iterable[Week]) -> str:
        spans = (self._row([week.name, *week.first, *week.last]) for week in weeks)
        return ",\n  ".join([self._row(["Schedule:Year", name, self.limits]), *spans]) + ";"

    def _object(self, head: Iterable[object], body: Iterable[object]) -> str:
        return (",\n  " if self.spaced else ",").join([self._row(head), self._row(body)]) + ";"

    def _row(self, fields: Iterable[object]) -> str:
        return (", " if self.spaced else ",").join(map(str, fields))
