"""A command's results as a folder: a report, CSV files and a summary. No file of the user's is lost."""

import json
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from hybrid.core.cache import sha256_of
from hybrid.core.errors import InputError, check_not_input
from hybrid.results.publishing import publish

FORMAT = 1
SUMMARY = "summary.json"


def earlier_files(folder: Path, command: str) -> dict[str, str]:
    """The digests of what this command last wrote there. Another's results are refused."""
    if folder.is_file():
        raise InputError(f"{folder}: this is a file. Name a folder for the results.")
    if not (folder / SUMMARY).exists():
        return {}
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
        if summary["command"] == command and summary["format"] == FORMAT:
            return dict(summary["files"].items())
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise InputError(f"{folder}: it holds other results than those of `hybrid {command}`. Name another folder.")


def write(
    folder: Path, command: str, texts: Mapping[str, str], summary: Mapping[str, Any], inputs: Iterable[Path]
) -> None:
    """Replace the earlier results. A file in the way that this command did not write as it stands is renamed."""
    earlier, inputs = earlier_files(folder, command), list(inputs)
    # A byte-order mark makes a spreadsheet read accents as they are.
    contents = {
        name: text.encode("utf-8-sig" if name.endswith(".csv") and not text.isascii() else "utf-8")
        for name, text in texts.items()
    }
    for name in {*earlier, *contents}:
        check_not_input(folder / name, inputs)
    files = {name: sha256_of(content) for name, content in contents.items()}
    whole = _plain({"format": FORMAT, "command": command, **summary, "files": files})
    contents[SUMMARY] = (json.dumps(whole, indent=1) + "\n").encode()

    def is_ours(name: str) -> bool:
        return name == SUMMARY or sha256_of((folder / name).read_bytes()) == earlier.get(name)

    publish(folder, contents, outdated=earlier, is_ours=is_ours)


def _plain(value: Any) -> Any:
    """As JSON can hold it. An undefined figure is null."""
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
