"""Lay out a new study folder."""

import json
import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from hybrid.errors import InputError, file_errors
from hybrid.inputs import references

if TYPE_CHECKING:
    from eppy.modeleditor import IDF

Location = str | PathLike[str]
FOLDERS = ("idf_templates", "weather", "calibration", "scenarios")

STUDY = """\
# Paths are relative to this file. Lines that begin with # show other settings.
format = 1
# name = "Head office"
model = {model}
weather = {weather}
timezone = {timezone}
holidays = {holidays}  # A country or region, such as "US" or "DE-BY", or "none".
# closed = [2024-12-24, 2024-12-31]  # More days off.
{meters}
# [period]  # By default, the calendar years that the readings touch.
# start = 2024-05-01
# end = 2024-09-30

# [installed]  # By default, the model's. Scenario levels are shares of these.
# lighting_kw = 40
# equipment_kw = 60

[augmentation]
levels = [0.3, 0.6, 0.9]  # Each driver's peak share on a typical working day.
"""


def init(
    folder: Location,
    *,
    model: "Location | IDF | None" = None,
    weather: Location | None = None,
    meters: Location | Sequence[Location] = (),
    timezone: str | None = None,
) -> Path:
    """Make a study from copies of your files or, given none, a copy of the example. Nothing is overwritten."""
    folder = Path(folder)
    meters = [meters] if isinstance(meters, str | PathLike) else list(meters)
    given = {"model": model is not None, "weather": weather is not None, "meters": meters, "timezone": timezone}
    with file_errors():
        if model is not None and weather is not None and meters and timezone:
            files = _own_study(model, weather, meters, timezone)
        elif any(given.values()):
            missing = ", ".join(f"--{name}" for name, value in given.items() if not value)
            raise InputError(f"A study of your own also needs {missing}.")
        else:
            files = _example()
        for name, content in files.items():
            if (path := folder / name).exists() and (name == "study.toml" or path.read_bytes() != content):
                raise InputError(f"{path}: this file exists already. Choose another folder.")
        for name in FOLDERS:
            (folder / name).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    return folder


def _example() -> dict[str, bytes]:
    """A wheel carries the example in the package; in a checkout it is the repository's root."""
    package = Path(__file__).parent
    root = package / "example" if (package / "example").is_dir() else package.parent
    paths = [root / "study.toml", *(path for name in FOLDERS for path in sorted((root / name).iterdir()))]
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def _own_study(model: "Location | IDF", weather: Location, meters: list[Location], timezone: str) -> dict[str, bytes]:
    from hybrid.building.loading import load
    from hybrid.inputs.calendar import country_of
    from hybrid.inputs.text import read_bytes, read_text
    from hybrid.inputs.weather import read_epw
    from hybrid.study import known_timezone

    try:
        timezone = known_timezone(timezone)
    except ValueError as error:
        raise InputError(str(error)) from None
    # The example's scenarios, for the whole of whatever period this study has.
    files = {
        name: re.sub(rb"start = .*\n", b"", content) for name, content in _example().items() if "scenarios/" in name
    }

    def copy(source: Location, subfolder: str) -> str:
        if str(source).startswith(references.PREFIXES):
            return str(source)
        name = f"{subfolder}/{Path(source).name}"
        name = f"{subfolder}/{len(files)}-{Path(source).name}" if name.lower() in map(str.lower, files) else name
        files[name] = read_bytes(Path(source))
        return name

    read_epw(references.locate(str(weather), Path()))
    for meter in meters:
        read_text(Path(meter))
    if isinstance(model, str | PathLike):
        loaded = load(references.locate(str(model), Path()))
    else:
        origin = model.idfname if isinstance(model.idfname, str | PathLike) else "model.idf"
        loaded = load(Path(origin), text=repr(model.model))
    if isinstance(model, str | PathLike) and not loaded.files:
        model_name = copy(model, "idf_templates")
    else:
        # Written anew, so that it finds the files it refers to beside it.
        model_name = "idf_templates/model.idf"
        files[model_name] = loaded.text(comments=True).encode()
        files |= {f"idf_templates/{name}": content for name, content in loaded.files.items()}

    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    files["study.toml"] = STUDY.format(
        model=quoted(model_name),
        weather=quoted(copy(weather, "weather")),
        timezone=quoted(timezone),
        holidays=quoted(country_of(timezone)),
        meters="".join(f"\n[[meters]]\nfile = {quoted(copy(meter, 'calibration'))}\n" for meter in meters),
    ).encode()
    return files
