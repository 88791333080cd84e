"""The rows of a plain batch, gathered run by run into one table with one set of columns."""

import os
import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pandas as pd

from hybrid.core.columns import ALWAYS, ENERGY, GRID, IMPORT
from hybrid.core.writing import DRAFT, blaming

PEAK = "peak_electricity_kw"
FIGURES = (*ENERGY, *GRID, PEAK)


class Rows:
    """Which fuels a batch uses is known only after its last run, so the rows wait in a file and not in memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offsets: dict[int, int] = {}
        self._found: set[str] = set(ALWAYS)

    def add(self, position: int, table: pd.DataFrame) -> None:
        """One run's rows: what names the run, its `FIGURES` and `error`. Runs may come in any order."""
        self._found.update(table.columns)
        self._offsets[position] = self._file.seek(0, os.SEEK_END)
        pickle.dump(table, self._file)

    def __iter__(self) -> Iterator[pd.DataFrame]:
        """Each run's rows, in the order of the runs, with the columns of the whole batch."""
        figures = [column for column in FIGURES if column in self._found]
        for position in sorted(self._offsets):
            self._file.seek(self._offsets[position])
            yield _widened(pickle.load(self._file), figures)


@contextmanager
def gathering_rows(folder: Path | None = None) -> Iterator[Rows]:
    """The file lies in `folder`, or else among the temporary files. It is private, and goes with the process."""
    folder = folder or Path(tempfile.gettempdir())
    with blaming(folder), tempfile.TemporaryFile(dir=folder, suffix=DRAFT) as file:
        yield Rows(file)


def _widened(table: pd.DataFrame, figures: list[str]) -> pd.DataFrame:
    """A run uses none of a fuel that it lacks, and without generation it imports all its electricity.

    A run that failed has no figures, so those stay empty.
    """
    use = table["electricity_kwh"]
    lacking = {column: use if column == IMPORT else use.abs() * 0 for column in figures if column not in table}
    names = [column for column in table if column not in (*FIGURES, "error")]
    return table.assign(**lacking)[[*names, *figures, "error"]]
