"""What each stage's result rests on, as a hash. A stage whose key is unchanged is not run again.

A key holds what its stage reads and no more. It does not hold the release, or the files that come with the release:
results that were sent to a client stay as they are when hybrid is upgraded.
"""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from hybrid.building.generated import templates_read
from hybrid.building.model import Model
from hybrid.core.cache import fingerprint, sha256_of
from hybrid.core.errors import InputError
from hybrid.engine.installation import BUNDLED
from hybrid.inputs.text import read_bytes
from hybrid.scenarios.files import Scenario
from hybrid.study.settings import CalibrationInputs, SiteSettings, Study

LABELS: dict[str, Any] = {
    "energyplus": True,
    "unusual_intensity": True,
    "solar": {"unusual_size"},
    "meters": {"__all__": {"simulated"}},
}
"""Site settings that change no figure. The engine counts by its version, wherever it is installed."""


class Snapshot:
    """The content of some files at one moment. It is taken before they are read, and confirmed afterwards."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.digests = {path: sha256_of(read_bytes(path)) for path in paths}

    def confirm(self) -> None:
        """A result must never be stored under the key of other bytes than it was made from."""
        for path, digest in Snapshot(self.digests).digests.items():
            if digest != self.digests[path]:
                raise InputError(f"{path}: this file changed while the command ran. Run the command again.")


class Keys:
    def __init__(self, study: Study, model: Model | None, inputs: Snapshot) -> None:
        self._study, self._model, self._inputs = study, model, inputs

    @cached_property
    def check(self) -> str:
        study = self._study
        return fingerprint(self._site, study.settings.calibration.held_out_from, study.name, study.readings_simulated)

    @cached_property
    def calibrate(self) -> str:
        settings = self._study.settings
        own = CalibrationInputs.model_fields.keys() - SiteSettings.model_fields.keys()
        tables = (self._digest(table.file) for table in settings.curves)
        return fingerprint(self._site, _stated(settings, include=own), *tables)

    def of_stages(self, *, quick: bool) -> dict[str, str]:
        """Of the three stages that build on each other, in their order."""
        settings = self._study.settings
        levels = _stated(settings.augmentation, exclude={"quick"})
        augment = fingerprint(self.calibrate, levels, quick, self._study.readings_simulated)
        return {
            "calibrate": self.calibrate,
            "augment": augment,
            "train": fingerprint(augment, _stated(settings.training)),
        }

    def panel(self, last_stage: str) -> str:
        return fingerprint(last_stage, _stated(self._study.settings, include={"tariff", "carbon"}))

    def report(
        self, last_stage: str, scenarios: Mapping[str, Scenario], files: Snapshot, peers: BaseModel | None, verify: bool
    ) -> str:
        """`files` are those that the scenarios name."""
        study = self._study
        return fingerprint(
            self.panel(last_stage),
            study.name,
            study.readings_simulated,
            _stated(study.settings, include={"portfolio"}),
            peers and _stated(peers),
            {stem: _stated(each, exclude={"drivers", "weather"}) for stem, each in scenarios.items()},
            [[(path.name, files.digests[path]) for path in each.files] for each in scenarios.values()],
            verify,
        )

    @cached_property
    def _site(self) -> str:
        study, settings, model = self._study, self._study.settings, self._model
        templates = templates_read(settings.building, study.own_templates) if settings.building else {}
        return fingerprint(
            _stated(settings, include=set(SiteSettings.model_fields), exclude=LABELS),
            [self._digest(name) for name in study.site_file_names],
            {name: self._inputs.digests[path] for name, path in sorted(templates.items())},
            *(model.files.values() if model else ()),
            (model.engine if model else BUNDLED).version,
        )

    def _digest(self, name: str) -> str:
        return self._inputs.digests[self._study.path(name)]


def _stated(settings: BaseModel, **selection: Any) -> str:
    """Only what differs from its default, so that a setting which a later release adds changes no key."""
    return json.dumps(settings.model_dump(mode="json", exclude_defaults=True, **selection), sort_keys=True)
