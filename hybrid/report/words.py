"""Results in plain sentences, for the page and the terminal alike."""

from collections.abc import Iterable

from hybrid.calibration.operation import Source
from hybrid.calibration.stage import Calibration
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


def verdict(calibration: Calibration) -> str:
    if calibration.passes is None:
        return "The calibration cannot be judged: every meter went into the schedules, which leaves none to predict."
    if calibration.passes:
        judged = listed(NAMES[name] for name, meter in calibration.meters.items() if meter.checks)
        return f"The calibrated model meets ASHRAE Guideline 14 for {judged}."
    failed = {
        name: [resolution for resolution, fit in meter.checks.items() if not fit.passes]
        for name, meter in calibration.meters.items()
    }
    misses = listed(f"{NAMES[name]} ({listed(resolutions)})" for name, resolutions in failed.items() if resolutions)
    return f"The calibrated model does not meet ASHRAE Guideline 14 for {misses}."


def effect(answer: Answer) -> str:
    change, usual = answer.change["electricity_kwh"], answer.usual["electricity_kwh"]
    if not round(change):
        return "does not change electricity use"
    days = number(answer.applies.sum() / 24)
    verb = "raises" if change > 0 else "lowers"
    return f"{verb} electricity use by {number(abs(change))} kWh ({percent_change(change, usual)}) over {days} days"


def origin(source: Source) -> str:
    if source.meter is None:
        return "Assumed: the shape of the model's own schedule"
    if source.kind == "metered":
        return "Metered hour by hour; typical days fill the gaps"
    return f"Inferred from the readings of {name_of(source.meter)}"
