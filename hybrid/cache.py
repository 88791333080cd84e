"""Files that are slow to derive, kept in the user's cache folder."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path


def cached_file(name: str, derive: Callable[[], str]) -> Path:
    """The file of this name, written whole or not at all. The name must change whenever the content would."""
    path = user_cache_path("hybrid", ensure_exists=True) / name
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, name)
            draft.write_text(derive(), encoding="utf-8")
            draft.replace(path)
    return path
