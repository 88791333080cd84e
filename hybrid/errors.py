"""The errors a user can meet. Each message names the file, the cause and the way out."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class HybridError(Exception):
    """Root of all errors that the product raises on purpose."""

    exit_status = 2


class InputError(HybridError):
    """A file or setting cannot be used."""


class SimulationError(HybridError):
    """EnergyPlus rejected a model, crashed or ran out of time."""

    exit_status = 3


class HybridWarning(UserWarning):
    """A result stands, but part of it is less sure than usual."""


@contextmanager
def file_errors() -> Iterator[None]:
    """Report a full disk or a locked file like any other unusable file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}." if error.filename else str(error)) from error


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else all of them."""
    choices = list(known)
    if near := get_close_matches(word.lower(), choices, n=1):
        return f'Did you mean "{near[0]}"?'
    return f"Choose from: {', '.join(choices)}."
