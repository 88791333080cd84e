"""Write files so that none is left half written, and none of the user's is lost."""

import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import TextIO

DRAFT = ".partial"


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Name this file in an error that names none, as that of a full disk does not, or that names only a draft."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or str(error.filename).endswith(DRAFT)):
            error.filename = str(path)
        raise


@contextmanager
def whole_or_not_at_all(path: Path) -> Iterator[Path]:
    """A draft to write to, which becomes `path` if the block succeeds. A link at `path` is replaced, not followed."""
    draft = path.with_name(uuid.uuid4().hex + DRAFT)
    try:
        with blaming(path):
            yield draft
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with whole_or_not_at_all(path) as draft:
        draft.write_bytes(content)


@contextmanager
def writing_all(folder: Path, contents: Mapping[str, bytes]) -> Iterator[None]:
    """Write each file beside its place. Only after that, and after the block, do they take their places, in order."""
    with ExitStack() as drafts:
        for name, content in reversed(list(contents.items())):  # The stack unwinds from the last one entered.
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            drafts.enter_context(whole_or_not_at_all(folder / name)).write_bytes(content)
        yield


def write_all(folder: Path, contents: Mapping[str, bytes]) -> None:
    """All of these files or, if the disk cannot hold them, none."""
    with writing_all(folder, contents):
        pass


@contextmanager
def open_output(path: Path) -> Iterator[TextIO]:
    """The text file that an option such as `--csv` names, written whole or not at all.

    As with any program's output, a link is followed, a file keeps its permissions, and a pipe or a device takes the
    text as it comes.
    """
    with ExitStack() as stack:
        stack.enter_context(blaming(path))
        draft = path if is_stream(path) else stack.enter_context(whole_or_not_at_all(path.resolve()))
        file = stack.enter_context(draft.open("w", encoding="utf-8", newline=""))
        if path.is_file():
            shutil.copymode(path, draft)
        yield file


def is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file()


def check_replaceable(paths: Iterable[Path]) -> None:
    """On Windows, a file that is open in a spreadsheet cannot be replaced. Find that out before any is."""
    for path in filter(Path.is_file, paths):
        path.open("ab").close()


def set_aside(path: Path) -> None:
    """Keep a file that someone has edited, under another name."""
    names = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
    path.rename(next(name for name in names if not name.exists()))
