"""A year's energy per floor area, from a table with a row for each building."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError, SettingError, some
from hybrid.core.fuels import ELECTRICITY
from hybrid.core.notes import Note
from hybrid.inputs.tables.table import is_named
from hybrid.portfolio.inputs import quantities
from hybrid.portfolio.inputs.buildings import AREA, EUI, NOT_RANKED, Buildings, need_buildings
from hybrid.portfolio.inputs.columns import Columns
from hybrid.portfolio.inputs.headings import AREA_M2, YEAR_DAYS, amount_in, days_in, intensity_kwh_m2
from hybrid.portfolio.inputs.settings import FUEL_NAMES, AnnualSettings

NO_ENERGY, BLANK_FUEL = "its energy use or floor area is missing", "one of its fuels is blank"
BLANK_ADVICE = 'If a blank is a fuel that the building does not use, write 0 there, or set blank_fuel to "zero"'


def with_eui(buildings: Buildings, columns: Columns, settings: AnnualSettings, *, needed: bool = True) -> Buildings:
    """Add `EUI`. A building whose energy is not known in full moves no line, and `NOT_RANKED` says why."""
    facts = buildings.facts
    names, is_intensity = _energy_columns(columns, settings)
    if not names:
        if needed:
            raise columns.unnamed("eui", "set eui (a year's energy per area) or energy (a year's total) to its column")
        return replace(buildings, facts=facts.assign(**{EUI: np.nan, NOT_RANKED: NO_ENERGY}))
    if is_intensity:
        if (factor := intensity_kwh_m2(settings.eui_unit or names[0])) is None:
            raise quantities.no_unit(columns, names[0], "eui_unit", 'a unit such as "kWh/m2" or "kBtu/ft2"')
        kwh_m2 = (factor * columns.numbers(names[0])).to_frame().set_axis(facts.index)
    else:
        if AREA not in buildings.headings:
            raise columns.unnamed("area")
        kwh_m2 = pd.DataFrame({name: _kwh_m2(columns, name, facts[AREA], settings) for name in names})
    days = [days_in(f"{name} {settings.eui_unit or ''}", settings.per_day) for name in names]
    kwh_m2 *= [YEAR_DAYS / each if each else 1 for each in days]
    eui, reasons = _summed(kwh_m2, blank_is_zero=settings.blank_fuel == "zero")
    quantities.check_plausible(columns.path, "energy", eui, "Name totals as energy, and use per area as eui.")
    if settings.per_day is None:
        quantities.check_period(columns.path, [eui], per_day=days[0] == 1)
    return replace(
        buildings,
        facts=facts.assign(**{EUI: eui, NOT_RANKED: reasons}, counts=facts["counts"] & eui.notna()),
        headings=buildings.headings | {f"energy {name}": name for name in names},
        fuels=_fuels_covered(names),
    ).noting(*_unranked(reasons))


def _energy_columns(columns: Columns, settings: AnnualSettings) -> tuple[list[str], bool]:
    """Their headings, and whether they are per floor area."""
    if settings.eui and settings.energy:
        raise InputError(f"{columns.path}: set eui or energy, not both.")
    if settings.eui:
        return [columns.heading(settings.eui)], True
    if settings.energy:
        return list(dict.fromkeys(map(columns.heading, settings.energy))), False
    if len(intensities := columns.table.named(r"(?:site_)?eui(?:_.*)?")) > 1:
        cause = f"{columns.path}: {some(intensities)} could each be the energy per area."
        raise SettingError(cause, "eui", "Set eui to one")
    if intensities:
        return intensities, True
    totals = [name for name in columns.table.named(r"(?:total_|annual_|site_)*energy_\w+") if _is_total(name)]
    return totals if len(totals) == 1 else [], False


def _is_total(name: str) -> bool:
    amount = amount_in(name)
    return bool(amount.kwh()) and not (amount.area_unit or amount.meaning.doubt or is_named(name, ".*per_.*"))


def _kwh_m2(columns: Columns, name: str, area_m2: pd.Series, settings: AnnualSettings) -> pd.Series:
    amount = amount_in(name)
    # Among several fuels, the setting is for those whose headings do not settle their unit.
    own = amount.kwh() if len(settings.energy) > 1 else None
    if (kwh := own or amount.kwh(settings.energy_unit)) is None:
        raise quantities.no_energy_unit(columns, name, "energy_unit")
    values = kwh * columns.numbers(name).set_axis(area_m2.index)
    return values / (AREA_M2[amount.area_unit] if amount.area_unit else area_m2)


def _summed(fuels: pd.DataFrame, *, blank_is_zero: bool) -> tuple[pd.Series, pd.Series]:
    """Each building's total where that is known, and otherwise the reason why it is not."""
    electricity = [name for name in fuels if amount_in(name).fuel is ELECTRICITY]
    total = fuels.sum(axis=1)
    # Every building uses electricity, so none is a missing bill. A negative amount is a code, or is net of export.
    missing = (total <= 0) | (fuels < 0).any(axis=1)
    missing |= fuels[electricity].sum(axis=1) <= 0 if electricity else fuels.iloc[:, 0].isna()
    reasons = pd.Series(np.nan, fuels.index, dtype=str)
    if not blank_is_zero:
        reasons = reasons.mask(fuels.isna().any(axis=1), BLANK_FUEL)
    reasons = reasons.mask(missing, NO_ENERGY)
    return total.where(reasons.isna()), reasons


def _unranked(reasons: pd.Series) -> list[Note]:
    notes = []
    if len(lacking := reasons.index[reasons == NO_ENERGY]):
        text = f"Not ranked, for lack of their whole energy use or their floor area ({len(lacking):,})"
        notes.append(Note("no_energy", f"{text}: {some(lacking)}."))
    if len(blank := reasons.index[reasons == BLANK_FUEL]):
        text = f"Not ranked, because one of their fuels is blank ({len(blank):,})"
        notes.append(Note("blank_fuel", f"{text}: {some(blank)}. {BLANK_ADVICE}."))
    return notes


def _fuels_covered(headings: Sequence[str]) -> list[str]:
    """A table of electricity alone is no benchmark for a study's site energy, and nor is one of heating fuel alone."""
    fuels = {amount_in(heading).fuel for heading in headings}
    if fuels == {ELECTRICITY}:
        return [ELECTRICITY.name]
    if fuels <= set(quantities.HEATING_FUELS):
        return [fuel.name for fuel in quantities.HEATING_FUELS]
    return FUEL_NAMES


def need_energy(buildings: Buildings, least: int, purpose: str) -> None:
    """Refuse a table in which blank fuels leave too few buildings, and name the setting for it."""
    blank, known = (buildings.facts[NOT_RANKED] == BLANK_FUEL).sum(), buildings.facts["counts"].sum()
    if blank and known < least:
        cause = f"{purpose} at least {least} buildings. {blank:,} have a blank fuel, which leaves {known}."
        raise SettingError(f"{buildings.path}: {cause}", "blank_fuel", BLANK_ADVICE)
    need_buildings(buildings, least, purpose)
