"""A command's settings, from a TOML file, a preset and options."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from hybrid.core.errors import SettingError, file_errors
from hybrid.inputs.settings import read_toml, validated
from hybrid.portfolio.inputs.cbecs import PRESETS
from hybrid.portfolio.inputs.settings import PortfolioSettings, as_list

FORMAT = 1
PATHS = ("meters", "usage", "buildings", "weather", "climate", "saved", "studies")
S = TypeVar("S", bound=PortfolioSettings)


def settings_for(
    command: str, kind: type[S], key: str, source: Any, options: Mapping[str, Any]
) -> tuple[S, list[Path]]:
    """The settings, and the files that they name. `source` is a TOML file, or the value of `key`."""
    sources = as_list(source) or []
    path, data = Path(f"hybrid {command}"), {}
    if len(sources) == 1 and isinstance(sources[0], str | Path) and Path(sources[0]).suffix.lower() == ".toml":
        data = _read(path := Path(sources[0]))
    elif sources:
        data = {key: source}
    data |= {name: value for name, value in options.items() if value is not None}
    if data.get("preset") and command in PRESETS:
        data = PRESETS[command] | data
    settings = validated(kind, data, path)
    named = [each for name in PATHS for each in as_list(getattr(settings, name, None)) or []]
    return settings, [path, *(each for each in named if isinstance(each, Path))]


def _read(path: Path) -> dict[str, Any]:
    data = read_toml(path, newest_format=FORMAT)

    def beside(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: beside(each) if name == "folder" else each for name, each in value.items()}
        return (
            list(map(beside, value))
            if isinstance(value, list)
            else path.parent / value
            if isinstance(value, str)
            else value
        )

    return {name: beside(value) if name in PATHS else value for name, value in data.items()}


@contextmanager
def own_wording() -> Iterator[None]:
    """An error that names a setting points to study.toml, which these commands do not have."""
    try:
        with file_errors():
            yield
    except SettingError as error:
        raise error.outside_a_study() from None
