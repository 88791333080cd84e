"""What the reader of a result should know besides its figures."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """Something the reader of a result should know. `name` is stable; `text` holds the evidence."""

    name: str
    text: str

    def about(self, subject: str) -> "Note":
        """The same note, led by the file, meter or scenario that it is about."""
        return Note(self.name, f"{subject}: {self.text}")
