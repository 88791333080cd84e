"""Results in plain sentences, for the page and the terminal alike."""

from collections.abc import Iterable
from pathlib import PureWindowsPath

import pandas as pd

from hybrid.building.outputs import SPLIT
from hybrid.building.parameters import PARAMETERS
from hybrid.calibration.model_fit import ModelFit
from hybrid.calibration.operation import Source
from hybrid.scenarios.answers import Answer

NAMES = {
    "electricity": "electricity",
    "electricity_rest": "electricity without sub-metered loads",
    "lighting": "lighting",
    "equipment": "equipment",
    "hvac": "HVAC electricity",
    "gas": "gas",
    "hvac_in_use": "area in use (HVAC)",
    "occupancy": "occupancy",
}
USES = {"other_hvac_kwh": "Other HVAC", "other_gas_kwh": "Hot water and other gas"}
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
    model = "The calibrated model" if "after" in calibration.phases else "The model as it stands"
    if calibration.passes is None:
        return "The calibration cannot be judged: every meter went into the schedules, which leaves none to predict."
    if calibration.passes:
        judged = listed(NAMES[name] for name, meter in calibration.meters.items() if meter.checks)
        return f"{model} meets ASHRAE Guideline 14 for {judged}."
    failed = {
        name: [resolution for resolution, fit in meter.checks.items() if not fit.passes]
        for name, meter in calibration.meters.items()
    }
    misses = listed(f"{NAMES[name]} ({listed(resolutions)})" for name, resolutions in failed.items() if resolutions)
    met = [NAMES[name] for name, meter in calibration.meters.items() if meter.checks and not failed[name]]
    return f"{model} does not meet ASHRAE Guideline 14 for {misses}." + (f" It does for {listed(met)}." if met else "")


def effect(answer: Answer) -> str:
    change, usual = answer.change["electricity_kwh"], answer.usual["electricity_kwh"]
    if not round(change):
        return "does not change electricity use" + _gas_effect(answer)
    days = number(answer.applies.sum() / 24)
    verb = "raises" if change > 0 else "lowers"
    return (
        f"{verb} electricity use by {number(abs(change))} kWh ({percent_change(change, usual)}) over {days} days"
        + _gas_effect(answer)
    )


def _gas_effect(answer: Answer) -> str:
    change, usual = answer.change["gas_kwh"], answer.usual["gas_kwh"]
    notable = abs(change) > max(0.5, 0.005 * usual)
    return f", and {'raises' if change > 0 else 'lowers'} gas by {number(abs(change))} kWh" if notable else ""


def figure_name(figure: str, currency: str) -> str:
    named = {
        "peak_kw": "Peak, kW",
        "cost": f"Cost, {currency}" if currency else "Cost",
        "co2e_kg": "CO₂e, kg",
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
