"""The stages in order, each skipped when its inputs are unchanged."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

from hybrid import __version__
from hybrid.augmentation import stage as augmentation
from hybrid.augmentation.stage import Augmentation
from hybrid.building.loading import load
from hybrid.building.sweep import check_changes
from hybrid.calibration import stage as calibration
from hybrid.calibration.check import Check, check
from hybrid.calibration.stage import Calibration
from hybrid.core.cache import fingerprint
from hybrid.core.errors import InputError, file_errors
from hybrid.core.progress import Progress
from hybrid.inputs.references import Location
from hybrid.inputs.text import read_bytes
from hybrid.results import records
from hybrid.results.outcome import Comparison, Outcome
from hybrid.results.store import Store
from hybrid.scenarios.answers import Forecaster
from hybrid.scenarios.files import SETPOINTS, read_scenarios
from hybrid.scenarios.panel import Panel, make_panel
from hybrid.scenarios.simulated import ScenarioSimulator
from hybrid.simulation.batch import Batch
from hybrid.study.settings import Study, read_study
from hybrid.study.site import Site, read_site
from hybrid.study.tariffs import Accounts
from hybrid.surrogate import stage as surrogate
from hybrid.surrogate.stage import Training
from hybrid.workflow.deliverables import write_model, write_pages, write_report
from hybrid.workflow.keys import Keys
from hybrid.workflow.portfolio_context import peer_groups

T = TypeVar("T")


@contextmanager
def working_on(
    folder: Location,
    progress: Progress,
    *,
    quick: bool | None = None,
    verify: bool | None = None,
    fresh: bool = False,
    scheduler: str | None,
) -> Iterator["Work"]:
    """`quick` and `verify` are None for a command that takes the results as they are stored."""
    with file_errors():
        work = Work(read_study(Path(folder)), progress, quick, verify, scheduler)
        with work.store.locked(work.keys.from_format_1, fresh=fresh), work.batch:
            yield work
            work.finish()


class Work:
    """One command's work on a study. Each stage is found or made when first asked for."""

    def __init__(
        self, study: Study, progress: Progress, quick: bool | None, verify: bool | None, scheduler: str | None
    ) -> None:
        self._verify = verify
        self.study, self.progress, self.store, self._quick = study, progress, Store(study.folder), quick
        settings = study.settings
        if inside := [path for path in study.inputs if path.resolve().is_relative_to(self.store.results.resolve())]:
            raise InputError(f"{inside[0]}: an input cannot be in results/, where it would be replaced.")
        simulation = settings.simulation.model_dump()
        simulation["scheduler"] = scheduler or simulation["scheduler"]
        self.batch = Batch(logs=study.folder / "logs", progress=progress, **simulation)
        self.scenarios = read_scenarios(study.folder / "scenarios")
        energyplus = study.folder / settings.energyplus if settings.energyplus else None
        self.model = load(study.path(settings.model), energyplus=energyplus) if settings.model else None
        self.peer_groups = peer_groups(study)
        self.keys = Keys(study, self.model)

    @cached_property
    def quick(self) -> bool:
        if self._quick is None and self.store.lists("augment", self.keys.of_stages(quick=True)["augment"]):
            return True
        return self._quick or self.study.settings.augmentation.quick

    @cached_property
    def site(self) -> Site:
        site = read_site(self.study, self.model)
        for scenario in self.scenarios.values():
            # A wrong date, file or field should not wait for the simulations.
            scenario.applies(site.days["date"])
            for path in scenario.files:
                read_bytes(path, 1)
            if changes := {name: value for name, value in scenario.retrofit.items() if name not in SETPOINTS}:
                check_changes(site.fitted_model, changes)
        return site

    @cached_property
    def check(self) -> Check:
        return self._stage("check", Check, self._make_check, self._check_key)

    @cached_property
    def calibration(self) -> Calibration:
        def make(folder: Path) -> Calibration:
            result = calibration.calibrate(self.site, self.study.settings, self.batch)
            hashes = write_model(result, self.site, folder, generated=self.model is None)
            return replace(result, files=result.files | hashes)

        return self._stage("calibrate", Calibration, make)

    @cached_property
    def augmentation(self) -> Augmentation:
        calibrated, settings = self.calibration, self.study.settings.augmentation

        def make(_: Path) -> Augmentation:
            result = augmentation.augment(self.site, calibrated, settings, self.batch, quick=self.quick)
            result.dataset["readings_simulated"] = self.study.readings_simulated
            return result

        return self._stage("augment", Augmentation, make)

    @cached_property
    def training(self) -> Training:
        dataset, settings = self.augmentation.dataset, self.study.settings.training
        sources = self.calibration.sources
        recovered = [name for name in ("lighting_kwh", "equipment_kwh") if sources[name].kind == "inferred"]
        return self._stage("train", Training, lambda _: surrogate.train(dataset, settings, self.progress, recovered))

    @cached_property
    def forecaster(self) -> Forecaster:
        settings, calibration = self.study.settings, self.calibration
        accounts = Accounts(calibration.conditions, settings.tariff, settings.carbon)
        simulator = ScenarioSimulator(lambda: self.site, calibration, self.batch)
        return Forecaster(
            calibration, self.augmentation.typical_days, self.training, accounts, simulator, settings.timezone
        )

    @cached_property
    def panel(self) -> Panel:
        return self._stage("panel", Panel, lambda _: make_panel(self.forecaster, self.progress), self._answers_key)

    @cached_property
    def outcome(self) -> Outcome:
        """All stages that hold for the present inputs, whichever of them this command asked for."""
        done = self._done
        outcome = Outcome(self.study, self.calibration, self.store.seconds(), self.store.earlier_release())
        if "augment" in done:
            outcome = replace(outcome, augmentation=self.augmentation)
        if "train" in done:
            forecaster = self.forecaster
            answers = forecaster.answers(list(self.scenarios.values()), verify=self._verifies)
            outcome = replace(
                outcome,
                augmentation=self.augmentation.with_predicted_runs(self.calibration, forecaster.predict),
                training=self.training,
                usual=forecaster.usual,
                scenarios={answer.scenario.name: answer for answer in answers},
                scenario_files={each.name: stem for stem, each in self.scenarios.items()},
                panel=self.panel,
            )
        return outcome

    def finish(self) -> None:
        if "calibration" not in vars(self):
            # A check adds to the results. It never removes or replaces those of a calibration.
            if not self.store.lists("calibrate"):
                self._report(self._check_key, lambda folder: write_pages(self._comparison, folder, "report", "summary"))
            self.store.publish(keep_others=True)
            return
        self._report(
            self._report_key(verify=self._verifies), lambda to: write_report(self.outcome, self.peer_groups, to)
        )
        self.store.find("panel", self._answers_key)
        self.store.find("check", self._check_key)
        self.store.publish()

    @cached_property
    def _done(self) -> list[str]:
        keys = self.keys.of_stages(quick=self.quick)
        return list(takewhile(lambda stage: self.store.find(stage, keys[stage]), keys))

    @cached_property
    def _answers_key(self) -> str:
        settings, last = self.study.settings, self.keys.of_stages(quick=self.quick)[self._done[-1]]
        return fingerprint(last, settings.tariff, settings.carbon, __version__, self.store.earlier_release())

    def _report_key(self, *, verify: bool) -> str:
        named = (read_bytes(path) for scenario in self.scenarios.values() for path in scenario.files)
        return fingerprint(
            self._answers_key,
            self.study.name,
            self.scenarios,
            verify,
            self.study.settings.portfolio,
            self.peer_groups,
            *named,
        )

    @cached_property
    def _verifies(self) -> bool:
        return self.store.lists("report", self._report_key(verify=True)) if self._verify is None else self._verify

    @cached_property
    def _check_key(self) -> str:
        return fingerprint(self.keys.of_stages(quick=False)["calibrate"], self.study.name, __version__)

    @property
    def _comparison(self) -> Comparison:
        return Comparison(self.study, self.check, self.store.seconds())

    def _make_check(self, folder: Path) -> Check:
        result, _ = check(self.site, self.study.settings, self.batch)
        write_pages(Comparison(self.study, result), folder, "check", "check")
        return result

    def _report(self, key: str, write: Callable[[Path], None]) -> None:
        if not self.store.find("report", key):
            self.store.make("report", key, write)

    def _stage(self, name: str, kind: type[T], make: Callable[[Path], T], key: str | None = None) -> T:
        """A result is always read back from its files, so a fresh one and a stored one cannot differ."""
        key = key or self.keys.of_stages(quick=self.quick)[name]
        folder = self.store.find(name, key) or self.store.make(name, key, lambda to: records.save(make(to), to, name))
        return records.load(kind, folder, name)
