"""What a table's other columns say of each row: its meter, its unit, its fuel, whether it is an estimate."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce

import pandas as pd

from hybrid.core.columns import EXPORT, GRID
from hybrid.core.errors import SettingError
from hybrid.core.fuels import THERMAL_FUELS
from hybrid.core.units import quantity_in
from hybrid.inputs.meters.headings import NOT_MEASURED, OTHER, Meaning, meaning_of
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.tables.numbers import holds_numbers, sample
from hybrid.inputs.tables.table import Table, is_named

NUMBERED = (
    r"mpan\w*|mprn?|nmi|cups|prm|pdl|ean"
    r"|\w*(?:meter|account|site|building|point|channel|sensor|serial)_?(?:id|no|number)"
)
PLACE = r"\w*(?:site|location|building|property)(?:_name)?"
NAMED = rf"{PLACE}|\w*(?:meter|point|channel|sensor|circuit|device|tag)(?:_name)?|name|end_use"
KIND = (
    r"(?:meter_|service_|energy_|fuel_|data_)?type|fuel|commodity|service|utility|product|(?:flow_)?direction|flow"
    r"|(?:usage_)?units?|uom|unit_of\w+"
)
QUALITY = r"read(?:ing)?_type|est\w*|quality\w*|flag|notes?|status|m[eé]todo\w*|type|scenario"
ESTIMATE = r"(?i)^e$|\bestimat|^est\b"
FORECAST = r"(?i)^(?:forecast|projected|predicted|budget|target|baseline)\w*$"
MOST_METERS = 5000


@dataclass(frozen=True)
class MeterRows:
    """The rows of one meter."""

    name: str
    rows: pd.Index
    meaning: Meaning
    owner: tuple[str, ...] = ()
    """The labels that say whose rows these are, such as an account, and not what they measure."""
    products: pd.Series | None = None
    """What each row calls its fuel, if that differs between them."""


def label_columns(table: Table, layout: Layout) -> list[str]:
    """The columns that label rows, those that best identify a meter first."""
    if layout.meter_column is not None:
        if layout.meter_column not in table.cells:
            raise table.no_column(layout.meter_column)
        names = [layout.meter_column]
    else:
        names = table.named(NUMBERED) + [name for name in table.named(NAMED) if _is_label(table, name)]
    return list(dict.fromkeys(names + [name for name in table.cells if _is_kind(table, name)]))


def groups(table: Table, labels: list[str]) -> Iterator[MeterRows]:
    cells = table.cells
    keys = pd.DataFrame({name: cells[name].str.lower().str.replace("\u00a0", " ") for name in labels})
    varying = [name for name in labels if keys[name].nunique() > 1]
    rows = [each.index for _, each in keys[varying].groupby(varying, sort=False)] if varying else [cells.index]
    if len(rows) > MOST_METERS:
        cause = f"{table.path}: it holds more than the limit of {MOST_METERS:,} meters."
        raise SettingError(cause, "meter_column", "Set meter_column")
    firsts = cells.loc[[each[0] for each in rows], labels]
    naming = next(([name] for name in varying if firsts[name].is_unique), varying)
    kinds = [name for name in labels if _is_kind(table, name)]
    for each, (_, first) in zip(rows, firsts.iterrows(), strict=True):
        said = [_said_by_kind(name, first[name]) for name in kinds]
        said += [_said_by_name(name, first[name]) for name in naming if name not in kinds]
        owner = tuple(keys.loc[each[0], name] for name in labels if name not in kinds)
        yield MeterRows(" ".join(first[naming]), each, reduce(Meaning.with_label, said, Meaning()), owner)


def by_tank(found: Iterable[MeterRows], dates: pd.Series, delivered: pd.Series) -> Iterator[MeterRows]:
    """Join the rows of one stored fuel that differ only in the product's name, such as its grade.

    They are joined if they are deliveries, or else if no two of them share a date.
    """
    tanks: dict[object, list[MeterRows]] = defaultdict(list)
    for number, group in enumerate(found):
        fuel = THERMAL_FUELS.get(group.meaning.use or "")
        tanks[(group.owner, replace(group.meaning, name="")) if fuel and fuel.stored else number].append(group)
    for parts in tanks.values():
        if len(parts) > 1:
            products = pd.concat([pd.Series(part.meaning.name, part.rows) for part in parts]).sort_index()
            if delivered[products.index].all() or dates[products.index].is_unique:
                name, meaning = " + ".join(part.name for part in parts), replace(parts[0].meaning, name="")
                yield MeterRows(name, products.index, meaning, parts[0].owner, products)
                continue
        yield from parts


def estimates(table: Table) -> pd.Series | None:
    flags = [
        table.cells[name].str.contains(ESTIMATE + "|^(?:y|yes|true|1)$" * (is_named(name, r"est\w*")))
        for name in table.named(QUALITY)
        if not is_named(name, "type") or _holds_qualities(table.cells[name])
    ]
    return pd.concat(flags, axis=1).any(axis=1) if flags else None


def forecasts(table: Table) -> pd.Series:
    """The rows whose status says that they were never measured."""
    flags = [table.cells[name].str.contains(FORECAST) for name in table.named(QUALITY) if not _is_kind(table, name)]
    return pd.concat([pd.Series(False, table.cells.index), *flags], axis=1).any(axis=1)


def _said_by_kind(column: str, cell: str) -> Meaning:
    # A supplier may be called Peak Power, or Pacific Gas and Electric.
    return Meaning(use=meaning_of(cell).use) if is_named(column, "utility") else meaning_of(cell)


def _said_by_name(column: str, cell: str) -> Meaning:
    """A school may be called Water Lane, Coal Hill or Peak View, so a name says less than a kind does."""
    meaning = meaning_of(cell)
    if is_named(column, PLACE):
        is_sure = meaning.use not in (OTHER, *GRID, *THERMAL_FUELS) or meaning.use == "gas_kwh"
        return Meaning(use=meaning.use if is_sure else None)
    is_sure = meaning.unit is not None or meaning.doubt is NOT_MEASURED
    use = None if meaning.use == OTHER else meaning.use
    return replace(meaning, use=use) if is_sure else Meaning(use=use, name=meaning.name)


def _is_kind(table: Table, name: str) -> bool:
    """Whether a column says what each row measures: by its heading, or as its cells name units or flows."""
    column = table.cells[name]
    if name in table.dated or holds_numbers(column.iloc[:50]):
        return False
    if is_named(name, KIND):
        return not holds_numbers(column) and not _holds_qualities(column)
    texts = sample(column).unique()
    if not 0 < len(texts) <= 20:
        return False
    names_flows = len(texts) > 1 and not is_named(name, NAMED) and any(meaning_of(text).use == EXPORT for text in texts)
    return names_flows or all(quantity_in(text).unit and not text[0].isdigit() for text in texts)


def _holds_qualities(column: pd.Series) -> bool:
    cells = sample(column)
    return bool(cells.str.fullmatch(r"(?:actual|estimated?|customer)(?: read\w*)?").all() and len(cells))


def _is_label(table: Table, name: str) -> bool:
    """Text, or a few numbers that take turns over the same dates. "Main meter" may be the readings themselves."""
    column = table.cells[name]
    if not holds_numbers(column):
        return len(sample(column)) > 0
    return (
        sample(column).str.isdigit().all()
        and 1 < column.nunique() <= table.cells[table.dated[0]].value_counts().max() < 23
    )
