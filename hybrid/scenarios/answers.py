"""Answers to scenarios and drivers files, against usual operation."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from hybrid.scenarios.untrained import REASONS, unlike_training
from hybrid.scenarios.usual import Case, UsualOperation
from hybrid.study.drivers import DRIVERS, replaced
from hybrid.study.tariffs import Accounts, totals
from hybrid.surrogate.stage import Training

Drivers = tuple[pd.DataFrame, list[Note]]
"""A drivers file, as `read_drivers` gives it."""


@dataclass(frozen=True)
class Answer:
    """One scenario. Hourly tables cover the whole period; all else covers the hours in which it applies."""

    scenario: Scenario
    untrained: list[str]
    """What the predictor was not trained for. If there is any, the change was simulated."""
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
class _Plan:
    scenario: Scenario
    operation: pd.DataFrame
    untrained: list[str]
    notes: list[Note]


@dataclass(frozen=True)
class Forecaster:
    calibration: Calibration
    typical_days: pd.DataFrame
    training: Training
    accounts: Accounts
    simulator: ScenarioSimulator
    timezone: str

    @property
    def usual(self) -> pd.DataFrame:
        return self._usual.energy

    def predict(self, operation: pd.DataFrame) -> pd.DataFrame:
        """The predictor's hourly energy for operation over the whole period."""
        return self._usual.predicted(operation).hourly

    def predict_each(self, operations: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        return (case.hourly for case in self._usual.each_predicted(operations))

    def by_month(self, energy: pd.DataFrame) -> pd.DataFrame:
        """The accounts of some or all hours of an answer, with peaks as the meter would read them."""
        return self.accounts.by_month(energy, self._usual.demand.imported(energy))

    def answers(
        self, scenarios: Sequence[Scenario], *, verify: bool = False, drivers: Mapping[str, Drivers] | None = None
    ) -> list[Answer]:
        """All simulations that they need run as one batch.

        `drivers` has files that are read already, by `Scenario.drivers`. Others are read here.
        """
        plans = [self._plan(scenario, self._drivers(scenario, drivers or {})) for scenario in scenarios]
        wanted = {number: plan for number, plan in enumerate(plans) if verify or plan.untrained}
        runs = self.simulator.pairs([(plan.scenario, plan.operation) for plan in wanted.values()])
        pairs = dict(zip(wanted, runs, strict=True))
        return [self._answer(plan, pairs.get(number)) for number, plan in enumerate(plans)]

    def for_drivers(self, drivers: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
        """Energy in the drivers' hours. Operation before them, and in their gaps, is as usual."""
        plan = self._plan(Scenario(name="drivers"), (drivers, []))
        hours = plan.operation.index.to_series()
        applies = hours.between(drivers.index.min(), drivers.index.max())
        if plan.untrained:
            (pair,) = self.simulator.pairs([(plan.scenario, plan.operation)])
            case = self._usual.changed(pair.energy, pair.baseline, plan.operation, applies)
        else:
            case = self._usual.predicted(plan.operation, applies)
        return case.hourly.loc[drivers.index], plan.notes

    def hourly_interval(self, hourly: pd.DataFrame, answer: Answer | None = None) -> pd.DataFrame:
        """Of an answer's hours, or of those of usual operation or of drivers."""
        scenario, baseline = (answer.scenario, answer.baseline) if answer else (Scenario(), self.usual)
        effects = [
            self.predict(replaced(self.calibration.operation, self._usual.as_modelled(hourly[[name]]))) - baseline
            for name in DRIVERS.values()
            if not hourly[name].equals(baseline[name][hourly.index])
        ]
        # What the surrogates miss in single hours is mostly plant that cycles, which a run cannot foresee either.
        errors = self._uncertainty.relative_errors(scenario, simulated=False, hourly=True)
        # A predictor of format 3 was fitted to all readings.
        readings = self.calibration.readings if self.training.predictor.predicts_scenarios else self._usual.readings
        return self._uncertainty.hourly(hourly, [*effects, hourly - baseline - sum(effects)], errors, readings)

    def _drivers(self, scenario: Scenario, read: Mapping[str, Drivers]) -> Drivers | None:
        if not scenario.drivers:
            return None
        hours = self.calibration.readings.index
        return read.get(scenario.drivers) or read_drivers(Path(scenario.drivers), self.timezone, hours)

    def _plan(self, scenario: Scenario, drivers: Drivers | None) -> _Plan:
        ranges, notes = self.training.predictor.ranges, list[Note]()
        operation = operation_of(
            scenario, self.calibration, self.typical_days, self._usual.as_modelled(drivers[0]) if drivers else None
        )
        unlike = unlike_training(operation, self.calibration, ranges)
        if drivers:
            notes = drivers[1] + unlike
            if gaps := drivers[0].isna().any(axis=1).sum():
                notes.append(Note("drivers_filled", f"{gaps} hours lack a driver, and take it from usual operation."))
        untrained = [*scenario.untrained(ranges.get("warming_k", [0, 0])), *(REASONS[note.name] for note in unlike)]
        return _Plan(scenario, operation, list(dict.fromkeys(untrained)), notes)

    def _answer(self, plan: _Plan, pair: Pair | None) -> Answer:
        scenario, conditions = plan.scenario, self.calibration.conditions
        applies, warmed = scenario.applies(conditions["date"]), any(scenario.warming)
        simulated = pair and self._usual.changed(pair.energy, pair.baseline, plan.operation, applies)
        if pair and simulated and plan.untrained:
            case, notes, verified = simulated, plan.notes + pair.notes, None
        else:
            weather = warmed_hours(conditions, scenario.warming).where(applies, conditions, axis=0) if warmed else None
            case, notes = self._usual.predicted(plan.operation, applies, weather), plan.notes
            verified = _change(*self._months(simulated, applies)) if simulated else None
        self.accounts.check_new_fuels(scenario.name, case.hourly, case.baseline)
        months, usual_months = self._months(case, applies)
        errors = self._uncertainty.relative_errors(scenario, simulated=bool(plan.untrained))
        interval = self._uncertainty.of_changes(
            case.hourly[applies], case.baseline[applies], _change(months, usual_months), totals(usual_months), errors
        )
        alone = None if plan.untrained or warmed else self._from_history(plan.operation)
        return Answer(
            scenario=scenario,
            untrained=plan.untrained,
            hourly=case.hourly,
            baseline=case.baseline,
            applies=applies,
            monthly=months,
            usual_monthly=usual_months,
            interval=interval,
            verified=verified,
            history_only=None if alone is None else alone[applies],
            history_only_change_kwh=None if alone is None else float((alone - self._usual_from_history)[applies].sum()),
            extrapolated_share=float(1 - self._in_metered_month[applies].mean()),
            notes=notes,
        )

    def _months(self, case: Case, applies: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
        return self.by_month(case.hourly[applies]), self.by_month(case.baseline[applies])

    def _from_history(self, operation: pd.DataFrame) -> pd.Series | None:
        return self.training.predictor.predict_from_history(operation.join(self.calibration.conditions))

    @cached_property
    def _usual(self) -> UsualOperation:
        return UsualOperation(self.calibration, self.training.predictor)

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
