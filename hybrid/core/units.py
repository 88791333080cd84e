"""Units of energy, power and gas volume."""

import re

KWH_PER_BTU = 1055.05585262 / 3.6e6
M3_PER_FT3 = 0.3048**3
GAS_KWH_PER_M3 = 1026 * KWH_PER_BTU / M3_PER_FT3
"""Natural gas at 1,026 Btu a cubic foot. A supplier's own figure can be set for a file."""

ENERGY_KWH = {
    "Wh": 1e-3,
    "kWh": 1,
    "MWh": 1e3,
    "J": 1 / 3.6e6,
    "kJ": 1 / 3.6e3,
    "MJ": 1 / 3.6,
    "GJ": 1e3 / 3.6,
    "Btu": KWH_PER_BTU,
    "kBtu": 1e3 * KWH_PER_BTU,
    "MMBtu": 1e6 * KWH_PER_BTU,
    "therm": 1e5 * KWH_PER_BTU,
    "dekatherm": 1e6 * KWH_PER_BTU,
}
POWER_KW = {"W": 1e-3, "kW": 1, "MW": 1e3, "Btu/h": KWH_PER_BTU, "kBtu/h": 1e3 * KWH_PER_BTU}
VOLUME_M3 = {"m3": 1, "cf": M3_PER_FT3, "ccf": 100 * M3_PER_FT3, "kcf": 1000 * M3_PER_FT3}
SHARES = {"share": 1, "percent": 0.01}
UNITS = (*ENERGY_KWH, *POWER_KW, *VOLUME_M3, *SHARES)
GAS_ONLY = ("therm", "dekatherm", *VOLUME_M3)

# MBtu and Mcf are left out: the M means a thousand to some suppliers and a million to others.
SPELLINGS = {unit.lower(): unit for unit in UNITS if unit not in ("J", "W", *SHARES)} | {
    **dict.fromkeys(("therms", "thm"), "therm"),
    **dict.fromkeys(("dekatherms", "dth"), "dekatherm"),
    **dict.fromkeys(("watt", "watts"), "W"),
    **{"joules": "J", "hcf": "ccf", "ft3": "cf", "m³": "m3", "btuh": "Btu/h", "btu/hr": "Btu/h", "kbtu/hr": "kBtu/h"},
}


def unit_in(text: str) -> str | None:
    """The one unit that a heading or cell names. A rate such as kWh/m2 or $/kWh is none."""
    if single := re.search(r"^([WJ])$|[(\[]([WJ])[)\]]|_([wj])$", text):
        return single[single.lastindex or 1].upper()
    text = re.sub(r"\((?:hundred|thousand|million) .*\)", "", text.lower()).replace("cubic meters", "m3")
    if re.search(r"(?<![a-z])per(?![a-z])", text):
        return None
    found = {SPELLINGS.get(word) for word in re.findall(r"/?[a-z]+(?:[23³](?!\d))?(?:/[a-z]+)?", text)} - {None}
    return found.pop() if len(found) == 1 else None


def known_unit(text: str) -> str:
    """A unit as a user sets it."""
    unit = next((unit for unit in UNITS if unit.lower() == text.lower()), None) or unit_in(text)
    if unit is None:
        raise ValueError(f'"{text}" is not a known unit. Choose from: {", ".join(UNITS)}.')
    return unit
