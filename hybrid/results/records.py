"""A stage's result on disk: tables as Parquet, all else as JSON."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import pandas as pd
from pydantic import TypeAdapter

from hybrid.surrogate.predictor import Predictor

T = TypeVar("T")
OPTIONAL_SERIES = pd.Series | None
FOR_USERS = {"dataset": "dataset.parquet", "predictor": "predictor"}
"""Fields that have a documented place at the top of the folder."""


def save(record: Any, folder: Path, name: str) -> None:
    (folder / "stages").mkdir(parents=True, exist_ok=True)
    plain = {}
    for field, kind, path in _parts(type(record), folder, name):
        value = getattr(record, field)
        if kind is pd.DataFrame:
            value.to_parquet(path)
        elif kind == OPTIONAL_SERIES:
            if value is not None:
                value.to_frame(field).to_parquet(path)
        elif kind is Predictor:
            value.save(path)
        elif _has_tables(kind):
            save(value, folder, f"{name}.{field}")
        else:
            plain[field] = TypeAdapter(kind).dump_python(value, mode="json")
    (folder / "stages" / f"{name}.json").write_text(json.dumps(plain, indent=1), encoding="utf-8")


def load(record_type: type[T], folder: Path, name: str) -> T:
    plain = json.loads((folder / "stages" / f"{name}.json").read_text(encoding="utf-8"))
    plain = getattr(record_type, "migrated", dict)(plain)  # A record whose fields have changed says how.
    values = {}
    for field, kind, path in _parts(record_type, folder, name):
        if kind is pd.DataFrame:
            values[field] = pd.read_parquet(path)
        elif kind == OPTIONAL_SERIES:
            values[field] = pd.read_parquet(path)[field] if path.exists() else None
        elif kind is Predictor:
            values[field] = Predictor.load(path)
        elif _has_tables(kind):
            values[field] = load(kind, folder, f"{name}.{field}")
        elif field in plain:  # One that was added since the record was stored keeps its default.
            values[field] = TypeAdapter(kind).validate_python(plain[field])
    return record_type(**values)


def _parts(record_type: Any, folder: Path, name: str) -> list[tuple[str, Any, Path]]:
    hints = get_type_hints(record_type)
    return [
        (field.name, hints[field.name], folder / FOR_USERS.get(field.name, f"stages/{name}.{field.name}.parquet"))
        for field in fields(record_type)
    ]


def _has_tables(kind: Any) -> bool:
    return is_dataclass(kind) and pd.DataFrame in get_type_hints(kind).values()
