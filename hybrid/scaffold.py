"""Lay out a new study folder."""

import re
import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from hybrid.errors import HybridWarning, InputError, file_errors
from hybrid.inputs import references
from hybrid.inputs.references import Location

if TYPE_CHECKING:
    from eppy.modeleditor import IDF

FOLDERS = ("idf_templates", "weather", "calibration", "scenarios")


def init(
    folder: Location,
    *,
    model: "Location | IDF | None" = None,
    weather: Location | None = None,
    meters: Location | Sequence[Location] = (),
    timezone: str | None = None,
    latitude: float | None = None,
    longitude: float | None = None,
    base: Location | None = None,
    energyplus: Location | None = None,
) -> Path:
    """Make a study from copies of your files or, given none, a copy of the example. Nothing is overwritten.

    `latitude`, `longitude` and `base` (a typical year) are for weather from a station; `energyplus` names an
    installation. What a file leaves open is marked in study.toml, and raises a `HybridWarning`.
    """
    folder = Path(folder)
    meters = [meters] if isinstance(meters, str | PathLike) else list(meters)
    given = {"model": model is not None, "weather": weather is not None, "meters": meters, "timezone": timezone}
    with file_errors():
        if model is not None and weather is not None and meters and timezone:
            files, problems = _own_study(
                model,
                weather,
                meters,
                timezone,
                (latitude, longitude),
                base,
                Path(energyplus).resolve() if energyplus else None,
            )
        elif any(given.values()):
            missing = ", ".join(f"--{name}" for name, value in given.items() if not value)
            raise InputError(f"A study of your own also needs {missing}.")
        else:
            files, problems = _example(), []
        for name, content in files.items():
            if (path := folder / name).exists() and (name == "study.toml" or path.read_bytes() != content):
                raise InputError(f"{path}: this file exists already. Choose another folder.")
        for name in FOLDERS:
            (folder / name).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    for problem in problems:
        warnings.warn(problem, HybridWarning, stacklevel=2)
    return folder


def _example() -> dict[str, bytes]:
    """A wheel carries the example in the package; in a checkout it is the repository's root."""
    package = Path(__file__).parent
    root = package / "example" if (package / "example").is_dir() else package.parent
    paths = [root / "study.toml", *(path for name in FOLDERS for path in sorted((root / name).iterdir()))]
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def _own_study(
    model: "Location | IDF",
    weather: Location,
    meters: list[Location],
    timezone: str,
    position: tuple[float | None, float | None],
    base: Location | None,
    energyplus: Path | None,
) -> tuple[dict[str, bytes], list[str]]:
    """The study's files by name, and what the user has still to settle."""
    from hybrid import files as inspect
    from hybrid.building.loading import load
    from hybrid.inputs.calendar import country_of, known_timezone
    from hybrid.inputs.climate import is_epw
    from hybrid.inputs.text import read_bytes
    from hybrid.study_text import STATION, STUDY, meter_entry, quoted, setting

    timezone = known_timezone(timezone)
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
        if not files[name].strip():
            raise InputError(f"{source}: the file is empty.")
        return name

    problems, station = [], ""
    weather_name = copy(weather, "weather")
    try:
        inspect.weather(weather, timezone=timezone, base=base, latitude=position[0], longitude=position[1])
    except InputError as error:
        if is_epw(references.locate(str(weather), Path())):
            raise
        problems.append(str(error))
    if not is_epw(references.locate(str(weather), Path())):
        latitude, longitude = position
        station = STATION.format(
            latitude=setting("latitude", latitude, "52.2"), longitude=setting("longitude", longitude, "0.1")
        )
    entries = [meter_entry(Path(meter), copy(meter, "calibration"), timezone) for meter in meters]
    problems += [problem for _, problem in entries if problem]

    if isinstance(model, str | PathLike):
        loaded = load(references.locate(str(model), Path()), energyplus=energyplus)
    else:
        origin = model.idfname if isinstance(model.idfname, str | PathLike) else "model.idf"
        loaded = load(Path(origin), text=repr(model.model), energyplus=energyplus)
    if isinstance(model, str | PathLike) and not loaded.files:
        model_name = copy(model, "idf_templates")
    else:
        # Written anew, so that it finds the files it refers to beside it.
        model_name = "idf_templates/model.idf"
        files[model_name] = loaded.text(comments=True).encode()
        files |= {f"idf_templates/{name}": content for name, content in loaded.files.items()}

    files["study.toml"] = STUDY.format(
        model=quoted(model_name),
        energyplus=setting("energyplus", energyplus.as_posix() if energyplus else None, '"C:/EnergyPlusV23-2-0"'),
        weather=quoted(weather_name),
        typical_weather=setting("typical_weather", copy(base, "weather") if base else None, '"tmy3:Chicago"'),
        timezone=quoted(timezone),
        holidays=quoted(country_of(timezone)),
        station=station,
        meters="".join(entry for entry, _ in entries),
    ).encode()
    return files, problems
