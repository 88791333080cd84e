"""A model against the meters: what a check and a calibration both report."""

import datetime as dt
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from hybrid.building.outputs import unmet_hours
from hybrid.building.survey import Survey
from hybrid.calibration.diagnosis import Finding, diagnose
from hybrid.calibration.verdict import MeterFit, Total, billed, comparable, judge
from hybrid.core.columns import ALWAYS, ENERGY, EXPORT, GENERATION, GRID, IMPORT, fuels_in, with_grid
from hybrid.core.fuels import ELECTRICITY, FUELS, THERMAL_FUELS
from hybrid.core.notes import Note
from hybrid.inputs.meters.coverage import Coverage, coverage
from hybrid.simulation.output import Output
from hybrid.study.billing import spread
from hybrid.study.held_out import week_folds

HOURS_PER_MONTH = 730


@dataclass(frozen=True)
class Health:
    """What EnergyPlus said of a run."""

    unmet_hours: dict[str, float]
    """Occupied hours in which some zone missed its heating or its cooling set point."""
    warnings: dict[str, int]
    """The first of each kind, with their count."""
    severe: list[str]

    @classmethod
    def of(cls, run: Output) -> "Health":
        # Every end use is asked for, whether or not the model has it.
        warnings = {text: n for text, n in run.warnings.items() if not text.startswith("Output:Meter: invalid Key")}
        return cls(unmet_hours(run.hourly), warnings, run.severe)


@dataclass(frozen=True, kw_only=True)
class ModelFit(ABC):
    """Tables other than `bills` have a row for every hour of the period, in local standard time."""

    readings: pd.DataFrame
    bills: pd.DataFrame
    before: pd.DataFrame
    """Energy of the model as it stands."""
    conditions: pd.DataFrame
    """Weather, and the civil `date`, `hour` and `day_type`."""
    typical_weather: pd.DataFrame
    """Empty if the weather is itself a typical year, or there is none to compare it with."""
    typical_place: str
    survey: Survey
    simulations: int
    energyplus: str
    notes: list[Note]
    held_out_from: dt.date | None = None
    floor_area_m2: float | None = None
    end_uses: dict[str, dict[str, float]] = field(default_factory=dict)
    """The period's kWh by use, `before` and `after`."""
    health: dict[str, Health] = field(default_factory=dict)
    """Likewise `before` and `after`."""
    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file that it rests on."""
    generation: pd.Series | None = None
    """In every hour: the meter's, or else the model's. None if the building makes no electricity."""
    own_use_is_metered: bool = True
    """False if `electricity_kwh` among the readings was worked out from import. Import is then what is judged."""

    @property
    @abstractmethod
    def phases(self) -> dict[str, pd.DataFrame]:
        """The models that are compared with the meters. The last is the one that is judged."""

    @property
    def simulated(self) -> pd.DataFrame:
        return list(self.phases.values())[-1]

    @cached_property
    def folds(self) -> pd.Series:
        return week_folds(self.readings, self.held_out_from)

    @cached_property
    def meters(self) -> dict[str, MeterFit]:
        return judge(self.readings, self.billed, self.phases, self.folds, own_use_is_metered=self.own_use_is_metered)

    @cached_property
    def billed(self) -> dict[str, pd.DataFrame]:
        return billed(self.bills, self.readings, self.phases, self.conditions["dry_bulb_c"], self.held_out_from)

    @cached_property
    def spread_bills(self) -> pd.DataFrame:
        """The bills as hourly energy in the model's shape, with those of import as the building's own use."""
        model = self.simulated
        table = pd.DataFrame({use: spread(own, model[use]) for use, own in self.bills.groupby("use")}, model.index)
        if IMPORT in table and "electricity_kwh" not in {*table, *self.readings}:
            exported = table.get(EXPORT, model[EXPORT]).fillna(model[EXPORT])
            table["electricity_kwh"] = (table[IMPORT] + model[GENERATION] - exported).clip(lower=0)
        return table.drop(columns=list(GRID), errors="ignore")

    @cached_property
    def months(self) -> float:
        """The time that the meters with a verdict cover: the least of any one of them."""
        hours = {name: table["hours"].sum() for name, table in self.billed.items()}
        hours |= comparable(self.readings, self.readings).count().to_dict()
        covered = (hours[f"{name}_kwh"] for name, meter in self.meters.items() if meter.checks)
        return round(float(min(covered, default=0)) / HOURS_PER_MONTH, 1)

    @cached_property
    def too_short(self) -> dict[str, Total]:
        """The meters that are too short for a Guideline 14 figure, each with its total."""
        return {name: meter.total for name, meter in self.meters.items() if meter.total}

    @cached_property
    def unchecked(self) -> list[str]:
        """The fuels that the model uses, and that no meter tests."""
        checked = {name for name, meter in self.meters.items() if meter.checks or meter.total}
        if checked - {fuel.name for fuel in THERMAL_FUELS.values()}:
            checked.add(ELECTRICITY.name)
        used = (FUELS[column].name for column in fuels_in(self.simulated) if self.simulated[column].sum() >= 0.5)
        return [name for name in used if name not in checked]

    @cached_property
    def coverage(self) -> dict[str, Coverage]:
        return {name: coverage(hourly) for name, hourly in self.readings.items()}

    @cached_property
    def findings(self) -> list[Finding]:
        """Where each meter that fails goes wrong."""
        failing = [name for name, meter in self.meters.items() if not all(fit.passes for fit in meter.checks.values())]
        return diagnose(failing, self.readings, self.billed, self.simulated, self.conditions)

    @property
    def passes(self) -> bool | None:
        """Whether all that the model had to predict meets Guideline 14; None if that is nothing.

        The total of a meter that is too short can fail a model, but cannot pass one.
        """
        if not all(total.passes for total in self.too_short.values()):
            return False
        checks = [fit.passes for meter in self.meters.values() for fit in meter.checks.values()]
        return all(checks) if checks else None


def in_columns(energy: pd.DataFrame, wanted: Iterable[str], generation: pd.Series | None) -> pd.DataFrame:
    """A run's energy with a column for each wanted fuel that it does not use, and with this generation."""
    names = {*ALWAYS, *energy, *wanted}
    return with_grid(energy.reindex(columns=[name for name in ENERGY if name in names], fill_value=0.0), generation)
