"""Guideline 14 figures for each meter, and a verdict that rests only on what the model had to predict."""

from dataclasses import dataclass
from statistics import fmean

import pandas as pd

from hybrid.calibration.bills import fitting_bills, over_bills
from hybrid.inputs.meters.layout import ENERGY
from hybrid.metrics import Fit, fit_of, guideline14, paired

SUB_METERS = ("lighting_kwh", "equipment_kwh")
REST = "electricity_rest_kwh"


@dataclass(frozen=True)
class MeterFit:
    before: dict[str, Fit]
    after: dict[str, Fit]
    held_out: dict[str, Fit]
    predicted: bool
    """False if all or part of this meter went into the schedules, which then match it by construction."""

    @property
    def checks(self) -> dict[str, Fit]:
        """The figures that count: months after calibration, and hours or bills that were held out."""
        found = {
            "monthly": self.after.get("monthly"),
            "hourly": self.held_out.get("hourly"),
            "held-out bills": self.held_out.get("monthly"),
        }
        return {resolution: fit for resolution, fit in found.items() if fit and self.predicted}


def comparable(energy: pd.DataFrame, readings: pd.DataFrame) -> pd.DataFrame:
    """The metered columns of `energy`, and the electricity that is left without the sub-metered loads."""
    table = energy[[name for name in ENERGY if name in readings]]
    loads = [name for name in SUB_METERS if name in readings]
    if loads and "electricity_kwh" in readings:
        table[REST] = table["electricity_kwh"] - table[loads].sum(axis=1, skipna=False)
    return table


def is_predicted(name: str, measured: pd.DataFrame) -> bool:
    return name not in SUB_METERS and not (name == "electricity_kwh" and REST in measured)


def predicted_meters(readings: pd.DataFrame, simulated: pd.DataFrame) -> dict[str, tuple[pd.Series, pd.Series]]:
    """The measured and the simulated hours of each meter that the model had to predict."""
    measured, simulated = comparable(readings, readings), comparable(simulated, readings)
    return {name: (measured[name], simulated[name]) for name in measured if is_predicted(name, measured)}


def judge(
    readings: pd.DataFrame, before: pd.DataFrame, after: pd.DataFrame, held_out: pd.Series
) -> dict[str, MeterFit]:
    measured, before, after = (comparable(table, readings) for table in (readings, before, after))

    def fits(metered: pd.Series, simulated: pd.Series, *, monthly: bool = True) -> dict[str, Fit]:
        found = {
            "hourly": guideline14(metered, simulated, "hourly"),
            "monthly": guideline14(metered, simulated, "monthly") if monthly else None,
        }
        return {resolution: fit for resolution, fit in found.items() if fit}

    return {
        name.removesuffix("_kwh"): MeterFit(
            before=fits(metered, before[name]),
            after=fits(metered, after[name]),
            held_out={} if name in SUB_METERS else fits(metered[held_out], after[name], monthly=False),
            predicted=is_predicted(name, measured),
        )
        for name, metered in measured.items()
    }


def billed(
    bills: pd.DataFrame, readings: pd.DataFrame, before: pd.DataFrame, after: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """For each billed use, a row per bill with its `measured`, `before` and `after` energy."""
    tables = {}
    loads = [name for name in SUB_METERS if name in readings]
    for use, own in bills.groupby("use"):
        sums = {name: over_bills(kwh[use], own) for name, kwh in (("before", before), ("after", after))}
        tables[use] = pd.DataFrame({"measured": own["kwh"].set_axis(own["end"]), **sums})
        if use == "electricity_kwh" and loads:
            old, new = (over_bills(kwh[loads].sum(axis=1), own) for kwh in (before, after))
            tables[REST] = tables[use] - pd.DataFrame({"measured": new, "before": old, "after": new})
    return tables


def judge_bills(tables: dict[str, pd.DataFrame]) -> dict[str, MeterFit]:
    def fits(table: pd.DataFrame, phase: str) -> dict[str, Fit]:
        fit = fit_of(table.rename(columns={phase: "simulated"}), "monthly")
        return {"monthly": fit} if fit else {}

    return {
        name.removesuffix("_kwh"): MeterFit(
            before=fits(table, "before"),
            after=fits(table, "after"),
            held_out=fits(table.iloc[len(fitting_bills(table)) :], "after"),
            predicted=not (name == "electricity_kwh" and REST in tables),
        )
        for name, table in tables.items()
    }


def shape_misfit(readings: pd.DataFrame, simulated: pd.DataFrame) -> float:
    """One figure to choose between models: the mean of the predicted meters' hourly CV(RMSE).

    Totals are matched first. A wrong efficiency must not decide for whichever model happens to offset it.
    """
    pairs = (paired(*hours).T.to_numpy() for hours in predicted_meters(readings, simulated).values())
    fits = [guideline14(pd.Series(m), pd.Series(s * m.sum() / (s.sum() or 1)), "hourly") for m, s in pairs]
    return fmean([fit.cv_rmse for fit in fits if fit] or [0])
