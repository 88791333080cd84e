"""Single fields of a model: find them, and change them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from eppy.bunch_subclass import EpBunch

from hybrid.building.model import Model
from hybrid.core.errors import InputError, suggestion

Value = float | str
FACTOR = re.compile(r"[x*]\s*(\d+(?:\.\d*)?|\.\d+)")


@dataclass(frozen=True)
class Field:
    item: EpBunch
    name: str

    @property
    def info(self) -> dict[str, list[str]]:
        return self.item.objidd[self.item.objls.index(self.name)]

    @property
    def number(self) -> float | None:
        """Its value or, if it is blank, its default. None if that is no number, such as autosize."""
        own = self.item[self.name]
        # A blank field of a further speed or stage is one that the object does not have.
        default = "" if re.search(r"\d", self.name) else self.info.get("default", [""])[0]
        try:
            return float(default if own == "" else own)
        except ValueError:
            return None

    def set(self, value: Value) -> None:
        self.item[self.name] = value if isinstance(value, str) else float(f"{value:.7g}")


def numeric_fields(model: Model, kinds: tuple[str, ...], pattern: str) -> Iterator[Field]:
    """The fields of these objects whose names match, and that hold a number other than zero."""
    names: dict[str, list[str]] = {}
    for item in model.objects(*kinds):
        if item.key not in names:
            names[item.key] = [name for name in item.objls[1:] if re.search(pattern, name)]
        fields = (Field(item, name) for name in names[item.key])
        yield from (field for field in fields if field.info.get("type") == ["real"] and field.number)


def find(model: Model, path: str) -> list[Field]:
    """The fields that `Type.Name.Field` means. In the name, * stands for anything; `Type.Field` means all names."""
    kind, _, rest = path.partition(".")
    name, _, wanted = rest.rpartition(".")
    items = list(model.objects(kind.strip()))
    if not wanted or not items:
        kinds = (objects[0].key for objects in model.idf.idfobjects.values() if objects)
        cause = f'The model has no "{kind}". {suggestion(kind, kinds)}' if wanted else "Write it as Type.Name.Field."
        raise InputError(f"{path}: {cause}")
    if not (named := [item for item in items if matches(_name_of(item), name or "*")]):
        raise InputError(f'{path}: no {kind} is named "{name}". {suggestion(name, map(_name_of, items[:30]))}')
    found = [Field(item, field) for item in named for field in item.objls[1:] if _plain(field) == _plain(wanted)]
    if not found:
        raise InputError(f'{path}: {kind} has no field "{wanted}". {suggestion(wanted, named[0].objls[1:40])}')
    return found


def change(model: Model, path: str, value: Value) -> None:
    """Set the fields to a number or a text, or multiply them by a factor written as "x0.8"."""
    fields = find(model, path)
    if isinstance(value, str) and (factor := FACTOR.fullmatch(value.strip())):
        if not (numbers := [(field, field.number) for field in fields if field.number is not None]):
            raise InputError(f"{path}: these fields hold no number to multiply. Give a value.")
        for field, number in numbers:
            field.set(number * float(factor[1]))
    elif isinstance(value, str) and re.search(r"[,;!\x00-\x1f]", value):
        raise InputError(f"{path}: the value {value!r} holds a comma, semicolon, ! or line break, which no field can.")
    else:
        for field in fields:
            field.set(value)


def matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name.lower(), re.sub(r"([\[?])", r"[\1]", pattern.strip().lower()))


def _name_of(item: Any) -> str:
    return str(item.obj[1]) if len(item.obj) > 1 else ""


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
