"""Which of a file's channels are read, as which end use and in which unit. No unit is ever guessed."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from hybrid.core.errors import InputError, SettingError, suggestion
from hybrid.core.units import ENERGY_KWH, GAS_ONLY, POWER_KW, SHARES, SPELLINGS, VOLUME_M3
from hybrid.inputs.meters.channel import OTHER, SOLAR, Channel
from hybrid.inputs.meters.layout import COLUMNS, IN_USE, Column, Layout
from hybrid.inputs.tables.table import plain_name

GENERAL = {"usage", "use", "consumption", "energy", "value", "quantity", "power", "demand", "peak", "max", "total"}
GENERAL |= {"import", "delivered", "reading", "readings", "read", "meter", "load", "average", "avg", "active", "net"}
GENERAL |= {"building", "site", "interval", "register", "cumulative", "w", "j", "h", "hh", "hour", "period", "he"}


@dataclass(frozen=True, kw_only=True)
class Choice:
    channel: Channel
    use: str
    unit: str
    scale: float
    """To kWh, kW or a share."""
    factor: float = 1
    cumulative: bool | None
    assumed: bool = False
    """Nothing named its use, and it was taken as electricity."""
    summed: bool = False
    with_solar: bool = False


def choose(path: Path, channels: list[Channel], layout: Layout) -> list[Choice]:
    wanted = _mapped(path, channels, layout) if layout.columns else _recognised(path, channels, layout)
    counts = Counter(column.use for _, column in wanted)
    solar = any(channel.use == SOLAR or column.factor < 0 for channel, column in wanted)
    volumes = {name: m3 * layout.gas_kwh_per_m3 for name, m3 in VOLUME_M3.items()}
    scales = {**ENERGY_KWH, **POWER_KW, **SHARES, **volumes}
    choices = []
    for channel, column in wanted:
        unit = column.unit or layout.unit or channel.unit
        if column.use == IN_USE and unit not in SHARES:
            unit = channel.unit if channel.unit in SHARES else "share"
        if unit is None or (unit in SHARES) != (column.use == IN_USE):
            raise _no_unit(path, [channel])
        summed = bool(layout.columns) and counts[column.use] > 1
        choices.append(
            Choice(
                channel=channel,
                use=column.use,
                unit=unit,
                scale=scales[unit],
                factor=column.factor,
                cumulative=layout.cumulative if column.cumulative is None else column.cumulative,
                assumed=not (layout.columns or layout.use or channel.use or unit in GAS_ONLY),
                summed=summed,
                with_solar=summed and solar and column.use == "electricity_kwh",
            )
        )
    return choices


def likely_use(channel: Channel, unit: str | None, *, alone: bool) -> str | None:
    """Its stated use, or else what its unit implies if its heading names no particular load."""
    if channel.use or not (alone or not _own_words(channel)):
        return channel.use
    return "gas_kwh" if unit in GAS_ONLY else "electricity_kwh" if unit and "W" in unit else None


def _mapped(path: Path, channels: list[Channel], layout: Layout) -> list[tuple[Channel, Column]]:
    wanted: dict[int, tuple[Channel, Column]] = {}
    for name, column in layout.columns.items():
        pattern = re.compile(".*".join(map(re.escape, name.split("*"))), re.IGNORECASE)
        found = [n for n, each in enumerate(channels) if pattern.fullmatch(each.name)]
        if not found:
            hint = suggestion(name, [each.name for each in channels[:50]])
            raise InputError(f'{path}: no column or meter is called "{name}". {hint}')
        wanted |= {n: (channels[n], column) for n in found if n not in wanted or "*" not in name}
    return list(wanted.values())


def _recognised(path: Path, channels: list[Channel], layout: Layout) -> list[tuple[Channel, Column]]:
    measures = [channel for channel in channels if channel.use not in (OTHER, SOLAR)]
    if not measures:
        names = ", ".join(channel.name for channel in channels[:8]) or "none"
        raise InputError(f"{path}: no column holds a building's energy use. The columns of numbers are: {names}.")
    tidy = {channel.use for channel in measures if plain_name(channel.heading) in COLUMNS}
    known = [channel for channel in measures if channel.unit or layout.unit]
    # A named end use, or one meter among several, must not go unread because others have a unit.
    uses, headings = {each.use for each in known}, {each.heading for each in known}
    unread = [
        each for each in measures if each not in known and (each.use not in {None, *uses} or each.heading in headings)
    ]
    if unread or not known:
        raise _no_unit(path, unread or measures)

    alone = len({channel.heading for channel in known}) == 1
    wanted = []
    for channel in known:
        unit = layout.unit or channel.unit
        use = layout.use or likely_use(channel, unit, alone=alone)
        if plain_name(channel.heading) not in COLUMNS and (use in tidy or (tidy and use is None)):
            continue
        if use is None:
            raise SettingError(
                f'{path}: nothing says what "{channel.name}" measures.',
                "use",
                'Set use = "electricity" or "gas"',
                otherwise="Or give each meter its use under columns.",
            )
        wanted.append((channel, Column(use=use)))

    # The same use again as peak demand or as a volume adds nothing to its energy.
    energy = defaultdict(list)
    for channel, column in wanted:
        if channel.unit in ENERGY_KWH:
            energy[channel.meter, column.use].append(_own_words(channel))
    return [
        (channel, column)
        for channel, column in wanted
        if channel.unit in ENERGY_KWH
        or not any(_own_words(channel) <= words for words in energy[channel.meter, column.use])
    ]


def _own_words(channel: Channel) -> set[str]:
    return set(plain_name(channel.heading).split("_")) - GENERAL - set(SPELLINGS) - {""}


def _no_unit(path: Path, channels: list[Channel]) -> InputError:
    names = ", ".join(dict.fromkeys(f'"{channel.heading or channel.name}"' for channel in channels[:8]))
    return SettingError(
        f"{path}: the file does not give the unit of {names}.",
        "unit",
        'Set unit = "kWh", "kW", "therm" or another unit',
    )
