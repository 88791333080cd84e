"""An installation of EnergyPlus: find one, and run it."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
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
        found = shutil.which(name, path=self.root)
        if found is None:
            raise InputError(f"{self.root}: EnergyPlus's program {name} is missing. Reinstall EnergyPlus.")
        return found

    def execute(
        self, arguments: list[str], folder: Path, time_limit_s: float, stop: threading.Event | None = None
    ) -> int | None:
        """Run in `folder`, with all that it prints in the file `console`. None if it had to be stopped."""
        deadline, stop = time.monotonic() + time_limit_s, stop or threading.Event()
        command = [sys.executable, "-P", str(CHILD), str(self.root), *arguments]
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


def engine_at(path: Path) -> Engine | None:
    """The installation in this folder, or around this executable."""
    root = (path.resolve().parent if path.is_file() else path).resolve()
    if not shutil.which("energyplus", path=root) and not (root / "pyenergyplus/api.py").is_file():
        return None
    labels = [library.name for library in root.glob("libenergyplusapi.*")]
    if (root / "Energy+.idd").is_file():
        with (root / "Energy+.idd").open(encoding="latin-1") as idd:
            labels.insert(0, idd.readline())
    return next((Engine(root, version) for label in labels if (version := version_in(label))), None)


def installations(named: Path | None) -> list[Engine]:
    """The one that the study names, or else those in the usual places, newest first."""
    if named is not None:
        if not (engine := engine_at(named)):
            raise InputError(f"{named}: there is no EnergyPlus here. Correct energyplus in study.toml.")
        return [engine]
    found = {engine for place in _usual_places() if (engine := engine_at(place))}
    return sorted(found, key=lambda engine: (engine.version, engine.root), reverse=True)


def counterpart(engine: Engine) -> Engine:
    """This machine's engine of the same version as another machine's."""
    if found := next((own for own in (BUNDLED, *installations(None)) if own.version == engine.version), None):
        return found
    raise InputError(f"A worker lacks EnergyPlus {version_text(engine.version)}. Install it there in the usual place.")


def _usual_places() -> Iterator[Path]:
    yield from (Path(place) for place in (os.environ.get("ENERGYPLUS_DIR"), shutil.which("energyplus")) if place)
    windows = (os.environ.get("SYSTEMDRIVE", "C:") + "\\", os.environ.get("PROGRAMFILES", "C:\\Program Files"))
    for parent in (*(windows if os.name == "nt" else ("/usr/local", "/opt", "/Applications")), Path.home()):
        yield from Path(parent).glob("EnergyPlus*")
