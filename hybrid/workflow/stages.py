"""A study's stages in order. `Freshness` says which of them need not be made again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from hybrid.augmentation.stage import Augmentation, augment
from hybrid.building.loading import load
from hybrid.calibration.check import Check, check
from hybrid.calibration.restart import Restart
from hybrid.calibration.stage import Calibration, calibrate
from hybrid.core.errors import file_errors
from hybrid.core.progress import Progress
from hybrid.inputs.references import Location
from hybrid.inputs.text import read_bytes
from hybrid.results import records
from hybrid.results.outcome import Comparison, Outcome
from hybrid.scenarios.answers import Forecaster
from hybrid.scenarios.panel import Panel, make_panel
from hybrid.scenarios.simulated import ScenarioSimulator, check_retrofit
from hybrid.simulation.batch import Batch
from hybrid.simulation.remote import chosen_scheduler
from hybrid.study.settings import read_study
from hybrid.study.site import Site, read_site
from hybrid.study.tariffs import Accounts
from hybrid.surrogate.stage import Training, train
from hybrid.workflow.deliverables import GENERATED_MODEL, write_model, write_pages, write_report
from hybrid.workflow.freshness import Freshness

T = TypeVar("T")
SLOW_IMPORTS = ("scipy.optimize", "xgboost", "kmedoids", "skfuzzy", "plotly.graph_objects")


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
    """One command's work. Its results are published only if the block succeeds."""
    with file_errors():
        stored = Freshness(read_study(Path(folder)), quick=quick, verify=verify)
        simulation = stored.study.settings.simulation.model_dump()
        simulation["scheduler"] = chosen_scheduler(scheduler, simulation["scheduler"])
        with (
            stored.locked(fresh=fresh),
            Batch(logs=stored.study.folder / "logs", progress=progress, **simulation) as batch,
        ):
            work = Work(stored, batch, progress)
            yield work
            work.finish()


class Work:
    """Each stage is found or made when first asked for, after the stages that it builds on."""

    def __init__(self, stored: Freshness, batch: Batch, progress: Progress) -> None:
        self.study, self.stored, self._batch, self._progress = stored.study, stored, batch, progress

    @cached_property
    def site(self) -> Site:
        model, calibrated = self.stored.model, "calibration" in vars(self)
        if model is None and calibrated:
            # The templates may have changed with the release. Later stages need the model that was calibrated.
            model = load((self.stored.find("calibrate") or Path()) / GENERATED_MODEL)
        site = read_site(self.study, model, calibrated=calibrated)
        self.stored.inputs.confirm()
        for scenario in self.stored.scenarios.values():
            # A wrong date, file or field should not wait for the simulations.
            scenario.applies(site.days["date"])
            for path in scenario.files:
                read_bytes(path, 1)
            check_retrofit(scenario, site.fitted_model)
        return site

    @cached_property
    def check(self) -> Check:
        def make(folder: Path) -> Check:
            result, _ = check(self.site, self.study.settings, self._batch)
            write_pages(Comparison(self.study, result), folder, "check", "check")
            return result

        return self._stage("check", Check, make)

    @cached_property
    def calibration(self) -> Calibration:
        def make(folder: Path) -> Calibration:
            # The first run leaves a core idle for long enough to load what later stages need.
            self._batch.meanwhile += [partial(import_module, name) for name in SLOW_IMPORTS]
            last = None if self.stored.store.fresh else Restart.load(self.stored.store.results)
            result, restart = calibrate(self.site, self.study.settings, self._batch, last)
            if restart:
                restart.save(folder)
            hashes = write_model(result, self.site, folder, generated=self.stored.model is None)
            return replace(result, files=result.files | hashes)

        return self._stage("calibrate", Calibration, make)

    @cached_property
    def augmentation(self) -> Augmentation:
        calibration, settings = self.calibration, self.study.settings.augmentation

        def make(_: Path) -> Augmentation:
            result = augment(self.site, calibration, settings, self._batch, quick=self.stored.quick)
            result.dataset["readings_simulated"] = self.study.readings_simulated
            return result

        return self._stage("augment", Augmentation, make)

    @cached_property
    def training(self) -> Training:
        dataset, settings = self.augmentation.dataset, self.study.settings.training
        sources = self.calibration.sources
        recovered = [name for name in ("lighting_kwh", "equipment_kwh") if sources[name].kind == "inferred"]
        held_out_from, bills = self.calibration.held_out_from, self.calibration.bills

        def make(_: Path) -> Training:
            return train(dataset, settings, self._progress, recovered, held_out_from=held_out_from, bills=bills)

        return self._stage("train", Training, make)

    @cached_property
    def forecaster(self) -> Forecaster:
        settings, calibration = self.study.settings, self.calibration
        accounts = Accounts(calibration.conditions, settings.tariff, settings.carbon, tuple(calibration.after))
        simulator = ScenarioSimulator(lambda: self.site, calibration, self._batch)
        return Forecaster(
            calibration, self.augmentation.typical_days, self.training, accounts, simulator, settings.timezone
        )

    @cached_property
    def panel(self) -> Panel:
        forecaster = self.forecaster
        return self._stage("panel", Panel, lambda _: make_panel(forecaster, self._progress))

    @cached_property
    def outcome(self) -> Outcome:
        """All stages that hold for the present inputs, whichever of them this command asked for."""
        calibration, done, store = self.calibration, self.stored.done(), self.stored.store
        outcome = Outcome(self.study, calibration, store.seconds(), store.earlier_release())
        if "train" not in done:
            return replace(outcome, augmentation=self.augmentation) if "augment" in done else outcome
        forecaster, scenarios, files = self.forecaster, self.stored.scenarios, self.stored.scenario_files
        answers = forecaster.answers(list(scenarios.values()), verify=self.stored.verify)
        files.confirm()
        return replace(
            outcome,
            augmentation=self.augmentation.with_predicted_runs(calibration, forecaster.predict_each),
            training=self.training,
            usual=forecaster.usual,
            scenarios={answer.scenario.name: answer for answer in answers},
            scenario_files={each.name: stem for stem, each in scenarios.items()},
            panel=self.panel,
        )

    def finish(self) -> None:
        """Write the report, and publish all that holds."""
        stored, store = self.stored, self.stored.store
        if "calibration" in vars(self):
            stored.find_or_make("report", lambda folder: write_report(self.outcome, stored.peer_groups, folder))
            for stage in ("panel", "check"):
                stored.find(stage)
            store.publish()
            return
        # A check adds to the results. It never removes or replaces those of a calibration.
        if not store.lists("calibrate"):
            checked = Comparison(self.study, self.check, store.seconds())
            stored.find_or_make("check report", lambda folder: write_pages(checked, folder, "report", "summary"))
        store.publish(keep_others=True)

    def _stage(self, name: str, kind: type[T], make: Callable[[Path], T]) -> T:
        """A result is always read back from its files, so a fresh one and a stored one cannot differ."""
        folder = self.stored.find_or_make(name, lambda folder: records.save(make(folder), folder, name))
        return records.load(kind, folder, name)
