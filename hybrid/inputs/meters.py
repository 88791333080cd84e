"""Tidy meter files as hourly energy in local standard time."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from hybrid.errors import InputError
from hybrid.events import Note
from hybrid.inputs.calendar import HOUR, standard_time
from hybrid.inputs.table import Table, numbers, read_table
from hybrid.inputs.timestamps import Clock, Stamps, place, read_stamps

ENERGY = ("electricity_kwh", "lighting_kwh", "equipment_kwh", "hvac_kwh", "gas_kwh")
COLUMNS = (*ENERGY, "hvac_in_use")
LEAST_COVERAGE = 0.75
"""An hour with readings for less than this share of it is a gap; a fuller one is scaled up."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What a file cannot always say about itself. None means: read it from the file."""

    clock: Clock | None = None
    stamps: Literal["start", "end"] | None = None
    day_first: bool | None = None
    decimal: Literal[".", ","] | None = None


@dataclass(frozen=True)
class Readings:
    hourly: pd.DataFrame
    """Some of `COLUMNS`, for every hour from the first reading to the last. Gaps are NaN."""
    notes: list[Note]


def read_meters(path: Path, timezone: str, layout: Layout | None = None) -> Readings:
    layout = layout or Layout()
    table = read_table(
        path,
        lambda names: "timestamp" in names and len(names) > 1,
        f"a column timestamp and any of {', '.join(COLUMNS)}",
    )
    names, notes = _known_columns(table)
    # Headers repeat where exports were joined.
    table = Table(path, table.cells[table.cells["timestamp"].str.lower() != "timestamp"], table.separator)
    stamps = read_stamps(table, table.cells["timestamp"], layout.day_first)
    values = numbers(table, names, layout.decimal)
    if values.isna().all(axis=None):
        raise InputError(f"{path}: there are no readings under the header.")
    if "hvac_in_use" in values and (wrong := (values["hvac_in_use"] - 0.5).abs() > 0.5).any():
        raise table.error(table.cells["hvac_in_use"], wrong, "is not a share. Write 0 to 1, or add a % sign.")

    # Some exports keep an empty row for the hour that clocks skip, which says nothing about the clock.
    read = values.notna().any(axis=1)
    interval = _interval(table, stamps)
    wall = stamps.wall - interval * int(_stamped_at_end(table, stamps, interval, layout))
    try:
        starts, clock_notes = place(wall[read], stamps.offset[read], timezone, layout.clock)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    values, dropped = _without_faults(values[read])
    values = _in_order(table, values, starts, interval)
    hourly, scaled = _hourly(values.tz_convert(standard_time(timezone, values.index[-1].year)), interval)
    notes += clock_notes + dropped + scaled
    return Readings(hourly, [Note(note.name, f"{path.name}: {note.text}") for note in notes])


def combine(files: Sequence[tuple[Path, Readings]]) -> Readings:
    """Several files as one: other meters, other months or both. They must agree where they overlap."""
    hourly = files[0][1].hourly
    for path, readings in files[1:]:
        differs = (hourly - readings.hourly).abs() > 1e-6
        if differs.any(axis=None):
            name = differs.any().idxmax()
            raise InputError(
                f"{path}: {name} at {differs[name].idxmax():%Y-%m-%d %H:%M} differs from an earlier meter file. "
                "Keep one of the two readings, or add the meters up in one file."
            )
        hourly = hourly.combine_first(readings.hourly)
    hourly = hourly[[name for name in COLUMNS if name in hourly]].asfreq("h")
    return Readings(hourly, [note for _, readings in files for note in readings.notes])


def write_hourly(hourly: pd.DataFrame, path: Path) -> None:
    """A tidy meter file, with ISO timestamps that carry their offset."""
    stamps = pd.Index([hour.isoformat() for hour in hourly.index], name="timestamp")
    hourly.set_axis(stamps).round(6).to_csv(path, lineterminator="\n")


def _known_columns(table: Table) -> tuple[list[str], list[Note]]:
    names = [name for name in COLUMNS if name in table.cells]
    others = [name for name in table.cells if name not in ("timestamp", *COLUMNS)]
    for name in others:
        near = get_close_matches(name, COLUMNS, n=1, cutoff=0.8)
        if near and near[0] not in names:
            raise InputError(
                f'{table.path}: the column "{name}" is not known. Did you mean "{near[0]}"? '
                "Energy must be in kWh per interval."
            )
    if not names:
        raise InputError(f"{table.path}: no column is known. Name them any of {', '.join(COLUMNS)}.")
    return names, [Note("columns_ignored", f"these columns were not used: {', '.join(others)}.")] if others else []


def _interval(table: Table, stamps: Stamps) -> pd.Timedelta:
    steps = stamps.wall.drop_duplicates().sort_values().diff().dropna()
    if steps.empty:
        raise InputError(f"{table.path}: there is only one timestamp, so the interval is not known.")
    interval = steps.mode().iloc[0]
    if interval > HOUR:
        raise InputError(f"{table.path}: readings are {interval / HOUR:g} hours apart. They must be hourly or finer.")
    return interval


def _stamped_at_end(table: Table, stamps: Stamps, interval: pd.Timedelta, layout: Layout) -> bool:
    if layout.stamps or not stamps.has_2400:
        return layout.stamps == "end"
    first, last = stamps.wall.min(), stamps.wall.max()
    if first - first.normalize() == interval and last == last.normalize():
        return True
    raise InputError(
        f"{table.path}: 24:00 suggests that each timestamp ends its interval, but the file does not hold whole "
        'days in that way. Set stamps = "end" or "start" for this file in study.toml.'
    )


def _without_faults(values: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    """A building never draws less than nothing, and never no electricity at all."""
    notes = [
        Note("negative_readings", f"{count} negative readings of {name} were taken as missing.")
        for name, count in (values < 0).sum().items()
        if count
    ]
    values = values.mask(values < 0)
    if "electricity_kwh" in values and (zero := values["electricity_kwh"] == 0).any():
        values["electricity_kwh"] = values["electricity_kwh"].mask(zero)
        notes.append(Note("zero_readings", f"{zero.sum()} zero readings of electricity_kwh were taken as missing."))
    return values, notes


def _in_order(table: Table, values: pd.DataFrame, starts: pd.Series, interval: pd.Timedelta) -> pd.DataFrame:
    """Index by start. A row repeated whole counts once; any other overlap is an error."""
    starts = starts[~values.assign(start=starts).duplicated()].sort_values(kind="stable")
    steps, column = starts.diff(), table.cells["timestamp"]
    if (twice := steps == pd.Timedelta(0)).any():
        raise table.error(column, twice, "appears twice, with different readings. Keep one of the rows.")
    if (close := steps < interval).any():
        minutes = interval / pd.Timedelta(minutes=1)
        cause = f"is closer to the reading before it than the usual {minutes:g} minutes. Use one file per interval."
        raise table.error(column, close, cause)
    return values.loc[starts.index].set_axis(pd.DatetimeIndex(starts, name="timestamp"))


def _hourly(values: pd.DataFrame, interval: pd.Timedelta) -> tuple[pd.DataFrame, list[Note]]:
    """Sum energy and average shares into hours. A reading that straddles two is split between them."""
    hour = values.index.floor("h")
    inside = np.minimum((hour + HOUR - values.index) / interval, 1)
    spill = inside < 1
    parts = pd.concat([values.set_axis(hour), values[spill].set_axis(hour[spill] + HOUR)])
    weights = np.concatenate([inside, 1 - inside[spill]])
    total = parts.mul(weights, axis=0).resample("h").sum()
    coverage = parts.notna().mul(weights, axis=0).resample("h").sum() * (interval / HOUR)
    hourly = (total / coverage).where(coverage >= LEAST_COVERAGE - 1e-9)
    if "hvac_in_use" in hourly:
        hourly["hvac_in_use"] = (hourly["hvac_in_use"] * (interval / HOUR)).clip(upper=1)
    partial = (hourly.notna() & (coverage < 1 - 1e-9)).any(axis=1).sum()
    text = f"{partial} hours lacked up to a quarter of their readings and were scaled up to whole hours."
    return hourly, [Note("partial_hours", text)] if partial else []
