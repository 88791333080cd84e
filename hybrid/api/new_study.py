"""Lay out a new study folder."""

import re
import warnings
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hybrid.core.errors import HybridWarning, InputError, file_errors
from hybrid.core.writing import write_all
from hybrid.inputs import references
from hybrid.inputs.references import Location

if TYPE_CHECKING:
    from eppy.modeleditor import IDF

FOLDERS = ("idf_templates", "weather", "calibration", "scenarios")


def init(
    folder: Location,
    *,
    model: "Location | IDF | None" = None,
    weather: Location | Sequence[Location] | None = None,
    meters: Location | Sequence[Location] = (),
    timezone: str | None = None,
    latitude: float | None = None,
    longitude: float | None = None,
    base: Location | None = None,
    energyplus: Location | None = None,
    floor_area: float | None = None,
    floors: int | None = None,
    use: str | None = None,
    year_built: int | None = None,
    glazing: float | None = None,
    hvac: str | None = None,
) -> Path:
    """Make a study from copies of your files or, given none, a copy of the example. Nothing is overwritten.

    `latitude`, `longitude` and `base` (a typical year) are for weather from a station; `energyplus` names an
    installation. With `floor_area` (m2) and `floors` in place of `model`, the study generates its model.
    What a file leaves open is marked in study.toml, and raises a `HybridWarning`.
    """
    folder = Path(folder)
    weather, meters = ([each] if isinstance(each, str | PathLike) else list(each or ()) for each in (weather, meters))
    traits = {"use": use, "year_built": year_built, "glazing": glazing, "hvac": hvac}
    building = {"floor_area_m2": floor_area, "floors": floors} | traits
    building = {name: value for name, value in building.items() if value is not None}
    if building and model is not None:
        raise InputError("Give --model, or --floor-area and --floors to generate one, not both.")
    source = (
        {"floor-area": floor_area, "floors": floors} if building else {"model (or --floor-area and --floors)": model}
    )
    given = {name: value is not None for name, value in source.items()}
    given |= {"weather": bool(weather), "meters": bool(meters), "timezone": bool(timezone)}
    with file_errors():
        if all(given.values()) and timezone:
            files, problems = _own_study(
                building or model,
                weather,
                meters,
                timezone,
                (latitude, longitude),
                base,
                Path(energyplus).resolve() if energyplus else None,
            )
        elif building or any(given.values()):
            missing = ", ".join(f"--{name}" for name, value in given.items() if not value)
            raise InputError(f"A study of your own also needs {missing}.")
        else:
            files, problems = _example(), []
        for name, content in files.items():
            if (path := folder / name).exists() and (name == "study.toml" or path.read_bytes() != content):
                raise InputError(f"{path}: this file exists already. Choose another folder.")
        for name in FOLDERS:
            (folder / name).mkdir(parents=True, exist_ok=True)
        # study.toml comes last, as it is what makes the folder a study.
        write_all(folder, dict(sorted(files.items(), key=lambda item: item[0] == "study.toml")))
        if energyplus:
            from hybrid.engine.search import remember

            remember(Path(energyplus))
    for problem in problems:
        warnings.warn(problem, HybridWarning, stacklevel=2)
    return folder


def _example() -> dict[str, bytes]:
    root = references.example_folder()
    paths = [root / "study.toml", *(path for name in FOLDERS for path in sorted((root / name).glob("*.*")))]
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def _own_study(
    model: "Location | IDF | dict[str, Any]",
    weather: list[Location],
    meters: list[Location],
    timezone: str,
    position: tuple[float | None, float | None],
    base: Location | None,
    energyplus: Path | None,
) -> tuple[dict[str, bytes], list[str]]:
    """The study's files by name, and what the user has still to settle."""
    from hybrid.api import files as inspect
    from hybrid.api.study_text import STATION, STUDY, building_table, meter_entries, quoted, setting
    from hybrid.inputs.calendar import known_timezone
    from hybrid.inputs.regions import region_of
    from hybrid.inputs.text import read_bytes
    from hybrid.inputs.weather.sources import is_epw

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
    weather_names = [quoted(copy(each, "weather")) for each in weather]
    stations = [each for each in weather if not is_epw(references.locate(str(each), Path()))]
    for each in weather:
        try:
            inspect.weather(each, timezone=timezone, base=base, latitude=position[0], longitude=position[1])
        except InputError as error:
            if each not in stations:
                raise
            problems.append(str(error))
    if stations:
        latitude, longitude = position
        station = STATION.format(
            latitude=setting("latitude", latitude, "52.2"), longitude=setting("longitude", longitude, "0.1")
        )
    entries = meter_entries([(Path(meter), copy(meter, "calibration")) for meter in meters], timezone)
    problems += [problem for _, problem in entries if problem]

    if isinstance(model, dict):
        model_line, building = "", building_table(model)
        files |= _templates()
    else:
        model_line, building = f"model = {quoted(_own_model(model, energyplus, files, copy))}\n", ""

    files["study.toml"] = STUDY.format(
        model=model_line,
        building=building,
        energyplus=setting("energyplus", energyplus.as_posix() if energyplus else None, '"C:/EnergyPlusV23-2-0"'),
        weather=f"[{', '.join(weather_names)}]" if len(weather) > 1 else weather_names[0],
        typical_weather=setting("typical_weather", copy(base, "weather") if base else None, '"tmy3:Chicago"'),
        timezone=quoted(timezone),
        holidays=quoted(region_of(timezone)),
        station=station,
        meters="".join(entry for entry, _ in entries),
    ).encode()
    return files, problems


def _templates() -> dict[str, bytes]:
    """The study keeps its own copies, so its model stays the same from release to release."""
    from hybrid.building.generated import FOLDER, template_files

    return {f"{FOLDER}/{name}": path.read_bytes() for name, path in template_files().items()}


def _own_model(
    model: "Location | IDF", energyplus: Path | None, files: dict[str, bytes], copy: Callable[[Location, str], str]
) -> str:
    """Add the model to `files`, and give its name in the study."""
    from hybrid.building.loading import load_any

    loaded = load_any(model, energyplus=energyplus)
    if isinstance(model, str | PathLike) and not loaded.files:
        return copy(model, "idf_templates")
    # Written anew, so that it finds the files it refers to beside it.
    files["idf_templates/model.idf"] = loaded.text(comments=True).encode()
    files |= {f"idf_templates/{name}": content for name, content in loaded.files.items()}
    return "idf_templates/model.idf"
