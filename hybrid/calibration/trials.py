"""Calibration's runs: from parameter values to a driven model, and from its output to energy by use."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hybrid.building.driven import DrivenModel, Wiring
from hybrid.building.outputs import split_uses
from hybrid.calibration.loads import Loaded, Loads
from hybrid.calibration.priors import Prior
from hybrid.calibration.search import Trial
from hybrid.core.errors import SimulationError
from hybrid.simulation.batch import Batch
from hybrid.simulation.output import Output
from hybrid.simulation.run import FailedRun
from hybrid.study.site import Site

LABEL = "Calibration"


@dataclass(frozen=True)
class Run:
    wiring: Wiring
    loaded: Loaded
    output: Output


@dataclass
class Trials:
    site: Site
    loads: Loads
    wiring: Wiring
    """With the parameters that the study fixes."""
    priors: list[Prior]
    uses: list[str]
    batch: Batch
    budget: int
    count: int = 0
    failed: int = 0

    @property
    def left(self) -> int:
        """One run is kept back, to settle recovered loads at the end."""
        return self.budget - self.count - bool(self.loads.recovered)

    def one(self, z_scores: np.ndarray, energy: np.ndarray) -> Trial[Run]:
        """A run that has to succeed, with the loads that go with this energy of the plant."""
        (result,) = self._run([(z_scores, self._settle(z_scores, energy))])
        if isinstance(result, FailedRun):
            raise SimulationError(result.message)
        return result

    def settled(self, trial: Trial[Run]) -> Trial[Run]:
        """Recovered loads change the plant's energy, which changes them in turn."""
        return self.one(trial.z_scores, trial.energy) if self.loads.recovered and self.count < self.budget else trial

    def many(self, points: list[np.ndarray], near: Trial[Run]) -> list[Trial[Run] | None]:
        recovered = self.loads.recovered
        results = self._run([(at, near.run.loaded if recovered else self._settle(at, near.energy)) for at in points])
        self.failed += sum(isinstance(result, FailedRun) for result in results)
        return [None if isinstance(result, FailedRun) else result for result in results]

    def _tuning(self, z_scores: np.ndarray) -> dict[str, float]:
        values = {prior.name: prior.value(z_score) for prior, z_score in zip(self.priors, z_scores, strict=True)}
        return self.wiring.tuning | values

    def _settle(self, z_scores: np.ndarray, energy: np.ndarray) -> Loaded:
        return self.loads.settle(self._tuning(z_scores), pd.DataFrame(energy, self.site.hours, self.uses))

    def _run(self, points: list[tuple[np.ndarray, Loaded]]) -> list[Trial[Run] | FailedRun]:
        site, first = self.site, self.count + 1
        wirings = [replace(self.wiring, installed_kw=each.installed_kw, tuning=self._tuning(at)) for at, each in points]
        models = (DrivenModel(site.fitted_model, self.loads.survey, site.conditions, wiring) for wiring in wirings)
        jobs = (
            site.job(f"calibration {first + number}", model.text(points[number][1].operation, detailed=True))
            for number, model in enumerate(models)
        )
        results: dict[int, Trial[Run] | FailedRun] = {}
        self.batch.progress(LABEL, self.count, self.budget)
        for number, output in self.batch.each(jobs, count=len(points), label=None):
            self.count += 1
            self.batch.progress(LABEL, self.count, self.budget)
            if isinstance(output, FailedRun):
                results[number] = output
            else:
                (z_scores, loaded), energy = points[number], split_uses(output.hourly, site.hours)[self.uses].to_numpy()
                results[number] = Trial(z_scores, energy, Run(wirings[number], loaded, output))
        return [results[number] for number in range(len(points))]
