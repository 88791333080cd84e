"""Fix a model's autosized fields at the sizes of an earlier run, so that a scenario keeps the plant it has.

EnergyPlus reports a size under a description, and seldom under the name of its field. So each field takes the size
of its own object that is in the same unit and is worded most like it.
"""

import re
from collections import defaultdict
from collections.abc import Mapping

from hybrid.building.fields import Field, label_of
from hybrid.building.model import Model

FILLER = {"design", "size", "gross", "rated", "nominal", "maximum", "max", "the", "of", "during", "operation", "when"}
SAME = {"heat": "heating", "shr": "ratio", "liquid": "water", "volume": "flow", "ua": "u", "oa": "outdoor"}
SAME_UNITS = {"W/C": "W/K"}
NOT_FINAL = "^Initial|Coil Sizing"
"""Descriptions of steps on the way to a size."""
STATED = "User-Specified "
LEAST_LIKENESS = 0.34
RESIZED = 0.01
"""A size that moves by a smaller share has stayed the same."""

Sizes = Mapping[str, str]
"""As `Output.sizes` gives them: "type, name, description" and the number as EnergyPlus prints it."""


def freeze(model: Model, sizes: Sizes) -> None:
    for field, size in _automatic_fields(model, sizes):
        field.set(size)


def _automatic_fields(model: Model, sizes: Sizes) -> list[tuple[Field, float]]:
    """The fields that EnergyPlus worked out, each with the size that it reported."""
    reported, found = _worked_out(sizes), []
    for item in model.objects(*{kind for kind, _ in reported}):
        own = dict(reported.get((item.key.upper(), label_of(item).upper()), {}))
        fields = {name: field for name in item.objls[1:] if own and (field := Field(item, name)).is_automatic}
        pairs = [(_likeness(field, each), name, each) for name, field in fields.items() for each in own]
        for likeness, name, description in sorted(pairs, reverse=True):
            if likeness >= LEAST_LIKENESS and name in fields and description in own:
                found.append((fields.pop(name), own.pop(description)))
    return found


def _worked_out(sizes: Sizes) -> dict[tuple[str, str], dict[str, float]]:
    """By type and name. Beside a size that the model states, EnergyPlus reports one that it does not use."""
    twins = {key: twin for key in sizes if STATED in key and (twin := key.replace(STATED, "Design Size ")) in sizes}
    stated = {*twins, *twins.values()}
    found: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for key, value in sizes.items():
        kind, name, description = key.split(", ", 2)
        final = key not in stated and not re.search(NOT_FINAL, description)
        if final and re.fullmatch(r"[-+\d.E]+", value):
            found[kind.upper(), name.upper()][description] = float(value)
    return found


def moved(before: Sizes, after: Sizes) -> dict[str, float]:
    """The capacities and flow rates that EnergyPlus chose anew, each with its relative change."""
    old, changes = _worked_out(before), {}
    for (kind, name), sizes in _worked_out(after).items():
        for description, size in sizes.items():
            was = old.get((kind, name), {}).get(description)
            if was and re.search(r"(?i)Design Size .*(capacity|flow rate) \[", description):
                changes[f"{kind}, {name}, {description}"] = size / was - 1
    return {key: change for key, change in changes.items() if abs(change) > RESIZED}


def _words(text: str) -> set[str]:
    # A cooling tower's sizes all end in the condition that they hold at, which would make them all alike.
    plain = re.sub(r"\[.*\]|at design air flow rate", "", text.lower()).replace("ufactor", "u factor")
    return {SAME.get(word, word) for word in re.findall(r"[a-z]+|\d+", plain)} - FILLER


def _likeness(field: Field, description: str) -> float:
    """The share of their words that they have in common, or 0 if their units differ."""
    units = {*field.info.get("units", ()), *re.findall(r"\[(.+)\]", description)}
    one, other = _words(field.name), _words(description.removeprefix(STATED))
    if description.startswith(STATED):
        # Some heaters report a capacity that was autosized as if it had been stated.
        return float(one == other)
    if len({SAME_UNITS.get(unit, unit) for unit in units}) > 1 or not (one and other):
        return 0
    return len(one & other) / len(one | other)
