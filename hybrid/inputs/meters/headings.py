"""What a column's heading, or a row's label, says of its numbers."""

import re
from dataclasses import dataclass, replace
from typing import Self

from hybrid.core.columns import EXPORT, GENERATION, GRID, IMPORT, IN_USE, METERED
from hybrid.core.fuels import ELECTRICITY, FUELS, THERMAL_FUELS, has_words
from hybrid.core.units import ENERGY_KWH, POWER_KW, quantity_in
from hybrid.inputs.tables.table import plain_name

OTHER = "other"
"""In place of a use: anything that is not energy."""
NOT_ENERGY = (
    r"costs?|charges?|price|rate|tax|vat|spend|credit|amount_due|usd|gbp|eur|temp\w*|kvarh?|kvah?|reactive|apparent"
    r"|factor|multiplier|voltage|amps|per|days|co2e?|carbon|emissions?|percent|pct|[hc]dd|irradia\w+|radiation"
    r"|insolation|pressure|calorific|heat_(?:content|index)|stock|inventory|remaining|on_?site_renewable"
    r"|(?:tank|storage)_(?:level|capacity|size|volume|contents?|gauge)|(?:capacity|size)_of_(?:the_)?tank|ullage"
)
FLOWS = {
    EXPORT: r"export\w*|surplus|received|returned|feed_?in|to_(?:the_)?grid"
    r"|(?:netz)?einspeisung|injection|teruglevering|(?:^|energy_|electricity_|power_)sold"
    r"|excess_(?:generat\w+|solar|pv|production)|(?:generation|solar|pv|production)_excess",
    IMPORT: r"import(?:s|ed)?|from_(?:the_)?grid|netzbezug",
    GENERATION: r"generat(?:ion|ed|or)|solar|pv|photovoltaics?|yield|produced|production$|electric_wind|erzeugung",
}
NET_OF_GENERATION = rf"(?:net_of|after)_(?:the_|own_|on_?site_)?(?:{FLOWS[GENERATION]}|export\w*)"
FLOW_CODES = {
    "import": r"^(?:A\+|\+A)(?= *(?:[(\[]|[kM]?Wh?\b|$))|(?<![\w.])(?:1-\d:)?1\.(?:8|29)\.0(?:\*255)?(?![\w.])",
    "export": r"^(?:A-|-A)(?= *(?:[(\[]|[kM]?Wh?\b|$))|(?<![\w.])(?:1-\d:)?2\.(?:8|29)\.0(?:\*255)?(?![\w.])",
}
"""A meter's own names for active energy in each direction, and their OBIS codes (IEC 62056-6-1)."""
END_USES = {
    "lighting_kwh": r"light\w*|lig|ltg",
    "equipment_kwh": r"equip\w*|plugs?|mels|sockets?|receptacles?|small_power",
    "hvac_kwh": r"hvac",
}
LOADS = (
    r"heat(?:ing|ers?)?|heat_?pumps?|cooling|thermal|th|hot_?water|dhw|chillers?|boilers?|pumps?|fans?|ahu\d*|lifts?"
    r"|elevators?|ev|chargers?|battery|kitchen|servers?|sub_?meter|w(?:ä|ae)rmepumpe|heizung"
)
"""Parts of a building's use that could be on any fuel, and that no column stands for."""
GENERAL = (
    r"usage|used?|consumption|consumed|energy|value|quantity|amount|power|demand|total|delivered|purchased|grid|supply"
    r"|readings?|read|meter(?:ed)?|load|average|avg|mean|active|net|building|site|interval|register|cumulative|actual"
    r"|billed|in|of|own|gross|h|hh|hour|period|he|bezug|bought"
)
"""Words that do not tell one meter from another."""
PERIODS = {
    "hour": (r"h|hr|hour", r"hourly"),
    "day": (r"d|day|tag|jour|d[ií]a", r"daily|täglich\w*|journali\w+|diari[oa]"),
    "week": (r"wk|week", r"weekly"),
    "month": (r"mo|month|monat|mois", r"monthly"),
    "year": (r"a|yr|year|annum|jahr", r"yearly|annual(?:i[sz]ed)?"),
}
"""Each period's words after "per", and alone."""
OWN_INTERVAL = (
    r"(?:/ ?|\bper )?\b(?:(?:half|quarter)[- ]?hour(?:ly)?|\d+[- ]?min\w*)|(?:/ ?|\bper )(?:interval|period|bill)\b"
)
AVERAGE = r"average|avg|ave|mean|mittel\w*|durchschnitt\w*|moyenne?|promedio"


@dataclass(frozen=True)
class Doubt:
    """Why a column is read only if the study names it."""

    reason: str
    stops: bool = False
    """Whether it may hold use that no other column does, so that the file cannot be read without it."""


NOT_MEASURED = Doubt("is not what was measured on these dates")
EXTREME = Doubt("is a peak or a minimum, not the energy used")
STATISTIC = Doubt("is worked out from the energy used, or is a limit on it")
PART = Doubt("is only a part of the energy", stops=True)
NUMBER = Doubt("holds a number that may or may not multiply its readings", stops=True)
MIXED = Doubt("names more than one kind of energy")
DOUBTS = {
    NOT_MEASURED: r"forecast\w*|predict\w+|project(?:ed|ion)|expected|estimate[ds]?|est|budget\w*"
    r"|target|plan(?:ned)?|goal|base_?line|benchmark|reference|typical|modell?ed|simulated|normali[sz]ed"
    r"|(?:prev|previous|prior|last)_(?:year|month|week|period)|prev(?:ious)?|prior"
    r"|(?:year|yr)_(?:ago|before|earlier)|ly|py|comparison"
    r"|weather_(?:adjusted|corrected)|prognose|vorjahr\w*|pr[ée]vision",
    EXTREME: r"peak|max(?:imum|imale?)?|min(?:imum)?|highest|lowest|md|spitze\w*",
    STATISTIC: r"savings?|saved|avoided|reduction|variance|deviation|std|median|percentile|rolling|moving|trailing"
    r"|to_date|loss(?:es)?|(?:source|primary)_energy|capacity|contract(?:ed)?|limit|allowance|threshold"
    r"|[ym]td|rated|installed|base_?load|increase|decrease|difference|vs|versus|eac",
}
TARIFF_BANDS = (
    r"(?:on|off|mid)?_?peak|shoulder|day(?:time)?|night(?:time)?|weekdays?|weekends?|(?:rate|tier|tariff)_?\d|ht|nt"
    r"|controlled"
)
EXCLUSIONS = r"ex|excl\w*|without|less|minus"
SELF_CONSUMED = (
    r"self_?(?:consum\w+|use)|eigenverbrauch|(?:solar|pv)_(?:energy_)?(?:used|consum\w+)"
    r"|(?:solar|pv|generation)_(?:net_of|after)_export\w*"
)
NUMBERED = r"meter|building|bldg|block|room|floor|level|panel|circuit|unit|no|zone|channel|feeder|board|suite|site|id"
"""Words after which a number is a name."""


@dataclass(frozen=True, kw_only=True)
class Meaning:
    unit: str | None = None
    multiple: float = 1
    use: str | None = None
    """A column of the readings, or `OTHER`."""
    name: str = ""
    """The words apart from the unit and the period, in small letters with _ between them."""
    period: str | None = None
    """One of `PERIODS`, as in "daily" or "per day"."""
    average: bool = False
    """It is a mean or a rate, and no total."""
    doubt: Doubt | None = None

    def says(self, words: str) -> bool:
        return has_words(self.name, words)

    @property
    def own_words(self) -> set[str]:
        """Those that tell this meter from another."""
        return {word for word in self.name.split("_") if word and not re.fullmatch(GENERAL, word)}

    def with_label(self, label: "Meaning") -> Self:
        """Add what a row's label says, such as its fuel or its unit."""
        use = self.use or label.use
        is_flow = label.use in GRID and self.use not in THERMAL_FUELS
        if self.use != OTHER and (label.use == OTHER or is_flow or (self.use in GRID and label.use in THERMAL_FUELS)):
            use = label.use
        return replace(
            self,
            unit=self.unit or label.unit,
            multiple=self.multiple if self.multiple != 1 else label.multiple,
            use=use,
            name=f"{self.name}_{label.name}".strip("_"),
            period=self.period or label.period,
            average=self.average or label.average,
            doubt=self.doubt or label.doubt,
        )


def meaning_of(text: str) -> Meaning:
    for flow, code in FLOW_CODES.items():
        text = re.sub(code, f"{flow} ", text)
    tidy = plain_name(text)
    if tidy.startswith(IN_USE):
        return Meaning(use=IN_USE, name=tidy)
    period, is_rate, words = _period_in(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})", " ", text))
    quantity = quantity_in(words)
    name = plain_name(quantity.rest)
    average = is_rate or has_words(name, AVERAGE)
    is_energy = quantity.unit is not None and quantity.unit not in POWER_KW
    is_part = (is_energy and has_words(name, TARIFF_BANDS)) or has_words(name, f"{SELF_CONSUMED}|{EXCLUSIONS}")
    fuels = _fuels_in(name)
    if tidy in METERED:
        use: str | None = tidy
    elif re.search("[$£€¢%]", text) or has_words(name.replace("rate", "") if is_part else name, NOT_ENERGY):
        use = OTHER
    else:
        use = _use(name, fuels, quantity.unit)

    doubt = next((doubt for doubt, pattern in DOUBTS.items() if has_words(name, pattern)), None)
    if is_part and doubt in (None, EXTREME):
        doubt = PART
    elif len(fuels) > 1 or (use in THERMAL_FUELS and has_words(name, r"export\w*|generated|generation|produc\w+")):
        doubt = doubt or MIXED
    elif _holds_a_factor(quantity.rest) or (fuels and has_words(name, f"(?:{FUELS[fuels[0]].words})_10")):
        doubt = doubt or NUMBER
    elif average and is_energy and period is None:
        doubt = doubt or STATISTIC
    return Meaning(
        unit=quantity.unit, multiple=quantity.multiple, use=use, name=name, period=period, average=average, doubt=doubt
    )


def use_in(text: str) -> str | None:
    """The column that a heading or label stands for, or `OTHER`."""
    return meaning_of(text).use


def implied_use(unit: str | None) -> str | None:
    return next((column for column, fuel in FUELS.items() if unit in fuel.implied_by), None)


def _period_in(text: str) -> tuple[str | None, bool, str]:
    """The period that a heading names, whether as a rate, and the heading without it."""
    if quantity_in(text).unit in POWER_KW and re.search(r"(?i)btu", text):
        return None, False, text
    spaced = re.sub(OWN_INTERVAL, " ", text.replace("_", " "), flags=re.IGNORECASE)
    for period, (after_per, alone) in PERIODS.items():
        for is_rate, pattern in (
            (True, rf"(?:/ ?|\bper |\bpro |\bpar |\b(?:a|each) (?=day))(?:{after_per})\b"),
            (False, rf"\b(?:{alone})\b"),
        ):
            if re.search(pattern, spaced, re.IGNORECASE):
                return period, is_rate, re.sub(rf"{pattern}|\b(?:{alone})\b", " ", spaced, flags=re.IGNORECASE)
    return None, False, text if spaced == text.replace("_", " ") else spaced


def _fuels_in(name: str) -> list[str]:
    named = [column for column, fuel in FUELS.items() if has_words(name, fuel.words)]
    # "Gas heat" is gas and "Electric heat" is electricity, but a district's chiller may be electric.
    district = [column for column in named if column in THERMAL_FUELS and not FUELS[column].burned]
    return district if district and has_words(name, "district") else [c for c in named if c not in district] or district


def _use(name: str, fuels: list[str], unit: str | None) -> str | None:
    if len(fuels) > 1:
        return None
    if fuels and fuels[0] in THERMAL_FUELS:
        return fuels[0]
    is_energy = unit in ENERGY_KWH or unit in POWER_KW
    if has_words(name, r"water|sewer\w*|waste|irrigation|wasser|eau") and not (is_energy and has_words(name, LOADS)):
        return OTHER
    if has_words(name, "thermal"):
        return None
    flows = [flow for flow, words in FLOWS.items() if has_words(name, words)]
    if IMPORT in flows and EXPORT in flows:
        return ELECTRICITY.column  # One signed column.
    if has_words(name, NET_OF_GENERATION):
        return IMPORT
    if flows and (unit or name != "production"):
        return flows[0]
    if end_use := next((use for use, words in END_USES.items() if has_words(name, words)), None):
        return end_use
    if has_words(name, LOADS):
        return None
    is_main = has_words(name, "mains?") and implied_use(unit) not in THERMAL_FUELS
    return ELECTRICITY.column if fuels or is_main else None


def _holds_a_factor(words: str) -> bool:
    """Whether a number that was not read as a multiple could be one, as in "kWh x 40" or "Gas 1000 m3"."""
    patterns = (
        r"(?:(?<![a-z])x|\*|/) ?\d+(?![\d/])",  # x 40
        r"(?<![\w.-])1(?:00+|[,.' ]000)\b",  # 1000
        r"[(\[](?:\d+\s+|\s*(?:k|mm?)\s*)[)\]]",  # (500 kWh), (k)
        r"\b(?:k|mm|kilo|mega)\s{2}",  # k therms, where the unit has left a space
    )
    return bool(re.search("|".join(patterns), re.sub(rf"\b(?:{NUMBERED})\W*\d+", " ", words)))
