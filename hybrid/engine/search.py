"""Find the user's installations of EnergyPlus. Nothing is run to find one."""

import os
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_config_path

from hybrid.core.cache import fingerprint
from hybrid.core.errors import InputError
from hybrid.core.writing import write_whole
from hybrid.engine.installation import BUNDLED, Engine, Version, program_in, version_in, version_text


def engine_at(path: Path) -> Engine | None:
    """The installation in this folder, or around this executable. Links are followed."""
    root = path.resolve().parent if path.is_file() else path.resolve()
    if not program_in(root, "energyplus") and not (root / "pyenergyplus/api.py").is_file():
        return None
    labels = [library.name for library in root.glob("libenergyplusapi.*")]
    if (root / "Energy+.idd").is_file():
        with (root / "Energy+.idd").open(encoding="latin-1") as idd:
            labels.insert(0, idd.readline())
    return next((Engine(root, version) for label in labels if (version := version_in(label))), None)


def named_installation(path: Path) -> Engine:
    if engine := engine_at(path):
        return engine
    raise InputError(f"{path}: there is no EnergyPlus here. Correct --energyplus, or energyplus in study.toml.")


def find_installations(received: Path | None = None) -> list[Engine]:
    """Those that the user has chosen or that are in the usual places, newest first.

    `received` is a model or a study, which may be anyone's. A folder that came with it is not an installation.
    """
    found = {engine for place in (*_chosen_places(), *_usual_places(received)) if (engine := engine_at(place))}
    return sorted(found, key=lambda engine: (engine.version, engine.root), reverse=True)


def installation_of(version: Version) -> Engine:
    """On a worker of a cluster: its own engine of this version."""
    if found := next((own for own in (BUNDLED, *find_installations()) if own.version == version), None):
        return found
    raise InputError(f"A worker lacks EnergyPlus {version_text(version)}. Install it there in the usual place.")


def remember(path: Path) -> None:
    """Record, outside any study, that the user has chosen this installation."""
    root = os.fsencode(named_installation(path).root)
    _records().mkdir(parents=True, exist_ok=True)
    write_whole(_records() / f"{fingerprint(root)[:16]}.txt", root)


def _records() -> Path:
    """A file for each installation, holding its path. The folder's name carries the version of that format."""
    return Path(os.environ.get("HYBRID_CONFIG_DIR") or user_config_path("hybrid")) / "installations-1"


def _chosen_places() -> Iterator[Path]:
    if stated := os.environ.get("ENERGYPLUS_DIR"):
        yield Path(stated)
    recorded = (Path(os.fsdecode(record.read_bytes())) for record in _records().glob("*.txt"))
    on_path = (program for entry in os.get_exec_path() if (program := program_in(Path(entry), "energyplus")))
    # A relative or empty entry leads into the working directory, which may be the study.
    yield from filter(Path.is_absolute, (*recorded, *on_path))


def _usual_places(received: Path | None) -> Iterator[Path]:
    if os.name == "nt":
        protected = [os.environ.get("PROGRAMFILES", "C:\\Program Files")]
        writable = [Path(os.environ.get("SYSTEMDRIVE", "C:") + "\\"), Path.home()]
    else:
        protected, writable = ["/usr/local", "/opt", "/Applications"], [Path.home()]
    for parent in protected:
        yield from Path(parent).glob("EnergyPlus*")
    # Here people also unpack what they are sent, and its name may well begin with "EnergyPlus".
    for place in (place for parent in writable for place in parent.glob("EnergyPlus*")):
        holds_a_study = any(any(place.glob(pattern)) for pattern in ("study.toml", "*/study.toml"))
        if not holds_a_study and not (received and received.resolve().is_relative_to(place.resolve())):
            yield place
