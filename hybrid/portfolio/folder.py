"""A command's results as a folder: a report, CSV files and a summary. No file of the user's is lost."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hybrid.errors import InputError, check_not_input

FORMAT = 1
SUMMARY = "summary.json"
FORMULA = r"^(?=[=+@\t\r]|-(?![\d.]+$))"


def as_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe, and a list is joined with spaces."""
    table = table.reset_index(allow_duplicates=True)
    columns = []
    for _, column in table.items():
        if column.dtype.kind == "O":
            codes, distinct = pd.factorize(column.map(_joined) if column.dtype == object else column)
            texts = pd.Series([*map(str, distinct), ""], dtype=object).str.replace(FORMULA, "'", regex=True)
            column = pd.Series(texts.to_numpy()[codes])
        columns.append(column)
    headings = pd.Index(table.columns.astype(str), dtype=object).str.replace(FORMULA, "'", regex=True)
    return pd.concat(columns, axis=1).to_csv(index=False, header=headings, float_format="%.9g", lineterminator="\n")


def _joined(cell: Any) -> Any:
    return " ".join(map(str, cell)) if isinstance(cell, list) else cell


def earlier_files(folder: Path, command: str) -> dict[str, str]:
    """The digests of what this command last wrote there. Another's results are refused."""
    if folder.is_file():
        raise InputError(f"{folder}: this is a file. Name a folder for the results.")
    if not (folder / SUMMARY).exists():
        return {}
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
        if summary["command"] == command and summary["format"] == FORMAT:
            return {name: digest for name, digest in summary["files"].items() if _is_inside(folder, name)}
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise InputError(f"{folder}: it holds other results than those of `hybrid {command}`. Name another folder.")


def _is_inside(folder: Path, name: str) -> bool:
    return (folder / name).resolve().is_relative_to(folder.resolve())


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
    for name in {*earlier, *contents}:
        if not (path := folder / name).is_file():
            continue
        if _digest(path.read_bytes()) == earlier.get(name):
            path.unlink()
        elif name in contents:
            path.rename(next(new for n in count(1) if not (new := path.with_stem(f"{path.stem}-edited-{n}")).exists()))
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    files = {name: _digest(content) for name, content in contents.items()}
    whole = _plain({"format": FORMAT, "command": command, **summary, "files": files})
    (folder / SUMMARY).write_text(json.dumps(whole, indent=1) + "\n", encoding="utf-8")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _plain(value: Any) -> Any:
    """As JSON can hold it. An undefined figure is null."""
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
