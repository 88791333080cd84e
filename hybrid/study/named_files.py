"""Whether a study reads a file. Its settings need not be valid, as a study that is half written has inputs too."""

import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from hybrid.building.generated import templates_in
from hybrid.core.errors import InputError
from hybrid.inputs.text import read_text
from hybrid.study.settings import FILE_NAME

MODEL_SUFFIXES = (".idf", ".epjson")


def is_input_of(folder: Path, file: Path) -> bool:
    """Whether the folder holds a study whose settings, scenarios, model or templates name this existing file."""
    if not (folder / FILE_NAME).is_file():
        return False
    named, unparsed = list[Path](), list(templates_in(folder).values())
    for settings in (folder / FILE_NAME, *(folder / "scenarios").glob("*.toml")):
        try:
            texts = list(_texts_in(tomllib.loads(_text_of(settings))))
        except tomllib.TOMLDecodeError:
            unparsed.append(settings)
        else:
            # Unlike Path.is_file, this takes any text, such as one that is too long for a file's name.
            named += filter(os.path.isfile, (base / text for text in texts for base in (folder, settings.parent)))
    unparsed += [path for path in named if path.suffix.lower() in MODEL_SUFFIXES]
    mention = re.compile(rf"(?<![\w.-]){re.escape(file.name)}(?![\w.-])")
    return any(map(file.samefile, named)) or any(mention.search(_text_of(path)) for path in unparsed)


def _text_of(path: Path) -> str:
    """A file that is empty, or cannot be read, names nothing."""
    try:
        return read_text(path)
    except InputError:
        return ""


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(each)
