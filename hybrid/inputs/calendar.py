"""The study's one clock (local standard time) and its day types (civil time)."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from zoneinfo import ZoneInfo, available_timezones

import holidays
import numpy as np
import pandas as pd

from hybrid.core.errors import InputError, suggestion
from hybrid.inputs.regions import region_of

HOUR = pd.Timedelta(hours=1)
DAY = pd.Timedelta(days=1)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
WORKING, HOLIDAY = "Working day", "Holiday"
VACATION, CLOSURE = "Vacation", "Closure"
CLOSED_WEEKDAYS, OPEN_WEEKENDS, OWN_HOURS = (
    tuple(f"{word} {day}" for day in WEEKDAYS) for word in ("Closed", "Open", "Working")
)
"""Types that only a meter shows: a weekday off, a weekend day that is worked, and one with hours of its own."""
OPEN_DAYS = (WORKING, VACATION, *OPEN_WEEKENDS, *OWN_HOURS)
LEAST_HOURS_OF_A_DAY = 20
ALSO_DAYS_OFF = {"SE": "de_facto"}
"""A further category of the holidays library. Sweden's law makes three eves days off without calling them holidays."""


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
    return region_of(timezone).partition("-")[0]


def public_holidays(region: str) -> holidays.HolidayBase:
    """The holidays of "US", "DE-BY" or "none". Raises NotImplementedError for an unknown region."""
    if region.lower() == "none":
        return holidays.HolidayBase()
    country, _, subdivision = region.upper().partition("-")
    categories = ("public", ALSO_DAYS_OFF[country]) if country in ALSO_DAYS_OFF else None
    return holidays.country_holidays(country, subdiv=subdivision or None, categories=categories, language="en_US")


@dataclass(frozen=True)
class Calendar:
    timezone: str
    region: str = "none"
    closed: Sequence[dt.date] = ()

    @cached_property
    def _public(self) -> holidays.HolidayBase:
        return public_holidays(region_of(self.timezone, self.region))

    def holiday_name(self, day: dt.date) -> str:
        """The same in every year, and on the day to which a holiday is moved from a weekend."""
        return str(self._public.get(day, "")).removesuffix(" (observed)")

    def describe(self, hours: pd.DatetimeIndex) -> pd.DataFrame:
        """Each hour's civil `date`, civil `hour` and `day_type`: working, holiday or a weekend day's name."""
        civil = hours.tz_convert(self.timezone).tz_localize(None)
        dates = civil.normalize()
        public = self._public

        def day_type(day: dt.date) -> str:
            if day in public or day in self.closed:
                return HOLIDAY
            return WORKING if public.is_working_day(day) else WEEKDAYS[day.weekday()]

        types = dates.map({day: day_type(day.date()) for day in dates.unique()})
        return pd.DataFrame({"date": dates, "hour": civil.hour, "day_type": types}, index=hours)


def at_year_end(dates: pd.DatetimeIndex) -> np.ndarray:
    """From Christmas Eve to 2 January, when many buildings close that work all other weeks."""
    return ((dates.month == 12) & (dates.day >= 24)) | ((dates.month == 1) & (dates.day <= 2))


def daily_profiles(values: pd.Series, days: pd.DataFrame) -> pd.DataFrame:
    """A row for each civil date that has readings for most of its hours, and a column for each civil hour."""
    profiles = values.groupby([days["date"], days["hour"]]).mean().unstack().reindex(columns=range(24))
    return profiles[profiles.count(axis=1) >= LEAST_HOURS_OF_A_DAY]


def quietest_day(typical_days: pd.DataFrame) -> str:
    """The type of day that stands for a closed building: the one with the least use, of a table of hours by day type.

    Holidays are few and differ from each other, so they are chosen only if no other type has a value.
    """
    use = typical_days.mean().dropna()
    others = use.drop(HOLIDAY, errors="ignore")
    return HOLIDAY if others.empty else str(others.idxmin())


def holidays_as_days_off(values: pd.Series, days: pd.DataFrame) -> pd.Series:
    """A model's own hourly values, on the days that the building works.

    A holiday or a closed weekday is like the last weekend day before it. A weekend day that is worked, on which the
    model has less than half of its last working day, is like that day.
    """
    types = days["day_type"]

    def last(chosen: pd.Series) -> pd.Series:
        return values.where(chosen).groupby(days["hour"]).ffill().groupby(days["hour"]).bfill().fillna(values)

    day_off, working_day = last(types.isin([*WEEKDAYS, *OPEN_WEEKENDS])), last(types == WORKING)
    idle = (2 * values - working_day).groupby(days["date"]).transform("sum") < 0
    closed = values.mask(types.isin([HOLIDAY, *CLOSED_WEEKDAYS]), day_off)
    return closed.mask(types.isin(OPEN_WEEKENDS) & idle, working_day)
