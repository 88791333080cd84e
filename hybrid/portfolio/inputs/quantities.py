"""Areas, energy, intensities and temperatures in SI units. A heading or a setting gives the unit, never a guess."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import pandas as pd

from hybrid.core.errors import InputError, SettingError
from hybrid.core.fuels import THERMAL_FUELS
from hybrid.core.units import AMBIGUOUS
from hybrid.inputs.tables.table import plain_name
from hybrid.portfolio.inputs.columns import Columns
from hybrid.portfolio.inputs.headings import AREA_M2, amount_in, area_unit_in

PLAUSIBLE_KWH_M2 = {"energy": (2, 20_000), "electricity": (2, 20_000)}
"""A year's use in a portfolio's median building: from an unheated store to beyond a data centre."""
PLAUSIBLE_FUEL_KWH_M2 = (0.01, 20_000)
"""The same for any other fuel, which may serve a kitchen alone."""
USUAL_KWH_M2 = (25, 1500)
"""Within these, a day's amounts and a month's totals are hardly taken for each other, since they differ thirtyfold."""
HEATING_FUELS = [fuel for fuel in THERMAL_FUELS.values() if fuel.serves == "heating"]
Scale = Literal["C", "F"]
TEMPERATURE = r"(?:\w+_)?(?:dry_bulb|temp|temperature|oat)(?:_(?:deg_?)?[cf])?"


def no_unit(columns: Columns, name: str, setting: str, examples: str) -> SettingError:
    cause = f'{columns.path}: the heading "{name}" does not give its unit.'
    return SettingError(cause, setting, f"Set {setting} to {examples}")


def area_m2(columns: Columns, name: str, unit: str | None) -> pd.Series:
    """An area of zero or less is missing."""
    if (unit := unit or area_unit_in(name)) is None:
        raise no_unit(columns, name, "area_unit", '"m2" or "ft2"')
    values = columns.numbers(name)
    return values.where(values > 0) * AREA_M2[unit]


def no_energy_unit(columns: Columns, name: str, setting: str) -> SettingError:
    unit = amount_in(name).meaning.unit
    choices = AMBIGUOUS.get(unit or "", ("kWh", "kBtu", "therm"))
    return no_unit(
        columns, name, setting, "a unit of its energy, such as " + " or ".join(f'"{each}"' for each in choices)
    )


def check_plausible(path: Path, fuel: str, kwh_m2: pd.Series, way_out: str) -> None:
    """A year's intensities. A wrong unit would rank the buildings without any other sign."""
    (low, high), median = PLAUSIBLE_KWH_M2.get(fuel, PLAUSIBLE_FUEL_KWH_M2), kwh_m2[kwh_m2 > 0].median()
    if median < low or median > high:
        raise InputError(
            f"{path}: as read, the median building uses {median:,.3g} kWh/m2 of {fuel} a year, which no real one does. "
            f"Check the units of energy and area. {way_out}"
        )


def check_period(path: Path, fuels_kwh_m2: Iterable[pd.Series], *, per_day: bool) -> None:
    """Ask whether the amounts are a day's, if a year's intensities suggest that their headings were misread."""
    most = max((each[each > 0].median() for each in fuels_kwh_m2 if (each > 0).any()), default=None)
    if most is not None and (most > USUAL_KWH_M2[1] if per_day else most < USUAL_KWH_M2[0]):
        reading = "a day's" if per_day else "totals"
        cause = f"{path}: with the amounts read as {reading}, the median building uses {most:,.3g} kWh/m2 a year."
        advice = "That is unusual, so check their units, and set per_day to true for a day's or false for totals"
        raise SettingError(cause, "per_day", advice)


def scale_in(heading: str) -> Scale | None:
    found = re.search(r"_(?:deg_?)?([cf])(?:_days)?$", plain_name(heading))
    return None if found is None else "C" if found[1] == "c" else "F"


def temperature_c(
    columns: Columns, name: str, scale: Scale | None, setting: str = "temperature_unit", example: str = '"C" or "F"'
) -> pd.Series:
    if (scale := scale or scale_in(name)) is None:
        raise no_unit(columns, name, setting, example)
    values = columns.numbers(name)
    values = values if scale == "C" else (values - 32) / 1.8
    wrong = values.notna() & ~values.between(-70, 60)
    if values[wrong].nunique() > 3:  # Loggers write one value, such as -999, for a failed reading.
        cause = f"{columns.table.cell(columns.table.cells[name], wrong)} is no air temperature in °{scale}."
        raise SettingError(cause, setting, f"Set {setting} to {example}")
    return values.mask(wrong)
