"""An EnergyPlus model in memory: find its objects, and turn it into text and back."""

import copy
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from eppy.bunch_subclass import EpBunch
from eppy.EPlusInterfaceFunctions.structures import CaseInsensitiveDict
from eppy.idf_msequence import Idf_MSequence
from eppy.idfreader import makeabunch
from eppy.modeleditor import IDF

from hybrid.building.idd import idd_path
from hybrid.engine.installation import BUNDLED, Engine, Version

RUN_ON = re.compile(r"[^\s,;!][ \t\r]*[!\n][\s!]*[^\s,;!]")
"""Two values with a comment or a line break between them, and no comma. A comment has been cut down to its "!"."""
NUMBER_ON_ITS_LINE = re.compile(r"(?m)^(\s*[-+]?[\d.]+(?:[eE][-+]?\d+)?[ \r]*)$")


@dataclass(frozen=True)
class _Layout:
    """The fields of one type of object."""

    fixed: int
    """How many come before any that repeat."""
    extensible: bool


@dataclass
class Model:
    idf: IDF
    engine: Engine = BUNDLED
    files: dict[str, bytes] = field(default_factory=dict)
    """The files it refers to, under the names it uses for them."""
    unread: str = ""
    """Objects that eppy would drop or cut short. They go to EnergyPlus, which says what is wrong."""
    upgraded_from: Version | None = None
    sources: list[Path] = field(default_factory=list)
    """Where the `files` were read from."""

    def objects(self, *kinds: str) -> Iterator[EpBunch]:
        """All objects of these types; a type ending in * stands for all that begin with it."""
        by_kind = self.idf.model.dt
        for kind in _kinds_matching(self.engine, kinds):
            if by_kind[kind]:
                yield from list(self.idf.idfobjects[kind])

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
        """eppy has no copy of its own, and to read the text again would take longer than a short run."""
        idf = copy.copy(self.idf)
        idf.model, idf.idfobjects = copy.copy(idf.model), CaseInsensitiveDict()
        idf.model.dt = {}
        for position, (kind, objects) in enumerate(self.idf.idfobjects.items()):
            items = [_copy_of(item, idf, position) for item in objects.list1]
            idf.model.dt[kind] = [item.obj for item in items]
            idf.idfobjects[kind] = Idf_MSequence(items, idf.model.dt[kind], idf)
        return replace(self, idf=idf, files=dict(self.files), sources=list(self.sources))


def _copy_of(item: EpBunch, idf: IDF, position: int) -> EpBunch:
    """An object is a dictionary. Its values and the names of its fields change; their descriptions are shared."""
    values, names, descriptions = (dict.__getitem__(item, key) for key in ("obj", "objls", "objidd"))
    if len(values) > min(len(names), len(descriptions)):  # It has outgrown the repeating fields that eppy knew.
        new = makeabunch(idf.idd_info, list(values), position, block=idf.block)
        new.objidd = idf.idd_info[position]
        return new
    new = dict.__new__(type(item))
    dict.update(new, dict.items(item), obj=list(values), objls=list(names))
    return new


def name_of(item: EpBunch, field: str = "Name") -> str:
    """The name in a field, in capitals, since EnergyPlus ignores case."""
    return str(item[field]).upper()


def values_of(item: EpBunch, prefix: str = "") -> list[Any]:
    """The values of the fields whose names begin so, without the blank ones."""
    fields = zip(item.objls[1:], item.obj[1:], strict=False)
    return [value for name, value in fields if name.startswith(prefix) and value != ""]


def parse(text: str, engine: Engine = BUNDLED, files: dict[str, bytes] | None = None) -> Model:
    """Read IDF text as EnergyPlus does, which is more lenient than eppy."""
    reader, layouts = _reader(engine)
    known, unread = [], []
    for written in re.sub(r"!.*", "!", text).split(";"):
        kind = written.partition(",")[0].replace("!", "").strip().upper()
        layout = layouts.get(kind)
        item = _without_run_ons(written, layout) if layout and RUN_ON.search(written) else written.replace("!", "")
        if layout and layout.extensible:
            known.append(item)
        elif layout and item.rstrip(", \t\r\n").count(",") <= layout.fixed:
            known.append(",".join(item.split(",")[: layout.fixed + 1]))
        elif kind:
            unread.append(f"{item};\n")
    return Model(reader(io.StringIO(";\n".join([*known, ""]))), engine, dict(files or {}), "".join(unread))


def _without_run_ons(item: str, layout: _Layout) -> str:
    """EnergyPlus ends a value at a comment, and a number at the end of its line, with or without a comma. Only a
    comma moves on to the next fixed field, so the later value wins there. Among repeating fields, each value counts."""
    fields = []
    for position, text in enumerate(item.split(",")):
        values = [value.strip() for value in NUMBER_ON_ITS_LINE.sub(r"\1!", text).split("!") if value.strip()] or [""]
        fields += values if position > layout.fixed else values[-1:]
    return ",".join(fields)


@cache
def _kinds_matching(engine: Engine, wanted: tuple[str, ...]) -> list[str]:
    exact = {kind.upper() for kind in wanted}
    prefixes = tuple(kind[:-1] for kind in exact if kind.endswith("*"))
    return [kind for kind in _reader(engine)[1] if kind in exact or kind.startswith(prefixes)]


@cache
def _reader(engine: Engine) -> tuple[type[IDF], dict[str, _Layout]]:
    """An eppy class for this engine, and the layout of each type of object.

    eppy keeps one dictionary per class, so the user's own `IDF` class is left alone.
    """
    reader: Any = type("Idf", (IDF,), {"iddname": None})
    reader.setiddname(str(idd_path(engine)))
    blank = reader(io.StringIO(""))
    layouts = {}
    for kind, (_, *fields) in zip(blank.model.dtls, blank.idd_info, strict=True):
        fixed = next((at for at, info in enumerate(fields) if "begin-extensible" in info), len(fields))
        layouts[kind] = _Layout(fixed=fixed, extensible=fixed < len(fields))
    return reader, layouts
