"""The time and peak memory of a command."""

import json
import subprocess
import sys
from pathlib import Path

# A child's peak memory starts from its parent's, so a small process stands between the two.
LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss / 1024)
"""


def measured(*arguments: object) -> str:
    """Of Python with these arguments. Memory is that of its largest process. A check that does not pass is done."""
    words = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    status, seconds, megabytes = map(float, done.stdout.split())
    if status not in (0, 1) or "Traceback" in done.stderr:
        sys.exit(done.stderr)
    return f"{seconds:.1f} s, {megabytes:.0f} MB"


def run(command: str, arguments: list[object], out: Path) -> dict:
    """Run a portfolio command, print what it took, and return its summary."""
    print(f"hybrid {command}:", measured("-m", "hybrid", command, *arguments, "--out", out), flush=True)
    return json.loads((out / "summary.json").read_text())
