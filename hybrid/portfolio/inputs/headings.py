"""What a heading says of an amount of energy. Unlike a meter's, it may be per floor area."""

import re
from dataclasses import dataclass
from functools import cache

from hybrid.core.columns import IMPORT
from hybrid.core.fuels import ELECTRICITY, FUELS, Fuel
from hybrid.core.units import ENERGY_KWH
from hybrid.inputs.meters.headings import Meaning, implied_use, meaning_of
from hybrid.inputs.tables.table import plain_name

AREA_M2 = {"m2": 1.0, "ft2": 0.3048**2}
AREA_WORDS = {"m2": r"m[2²]|sq_?m|square_met\w+", "ft2": r"ft[2²]|sq_?ft|sf|gsf|square_f\w+"}
YEAR_DAYS = 365.25
PERIOD_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": YEAR_DAYS / 12}
AREA_UNIT = r"(?<![a-z])(?:m\^?[2²]|ft\^?[2²]|sq\.? ?(?:m|ft)|g?sf|square (?:met|f)\w+)"
PER_AREA = rf"(?:/ ?\(?|\bper )?{AREA_UNIT}(?:[ .·*]?(?:a|yr)\b)?(?![a-z])"
"""As in kBtu/ft2, kWh per sq m and kWh/(m²·a)."""
BARE_PERIOD = rf"(wh|btu|therms?|{AREA_UNIT})[ .·-](day|week|month)\b"
"""A period that follows a unit, as in kwh_m2_day."""


@dataclass(frozen=True, kw_only=True)
class Amount:
    meaning: Meaning
    """Of the heading without its area."""
    area_unit: str | None
    days: float | None
    """The days that it is for, if the heading names a period of under a year."""

    @property
    def fuel(self) -> Fuel | None:
        """A portfolio's tables do not say what a building generates, so what it imports stands for what it uses."""
        return ELECTRICITY if self.meaning.use == IMPORT else FUELS.get(self.meaning.use or "")

    def kwh(self, unit: str | None = None, fuel: Fuel | None = None, label: str = "") -> float | None:
        """The kWh that a 1 stands for, if that is known. `unit` and `fuel` override the heading's, and `label` may
        name the fuel's grade.
        """
        multiple = self.meaning.multiple if unit in (None, self.meaning.unit) else 1
        if (unit := unit or self.meaning.unit) is None:
            return None
        fuel = fuel or self.fuel or FUELS.get(implied_use(unit) or "")
        kwh = fuel.kwh_per(unit, plain_name(f"{self.meaning.name} {label}")) if fuel else ENERGY_KWH.get(unit)
        return kwh and multiple * kwh


@cache
def amount_in(heading: str) -> Amount:
    words = re.sub(BARE_PERIOD, r"\1 per \2", heading.replace("_", " "), flags=re.IGNORECASE)
    meaning = meaning_of(re.sub(PER_AREA, " ", words, flags=re.IGNORECASE).strip())
    is_yearly = {"annual", "year", "yearly", "yr"} & set(plain_name(heading).split("_"))
    days = None if is_yearly else PERIOD_DAYS.get(meaning.period or "")
    return Amount(meaning=meaning, area_unit=area_unit_in(heading), days=days)


def area_unit_in(text: str) -> str | None:
    name = plain_name(text.replace("^", ""))
    return next((unit for unit, words in AREA_WORDS.items() if re.search(rf"(?:^|_)(?:{words})a?(?:_|$)", name)), None)


def intensity_kwh_m2(unit: str) -> float | None:
    """What one of a unit such as kBtu/ft2 is, or None if it is no such unit."""
    amount = amount_in(unit)
    kwh = amount.kwh()
    return kwh / AREA_M2[amount.area_unit] if kwh and amount.area_unit else None


def days_in(heading: str, per_day: bool | None) -> float | None:
    """The days that an amount is for, if the setting or its heading says: "kWh/day" is one, and "Day kWh" is not."""
    if per_day is None:
        return amount_in(heading).days
    return 1 if per_day else None
