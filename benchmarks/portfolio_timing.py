"""The time and peak memory of a command, for the portfolio benchmarks."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

PROGRAM = "from hybrid.cli.portfolio_commands import app; app()"


def run(command: str, arguments: list[object], out: Path) -> dict:
    """Run it in a process of its own, print what it took, and return its summary."""
    start = time.perf_counter()
    words = [sys.executable, "-c", PROGRAM, command, *map(str, arguments), "--out", str(out)]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"hybrid {command} failed")
    print(f"hybrid {command}: {time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1024:.0f} MB", flush=True)
    return json.loads((out / "summary.json").read_text())
