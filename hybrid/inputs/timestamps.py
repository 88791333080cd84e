"""Timestamps as people write them, turned into instants."""

import datetime as dt
import re
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from hybrid.errors import InputError
from hybrid.events import Note
from hybrid.inputs.calendar import DAY, standard_time
from hybrid.inputs.table import Table

Clock = Literal["local", "standard", "utc"]

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
TIME = r"[T ,_]+(\d{1,2}:\d\d.*|\d{1,2} ?[AaPp]\.?[Mm]\.?|\d{4}(?:\d\d)?(?:Z|[+-]\d\d:?\d\d))$"
TIME_PARTS = re.compile(
    r"(\d{1,2}):?(\d\d)?:?(\d\d(?:\.\d+)?)? ?(?:([ap])\.?m\.?)? ?(z|utc|gmt)? ?(?:([+-])(\d{1,2}):?(\d\d)?)?"
)
YEARS = range(1950, 2101)
SPREADSHEET_EPOCH = pd.Timestamp("1899-12-30")
EXAMPLE = "Write it like 2024-03-31 14:00 or 2024-03-31T14:00+02:00."


@dataclass(frozen=True)
class Stamps:
    """A column of timestamps, read but not yet placed on a clock."""

    wall: pd.Series
    offset: pd.Series
    """From UTC; NaT where the file gives none."""
    has_2400: bool


def read_stamps(table: Table, column: pd.Series, day_first: bool | None) -> Stamps:
    if column.str.fullmatch(r"\d{5}(?:[.,]\d+)?").all():
        wall = SPREADSHEET_EPOCH + pd.to_timedelta(column.str.replace(",", ".").astype(float), unit="D")
        return Stamps(wall.dt.round("min"), pd.Series(pd.NaT, column.index, "timedelta64[s]"), has_2400=False)

    # Dates and times repeat, so each distinct one is read once.
    parts = column.str.replace(TIME, r"|\1", regex=True)
    dates, times = parts.str.replace(r"\|.*", "", regex=True), parts.str.replace(r"^[^|]*\|?", "", regex=True)
    days = _read_dates(table, column, dates, day_first)
    read = {text: _read_time(text) for text in times.unique()}
    time, offset = (pd.to_timedelta(times.map({k: v[part] for k, v in read.items()}), unit="s") for part in (0, 1))
    if (wrong := days.isna() | time.isna()).any():
        raise table.error(column, wrong, f"is not a date and time. {EXAMPLE}")
    if offset.isna().nunique() > 1:
        raise table.error(column, offset.isna(), "has no UTC offset, and other rows have one. Give all rows one.")
    return Stamps((days + time).dt.round("min"), offset, has_2400=bool((time == DAY).any()))


def place(wall: pd.Series, offset: pd.Series, timezone: str, clock: Clock | None) -> tuple[pd.Series, list[Note]]:
    """The instants in UTC. Times without an offset are civil time unless they prove otherwise."""
    if offset.notna().all():
        return (wall - offset).dt.tz_localize("UTC"), []
    notes = []
    if clock in (None, "local"):
        # Of the autumn hour's two readings, the earlier one in the file's direction is summer time.
        summer = ~wall.duplicated(keep="first" if wall.iloc[0] <= wall.iloc[-1] else "last")
        local = wall.dt.tz_localize(timezone, ambiguous=summer.to_numpy(), nonexistent="NaT")
        if local.notna().all():
            return local.dt.tz_convert("UTC"), []
        skipped = f"{wall[local.isna()].iloc[0]:%Y-%m-%d %H:%M}, an hour that clocks in {timezone} skipped"
        if clock:
            raise InputError(f'there is a reading at {skipped}. Set clock = "standard" or "utc" in study.toml.')
        notes.append(Note("meter_keeps_standard_time", f"there is a reading at {skipped}, so standard time was used."))
    zone = dt.UTC if clock == "utc" else standard_time(timezone, wall.iloc[0].year)
    return wall.dt.tz_localize(zone).dt.tz_convert("UTC"), notes


def _read_time(text: str) -> tuple[float | None, float | None]:
    """Seconds since midnight and the offset in seconds, each None if it is not there."""
    match = TIME_PARTS.fullmatch(text.lower() or "0:00")
    if not match:
        return None, None
    hour, minute, second, half, utc, sign, offset_h, offset_min = match.groups(default="0")
    hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half == "p")
    seconds = 3600 * hours + 60 * int(minute) + float(second)
    offset = (3600 * int(offset_h) + 60 * int(offset_min)) * (-1 if sign == "-" else 1)
    valid = seconds <= 86400 and int(minute) < 60 and (half == "0" or int(hour) <= 12)
    return seconds if valid else None, None if utc == sign == "0" else offset


def _read_dates(table: Table, column: pd.Series, dates: pd.Series, day_first: bool | None) -> pd.Series:
    texts = dates.unique()
    orders = (True, False) if day_first is None else (day_first,)
    readings = [{text: _read_date(text, day_first=order) for text in texts} for order in orders]
    best, *others = sorted(readings, key=lambda reading: list(reading.values()).count(None))
    if others and others[0] != best and None not in others[0].values():
        open_ = dates.map({text: best[text] != others[0][text] for text in texts})
        one, other = (f"{reading[dates[open_.idxmax()]]:%d %B}".lstrip("0") for reading in readings)
        cause = (
            f"could be {one} or {other}, and no other date in the file settles it. "
            "Set day_first = true or false for this file in study.toml, or write the year first."
        )
        raise table.error(column, open_, cause)
    return pd.to_datetime(dates.map(best))


def _read_date(text: str, *, day_first: bool) -> dt.datetime | None:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text.lower())
    digits = re.findall(r"\d+", text)
    named = [MONTHS.index(word[:3]) + 1 for word in re.findall(r"[a-z]{3,}", text) if word[:3] in MONTHS]
    if len(digits) + len(named) != 3 or len(named) > 1:
        return None
    year_first = len(digits[0]) == 4
    year = int(digits.pop(0 if year_first else -1))
    month, day = map(int, [*named, *digits])
    if day_first and not named and not year_first:
        month, day = day, month
    year += 2000 if year < 100 else 0
    try:
        return dt.datetime(year, month, day) if year in YEARS else None
    except (ValueError, OverflowError):
        return None
