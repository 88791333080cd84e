"""Migrate a results folder of format 3, which release 0.3.0 wrote. Only the keys in its manifest differ."""

import hashlib
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from hybrid.building.model import Model
from hybrid.core.cache import fingerprint
from hybrid.engine.installation import BUNDLED
from hybrid.inputs.text import read_bytes
from hybrid.scenarios.files import Scenario
from hybrid.study.settings import Study
from hybrid.workflow.keys import Keys, Snapshot

TABLE_SETTINGS = ("sheet", "timestamp", "clock", "stamps", "day_first", "decimal")
METER_SETTINGS = (
    *TABLE_SETTINGS,
    *("columns", "meter_column", "use", "unit", "cumulative", "gas_kwh_per_m3", "negative", "spikes"),
    *("file", "simulated"),
)
SETTINGS = (
    *("model", "building", "energyplus", "weather", "typical_weather", "station", "timezone", "holidays", "closed"),
    *("vacations", "meters", "exclude", "period", "installed", "hvac", "calibration", "parameters", "curves"),
)
"""Those that its first key held, in the order in which it held them."""
SCENARIO_FIELDS = (
    *("weekdays", "hours", "start", "end", "name", "scale", "level", "closed", "open_earlier_h", "close_later_h"),
    *("drivers", "weather", "warming", "retrofit"),
)
TEMPLATES = {
    "boiler.idf": "782d1613de0232a0a13100fd0efe769c57c7b8e88316dfd25d3304313c311e41",
    "building.idf": "513eb3a09da1f686e3218cd938b9ac4d36f3b7dbc7771e579137a6e2168a77a1",
    "chiller.idf": "a9e5f736335b326a68d56693000dcc912ef6cac9c903b1f5cd7121d01df48c24",
    "electric.idf": "cd4f1053e59e7623e4cc48d4d80d9c2be6eb4ddcafb57845e71ef8faa44e4e76",
    "fan_coil.idf": "2289c3cd98724a903b3e0c2f26ef699a4595f2b822a1dc5cfefa86e509f7892a",
    "heat_pump.idf": "9566f7089cdccb57120b6cef06786308b5fc05162b95b6a50da99a3997a12e03",
    "mixed.idf": "c07aaf5ded33b61e8c2341dead60fdc84ca8562153dc2ce1caf05542649ccc42",
    "packaged.idf": "84c2610b56bbdacfba92da582d1b2962fa763685f7e665db49e9261bd467afe5",
    "radiators.idf": "a6081853c37b81dd25f3a7ea17d4d469ae159c52e66fd2d5244e8ef295038cc6",
    "vav.idf": "50db01bf5ee038e6c64fe90993086d591538aae48b3747b10d8c4d1f3487b010",
}
"""The SHA-256 of that release's own templates, which its first key held too."""


def new_keys(study: Study, model: Model | None, inputs: Snapshot, keys: Keys) -> dict[str, str]:
    """For each key under which format 3 would hold a stage of the study's present inputs, the present key."""
    settings = study.settings
    calibrate = _calibrate_key(study, model, inputs)
    renamed: dict[str, str] = {}
    for quick in (False, True):
        augment = fingerprint(calibrate, settings.augmentation.levels, quick, *settings.augmentation.warming)
        train = fingerprint(augment, settings.training.model_dump_json(exclude_defaults=True))
        renamed |= dict(zip((calibrate, augment, train), keys.of_stages(quick=quick).values(), strict=True))
        if settings.calibration.held_out_from:
            del renamed[train]  # That release fitted its predictor to the held-out readings, so it is trained anew.
    return renamed


def report_keys(study: Study, scenarios: dict[str, Scenario], panel_key: str) -> Iterator[str]:
    """The keys under which format 3 would hold a report of these scenarios, for a study without `[portfolio]`.

    Its key held the paths of the scenarios' files as the command was given them, so the usual ways are tried.
    """
    contents = [read_bytes(path) for scenario in scenarios.values() for path in scenario.files]
    folder = study.folder.resolve()
    for given, verify in product((study.folder, folder, Path(folder.name), Path()), (False, True)):
        then = ", ".join(f"{stem!r}: {_as_hashed(each, study.folder, given)}" for stem, each in scenarios.items())
        yield fingerprint(panel_key, study.name, f"{{{then}}}".encode(), verify, None, None, *contents)


def _as_hashed(scenario: Scenario, folder: Path, given: Path) -> str:
    """Its `repr` in that release, in a study whose `folder` was `given` so."""
    texts = {name: repr(getattr(scenario, name)) for name in SCENARIO_FIELDS}
    texts |= {"scale": texts["scale"].removeprefix("Driver"), "level": texts["level"].removeprefix("Driver")}
    for key in ("drivers", "weather"):
        if (name := getattr(scenario, key)) and Path(name).is_relative_to(folder / "scenarios"):
            texts[key] = repr(str(given / Path(name).relative_to(folder)))
    return f"Scenario({', '.join(f'{name}={text}' for name, text in texts.items())})"


def _calibrate_key(study: Study, model: Model | None, inputs: Snapshot) -> str:
    """`fingerprint` of the settings, every input's bytes and the engine's version, from the files' digests."""
    stated = study.settings.model_dump(mode="json", exclude_defaults=True, include={*SETTINGS, "solar", "main_meter"})
    stated["meters"] = [_in_order(entry, METER_SETTINGS) for entry in stated["meters"]]
    digests = [hashlib.sha256(repr(to_json(_in_order(stated, SETTINGS)).decode()).encode()).hexdigest()]
    digests += [inputs.digests[study.path(name)] for name in study.input_names]
    if study.settings.building:
        digests += (TEMPLATES | {name: inputs.digests[path] for name, path in study.own_templates.items()}).values()
    version = (model.engine if model else BUNDLED).version
    rest = (*(model.files.values() if model else ()), repr(version).encode())
    digests += [hashlib.sha256(content).hexdigest() for content in rest]
    return hashlib.sha256(bytes.fromhex("".join(digests))).hexdigest()


def _in_order(stated: dict[str, Any], order: tuple[str, ...]) -> dict[str, Any]:
    """A setting that format 3 did not know comes last, so that a study which states one matches no old key."""
    return {name: stated[name] for name in order if name in stated} | stated
