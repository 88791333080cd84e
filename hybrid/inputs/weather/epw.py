"""EPW files: read one, lay it on a study's dates, and write it again for EnergyPlus."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError
from hybrid.core.notes import Note
from hybrid.inputs.calendar import DAY, HOUR, WEEKDAYS, hours_of
from hybrid.inputs.text import read_text
from hybrid.inputs.weather.epw_rows import PADDING, as_padding, completed, parse_rows, row_lines
from hybrid.inputs.weather.soil import GROUND_LINE, HEADER_DEPTHS_M, ground_line, read_ground, soil_c
from hybrid.inputs.weather.whole_year import DATES, whole_year

HEADER_LINES = 8
HOURLY = [
    "dry_bulb_c",
    "dew_point_c",
    "ghi_w_m2",
    "dni_w_m2",
    "wind_speed_m_s",
    "relative_humidity_pct",
    "wind_direction_deg",
]


@dataclass(frozen=True)
class Epw:
    """A weather file. `rows` is as `epw_rows` describes it."""

    path: Path
    header: list[str]
    rows: pd.DataFrame
    place: str
    latitude: float
    longitude: float
    utc_offset_h: float
    elevation_m: float
    typical: bool
    """Its months are from different years."""
    notes: list[Note]
    typical_year: "Epw | None" = None
    """Of the same place, to stand for the seasons that this file lacks."""

    @cached_property
    def year(self) -> pd.DataFrame:
        """Rows for every hour of a leap year. Those of days that the file lacks are `estimated`."""
        typical_rows = self.typical_year.rows if self.typical_year else None
        ground = read_ground(self.header[GROUND_LINE])
        year = whole_year(self.rows, typical_rows, ground, latitude=self.latitude, elevation_m=self.elevation_m)
        return year.set_axis(hours_of(DATES[0].date(), DATES[-1].date(), dt.UTC))

    @cached_property
    def months(self) -> pd.DataFrame:
        """For each of the twelve, its mean `dry_bulb_c` and whether all of it is `estimated`."""
        return self.year.groupby("month").agg({"dry_bulb_c": "mean", "estimated": "all"})

    def days(self) -> set[tuple[int, int]]:
        """The months and days it can stand for; 28 February stands for the 29th too."""
        days = set(zip(self.rows["month"], self.rows["day"], strict=True))
        return days | {(2, 29)} if (2, 28) in days else days


@dataclass(frozen=True)
class Weather:
    """Weather on a study's dates: as an EPW's text, and as an hourly table."""

    place: str
    text: str
    hourly: pd.DataFrame
    notes: list[Note]
    months: pd.DataFrame
    """The site's climate, as `Epw.months` has it."""


def read_epw(path: Path) -> Epw:
    return parse_epw(read_text(path), path, [])


def parse_epw(text: str, path: Path, notes: list[Note]) -> Epw:
    lines = [line for line in text.split("\n") if line.strip(" ,") and f",{PADDING}," not in line]
    header, body = lines[:HEADER_LINES], lines[HEADER_LINES:]
    if not body or not header[0].upper().startswith("LOCATION") or "DATA PERIODS" not in header[-1].upper():
        raise InputError(f"{path}: this is not an EPW file (8 lines from LOCATION to DATA PERIODS, then hours).")
    try:
        location = header[0].split(",")
        latitude, longitude, offset, elevation = map(float, location[6:10])
        rows = parse_rows(body)
    except ValueError as error:
        raise InputError(f"{path}: the weather file is damaged ({error}).") from None
    if len(rows) % 24 or (rows["hour"] != np.arange(len(rows)) % 24).any():
        raise InputError(f"{path}: every day must have one row for each of the hours 1 to 24, in order.")
    rows, derived = completed(
        path, rows, latitude=latitude, longitude=longitude, utc_offset_h=offset, elevation_m=elevation
    )
    # A year changes only on 1 January, unless the file is pieced together.
    typical = bool((rows["year"].diff().fillna(0) != 0)[rows["month"] != 1].any() or rows["year"].diff().lt(0).any())
    return Epw(
        path, header, rows, location[1].strip(), latitude, longitude, offset, elevation, typical, notes + derived
    )


def reach(epw: Epw, first: dt.date, last: dt.date) -> tuple[dt.date, dt.date]:
    """Widen the dates to whole calendar years, as far as the weather goes without a break."""
    days = epw.days()
    lacking = [day for day in pd.date_range(first, last) if (day.month, day.day) not in days]
    if lacking:
        months = ", ".join(dict.fromkeys(f"{day:%B}" for day in lacking))
        raise InputError(
            f"{epw.path}: the weather does not cover the meter readings: {len(lacking)} days are missing, in "
            f"{months}. Use a file that covers {first} to {last}, or narrow [period] in study.toml."
        )

    def widen(day: dt.date, step: dt.timedelta) -> dt.date:
        while (further := day + step).year == day.year and (further.month, further.day) in days:
            day = further
        return day

    return widen(first, -dt.timedelta(1)), widen(last, dt.timedelta(1))


def text_to_run(epw: Epw) -> str:
    """For a model on its own dates: the file with its own header, and with part of a year padded as `lay_on` does."""
    if len(epw.days()) == len(DATES):
        return "\n".join([*_with_ground(epw), *row_lines(epw.rows), ""])
    rests = epw.rows["rest"].set_axis(pd.to_datetime(epw.rows[["month", "day", "hour"]].assign(year=DATES.year[0])))
    rests = rests[~rests.index.duplicated()].tz_localize(dt.UTC)
    year = epw.year.assign(year=epw.rows["year"].iloc[0], rest=_padded(rests, epw, epw.year.index))
    if not ((rests.index.month == 2) & (rests.index.day == 29)).any():
        year = year[(year["month"] != 2) | (year["day"] != 29)]
    # A file that crosses New Year is read on into a second year.
    years = [year, year.assign(year=year["year"] + 1)] if (epw.rows["month"].diff() < 0).any() else [year]
    return "\n".join([*_with_ground(epw), *row_lines(pd.concat(years)), ""])


def as_it_is(epw: Epw) -> Weather:
    """On its own dates and clock. A typical year is put on a year without 29 February."""
    start, end = (epw.rows.iloc[at] for at in (0, -1))
    first = dt.date(2017 if epw.typical else start["year"], start["month"], 1) + dt.timedelta(int(start["day"]) - 1)
    years = (epw.rows["month"].diff() < 0).sum()
    last = pd.Timestamp(first.year + years, end["month"], 1) + (end["day"] - 1) * DAY
    reach(epw, first, last.date())
    return lay_on(epw, first, last.date(), dt.timezone(epw.utc_offset_h * HOUR.to_pytimedelta()), padded=False)


def lay_on(epw: Epw, first: dt.date, last: dt.date, clock: dt.timezone, *, padded: bool = True) -> Weather:
    """The weather by month and day, from the same year where the file has it.

    EnergyPlus takes any file to start on 1 January and to last the year when it works out the temperatures of mains
    water and foundations. So the text is `padded` to whole years, with rows that a run of these dates never simulates.
    """
    starts = epw.rows.iloc[::24]
    by_day = {(row.month, row.day): row.Index for row in starts.itertuples()}
    by_date = {(row.year, row.month, row.day): row.Index for row in starts.itertuples()}
    by_day.setdefault((2, 29), by_day.get((2, 28)))
    dates = pd.date_range(first, last)
    by_date |= {
        (year, 2, 29): at for (year, *day), at in by_date.items() if day == [2, 28] and (year, 2, 29) not in by_date
    }
    at = [by_date.get((day.year, day.month, day.day), by_day[day.month, day.day]) for day in dates]
    positions = np.add.outer(at, np.arange(24)).ravel()
    notes = epw.notes + _year_notes(epw, dates, starts.loc[at, "year"].to_numpy())
    leap_days = (dates.month == 2) & (dates.day == 29)
    if (starts.loc[at, "day"].to_numpy()[leap_days] == 28).any():
        notes.append(Note("leap_day_repeated", "The weather has no 29 February, so that of the 28th was used again."))

    location = epw.header[0].split(",")
    offset_h = clock.utcoffset(None) / HOUR
    if offset_h != epw.utc_offset_h:
        text = f"The weather file keeps UTC{epw.utc_offset_h:+g} and the site UTC{offset_h:+g}. "
        # A file in UTC is moved too if the site's clock suits its sun better.
        if abs(epw.longitude / 15 - offset_h) <= max(2, abs(epw.longitude / 15 - epw.utc_offset_h)):
            shift = round(offset_h - epw.utc_offset_h)
            positions = positions[np.clip(np.arange(len(positions)) - shift, 0, len(positions) - 1)]
            location[8] = f"{epw.utc_offset_h + shift:g}"
            text += f"Its hours were moved by {shift:+d} to match."
        else:
            text += "It is from a distant place, so its hours were taken as local hours."
        notes.append(Note("weather_clock", text))

    hours = hours_of(first, last, clock)
    rows = epw.rows.iloc[positions].set_axis(hours)
    header = [",".join(location), *_with_ground(epw)[1:]]
    text = _text(header, _padded(rows["rest"], epw, _whole_years(hours)) if padded else rows["rest"], hours)
    return Weather(epw.place, text, _with_sun(rows[HOURLY], epw, float(location[8])), notes, epw.months)


def _with_ground(epw: Epw) -> list[str]:
    """The header. EnergyPlus takes its ground temperatures for a model that has F-factor floors but none of its own."""
    header = list(epw.header)
    if not read_ground(header[GROUND_LINE]):
        air_c = epw.months["dry_bulb_c"].to_numpy()
        header[GROUND_LINE] = ground_line({depth: soil_c(air_c, depth) for depth in HEADER_DEPTHS_M})
    return header


def _whole_years(period: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """A single year has its 29 February only if the period has it."""
    first, last = period[0], period[-1]
    hours = hours_of(dt.date(first.year, 1, 1), dt.date(last.year, 12, 31), period.tz)
    needless = (hours.month == 2) & (hours.day == 29) & ~hours.isin(period)
    return hours[~needless] if first.year == last.year else hours


def _padded(rests: pd.Series, epw: Epw, hours: pd.DatetimeIndex) -> pd.Series:
    by_date = epw.year.set_index(["month", "day", "hour"])["rest"]
    padding = by_date.reindex(pd.MultiIndex.from_arrays([hours.month, hours.day, hours.hour])).set_axis(hours)
    return rests.reindex(hours).fillna(as_padding(padding))


def _text(header: list[str], rests: pd.Series, period: pd.DatetimeIndex) -> str:
    hours = rests.index
    one_year = hours[0].year == hours[-1].year
    # EnergyPlus loses its place in a data period of several part years.
    first, last = (period if one_year else hours)[[0, -1]]
    spelling = "%m/%d" if one_year else "%m/%d/%Y"
    leap = ((hours.month == 2) & (hours.day == 29)).any()
    header = [
        *header[:4],
        f"HOLIDAYS/DAYLIGHT SAVINGS,{'Yes' if leap else 'No'},0,0,0",
        *header[5:7],
        f"DATA PERIODS,1,1,Data,{WEEKDAYS[first.weekday()]},{first:{spelling}},{last:{spelling}}",
    ]
    rows = rests.to_frame("rest").assign(year=hours.year, month=hours.month, day=hours.day, hour=hours.hour)
    return "\n".join([*header, *row_lines(rows), ""])


def _year_notes(epw: Epw, dates: pd.DatetimeIndex, years: np.ndarray) -> list[Note]:
    other = (years != dates.year) | epw.typical
    if not other.any():
        return []
    kind = "a typical year" if epw.typical else "the weather of " + " and ".join(map(str, sorted(set(years[other]))))
    text = (
        f"The real weather of {' and '.join(map(str, dates[other].year.unique()))} is not known here: {kind} "
        f"({epw.place}) stands in for it, by month and day. Errors in heating and cooling come partly from that."
    )
    return [Note("weather_of_another_year", text)]


def _with_sun(hourly: pd.DataFrame, epw: Epw, utc_offset_h: float) -> pd.DataFrame:
    """Add the share of each hour with the sun up, and the direct sun on east and south walls."""
    from pvlib.solarposition import ephemeris

    utc = hourly.index.tz_localize(None) - utc_offset_h * HOUR
    samples = 6
    within = pd.to_timedelta((np.arange(samples) + 0.5) * HOUR / samples)
    times = pd.DatetimeIndex(np.add.outer(utc.to_numpy(), within.to_numpy()).ravel(), tz="UTC")
    sun = ephemeris(times, epw.latitude, epw.longitude)
    elevation, azimuth = (np.radians(sun[name].to_numpy()).reshape(-1, samples) for name in ("elevation", "azimuth"))
    return hourly.assign(
        daylight=(elevation > 0).mean(axis=1),
        sun_east_w_m2=hourly["dni_w_m2"] * (np.cos(elevation) * np.sin(azimuth)).mean(axis=1),
        sun_south_w_m2=hourly["dni_w_m2"] * -(np.cos(elevation) * np.cos(azimuth)).mean(axis=1),
    )
