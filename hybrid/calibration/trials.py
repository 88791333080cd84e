"""Calibration's runs: from parameter values to a driven model, and from its output to energy by use.

Most trials run only a sample of days. Their energy for the whole period is that of the last whole-period run, the
anchor, plus the change that the sample shows since then. Slopes, and all trials before the first anchor, also take a
coarse time step. It is too biased for the last steps of a close fit.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from hybrid.building.driven import DrivenModel, Wiring
from hybrid.building.outputs import split_uses
from hybrid.building.parameters import COOLING, HEATING
from hybrid.building.sampling import run_blocks, weather_of_blocks
from hybrid.calibration.loads import Loaded, Loads
from hybrid.calibration.priors import Prior
from hybrid.calibration.sample import Extension, Sample
from hybrid.calibration.search import Trial
from hybrid.core.errors import SimulationError
from hybrid.simulation.batch import Batch
from hybrid.simulation.output import Output
from hybrid.simulation.run import FailedRun, Job
from hybrid.study.end_uses import LOAD_COLUMNS
from hybrid.study.site import Site

LABEL = "Calibration"
USUAL_RUNS = 45
"""For the progress bar: a search does not know beforehand how many it will need."""


@dataclass(frozen=True)
class Run:
    wiring: Wiring
    loaded: Loaded
    output: Output


@dataclass(frozen=True)
class Anchor:
    """One set of parameters, run both ways. The loads that the operation gives exactly are taken out of each."""

    whole: np.ndarray
    sampled: np.ndarray


@dataclass(frozen=True)
class _Plan:
    z_scores: np.ndarray
    loaded: Loaded
    whole: bool = False
    coarse: bool = False


@dataclass(kw_only=True)
class Trials:
    site: Site
    loads: Loads
    wiring: Wiring
    """With the parameters that the study fixes."""
    priors: list[Prior]
    as_it_stands: pd.DataFrame
    """The model's energy by end use before calibration."""
    sample: Sample
    batch: Batch
    budget: int
    """In whole-period runs, as is `work`."""
    work: float = 0
    count: int = 0
    failed: int = 0
    coarse: bool = True
    """False for a model that fails at a coarse time step."""
    anchor: Anchor | None = field(default=None, init=False)
    _last_driven: dict[str, DrivenModel] = field(default_factory=dict, init=False)

    def left(self, *, whole_runs: int) -> int:
        """The runs of the sample that the budget has, beside this many of the whole period, each with its own."""
        return int((self.budget - self.work - whole_runs) / self.sample.share + 1e-9) - whole_runs

    def whole(self, z_scores: np.ndarray, energy: np.ndarray) -> Trial[Run]:
        """A whole-period run that has to succeed, with the loads that go with this energy of the plant."""
        plan = _Plan(z_scores, self._settle(z_scores, energy), whole=True)
        return self._trial(plan, _succeeded(*self._run([plan])))

    def first(self, z_scores: np.ndarray, energy: np.ndarray) -> Trial[Run]:
        """The same for the sample."""
        plan = _Plan(z_scores, self._settle(z_scores, energy), coarse=self.coarse and not self.anchor)
        (run,) = self._run([plan])
        if isinstance(run, FailedRun) and plan.coarse:
            self.coarse = False
            return self.first(z_scores, energy)
        return self._trial(plan, _succeeded(run))

    def sampled(self, points: list[np.ndarray], near: Trial[Run]) -> list[Trial[Run] | None]:
        plans = self._near(points, near.run.loaded, near.energy, coarse=not self.anchor)
        return self._trials(plans, self._run(plans))

    def nudged(self, points: list[np.ndarray], near: Trial[Run]) -> list[Trial[Run] | None]:
        if not self.anchor:
            return self.sampled(points, near)
        plans = self._nudges(points, near.z_scores, near.run.loaded, near.energy)
        return self._differences(plans, self._run(plans), near)

    def anchored(self, trial: Trial[Run], points: list[np.ndarray]) -> tuple[Trial[Run], list[Trial[Run] | None]]:
        """Recovered loads change the plant's energy, which changes them in turn, so they are settled anew here."""
        loaded = self._settle(trial.z_scores, trial.energy)
        both = [_Plan(trial.z_scores, loaded, whole=True), _Plan(trial.z_scores, loaded)]
        plans = self._nudges(points, trial.z_scores, loaded, trial.energy)
        whole, sampled, *others = self._run([*both, *plans])
        anchor = self._trial(both[0], _succeeded(whole))
        if not isinstance(sampled, FailedRun):
            self.anchor_at(Anchor(anchor.energy - self._driven_energy(loaded), self._simulated_energy(sampled)))
        return anchor, self._differences(plans, others, anchor)

    def anchor_at(self, anchor: Anchor) -> None:
        self.anchor = anchor
        vars(self).pop("extension", None)

    @cached_property
    def extension(self) -> Extension:
        uses = self.as_it_stands
        uses = pd.DataFrame(self.anchor.whole, uses.index, uses.columns) if self.anchor else uses
        plant = pd.concat([uses.filter(names).sum(axis=1) for names in (HEATING, COOLING)], axis=1)
        return Extension(self.sample, self.site.conditions.join(self.loads.operation), plant)

    def _near(self, points: list[np.ndarray], loaded: Loaded, energy: np.ndarray, *, coarse: bool) -> list[_Plan]:
        return [
            _Plan(at, loaded if self.loads.recovered else self._settle(at, energy), coarse=coarse and self.coarse)
            for at in points
        ]

    def _nudges(self, points: list[np.ndarray], here: np.ndarray, loaded: Loaded, energy: np.ndarray) -> list[_Plan]:
        """A coarse run of `here` comes first, so that the bias of the time step cancels."""
        return self._near([here, *points] if points else [], loaded, energy, coarse=True)

    def _differences(
        self, plans: list[_Plan], runs: list[Run | FailedRun], near: Trial[Run]
    ) -> list[Trial[Run] | None]:
        if not runs or isinstance(here := runs[0], FailedRun):
            return []
        own = Anchor(near.energy - self._driven_energy(here.loaded), self._simulated_energy(here))
        return self._trials(plans[1:], runs[1:], own)

    def _tuning(self, z_scores: np.ndarray) -> dict[str, float]:
        values = {prior.name: prior.value(z_score) for prior, z_score in zip(self.priors, z_scores, strict=True)}
        return self.wiring.tuning | values

    def _settle(self, z_scores: np.ndarray, energy: np.ndarray) -> Loaded:
        uses = pd.DataFrame(energy, self.site.hours, self.as_it_stands.columns)
        return self.loads.settle(self._tuning(z_scores), uses)

    def _run(self, plans: list[_Plan]) -> list[Run | FailedRun]:
        wirings = [
            replace(self.wiring, installed_kw=plan.loaded.installed_kw, tuning=self._tuning(plan.z_scores))
            for plan in plans
        ]
        names = [f"calibration {self.count + number}" for number in range(1, len(plans) + 1)]
        runs: dict[int, Run | FailedRun] = {}
        self.batch.progress(LABEL, self.count, max(USUAL_RUNS, self.count + len(plans) + 1))
        for number, output in self.batch.each(map(self._job, names, plans, wirings), count=len(plans), label=None):
            self.count += 1
            self.batch.progress(LABEL, self.count, max(USUAL_RUNS, self.count + len(plans) - len(runs)))
            runs[number] = (
                output if isinstance(output, FailedRun) else Run(wirings[number], plans[number].loaded, output)
            )
        self.work += sum(1 if plan.whole else self.sample.share for plan in plans)
        return [runs[number] for number in range(len(plans))]

    def _job(self, name: str, plan: _Plan, wiring: Wiring) -> Job:
        site = self.site
        like = self._last_driven.get(wiring.switching)
        driven = DrivenModel(site.fitted_model, self.loads.survey, site.conditions, wiring, like)
        self._last_driven[wiring.switching] = driven
        if plan.whole:
            return site.job(name, driven.text(plan.loaded.operation, detailed=True))
        run_blocks(driven.model, self.sample.blocks, coarse=plan.coarse)
        dates = {(day.month, day.day) for day in self.sample.days_read}
        text = driven.text(plan.loaded.operation, detailed=True, dates=dates)
        return replace(site.job(name, text), weather=self._sample_weather, hours=None)

    @cached_property
    def _sample_weather(self) -> str:
        return weather_of_blocks(self.site.weather.text, self.sample.days_read)

    def _trials(
        self, plans: list[_Plan], runs: list[Run | FailedRun], anchor: Anchor | None = None
    ) -> list[Trial[Run] | None]:
        self.failed += sum(isinstance(run, FailedRun) for run in runs)
        return [
            None if isinstance(run, FailedRun) else self._trial(plan, run, anchor)
            for plan, run in zip(plans, runs, strict=True)
        ]

    def _trial(self, plan: _Plan, run: Run, anchor: Anchor | None = None) -> Trial[Run]:
        if plan.whole:
            return Trial(plan.z_scores, split_uses(run.output.hourly, self.site.hours).to_numpy(), run)
        anchor = anchor or self.anchor or Anchor(np.zeros(1), np.zeros(1))
        change = self.extension(self._simulated_energy(run) - anchor.sampled)
        return Trial(plan.z_scores, (self._driven_energy(plan.loaded) + anchor.whole + change).clip(min=0), run)

    def _simulated_energy(self, run: Run) -> np.ndarray:
        """Of a run of the sample, without the driven loads. Its blocks but the last are read as sizing periods are."""
        hourly, rows = pd.concat([run.output.design, run.output.hourly]), self.sample.rows
        return split_uses(hourly, self.site.hours[rows]).to_numpy() - self._driven_energy(run.loaded)[rows]

    def _driven_energy(self, loaded: Loaded) -> np.ndarray:
        return loaded.operation[LOAD_COLUMNS].reindex(columns=self.as_it_stands.columns, fill_value=0.0).to_numpy()


def _succeeded(run: Run | FailedRun) -> Run:
    if isinstance(run, FailedRun):
        raise SimulationError(run.message)
    return run
