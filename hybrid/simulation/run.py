"""One run: a child process, a private folder and a time limit."""

import re
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from hybrid.core.writing import blaming, write_whole
from hybrid.engine.installation import BUNDLED, Engine
from hybrid.engine.log import error_lines, read_log
from hybrid.simulation.output import Output, is_whole, read_output

PREFIX = "hybrid-run-"


@dataclass(frozen=True)
class Job:
    """All that a run needs, by content, so that it can travel to any worker."""

    name: str
    model: str
    weather: str
    hours: int | None
    """The length that the weather run must have, if it is known."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    engine: Engine = BUNDLED


@dataclass(frozen=True, kw_only=True)
class FailedRun:
    """A run of a batch that gave no output."""

    name: str
    reason: str
    errors: list[str]
    """In EnergyPlus's own words."""
    log: Path

    @property
    def message(self) -> str:
        return "\n".join([f'The run "{self.name}" failed: {self.reason}.', *self.errors, f"The full log is {self.log}"])


@dataclass(frozen=True)
class Failure:
    """What a worker sends back in place of an output."""

    reason: str
    log: str

    def logged(self, name: str, logs: Path) -> FailedRun:
        """Keep the log in the folder `logs`."""
        path = logs / (re.sub(r"[^\w.]+", "-", name)[:100] + ".err")
        logs.mkdir(parents=True, exist_ok=True)
        write_whole(path, self.log.encode())
        return FailedRun(name=name, reason=self.reason, errors=error_lines(self.log), log=path)


def run(job: Job, time_limit_s: float, stop: threading.Event | None = None) -> Output | Failure:
    """Simulate the job. Setting `stop` ends it early."""
    with _private_folder() as folder:
        for file, content in {"in.idf": job.model.encode(), "in.epw": job.weather.encode(), **job.files}.items():
            with blaming(folder / file):
                (folder / file).write_bytes(content)
        status = job.engine.execute(["-w", "in.epw", "in.idf"], folder, time_limit_s, stop)
        if status is None:
            reason = f"it was stopped after {time_limit_s:g} s (--time-limit, or time_limit_s in study.toml)"
        elif status:
            reason = "EnergyPlus rejected the model" if status == 1 else f"EnergyPlus crashed (status {status})"
        elif not is_whole(folder):
            reason = "its output is cut short, as on a full disk"
        else:
            output = read_output(folder)
            if len(output.hourly) == job.hours or (job.hours is None and len(output.hourly)):
                return output
            reason = f"EnergyPlus reported {len(output.hourly)} hours, not {job.hours or 'those of a run period'}"
        return Failure(reason, read_log(folder))


@contextmanager
def _private_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as name, FileLock(Path(name, "lock")):
        yield Path(name)


def remove_abandoned_folders() -> None:
    """A killed command leaves its runs' folders behind, unlocked. A new folder is unlocked too, for a moment."""
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):  # It is in use, or another user's.
            if (folder / "in.idf").exists() or time.time() - folder.stat().st_mtime > 60:
                with FileLock(folder / "lock", timeout=0):
                    pass
                shutil.rmtree(folder)
