"""Fix a model's autosized fields at the sizes of an earlier run, so that a retrofit keeps the plant it has."""

import re
from collections import defaultdict
from collections.abc import Mapping

from hybrid.building.fields import Field
from hybrid.building.model import Model

FILLER = {"design", "size", "gross", "rated", "nominal", "maximum", "max", "the", "of", "during", "operation", "when"}
SAME = {"heat": "heating", "shr": "ratio", "liquid": "water", "volume": "flow", "ua": "u", "oa": "outdoor"}
LEAST_LIKENESS = 0.34


def freeze(model: Model, sizes: Mapping[str, str]) -> None:
    """`sizes` are as `Output.sizes` gives them. Each field takes the one whose wording is most like its own."""
    reported: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for key, value in sizes.items():
        kind, name, description = key.split(", ", 2)
        if not description.startswith(("User-Specified", "Initial")) and re.fullmatch(r"[-+\d.E]+", value):
            reported[kind.upper(), name.upper()][description] = float(value)
    for item in model.objects("*"):
        own = reported.get((item.key.upper(), str(item.obj[1]).upper() if len(item.obj) > 1 else ""), {})
        names = [name for name, value in zip(item.objls, item.obj, strict=False) if str(value).lower() == "autosize"]
        pairs = sorted(((_likeness(name, each), name, each) for name in names for each in own), reverse=True)
        done: set[str] = set()
        for likeness, name, description in pairs:
            if likeness >= LEAST_LIKENESS and not {name, description} & done:
                Field(item, name).set(own[description])
                done |= {name, description}


def _words(text: str) -> set[str]:
    words = re.findall(r"[a-z]+|\d+", re.sub(r"\[.*\]", "", text).lower())
    return {SAME.get(word, word) for word in words} - FILLER


def _likeness(field: str, description: str) -> float:
    one, other = _words(field), _words(description)
    return len(one & other) / len(one | other) if one and other else 0
