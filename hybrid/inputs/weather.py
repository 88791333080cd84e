"""EPW files: read one, lay it on a study's dates, and write it again for EnergyPlus."""

import datetime as dt
import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from hybrid.errors import InputError
from hybrid.events import Note
from hybrid.inputs.calendar import HOUR, WEEKDAYS, hours_of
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

    def days(self) -> set[tuple[int, int]]:
        """The months and days it can stand for; 28 February stands for the 29th too."""
        days = set(zip(self.rows["month"], self.rows["day"], strict=True))
        return days | {(2, 29)} if (2, 28) in days else days


@dataclass(frozen=True)
class Weather:
    """Weather on a study's dates: as an EPW's text, and as an hourly table."""

    text: str
    hourly: pd.DataFrame
    notes: list[Note]


def read_epw(path: Path) -> Epw:
    lines = [line for line in read_text(path).split("\n") if line.strip(" ,")]
    header, body = lines[:HEADER_LINES], lines[HEADER_LINES:]
    if not body or not header[0].upper().startswith("LOCATION") or "DATA PERIODS" not in header[-1].upper():
        raise InputError(f"{path}: this is not an EPW file (8 lines from LOCATION to DATA PERIODS, then hours).")
    columns = {0: "year", 1: "month", 2: "day", 3: "hour"} | {at: name for name, (at, _) in FIELDS.items()}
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
    return Epw(path, header, rows, location[1].strip(), latitude, longitude, offset, elevation)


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


def lay_on(epw: Epw, first: dt.date, last: dt.date, clock: dt.timezone) -> Weather:
    """The weather by month and day, from the same year where the file has it."""
    starts = epw.rows.iloc[::24]
    by_day = {(row.month, row.day): row.Index for row in starts.itertuples()}
    by_date = {(row.year, row.month, row.day): row.Index for row in starts.itertuples()}
    by_day.setdefault((2, 29), by_day.get((2, 28)))
    dates = pd.date_range(first, last)
    at = [by_date.get((day.year, day.month, day.day), by_day[day.month, day.day]) for day in dates]
    positions = np.add.outer(at, np.arange(24)).ravel()
    notes = _year_notes(epw, dates, starts.loc[at, "year"].to_numpy())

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
    header = [
        ",".join(location),
        *epw.header[1:4],
        "HOLIDAYS/DAYLIGHT SAVINGS,Yes,0,0,0",
        *epw.header[5:7],
        f"DATA PERIODS,1,1,Data,{WEEKDAYS[first.weekday()]},{first:%m/%d/%Y},{last:%m/%d/%Y}",
    ]
    stamps = zip(hours.year, hours.month, hours.day, hours.hour + 1, rows["rest"], strict=True)
    text = "\n".join([*header, *(",".join(map(str, stamp)) for stamp in stamps), ""])
    return Weather(text, _with_sun(rows[list(FIELDS)], epw, float(location[8])), notes)


def _year_notes(epw: Epw, dates: pd.DatetimeIndex, years: np.ndarray) -> list[Note]:
    if epw.rows["year"].diff().lt(0).any():
        kind = "a typical year"
    elif (years != dates.year).any():
        kind = "of " + " and ".join(map(str, sorted(set(years))))
    else:
        return []
    metered = " and ".join(map(str, dates.year.unique()))
    text = (
        f"The weather file ({epw.place}) is {kind}, laid on {metered} by month and day. Where the real "
        "weather differed, hourly errors in heating and cooling come partly from that, not from the model."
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
