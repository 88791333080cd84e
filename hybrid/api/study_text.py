"""A commented study.toml that says how each file was read."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hybrid.building.generated import Building
from hybrid.core.columns import IN_USE
from hybrid.core.errors import InputError, SettingError
from hybrid.core.units import UNITS
from hybrid.inputs.meters.account import account
from hybrid.inputs.meters.headings import OTHER
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.meters.reading import NAME_THE_METERS, MeterFile, find_channels, read_meter_file
from hybrid.inputs.settings import validated
from hybrid.inputs.tables.table import plain_name

MOST_LISTED = 60
STUDY = """\
# Paths are relative to this file. Lines that begin with # show other settings, or how a file was read.
format = 1
# name = "Head office"
{model}{energyplus}  # For a model of another version.
weather = {weather}
{typical_weather}  # To compare the weather with, and to fill a station's gaps.
timezone = {timezone}
holidays = {holidays}  # A country or region, such as "US" or "DE-BY", or "none".
# closed = [2024-12-24, 2024-12-31]  # More days off.
{building}{station}{meters}
# [[exclude]]  # Readings that should not be used.
# start = 2024-03-04
# end = 2024-03-17
# reason = "Chiller replaced"

# [period]  # By default, the calendar years that the readings touch.
# start = 2024-05-01
# end = 2024-09-30

# [installed]  # By default, the model's. Scenario levels are shares of these.
# lighting_kw = 40
# equipment_kw = 60

# [parameters]  # What you know of the building. Calibration tunes the rest.
# cooling_efficiency = 1.0  # Fixed at the model's.
# infiltration = {{ prior = 1.5, low = 1, high = 3 }}  # Factors on the model's.

# [tariff]  # Prices for a kWh.
# currency = "$"
# electricity = 0.15
# gas = 0.05

# [carbon]  # kg of CO2e for a kWh.
# electricity = 0.4
# gas = 0.18

[augmentation]
levels = [0.3, 0.6, 0.9]  # Each driver's peak share on a typical working day.
"""
STATION = """
[station]
{latitude}
{longitude}
# elevation_m = 0
# clock = "utc"
# columns = {{ "Air temperature" = "dry_bulb_c", "RH" = "relative_humidity_pct" }}
"""


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def setting(name: str, value: str | float | None, example: str) -> str:
    """The line for a value, or a commented example if there is none."""
    return (
        f"# {name} = {example}" if value is None else f"{name} = {quoted(value) if isinstance(value, str) else value}"
    )


def building_table(stated: dict[str, Any]) -> str:
    """`[building]`, with the defaults of what is not stated as comments."""
    building = validated(Building, {name: _lowered(value) for name, value in stated.items()}, Path("[building]"))
    examples = {"panes": "2", "cooled": "true"}
    lines = (
        setting(name, value if name in stated else None, examples.get(name) or json.dumps(value))
        for name, value in building.model_dump().items()
    )
    return "\n".join(["", "[building]  # The model is generated from these and idf_templates/generated/.", *lines, ""])


def _lowered(value: Any) -> Any:
    return plain_name(value) if isinstance(value, str) else value


def meter_entries(files: list[tuple[Path, str]], timezone: str) -> list[tuple[str, str | None]]:
    """For each file and its name in the study: its `[[meters]]` entry, and what is still to be settled in it."""

    def attempt(source: Path, *, generates: bool) -> MeterFile | InputError:
        try:
            return read_meter_file(source, timezone, generates=generates)
        except InputError as error:
            return error

    read = [attempt(source, generates=False) for source, _ in files]
    if any(isinstance(each, MeterFile) and each.shows_generation for each in read):
        read = [attempt(source, generates=True) for source, _ in files]
    entries = []
    for (source, name), each in zip(files, read, strict=True):
        if isinstance(each, MeterFile):
            lines, problem = _as_read(each), each.undecided and f"{name}: {each.undecided} {NAME_THE_METERS}."
        else:
            problem = str(each).replace(str(source), name)
            lines = [*_comments([f"To settle: {problem}"]), *_to_settle(each), *_unsettled_columns(source, timezone)]
        entries.append(("\n".join(["", "[[meters]]", f"file = {quoted(name)}", *lines, ""]), problem))
    return entries


def _as_read(read: MeterFile) -> list[str]:
    lines = list(_comments(list(account(read))[: 10 * MOST_LISTED]))
    if not read.undecided and all(plain_name(meter.name) == meter.use for meter in read.meters):
        return lines
    # A net meter is there twice, first as import. Under that use, it is split again when the study reads it.
    columns: dict[str, str] = {}
    for meter in read.meters:
        columns.setdefault(meter.name, _column(meter.name, meter.use, meter.unit, cumulative=meter.cumulative))
    return [*lines, "[meters.columns]", *(_comments(columns.values()) if read.undecided else columns.values())]


def _to_settle(error: InputError) -> list[str]:
    """The line for the setting that an error asks for."""
    if isinstance(error, SettingError) and error.setting in Layout.model_fields.keys() - {"columns"}:
        return [f'# {error.setting} = "?"']
    return []


def _unsettled_columns(source: Path, timezone: str) -> list[str]:
    try:
        channels = find_channels(source, timezone, Layout())[0]
    except InputError:
        return []
    measures = [(each.name, each.meaning) for each in channels if each.meaning.use != OTHER][:MOST_LISTED]
    lines = (_column(name, said.use or "?", said.unit if said.unit in UNITS else "?") for name, said in measures)
    return ["# [meters.columns]", *_comments(lines)]


def _column(name: str, use: str, unit: str | None, *, cumulative: bool = False) -> str:
    unit_part = "" if use == IN_USE and unit == "share" else f', unit = "{unit}"'
    return f'{quoted(name)} = {{ use = "{use.removesuffix("_kwh")}"{unit_part}{", cumulative = true" * cumulative} }}'


def _comments(lines: Iterable[str]) -> Iterator[str]:
    """A line break in a user's heading must not end the comment."""
    return ("# " + re.sub(r"[\x00-\x1f\x7f]", " ", line) for line in lines)
