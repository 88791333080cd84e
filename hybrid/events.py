"""What a stage tells its caller besides its result: notes and progress."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """Something the reader of a result should know. `name` is stable; `text` holds the evidence."""

    name: str
    text: str

    def about(self, subject: str) -> "Note":
        """The same note, led by the file, meter or scenario that it is about."""
        return Note(self.name, f"{subject}: {self.text}")


Progress = Callable[[str, int, int], None]
"""Called with a task's label, its steps done and its steps in all."""


def silent(label: str, done: int, total: int) -> None:
    """The default `Progress`."""
