"""What every command needs of its terminal: a safe PATH, progress bars, warnings and errors."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from hybrid.core.errors import HybridError, HybridWarning, file_errors
from hybrid.core.progress import Progress


def drop_relative_path_entries() -> None:
    """Libraries run helpers such as `uname` by name, and the working directory may be a study that someone sent."""
    absolute = [entry for entry in os.get_exec_path() if Path(entry).is_absolute()]
    os.environ["PATH"] = os.pathsep.join(absolute) or os.defpath
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"  # Without it, Windows looks there first.


@contextmanager
def reporting(*, hint: Callable[[HybridError], str] = lambda _: "") -> Iterator[Progress]:
    """Show progress on standard error, and turn the product's errors into a message and an exit status.

    `hint` gives a further line for a message: how this command takes the setting that it names.
    """
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description:<22}"),
        rich.BarColumn(bar_width=30),
        rich.MofNCompleteColumn(),
        rich.TimeRemainingColumn(elapsed_when_finished=True),
        rich.TextColumn("{task.fields[suffix]}"),
    )
    # Runs can be minutes apart, so the time left is estimated from all of them.
    bars = rich.Progress(*columns, console=Console(stderr=True), speed_estimate_period=float("inf"))
    tasks: dict[str, rich.TaskID] = {}

    def show(label: str, done: int, total: int) -> None:
        if label not in tasks:
            bars.start()
            tasks[label] = bars.add_task(label, total=total, suffix="")
        bars.update(tasks[label], completed=done, total=total, suffix="left" if done < total else "")

    def warn(message: Warning | str, category: type[Warning], *_: object) -> None:
        """At once, since a warning may be the reason to stop a long run. Those of libraries are not for users."""
        if category is HybridWarning:
            print(f"Warning: {message}", file=sys.stderr)

    try:
        with warnings.catch_warnings(), file_errors():
            warnings.simplefilter("always", HybridWarning)
            warnings.showwarning = warn  # type: ignore[assignment]
            try:
                yield show
            finally:
                if tasks:
                    bars.stop()
    except HybridError as error:
        typer.echo(f"{error}\n{hint(error)}".strip(), err=True)
        raise typer.Exit(error.exit_status) from None
