"""A model against the meters: what a check and a calibration both report."""

import datetime as dt
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from hybrid.building.outputs import unmet_hours
from hybrid.building.survey import Survey
from hybrid.calibration.diagnosis import Finding, diagnose
from hybrid.calibration.verdict import MeterFit, billed, judge
from hybrid.core.notes import Note
from hybrid.inputs.meters.coverage import Coverage, coverage
from hybrid.simulation.output import Output
from hybrid.study.billing import spread
from hybrid.study.held_out import week_folds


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
        return judge(self.readings, self.billed, self.phases, self.folds)

    @cached_property
    def billed(self) -> dict[str, pd.DataFrame]:
        return billed(self.bills, self.readings, self.phases, self.conditions["dry_bulb_c"], self.held_out_from)

    @cached_property
    def spread_bills(self) -> pd.DataFrame:
        """The bills as hourly energy, in the model's shape."""
        columns = {use: spread(own, self.simulated[use]) for use, own in self.bills.groupby("use")}
        return pd.DataFrame(columns, self.simulated.index)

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
        """Whether all that the model had to predict meets Guideline 14; None if that is nothing."""
        checks = [fit.passes for meter in self.meters.values() for fit in meter.checks.values()]
        return all(checks) if checks else None
