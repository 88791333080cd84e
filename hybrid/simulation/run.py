"""One run: a child process, a private folder and a time limit."""

import re
import tempfile
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from hybrid.engine.installation import BUNDLED, Engine
from hybrid.engine.log import error_lines, read_log
from hybrid.simulation.output import Output, read_output


@dataclass(frozen=True)
class Job:
    """All that a run needs, by content, so that it can travel to any worker."""

    name: str
    model: str
    weather: str
    hours: int
    """The length that the weather run must have."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    engine: Engine = BUNDLED


@dataclass(frozen=True)
class Failure:
    reason: str
    log: str

    def describe(self, name: str, logs: Path) -> str:
        """Keep the log in `logs`, and say what went wrong in EnergyPlus's own words."""
        path = logs / (re.sub(r"[^\w.]+", "-", name) + ".err")
        logs.mkdir(parents=True, exist_ok=True)
        path.write_text(self.log, encoding="utf-8")
        return "\n".join(
            [f'The run "{name}" failed: {self.reason}.', *error_lines(self.log), f"The full log is {path}"]
        )


def run(job: Job, time_limit_s: float, stop: threading.Event | None = None) -> Output | Failure:
    """Simulate the job. Setting `stop` ends it early."""
    with tempfile.TemporaryDirectory(prefix="hybrid-") as name:
        folder = Path(name)
        for file, content in {"in.idf": job.model.encode(), "in.epw": job.weather.encode(), **job.files}.items():
            (folder / file).write_bytes(content)
        status = job.engine.execute(["-w", "in.epw", "in.idf"], folder, time_limit_s, stop)
        if status is None:
            reason = f"it was stopped after {time_limit_s:g} s (time_limit_s under [simulation] in study.toml)"
        elif status:
            reason = "EnergyPlus rejected the model" if status == 1 else f"EnergyPlus crashed (status {status})"
        else:
            output = read_output(folder)
            if len(output.hourly) == job.hours:
                return output
            reason = f"EnergyPlus reported {len(output.hourly)} hours, not {job.hours}"
        return Failure(reason, read_log(folder))
