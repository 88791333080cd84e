"""The input dictionary that eppy and ExpandObjects need, derived from EnergyPlus's JSON schema."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from hybrid.core.cache import cached_file
from hybrid.engine.installation import BUNDLED, Engine, Version, version_text

REVISION = 1
"""Part of the cached file's name: raise it with any change to what is derived."""
REPEATS = 20
"""Extensible groups written out; eppy adds more when a model needs them."""


def idd_path(engine: Engine = BUNDLED) -> Path:
    """A derived dictionary, which eppy reads faster, unless the version is too new for one."""
    name = f"energyplus-{version_text(engine.version)}-{REVISION}.idd"
    try:
        return cached_file(name, lambda: "\n".join(_dictionary(engine.version)))
    except _NoSchemaError:
        return engine.root / "Energy+.idd"


class _NoSchemaError(Exception):
    pass


def _dictionary(version: Version) -> Iterator[str]:
    from idfkit import ENERGYPLUS_VERSIONS, get_schema

    if (*version, 0) not in ENERGYPLUS_VERSIONS:
        raise _NoSchemaError
    schema = get_schema((*version, 0))
    yield f"!IDD_Version {version_text(version)}.0"
    group = None
    for kind in schema.object_types:
        definition: Any = schema.get_object_schema(kind)
        if definition["group"] != group:
            group = definition["group"]
            yield f"\\group {group}"
        yield from _object(kind, definition)


def _object(kind: str, definition: dict[str, Any]) -> Iterator[str]:
    legacy = definition["legacy_idd"]
    specs = {"name": definition.get("name", {})}
    specs |= next(iter(definition["patternProperties"].values()))["properties"]
    fields = [(key, 0) for key in legacy["fields"]]
    yield f"{kind},"
    yield f"  \\min-fields {int(definition.get('min_fields', 0))}"
    if extensible := legacy.get("extensibles"):
        yield f"  \\extensible:{len(extensible)}"
        specs |= specs[legacy["extension"]]["items"]["properties"]
        fields += [(key, repeat) for repeat in range(1, REPEATS + 1) for key in extensible]

    numbers = {"A": count(1), "N": count(1)}
    for position, (key, repeat) in enumerate(fields):
        info, spec = legacy["field_info"][key], specs.get(key, {})
        letter, name = info["field_type"].upper(), info["field_name"]
        if repeat:
            name = name.replace("Vertex ", f"Vertex {repeat} ") if "Vertex " in name else f"{name} {repeat}"
        yield f"  {letter}{next(numbers[letter])}{';' if position == len(fields) - 1 else ','} \\field {name}"
        if position == len(legacy["fields"]):
            yield "    \\begin-extensible"
        if letter == "N":
            yield f"    \\type {'integer' if spec.get('type') == 'integer' else 'real'}"
        elif "enum" in spec:
            yield "    \\type choice"
            yield from (f"    \\key {choice}" for choice in spec["enum"] if choice)
        else:
            yield f"    \\type {'object-list' if 'object_list' in spec else 'alpha'}"
        yield from (f"    \\{tag} {spec[tag]}" for tag in ("default", "units") if tag in spec)
        yield from (f"    \\reference {reference}" for reference in spec.get("reference", []))
        yield from (f"    \\object-list {names}" for names in spec.get("object_list", []))
    yield ""
