"""What each stage's result rests on, as a hash. A stage whose key is unchanged is not run again.

A key does not hold the release: results that were sent to a client stay as they are when hybrid is upgraded.
"""

from typing import Any

from hybrid.building.model import Model
from hybrid.core.cache import fingerprint
from hybrid.engine.installation import BUNDLED
from hybrid.inputs.text import read_bytes
from hybrid.study.settings import Study

LATER = {"name", "augmentation", "training", "simulation", "tariff", "carbon", "portfolio"}
"""Settings that calibration does not depend on."""
SINCE_FORMAT_2 = {"building", "vacations", "calibration", "parameters", "curves"}


class Keys:
    def __init__(self, study: Study, model: Model | None) -> None:
        self._settings = study.settings
        self._inputs = (
            *map(read_bytes, study.inputs),
            *(model.files.values() if model else ()),
            (model.engine if model else BUNDLED).version,
        )
        self._first = fingerprint(study.settings.model_dump_json(exclude=LATER, exclude_defaults=True), *self._inputs)

    def of_stages(self, *, quick: bool) -> dict[str, str]:
        augment = fingerprint(
            self._first, self._settings.augmentation.levels, quick, *self._settings.augmentation.warming
        )
        train = fingerprint(augment, self._settings.training.model_dump_json(exclude_defaults=True))
        return {"calibrate": self._first, "augment": augment, "train": train}

    def from_format_1(self) -> dict[str, str]:
        """For the keys under which a results folder of format 1 holds these stages, the present ones."""
        settings, training = self._settings, self._settings.training
        if (
            settings.model_fields_set & SINCE_FORMAT_2
            or training.learner != "auto"
            or settings.augmentation.warming
            or settings.hvac.switching != "auto"
        ):
            return {}
        newer: dict[str, Any] = dict.fromkeys(LATER | SINCE_FORMAT_2, True) | {"hvac": {"switching"}}
        first = fingerprint("0.1.0", settings.model_dump_json(exclude=newer), *self._inputs)
        augment = fingerprint(first, f"AugmentationSettings(levels={settings.augmentation.levels})".encode())
        train = (
            f"TrainingSettings(seed={training.seed}, particles={training.particles}, iterations={training.iterations})"
        )
        old = (first, augment, fingerprint(augment, train.encode()))
        return dict(zip(old, self.of_stages(quick=False).values(), strict=True))
