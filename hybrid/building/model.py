"""An EnergyPlus model in memory: find its objects, and turn it into text and back."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from eppy.bunch_subclass import EpBunch
from eppy.modeleditor import IDF

from hybrid.building.idd import idd_path
from hybrid.engine.installation import BUNDLED, Engine, Version


@dataclass
class Model:
    idf: IDF
    engine: Engine = BUNDLED
    files: dict[str, bytes] = field(default_factory=dict)
    """The files it refers to, under the names it uses for them."""
    unread: str = ""
    """Objects that eppy would drop or cut short. They go to EnergyPlus, which says what is wrong."""
    upgraded_from: Version | None = None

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
        return parse(self.text(), self.engine, self.files)


def name_of(item: EpBunch, field: str = "Name") -> str:
    """The name in a field, in capitals, since EnergyPlus ignores case."""
    return str(item[field]).upper()


def values_of(item: EpBunch, prefix: str = "") -> list[Any]:
    """The values of the fields whose names begin so, without the blank ones."""
    fields = zip(item.objls[1:], item.obj[1:], strict=False)
    return [value for name, value in fields if name.startswith(prefix) and value != ""]


def parse(text: str, engine: Engine = BUNDLED, files: dict[str, bytes] | None = None) -> Model:
    reader, most_fields = _reader(engine)
    known, unread = [], []
    for item in re.sub(r"!.*", "", text).split(";"):
        kind = item.partition(",")[0].strip().upper()
        limit = most_fields.get(kind)
        if kind in most_fields and (limit is None or item.rstrip(", \t\n").count(",") <= limit):
            known.append(item if limit is None else ",".join(item.split(",")[: limit + 1]))
        elif kind:
            unread.append(f"{item};\n")
    return Model(reader(io.StringIO(";\n".join([*known, ""]))), engine, dict(files or {}), "".join(unread))


@cache
def _reader(engine: Engine) -> tuple[type[IDF], dict[str, int | None]]:
    """An eppy class for this engine, and the most fields that each type of object can have.

    eppy keeps one dictionary per class, so the user's own `IDF` class is left alone.
    """
    reader: Any = type("Idf", (IDF,), {"iddname": None})
    reader.setiddname(str(idd_path(engine)))
    blank = reader(io.StringIO(""))
    return reader, {
        kind: None if any(key.startswith("extensible") for key in info[0]) else len(info) - 1
        for kind, info in zip(blank.model.dtls, blank.idd_info, strict=True)
    }
