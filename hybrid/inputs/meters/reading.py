"""Read a meter file: find its layout, choose its channels, and send each down the shared path."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from hybrid.core.columns import EXPORT, GENERATION, IMPORT, IN_USE
from hybrid.core.errors import InputError, SettingError, some
from hybrid.core.fuels import ELECTRICITY
from hybrid.core.notes import Note
from hybrid.inputs.calendar import DAY, HOUR
from hybrid.inputs.meters import faults, green_button, long, nem12, two_way, wide
from hybrid.inputs.meters.bills import billed_meter
from hybrid.inputs.meters.channel import Channel
from hybrid.inputs.meters.choice import Choice, choose, for_rows_of
from hybrid.inputs.meters.intervals import hourly_meter
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.meters.meter import Meter
from hybrid.inputs.meters.readings import Readings, add_up
from hybrid.inputs.meters.undecided import check_title, undecided
from hybrid.inputs.tables.clock import Placed, interval_of, place
from hybrid.inputs.tables.grids import grids
from hybrid.inputs.tables.table import table_in

NAME_THE_METERS = "Name the building's own meters, of which those with one use are added up, under columns"


@dataclass(frozen=True)
class MeterFile:
    path: Path
    meters: list[Meter]
    notes: list[Note]
    undecided: str | None
    """What the user must settle before the meters can be taken as one building's."""

    @property
    def shows_generation(self) -> bool:
        return any(meter.use in (GENERATION, EXPORT) and meter.total > 0 for meter in self.meters)

    def readings(self) -> Readings:
        """The meters as one building's end uses."""
        if self.undecided:
            raise SettingError(f"{self.path}: {self.undecided}", "columns", NAME_THE_METERS)
        if any(meter.hourly is not None and meter.hourly.index.tz is None for meter in self.meters):
            cause = f"{self.path}: the timestamps have no UTC offset."
            raise SettingError(cause, "timezone", "Give the building's time zone", "")
        notes = [note.about(self.path.name) for note in self.notes]
        for meter in self.meters:
            notes += [note.about(f"{self.path.name}, {meter.name}") for note in meter.notes]
        return add_up(self.path, self.meters, list(dict.fromkeys(notes)))


@dataclass(frozen=True, kw_only=True)
class _Series:
    choice: Choice
    values: pd.Series
    """In the file's order and units, without error codes."""
    codes: pd.Series
    """The rows that held an error code."""


def find_channels(path: Path, timezone: str | None, layout: Layout) -> tuple[list[Channel], list[Note], str]:
    """A file's channels, the notes on its layout, and its title."""
    if content := green_button.xml_in(path):
        return list(green_button.channels(path, content)), [], ""
    found = list(grids(path, layout.sheet))
    if nem := next(filter(nem12.is_nem, found), None):
        return list(nem12.channels(path, nem)), [], ""
    table = table_in(path, found)
    del found  # It holds the whole file's text.
    families = wide.families(table, layout, timezone)
    channels = wide.channels(table, families, layout, timezone) if families else long.channels(table, layout, timezone)
    return list(channels), table.notes, table.title


def read_meter_files(entries: Sequence[tuple[Path, Layout]], timezone: str) -> list[MeterFile]:
    """One building's files. Generation or export in one of them makes a supplier's meter in another one of import."""
    files = [read_meter_file(path, timezone, layout) for path, layout in entries]
    if not any(file.shows_generation for file in files):
        return files
    return [
        file if file.shows_generation else read_meter_file(path, timezone, layout, generates=True)
        for file, (path, layout) in zip(files, entries, strict=True)
    ]


def read_meter_file(
    path: Path, timezone: str | None, layout: Layout | None = None, *, generates: bool = False
) -> MeterFile:
    """`generates` says that the building is known to generate electricity, whatever this file shows."""
    layout = layout or Layout()
    channels, notes, title = find_channels(path, timezone, layout)
    choices = choose(path, channels, layout, generates=generates)
    check_title(path, title, choices, layout)
    uses = {choice.use for choice in choices}
    by_stamps = defaultdict(list)
    for choice in choices:
        by_stamps[id(choice.channel.stamps)].append(choice)
    read: list[tuple[Choice, Meter]] = []
    for together in by_stamps.values():
        found, clock_notes = _read_together(
            path, together, layout, timezone, generates=generates or GENERATION in uses, has_export=EXPORT in uses
        )
        read += found
        notes = [*notes, *clock_notes]
    if not read:
        raise InputError(f"{path}: there are no readings under the header.")

    meters = [meter for _, meter in read]
    notes = [*notes, *_unused(channels, meters), *(note for choice, _ in read for note in choice.notes)]
    if [meter.use for meter in meters if meter.use in (GENERATION, IMPORT, EXPORT, ELECTRICITY.column)] == [IMPORT]:
        text = "in a building that generates no electricity, a study takes import as its whole use, and zeros as gaps."
        notes.append(Note("import_alone", text))
    return MeterFile(path, meters, list(dict.fromkeys(notes)), undecided(channels, read, layout))


def _read_together(
    path: Path, choices: list[Choice], layout: Layout, timezone: str | None, *, generates: bool, has_export: bool
) -> tuple[list[tuple[Choice, Meter]], list[Note]]:
    """Channels that share their timestamps, and so their clock. Each meter comes with the choice that it is from."""
    first = choices[0].channel
    if not (all_series := list(_with_readings(choices, layout))):
        return [], []
    length = _row_length(path, first)
    is_log = all(choice.use == IN_USE for choice in choices) and (first.stamps.wall.dt.hour != 0).any()
    billed = first.last_days is not None or (length > HOUR and not is_log)
    real = pd.Series(False, first.stamps.wall.index)
    # A row that holds only another meter's amount says nothing of this one, so it is not a blank.
    blanks = pd.Series(True, first.stamps.wall.index)
    for series in all_series:
        blanks &= series.values.isna() & ~series.codes
        real |= series.values.notna() & ((series.values != 0) | ((series.values == 0).mean() > 0.02))

    placings: dict[bool, Placed] = {}
    read = []
    for series in all_series:
        pa.default_memory_pool().release_unused()  # Arrow would hold on to a large file's worth.
        choice, values = two_way.as_outflow(for_rows_of(path, series.choice, length), series.values)
        cumulative = _is_cumulative(choice, values)
        notes = _notes(series, cumulative=cumulative)
        parts = [(choice, values)]
        if not has_export and two_way.is_net(path, choice, values, layout, cumulative=cumulative, generates=generates):
            parts = two_way.import_and_export(choice, values, cumulative=cumulative)
            text = 'it is a net meter, and was split into import and export. If not, set negative = "missing".'
            notes.append(Note("net_meter", text))
        if not billed and cumulative not in placings:
            placings[cumulative] = place(path, first.stamps, real, layout, timezone, instants=cumulative)
        for part, flow in parts:
            if billed:
                meter = billed_meter(path, part, flow, layout, codes=series.codes, blanks=blanks, cumulative=cumulative)
            else:
                meter = hourly_meter(path, part, flow, placings[cumulative], layout, cumulative=cumulative)
            read.append((choice, replace(meter, notes=[*meter.notes, *notes])))
    return read, [note for placed in placings.values() for note in placed.notes]


def _with_readings(choices: list[Choice], layout: Layout) -> Iterator[_Series]:
    for choice in choices:
        values = choice.channel.values()
        codes = faults.error_codes(values) & ((values < 0) | (layout.spikes == "drop"))
        if (values := values.mask(codes)).notna().any():
            yield _Series(choice=choice, values=values, codes=codes)


def _row_length(path: Path, channel: Channel) -> pd.Timedelta:
    if channel.last_days is not None:
        return (channel.last_days - channel.stamps.wall.dt.normalize()).median() + DAY * int(not _shares_dates(channel))
    return interval_of(path, channel.stamps)


def _shares_dates(channel: Channel) -> bool:
    """Whether each row's last day is the next row's first."""
    assert channel.last_days is not None
    later = channel.last_days > channel.stamps.wall
    return bool((later & channel.last_days.isin(channel.stamps.wall)).mean() >= 0.5)


def _notes(series: _Series, *, cumulative: bool) -> list[Note]:
    notes = []
    if series.codes.any():
        notes += faults.gap_notes(
            {"error code": series.codes.set_axis(series.choice.channel.stamps.wall).sort_index()}, "reading", "%Y-%m-%d"
        )
    if cumulative and series.choice.cumulative is None:
        text = "the values only rise, so it was read as a cumulative register. If not, set cumulative = false."
        notes.append(Note("register", text))
    return notes


def _is_cumulative(choice: Choice, values: pd.Series) -> bool:
    if choice.use == IN_USE or choice.is_power or values.count() < 2:
        return False
    if choice.cumulative is not None:
        return choice.cumulative
    wall = choice.channel.stamps.wall
    ordered = values if wall.is_monotonic_increasing else values[wall.sort_values(kind="stable").index]
    return faults.is_register(ordered.dropna(), choice.channel.meaning, (wall.max() - wall.min()) / DAY)


def _unused(channels: list[Channel], meters: list[Meter]) -> list[Note]:
    read = {meter.name for meter in meters}
    shared = {each.heading for each in channels if each.name in read}
    names = [
        each.name if each.heading in shared else each.heading or each.name for each in channels if each.name not in read
    ]
    return [Note("columns_ignored", f"these columns or meters were not used: {some(names, 12)}.")] if names else []
