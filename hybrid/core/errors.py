"""The errors a user can meet. Each message names the file, the cause and the way out."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class HybridError(Exception):
    """Root of all errors that the product raises on purpose."""

    exit_status = 2


class InputError(HybridError, ValueError):
    """A file or setting cannot be used."""


class SettingError(InputError):
    """The input cannot be used until the user states a setting. Where a setting goes differs between commands."""

    def __init__(
        self, cause: str, setting: str, advice: str, place: str = "for this file in study.toml", otherwise: str = ""
    ) -> None:
        """The message reads: `cause`, then `advice` and `place` as one sentence, then `otherwise`."""
        super().__init__(cause, setting, advice, place, otherwise)
        self.cause, self.setting, self.advice, self.place, self.otherwise = cause, setting, advice, place, otherwise

    def __str__(self) -> str:
        way_out = f"{self.advice} {self.place}".strip()
        return f"{self.cause} {way_out}. {self.otherwise}".strip()

    def outside_a_study(self) -> "SettingError":
        return SettingError(self.cause, self.setting, self.advice, "", self.otherwise)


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
        cause = f"{error.strerror or error}."
        if error.errno in NO_ROOM:
            cause += " Make room on the disk, and run the command again. Earlier files are as they were."
        raise InputError(f"{error.filename}: {cause}" if error.filename else cause) from error


def check_not_input(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and any(each.exists() and output.samefile(each) for each in inputs):
        raise InputError(f"{output}: this is one of the inputs, and would be overwritten. Choose another name.")


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else all of them."""
    choices = {choice.lower(): choice for choice in known}
    if near := get_close_matches(word.lower(), choices, n=1):
        return f'Did you mean "{choices[near[0]]}"?'
    return f"Choose from: {', '.join(choices.values())}."


def some(names: Iterable[object], most: int = 6) -> str:
    """The first few names of many, for a message."""
    distinct = list(dict.fromkeys(map(str, names)))
    return ", ".join(distinct[:most]) + (f" and {len(distinct) - most:,} more" if len(distinct) > most else "")
