"""Single fields of a model: find them, and change them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from math import isfinite

import numpy as np
from eppy.bunch_subclass import EpBunch

from hybrid.building.model import Model
from hybrid.core.errors import InputError, suggestion

Value = float | str
FACTOR = re.compile(r"[x*]\s*(\d+(?:\.\d*)?|\.\d+)")
COPY_MARK = " (hybrid copy {})"
"""Ends the name of an object that was copied to be tuned apart from its original. A user's name for one means both."""
AUTOMATIC = ("autosize", "autocalculate")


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
        return _as_number(self._default if own == "" else own)

    @property
    def is_automatic(self) -> bool:
        """Whether EnergyPlus works it out, be that stated or the default."""
        own = self.item[self.name]
        return str(self._default if own == "" else own).lower() in AUTOMATIC

    @property
    def _default(self) -> str:
        default = self.info.get("default", [""])[0]
        if not re.search(r"\d", self.name):
            return default
        # A numbered field has its default only if the object has that speed or stage.
        step = re.search(r"(?:Speed|Stage)_(\d+)", self.name)
        for name in self.item.objls:
            counter = re.fullmatch(r"Number_of_(?:Speeds|Stages)(_for_\w+)?", name)
            if step and counter and (counter[1] or "") in self.name:
                return default if int(step[1]) <= (Field(self.item, name).number or 0) else ""
        return ""

    def set(self, value: Value) -> None:
        self.item[self.name] = value if isinstance(value, str) else float(f"{value:.7g}")


def numeric_fields(items: Iterable[EpBunch], pattern: str) -> Iterator[Field]:
    """The fields of these objects whose names match, and that hold a number other than zero."""
    names: dict[str, list[str]] = {}
    for item in items:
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
    fields = check_change(model, path, value)
    if (factor := factor_in(value)) is None:
        for field in fields:
            field.set(value)
        return
    if automatic := [field for field in fields if field.is_automatic]:
        raise InputError(
            f"{path}: EnergyPlus works this field out for {described(automatic[0].item)}, "
            "so it holds no number to multiply. Give a value."
        )
    if not (numbers := [(field, field.number) for field in fields if field.number is not None]):
        raise InputError(f"{path}: these fields hold no number to multiply. Give a value.")
    for field, number in numbers:
        field.set(number * factor)


def check_change(model: Model, path: str, value: Value) -> list[Field]:
    """That the model has these fields and that they can take such a value. Returns them."""
    fields = find(model, path)
    check_finite(path, value)
    if isinstance(value, str) and factor_in(value) is None:
        if re.search(r"[,;!\x00-\x1f]", value):
            raise InputError(
                f"{path}: the value {value!r} holds a comma, semicolon, ! or line break, which no field can."
            )
        numeric = fields[0].info.get("type") in (["real"], ["integer"])
        if numeric and _as_number(value) is None and value.strip().lower() not in ("", *AUTOMATIC):
            raise InputError(f'{path}: this field takes a number, or a factor such as "x0.8", and not {value!r}.')
    return fields


def check_finite(path: str, value: Value) -> None:
    """Python reads true, nan and inf as numbers, and no field can take them."""
    number = factor_in(value) or _as_number(value)
    if isinstance(value, bool | np.bool_) or (number is not None and not isfinite(number)):
        raise InputError(f"{path}: {str(value).lower()} is not a number that a model can take.")


def factor_in(value: Value) -> float | None:
    """The number in a factor written as "x0.8"."""
    found = FACTOR.fullmatch(value.strip()) if isinstance(value, str) else None
    return float(found[1]) if found else None


def label_of(item: EpBunch) -> str:
    """Its first field, which for most types is its name."""
    return item.obj[1] if len(item.obj) > 1 and isinstance(item.obj[1], str) else ""


def described(item: EpBunch) -> str:
    return f'{item.key} "{label_of(item)}"'


def matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name.lower(), re.sub(r"([\[?])", r"[\1]", pattern.strip().lower()))


def _name_of(item: EpBunch) -> str:
    """As the user knows it."""
    mark = re.escape(COPY_MARK).replace(r"\{\}", r"\d+")
    return re.sub(mark, "", str(item.obj[1])) if len(item.obj) > 1 else ""


def _as_number(value: Value) -> float | None:
    try:
        return float(value)
    except ValueError:
        return None


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
