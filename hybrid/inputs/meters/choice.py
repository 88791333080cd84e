"""The channels that are read, each with its use and its factor to kWh. No unit is ever guessed."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from hybrid.core.columns import EXPORT, GENERATION, IMPORT, IN_USE
from hybrid.core.errors import InputError, SettingError, suggestion
from hybrid.core.fuels import ELECTRICITY, FUELS
from hybrid.core.notes import Note
from hybrid.core.units import AMBIGUOUS, AMOUNTS, ENERGY_KWH, POWER_KW, SHARES, VOLUME_M3
from hybrid.inputs.calendar import DAY, HOUR
from hybrid.inputs.meters.channel import Channel
from hybrid.inputs.meters.headings import EXTREME, Meaning
from hybrid.inputs.meters.layout import Column, Layout
from hybrid.inputs.meters.recognition import no_unit, recognised

PERIOD_HOURS = {"hour": (1, 1), "day": (23, 25), "week": (144, 192), "month": (600, 864), "year": (8400, 9120)}
"""The shortest and longest row that counts as each period."""


@dataclass(frozen=True, kw_only=True)
class Choice:
    channel: Channel
    use: str
    unit: str
    multiple: float = 1
    """Of the unit, as in "thousand kWh"."""
    scale: float
    """From the file's numbers to kWh, kW or a share."""
    grade_factors: pd.Series | float = 1
    """Each row's heat content over the one in `scale`, where the rows are of several grades of a fuel."""
    is_power: bool = False
    """Whether `scale` gives kW."""
    factor: float = 1
    cumulative: bool | None
    summed: bool = False
    with_solar: bool = False
    """It is one term of the study's own sum of import, generation and export, so it may be zero or negative."""
    notes: tuple[Note, ...] = ()
    """On the file as a whole."""

    def is_never_zero(self, values: pd.Series) -> bool:
        """Whether this is the whole building's electricity, or a feed of it that is seldom idle."""
        is_idle_feed = self.summed and (values == 0).mean() >= 0.2
        return self.use == ELECTRICITY.column and not self.with_solar and not is_idle_feed


def choose(path: Path, channels: list[Channel], layout: Layout, *, generates: bool = False) -> list[Choice]:
    if layout.columns:
        wanted = _mapped(path, channels, layout)
    else:
        uses = recognised(path, channels, layout, generates=generates)
        wanted = {channel: Column(use=use) for channel, use in uses.items()}
    # The study's meters of one use are added up, and so are the parts of one supply.
    totals = {
        channel: (column.use, bool(layout.columns) or channel.supply or channel) for channel, column in wanted.items()
    }
    counts = Counter(totals.values())
    solar = any(
        column.use == ELECTRICITY.column and (channel.meaning.use in (GENERATION, EXPORT) or column.factor < 0)
        for channel, column in wanted.items()
    )
    # A unit that settles "gallons" in one column says nothing of the others.
    unclear = [channel for channel in wanted if layout.unit in AMBIGUOUS.get(channel.meaning.unit or "", ())]
    choices = []
    for channel, column in wanted.items():
        stated_unit = column.unit or (
            None if unclear and channel not in unclear and channel.meaning.unit else layout.unit
        )
        summed = counts[totals[channel]] > 1
        choice = _converted(path, channel, column, stated_unit, layout)
        choices.append(
            replace(
                choice,
                summed=summed,
                with_solar=summed and solar and column.use == ELECTRICITY.column,
                notes=(*choice.notes, *_assumptions(choice, layout)),
            )
        )
    by_amount = {
        (each.use, each.unit) for each in choices if _is_amount(each.unit) and not wanted[each.channel].kwh_per_unit
    }
    if layout.kwh_per_unit and len(by_amount) != 1:
        cause = (
            f"{path}: kwh_per_unit is for one fuel in one unit of volume or mass, and the file has {len(by_amount)}."
        )
        raise SettingError(cause, "kwh_per_unit", "Remove it, or give each meter its own under columns")
    return choices


def for_rows_of(path: Path, choice: Choice, length: pd.Timedelta) -> Choice:
    """Settle a heading's "daily" or "peak", now that the usual `length` of a row is known."""
    meaning, name = choice.channel.meaning, choice.channel.name
    if choice.is_power:
        is_billed_demand = length > DAY + HOUR or (length >= DAY - HOUR and meaning.says("demand"))
        if (is_billed_demand and not meaning.average) or (length > HOUR and meaning.doubt is EXTREME):
            raise InputError(
                f'{path}: "{name}" is in {choice.unit} over {length / DAY:.3g} days, which is a peak, not the energy '
                f'used. Give the energy in its place. If it is a mean, head it "Average {choice.unit}".'
            )
        return choice
    if meaning.period is None or choice.use == IN_USE:
        return choice
    shortest, longest = PERIOD_HOURS[meaning.period]
    if shortest <= length / HOUR <= longest:
        return choice
    is_longer = length / HOUR > longest
    if meaning.period == "hour" and meaning.average:
        return replace(choice, is_power=True)
    if meaning.period == "day" and is_longer and not meaning.says("total"):
        return replace(choice, is_power=True, scale=choice.scale / 24)
    apart = f"{length / DAY:.3g} days" if length >= DAY else f"{length / HOUR * 60:g} minutes"
    raise InputError(
        f'{path}: "{name}" is a figure for each {meaning.period}, but the rows are {apart} apart. '
        "Give the energy used in each row, under a heading that names no other period."
    )


def _mapped(path: Path, channels: list[Channel], layout: Layout) -> dict[Channel, Column]:
    wanted: dict[Channel, Column] = {}
    for name, column in layout.columns.items():
        pattern = re.compile(".*".join(map(re.escape, name.split("*"))), re.IGNORECASE)
        found = [each for each in channels if pattern.fullmatch(each.name)]
        if not found:
            hint = suggestion(name, [each.name for each in channels[:50]])
            raise InputError(f'{path}: no column or meter is called "{name}". {hint}')
        wanted |= {each: column for each in found if each not in wanted or "*" not in name}
    return wanted


def _is_amount(unit: str) -> bool:
    return unit in AMOUNTS or (unit in AMBIGUOUS and AMBIGUOUS[unit][0] in AMOUNTS)


def _converted(path: Path, channel: Channel, column: Column, stated_unit: str | None, layout: Layout) -> Choice:
    meaning, fuel = channel.meaning, FUELS.get(column.use)
    unit = stated_unit or meaning.unit
    if column.use == IN_USE and unit not in SHARES:
        unit = meaning.unit if meaning.unit in SHARES else "share"
    if unit is None or (unit in SHARES) != (column.use == IN_USE):
        raise no_unit(path, [channel])
    if unit == "ton" and fuel and fuel.serves == "cooling":
        unit = "refrigeration ton"

    # A study may already allow for the heading's multiple, by another unit or by its factor.
    same_unit = meaning.unit in (None, unit) or unit in AMBIGUOUS.get(meaning.unit or "", ())
    multiple = meaning.multiple if same_unit and abs(column.factor) != meaning.multiple else 1
    notes, grade_factors = [], None
    if _is_amount(unit):
        contents = {}
        for product in [""] if channel.products is None else channel.products.unique():
            graded = replace(channel, meaning=meaning.with_label(Meaning(name=product)))
            kwh, setting = _heat_content(path, graded, column, unit, layout)
            contents[product] = kwh
        if channel.products is not None:
            grade_factors = channel.products.map(contents) / kwh
        name = column.use.removesuffix("_kwh")
        figures = " and ".join(dict.fromkeys(f"{each:,.2f}" for each in contents.values()))
        text = f"{name.replace('_', ' ')} was converted at {figures} kWh/{unit} ({setting})."
        if setting == "gas_kwh_per_m3":
            text = f"gas was converted at {kwh / VOLUME_M3[unit]:.2f} kWh/m3 ({setting})."
        notes.append(Note(f"{name}_by_volume", text))
    elif unit in AMBIGUOUS:
        raise _ambiguous(path, channel, unit)
    elif column.kwh_per_unit:
        raise InputError(f'{path}: "{channel.name}" is in {unit}, so it needs no kwh_per_unit. Remove it.')
    else:
        kwh = {**ENERGY_KWH, **POWER_KW, **SHARES}[unit]
    return Choice(
        channel=channel,
        use=column.use,
        unit=unit,
        multiple=multiple,
        scale=multiple * kwh,
        grade_factors=1 if grade_factors is None else grade_factors,
        is_power=unit in POWER_KW,
        factor=column.factor,
        cumulative=next(
            (each for each in (column.cumulative, layout.cumulative, channel.cumulative) if each is not None), None
        ),
        notes=tuple(notes),
    )


def _heat_content(path: Path, channel: Channel, column: Column, unit: str, layout: Layout) -> tuple[float, str]:
    """The kWh in one of a unit of volume or mass, and the setting that changes it."""
    if stated := column.kwh_per_unit or layout.kwh_per_unit:
        return stated, "kwh_per_unit"
    if unit in AMBIGUOUS:
        raise _ambiguous(path, channel, unit)
    fuel = FUELS.get(column.use)
    usual = fuel.kwh_per(unit, channel.meaning.name) if fuel else None
    if column.use == "gas_kwh" and unit in VOLUME_M3 and usual:
        return layout.gas_kwh_per_m3 * VOLUME_M3[unit] if layout.gas_kwh_per_m3 else usual, "gas_kwh_per_m3"
    if usual is None:
        use = column.use.removesuffix("_kwh").replace("_", " ")
        cause = f'{path}: "{channel.name}" is {use} in {unit}, for which there is no usual heat content.'
        raise SettingError(cause, "kwh_per_unit", f"Set kwh_per_unit to the kWh in one {unit}")
    return usual, "kwh_per_unit"


def _ambiguous(path: Path, channel: Channel, unit: str) -> SettingError:
    choices = " or ".join(f'"{each}"' for each in AMBIGUOUS[unit])
    cause = f'{path}: "{channel.name}" is in {unit}, which is not the same amount to every supplier.'
    return SettingError(cause, "unit", f"Set unit = {choices} or another unit")


def _assumptions(choice: Choice, layout: Layout) -> list[Note]:
    if layout.columns or layout.use or choice.use == choice.channel.meaning.use:
        return []
    if choice.use == IMPORT:
        text = (
            f'the building generates electricity, so "{choice.channel.name}" was taken as import from the grid. '
            'If it is all that the building uses, give it the use "electricity" under columns.'
        )
        return [Note("import_assumed", text)]
    text = 'it names no fuel, and was taken as electricity. If not, set use = "gas".'
    return [Note("use_assumed", text)] if choice.use == ELECTRICITY.column else []
