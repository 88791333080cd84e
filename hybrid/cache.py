"""The user's cache folder, for files that are slow to derive."""

import hashlib
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    folder = Path(os.environ.get("HYBRID_CACHE_DIR") or user_cache_path("hybrid"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # Runs in it are of clients' buildings.
    return folder


def fingerprint(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part if isinstance(part, bytes) else repr(part).encode()).digest())
    return digest.hexdigest()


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


def cached_file(name: str, derive: Callable[[], str]) -> Path:
    """The file of this name. The name must change whenever the content would."""
    path = cache_folder() / name
    if not path.exists():
        write_whole(path, derive().encode())
    return path
