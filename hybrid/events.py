"""What a stage tells its caller besides its result: notes and progress."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """Something the reader of a result should know. `name` is stable; `text` holds the evidence."""

    name: str
    text: str


Progress = Callable[[str, int, int], None]
"""Called with a task's label, its steps done and its steps in all."""


def silent(label: str, done: int, total: int) -> None:
    """The default `Progress`."""
