"""TOML files checked against a pydantic model, with errors in the user's terms."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from hybrid.core.errors import InputError, suggestion
from hybrid.inputs.text import read_text


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f'the key "{key}" is not known. {suggestion(key, cls.model_fields)}')
        return data

    @field_validator("*", mode="wrap")
    @classmethod
    def _no_truth_for_a_number(cls, stated: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        value = validate(stated)
        if _counts_truth(stated, value):
            raise ValueError("give a number here, not true or false.")
        return value


def _counts_truth(stated: Any, value: Any) -> bool:
    """Whether true or false became 1 or 0 anywhere in the value, as pydantic allows."""
    if isinstance(stated, dict) and isinstance(value, dict):
        return any(map(_counts_truth, stated.values(), value.values()))
    if isinstance(value, list | tuple):
        return any(map(_counts_truth, stated if isinstance(stated, list | tuple) else [stated], value))
    return isinstance(stated, bool) and type(value) in (int, float)


S = TypeVar("S", bound=Settings)


def read_settings(path: Path, kind: type[S], *, newest_format: int) -> S:
    return validated(kind, read_toml(path, newest_format=newest_format), path)


def read_toml(path: Path, *, newest_format: int) -> dict[str, Any]:
    try:
        data = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: this is not valid TOML: {error}.") from None
    found = data.pop("format", 1)
    if isinstance(found, bool):
        raise InputError(f"{path}: format: give a number here, not true or false.")
    if found not in range(1, newest_format + 1):
        raise InputError(f"{path}: format {found!r} is not one that this release reads. Upgrade hybrid.")
    return data


def validated(kind: type[S], data: dict[str, Any], path: Path) -> S:
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise InputError("\n".join(f"{path}: {_explain(problem)}" for problem in error.errors()[:5])) from None


def _explain(problem: Any) -> str:
    place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
    if problem["type"] == "missing":
        return f"{place} is missing."
    if problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    else:
        cause = f"{problem['msg'].replace('Input', 'it')}, not {problem['input']!r}."
    return f"{place}: {cause}" if place else cause
