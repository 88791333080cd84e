"""How a long task tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with a task's label, its steps done and its steps in all."""


def silent(label: str, done: int, total: int) -> None:
    """The default `Progress`."""
