"""A table's cells as numbers."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from hybrid.core.errors import SettingError
from hybrid.inputs.tables.table import MISSING, Table

SWITCHES = dict.fromkeys(("off", "false", "stop", "stopped", "inactive"), "0") | dict.fromkeys(
    ("on", "true", "run", "running", "active", "low", "medium", "high"), "1"
)
SAMPLE = 2000


def sample(column: pd.Series) -> pd.Series:
    """Cells that are not missing, from all over a column, in small letters."""
    cells = column.iloc[:: len(column) // SAMPLE + 1].str.lower()
    return cells[~cells.isin(MISSING)]


def holds_numbers(column: pd.Series) -> bool:
    cells = sample(column)
    return bool((cells.str.fullmatch(r"[-+\d.,' e%]+") | cells.isin(SWITCHES)).mean() > 0.5)


@dataclass(frozen=True)
class Numbers:
    """Reads columns of one table. One decimal mark holds for all of them."""

    table: Table
    names: list[str]
    decimal: str | None = None

    def read(self, column: pd.Series) -> pd.Series:
        """Empty cells are NaN, and on and off are 1 and 0."""
        if self._mark == "." and (plain := _plain(column)) is not None:
            return plain
        text = _squeezed(column).str.lower().replace(SWITCHES).mask(column.str.lower().isin(MISSING))
        point, group = map(re.escape, (self._mark, "," if self._mark == "." else "."))
        number = rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+)(?:{point}\d*)?|{point}\d+)(?:e[+-]?\d{{1,2}})?%?"
        if (wrong := text.notna() & ~(text.str.fullmatch(number) & text.str.isascii())).any():
            raise self.table.error(column, wrong, "is not a number. Correct it, or leave the cell empty.")
        digits = text.str.replace(group[-1], "").str.replace(",", ".").str.rstrip("%").str.lstrip("+")
        return _floats(digits) / np.where(text.str.endswith("%"), 100, 1)

    @cached_property
    def _mark(self) -> str:
        if self.decimal:
            return self.decimal
        columns = [self.table.cells[name] for name in self.names]
        for rows in (SAMPLE, None):
            for mark in ".,":
                if any(_proves(_squeezed(column.iloc[:rows]), mark) for column in columns):
                    return mark
        for column in columns:
            if (open_ := column.str.contains(r"\d[.,]\d" if self.table.separator == ";" else r"\d,\d")).any():
                cause = f"{self.table.cell(column, open_)} could have decimals or thousands."
                raise SettingError(cause, "decimal", 'Set decimal = "." or ","')
        return "."


def _squeezed(column: pd.Series) -> pd.Series:
    return column.str.replace("[ '\u00a0\u202f\u2019]", "", regex=True).str.replace("\u2212", "-")


def _proves(column: pd.Series, mark: str) -> bool:
    """Whether the mark stands anywhere as a thousands separator could not."""
    other = "." if mark == "," else ","
    pattern = rf"\d[{mark}](?:\d{{1,2}}|\d{{4,}})(?:\D|$)|(?:^[+-]?0?|\d{{4}}|[{other}]\d+)[{mark}]\d"
    return column.str.contains(pattern).any()


def _floats(text: pd.Series) -> pd.Series:
    return pd.Series(pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False), text.index)


def _plain(column: pd.Series) -> pd.Series | None:
    """The column at once, if it holds nothing but plain numbers and blanks."""
    try:
        values = _floats(column.mask(column == ""))
    except pa.ArrowInvalid:
        return None
    return None if np.isinf(values).any() else values
