"""Finished runs, kept by the content of all that went into them."""

import io
import json
import os
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hybrid.core.cache import cache_folder, fingerprint, keep
from hybrid.core.errors import InputError
from hybrid.simulation.output import Output
from hybrid.simulation.run import Job

FORMAT = 1
"""Part of every key: raise it with any change to what an entry holds."""
DEFAULT_LIMIT_MB = 2000
TABLES = ("hourly", "design")
ENTRY = re.compile(r"[0-9a-f]{64}|[0-9a-f]{32}\.partial")
"""The name of an entry or of its draft. The user may name a folder that has other files too, and those stay."""


@dataclass(frozen=True)
class CacheUse:
    folder: Path
    runs: int
    megabytes: float
    limit_megabytes: float


def key_of(job: Job, build: str) -> str:
    files = (part for file in sorted(job.files.items()) for part in file)
    return fingerprint(FORMAT, build, job.hours, job.model.encode(), job.weather.encode(), *files)


class RunCache:
    def __init__(self) -> None:
        self._folder = cache_folder() / "runs"
        self._folder.mkdir(exist_ok=True)
        limit = os.environ.get("HYBRID_CACHE_MB") or str(DEFAULT_LIMIT_MB)
        if not limit.replace(".", "", 1).isdecimal():
            raise InputError(f'HYBRID_CACHE_MB is "{limit}". Set it to a number of megabytes.')
        self._limit = float(limit) * 1e6
        self._size: int | None = None

    def get(self, key: str) -> Output | None:
        """A damaged entry fails its checksum, and is a miss."""
        path = self._folder / key
        try:
            with zipfile.ZipFile(path) as entry:
                tables = {name: pd.read_parquet(io.BytesIO(entry.read(name))) for name in TABLES}
                output = Output(**tables, **json.loads(entry.read("rest")))
            os.utime(path)
        except (OSError, EOFError, KeyError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
            return None
        return output

    def put(self, key: str, output: Output) -> None:
        content, rest = io.BytesIO(), dict(vars(output))
        with zipfile.ZipFile(content, "w") as entry:
            for name in TABLES:
                entry.writestr(name, rest.pop(name).to_parquet())
            entry.writestr("rest", json.dumps(rest), zipfile.ZIP_DEFLATED)
        keep(self._folder / key, content.getvalue())
        self._size = sum(self._entries().values()) if self._size is None else self._size + content.tell()
        if self._size > self._limit:
            self.shrink(0.9 * self._limit)

    def shrink(self, most_bytes: float) -> None:
        """Remove the entries that were used longest ago."""
        entries = self._entries()
        self._size = sum(entries.values())
        for path, size in entries.items():
            if self._size > most_bytes or not most_bytes:
                with suppress(PermissionError):  # On Windows, another command is reading it.
                    path.unlink(missing_ok=True)
                    self._size -= size

    def use(self) -> CacheUse:
        entries = self._entries()
        return CacheUse(self._folder, len(entries), sum(entries.values()) / 1e6, self._limit / 1e6)

    def _entries(self) -> dict[Path, int]:
        """Their sizes, oldest first."""
        found = {}
        for path in (path for path in self._folder.iterdir() if ENTRY.fullmatch(path.name)):
            with suppress(FileNotFoundError):  # Another command removed it.
                found[path] = path.stat()
        return {path: found[path].st_size for path in sorted(found, key=lambda path: found[path].st_mtime_ns)}
