"""An installation of EnergyPlus, and how to run it."""

import hashlib
import os
import re
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyenergyplus

from hybrid.core.cache import cached_file, fingerprint
from hybrid.core.errors import InputError

Version = tuple[int, int]
CHILD = Path(__file__).with_name("child.py")
OLDEST: Version = (9, 4)
"""The first version whose output files can be switched off."""
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
"""EnergyPlus looks up air properties all over large tables. Only Linux reads this setting."""


def version_text(version: Version) -> str:
    return "{}.{}".format(*version)


def version_in(text: str) -> Version | None:
    return (int(found[1]), int(found[2])) if (found := re.search(r"(\d+)[.-](\d+)", text)) else None


def program_in(folder: Path, name: str) -> Path | None:
    """Not `shutil.which`, which on Windows looks in the working directory first, whatever path it is given."""
    path = folder / (f"{name}.exe" if os.name == "nt" else name)
    return path if os.access(path, os.X_OK) and path.is_file() else None


@dataclass(frozen=True)
class Engine:
    """A folder with EnergyPlus's executable, or with its library and `pyenergyplus`."""

    root: Path
    version: Version

    @cached_property
    def build(self) -> str:
        """A hash of the engine's program and library. They are large, so it is kept until they change."""
        files = sorted(path for path in self.root.glob("*energyplus*") if path.is_file())
        state = fingerprint(*((path, path.stat().st_size, path.stat().st_mtime_ns) for path in files))

        def content() -> str:
            return fingerprint(self.version, *(hashlib.sha256(path.read_bytes()).digest() for path in files))

        return cached_file(f"build-{state}", content).read_text(encoding="utf-8")

    def program(self, name: str) -> str:
        found = program_in(self.root, name)
        if found is None:
            raise InputError(f"{self.root}: EnergyPlus's program {name} is missing. Reinstall EnergyPlus.")
        return str(found)

    def execute(
        self, arguments: list[str], folder: Path, time_limit_s: float, stop: threading.Event | None = None
    ) -> int | None:
        """Run in `folder`, with all that it prints in the file `console`. None if it had to be stopped."""
        deadline, stop = time.monotonic() + time_limit_s, stop or threading.Event()
        program = program_in(self.root, "energyplus") or self.root
        command = [sys.executable, "-P", str(CHILD), str(program), *arguments]
        with (
            (folder / "console").open("wb") as console,
            subprocess.Popen(
                command, cwd=folder, env=HUGE_PAGES | os.environ, stdin=subprocess.PIPE, stdout=console, stderr=console
            ) as child,
        ):
            # A thread's end is seen at once, where Popen's own time-out polls.
            (waiter := threading.Thread(target=child.wait, daemon=True)).start()
            while waiter.is_alive():
                if stop.is_set() or time.monotonic() > deadline:
                    return None  # Leaving the block closes the child's input, which ends it.
                waiter.join(min(0.25, time_limit_s))
            return child.returncode


BUNDLED = Engine(Path(pyenergyplus.__file__).parents[1], (25, 2))
