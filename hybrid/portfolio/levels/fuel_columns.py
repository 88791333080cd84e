"""Where a table of use holds each fuel: in a column of its own, or in the rows that bear its label."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from hybrid.core.errors import SettingError, some
from hybrid.core.fuels import FUELS, Fuel
from hybrid.portfolio.inputs import quantities
from hybrid.portfolio.inputs.columns import Columns
from hybrid.portfolio.levels.settings import LevelSettings

KIND = "fuel|(?:fuel|energy|meter)_type|commodity"
VALUE = r"(?!.*(?:type|cost|unit|date))(?:usage|use|consumption|value|quantity|energy|kwh)(?:_\w+)?"


@dataclass(frozen=True)
class Amounts:
    heading: str
    rows: pd.Series
    """Whether each row of the table is of this fuel."""


def find_fuels(columns: Columns, settings: LevelSettings) -> dict[Fuel, Amounts]:
    cells = columns.table.cells
    kind = columns.find(settings.fuel, KIND)
    if kind and not columns.is_numeric(kind):
        value = columns.need("value", settings.value, VALUE)
        labels = columns.labels(kind).fillna("")
        spellings = {label.lower(): label for label in labels.unique()}
        named = {}
        for fuel, given in settings.named_fuels().items():
            if given.lower() not in spellings:
                cause = f"{columns.path}: {kind} holds {some(labels)}."
                raise SettingError(cause, fuel.name, f"Set {fuel.name} to the one that it is")
            named[fuel] = spellings[given.lower()]
        chosen = _chosen(columns, list(spellings.values()), named, settings.fuels)
        found = {fuel: Amounts(value, labels == label) for fuel, label in chosen.items()}
    else:
        named = {fuel: columns.heading(given) for fuel, given in settings.named_fuels().items()}
        chosen = _chosen(columns, [name for name in cells if columns.is_numeric(name)], named, settings.fuels)
        found = {fuel: Amounts(name, pd.Series(True, cells.index)) for fuel, name in chosen.items()}
    if not found:
        raise columns.unnamed("electricity", "set electricity, gas or another fuel to the name of its column")
    return found


def _chosen(columns: Columns, texts: Sequence[str], named: dict[Fuel, str], wanted: Sequence[str]) -> dict[Fuel, str]:
    """Each wanted fuel's heading or label: the one that the user names, or else the only one that names the fuel."""
    chosen = {}
    for fuel in FUELS.values():
        if fuel.name not in wanted:
            continue
        free = [text for text in texts if text not in named.values() and quantities.fuel_in(text) is fuel]
        if fuel not in named and len(free) > 1:
            cause = f"{columns.path}: {some(free)} could each be the {fuel.label.lower()}."
            raise SettingError(cause, fuel.name, f"Set {fuel.name} to one")
        if fuel in named or free:
            chosen[fuel] = named.get(fuel) or free[0]
    return chosen


def unit_of_rows(columns: Columns) -> str | None:
    """The unit that a column of units gives all the rows of one fuel, if there is such a column."""
    if (name := columns.find(None, r"(?:usage_)?units?|uom")) is None:
        return None
    cells = columns.table.cells[name]
    rates = [text for text in cells.unique() if quantities.area_unit_in(text) or quantities.days_in(text, None)]
    if rates:
        raise columns.table.error(cells, cells.isin(rates), "is a rate. Set per_area, per_day and each fuel's unit.")
    units = cells.map({text: quantities.energy_unit_in(text) or "" for text in cells.unique()})
    if (other := units != units.iloc[0]).any():
        raise columns.table.error(cells, other, "is not the unit of this fuel's other rows. Give them all one unit.")
    return units.iloc[0] or None
