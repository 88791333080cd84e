"""Fitted benchmarks as JSON, to judge other buildings by later."""

import json
from pathlib import Path
from typing import TypeVar

from hybrid.core.errors import InputError
from hybrid.inputs.settings import Settings, validated
from hybrid.inputs.text import read_text

FORMAT = 1
S = TypeVar("S", bound=Settings)


def as_json(model: Settings, command: str) -> str:
    return json.dumps({"format": FORMAT, "command": command} | model.model_dump(mode="json"), indent=1) + "\n"


def read_saved(path: Path, kind: type[S], command: str) -> S:
    """From the file, or from the results folder that holds it."""
    path = path / f"{command}.json" if path.is_dir() else path
    try:
        data = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: this is not valid JSON: {error}.") from None
    if not isinstance(data, dict) or data.pop("command", None) != command or "files" in data:
        raise InputError(f"{path}: this is not the {command}.json that `hybrid {command}` writes.")
    if (found := data.pop("format", None)) != FORMAT:
        raise InputError(f"{path}: format {found!r} is not one that this release reads. Upgrade hybrid.")
    return validated(kind, data, path)
