"""Which programs may run. A study or a model can come from anyone, so only the user's own choices count."""

import os
import re
from pathlib import Path

from hybrid.core.errors import InputError
from hybrid.engine.installation import BUNDLED
from hybrid.engine.search import find_installations, named_installation

ALLOW_MODEL_CODE = "HYBRID_ALLOW_MODEL_CODE"
CODE_OBJECT = re.compile(r";[\s,]*((?:PythonPlugin|ExternalInterface)[\w:]*)", re.IGNORECASE)
"""The types of object through which EnergyPlus imports Python, loads a mock-up's library or opens a socket."""


def study_installation(folder: Path, named: str | None) -> Path | None:
    """The installation that a study names, provided that it is one that the user has anyway."""
    if not named:
        return None
    engine = named_installation(folder / named)
    if engine.root != BUNDLED.root.resolve() and engine not in find_installations(folder):
        raise InputError(
            f'{folder / "study.toml"}: energyplus = "{named}" names a program that you have not chosen on this '
            "computer, and a study may not bring its own. Remove that line to use your usual EnergyPlus. If you "
            f"installed this one yourself, set the environment variable ENERGYPLUS_DIR to {engine.root}"
        )
    return engine.root


def runs_code(model: str) -> bool:
    """Whether this IDF text has EnergyPlus run other code. That is refused unless the user allows it."""
    found = CODE_OBJECT.search(";" + re.sub(r"![^\n]*", "", model.removeprefix("\ufeff")))
    if found and os.environ.get(ALLOW_MODEL_CODE) != "1":
        raise InputError(
            f"The model has an object of the type {found[1]}, through which it can run any program on your computer. "
            "Remove its PythonPlugin and ExternalInterface objects or, if you trust that code, set the environment "
            f"variable {ALLOW_MODEL_CODE} to 1 for this command."
        )
    return found is not None
