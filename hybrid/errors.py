"""The errors a user can meet. Each message names the file, the cause and the way out."""

from collections.abc import Iterable
from difflib import get_close_matches


class HybridError(Exception):
    """Root of all errors that the product raises on purpose."""

    exit_status = 2


class InputError(HybridError):
    """A file or setting cannot be used."""


class SimulationError(HybridError):
    """EnergyPlus rejected a model, crashed or ran out of time."""

    exit_status = 3


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else all of them."""
    choices = list(known)
    if near := get_close_matches(word.lower(), choices, n=1):
        return f'Did you mean "{near[0]}"?'
    return f"Choose from: {', '.join(choices)}."
