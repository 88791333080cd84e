"""The study's one clock (local standard time) and its day types (civil time)."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from zoneinfo import ZoneInfo, available_timezones

import holidays
import pandas as pd

from hybrid.core.errors import InputError, suggestion

HOUR = pd.Timedelta(hours=1)
DAY = pd.Timedelta(days=1)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
WORKING, HOLIDAY = "Working day", "Holiday"
VACATION, CLOSURE = "Vacation", "Closure"
OPEN_DAYS = (WORKING, VACATION)


def known_timezone(name: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() not in zones:
        near = suggestion(name, zones.values())
        raise InputError(f'"{name}" is not a time zone. {near if near.endswith("?") else "Write it like Europe/Oslo."}')
    return zones[name.lower()]


def standard_time(timezone: str, year: int) -> dt.timezone:
    """The zone's offset without daylight saving, which is the smaller of its two."""
    offsets = (dt.datetime(year, month, 1, tzinfo=ZoneInfo(timezone)).utcoffset() for month in (1, 7))
    return dt.timezone(min(offset for offset in offsets if offset is not None))


def hours_of(first: dt.date, last: dt.date, clock: dt.tzinfo) -> pd.DatetimeIndex:
    """The start of every hour from the first day to the last, both whole."""
    return pd.date_range(first, pd.Timestamp(last) + 23 * HOUR, freq="h", tz=clock, name="timestamp")


def country_of(timezone: str) -> str:
    """The country whose public holidays a zone implies, or "none"."""
    table = files("tzdata").joinpath("zoneinfo/zone.tab").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    country = next((row[0] for row in rows if row[2] == timezone), "US" if timezone[:3] == "US/" else "none")
    return country if country in holidays.list_supported_countries() else "none"


def public_holidays(region: str) -> holidays.HolidayBase:
    """The holidays of "US", "DE-BY" or "none". Raises NotImplementedError for an unknown region."""
    if region.lower() == "none":
        return holidays.HolidayBase()
    country, _, subdivision = region.upper().partition("-")
    return holidays.country_holidays(country, subdiv=subdivision or None)


@dataclass(frozen=True)
class Calendar:
    timezone: str
    region: str = "none"
    closed: Sequence[dt.date] = ()

    def describe(self, hours: pd.DatetimeIndex) -> pd.DataFrame:
        """Each hour's civil `date`, civil `hour` and `day_type`: working, holiday or a weekend day's name."""
        civil = hours.tz_convert(self.timezone).tz_localize(None)
        dates = civil.normalize()
        public = public_holidays(self.region)

        def day_type(day: dt.date) -> str:
            if day in public or day in self.closed:
                return HOLIDAY
            return WORKING if public.is_working_day(day) else WEEKDAYS[day.weekday()]

        types = dates.map({day: day_type(day.date()) for day in dates.unique()})
        return pd.DataFrame({"date": dates, "hour": civil.hour, "day_type": types}, index=hours)


def quietest_day(typical_days: pd.DataFrame) -> str:
    """The type of day that stands for a closed building: the one with the least use, of a table of hours by day type.

    Holidays are few and differ from each other, so they are chosen only if no other type has a value.
    """
    use = typical_days.mean().dropna()
    others = use.drop(HOLIDAY, errors="ignore")
    return HOLIDAY if others.empty else str(others.idxmin())


def holidays_as_days_off(values: pd.Series, days: pd.DataFrame) -> pd.Series:
    """A model's own hourly values, with each of the study's holidays like the last weekend day before it."""
    weekend = values.where(~days["day_type"].isin([WORKING, HOLIDAY]))
    borrowed = weekend.groupby(days["hour"]).ffill().groupby(days["hour"]).bfill()
    return values.mask(days["day_type"] == HOLIDAY, borrowed.fillna(values))
