"""The reference models and weather files in the engine's package."""

import re
from os import PathLike
from pathlib import Path

from pyenergyplus import dataset

from hybrid.core.errors import InputError, suggestion

Location = str | PathLike[str]
PREFIXES = ("doe:", "tmy3:")
MODELS = dataset.ref_models | {f"ashrae901_{name}": path for name, path in dataset.ashrae_models.items()}
TYPICAL_YEARS = sorted(map(Path, dataset.weather_files.values()))


def locate(source: str, folder: Path) -> Path:
    """The file behind `doe:NAME`, `tmy3:TEXT` or a path relative to `folder`."""
    kind, _, name = source.partition(":")
    if kind == "doe":
        if name.lower() not in MODELS:
            raise InputError(f"{source}: there is no such reference model. {suggestion(name, MODELS)}")
        return Path(MODELS[name.lower()])
    if kind == "tmy3":
        matches = [file for file in TYPICAL_YEARS if _letters(name) in _letters(file.stem)]
        if len(matches) != 1:
            places = ", ".join(re.sub(r"^USA_|\.\d+_TMY3$", "", file.stem) for file in matches or TYPICAL_YEARS)
            raise InputError(f"{source}: {len(matches)} weather files match. Choose one of: {places}.")
        return matches[0]
    return folder / source


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def example_folder() -> Path:
    """A wheel carries the example study in the package; in a checkout it is the repository's root."""
    package = Path(__file__).parents[1]
    return package / "example" if (package / "example").is_dir() else package.parent
