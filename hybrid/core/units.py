"""Units of energy, power, volume and mass, and how people write them. Heat contents are in `fuels`."""

import re
import unicodedata
from dataclasses import dataclass

# The International Table Btu and calorie, the foot, the pound and both gallons are exact by definition (NIST SP 811).
KWH_PER_BTU = 1055.05585262 / 3.6e6
M3_PER_FT3 = 0.3048**3
KG_PER_LB = 0.45359237
KW_PER_TON = 12_000 * KWH_PER_BTU
"""A ton of refrigeration is 12,000 Btu an hour."""

ENERGY_KWH = {
    "Wh": 1e-3,
    "kWh": 1,
    "MWh": 1e3,
    "GWh": 1e6,
    "J": 1 / 3.6e6,
    "kJ": 1 / 3.6e3,
    "MJ": 1 / 3.6,
    "GJ": 1e3 / 3.6,
    "Btu": KWH_PER_BTU,
    "kBtu": 1e3 * KWH_PER_BTU,
    "MMBtu": 1e6 * KWH_PER_BTU,
    "therm": 1e5 * KWH_PER_BTU,
    "dekatherm": 1e6 * KWH_PER_BTU,
    "Gcal": 1163,
    "ton-hour": KW_PER_TON,
}
POWER_KW = {
    "W": 1e-3,
    "kW": 1,
    "MW": 1e3,
    "Btu/h": KWH_PER_BTU,
    "kBtu/h": 1e3 * KWH_PER_BTU,
    "refrigeration ton": KW_PER_TON,
}
VOLUME_M3 = {"m3": 1, "cf": M3_PER_FT3, "ccf": 100 * M3_PER_FT3, "kcf": 1000 * M3_PER_FT3}
LIQUID_LITRES = {"litre": 1, "US gallon": 3.785411784, "imperial gallon": 4.54609}
MASS_KG = {"kg": 1, "tonne": 1000, "lb": KG_PER_LB, "klb": 1000 * KG_PER_LB, "short ton": 2000 * KG_PER_LB}
AMOUNTS = {**VOLUME_M3, **LIQUID_LITRES, **MASS_KG}
"""The units that become energy only through a heat content."""
SHARES = {"share": 1, "percent": 0.01}
UNITS = (*ENERGY_KWH, *POWER_KW, *AMOUNTS, *SHARES)

AMBIGUOUS = {
    "gallon": ("US gallon", "imperial gallon"),
    "ton": ("short ton", "tonne", "refrigeration ton"),
    # The M means a thousand to some suppliers and a million to others.
    "MBtu": ("kBtu", "MMBtu"),
    "Mcf": ("kcf",),
    "Mlb": ("klb",),
}
"""Names that stand for several units, with the usual ones."""

_GALLON, _HOURLY = r"gal(?:lon)?s?\.?", r" ?(?:/ ?|per )h(?:r|our)?"
_US, _IMPERIAL = r"u\.?s\.?", r"(?:imp(?:erial)?\.?|uk)"
# The first that matches counts, so a phrase comes before the words in it.
SPELLINGS = {
    "ton-hour": r"tons?[- ]?h(?:rs?|ours?)?|rth|trh",
    "Btu/h": rf"btu{_HOURLY}|btuh",
    "kBtu/h": rf"kbtu{_HOURLY}|kbtuh|mbh",
    "Wh": r"wh|watt[- ]?hours?",
    "kWh": r"kwhs?|kwhrs?|kw[-· ]h(?:rs?)?|kilowatt[- ]?hours?",
    "MWh": r"mwh|megawatt[- ]?hours?",
    "W": r"watts?",
    "kW": r"kw|kilowatts?",
    "MW": r"mw|megawatts?",
    "J": r"joules",
    "MJ": r"mj|megajoules?",
    "GJ": r"gj|gigajoules?",
    "Btu": r"btus?",
    "therm": r"therms?|thm",
    "dekatherm": r"de[ck]atherms?|dth",
    "refrigeration ton": r"refrigeration tons?|tons? (?:of )?refrigeration",
    "m3": r"[sn]?m\^?3(?!\d)|cubic met(?:er|re)s?",
    "cf": r"s?cf|ft\^?3(?!\d)|cubic f(?:ee|oo)t|cu\.? ?ft",
    "ccf": r"ccf|hcf",
    "litre": r"lit(?:re|er)s?|ltrs?",
    "US gallon": rf"{_US} ?{_GALLON}|{_GALLON}[ (),]*{_US}",
    "imperial gallon": rf"{_IMPERIAL} ?{_GALLON}|{_GALLON}[ (),]*{_IMPERIAL}",
    "gallon": _GALLON,
    "kg": r"kgs?|kilogram(?:me)?s?",
    "tonne": r"tonnes?|metric tons?",
    "short ton": rf"(?:short|{_US}) tons?",
    "ton": r"tons?",
    "lb": r"lbs?|pounds",
    "klb": r"klbs?",
    "Mlb": r"mlbs?",
} | {unit: unit.lower() for unit in ("GWh", "kJ", "kBtu", "MMBtu", "MBtu", "Gcal", "kcf", "Mcf")}
LETTERS = {"W": "W", "J": "J", "L": "litre", "l": "litre", "t": "tonne", "RT": "refrigeration ton"}
"""These are units only alone or in brackets, as a W may also be the west wing."""
_UNIT = re.compile("(?<![a-z])(?:" + "|".join(f"({spelling})" for spelling in SPELLINGS.values()) + ")(?![a-z])")

MULTIPLES = {
    r"tens": 10,
    r"hundreds?": 1e2,
    r"thousands?|tausend|tsd|milliers?": 1e3,
    r"lakhs?": 1e5,
    r"millions?|millionen|millones|mio|mn|mln": 1e6,
    r"billions?|bn": 1e9,
}
_POWER_OF_TEN = r"(?:10 ?(?:\^|\*\*) ?-?\d|1e[-+]?0?\d|1(?:[,.' ]000)+|10+|0[.,]0*1)(?![\d.,^])"


@dataclass(frozen=True)
class Quantity:
    """What a heading says of its numbers: each stands for `multiple` times `unit`."""

    unit: str | None
    """One of `UNITS` or `AMBIGUOUS`. A ratio, such as kWh/m2 or $/kWh, has none."""
    multiple: float
    rest: str
    """The other words, in small letters."""


def quantity_in(text: str) -> Quantity:
    words = _without_gloss(_normalised(text))
    multiple, words = _multiple_in(words)
    found = list(_UNIT.finditer(words))
    units = {_named(match) for match in found}
    if not units and (letter := re.search(r"^(\w\w?)$|[(\[](\w\w?)[)\]]|_([wjl])$", text)):
        unit = LETTERS.get(letter[1] or letter[2] or letter[3].upper())
        return Quantity(
            unit, multiple, re.sub(rf"\b{letter[0].strip('()[]_').lower()}\b", " ", words) if unit else words
        )
    is_ratio = re.search(r"\b(?:per|m-?2|ft2|sq ?(?:ft|m)|sf)\b", words) or any(
        re.search(r"(?:/|(?<![a-z])[a-z]{1,3} / )$", words[: match.start()]) or re.match(r" ?/", words[match.end() :])
        for match in found
    )
    return Quantity(units.pop() if len(units) == 1 and not is_ratio else None, multiple, _UNIT.sub(" ", words))


def unit_in(text: str) -> str | None:
    """The one unit that a heading or cell names, if it is the unit of the numbers as they stand."""
    quantity = quantity_in(text)
    return quantity.unit if quantity.multiple == 1 and quantity.unit not in AMBIGUOUS else None


def is_unit(text: str) -> bool:
    """Whether a cell holds a unit or a multiple of one, and nothing else."""
    quantity = quantity_in(text)
    return quantity.unit is not None and not re.search(r"\w", quantity.rest)


def known_unit(text: str) -> str:
    """A unit as a user sets it."""
    unit = next((unit for unit in UNITS if unit.lower() == text.lower()), None) or unit_in(text)
    if unit is None:
        choices = AMBIGUOUS.get(quantity_in(text).unit or "", UNITS)
        raise ValueError(f'"{text}" is not a known unit. Choose from: {", ".join(choices)}.')
    return unit


def _named(match: re.Match[str]) -> str:
    return list(SPELLINGS)[(match.lastindex or 1) - 1]


def _normalised(text: str) -> str:
    text = re.sub(r"(?<=10)(?=[²³⁴⁵⁶⁹])", "^", text).replace("\u00d7", " x ").replace("\u2019", "'")
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", text).lower())


def _without_gloss(words: str) -> str:
    """Portfolio Manager spells units out, as in "kBtu (thousand Btu)" and "MBtu (million Btu)". Keep one half."""
    glossed = re.search(r"([a-z]+)\.? ?(\((?:hundred|thousand|million) [^)]*\))", words)
    if not (glossed and (short := _UNIT.fullmatch(glossed[1])) and (spelt := _UNIT.search(glossed[2]))):
        return words
    is_clear = _named(short) not in (*AMBIGUOUS, _named(spelt))
    return words.replace(glossed[0], glossed[1] if is_clear else glossed[2])


def _multiple_in(words: str) -> tuple[float, str]:
    """The multiple that a heading states, and the heading without it. The 100 in "Room 100 kWh" is none."""
    multiple = 1.0
    for spelling, size in MULTIPLES.items():
        words, count = re.subn(rf"(?:\bin )?\b(?:{spelling})\b(?: of\b)?", " ", words)
        multiple *= size**count
    figures = (
        r"(?:(?<![\w.,'-])(?<!\d )'?|(?<=[a-z])')(000(?:[,']000)?)(?:'?s)?(?![\w.,])",  # '000
        rf"(?:(?<![a-z])x|(?<=wh)x|(?<!\*)\*) ?({_POWER_OF_TEN})",  # x 1000
        rf"(?<![\w.,-])({_POWER_OF_TEN})'?s\b",  # 1000s
        rf"(?:^|(?<=[(\[])|(?<=, )|\bin )({_POWER_OF_TEN})(?= ?(?:x )?{_UNIT.pattern})",  # (1000 kWh)
        r"(?<![\w.,-])(10 ?(?:\^|\*\*) ?-?\d|1e[-+]?0?\d|100(?= ?(?:cf|ft3|cubic f)))(?!\d)",  # 10^3
    )
    for pattern in figures:
        if found := re.search(pattern, words):
            multiple *= _figure(found[1])
            words = f"{words[: found.start()]} {words[found.end() :]}"
    return multiple, words


def _figure(text: str) -> float:
    if power := re.fullmatch(r"(?:10 ?(?:\^|\*\*) ?|1e)([-+]?\d+)", text):
        return 10.0 ** int(power[1])
    if re.match(r"0[.,]", text):
        return float(text.replace(",", "."))
    return 10.0 ** text.count("0")
