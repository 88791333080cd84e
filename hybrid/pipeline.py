"""The stages in order, each skipped when its inputs are unchanged."""

import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TypeVar

import pandas as pd

from hybrid import __version__
from hybrid.augmentation import stage as augmentation
from hybrid.augmentation.stage import Augmentation
from hybrid.building.loading import load
from hybrid.calibration import stage as calibration
from hybrid.calibration.stage import Calibration
from hybrid.errors import HybridWarning, InputError, check_not_input, file_errors
from hybrid.events import Note, Progress, silent
from hybrid.inputs.meters.readings import write_hourly
from hybrid.inputs.references import Location
from hybrid.inputs.text import read_bytes
from hybrid.report.page import render
from hybrid.results import records
from hybrid.results.outcome import Outcome
from hybrid.results.store import Store, fingerprint
from hybrid.scenarios.answers import Forecaster
from hybrid.scenarios.files import Scenario, read_drivers, read_scenario, read_scenarios
from hybrid.simulation.batch import Batch
from hybrid.site_data import Site, read_site
from hybrid.study import FILE_NAME, Study, read_study
from hybrid.surrogate import stage as surrogate
from hybrid.surrogate.stage import Training

T = TypeVar("T")


def calibrate(study: Location = ".", *, progress: Progress = silent) -> Calibration:
    """Calibrate the model's schedules to the meters."""
    with _working_on(study, progress) as work:
        return work.calibration


def augment(study: Location = ".", *, progress: Progress = silent) -> Augmentation:
    """Simulate every combination of the drivers' levels, and merge the runs with the readings."""
    with _working_on(study, progress) as work:
        return work.augmentation


def train(study: Location = ".", *, progress: Progress = silent) -> Training:
    """Train the predictor on the merged hours."""
    with _working_on(study, progress) as work:
        return work.training


def run(study: Location = ".", *, progress: Progress = silent) -> Outcome:
    """Every stage, then the scenarios in `scenarios/`."""
    with _working_on(study, progress) as work:
        _ = work.training
    return work.outcome


def predict(
    study: Location = ".",
    *,
    scenario: Location | Scenario | None = None,
    drivers: Location | pd.DataFrame | None = None,
    csv: Location | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Hourly energy: over the whole period for usual operation or a scenario, or in the hours of `drivers`.

    Drivers with gaps, and operation unlike the training data, raise a `HybridWarning`. `csv` also writes the result.
    """
    if scenario is not None and drivers is not None:
        raise InputError("Give a scenario or drivers, not both.")
    with _working_on(study, progress) as work:
        if csv is not None:
            named = [Path(each) for each in (scenario, drivers) if isinstance(each, str | PathLike)]
            check_not_input(Path(csv), [*work.study.inputs, work.study.folder / FILE_NAME, *named])
        notes: list[Note] = []
        if drivers is not None:
            values, notes = read_drivers(drivers, work.study.settings.timezone, work.calibration.readings.index)
            hourly, unlike = work.forecaster.for_drivers(values)
            notes += unlike
        elif scenario is not None:
            answer = work.forecaster.answer(
                scenario if isinstance(scenario, Scenario) else read_scenario(Path(scenario))
            )
            hourly, notes = answer.hourly, answer.notes
        else:
            hourly = work.forecaster.usual
        if csv is not None:
            write_hourly(hourly, Path(csv))
    for note in notes:
        warnings.warn(note.text, HybridWarning, stacklevel=2)
    return hourly


@contextmanager
def _working_on(folder: Location, progress: Progress) -> Iterator["_Work"]:
    with file_errors():
        work = _Work(read_study(Path(folder)), progress)
        with work.store.locked():
            yield work
            work.finish()


class _Work:
    """One command's work on a study. Each stage is found or made when first asked for."""

    def __init__(self, study: Study, progress: Progress) -> None:
        self.study, self.progress, self.store = study, progress, Store(study.folder)
        settings = study.settings
        if inside := [path for path in study.inputs if path.resolve().is_relative_to(self.store.results.resolve())]:
            raise InputError(f"{inside[0]}: an input cannot be in results/, where it would be replaced.")
        self.batch = Batch(logs=study.folder / "logs", progress=progress, **settings.simulation.model_dump())
        self.scenarios = read_scenarios(study.folder / "scenarios")
        energyplus = study.folder / settings.energyplus if settings.energyplus else None
        self.model = load(study.path(settings.model), energyplus=energyplus)
        key = fingerprint(
            __version__,
            settings.model_dump_json(exclude={"name", "augmentation", "training", "simulation"}),
            *map(read_bytes, study.inputs),
            *self.model.files.values(),
            self.model.engine.version,
        )
        self.keys = {"calibrate": key}
        self.keys["augment"] = fingerprint(key, settings.augmentation)
        self.keys["train"] = fingerprint(self.keys["augment"], settings.training)

    @cached_property
    def site(self) -> Site:
        site = read_site(self.study, self.model)
        for scenario in self.scenarios.values():
            scenario.applies(site.days["date"])  # A wrong date should not wait for the simulations.
        return site

    @cached_property
    def calibration(self) -> Calibration:
        def make(folder: Path) -> Calibration:
            result = calibration.calibrate(self.site, self.study.settings, self.batch)
            model = result.driven_model(self.site).text_to_keep(result.operation)
            files = {"calibrated.idf": model.encode(), "calibrated.epw": self.site.weather.text.encode()}
            for name, content in (files | self.site.model.files).items():
                (folder / name).write_bytes(content)
            write_hourly(result.after.join(result.operation["hvac_in_use"]), folder / "calibrated.csv")
            return result

        return self._stage("calibrate", Calibration, make)

    @cached_property
    def augmentation(self) -> Augmentation:
        calibrated, levels = self.calibration, self.study.settings.augmentation.levels

        def make(_: Path) -> Augmentation:
            result = augmentation.augment(self.site, calibrated, levels, self.batch)
            result.dataset["readings_simulated"] = self.study.readings_simulated
            return result

        return self._stage("augment", Augmentation, make)

    @cached_property
    def training(self) -> Training:
        dataset, settings = self.augmentation.dataset, self.study.settings.training
        return self._stage("train", Training, lambda _: surrogate.train(dataset, settings, self.progress))

    @cached_property
    def forecaster(self) -> Forecaster:
        return Forecaster(self.calibration, self.augmentation.typical_days, self.training)

    @cached_property
    def outcome(self) -> Outcome:
        """All stages that hold for the present inputs, whichever of them this command asked for."""
        return Outcome(
            self.study,
            self.calibration,
            self.augmentation if "augment" in self._done else None,
            self.training if "train" in self._done else None,
            self.forecaster.usual if "train" in self._done else None,
            {each.name: self.forecaster.answer(each) for each in self.scenarios.values()}
            if "train" in self._done
            else {},
            self.store.seconds(),
        )

    @cached_property
    def _done(self) -> list[str]:
        done = []
        for stage, key in self.keys.items():
            if not self.store.find(stage, key):
                break
            done.append(stage)
        return done

    def finish(self) -> None:
        key = fingerprint(self.keys[self._done[-1]], self.study.name, self.scenarios)
        if not self.store.find("report", key):
            self.store.make("report", key, self._write_report)
        self.store.publish()

    def _write_report(self, folder: Path) -> None:
        outcome = self.outcome
        for stem, answer in zip(self.scenarios, outcome.scenarios.values(), strict=False):
            (folder / "scenarios").mkdir(exist_ok=True)
            write_hourly(answer.hourly, folder / "scenarios" / f"{stem}.csv")
        if outcome.usual is not None:
            write_hourly(outcome.usual, folder / "usual.csv")
        summary = json.dumps(outcome.summary(), indent=2, ensure_ascii=False, allow_nan=False)
        (folder / "summary.json").write_text(summary + "\n", encoding="utf-8")
        (folder / "report.html").write_text(render(outcome), encoding="utf-8")

    def _stage(self, name: str, kind: type[T], make: Callable[[Path], T]) -> T:
        """A result is always read back from its files, so a fresh one and a stored one cannot differ."""
        key = self.keys[name]
        folder = self.store.find(name, key) or self.store.make(name, key, lambda to: records.save(make(to), to, name))
        return records.load(kind, folder, name)
