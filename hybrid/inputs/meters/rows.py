"""What a table's other columns say of each row: its meter, its unit, its fuel, whether it is an estimate."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from hybrid.core.errors import SettingError
from hybrid.core.units import unit_in
from hybrid.inputs.meters.channel import OTHER, use_in
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.tables.numbers import holds_numbers, sample
from hybrid.inputs.tables.table import Table, is_named

NUMBERED = r"mpan\w*|mprn?|nmi|\w*(?:meter|account|site|building|point|channel|sensor|serial)_?(?:id|no|number)"
NAMED = r"\w*(?:meter|site|location|building|property|point|channel|sensor|circuit|device|tag)(?:_name)?|name|end_use"
KIND = (
    r"(?:meter_|service_|energy_|fuel_)?type|fuel|commodity|service|utility|direction|(?:usage_)?units?|uom|unit_of\w+"
)
QUALITY = r"read(?:ing)?_type|est\w*|quality\w*|flag|notes?|status"
MOST_METERS = 5000


@dataclass(frozen=True)
class MeterRows:
    """The rows of one meter."""

    name: str
    rows: pd.Index
    unit: str | None
    use: str | None


def label_columns(table: Table, layout: Layout) -> list[str]:
    """The columns that label rows, those that best identify a meter first."""
    if layout.meter_column is not None:
        if layout.meter_column not in table.cells:
            raise table.no_column(layout.meter_column)
        names = [layout.meter_column]
    else:
        names = table.named(NUMBERED) + [name for name in table.named(NAMED) if _is_label(table, name)]
    return list(dict.fromkeys(names + [name for name in table.named(KIND) if not holds_numbers(table.cells[name])]))


def groups(table: Table, labels: list[str]) -> Iterator[MeterRows]:
    cells = table.cells
    keys = pd.DataFrame({name: cells[name].str.lower().str.replace("\u00a0", " ") for name in labels})
    varying = [name for name in labels if keys[name].nunique() > 1]
    rows = [each.index for _, each in keys[varying].groupby(varying, sort=False)] if varying else [cells.index]
    if len(rows) > MOST_METERS:
        raise SettingError(
            f"{table.path}: it holds more than the limit of {MOST_METERS:,} meters.", "meter_column", "Set meter_column"
        )
    firsts = cells.loc[[each[0] for each in rows], labels]
    naming = next(([name] for name in varying if firsts[name].is_unique), varying)
    kinds = [name for name in labels if is_named(name, KIND)]
    for each, (_, first) in zip(rows, firsts.iterrows(), strict=True):
        unit = next(filter(None, map(unit_in, first[kinds])), None)
        said = [use for name in (*kinds, *naming) if (use := use_in(first[name]))]
        # A school may be called Water Lane, so only a column of kinds can rule a meter out.
        use = next((use for use in said if use != OTHER or use in map(use_in, first[kinds])), None)
        yield MeterRows(" ".join(first[naming]), each, unit, use)


def estimates(table: Table) -> pd.Series | None:
    flags = [
        table.cells[name].str.contains(
            r"(?i)^e$|\bestimat|^est\b" + "|^(?:y|yes|true|1)$" * (is_named(name, r"est\w*"))
        )
        for name in table.named(QUALITY)
    ]
    return pd.concat(flags, axis=1).any(axis=1) if flags else None


def _is_label(table: Table, name: str) -> bool:
    """Text, or a few numbers that take turns over the same dates. "Main meter" may be the readings themselves."""
    column = table.cells[name]
    if not holds_numbers(column):
        return len(sample(column)) > 0
    return (
        sample(column).str.isdigit().all()
        and 1 < column.nunique() <= table.cells[table.dated[0]].value_counts().max() < 23
    )
