"""Where a table of use holds each fuel: in a column of its own, or in the rows that bear its label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from hybrid.core.errors import SettingError, some
from hybrid.core.fuels import FUELS, Fuel
from hybrid.core.units import POWER_KW
from hybrid.portfolio.inputs import quantities
from hybrid.portfolio.inputs.columns import Columns
from hybrid.portfolio.inputs.headings import amount_in
from hybrid.portfolio.levels.settings import LevelSettings

KIND = "fuel|(?:fuel|energy|meter)_type|commodity"
UNITS = r"(?:usage_)?units?|uom"
VALUE = r"(?!.*(?:type|cost|unit|date))(?:usage|use|consumption|value|quantity|energy|kwh)(?:_\w+)?"


@dataclass(frozen=True)
class Amounts:
    heading: str
    rows: pd.Series
    """Whether each row of the table is of this fuel."""
    label: str = ""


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
        found = {fuel: Amounts(value, labels == label, label) for fuel, label in chosen.items()}
    else:
        named = {fuel: columns.heading(given) for fuel, given in settings.named_fuels().items()}
        headings = [name for name in cells if _holds_amounts(name, settings) and columns.is_numeric(name)]
        chosen = _chosen(columns, headings, named, settings.fuels)
        found = {fuel: Amounts(name, pd.Series(True, cells.index)) for fuel, name in chosen.items()}
    if not found:
        raise columns.unnamed("electricity", "set electricity, gas or another fuel to the name of its column")
    return found


def _holds_amounts(heading: str, settings: LevelSettings) -> bool:
    """Whether a heading is that of a fuel's use, unlike "Oil tanks" or "Electric demand (kW)"."""
    amount = amount_in(heading)
    if amount.fuel is None or amount.meaning.unit in POWER_KW:
        return False
    own_words = "_".join(word for word in amount.meaning.name.split("_") if word in amount.meaning.own_words)
    has_unit = amount.meaning.unit or getattr(settings, f"{amount.fuel.name}_unit")
    return bool(has_unit or re.fullmatch(f"(?:natural_|fuel_|heating_)?(?:{amount.fuel.words})", own_words))


def _chosen(columns: Columns, texts: Sequence[str], named: dict[Fuel, str], wanted: Sequence[str]) -> dict[Fuel, str]:
    """Each wanted fuel's heading or label: the one that the user names, or else the only one that is its whole use."""
    chosen = {fuel: text for fuel, text in named.items() if fuel.name in wanted}
    for fuel in FUELS.values():
        own = [text for text in texts if text not in named.values() and amount_in(text).fuel is fuel]
        if fuel in named or fuel.name not in wanted or not own:
            continue
        sure = [text for text in own if not amount_in(text).meaning.doubt]
        if len(sure) > 1:
            cause = f"{columns.path}: {some(sure)} could each be the {fuel.label.lower()}."
            raise SettingError(cause, fuel.name, f"Set {fuel.name} to one")
        if not sure and (doubt := amount_in(own[0]).meaning.doubt):
            cause = f'{columns.path}: "{own[0]}" {doubt.reason}.'
            otherwise = f"To go without {fuel.name}, list the others under fuels."
            raise SettingError(cause, fuel.name, f"Set {fuel.name} to what holds its whole use", otherwise=otherwise)
        chosen[fuel] = sure[0]
    return chosen


def read_kwh(table: Columns, fuel: Fuel, amounts: Amounts, settings: LevelSettings) -> pd.Series:
    """A fuel's rows, by the unit in the settings, in each row's column of units, or in the heading or label."""
    columns, setting = table.rows(amounts.rows), f"{fuel.name}_unit"
    unit = getattr(settings, setting)
    kwh = amount_in(amounts.heading).kwh(unit, fuel, amounts.label) or amount_in(amounts.label).kwh(None, fuel)
    if unit is None and (name := columns.find(None, UNITS)):
        cells = columns.table.cells[name]
        rates = [text for text in cells.unique() if amount_in(text).area_unit or amount_in(text).days]
        if rates:
            raise columns.table.error(
                cells, cells.isin(rates), "is a rate. Set per_area, per_day and each fuel's unit."
            )
        sizes = cells.map({text: amount_in(text).kwh(None, fuel, amounts.label) for text in cells.unique()})
        if amounts.label and sizes.notna().any():
            values = columns.numbers(amounts.heading)
            if (unknown := sizes.isna() & values.notna()).any():
                raise columns.table.error(cells, unknown, "is not a known unit of this fuel. Correct it.")
            return values * sizes.astype(float)
        # Beside a column for each fuel, a column of units is only for a heading that has none.
        kwh = kwh or (sizes.iloc[0] if sizes.nunique(dropna=False) == 1 and sizes.notna().all() else None)
    if kwh is None:
        raise quantities.no_energy_unit(columns, amounts.heading, setting)
    return columns.numbers(amounts.heading) * kwh
