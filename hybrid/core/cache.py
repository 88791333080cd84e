"""The user's cache folder, for files that are slow to derive."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from hybrid.core.writing import whole_or_not_at_all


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
    """Write an entry that only its owner can read, since the folder that the user names may be open to others."""
    try:
        with whole_or_not_at_all(path) as draft:
            draft.touch(0o600)
            draft.write_bytes(content)
    except PermissionError:
        if not path.exists():  # Windows refuses while another command reads the same entry, which serves as well.
            raise


def cached_file(name: str, derive: Callable[[], str]) -> Path:
    """The file of this name, derived again if it fails its checksum. The name must change when the content would."""
    path, checksum = cache_folder() / name, cache_folder() / f"{name}.sha256"
    with suppress(FileNotFoundError):
        if sha256_of(path.read_bytes()).encode() == checksum.read_bytes():
            return path
    content = derive().encode()
    keep(path, content)
    keep(checksum, sha256_of(content).encode())
    return path
