"""A row per day, and a column for each of its 24, 48 or 96 intervals."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError
from hybrid.inputs.calendar import DAY, HOUR
from hybrid.inputs.meters.channel import Channel
from hybrid.inputs.meters.headings import OTHER, meaning_of
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.meters.rows import estimates, groups, label_columns
from hybrid.inputs.tables.numbers import Numbers, holds_numbers
from hybrid.inputs.tables.spellings import read_time
from hybrid.inputs.tables.table import Table
from hybrid.inputs.tables.timestamps import Stamps, counted_offsets, date_columns, read_stamps, table_stamps

COUNTS = (24, 48, 96, 144, 288)
SLOT = r"(?i)(\D*?)(\d{1,2}:\d\d(?::\d\d)?(?: ?[ap]m)?|\d{1,2} ?[ap]m|\d{1,4})(?: ?(?:-|to) ?\d[\d: apm]*)?(\D*)"


@dataclass(frozen=True)
class Family:
    """One quantity's columns, in the order of the day."""

    name: str
    columns: list[str]
    interval: pd.Timedelta
    numbered: bool
    at_end: bool


def families(table: Table, layout: Layout, timezone: str | None) -> list[Family]:
    """None, unless the rows are days and some columns share one out."""
    if len(table.cells.columns) <= COUNTS[0]:
        return []
    stamps = table_stamps(table, layout, timezone)
    if (stamps.wall - stamps.wall.dt.normalize()).nunique() > 1:
        return []
    slots: dict[str, dict[str, str]] = defaultdict(dict)
    for name in table.cells:
        if found := re.fullmatch(SLOT, name):
            slots[f"{found[1]} {found[3]}".strip(" _[]()")][name] = found[2]
    return [family for name, labels in slots.items() if (family := _family(table, name, labels))]


def _family(table: Table, name: str, labels: dict[str, str]) -> Family | None:
    # A day on which clocks go back may add an hour's columns.
    count = next((count for count in COUNTS if len(labels) in (count, count + count // 24)), None)
    if count is None or not any(holds_numbers(table.cells[column]) for column in labels):
        return None
    interval, texts = DAY / count, list(labels.values())
    for first in (0, 1):
        if [text.lstrip("0") for text in texts] == [str(first + n).lstrip("0") for n in range(len(texts))]:
            return Family(name, list(labels), interval, numbered=True, at_end=bool(first))
        seconds = [(first + n) * interval.total_seconds() % 86400 for n in range(count)]
        if [(read_time(text, {})[0] or 0) % 86400 for text in texts] == seconds:
            return Family(name, list(labels), interval, numbered=False, at_end=bool(first))
    if ":" in texts[0]:
        raise InputError(
            f"{table.path}: the columns from {texts[0]} to {texts[-1]} are not one day from midnight, in order."
        )
    return None


def channels(table: Table, found: list[Family], layout: Layout, timezone: str | None) -> Iterator[Channel]:
    days = read_stamps(table, table.cells[date_columns(table, layout)[0]], layout, timezone).wall.dt.normalize()
    numbers = Numbers(table, [column for family in found for column in family.columns], layout.decimal)
    estimated, meters = estimates(table), list(groups(table, label_columns(table, layout)))
    for family in found:
        meaning = meaning_of(family.name)
        if meaning.use == OTHER and not layout.columns:
            continue
        values = pd.DataFrame({column: numbers.read(table.cells[column]) for column in family.columns})
        for group in meters:
            # The fraction keeps a cell's place within its line.
            cells = pd.Index(np.add.outer(group.rows, np.arange(len(family.columns)) / 1000).ravel())
            series = pd.Series(values.loc[group.rows].to_numpy().ravel(), cells)
            yield Channel(
                name=f"{group.name} {family.name}".strip() or "readings",
                stamps=_stamps(table, days[group.rows], family, series, layout, timezone),
                values=series.copy,
                meaning=meaning.with_label(group.meaning),
                heading=family.name,
                meter=group.name,
                estimated=None if estimated is None else estimated[cells.astype(int)].set_axis(cells),
            )


def _stamps(
    table: Table, days: pd.Series, family: Family, values: pd.Series, layout: Layout, timezone: str | None
) -> Stamps:
    width, per_hour = len(family.columns), round(HOUR / family.interval)
    midnights = pd.Series(days.to_numpy().repeat(width), values.index)
    wall = midnights + np.tile(np.arange(width) + family.at_end, len(days)) * family.interval
    counts = pd.Series((values.notna().to_numpy().reshape(-1, width) * np.arange(1, width + 1)).max(axis=1), days.index)
    offset = counted_offsets(table, days, counts / per_hour, layout, timezone) if family.numbered else None
    if offset is not None:
        offset = pd.Series(offset.to_numpy().repeat(width), values.index)
    return Stamps(wall, offset, "end" if family.at_end else "start", interval=family.interval)
