"""Areas, energy, intensities and temperatures in SI units. A heading or a setting gives the unit, never a guess."""

import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Literal

import pandas as pd

from hybrid.core.errors import InputError, SettingError
from hybrid.core.fuels import FUELS, GAS_KWH_PER_M3, THERMAL_FUELS, Fuel
from hybrid.core.units import ENERGY_KWH, VOLUME_M3, unit_in
from hybrid.inputs.meters.headings import use_in
from hybrid.inputs.tables.table import plain_name
from hybrid.portfolio.inputs.columns import Columns

AREA_M2 = {"m2": 1.0, "ft2": 0.3048**2}
AREA_WORDS = {"m2": r"m[2²]|sq_?m|square_met\w+", "ft2": r"ft[2²]|sq_?ft|sf|gsf|square_f\w+"}
KWH = ENERGY_KWH | {unit: m3 * GAS_KWH_PER_M3 for unit, m3 in VOLUME_M3.items()}
PLAUSIBLE_KWH_M2 = {"energy": (2, 20_000), "electricity": (2, 20_000)}
"""A year's use in a portfolio's median building: from an unheated store to beyond a data centre."""
PLAUSIBLE_FUEL_KWH_M2 = (0.01, 20_000)
"""The same for any other fuel, which may serve a kitchen alone."""
USUAL_KWH_M2 = (25, 1500)
"""Within these, a day's amounts and a month's totals are hardly taken for each other, since they differ thirtyfold."""
HEATING_FUELS = [fuel for fuel in THERMAL_FUELS.values() if fuel.serves == "heating"]
YEAR_DAYS = 365.25
PERIOD_DAYS = {"day": 1, "week": 7, "month": YEAR_DAYS / 12}
ADJECTIVE_DAYS = dict(zip(("daily", "weekly", "monthly"), PERIOD_DAYS.values(), strict=True))
RATE_WORDS = rf"\b(?:per|{'|'.join(PERIOD_DAYS | ADJECTIVE_DAYS)})\b"
Scale = Literal["C", "F"]
TEMPERATURE = r"(?:\w+_)?(?:dry_bulb|temp|temperature|oat)(?:_(?:deg_?)?[cf])?"


def area_unit_in(text: str) -> str | None:
    name = plain_name(text)
    return next((unit for unit, words in AREA_WORDS.items() if re.search(rf"(?:^|_)(?:{words})(?:_|$)", name)), None)


def energy_unit_in(text: str) -> str | None:
    """The unit of energy in a heading, also where it is per area or per day."""
    return next((unit for word in re.split(r"[\W_]+", text) if (unit := unit_in(word)) in KWH), None)


def intensity_kwh_m2(unit: str) -> float | None:
    """What one of a unit such as kBtu/ft2 is, or None if it is no such unit."""
    energy, area = energy_unit_in(unit), area_unit_in(unit)
    return KWH[energy] / AREA_M2[area] if energy and area else None


def fuel_in(text: str) -> Fuel | None:
    """The fuel that a heading or label names, also where it is per area or per day."""
    return FUELS.get(use_in(re.sub(RATE_WORDS, " ", plain_name(text).replace("_", " "))) or "")


def days_in(heading: str, per_day: bool | None) -> float | None:
    """The days that an amount is for, if the setting or its heading says: "kWh/day" is one, and "Day kWh" is not."""
    if per_day is not None:
        return 1 if per_day else None
    words = plain_name(heading.replace("/", " per ")).split("_")
    if {"annual", "year", "yearly", "yr"} & set(words):
        return None
    for before, word in pairwise(["", *words]):
        is_divisor = before == "per" or energy_unit_in(before) or area_unit_in(before)
        if word in ADJECTIVE_DAYS or (word in PERIOD_DAYS and is_divisor):
            return (ADJECTIVE_DAYS | PERIOD_DAYS)[word]
    return None


def no_unit(columns: Columns, name: str, setting: str, examples: str) -> SettingError:
    cause = f'{columns.path}: the heading "{name}" does not give its unit.'
    return SettingError(cause, setting, f"Set {setting} to {examples}")


def area_m2(columns: Columns, name: str, unit: str | None) -> pd.Series:
    """An area of zero or less is missing."""
    if (unit := unit or area_unit_in(name)) is None:
        raise no_unit(columns, name, "area_unit", '"m2" or "ft2"')
    values = columns.numbers(name)
    return values.where(values > 0) * AREA_M2[unit]


def energy_kwh(columns: Columns, name: str, unit: str | None, setting: str) -> pd.Series:
    if (unit := unit or energy_unit_in(name)) not in KWH:
        raise no_unit(columns, name, setting, 'a unit of energy, such as "kWh", "kBtu" or "therm"')
    return columns.numbers(name) * KWH[str(unit)]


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
