"""Scenarios that the predictor was not trained for, run in EnergyPlus with the calibrated model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hybrid.building import sweep
from hybrid.building.driven import DrivenModel
from hybrid.building.fields import Value, factor_in
from hybrid.building.model import Model
from hybrid.building.outputs import split_uses
from hybrid.building.parameters import COOLING, HEATING, PARAMETERS
from hybrid.building.sizes import Sizes, freeze, moved
from hybrid.calibration.stage import Calibration
from hybrid.core.errors import InputError, some
from hybrid.core.notes import Note
from hybrid.inputs.weather.epw import Weather
from hybrid.inputs.weather.warming import warmed
from hybrid.scenarios.files import SETPOINTS, Scenario
from hybrid.simulation.batch import Batch
from hybrid.simulation.output import Output
from hybrid.simulation.run import Job
from hybrid.study.site import Site

LABEL = "Simulated scenarios"
BASELINE = Scenario(name="baseline")
FROM_THE_START = ("envelope_conductance", "plant_size")
"""Factors that are joined to their calibrated values before the model is built. Which layers are insulation is
read from the model as the user gave it, and the plant is sized before its sizes are fixed."""
ABOVE_INSTALLED = 1.001


@dataclass(frozen=True)
class Pair:
    """A scenario and its baseline, as the same model has them."""

    energy: pd.DataFrame
    baseline: pd.DataFrame
    notes: list[Note]


@dataclass(frozen=True)
class _Case:
    scenario: Scenario
    operation: pd.DataFrame
    weather: Weather
    installed_kw: dict[str, float]
    fixed: bool
    """Whether the plant's sizes have to be fixed, as EnergyPlus would otherwise size it for the changed building."""

    @property
    def plant_size(self) -> float:
        return float(self.scenario.retrofit.get("plant_size", 1))


@dataclass(frozen=True)
class ScenarioSimulator:
    site: Callable[[], Site]
    """Called only when a scenario needs it, as a study's files are slow to read."""
    calibration: Calibration
    batch: Batch

    def pairs(self, cases: list[tuple[Scenario, pd.DataFrame]]) -> list[Pair]:
        """For each scenario with its operation.

        The baseline is simulated too, as another release may have built the model of a stored calibration. Where
        it is the same model, it is in the cache. It also gives the sizes for the cases whose plant is fixed.
        """
        if not cases:
            return []
        for scenario, _ in cases:
            check_retrofit(scenario, self.site().fitted_model)
        planned = [self._case(scenario, operation) for scenario, operation in cases]
        free, fixed = ([case for case in planned if case.fixed is wanted] for wanted in (False, True))
        usual = self._case(BASELINE, self.calibration.operation)
        plants = {1.0: usual} | {
            case.plant_size: replace(
                usual, scenario=Scenario(name=case.scenario.name, retrofit={"plant_size": case.plant_size})
            )
            for case in fixed
            if case.plant_size != 1
        }
        first = self._run([(case, None) for case in (*plants.values(), *free)])
        sizes = {factor: run.sizes() for factor, run in zip(plants, first, strict=False)}
        second = self._run([(case, sizes[case.plant_size]) for case in (usual, *fixed)]) if fixed else []
        free_runs, fixed_runs = iter(first[len(plants) :]), iter(second[1:])
        return [
            self._pair(case, next(fixed_runs), second[0], sizes[case.plant_size])
            if case.fixed
            else self._pair(case, next(free_runs), first[0], sizes[1])
            for case in planned
        ]

    def _case(self, scenario: Scenario, operation: pd.DataFrame) -> _Case:
        site, own_kw = self.site(), self.calibration.wiring.installed_kw
        weather = site.other_weather(scenario.weather) if scenario.weather else site.weather
        weather = warmed(weather, scenario.warming) if any(scenario.warming) else weather
        # A schedule stops at the installed power, so loads above it need more of that.
        more_kw = {
            load: peak_kw
            for load, kw in own_kw.items()
            if (peak_kw := float(operation[f"{load}_kwh"].max()))
            > ABOVE_INSTALLED * max(kw, self.calibration.operation[f"{load}_kwh"].max())
        }
        fixed = bool(scenario.retrofit or scenario.weather or any(scenario.warming) or more_kw)
        return _Case(scenario, operation, weather, own_kw | more_kw, fixed)

    def _run(self, plans: list[tuple[_Case, Sizes | None]]) -> list[Output]:
        return list(self.batch.run((self._job(*plan) for plan in plans), count=len(plans), label=LABEL))

    def _job(self, case: _Case, sizes: Sizes | None) -> Job:
        # With the reports that calibration asks for, so that the baseline is the very run that it ended on.
        text = self._driven(case, sizes).text(case.operation, detailed=True)
        return self.site().job(f"scenario {case.scenario.name}", text, case.weather)

    def _driven(self, case: _Case, sizes: Sizes | None) -> DrivenModel:
        changes, tuning = dict(case.scenario.retrofit), dict(self.calibration.wiring.tuning)
        shifts = {name: shift for name in SETPOINTS if (shift := float(changes.pop(name, 0)))}
        factors = {name: factor for name in FROM_THE_START if (factor := float(changes.pop(name, 1))) != 1}
        tuning |= {name: tuning.get(name, 0) + shift for name, shift in shifts.items()}
        tuning |= {name: tuning.get(name, 1) * factor for name, factor in factors.items()}
        wiring = replace(self.calibration.wiring, tuning=tuning, installed_kw=case.installed_kw)
        with _about(case.scenario):
            driven = replace(self.calibration, wiring=wiring).driven_model(self.site(), case.weather)
            for name in shifts:
                if not driven.has_role(role := name.removesuffix("_setpoint")):
                    raise InputError(f"{name} has nothing to move, as the model has no {role} thermostat.")
            if driven.heats_above_cooling(tuning):
                raise InputError("its heating set point would be above its cooling set point.")
            if sizes:
                freeze(driven.model, sizes)
            sweep.apply(driven.model, changes)
        return driven

    def _pair(self, case: _Case, run: Output, baseline: Output, sizes: Sizes) -> Pair:
        energy, usual = (self.calibration.energy_of(each) for each in (run, baseline))
        notes = [*(case.weather.notes if case.scenario.weather else ()), *_resized(sizes, run.sizes())]
        if len(run.severe) > len(baseline.severe):
            first = next(error for error in run.severe if error not in baseline.severe)
            notes.append(Note("severe_errors", f"EnergyPlus gave a severe error that its baseline lacks: {first}"))
        if energy.columns.equals(usual.columns) and np.allclose(energy, usual, rtol=1e-9, atol=0):
            with _about(case.scenario):
                notes += _without_effect(case.scenario, split_uses(baseline.hourly, self.site().hours))
        return Pair(energy, usual, notes)


def check_retrofit(scenario: Scenario, model: Model) -> None:
    """All that can be known of it without a calibration or a run."""
    with _about(scenario):
        sweep.check_changes(model, {name: value for name, value in scenario.retrofit.items() if name not in SETPOINTS})


@contextmanager
def _about(scenario: Scenario) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f'The scenario "{scenario.name}": {error}') from None


def _without_effect(scenario: Scenario, uses: pd.DataFrame) -> list[Note]:
    """For a run that equals its baseline. That is an answer only if the plant that a retrofit acts on never ran."""
    names = [name for name, value in scenario.retrofit.items() if not _is_no_change(name, value)]
    if not names:
        return []
    if lost := [name for name in names if uses.filter(items=_acts_on(name)).any(axis=None)]:
        raise InputError(
            f"{some(lost)} left the simulation exactly as it was, so no saving can be stated. Check that the value "
            "is new, that the model uses these fields in the study's period, and that no control overrides them."
        )
    text = f"{some(names)} changes nothing, as the plant that it acts on never runs in the study's period."
    return [Note("retrofit_idle", text)]


def _is_no_change(name: str, value: Value) -> bool:
    return value == PARAMETERS[name].centre if name in PARAMETERS else factor_in(value) == 1


def _acts_on(name: str) -> tuple[str, ...]:
    parameter = PARAMETERS.get(name)
    return (parameter and (parameter.needs or parameter.scales)) or (*HEATING, *COOLING)


def _resized(before: Sizes, after: Sizes) -> list[Note]:
    """For a size that `freeze` could not match to a field."""
    if not (changes := moved(before, after)):
        return []
    name = max(changes, key=lambda each: abs(changes[each]))
    text = f"EnergyPlus resized {name} by {changes[name]:+.0%}. State that size in the model to keep it."
    return [Note("plant_resized", text)]
