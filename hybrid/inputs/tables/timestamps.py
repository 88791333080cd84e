"""A table's timestamps, read but not yet placed on a clock."""

import datetime as dt
import re
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeVar
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from hybrid.core.errors import SettingError
from hybrid.inputs.calendar import DAY, HOUR
from hybrid.inputs.settings import Settings
from hybrid.inputs.tables.numbers import sample
from hybrid.inputs.tables.spellings import EPOCH, SERIAL, TIME, read_date, read_time
from hybrid.inputs.tables.table import Table, is_named, plain_name

Marks = Literal["start", "end"]
START, END = r"(?:.*_)?(?:start|from|begin)\w*", r"(?:.*_)?(?:end|ending|to|until|through|he)(?:_.*|date|time)?"
UNRELATED = r".*(?:modified|updated|created|deliver|due|issue|report|invoice|statement|payment|order).*"
HOUR_WORDS = r"hour(?:_\w+)?|hr|he|time|hora|ora|heure|stunde|uur|godzina"
NUMBERING = rf"{HOUR_WORDS}|(?:settlement_|trading_)?(?:period|interval)(?:_no|_number)?|per[ií]odo|sp|hh"
SPREADSHEET_EPOCH = pd.Timestamp("1899-12-30")
EXAMPLE = "Write it like 2024-03-31 14:00 or 2024-03-31T14:00+02:00."


class TableLayout(Settings):
    """What a file of dated rows cannot always say about itself. None means: read it from the file."""

    sheet: str | None = None
    timestamp: str | None = None
    clock: Literal["local", "standard", "utc"] | None = None
    stamps: Marks | None = None
    day_first: bool | None = None
    decimal: Literal[".", ","] | None = None


L = TypeVar("L", bound=TableLayout)


@dataclass(frozen=True)
class Stamps:
    wall: pd.Series
    offset: pd.Series | None = None
    """From UTC, if the file gives it."""
    marks: Marks | None = None
    """Which end of its interval a timestamp is, if the file says."""
    has_2400: bool = False
    in_utc: bool = False
    """The file says that times without an offset are UTC."""
    interval: pd.Timedelta | None = None
    columns: tuple[str, ...] = ()

    def take(self, rows: pd.Index | pd.Series) -> Self:
        return replace(self, wall=self.wall[rows], offset=None if self.offset is None else self.offset[rows])


def date_columns(table: Table, layout: TableLayout) -> list[str]:
    """The columns that say when a reading was taken, the likeliest first."""
    if layout.timestamp is not None:
        if not (found := table.named(re.escape(plain_name(layout.timestamp)))):
            raise table.no_column(layout.timestamp)
        return found
    related = [name for name in table.dated if not is_named(name, UNRELATED)] or table.dated
    return sorted(related, key=lambda name: (is_named(name, END), "utc" not in name.lower()))


def with_date_order(table: Table, layout: L) -> L:
    """Settle day and month from all the date columns at once: a bill's last day can decide for its first."""
    if layout.day_first is not None or len(table.dated) < 2:
        return layout
    texts = {re.sub(TIME, "", text) for name in table.dated for text in sample(table.cells[name]).str.upper()}
    failures = {order: sum(not read_date(text, day_first=order) for text in texts) for order in (True, False)}
    if failures[True] == failures[False]:
        return layout
    return layout.model_copy(update={"day_first": failures[True] < failures[False]})


def table_stamps(table: Table, layout: TableLayout, timezone: str | None) -> Stamps:
    """From one column, or from a column of dates and one of times."""
    name = date_columns(table, layout)[0]
    dates, names = table.cells[name], [name]
    times = [each for each in table.cells if each != name and _holds_times(table.cells[each])]
    if numbered := _numbered_intervals(table, name, layout, timezone):
        return replace(numbered, columns=(*numbered.columns, *times))
    if times and sample(dates).str.extract(TIME)[0].nunique() <= 1:
        names.append(min(times, key=lambda each: is_named(each, END)))
    stamps = read_stamps(table, dates, layout, timezone, table.cells[names[1]] if names[1:] else None)
    marks: Marks | None = "end" if is_named(names[-1], END) else "start" if is_named(names[-1], START) else None
    return replace(stamps, marks=marks, in_utc=_says_utc(names), columns=(*table.dated, *names, *times))


def read_stamps(
    table: Table, column: pd.Series, layout: TableLayout, timezone: str | None, times: pd.Series | None = None
) -> Stamps:
    if re.fullmatch(EPOCH, column.iloc[0]) and column.str.fullmatch(EPOCH).all():
        wall = pd.to_datetime(column.str.slice(0, 10).astype("int64"), unit="s")
        return Stamps(wall.dt.round("min"), pd.Series(0 * HOUR, column.index))

    # Dates and times repeat, so each distinct one is read once.
    dates, own_times = _split(column)
    (day_codes, day_texts), (time_codes, time_texts) = map(pd.factorize, (dates, own_times if times is None else times))
    days = _read_dates(table, column, day_codes, list(day_texts), layout.day_first)
    zones = _abbreviations(timezone)
    # "00:00 - 00:30" is an interval, and its first time counts.
    parts = np.array([read_time(re.sub(r" (?:-|to) .*", "", text), zones) for text in time_texts], dtype=float)
    time, offset = (pd.Series(pd.to_timedelta(part, unit="s")[time_codes], column.index) for part in parts.T)
    for cells, wrong in ((column, days.isna()), (column if times is None else times, time.isna())):
        if wrong.any():
            raise table.error(cells, wrong, f"is not a date and time. {EXAMPLE}")
    if offset.isna().nunique() > 1:
        raise table.error(column, offset.isna(), "has no UTC offset, and other rows have one. Give all rows one.")
    wall = ((days if times is None else days.dt.normalize()) + time).dt.round("min")
    return Stamps(wall, offset if offset.notna().all() else None, has_2400=bool((time == DAY).any()))


def counted_offsets(
    table: Table, days: pd.Series, hours: pd.Series, layout: TableLayout, timezone: str | None
) -> pd.Series | None:
    """For intervals that are numbered from midnight, each day's UTC offset at midnight.

    `hours` is how far each day's numbers reach. The result is None unless a day on which clocks change has its true
    length, as the numbers may otherwise follow the clock.
    """
    if timezone and layout.clock in (None, "local"):
        midnight, next_midnight = (
            (days + shift).dt.tz_localize(timezone, ambiguous=True, nonexistent="shift_forward")
            for shift in (0 * DAY, DAY)
        )
        true_hours = (next_midnight - midnight) / HOUR
        if ((true_hours != 24) & (hours == true_hours)).any() and (hours <= true_hours.clip(lower=24)).all():
            return days - midnight.dt.tz_convert(None)
    if (hours > 24).any():
        cause = f"{table.path}, line {hours.idxmax()}: this day has 25 hours."
        raise SettingError(cause, "timezone", "Give the time zone whose clocks went back on it", "")
    return None


def _numbered_intervals(table: Table, name: str, layout: TableLayout, timezone: str | None) -> Stamps | None:
    """Dates beside a column that numbers each day's hours, half hours or quarters."""
    dates = table.cells[name]
    column = next((each for each in table.named(NUMBERING) if table.cells[each].str.fullmatch(r"\d{1,3}").all()), None)
    if column is None or sample(dates).str.extract(TIME)[0].nunique() > 1 or dates.is_unique:
        return None
    numbers = table.cells[column].astype(int)
    first = numbers.min()
    counts = (numbers + 1 - first).groupby(dates).transform("max")
    per_hour = next((count for count in (1, 2, 4) if 23 * count <= counts.max() <= 25 * count), None)
    if per_hour is None or first > 1:
        return None
    days = read_stamps(table, dates, layout, timezone).wall.dt.normalize()
    offset = counted_offsets(table, days, counts / per_hour, layout, timezone)
    return Stamps(
        days + numbers * (HOUR / per_hour),
        offset,
        marks="end" if first else "start",
        in_utc=_says_utc([name, column]),
        interval=HOUR / per_hour,
        columns=(*table.dated, column),
    )


def _says_utc(headings: list[str]) -> bool:
    return bool(re.search(r"(?i)(?<![a-z])(?:utc|gmt)(?! ?[-+] ?0*[1-9])", " ".join(headings)))


def _holds_times(column: pd.Series) -> bool:
    cells = sample(column)
    if re.fullmatch(HOUR_WORDS, plain_name(str(column.name))):
        return bool(cells.str.fullmatch(r"\d{1,2}(?:\D.*|\d\d)?").mean() > 0.5)
    return bool(cells.str.match(r"\d{1,2}:\d\d").mean() > 0.5)


def _split(column: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Each cell's date and its time."""
    first = re.search(TIME, column.iloc[0])
    if first and first.start(1) - first.start() == 1 and (column.str[first.start()] == first[0][0]).all():
        dates, times = column.str.slice(0, first.start()), column.str.slice(first.start(1))
        if times.str.match(r"\d{1,2}:").all():
            return dates, times
    marked = column.str.replace(TIME, r"|\1", regex=True)
    return marked.str.replace(r"\|.*", "", regex=True), marked.str.replace(r"^[^|]*\|?", "", regex=True)


def _abbreviations(timezone: str | None) -> dict[str, float]:
    """Those of the site's own zone alone, since CST and IST mean several things."""
    seasons = [dt.datetime(2020, month, 1, tzinfo=ZoneInfo(timezone)) for month in (1, 7)] if timezone else []
    return {f"{each:%Z}".lower(): (each.utcoffset() or dt.timedelta()).total_seconds() for each in seasons}


def _read_dates(
    table: Table, column: pd.Series, codes: np.ndarray, texts: list[str], day_first: bool | None
) -> pd.Series:
    if all(re.fullmatch(SERIAL, text) for text in texts):
        days = pd.to_timedelta([float(text.replace(",", ".")) for text in texts], unit="D")
        return pd.Series((SPREADSHEET_EPOCH + days)[codes], column.index)
    orders = (True, False) if day_first is None else (day_first,)
    readings = [pd.DatetimeIndex([read_date(text, day_first=order) for text in texts]) for order in orders]
    best, *others = sorted(readings, key=lambda reading: reading.isna().sum())
    if others and not others[0].hasnans and not best.equals(others[0]):
        regular = [each for each in readings if _evenly_spaced(each)]
        if len(regular) != 1:
            open_ = pd.Series((best != others[0])[codes], column.index)
            one, other = (f"{reading[codes[open_.argmax()]]:%d %B}".lstrip("0") for reading in readings)
            cause = f"{table.cell(column, open_)} could be {one} or {other}, and no other date in the file settles it."
            raise SettingError(
                cause, "day_first", "Set day_first = true or false", otherwise="Or write the year first."
            )
        best = regular[0]
    return pd.Series(best[codes], column.index)


def _evenly_spaced(dates: pd.DatetimeIndex) -> bool:
    """Monthly bills read early in the month fit both orders of day and month, but are a month apart in only one."""
    steps = dates.sort_values().diff()[1:]
    return len(steps) >= 5 and bool(steps.max() <= 1.5 * steps.min())
