"""Hourly values as EnergyPlus schedule objects.

A schedule is looked up by month, day and day type, but not by year. The same date falls on another
weekday in each of five years running, so keying days by weekday lets one schedule hold them all.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hybrid.building.schedule_year import DAY_TYPES, MOST_WEEKS, Date, Week, YearWriter
from hybrid.core.errors import InputError
from hybrid.inputs.calendar import HOUR, WEEKDAYS

LIMITS_NAME = "hybrid values"
DATES = [(day.month, day.day) for day in pd.date_range("2000-01-01", "2000-12-31")]

Day = tuple[float, ...]


@dataclass
class _Span:
    """Consecutive dates that can share one set of days."""

    first: Date
    last: Date
    days: dict[str, Day]


@dataclass(frozen=True)
class Timetable:
    """Where the engine looks for each hour of a study, and for each hour of its sizing periods."""

    keys: list[tuple[Date, str]]
    positions: np.ndarray
    """For each key, the 24 rows it shows: the study's hours, followed by the sizing periods'."""
    study_days: int
    """How many of the keys are the study's."""
    _parts: dict[frozenset[Date], "Timetable"] = field(default_factory=dict, compare=False)
    _last_written: dict[str, tuple[object, str]] = field(default_factory=dict, compare=False)
    """By name. Most of a run's schedules are those of the run before it."""

    @classmethod
    def of(cls, dst: pd.Series, design: pd.DataFrame) -> "Timetable":
        """`dst` is 1 in the hours in which the engine reads its schedules an hour ahead."""
        clock = dst.index.tz_localize(None) + dst.to_numpy() * HOUR
        dates = pd.date_range(clock[0].normalize(), clock[-1].normalize())
        slots = pd.date_range(dates[0], periods=24 * len(dates), freq="h")
        positions = list(np.minimum(clock.searchsorted(slots), len(clock) - 1).reshape(-1, 24))
        keys = [((day.month, day.day), WEEKDAYS[day.weekday()]) for day in dates]
        if dst.iloc[-1]:
            # The last hour reads tomorrow's date, but the engine has no tomorrow and keeps today's weekday.
            (date, _), row = keys.pop(), positions.pop()
            if (key := (date, keys[-1][1])) in keys:
                positions[keys.index(key)][0] = row[0]
            else:
                keys.append(key)
                positions.append(row)
        study_keys = set(keys)
        for start, row in zip(range(0, len(design), 24), design.iloc[::24].itertuples(), strict=True):
            key = (row.month, row.day), row.day_type
            if key in study_keys:
                raise InputError(
                    f"The model sizes its plant on a {row.day_type}, day {row.day} of month {row.month}, which is "
                    "also a day of the study, so the plant would resize with the schedules. Start that "
                    "sizing period on a SummerDesignDay or WinterDesignDay."
                )
            keys.append(key)
            positions.append(len(clock) + start + np.roll(np.arange(24), row.dst))
        return cls(keys, np.array(positions), len(study_keys))

    def on(self, dates: frozenset[Date]) -> "Timetable":
        """For a run of only these dates and the sizing periods. In summer time, a day's last hour is read from the
        next date."""
        if dates in self._parts:
            return self._parts[dates]
        following = {later for date, later in zip(DATES, [*DATES[1:], DATES[0]], strict=True) if date in dates}
        wanted = {*dates, *following, *([(3, 1)] if (2, 28) in dates else [])}
        kept = [at for at, (date, _) in enumerate(self.keys) if date in wanted or at >= self.study_days]
        study_days = sum(at < self.study_days for at in kept)
        self._parts[dates] = Timetable([self.keys[at] for at in kept], self.positions[kept], study_days)
        return self._parts[dates]

    def objects(
        self,
        name: str,
        hourly: np.ndarray,
        design: np.ndarray,
        extremes: tuple[float, float],
        *,
        actuated: bool = False,
    ) -> str:
        """The IDF text of one schedule. If it is `actuated`, an EMS actuator of its `actuator_name` comes with it.

        Some sizing reads a schedule's lowest and highest value of the year. `extremes` pins them, on a
        day type that never occurs, so that they are the same whatever the hourly values.
        """
        rows = np.concatenate([hourly, design])[self.positions].round(5)
        content = rows.tobytes(), extremes, actuated
        if name not in self._last_written or self._last_written[name][0] != content:
            self._last_written[name] = content, self._text(name, rows.tolist(), extremes, actuated=actuated)
        return self._last_written[name][1]

    def _text(self, name: str, rows: list[list[float]], extremes: tuple[float, float], *, actuated: bool) -> str:
        calendar: dict[Date, dict[str, Day]] = defaultdict(dict)
        calendar[DATES[0]]["CustomDay2"] = (round(extremes[0], 5),) * 12 + (round(extremes[1], 5),) * 12
        for (date, day_type), row in zip(self.keys, rows, strict=True):
            calendar[date][day_type] = tuple(row)

        spans = [_Span(DATES[0], DATES[0], {})]
        for date in DATES:
            if any(spans[-1].days.get(day_type, day) != day for day_type, day in calendar[date].items()):
                spans.append(_Span(date, date, {}))
            spans[-1].last = date
            spans[-1].days |= calendar[date]
        kind, write = ("Schedule:Year", _year) if len(spans) <= MOST_WEEKS else ("Schedule:Compact", _compact)
        actuator = [f"EnergyManagementSystem:Actuator,{actuator_name(name)},{name},{kind},Schedule Value;"]
        return "\n".join([*write(name, spans), *(actuator if actuated else [])]) + "\n\n"


def actuator_name(schedule: str) -> str:
    return schedule.replace(" ", "_")


def _fallback(span: _Span) -> Day:
    """The day for day types that do not occur in a span."""
    return next(span.days[day_type] for day_type in DAY_TYPES if day_type in span.days)


def _year(name: str, spans: list[_Span]) -> Iterator[str]:
    """Day, week and year objects. Equal days are written once."""
    writer = YearWriter(limits=LIMITS_NAME)
    names: dict[Day, str] = {}
    weeks = []
    for span in spans:
        title = f"{name} {span.first[0]:02}-{span.first[1]:02}"
        days = {day_type: span.days.get(day_type) or _fallback(span) for day_type in DAY_TYPES}
        for day_type, day in days.items():
            if day not in names:
                names[day] = f"{title} {day_type}"
                yield writer.day(names[day], day)
        named = {day_type: names[day] for day_type, day in days.items()}
        weeks.append(Week(name=title, first=span.first, last=span.last, days=named))
        yield writer.week(weeks[-1])
    yield writer.year(name, weeks)


def _compact(name: str, spans: list[_Span]) -> Iterator[str]:
    """One long object, for periods that need more weeks than a Schedule:Year holds."""
    lines = [f"Schedule:Compact,{name},{LIMITS_NAME}"]
    for span in spans:
        lines.append(f"Through: {span.last[0]}/{span.last[1]}")
        for day_type, day in [*span.days.items(), ("AllOtherDays", _fallback(span))]:
            changes = (hour for hour in range(24) if hour == 23 or day[hour + 1] != day[hour])
            lines.append(f"For: {day_type}," + ",".join(f"Until: {hour + 1}:00,{day[hour]}" for hour in changes))
    yield ",\n  ".join(lines) + ";"
