"""The time and peak memory of a command."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A child's peak memory starts from its parent's, so a small process stands between the two.
LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
clock_s = time.perf_counter() - start
print(os.waitstatus_to_exitcode(status), clock_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class Usage:
    clock_s: float
    processor_s: float
    """With that of its child processes."""
    megabytes: float
    """Of its largest process."""

    def __str__(self) -> str:
        return f"{self.clock_s:.1f} s, {self.megabytes:.0f} MB"


def measured(*arguments: object, **process: Any) -> Usage:
    """Of Python with these arguments. `process` goes to `subprocess.run`. A check that does not pass is done."""
    words = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    done = subprocess.run(words, capture_output=True, text=True, check=True, **process)
    status, *usage = map(float, done.stdout.split())
    if status not in (0, 1) or "Traceback" in done.stderr:
        sys.exit(done.stderr)
    return Usage(*usage)


def run(command: str, arguments: list[object], out: Path) -> dict:
    """Run a portfolio command, print what it took, and return its summary."""
    print(f"hybrid {command}:", measured("-m", "hybrid", command, *arguments, "--out", out), flush=True)
    return json.loads((out / "summary.json").read_text())
