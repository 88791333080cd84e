"""A table whose columns the user names: from a file or a DataFrame, as numbers, labels or dates."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Self, TypeAlias

import pandas as pd

from hybrid.core.errors import InputError, SettingError
from hybrid.inputs.tables.numbers import Numbers, sample
from hybrid.inputs.tables.spellings import is_date
from hybrid.inputs.tables.table import FIGURE, MISSING, Table, plain_name, read_plain_table
from hybrid.inputs.tables.timestamps import Stamps, TableLayout, read_stamps

Source: TypeAlias = Path | pd.DataFrame
ANSWERS = dict.fromkeys(("yes", "y", "true"), 1.0) | dict.fromkeys(("no", "n", "false"), 0.0)


@dataclass(frozen=True)
class Columns:
    table: Table
    decimal: Literal[".", ","] | None = None

    @classmethod
    def read(cls, source: Source, sheet: str | None = None, decimal: Literal[".", ","] | None = None) -> Self:
        if isinstance(source, Path):
            return cls(read_plain_table(source, sheet), decimal)
        frame = source.reset_index(drop=not any(source.index.names) and source.index.dtype.kind in "iu")
        if frame.empty or frame.columns.astype(str).has_duplicates:
            raise InputError("The table is empty, or has two columns of one name.")
        cells = frame.astype(str).fillna("").apply(lambda column: column.str.strip().str.removesuffix(".0"))
        cells = cells.set_axis(frame.columns.astype(str), axis=1).set_axis(frame.index + 2)
        return cls(Table(Path("The table"), cells, [], None, []), ".")

    @property
    def path(self) -> Path:
        return self.table.path

    def rows(self, keep: pd.Series) -> Self:
        return replace(self, table=replace(self.table, cells=self.table.cells[keep]))

    def heading(self, name: str) -> str:
        """The table's own spelling of a name."""
        if name in self.table.cells:
            return name
        if len(found := self.table.named(re.escape(plain_name(name)))) != 1:
            raise self.table.no_column(name)
        return found[0]

    def find(self, given: str | None, *patterns: str) -> str | None:
        """The column that the user names, or else the first that has a usual name."""
        if given is not None:
            return self.heading(given)
        return next((name for pattern in patterns for name in self.table.named(pattern)), None)

    def need(self, setting: str, given: str | None, *patterns: str) -> str:
        if (found := self.find(given, *patterns)) is None:
            raise self.unnamed(setting)
        return found

    def unnamed(self, setting: str, advice: str = "") -> SettingError:
        """The error for a column that has no usual name. `advice` replaces the plain one, to name it in `setting`."""
        names = ", ".join(list(self.table.cells)[:20])
        advice = advice or f"set {setting} to the name of its column"
        return SettingError(f"{self.path}:", setting, advice, otherwise=f"The columns are: {names}.")

    def is_numeric(self, name: str) -> bool:
        """Whether it holds mostly numbers, or only yes and no."""
        cells = sample(self.table.cells[name])
        if cells.empty or is_date(cells.iloc[0]):
            return cells.empty
        return bool(cells.str.fullmatch(FIGURE).mean() > 0.5 or cells.isin(ANSWERS).all())

    def numbers(self, name: str) -> pd.Series:
        """Yes is 1, no is 0, 40% is 40 and an empty cell is NaN."""
        column = self.table.cells[name]
        text = column.str.lower()
        if text.isin([*ANSWERS, *MISSING]).all():
            return text.map(ANSWERS).astype(float)
        if (words := ~text.isin(MISSING) & ~text.str.contains(r"\d")).any():
            raise self.table.error(column, words, "is text, where a number is needed. Correct it, or leave it empty.")
        return self._numbers.read(column.str.rstrip("% ")).rename(name)

    def labels(self, name: str) -> pd.Series:
        """Text in which case and spacing make no difference: each label is spelt as it first was."""
        column = self.table.cells[name].str.replace("[ \u00a0]+", " ", regex=True)
        keys = column.str.lower()
        return column.groupby(keys).transform("first").mask(keys.isin(set(MISSING) - {"none"}))

    def stamps(self, name: str, day_first: bool | None = None) -> Stamps:
        return read_stamps(self.table, self.table.cells[name], TableLayout(day_first=day_first), None)

    @cached_property
    def _numbers(self) -> Numbers:
        names = [] if self.decimal else [name for name in self.table.cells if self.is_numeric(name)]
        return Numbers(self.table, names, self.decimal)


def spelt_as(labels: pd.Series, known: pd.Index) -> pd.Series:
    """Labels in the spelling of another table, where only their case differs."""
    if known.empty:
        return labels
    spellings = dict(zip(known.str.lower(), known, strict=True))
    return labels.str.lower().map(spellings).fillna(labels).astype(str)
