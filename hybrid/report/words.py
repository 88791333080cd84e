"""Results in plain sentences, for the page and the terminal alike."""

from collections.abc import Collection, Iterable
from pathlib import PureWindowsPath

import pandas as pd

from hybrid.building.outputs import SPLIT
from hybrid.building.parameters import PARAMETERS
from hybrid.calibration.model_fit import ModelFit
from hybrid.calibration.operation import Source
from hybrid.calibration.verdict import LEAST_MONTHS, Total
from hybrid.core.columns import IMPORT
from hybrid.core.fuels import FUELS, THERMAL_FUELS
from hybrid.core.metrics import LIMITS
from hybrid.scenarios.answers import Answer
from hybrid.study.tariffs import Carbon, Tariff

NAMES = {
    **{fuel.name: fuel.label.lower() for fuel in FUELS.values()},
    "generation": "generated electricity",
    "import": "imported electricity",
    "export": "exported electricity",
    "electricity_rest": "electricity without sub-metered loads",
    "lighting": "lighting",
    "equipment": "equipment",
    "hvac": "HVAC electricity",
    "hvac_in_use": "area in use (HVAC)",
    "occupancy": "occupancy",
}
USES = {"other_hvac_kwh": "Other HVAC"} | {
    use: f"{fuel.label} for {purpose}"
    for column, fuel in THERMAL_FUELS.items()
    for use, purpose in zip(
        SPLIT[column],
        (f"space {fuel.serves}", "hot water and other uses" if fuel.serves == "heating" else "other uses"),
        strict=True,
    )
}
MOST_FIGURES = 5
"""In one table of scenarios."""
STATUS = {"fitted": "Fitted", "undetermined": "Not determined", "on_bound": "On a bound", "fixed": "Stated"}
CURVES = {
    "capacity_kw": "Capacity, kW",
    "cop": "COP",
    "capacity": "Capacity by temperatures",
    "eir": "EIR by temperatures",
    "part_load": "Power by part load",
    "watts_per_l_s": "W per l/s",
}


def name_of(column: str) -> str:
    return NAMES[column.removesuffix("_kwh")]


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def number(value: float, digits: int = 0, *, signed: bool = False) -> str:
    """With thousands separators, and never a sign on zero."""
    value = round(value, digits) + 0.0
    return f"{value:{'+' if signed and value else ''},.{digits}f}"


def percent_change(change: float, usual: float) -> str:
    return f"{number(100 * change / usual, 1, signed=True)}%" if usual else "n/a"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def verdict(calibration: ModelFit) -> str:
    """The verdict, the time that it covers, and the fuels that it does not."""
    sentences = [_met_or_not(calibration)]
    sentences += [_too_short(name, total) for name, total in calibration.too_short.items()]
    if any(meter.checks for meter in calibration.meters.values()):
        months = max(1, round(calibration.months))
        sentences.append(f"The verdict covers {months} month{'s' * (months != 1)} of readings.")
        if months < 12:
            sentences.append("The guideline asks for a whole year.")
    if unchecked := [NAMES[name] for name in calibration.unchecked]:
        verb, their = ("is", "its") if len(unchecked) == 1 else ("are", "their")
        sentences.append(f"{capital(listed(unchecked))} {verb} unchecked: no meter tests {their} figures.")
    return " ".join(sentences)


def _too_short(name: str, total: Total) -> str:
    return (
        f"The readings of {NAMES[name]} are too few for a monthly figure: the model's total is "
        f"{number(abs(total.error), 1)}% {'above' if total.error < 0 else 'below'} the meter's "
        f"({number(total.simulated_kwh)} kWh against {number(total.measured_kwh)})."
    )


def _met_or_not(calibration: ModelFit) -> str:
    model = "The calibrated model" if "after" in calibration.phases else "The model as it stands"
    if calibration.passes is None:
        if any(meter.predicted for meter in calibration.meters.values()):
            return f"{model} cannot be judged: that takes hourly readings, or {LEAST_MONTHS} months or bills."
        return "The calibration cannot be judged: every meter went into the schedules, which leaves none to predict."
    failed = {
        name: [resolution for resolution, fit in meter.checks.items() if not fit.passes]
        for name, meter in calibration.meters.items()
        if meter.checks
    }
    met = [NAMES[name] for name, resolutions in failed.items() if not resolutions]
    if calibration.passes:
        return f"{model} meets ASHRAE Guideline 14 for {listed(met)}."
    failed |= {
        name: [f"total out by over {LIMITS['monthly'][0]}%"]
        for name, total in calibration.too_short.items()
        if not total.passes
    }
    misses = listed(f"{NAMES[name]} ({listed(resolutions)})" for name, resolutions in failed.items() if resolutions)
    return f"{model} does not meet ASHRAE Guideline 14 for {misses}." + (f" It does for {listed(met)}." if met else "")


def effect(answer: Answer) -> str:
    change, usual = answer.change["electricity_kwh"], answer.usual["electricity_kwh"]
    electricity = "does not change electricity use"
    if round(change):
        days = number(answer.applies.sum() / 24)
        electricity = (
            f"{_verb(change)} electricity use by {number(abs(change))} kWh ({percent_change(change, usual)}) "
            f"over {days} days"
        )
    others = [
        f"{_verb(kwh)} {name_of(fuel)} by {number(abs(kwh))} kWh"
        for fuel, kwh in answer.change.items()
        if fuel in THERMAL_FUELS and abs(kwh) > max(0.5, 0.005 * answer.usual[fuel])
    ]
    return ", and ".join([electricity, *([listed(others)] if others else [])])


def _verb(change: float) -> str:
    return "raises" if change > 0 else "lowers"


def figures_of(answers: Collection[Answer]) -> list[str]:
    """The figures that have an interval, less the fuels that neither usual operation nor any scenario uses."""
    figures = dict.fromkeys(figure for answer in answers for figure in answer.interval)
    used = {figure for each in answers for figure in each.interval if each.usual[figure] or each.totals[figure]}
    return sorted((each for each in figures if each in used), key=lambda figure: not figure.endswith("_kwh"))


def figure_tables(figures: list[str]) -> list[list[str]]:
    """The figures in groups that each fit the page's width. If they need several, money and carbon come first."""
    if len(figures) <= MOST_FIGURES:
        return [figures]
    energy = [figure for figure in figures if figure.endswith("_kwh")]
    groups = [energy[first : first + MOST_FIGURES] for first in range(0, len(energy), MOST_FIGURES)]
    return [[figure for figure in figures if figure not in energy], *groups]


def figure_name(figure: str, tariff: Tariff | None, carbon: Carbon | None, energy: pd.DataFrame) -> str:
    """A cost or an emission is named for what it is: without those fuels of `energy` that have no rate."""

    def without(rates: Tariff | Carbon | None) -> str:
        fuels = rates.lacking(energy) if rates else []
        return f" without {listed(fuel.label.lower() for fuel in fuels)}" if fuels else ""

    currency = f", {tariff.currency}" if tariff and tariff.currency else ""
    named = {
        "peak_kw": "Peak, kW",
        "cost": f"Cost{without(tariff)}{currency}",
        "co2e_kg": f"CO₂e{without(carbon)}, kg",
        "other_kwh": "Other electricity, kWh",
    }
    return named.get(figure) or f"{capital(name_of(figure))}, kWh"


def origin(source: Source) -> str:
    if source.meter is None:
        return "Assumed: the shape of the model's own schedule"
    if source.kind == "metered":
        return "Measured hour by hour; typical days fill the gaps"
    return f"Inferred from the readings of {name_of(source.meter)}"


def use_name(use: str) -> str:
    return USES.get(use) or capital(use.removesuffix("_kwh").replace("_", " "))


def basis(use: str, check: ModelFit) -> str:
    """How far an end use is measured."""
    if "after" not in check.phases:
        return "The model alone"
    if use in check.readings:
        return "Measured by its sub-meter"
    metered = {*check.readings, *check.bills["use"]}
    if IMPORT in metered:
        metered.add("electricity_kwh")
    meter = next((name for name in reversed(SPLIT) if use in SPLIT[name] and name in metered), None)
    return f"The model's share of metered {name_of(meter)}" if meter else "Assumed: no meter covers it"


def parameter(name: str) -> str:
    return PARAMETERS[name].label


def setting(value: float, unit: str) -> str:
    return {
        "factor": f"\u00d7{value:.2f}",
        "K": f"{number(value, 1, signed=True)} K",
        "C": f"{number(value, 1)} °C",
        "kW": f"{number(value, 2)} kW",
    }.get(unit, f"{value:.0%}")


def date_ranges(dates: pd.Series) -> str:
    """Days that follow each other, bar a weekend, are given as a range."""
    days = dates.drop_duplicates()
    runs = days.groupby((days.diff().dt.days > 4).cumsum()).agg(["first", "last"]).itertuples(index=False)
    return listed(" to ".join(f"{day.day} {day:%b %Y}" for day in dict.fromkeys(run)) for run in runs)


def file_name(name: str) -> str:
    """A client need not see the consultant's folders."""
    return PureWindowsPath(name).name
