"""One run: a child process, a private folder and a time limit."""

import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from hybrid.simulation.output import Output, read_log, read_output, severe_errors

CHILD = Path(__file__).with_name("child.py")


@dataclass(frozen=True)
class Job:
    """All that a run needs, by content, so that it can travel to any worker."""

    name: str
    model: str
    weather: str
    hours: int
    """The length that the weather run must have."""
    files: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Failure:
    reason: str
    log: str

    def describe(self, name: str, logs: Path) -> str:
        """Keep the log in `logs`, and say what went wrong in EnergyPlus's own words."""
        path = logs / (re.sub(r"[^\w.]+", "-", name) + ".err")
        logs.mkdir(parents=True, exist_ok=True)
        path.write_text(self.log, encoding="utf-8")
        errors = severe_errors(self.log)
        lines = [f"  {error[:400]}" for error in errors[:5]]
        if len(errors) > len(lines):
            lines.append(f"  ... and {len(errors) - len(lines)} more.")
        return "\n".join([f'The run "{name}" failed: {self.reason}.', *lines, f"The full log is {path}"])


def run(job: Job, time_limit_s: float, stop: threading.Event | None = None) -> Output | Failure:
    """Simulate the job. Setting `stop` ends it early."""
    with tempfile.TemporaryDirectory(prefix="hybrid-") as name:
        folder = Path(name)
        for file, content in {"in.idf": job.model.encode(), "in.epw": job.weather.encode(), **job.files}.items():
            (folder / file).write_bytes(content)
        status = _execute(folder, time_limit_s, stop or threading.Event())
        if status is None:
            reason = f"it was stopped after {time_limit_s:g} s (time_limit_s under [simulation] in study.toml)"
        elif status:
            reason = "EnergyPlus rejected the model" if status == 1 else f"EnergyPlus crashed (status {status})"
        else:
            output = read_output(folder)
            if len(output.hourly) == job.hours:
                return output
            reason = f"EnergyPlus reported {len(output.hourly)} hours, not {job.hours}"
        return Failure(reason, read_log(folder) + (folder / "console").read_text("utf-8", errors="replace"))


def _execute(folder: Path, time_limit_s: float, stop: threading.Event) -> int | None:
    """The child's exit status, or None if it had to be stopped."""
    deadline = time.monotonic() + time_limit_s
    command = [sys.executable, "-P", str(CHILD)]
    with (
        (folder / "console").open("wb") as console,
        subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=console, stderr=console) as child,
    ):
        while child.poll() is None:
            if stop.wait(0.01) or time.monotonic() > deadline:
                child.kill()
                return None
        return child.returncode
