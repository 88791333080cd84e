"""Read a meter file: find its layout, choose its channels, and send each down the shared path."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from hybrid.core.errors import InputError, SettingError, some
from hybrid.core.notes import Note
from hybrid.core.units import POWER_KW, VOLUME_M3
from hybrid.inputs.calendar import DAY, HOUR
from hybrid.inputs.meters import faults, green_button, long, wide
from hybrid.inputs.meters.bills import billed_meter
from hybrid.inputs.meters.channel import SOLAR, Channel
from hybrid.inputs.meters.choice import Choice, choose
from hybrid.inputs.meters.intervals import hourly_meter
from hybrid.inputs.meters.layout import IN_USE, Layout
from hybrid.inputs.meters.meter import Meter
from hybrid.inputs.meters.readings import Readings, add_up
from hybrid.inputs.tables.clock import Placed, interval_of, place
from hybrid.inputs.tables.table import read_table
from hybrid.inputs.text import read_bytes

NAME_THE_METERS = "Name the building's own meters, of which those with one use are added up, under columns"


@dataclass(frozen=True)
class MeterFile:
    path: Path
    meters: list[Meter]
    notes: list[Note]
    undecided: str | None
    """What the user must settle before the meters can be taken as one building's."""

    def readings(self) -> Readings:
        """The meters as one building's end uses."""
        if self.undecided:
            raise SettingError(f"{self.path}: {self.undecided}", "columns", NAME_THE_METERS)
        if any(meter.hourly is not None and meter.hourly.index.tz is None for meter in self.meters):
            raise InputError(f"{self.path}: the timestamps have no UTC offset, so give the building's time zone.")
        notes = [note.about(self.path.name) for note in self.notes]
        for meter in self.meters:
            notes += [note.about(f"{self.path.name}, {meter.name}") for note in meter.notes]
        return add_up(self.path, self.meters, notes)


def find_channels(path: Path, timezone: str | None, layout: Layout) -> tuple[list[Channel], list[Note]]:
    if read_bytes(path, 200).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
        return list(green_button.channels(path)), []
    table = read_table(path, layout.sheet)
    families = wide.families(table, layout, timezone)
    channels = wide.channels(table, families, layout, timezone) if families else long.channels(table, layout, timezone)
    return list(channels), table.notes


def read_meter_file(path: Path, timezone: str | None, layout: Layout | None = None) -> MeterFile:
    layout = layout or Layout()
    channels, notes = find_channels(path, timezone, layout)
    choices = choose(path, channels, layout)
    by_stamps = defaultdict(list)
    for choice in choices:
        by_stamps[id(choice.channel.stamps)].append(choice)
    meters = []
    for together in by_stamps.values():
        found, clock_notes = _read_together(path, together, layout, timezone)
        meters += found
        notes = [*notes, *clock_notes]
    if not meters:
        raise InputError(f"{path}: there are no readings under the header.")

    read = {meter.name for meter in meters}
    shared = {each.heading for each in channels if each.name in read}
    names = (
        each.name if each.heading in shared else each.heading or each.name for each in channels if each.name not in read
    )
    if unused := list(dict.fromkeys(names)):
        notes.append(Note("columns_ignored", f"these columns or meters were not used: {some(unused, 12)}."))
    if any(choice.assumed for choice in choices):
        notes.append(Note("use_assumed", 'it names no fuel, and was taken as electricity. If not, set use = "gas".'))
    if any(choice.unit in VOLUME_M3 for choice in choices):
        notes.append(
            Note("gas_by_volume", f"gas was converted at {layout.gas_kwh_per_m3:.2f} kWh/m3 (gas_kwh_per_m3).")
        )
    undecided = None if layout.columns else _undecided(channels, meters)
    return MeterFile(path, meters, list(dict.fromkeys(notes)), undecided)


def _read_together(
    path: Path, choices: list[Choice], layout: Layout, timezone: str | None
) -> tuple[list[Meter], list[Note]]:
    """Channels that share their timestamps, and so their clock."""
    first = choices[0].channel
    series = [(choice, values) for choice in choices if (values := choice.channel.values()).notna().any()]
    is_log = all(choice.use == IN_USE for choice in choices) and (first.stamps.wall.dt.hour != 0).any()
    billed = first.last_days is not None or (interval_of(path, first.stamps) > HOUR and not is_log)
    real = pd.Series(False, first.stamps.wall.index)
    for _, values in series:
        real |= values.notna() & ((values != 0) | ((values == 0).mean() > 0.02))

    placings: dict[bool, Placed] = {}
    meters = []
    for choice, values in series:
        pa.default_memory_pool().release_unused()  # Arrow would hold on to a large file's worth.
        cumulative = _is_cumulative(choice, values)
        if billed:
            meters.append(billed_meter(path, choice, values, layout, cumulative=cumulative))
            continue
        if cumulative not in placings:
            placings[cumulative] = place(path, first.stamps, real, layout, timezone, instants=cumulative)
        meter = hourly_meter(path, choice, values, placings[cumulative], layout, cumulative=cumulative)
        if cumulative and choice.cumulative is None:
            text = "the values only rise, so it was read as a cumulative register. If not, set cumulative = false."
            meter = replace(meter, notes=[*meter.notes, Note("register", text)])
        meters.append(meter)
    return meters, [note for placed in placings.values() for note in placed.notes]


def _is_cumulative(choice: Choice, values: pd.Series) -> bool:
    if choice.use == IN_USE or choice.unit in POWER_KW or values.count() < 2:
        return False
    if choice.cumulative is not None:
        return choice.cumulative
    wall = choice.channel.stamps.wall
    ordered = values if wall.is_monotonic_increasing else values[wall.sort_values(kind="stable").index]
    return faults.is_register(ordered.dropna(), choice.channel.heading, (wall.max() - wall.min()) / DAY)


def _undecided(channels: list[Channel], meters: list[Meter]) -> str | None:
    for use in dict.fromkeys(meter.use for meter in meters if meter.use != IN_USE):
        if len(names := [meter.name for meter in meters if meter.use == use]) > 1:
            return f"it holds {len(names)} meters of {use.removesuffix('_kwh')}: {some(names, 12)}."
    for channel in channels:
        is_solar = channel.use == SOLAR and channel.unit
        if is_solar and not any(meter.name.lower() == "electricity_kwh" for meter in meters) and channel.values().any():
            return (
                f'it holds solar electricity ("{channel.name}"), so the import alone is not the building\'s use. '
                "Import, generation and export (with factor = -1) all have the use electricity."
            )
    return None
