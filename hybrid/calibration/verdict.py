"""Guideline 14 figures for each meter, and a verdict that rests only on what the model had to predict."""

import datetime as dt
from dataclasses import dataclass, replace

import pandas as pd

from hybrid.core.columns import ENERGY, EXPORT, GENERATION, IMPORT
from hybrid.core.metrics import LIMITS, Fit, fit_of, guideline14, paired
from hybrid.study.billing import over_bills
from hybrid.study.held_out import HELD_OUT, fitting_bills

LOAD_METERS = ("lighting_kwh", "equipment_kwh")
REST = "electricity_rest_kwh"
LEAST_MONTHS = 6
"""For a monthly figure, of months or of bills. With fewer, dividing by n - 1 inflates NMBE by over a fifth."""


@dataclass(frozen=True)
class Total:
    """A meter's sum against the model's, over the same hours."""

    measured_kwh: float
    simulated_kwh: float
    error: float
    """In percent of the meter's sum. As with NMBE, it is negative where the model uses too much."""
    passes: bool
    """Whether it is within the limit of monthly NMBE."""


@dataclass(frozen=True)
class MeterFit:
    before: dict[str, Fit]
    after: dict[str, Fit]
    """Empty for a model that was only checked."""
    held_out: dict[str, Fit]
    predicted: bool
    """False if all or part of this meter went into the schedules, which then match it by construction."""
    total: Total | None = None
    """Only for a meter that counts, but is too short for any Guideline 14 figure."""

    @property
    def checks(self) -> dict[str, Fit]:
        """The figures that count: after calibration, its months and what was held out; without, all readings."""
        found = {
            "monthly": self.after.get("monthly"),
            "hourly": self.held_out.get("hourly"),
            "held-out bills": self.held_out.get("monthly"),
        }
        counted = found if self.after else self.before
        return {resolution: fit for resolution, fit in counted.items() if fit and self.predicted}


def comparable(energy: pd.DataFrame, readings: pd.DataFrame) -> pd.DataFrame:
    """The metered columns of `energy`, and the electricity that is left without the sub-metered loads."""
    table = energy[[name for name in (*ENERGY, IMPORT, EXPORT) if name in readings]]
    loads = [name for name in LOAD_METERS if name in readings]
    if loads and "electricity_kwh" in readings:
        table[REST] = table["electricity_kwh"] - table[loads].sum(axis=1, skipna=False)
    return table


def is_predicted(name: str, measured: pd.DataFrame) -> bool:
    """Export is left out, as it says more of the generators than of the building."""
    return name not in (*LOAD_METERS, EXPORT) and not (name in ("electricity_kwh", IMPORT) and REST in measured)


def predicted_meters(readings: pd.DataFrame, simulated: pd.DataFrame) -> dict[str, tuple[pd.Series, pd.Series]]:
    """The measured and the simulated hours of each meter that the model had to predict."""
    measured, simulated = comparable(readings, readings), comparable(simulated, readings)
    return {name: (measured[name], simulated[name]) for name in measured if is_predicted(name, measured)}


def billed(
    bills: pd.DataFrame,
    readings: pd.DataFrame,
    phases: dict[str, pd.DataFrame],
    dry_bulb: pd.Series,
    held_out_from: dt.date | None,
) -> dict[str, pd.DataFrame]:
    """For each billed use, a row per bill: its `hours`, mean `dry_bulb_c`, whether it is `held_out`, and its energy
    as `measured`, in each phase, and as `simulated`, which is the last phase."""
    tables = {}
    loads = [name for name in LOAD_METERS if name in readings]
    models = phases | {"simulated": list(phases.values())[-1]}
    for use, own in bills[bills["use"] != GENERATION].groupby("use"):
        facts = own.assign(
            hours=24 * ((own["end"] - own["start"]).dt.days + 1),
            held_out=~own.index.isin(fitting_bills(own, held_out_from).index),
        ).set_index("end")[["hours", "held_out"]]
        facts["dry_bulb_c"] = over_bills(dry_bulb, own) / facts["hours"]
        sums = pd.DataFrame({name: over_bills(kwh[use], own) for name, kwh in models.items()})
        sums["measured"] = own["kwh"].array
        tables[use] = sums.join(facts)
        if use == "electricity_kwh" and loads and "after" in phases:
            known = pd.DataFrame({name: over_bills(kwh[loads].sum(axis=1), own) for name, kwh in models.items()})
            tables[REST] = (sums - known.assign(measured=known["after"])).join(facts)
    return tables


def judge(
    readings: pd.DataFrame,
    bills: dict[str, pd.DataFrame],
    phases: dict[str, pd.DataFrame],
    folds: pd.Series,
    *,
    own_use_is_metered: bool = True,
) -> dict[str, MeterFit]:
    """`bills` are as `billed` gives them. A model that was only checked had to predict every meter.

    Of own use and import, the verdict takes own use if it is metered, and otherwise import.
    """
    calibrated = "after" in phases
    measured = comparable(readings, readings)
    models = {phase: comparable(table, readings) for phase, table in phases.items()}
    meters = {}
    uncounted = (EXPORT, IMPORT) if own_use_is_metered else (EXPORT,)
    for name, metered in measured.items():
        fits = {
            phase: _defined(
                hourly=guideline14(metered, model[name], "hourly"), monthly=guideline14(metered, model[name], "monthly")
            )
            for phase, model in models.items()
        }
        predicted = name not in uncounted and (not calibrated or is_predicted(name, measured))
        held_out = guideline14(metered[folds == HELD_OUT], list(models.values())[-1][name], "hourly")
        if (calibrated or name != REST) and (own_use_is_metered or name != "electricity_kwh"):
            held = _defined(hourly=None if calibrated and name in LOAD_METERS else held_out)
            meter = MeterFit(fits["before"], fits.get("after", {}), held, predicted)
            meters[name] = _with_total(meter, paired(metered, list(models.values())[-1][name]))
    for name, table in bills.items():
        fits = {phase: _defined(monthly=fit_of(table.assign(simulated=table[phase]), "monthly")) for phase in phases}
        held = _defined(monthly=fit_of(table[table["held_out"]], "monthly"))
        predicted = name not in uncounted and (name != "electricity_kwh" or REST not in bills)
        meters[name] = _with_total(MeterFit(fits["before"], fits.get("after", {}), held, predicted), table)
    return {name.removesuffix("_kwh"): meter for name, meter in meters.items()}


def _with_total(meter: MeterFit, pairs: pd.DataFrame) -> MeterFit:
    measured, simulated = float(pairs["measured"].sum()), float(pairs["simulated"].sum())
    if meter.checks or not meter.predicted or measured <= 0:
        return meter
    error = 100 * (measured - simulated) / measured
    nmbe_limit, _ = LIMITS["monthly"]
    return replace(meter, total=Total(measured, simulated, error, abs(error) <= nmbe_limit))


def _defined(**fits: Fit | None) -> dict[str, Fit]:
    return {
        resolution: fit
        for resolution, fit in fits.items()
        if fit and (resolution != "monthly" or fit.n >= LEAST_MONTHS)
    }
