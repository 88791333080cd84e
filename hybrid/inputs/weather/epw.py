"""EPW files: read one, lay it on a study's dates, and write it again for EnergyPlus."""

import datetime as dt
import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError
from hybrid.core.notes import Note
from hybrid.inputs.calendar import DAY, HOUR, WEEKDAYS, hours_of
from hybrid.inputs.text import read_text

HEADER_LINES = 8
# Position in a row, and the value from which the format means "missing".
FIELDS = {
    "dry_bulb_c": (6, 99.9),
    "dew_point_c": (7, 99.9),
    "ghi_w_m2": (13, 9999),
    "dni_w_m2": (14, 9999),
    "wind_speed_m_s": (21, 999),
}
OTHER_FIELDS = {"relative_humidity_pct": 8, "wind_direction_deg": 20}


@dataclass(frozen=True)
class Epw:
    """A weather file. `rows` has year, month, day, hour (0 to 23), `FIELDS` and the `rest` of each line."""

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


def read_epw(path: Path) -> Epw:
    return parse_epw(read_text(path), path, [])


def parse_epw(text: str, path: Path, notes: list[Note]) -> Epw:
    lines = [line for line in text.split("\n") if line.strip(" ,")]
    header, body = lines[:HEADER_LINES], lines[HEADER_LINES:]
    if not body or not header[0].upper().startswith("LOCATION") or "DATA PERIODS" not in header[-1].upper():
        raise InputError(f"{path}: this is not an EPW file (8 lines from LOCATION to DATA PERIODS, then hours).")
    columns = {0: "year", 1: "month", 2: "day", 3: "hour"} | {at: name for name, (at, _) in FIELDS.items()}
    columns |= {at: name for name, at in OTHER_FIELDS.items()}
    try:
        location = header[0].split(",")
        latitude, longitude, offset, elevation = map(float, location[6:10])
        rows = pd.read_csv(io.StringIO("\n".join(body)), header=None, usecols=list(columns), dtype=float)
        rows = rows.rename(columns=columns).astype(dict.fromkeys(["year", "month", "day", "hour"], int))
    except ValueError as error:
        raise InputError(f"{path}: the weather file is damaged ({error}).") from None
    rows["hour"] -= 1
    if len(rows) % 24 or (rows["hour"] != np.arange(len(rows)) % 24).any():
        raise InputError(f"{path}: every day must have one row for each of the hours 1 to 24, in order.")
    for name, (_, missing) in FIELDS.items():
        if (absent := ~(rows[name] < missing)).any():
            month, day = rows.loc[absent, ["month", "day"]].iloc[0]
            raise InputError(
                f"{path}: {name} is missing in {absent.sum()} hours, first on day {day} of month {month}. "
                "Fill them in, or use another file."
            )
    rows["rest"] = [line.split(",", 4)[4] for line in body]
    # A year changes only on 1 January, unless the file is pieced together.
    typical = bool((rows["year"].diff().fillna(0) != 0)[rows["month"] != 1].any() or rows["year"].diff().lt(0).any())
    return Epw(path, header, rows, location[1].strip(), latitude, longitude, offset, elevation, typical, notes)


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

    EnergyPlus loses its place in a file of several part years. So the text is `padded` to whole ones with
    copies of its first and last day, which a run of these dates never reads.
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
        if abs(epw.longitude / 15 - offset_h) <= 2:
            shift = round(offset_h - epw.utc_offset_h)
            positions = positions[np.clip(np.arange(len(positions)) - shift, 0, len(positions) - 1)]
            location[8] = f"{epw.utc_offset_h + shift:g}"
            text += f"Its hours were moved by {shift:+d} to match."
        else:
            text += "It is from a distant place, so its hours were taken as local hours."
        notes.append(Note("weather_clock", text))

    hours = hours_of(first, last, clock)
    rows = epw.rows.iloc[positions].set_axis(hours)
    text = _text([",".join(location), *epw.header[1:]], rows["rest"], whole_years=padded and first.year < last.year)
    return Weather(epw.place, text, _with_sun(rows[[*FIELDS, *OTHER_FIELDS]], epw, float(location[8])), notes)


def _text(header: list[str], rests: pd.Series, *, whole_years: bool) -> str:
    hours = rests.index
    if whole_years:
        hours = hours_of(dt.date(hours[0].year, 1, 1), dt.date(hours[-1].year, 12, 31), hours.tz)
        rests = rests.reindex(hours).groupby(hours.hour).ffill().groupby(hours.hour).bfill()
    first, last = hours[0], hours[-1]
    spelling = "%m/%d" if first.year == last.year else "%m/%d/%Y"
    leap = ((hours.month == 2) & (hours.day == 29)).any()
    header = [
        *header[:4],
        f"HOLIDAYS/DAYLIGHT SAVINGS,{'Yes' if leap else 'No'},0,0,0",
        *header[5:7],
        f"DATA PERIODS,1,1,Data,{WEEKDAYS[first.weekday()]},{first:{spelling}},{last:{spelling}}",
    ]
    stamps = zip(hours.year, hours.month, hours.day, hours.hour + 1, rests, strict=True)
    return "\n".join([*header, *(",".join(map(str, stamp)) for stamp in stamps), ""])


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
