"""One series of readings as a layout reader finds it, and what its name says of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from hybrid.inputs.meters.layout import COLUMNS, IN_USE
from hybrid.inputs.tables.table import plain_name
from hybrid.inputs.tables.timestamps import Stamps

SOLAR, OTHER = "solar", "other"
"""Electricity that is generated or exported, and anything else that is not one of the end uses."""

# The first that matches counts.
WORDS = {
    OTHER: r"cost|charges?|price|rate|tax|amount_due|usd|gbp|eur|temp\w*|kvarh?|kvah?|reactive|factor|voltage|amps"
    r"|per|days|water|steam|district|oil|propane|diesel|co2e?|percent|[hc]dd",
    SOLAR: r"export\w*|generat\w*|solar|pv|production|received|feed_in",
    "gas_kwh": r"gas",
    "lighting_kwh": r"light\w*|lig|ltg",
    "equipment_kwh": r"equip\w*|plugs?|mels|sockets?|receptacles?|small_power",
    "hvac_kwh": r"hvac",
    "electricity_kwh": r"electric\w*|elec|mains?|strom",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Channel:
    name: str
    stamps: Stamps
    values: Callable[[], pd.Series]
    """Read on demand, so that a column nobody uses cannot fail a file."""
    unit: str | None
    use: str | None
    heading: str = ""
    meter: str = ""
    """In a file of several meters, the one that it belongs to."""
    estimated: pd.Series | None = None
    last_days: pd.Series | None = None
    """For bills, whose first days are in `stamps`."""


def use_in(text: str) -> str | None:
    """The tidy column that a heading or label stands for, or `SOLAR` or `OTHER`."""
    name = plain_name(text)
    if name in COLUMNS or name.startswith(IN_USE):
        return IN_USE if name.startswith(IN_USE) else name
    if re.search("[$£€]", text):
        return OTHER
    return next((use for use, words in WORDS.items() if re.search(rf"(?:^|_)(?:{words})(?:_|$)", name)), None)
