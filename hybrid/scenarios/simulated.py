"""Scenarios that the predictor was not trained for, run in EnergyPlus with the calibrated model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import starmap

import pandas as pd

from hybrid.building import sweep
from hybrid.building.driven import DrivenModel
from hybrid.building.outputs import end_uses
from hybrid.building.sizes import freeze
from hybrid.calibration.stage import Calibration
from hybrid.core.errors import InputError
from hybrid.core.notes import Note
from hybrid.inputs.weather.epw import Weather
from hybrid.inputs.weather.warming import warmed
from hybrid.scenarios.files import SETPOINTS, Scenario
from hybrid.simulation.batch import Batch
from hybrid.simulation.output import Output
from hybrid.simulation.run import Job
from hybrid.study.site import Site

RESIZED = 0.01


@dataclass(frozen=True)
class Pair:
    """A scenario and its baseline, as the same model has them, and the scenario's weather."""

    energy: pd.DataFrame
    baseline: pd.DataFrame
    weather: pd.DataFrame
    notes: list[Note]


@dataclass(frozen=True)
class ScenarioSimulator:
    site: Callable[[], Site]
    """Called only when a scenario needs it, as a study's files are slow to read."""
    calibration: Calibration
    batch: Batch

    def pairs(self, cases: list[tuple[Scenario, pd.DataFrame]]) -> list[Pair]:
        """For each scenario with its operation. A retrofit and its baseline both have the plant's sizes fixed."""
        if not cases:
            return []
        site, calibration = self.site(), self.calibration
        weathers = [self._weather(scenario) for scenario, _ in cases]
        plans = [(*case, weather, bool(case[0].retrofit)) for case, weather in zip(cases, weathers, strict=True)]
        if any(scenario.retrofit for scenario, _ in cases):
            plans.append((Scenario(name="baseline"), calibration.operation, site.weather, True))
        runs = self.batch.run(starmap(self._job, plans), count=len(plans), label="Simulated scenarios")
        return [
            Pair(
                end_uses(run.hourly, site.hours),
                end_uses(runs[-1].hourly, site.hours) if scenario.retrofit else calibration.after,
                weather.hourly,
                [*(weather.notes if scenario.weather else ()), *(_resized(run, runs[-1]) if scenario.retrofit else ())],
            )
            for (scenario, _), weather, run in zip(cases, weathers, runs, strict=False)
        ]

    def _weather(self, scenario: Scenario) -> Weather:
        weather = self.site().other_weather(scenario.weather) if scenario.weather else self.site().weather
        return warmed(weather, scenario.warming) if any(scenario.warming) else weather

    def _job(self, scenario: Scenario, operation: pd.DataFrame, weather: Weather, fixed: bool) -> Job:
        site, calibration, changes = self.site(), self.calibration, dict(scenario.retrofit)
        own = calibration.wiring.tuning
        tuning = own | {name: own.get(name, 0) + float(changes.pop(name)) for name in SETPOINTS if name in changes}
        wiring = replace(calibration.wiring, tuning=tuning)
        model = DrivenModel(site.fitted_model, calibration.survey, weather.hourly.join(site.days), wiring)
        try:
            if model.heats_above_cooling(tuning):
                raise InputError("its heating set point would be above its cooling set point.")
            if fixed:
                freeze(model.model, calibration.sizes)
            sweep.apply(model.model, changes)
        except InputError as error:
            raise InputError(f'The scenario "{scenario.name}": {error}') from None
        return site.job(f"scenario {scenario.name}", model.text(operation), weather)


def _resized(run: Output, baseline: Output) -> list[Note]:
    """EnergyPlus reports a design size beside each size that is stated. Those alone are free to move."""

    def free(sizes: dict[str, str]) -> pd.Series:
        stated = {key.replace("User-Specified ", "") for key in sizes if "User-Specified" in key}
        kept = {
            key: value
            for key, value in sizes.items()
            if "Design Size " in key and key.replace("Design Size ", "") not in stated
        }
        return pd.to_numeric(pd.Series(kept, dtype=object), errors="coerce").filter(
            regex=r"(?i)(capacity|flow rate) \["
        )

    moved = (free(run.sizes()) / free(baseline.sizes()) - 1).abs().dropna()
    if not (moved > RESIZED).any():
        return []
    text = f"EnergyPlus resized {moved.idxmax()} by {moved.max():.0%}. State that size in the model to keep it."
    return [Note("plant_resized", text)]
