"""Write files so that none is left half written, and none of the user's is lost."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path


@contextmanager
def whole_or_not_at_all(path: Path, *, draft_name: str | None = None) -> Iterator[Path]:
    """A draft to write to, which becomes `path` if the block succeeds. A fixed name replaces one that a kill left."""
    draft = path.with_name(f"{draft_name or uuid.uuid4().hex}.partial")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with whole_or_not_at_all(path) as draft:
        draft.write_bytes(content)


def check_replaceable(paths: Iterable[Path]) -> None:
    """On Windows, a file that is open in a spreadsheet cannot be replaced. Find that out before any is."""
    for path in filter(Path.is_file, paths):
        path.open("ab").close()


def set_aside(path: Path) -> None:
    """Keep a file that someone has edited, under another name."""
    names = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
    path.rename(next(name for name in names if not name.exists()))
