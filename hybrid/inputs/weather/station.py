"""A weather station's readings as an hourly table in SI units."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Field

from hybrid.core.errors import InputError, SettingError, suggestion
from hybrid.core.notes import Note
from hybrid.inputs.calendar import HOUR
from hybrid.inputs.tables.clock import durations_h, hourly_means, in_order, place
from hybrid.inputs.tables.numbers import Numbers
from hybrid.inputs.tables.table import Table, plain_name, read_table
from hybrid.inputs.tables.timestamps import TableLayout, table_stamps

RANGES = {
    "dry_bulb_c": (-70, 60),
    "dew_point_c": (-70, 40),
    "relative_humidity_pct": (1.5, 105),
    "ghi_w_m2": (-30, 1600),
    "wind_speed_m_s": (0, 60),
    "pressure_pa": (50_000, 110_000),
}
"""What each field can physically be. A reading outside is a failed one."""
OTHER_UNITS: dict[str, tuple[str, Callable[[pd.Series], pd.Series]]] = {
    "dry_bulb_f": ("dry_bulb_c", lambda f: (f - 32) / 1.8),
    "dew_point_f": ("dew_point_c", lambda f: (f - 32) / 1.8),
    "wind_speed_km_h": ("wind_speed_m_s", lambda speed: speed / 3.6),
    "wind_speed_mph": ("wind_speed_m_s", lambda speed: speed * 0.44704),
    "wind_speed_kn": ("wind_speed_m_s", lambda speed: speed * 1852 / 3600),
    "pressure_hpa": ("pressure_pa", lambda pressure: pressure * 100),
}
NAMES = (*RANGES, *OTHER_UNITS)
NEAR_READING = pd.Timedelta(minutes=45)
"""An hour's end that is further than this from any reading is a gap."""
UNDER_STATION, UNDER_COLUMNS = "under [station] in study.toml", "under [station.columns] in study.toml"


def _known_name(name: str) -> str:
    if name not in NAMES:
        raise ValueError(f'"{name}" is not a weather field. {suggestion(name, NAMES)}')
    return name


class Station(TableLayout):
    """Where a station is, and how its file is to be read."""

    latitude: float | None = Field(default=None, ge=-90, le=90)
    longitude: float | None = Field(default=None, ge=-180, le=180)
    elevation_m: float | None = Field(default=None, ge=-500, le=6000)
    columns: dict[str, Annotated[str, AfterValidator(_known_name)]] = {}


def read_station(path: Path, timezone: str, station: Station) -> tuple[pd.DataFrame, list[Note]]:
    """Those of `RANGES` that the file has, as an EPW holds them. Gaps are NaN.

    Sunshine is each hour's mean. All else is the value at the hour's end, which is when EnergyPlus takes it to be.
    """
    table = read_table(path, station.sheet)
    columns = _columns(table, station)
    numbers = Numbers(table, list(columns), station.decimal)
    stamps = table_stamps(table, station, timezone)
    fields, notes = {}, list(table.notes)
    for heading, name in columns.items():
        field, convert = OTHER_UNITS.get(name, (name, lambda values: values))
        cells = table.cells[heading].str.rstrip("% ")
        fields[field] = _plausible(path, convert(numbers.read(cells)), field, heading, notes)
    if not fields["dry_bulb_c"].count():
        raise InputError(f"{path}: there are no readings of the air temperature.")
    hourly, real = {}, fields["dry_bulb_c"].notna()
    moments = placed = place(path, stamps, real, station, timezone, instants=True)
    for field, values in fields.items():
        if values.count() and field == "ghi_w_m2":
            placed = place(path, stamps, real, station, timezone)
            series, _ = in_order(path, placed.starts, values)
            # Readings hours apart are moments, with short gaps between them.
            hourly[field], _ = hourly_means(series, np.minimum(durations_h(series.index, placed.interval), 1.5))
        elif values.count():
            hourly[field] = _at_ends_of_hours(in_order(path, moments.starts, values)[0])
    if unused := [name for name in table.cells if name not in (*columns, *stamps.columns)]:
        notes.append(Note("columns_ignored", f"these columns were not used: {', '.join(unused)}."))
    return pd.DataFrame(hourly).asfreq("h"), notes + placed.notes


def _at_ends_of_hours(readings: pd.Series) -> pd.Series:
    """Readings at moments, interpolated to the end of each hour. The result is labelled by the hour's start."""
    first, last = readings.index[0], readings.index[-1]
    ends = pd.date_range(first.ceil("h"), last.floor("h") + HOUR, freq="h", name="timestamp")
    values = pd.Series(np.interp((ends - first) / HOUR, (readings.index - first) / HOUR, readings), ends)
    known = readings.reindex(ends, method="nearest", tolerance=NEAR_READING).notna() | (ends > last)
    return values.where(known).set_axis(ends - HOUR)


def _columns(table: Table, station: Station) -> dict[str, str]:
    """Each heading that is read, and its name among `NAMES`."""
    headings = {plain_name(heading.replace("%", " pct").replace("²", "2")): heading for heading in table.cells}
    columns = {heading: name for name, heading in headings.items() if name in NAMES}
    for heading, name in station.columns.items():
        if heading not in table.cells:
            raise table.no_column(heading)
        columns[heading] = name
    if not {"dry_bulb_c", "dry_bulb_f"} & set(columns.values()):
        cause = f"{table.path}: no column is dry_bulb_c, and units are not guessed."
        choices = f"The file has {', '.join(list(table.cells)[:12])}. The fields are {', '.join(NAMES)}."
        raise SettingError(cause, "columns", "Say which column is which field", UNDER_COLUMNS, choices)
    return columns


def _plausible(path: Path, values: pd.Series, field: str, heading: str, notes: list[Note]) -> pd.Series:
    low, high = RANGES[field]
    wrong = values.notna() & ~values.between(low, high)
    if wrong.sum() > 0.05 * values.count() and values[wrong].nunique() > 3:
        cause = f"{wrong.sum()} readings are outside {low:g} to {high:g}, so they cannot be {field}."
        raise SettingError(f"{path}, column {heading}: {cause}", "columns", "Name its unit", UNDER_COLUMNS)
    if wrong.any():
        notes.append(Note("impossible_weather", f"{wrong.sum()} impossible readings of {field} were taken as missing."))
    return values.mask(wrong)
