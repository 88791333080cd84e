"""A row per interval or per bill, and a column per quantity."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from hybrid.core.units import unit_in
from hybrid.inputs.calendar import DAY
from hybrid.inputs.meters.channel import OTHER, SOLAR, Channel, use_in
from hybrid.inputs.meters.layout import IN_USE, Layout
from hybrid.inputs.meters.rows import estimates, groups, label_columns
from hybrid.inputs.tables.numbers import SWITCHES, Numbers, holds_numbers, sample
from hybrid.inputs.tables.table import Table, is_named
from hybrid.inputs.tables.timestamps import END, Stamps, date_columns, read_stamps, table_stamps, with_date_order

DAYS = r"(?:number_of_|no_of_|billing_|bill_|billed_)?days(?:_in_bill|_billed)?"
READ_DATE = r"(?:meter_)?read(?:ing)?_date"
COUNTER = r"id|index|row|\w+_id|year|month|day|week\w*|duration|interval\w*|column_1|est\w*|flag|quality"
SWITCHED = r".*(?:fcu|fc_?\d|fan|coil|status|on_off|unit|hvac|ahu|vrf).*"


def channels(table: Table, layout: Layout, timezone: str | None) -> Iterator[Channel]:
    layout = with_date_order(table, layout)
    stamps, labels = table_stamps(table, layout, timezone), label_columns(table, layout)
    names = [
        name
        for name in table.cells
        if name not in (*stamps.columns, *labels) and (holds_numbers(table.cells[name]) or unit_in(name))
    ]
    numbers = Numbers(table, names, layout.decimal)
    stamps, last_days = _bill_dates(table, stamps, layout, numbers)
    estimated, meters = estimates(table), list(groups(table, labels))
    found = {name: _meaning(table, name) for name in names}
    measures = [name for name, (_, use) in found.items() if use != OTHER]

    def read(name: str, rows: pd.Index) -> pd.Series:
        column = table.cells[name]
        return numbers.read(column if len(rows) == len(column) else column[rows])

    for group in meters:
        own = stamps.take(group.rows) if group.name else stamps
        for name, (unit, use) in found.items():
            # The column of units describes the readings that have none of their own.
            is_main = measures == [name] or (name in measures and not unit)
            yield Channel(
                name=group.name if is_main and group.name else f"{group.name} {name}".strip(),
                stamps=own,
                values=partial(read, name, group.rows),
                unit=unit or (group.unit if is_main else None),
                use=group.use if group.use in (OTHER, SOLAR) else use or group.use,
                heading=name,
                meter=group.name,
                estimated=None if estimated is None else estimated[group.rows],
                last_days=None if last_days is None else last_days[group.rows],
            )


def _meaning(table: Table, name: str) -> tuple[str | None, str | None]:
    """A column's unit and use."""
    unit, use, cells = unit_in(name), use_in(name), sample(table.cells[name])
    if is_named(name, COUNTER) or (unit and not len(cells) and use is None):
        return None, OTHER
    switches = cells.isin(SWITCHES).all() or (cells.isin(["0", "1", "0.0", "1.0"]).all() and is_named(name, SWITCHED))
    if use == IN_USE or (not unit and len(cells) and switches and use in (None, "hvac_kwh")):
        return "percent" if "%" in name or "pct" in name else "share", IN_USE
    return unit, use


def _bill_dates(table: Table, stamps: Stamps, layout: Layout, numbers: Numbers) -> tuple[Stamps, pd.Series | None]:
    """Bills give a first and a last day, or a last day and a count of days."""
    dated = date_columns(table, layout)
    closes = is_named(dated[0], f"{END}|{READ_DATE}")
    if (stamps.wall != stamps.wall.dt.normalize()).mean() > 0.5:
        return stamps, None
    if len(dated) > 1 and is_named(dated[-1], END):
        return stamps, read_stamps(table, table.cells[dated[-1]], layout, None).wall.dt.normalize()
    if (days := table.named(DAYS)) and layout.stamps != "start" and stamps.marks != "start":
        length = (numbers.read(table.cells[days[0]]) - 1) * DAY
        if length.isna().any():
            raise table.error(table.cells[days[0]], length.isna(), "is not a number of days. Fill it in.")
        return replace(stamps, wall=stamps.wall - length), stamps.wall
    return replace(stamps, marks="end") if closes else stamps, None
