"""EnergyPlus's own converters, each run on a copy of a model's text in a private folder."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hybrid.core.cache import cached_file, fingerprint
from hybrid.core.errors import InputError, SimulationError
from hybrid.core.writing import write_whole
from hybrid.engine.installation import BUNDLED, OLDEST, Engine, Version, version_in, version_text
from hybrid.engine.log import error_lines, read_log, read_output_text
from hybrid.engine.search import find_installations, named_installation

TIME_LIMIT_S = 600


def engine_for(version: Version, path: Path, named: Path | None) -> tuple[Engine, list[Path]]:
    """The engine that will run a model of this version, and the transition programs that it needs first."""
    if version == BUNDLED.version and named is None:
        return BUNDLED, []
    own = [named_installation(named)] if named else find_installations(path)
    for engine in (*own, BUNDLED):
        if engine.version == version >= OLDEST:
            return engine, []
    for engine in own:
        for target in (engine, BUNDLED) if named else (BUNDLED, engine):
            if target.version >= OLDEST and (steps := _transitions(engine, version, target.version)):
                return target, steps
    found, ours = version_text(version), version_text(BUNDLED.version)
    install = (
        f"Install EnergyPlus {found}" if version >= OLDEST else "Install a newer EnergyPlus with its IDFVersionUpdater"
    )
    upgrade = f", or convert a copy of the model to {ours} with IDFVersionUpdater" if version < BUNDLED.version else ""
    raise InputError(
        f"{path}: the model is for EnergyPlus {found}, and the built-in engine is {ours}. {install}{upgrade}. "
        "Name an installation that is not in the usual place with --energyplus, or the variable ENERGYPLUS_DIR."
    )


def upgraded(text: str, steps: list[Path], path: Path) -> str:
    """The model after each transition program in turn. They are slow, so the result is cached."""

    def upgrade() -> str:
        with _folder_with("in.idf", text) as folder:
            for idd in steps[0].parent.glob("V*-Energy+.idd"):
                shutil.copy(idd, folder)
            for table in steps[0].parent.glob("Report Variables*.csv"):
                shutil.copy(table, folder)
            for step in steps:
                before = (folder / "in.idf").read_bytes()
                if (
                    not _succeeds([str(step), str(folder / "in.idf")], folder)
                    or (folder / "in.idf").read_bytes() == before
                ):
                    raise InputError(f"{path}: {step.name} could not upgrade a copy. Try it in IDFVersionUpdater.")
            return read_output_text(folder / "in.idf")

    return cached_file(f"upgraded-{fingerprint(text, steps)}.idf", upgrade).read_text(encoding="utf-8")


def from_epjson(text: str, engine: Engine, path: Path) -> str:
    with _folder_with("in.epJSON", text) as folder:
        if (
            engine.execute(["--convert-only", "in.epJSON"], folder, TIME_LIMIT_S) != 0
            or not (folder / "in.idf").exists()
        ):
            raise SimulationError(
                "\n".join([f"{path}: EnergyPlus rejected the model.", *error_lines(read_log(folder))])
            )
        return read_output_text(folder / "in.idf")


def expanded(text: str, engine: Engine, idd: Path, path: Path) -> str:
    """The model with its HVAC templates written out."""
    with _folder_with("in.idf", text) as folder:
        shutil.copy(idd, folder / "Energy+.idd")
        if not _succeeds([engine.program("ExpandObjects")], folder) or not (folder / "expanded.idf").exists():
            raise SimulationError(f"{path}: EnergyPlus could not expand the model's HVAC templates.")
        return read_output_text(folder / "expanded.idf")


def _transitions(engine: Engine, version: Version, target: Version) -> list[Path]:
    """The programs that lead from one version to the other, or none if one is missing."""
    programs = {}
    for program in (engine.root / "PreProcess/IDFVersionUpdater").glob("Transition-V*"):
        if found := re.fullmatch(r"Transition-V([\d-]+)-to-V([\d-]+)(?:\.exe)?", program.name):
            programs[version_in(found[1])] = program, version_in(found[2])
    steps: list[Path] = []
    reached: Version | None = version
    while reached != target and reached in programs:
        program, reached = programs.pop(reached)
        steps.append(program)
    return steps if reached == target else []


@contextmanager
def _folder_with(name: str, text: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="hybrid-") as folder:
        write_whole(Path(folder, name), text.encode())
        yield Path(folder)


def _succeeds(command: list[str], folder: Path) -> bool:
    try:
        subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIME_LIMIT_S, check=True
        )
    except subprocess.SubprocessError:
        return False
    return True
