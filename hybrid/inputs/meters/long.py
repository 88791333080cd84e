"""A row per interval or per bill, and a column per quantity."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from hybrid.core.columns import IN_USE
from hybrid.core.errors import InputError
from hybrid.core.fuels import THERMAL_FUELS
from hybrid.inputs.calendar import DAY
from hybrid.inputs.meters.channel import Channel
from hybrid.inputs.meters.headings import OTHER, Meaning, meaning_of
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.meters.rows import NUMBERED, by_tank, estimates, forecasts, groups, label_columns
from hybrid.inputs.tables.numbers import SWITCHES, Numbers, holds_numbers, sample
from hybrid.inputs.tables.table import Table, is_named
from hybrid.inputs.tables.timestamps import (
    END,
    START,
    UNRELATED,
    Stamps,
    date_columns,
    read_stamps,
    table_stamps,
    with_date_order,
)

DAYS = r"(?:number_of_|no_of_|billing_|bill_|billed_)?days(?:_in_bill|_billed)?"
READ_DATE = r"(?:meter_)?read(?:ing)?_date"
DELIVERY_DATE = r".*(?:deliver|fill|liefer).*"
COUNTER = (
    r"id|index|row|\w+_(?:id|no|number|ref)|year|month|day|week(?:day|_no)?|duration|interval(?:_length|_min\w*)?|column_1"
    r"|est|estimat(?:ed?|ion)|flag|quality"
)
SWITCHED = r".*(?:fcu|fc_?\d|fan|coil|status|on_off|unit|hvac|ahu|vrf).*"


def channels(table: Table, layout: Layout, timezone: str | None) -> Iterator[Channel]:
    table, delivered = _with_delivery_dates(table, layout)
    layout = with_date_order(table, layout)
    stamps, labels = table_stamps(table, layout, timezone), label_columns(table, layout)
    meanings = {name: meaning_of(name) for name in table.cells if name not in (*stamps.columns, *labels)}
    found = {
        name: _in_view_of_cells(table.cells[name], meaning)
        for name, meaning in meanings.items()
        if (holds_numbers(table.cells[name]) or meaning.unit) and not is_named(name, NUMBERED)
    }
    numbers = Numbers(table, list(found), layout.decimal)
    stamps, last_days = _bill_dates(table, stamps, layout, numbers)
    estimated, unmeasured, mains = estimates(table), forecasts(table), _main_columns(found)

    def read(name: str, rows: pd.Index) -> pd.Series:
        column = table.cells[name]
        values = numbers.read(column if len(rows) == len(column) else column[rows])
        return values.mask(unmeasured[rows]) if unmeasured.any() else values

    for group in by_tank(groups(table, labels), stamps.wall, delivered):
        own = stamps.take(group.rows) if group.name else stamps
        if delivered[group.rows].nunique() > 1:
            raise InputError(f"{table.path}: {group.name or 'it'} has both bills and deliveries. Keep one of the two.")
        # The column of units describes only readings that have none of their own. A fuel's grade describes them all.
        grade = group.meaning.name if group.meaning.use in THERMAL_FUELS else ""
        shared = Meaning(use=group.meaning.use, name=grade, doubt=group.meaning.doubt)
        for name, meaning in found.items():
            label = group.meaning if name in mains else shared
            yield Channel(
                name=group.name if mains == [name] and group.name else f"{group.name} {name}".strip(),
                stamps=own,
                values=partial(read, name, group.rows),
                meaning=meaning.with_label(label),
                heading=name,
                meter=group.name,
                estimated=None if estimated is None else estimated[group.rows],
                last_days=None if last_days is None else last_days[group.rows],
                deliveries=bool(delivered[group.rows[0]]),
                products=group.products,
            )


def _with_delivery_dates(table: Table, layout: Layout) -> tuple[Table, pd.Series]:
    """The table with each delivery's date in place of a bill's dates, and which rows are deliveries."""
    delivery = next((name for name in table.dated if is_named(name, DELIVERY_DATE)), None)
    if delivery is None or layout.timestamp is not None:
        return table, pd.Series(False, table.cells.index)
    billing = [name for name in table.dated if name != delivery and not is_named(name, UNRELATED)]
    if not any(is_named(name, f"{START}|{END}") for name in billing):
        cells = table.cells.drop(columns=[name for name in table.dated if name != delivery])
        return replace(table, cells=cells, dated=[delivery]), pd.Series(True, table.cells.index)
    delivered = ~table.cells[billing[0]].str.contains(r"\d")
    dates = {name: table.cells[name].mask(delivered, table.cells[delivery]) for name in billing}
    return replace(table, cells=table.cells.assign(**dates)), delivered


def _in_view_of_cells(column: pd.Series, meaning: Meaning) -> Meaning:
    """A heading's meaning, unless the column turns out to count, identify or switch."""
    name, cells = str(column.name), sample(column)
    is_identifier = len(cells) > 2 and cells.nunique() == 1 and cells.str.fullmatch(r"\d{7,}").all()
    if not meaning.unit and (is_named(name, COUNTER) or is_identifier):
        return Meaning(use=OTHER)
    if meaning.unit and not len(cells) and meaning.use is None:
        return Meaning(use=OTHER)
    switches = cells.isin(SWITCHES).all() or (cells.isin(["0", "1", "0.0", "1.0"]).all() and is_named(name, SWITCHED))
    if meaning.use == IN_USE or (not meaning.unit and len(cells) and switches and meaning.use in (None, "hvac_kwh")):
        return Meaning(unit="percent" if "%" in name or "pct" in name else "share", use=IN_USE)
    return meaning


def _main_columns(found: dict[str, Meaning]) -> list[str]:
    """Those that the rows' labels are about."""
    measures = [name for name, meaning in found.items() if meaning.use != OTHER]
    bare = [name for name in measures if not found[name].unit]
    plain = [name for name in bare if not found[name].own_words and not found[name].period]
    return measures if len(measures) == 1 else plain or bare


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
