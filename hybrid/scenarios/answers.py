"""Answers to scenarios and drivers files, against usual operation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from hybrid.calibration.stage import Calibration
from hybrid.core.notes import Note
from hybrid.inputs.weather.warming import warmed_hours
from hybrid.scenarios.files import Scenario, read_drivers
from hybrid.scenarios.intervals import Uncertainty
from hybrid.scenarios.operation import operation_of
from hybrid.scenarios.simulated import Pair, ScenarioSimulator
from hybrid.study.drivers import DRIVERS, replaced
from hybrid.study.tariffs import Accounts, totals
from hybrid.surrogate.stage import Training

RANGE_MARGIN = 0.15
"""Drivers further than this share outside their trained range are reported."""


@dataclass(frozen=True)
class Answer:
    """One scenario. Hourly tables cover the whole period; all else covers the hours in which it applies."""

    scenario: Scenario
    untrained: list[str]
    """What the predictor was not trained for. If there is any, the scenario and its baseline were simulated."""
    hourly: pd.DataFrame
    baseline: pd.DataFrame
    applies: pd.Series
    monthly: pd.DataFrame
    usual_monthly: pd.DataFrame
    interval: dict[str, tuple[float, float]]
    """90% intervals of the changes."""
    verified: dict[str, float] | None
    """The changes as EnergyPlus has them, if they were predicted and then verified."""
    history_only: pd.Series | None
    history_only_change_kwh: float | None
    extrapolated_share: float
    """Of its hours, those in months without readings."""
    notes: list[Note]

    @property
    def path(self) -> str:
        return "simulated" if self.untrained else "predictor"

    @cached_property
    def totals(self) -> dict[str, float]:
        return totals(self.monthly)

    @cached_property
    def usual(self) -> dict[str, float]:
        return totals(self.usual_monthly)

    @property
    def change(self) -> dict[str, float]:
        return _change(self.monthly, self.usual_monthly)


@dataclass(frozen=True)
class Forecaster:
    calibration: Calibration
    typical_days: pd.DataFrame
    training: Training
    accounts: Accounts
    simulator: ScenarioSimulator
    timezone: str

    @cached_property
    def usual(self) -> pd.DataFrame:
        return self.predict(self.calibration.operation)

    def predict(self, operation: pd.DataFrame, conditions: pd.DataFrame | None = None) -> pd.DataFrame:
        return self.training.predictor.predict(
            operation.join(self.calibration.conditions if conditions is None else conditions)
        )

    def answers(self, scenarios: Sequence[Scenario], *, verify: bool = False) -> list[Answer]:
        """All simulations that they need run as one batch."""
        cases = [(scenario, *self._operation(scenario)) for scenario in scenarios]
        wanted = [number for number, scenario in enumerate(scenarios) if verify or self._untrained(scenario)]
        pairs = dict(zip(wanted, self.simulator.pairs([cases[number][:2] for number in wanted]), strict=True))
        return [self._answer(*case, pairs.get(number)) for number, case in enumerate(cases)]

    def for_drivers(self, drivers: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
        """Energy in the drivers' hours. Operation before them, and in their gaps, is as usual."""
        return self.predict(replaced(self.calibration.operation, drivers)).loc[drivers.index], self._doubts(drivers)

    def hourly_interval(self, hourly: pd.DataFrame, answer: Answer | None = None) -> pd.DataFrame:
        """Of an answer's hours, or of others from the predictor."""
        simulated, baseline = bool(answer and answer.untrained), answer.baseline if answer else self.usual
        effects = [
            self.predict(replaced(self.calibration.operation, hourly[[name]])) - baseline
            for name in DRIVERS.values()
            if not simulated and not hourly[name].equals(baseline[name][hourly.index])
        ]
        errors = self._uncertainty.relative_errors(
            answer.scenario if answer else Scenario(), simulated=simulated, hourly=True
        )
        return self._uncertainty.hourly(hourly, [*effects, hourly - baseline - sum(effects)], errors)

    def _untrained(self, scenario: Scenario) -> list[str]:
        return scenario.untrained(self.training.predictor.ranges.get("warming_k", [0, 0]))

    def _operation(self, scenario: Scenario) -> tuple[pd.DataFrame, list[Note]]:
        drivers, notes = None, list[Note]()
        if scenario.drivers:
            drivers, notes = read_drivers(Path(scenario.drivers), self.timezone, self.calibration.readings.index)
            notes += self._doubts(drivers)
        return operation_of(scenario, self.calibration, self.typical_days, drivers), notes

    def _answer(self, scenario: Scenario, operation: pd.DataFrame, notes: list[Note], pair: Pair | None) -> Answer:
        conditions, untrained = self.calibration.conditions, self._untrained(scenario)
        applies = scenario.applies(conditions["date"])
        simulated = pair and self._corrected(pair, operation, applies)
        if pair and simulated and untrained:
            (hourly, baseline), notes = simulated, notes + pair.notes
        else:
            weather = (
                warmed_hours(conditions, scenario.warming).where(applies, conditions, axis=0)
                if any(scenario.warming)
                else None
            )
            hourly, baseline = self.predict(operation, weather), self.usual
        months, usual_months = (self.accounts.by_month(each[applies]) for each in (hourly, baseline))
        change = _change(months, usual_months)
        errors = self._uncertainty.relative_errors(scenario, simulated=bool(untrained))
        widths = self._uncertainty.half_widths((hourly - baseline)[applies], change, errors)
        alone = None if untrained or any(scenario.warming) else self._from_history(operation)
        return Answer(
            scenario=scenario,
            untrained=untrained,
            hourly=hourly,
            baseline=baseline,
            applies=applies,
            monthly=months,
            usual_monthly=usual_months,
            interval={name: (change[name] - width, change[name] + width) for name, width in widths.items()},
            verified=_change(*(self.accounts.by_month(each[applies]) for each in simulated))
            if simulated and not untrained
            else None,
            history_only=None if alone is None else alone[applies],
            history_only_change_kwh=None if alone is None else float((alone - self._usual_from_history)[applies].sum()),
            extrapolated_share=float(1 - self._in_metered_month[applies].mean()),
            notes=notes,
        )

    def _corrected(self, pair: Pair, operation: pd.DataFrame, applies: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
        """A scenario and its baseline, brought to the meters as the predictor's own surrogates are."""
        conditions, predictor = self.calibration.conditions, self.training.predictor
        baseline = predictor.correct(pair.baseline, self.calibration.operation.join(conditions))
        hourly = predictor.correct(pair.energy, operation.join(conditions.assign(**pair.weather)))
        return hourly.where(applies, baseline, axis=0), baseline

    def _doubts(self, drivers: pd.DataFrame) -> list[Note]:
        notes = []
        for name in DRIVERS.values():
            low, high = self.training.predictor.ranges[name]
            margin = RANGE_MARGIN * (high - low)
            if unlike := ((drivers[name] < low - margin) | (drivers[name] > high + margin)).sum():
                text = f"{name} is far outside its trained range, {low:.3g} to {high:.3g}, in {unlike} hours."
                notes.append(Note("drivers_out_of_range", text))
        days = self.calibration.conditions
        ever = (
            (self.calibration.operation["hvac_in_use"] > 0).groupby([days["day_type"], days["hour"]]).transform("any")
        )
        if unlike := ((drivers["hvac_in_use"] > 0) & ~ever[drivers.index]).sum():
            text = f"The plant runs in {unlike} hours at which it never did in training. Those are less sure."
            notes.append(Note("drivers_at_other_hours", text))
        if gaps := drivers.isna().any(axis=1).sum():
            notes.append(Note("drivers_filled", f"{gaps} hours lack a driver, and take it from usual operation."))
        return notes

    def _from_history(self, operation: pd.DataFrame) -> pd.Series | None:
        return self.training.predictor.predict_from_history(operation.join(self.calibration.conditions))

    @cached_property
    def _uncertainty(self) -> Uncertainty:
        return Uncertainty(self.calibration, self.training, self.accounts)

    @cached_property
    def _in_metered_month(self) -> pd.Series:
        read = self.calibration.readings.join(self.calibration.spread_bills).notna().any(axis=1)
        return read.resample("MS").transform("any")

    @cached_property
    def _usual_from_history(self) -> pd.Series | None:
        return self._from_history(self.calibration.operation)


def _change(months: pd.DataFrame, usual: pd.DataFrame) -> dict[str, float]:
    before = totals(usual)
    return {name: total - before[name] for name, total in totals(months).items()}
