"""Fitted benchmarks as JSON, to judge other buildings by later."""

import json
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from hybrid.core.errors import InputError
from hybrid.inputs.settings import Settings, validated
from hybrid.inputs.text import read_text


class Benchmark(Settings):
    """What a command saves. A change to its fields needs a new `FORMAT`, and a step in `migrated`."""

    FORMAT: ClassVar[int] = 1

    @classmethod
    def migrated(cls, data: dict[str, Any], saved_format: int) -> dict[str, Any]:
        """The fields of an earlier format as those of the present one."""
        return data


B = TypeVar("B", bound=Benchmark)


def as_json(benchmark: Benchmark, command: str) -> str:
    head = {"format": benchmark.FORMAT, "command": command}
    return json.dumps(head | benchmark.model_dump(mode="json"), indent=1) + "\n"


def read_saved(path: Path, kind: type[B], command: str) -> B:
    """From the file, or from the results folder that holds it. The file is left as it is."""
    path = path / f"{command}.json" if path.is_dir() else path
    try:
        data = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: this is not valid JSON: {error}.") from None
    if not isinstance(data, dict) or data.pop("command", None) != command or "files" in data:
        raise InputError(f"{path}: this is not the {command}.json that `hybrid {command}` writes.")
    if (found := data.pop("format", None)) not in range(1, kind.FORMAT + 1):
        raise InputError(f"{path}: format {found!r} is not one that this release reads. Upgrade hybrid.")
    return validated(kind, kind.migrated(data, found), path)
