"""An EnergyPlus model in memory: load it, find its objects, turn it back into text."""

import io
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from eppy.bunch_subclass import EpBunch
from eppy.modeleditor import IDF

from hybrid import engine
from hybrid.building.idd import idd_path
from hybrid.errors import InputError, SimulationError
from hybrid.inputs.text import read_bytes, read_text

FILE_FIELDS = {
    "Schedule:File": "File_Name",
    "Schedule:File:Shading": "File_Name",
    "Construction:WindowDataFile": "File_Name",
    "Table:Lookup": "External_File_Name",
    "Table:IndependentVariable": "External_File_Name",
    "Chiller:Electric:ASHRAE205": "Representation_File_Name",
    "Coil:DX:ASHRAE205:Performance": "Representation_File_Name",
}


class _Idf(IDF):
    """eppy keeps one dictionary per class; this one leaves the user's own `IDF` class alone."""

    iddname: Any = None
    idd_info: Any = None
    block: Any = None


@dataclass
class Model:
    idf: IDF
    files: dict[str, bytes] = field(default_factory=dict)
    """The files it refers to, under the names it uses for them."""
    unread: str = ""
    """Objects that eppy would drop or cut short. They go to EnergyPlus, which says what is wrong."""

    def objects(self, *kinds: str) -> Iterator[EpBunch]:
        """All objects of these types; a type ending in * stands for all that begin with it."""
        exact = {kind.upper() for kind in kinds}
        prefixes = tuple(kind[:-1] for kind in exact if kind.endswith("*"))
        for kind, objects in self.idf.idfobjects.items():
            if kind in exact or kind.startswith(prefixes):
                yield from list(objects)

    def add(self, kind: str, **fields: Any) -> EpBunch:
        return self.idf.newidfobject(kind.upper(), **fields)

    def remove(self, *kinds: str) -> None:
        for item in self.objects(*kinds):
            self.idf.removeidfobject(item)

    def text(self, *, comments: bool = False) -> str:
        """The IDF. Comments are slow to write, so they are for models that people will read."""
        self.idf.outputtype = "standard" if comments else "nocomment1"
        return self.idf.idfstr().replace("\r\n", "\n") + self.unread

    def copy(self) -> "Model":
        return parse(self.text(), self.files)


def load(path: Path, *, text: str | None = None) -> Model:
    """Read a user's model, or `text` in its place, with HVAC templates expanded and referenced files gathered."""
    model = parse(text or read_text(path))
    for version in model.objects("Version"):
        found = str(version.Version_Identifier)
        if found.split(".")[:2] != engine.VERSION_TEXT.split(".")[:2]:
            raise InputError(
                f"{path}: the model is for EnergyPlus {found}, and the engine is {engine.VERSION_TEXT}. "
                "Convert a copy with the IDFVersionUpdater that comes with EnergyPlus."
            )
    if not any(model.objects("Version", "Building", "Zone")):
        raise InputError(f"{path}: this is not an EnergyPlus model in IDF form.")
    if any(model.objects("HVACTemplate:*")):
        model = _expand(model, path)
    for kind, name in FILE_FIELDS.items():
        for item in model.objects(kind):
            if item[name]:
                source = path.parent / str(item[name]).replace("\\", "/")
                item[name] = _gather(model.files, source)
    return model


def parse(text: str, files: dict[str, bytes] | None = None) -> Model:
    known, unread = [], []
    limits = _field_limits()
    for item in re.sub(r"!.*", "", text).split(";"):
        kind = item.partition(",")[0].strip().upper()
        if kind in limits and item.rstrip(", \t\n").count(",") <= limits[kind]:
            known.append(item if limits[kind] == float("inf") else ",".join(item.split(",")[: int(limits[kind]) + 1]))
        elif kind:
            unread.append(f"{item};\n")
    return Model(_Idf(io.StringIO(";\n".join([*known, ""]))), dict(files or {}), "".join(unread))


@cache
def _field_limits() -> dict[str, float]:
    """The most fields that each type of object can have."""
    _Idf.setiddname(str(idd_path()))
    blank = _Idf(io.StringIO(""))
    return {
        kind: float("inf") if any(key.startswith("extensible") for key in info[0]) else len(info) - 1
        for kind, info in zip(blank.model.dtls, blank.idd_info, strict=True)
    }


def _gather(files: dict[str, bytes], source: Path) -> str:
    """File a referenced file under a plain name that clashes with no other file, and give the name."""
    content = read_bytes(source)
    name = next((name for name, known in files.items() if known == content), None)
    name = name or f"input-{len(files) + 1}-" + re.sub(r"[^\w.-]", "_", source.name, flags=re.ASCII)
    files[name] = content
    return name


def _expand(model: Model, path: Path) -> Model:
    for template in model.objects("HVACTemplate:*"):
        # ExpandObjects refuses some templates that leave out their last fields.
        template.obj.extend([""] * (len(template.objls) - len(template.obj)))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in.idf").write_text(model.text(), encoding="utf-8")
        (folder / "Energy+.idd").write_bytes(idd_path().read_bytes())
        subprocess.run([engine.program("ExpandObjects")], cwd=folder, capture_output=True, check=False)
        if not (folder / "expanded.idf").exists():
            raise SimulationError(f"{path}: EnergyPlus could not expand the model's HVAC templates.")
        return parse(read_text(folder / "expanded.idf"))
