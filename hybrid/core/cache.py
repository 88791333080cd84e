"""The user's cache folder, for files that are slow to derive."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from hybrid.core.writing import write_whole


def cache_folder() -> Path:
    folder = Path(os.environ.get("HYBRID_CACHE_DIR") or user_cache_path("hybrid"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # Runs in it are of clients' buildings.
    return folder


def fingerprint(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part if isinstance(part, bytes) else repr(part).encode()).digest())
    return digest.hexdigest()


def sha256_of(content: bytes) -> str:
    """As a user's own tools give it."""
    return hashlib.sha256(content).hexdigest()


def keep(path: Path, content: bytes) -> None:
    """Write an entry. Windows refuses while another command reads the same one, which serves as well."""
    try:
        write_whole(path, content)
    except PermissionError:
        if not path.exists():
            raise


def cached_file(name: str, derive: Callable[[], str]) -> Path:
    """The file of this name. The name must change whenever the content would."""
    path = cache_folder() / name
    if not path.exists():
        keep(path, derive().encode())
    return path
