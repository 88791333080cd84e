"""What the user must settle before a file's meters can be taken as one building's."""

import re
from collections import defaultdict
from pathlib import Path

from hybrid.core.columns import IMPORT, IN_USE
from hybrid.core.errors import SettingError, some
from hybrid.core.fuels import ELECTRICITY, FUELS, THERMAL_FUELS, has_words
from hybrid.inputs.meters.channel import Channel
from hybrid.inputs.meters.choice import Choice
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.meters.meter import Meter
from hybrid.inputs.tables.table import plain_name

MULTIPLE_IN_A_TITLE = r"(?i)\bin (?:hundreds|thousands|millions)\b|(?<!\d)['\u2019]000|\b000s\b|\bx ?1,?000\b"


def check_title(path: Path, title: str, choices: list[Choice], layout: Layout) -> None:
    """A file's name or title may say what its headings leave out. That is too little to go by, but enough to ask."""
    if layout.columns:
        return
    if (multiple := re.search(MULTIPLE_IN_A_TITLE, title)) and all(each.multiple == 1 for each in choices):
        cause = f'{path}: its title says "{multiple[0]}", but not of which column.'
        raise SettingError(cause, "columns", "Give each column its use and its factor under columns")
    assumed = [each for each in choices if each.use == ELECTRICITY.column and each.channel.meaning.use is None]
    words = plain_name(f"{path.name} {title}")
    named = [fuel for fuel in FUELS.values() if has_words(words, fuel.words)]
    unread = [fuel.name for fuel in named if all(each.use != fuel.column for each in choices)]
    if assumed and unread and not layout.use and ELECTRICITY not in named:
        cause = f'{path}: "{assumed[0].channel.name}" names no fuel, and the name or title suggests {unread[0]}.'
        raise SettingError(cause, "use", f'Set use = "{unread[0]}" or "electricity"')


def undecided(channels: list[Channel], read: list[tuple[Choice, Meter]], layout: Layout) -> str | None:
    """`read` has each meter with the choice that it is from."""
    mains = [meter for choice, meter in read if choice.use == ELECTRICITY.column]
    net = [meter.name for meter in mains if meter.use == IMPORT]
    if net and any(meter.use == ELECTRICITY.column for meter in mains):
        return (
            f'"{net[0]}" is net of export, so the meters of electricity do not add up to the building\'s use. '
            'Those of the grid have the use "import".'
        )
    if layout.columns:
        return None
    return _several_of_one_use(read) or _heat_from_own_boilers(read) or _multiplied_register(channels, read)


def _several_of_one_use(read: list[tuple[Choice, Meter]]) -> str | None:
    supplies: dict[str, dict[object, str]] = defaultdict(dict)
    for choice, meter in read:
        supplies[meter.use][choice.channel.supply or choice.channel] = meter.name
    for use, names in supplies.items():
        if use != IN_USE and len(names) > 1:
            return f"it holds {len(names)} meters of {use.removesuffix('_kwh')}: {some(names.values(), 12)}."
    return None


def _heat_from_own_boilers(read: list[tuple[Choice, Meter]]) -> str | None:
    thermal = [(choice.channel, THERMAL_FUELS[choice.use]) for choice, _ in read if choice.use in THERMAL_FUELS]
    burned = [fuel.label.lower() for _, fuel in thermal if fuel.burned]
    for channel, fuel in thermal:
        is_heat = fuel.serves == "heating" and not fuel.burned
        if burned and is_heat and channel.heading and not channel.meaning.says(r"district\w*|fern\w+|purchased"):
            return f'"{channel.name}" may be bought heat, or the same energy again as the {burned[0]}.'
    return None


def _multiplied_register(channels: list[Channel], read: list[tuple[Choice, Meter]]) -> str | None:
    registers = [meter.name for _, meter in read if meter.cumulative]
    for channel in channels if registers else ():
        if channel.meaning.says("multiplier") and (channel.values().dropna() != 1).any():
            return f'"{registers[0]}" is a register, which may need "{channel.name}" as its factor.'
    return None
