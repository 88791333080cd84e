"""The user's cache folder, for files that are slow to derive."""

import hashlib
import os
import tempfile
from collections.abc import Callable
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


def write_whole(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    handle, draft = tempfile.mkstemp(dir=path.parent, suffix=".partial")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def cached_file(name: str, derive: Callable[[], str]) -> Path:
    """The file of this name. The name must change whenever the content would."""
    path = cache_folder() / name
    if not path.exists():
        write_whole(path, derive().encode())
    return path
