"""Which of a study's stored stages still hold for its present inputs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from hybrid.building.loading import load
from hybrid.core.errors import InputError
from hybrid.engine.trust import study_installation
from hybrid.results.store import Store
from hybrid.scenarios.files import read_scenarios
from hybrid.study.settings import Study, read_study
from hybrid.workflow import format_3
from hybrid.workflow.keys import Keys, Snapshot
from hybrid.workflow.portfolio_context import peer_groups

REMADE_BY_EACH_RELEASE = ("check", "check report", "panel", "report")
"""They are quick to make, and no later stage builds on them."""


class Freshness:
    """A study's inputs as one command finds them, and the stored stages that were made from the same."""

    def __init__(self, study: Study, *, quick: bool | None = None, verify: bool | None = None) -> None:
        """`quick` and `verify` are None for a command that takes the results as they are stored."""
        self.study, self.store, self._quick, self._verify = study, Store(study.folder), quick, verify
        settings = study.settings
        if inside := [path for path in study.inputs if path.resolve().is_relative_to(self.store.results.resolve())]:
            raise InputError(f"{inside[0]}: an input cannot be in results/, where it would be replaced.")
        self.inputs = Snapshot(study.inputs)
        self.scenarios = read_scenarios(study.folder / "scenarios")
        energyplus = study_installation(study.folder, settings.energyplus)
        self.model = load(study.path(settings.model), energyplus=energyplus) if settings.model else None
        self.peer_groups = peer_groups(study)
        self._keys = Keys(study, self.model, self.inputs)

    @contextmanager
    def locked(self, *, fresh: bool = False) -> Iterator[None]:
        with self.store.locked(self._keys_of_format_3, fresh=fresh):
            yield

    @cached_property
    def quick(self) -> bool:
        if self._quick is None and self.store.lists("augment", self._keys.of_stages(quick=True)["augment"]):
            return True
        return self._quick or self.study.settings.augmentation.quick

    @cached_property
    def verify(self) -> bool:
        return self.store.lists("report", self._report_key(verify=True)) if self._verify is None else self._verify

    @cached_property
    def scenario_files(self) -> Snapshot:
        """Taken when first asked for, so that a drivers file saved during a long calibration is still in time."""
        return Snapshot(path for scenario in self.scenarios.values() for path in scenario.files)

    def find(self, stage: str) -> Path | None:
        """The folder that holds this stage's result for the present inputs, if one does."""
        return self.store.find(stage, self._key(stage), any_release=stage not in REMADE_BY_EACH_RELEASE)

    def find_or_make(self, stage: str, write: Callable[[Path], None]) -> Path:
        key = self._key(stage)  # Before the stage reads anything.
        return self.find(stage) or self.store.make(stage, key, write)

    def done(self) -> list[str]:
        """Those of calibrate, augment and train that hold, up to the first that does not."""
        return list(takewhile(self.find, self._stage_keys))

    def report_holds(self) -> bool:
        """Whether the published scenarios are those of the present inputs, whichever release wrote them."""
        self.store.open(self._keys_of_format_3)
        if not self.store.lists("train", self._stage_keys["train"]):
            return False
        if self.store.release_of("report") == "0.3.0":
            return self.store.key_of("report") in format_3.report_keys(
                self.study, self.scenarios, self.store.key_of("panel")
            )
        return self.store.lists("report", self._key("report"))

    @property
    def _stage_keys(self) -> dict[str, str]:
        return self._keys.of_stages(quick=self.quick)

    @property
    def _last_key(self) -> str:
        done = self.done()
        return self._stage_keys[done[-1]] if done else ""

    def _key(self, stage: str) -> str:
        if stage in ("check", "check report"):
            return self._keys.check
        if stage == "panel":
            return self._keys.panel(self._last_key)
        return self._report_key(verify=self.verify) if stage == "report" else self._stage_keys[stage]

    def _report_key(self, *, verify: bool) -> str:
        return self._keys.report(self._last_key, self.scenarios, self.scenario_files, self.peer_groups, verify)

    def _keys_of_format_3(self) -> dict[str, str]:
        return format_3.new_keys(self.study, self.model, self.inputs, self._keys)


def check_up_to_date(folder: Path) -> None:
    """Refuse a study whose results are of other inputs than it has now. Nothing is run, and nothing is written."""
    if not Freshness(read_study(folder)).report_holds():
        raise InputError(
            f"{folder}: this study has no results for its present inputs and scenarios. Run: hybrid run {folder}"
        )
