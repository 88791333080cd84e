"""What an output option, such as `--csv`, must never replace."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hybrid.core.errors import InputError, check_not_input
from hybrid.core.writing import check_replaceable
from hybrid.results.portfolio_folder import SUMMARY
from hybrid.results.store import MANIFEST
from hybrid.study.named_files import is_input_of

SOURCE_SUFFIXES = (".toml", ".idf", ".epjson")
"""Settings and models, which no output option writes."""


def check_output(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, to replace an input or a stored result, by whatever name or link."""
    check_not_input(output, inputs)
    if output.is_dir():
        raise InputError(f"{output}: this is a folder. Name a file.")
    if not output.is_file():
        return
    target = output.resolve()
    if target.suffix.lower() in SOURCE_SUFFIXES:
        raise InputError(
            f"{output}: this is a model or a settings file, and would be overwritten. Choose another name."
        )
    for folder in {*target.parents, *output.absolute().parents}:
        if is_input_of(folder, target):
            raise InputError(
                f"{output}: this is one of the inputs of the study in {folder}, and would be overwritten. "
                "Choose another name."
            )
        if any(path.exists() and path.samefile(target) for path in _stored_in(folder)):
            raise InputError(f"{output}: this is a stored result, and would be overwritten. Choose another name.")
    check_replaceable([output])


def _stored_in(folder: Path) -> list[Path]:
    """The results that a study's manifest or a portfolio command's summary lists in this folder, and that record."""
    names: list[str] = []
    unreadable = (OSError, ValueError, KeyError, TypeError, AttributeError)
    with suppress(*unreadable):
        stages = json.loads((folder / MANIFEST).read_bytes())["stages"]
        names += [MANIFEST, *(name for stage in stages.values() for name in stage["files"])]
    with suppress(*unreadable):
        summary = json.loads((folder / SUMMARY).read_bytes())
        names += [SUMMARY, *summary["files"]] if summary["command"] else []
    return [folder / name for name in names]
