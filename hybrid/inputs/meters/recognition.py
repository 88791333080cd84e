"""Which of a file's channels hold the building's energy, and of which use, where the study does not say."""

import re
from collections import defaultdict
from pathlib import Path

from hybrid.core.columns import EXPORT, GENERATION, GRID, IMPORT, METERED
from hybrid.core.errors import SettingError, some
from hybrid.core.fuels import ELECTRICITY, FUELS
from hybrid.core.units import ENERGY_KWH, POWER_KW
from hybrid.inputs.meters.channel import Channel
from hybrid.inputs.meters.headings import DOUBTS, LOADS, OTHER, PART, SELF_CONSUMED, implied_use, meaning_of
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.tables.table import plain_name

Uses = dict[Channel, str]
NET = r"net|import_export"
OWN_USE = r"own_use|gross|load"


def recognised(path: Path, channels: list[Channel], layout: Layout, *, generates: bool) -> Uses:
    """`generates` says that another file shows generation or export."""
    measures = [channel for channel in channels if channel.meaning.use != OTHER]
    if not measures:
        names = some((channel.name for channel in channels), 8) or "none"
        cause = f"{path}: no column holds a building's energy use. The columns of numbers are: {names}."
        raise SettingError(cause, "columns", "If one of them does, give its use under columns")
    sure = [channel for channel in measures if not channel.meaning.doubt]
    doubtful = [channel for channel in measures if channel.meaning.doubt]
    if doubtful and not any(channel.meaning.unit or layout.unit for channel in sure):
        stated = [channel for channel in doubtful if channel.meaning.unit]
        if stated or not sure:
            raise _doubted(path, stated or doubtful)

    uses = _without_repeats(_uses(path, _with_units(path, sure, layout), layout))
    if needed := [channel for channel in doubtful if _is_needed(channel, doubtful, uses, layout)]:
        raise _doubted(path, needed)
    return uses if layout.use else _with_grid(uses, generates=generates)


def no_unit(path: Path, channels: list[Channel]) -> SettingError:
    names = some((f'"{channel.heading or channel.name}"' for channel in channels), 8)
    advice = 'Set unit = "kWh", "kW", "therm" or another unit'
    return SettingError(f"{path}: the file does not give the unit of {names}.", "unit", advice)


def _doubted(path: Path, channels: list[Channel]) -> SettingError:
    first = channels[0]
    doubt = first.meaning.doubt
    assert doubt is not None
    advice = (
        "Give all the parts the same use, so that they are added up, under columns"
        if doubt is PART
        else "Give the energy that was metered, or name the columns that hold it, with any factor, under columns"
    )
    return SettingError(f'{path}: "{first.name}" {doubt.reason}.', "columns", advice)


def _with_units(path: Path, channels: list[Channel], layout: Layout) -> list[Channel]:
    """Those that have a unit. A named use, or one meter among several, must not go unread because it has none."""
    known = [channel for channel in channels if channel.meaning.unit or layout.unit]
    uses, headings = {each.meaning.use for each in known}, {each.heading for each in known}
    unread = [
        each
        for each in channels
        if each not in known and (each.meaning.use not in {None, *uses} or each.heading in headings)
    ]
    if unread or not known:
        raise no_unit(path, unread or channels)
    return known


def _uses(path: Path, channels: list[Channel], layout: Layout) -> Uses:
    tidy = {channel.meaning.use for channel in channels if _is_tidy(channel)}
    alone = len({channel.heading for channel in channels}) == 1
    uses = {}
    for channel in channels:
        use = layout.use or _likely_use(channel, layout.unit or channel.meaning.unit, alone=alone)
        if not _is_tidy(channel) and (use in tidy or (tidy - set(GRID) and use is None)):
            continue
        if use is None:
            raise SettingError(
                f'{path}: nothing says what "{channel.name}" measures.',
                "use",
                'Set use = "electricity", "gas", "district_heat" or another use',
                otherwise='Or give each meter its use under columns: "import" for electricity from the grid, '
                '"export" for what is sent to it, and "generation" for what is made on the site.',
            )
        uses[channel] = use
    return uses


def _is_tidy(channel: Channel) -> bool:
    return plain_name(channel.heading) in METERED


def _own_words(channel: Channel) -> set[str]:
    return meaning_of(channel.heading).own_words


def _likely_use(channel: Channel, unit: str | None, *, alone: bool) -> str | None:
    """Its stated use, or else what its unit implies if its heading names no particular load."""
    implied = implied_use(unit)
    names_a_load = implied == ELECTRICITY.column and channel.meaning.says(LOADS)
    is_general = alone or not _own_words(channel) or (implied in FUELS and FUELS[implied].serves == "cooling")
    return channel.meaning.use or (implied if is_general and not names_a_load else None)


def _without_repeats(uses: Uses) -> Uses:
    """The same use again as a volume, as demand or as a daily average adds nothing to its energy."""

    def directness(channel: Channel) -> int:
        if channel.meaning.unit in POWER_KW or channel.meaning.period in ("hour", "day", "year"):
            return 0
        return 2 if channel.meaning.unit in ENERGY_KWH else 1

    alike = defaultdict(list)
    for channel, use in uses.items():
        alike[channel.meter, use, directness(channel)].append(_own_words(channel))
    return {
        channel: use
        for channel, use in uses.items()
        if not any(
            _own_words(channel) <= words
            for better in range(directness(channel) + 1, 3)
            for words in alike[channel.meter, use, better]
        )
    }


def _is_needed(channel: Channel, doubtful: list[Channel], uses: Uses, layout: Layout) -> bool:
    """Whether a doubtful channel may hold energy that none of those in `uses` does."""
    meaning = channel.meaning
    if not (meaning.doubt and (meaning.unit or layout.unit)):
        return False
    if not meaning.doubt.stops:
        # Words that are left over may be a meter's name, as in "Peak House".
        left_over = meaning_of(re.sub(rf"(?:^|_)(?:{'|'.join(DOUBTS.values())})(?![a-z])", " ", meaning.name)).own_words
        return meaning.use is None and not any(left_over <= each.meaning.own_words for each in uses)
    if meaning.doubt is not PART:
        return True
    use = GENERATION if meaning.says(SELF_CONSUMED) else layout.use or meaning.use or implied_use(meaning.unit)
    wholes = [each for each, own in uses.items() if own == use or (use == ELECTRICITY.column and own == IMPORT)]
    several_parts = sum(each.meaning.doubt is PART for each in doubtful) > 1
    covered = any(several_parts or use == GENERATION or _is_tidy(each) or each.meaning.says("total") for each in wholes)
    return not covered


def _with_grid(uses: Uses, *, generates: bool) -> Uses:
    """Beside generation or export, the supplier's meter shows import, and not the building's use."""
    flowing = {use for channel, use in uses.items() if use in (GENERATION, EXPORT) and channel.values().any()}
    if not flowing and not generates:
        # Suppliers send a column of export to customers who have none.
        return {channel: use for channel, use in uses.items() if use not in (GENERATION, EXPORT)} or uses

    electricity = [channel for channel, use in uses.items() if use == ELECTRICITY.column]
    net = [channel for channel in electricity if channel.meaning.says(NET)]
    own = [
        channel
        for channel in electricity
        if channel.heading.lower() == ELECTRICITY.column or (channel.meaning.says(OWN_USE) and flowing != {EXPORT})
    ]
    plain = [channel for channel in electricity if channel not in (*net, *own)]
    from_grid = [channel for channel in plain if channel.meaning.says("grid|delivered|purchased|bought|bezug")]
    imports, exports = ([channel for channel, use in uses.items() if use == flow] for flow in (IMPORT, EXPORT))
    if not imports:
        imports = from_grid or (plain if exports or not net else [])
    # A net meter repeats a pair of import and export meters, but says more than one of the two.
    unused = net if imports and exports else [*imports, *exports] if net else []
    uses = uses | dict.fromkeys([*imports, *net], IMPORT)
    return {channel: use for channel, use in uses.items() if channel not in unused}
