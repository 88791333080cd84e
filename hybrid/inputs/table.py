"""A delimited text file as a table of text cells, and its cells as numbers."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd

from hybrid.errors import InputError
from hybrid.inputs.text import read_text

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 100
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--")


@dataclass(frozen=True)
class Table:
    path: Path
    cells: pd.DataFrame
    """Stripped text under `plain_name`s, indexed by line number."""
    separator: str

    def error(self, column: pd.Series, wrong: pd.Series, cause: str) -> InputError:
        """An error about the first cell of `column` where `wrong` holds."""
        line = wrong.idxmax()
        return InputError(f'{self.path}, line {line}, column {column.name}: "{column[line][:60]}" {cause}')


def plain_name(heading: str) -> str:
    """A heading without case or punctuation: "Gas (kWh)" is gas_kwh."""
    return re.sub(r"[\W_]+", "_", heading.lower()).strip("_")


def read_table(path: Path, is_header: Callable[[list[str]], bool], expected: str) -> Table:
    """The table under the first line that `is_header` accepts. `expected` describes that line."""
    text = read_text(path)
    lines = (line.replace("\n", "") for line in islice(io.StringIO(text), HEADER_WITHIN_LINES))
    candidates = (
        (number, separator, [plain_name(cell) for cell in next(csv.reader([line[:100_000]], delimiter=separator))])
        for number, line in enumerate(lines, start=1)
        for separator in SEPARATORS
    )
    header = next((found for found in candidates if is_header(found[2])), None)
    if header is None:
        raise InputError(f"{path}: no header was found. It needs {expected}.")
    number, separator, names = header
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError(f"{path}, line {number}: the column {twice} appears twice. Remove or rename one.")

    # The spare column catches rows with too many cells, whose values would sit under the wrong names.
    spare = len(names)
    body = text.split("\n", number)[number:]
    try:
        cells = pd.read_csv(
            io.StringIO(separator * spare + "\n" + "".join(body)),
            sep=separator,
            header=None,
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=separator != "\t",
        )
    except pd.errors.ParserError as error:
        cause = re.sub(r"(?<=line )\d+|(?<=row )\d+", lambda line: str(int(line[0]) + number - 1), str(error))
        raise InputError(f"{path}: the rows do not match the header ({cause.split(': ')[-1].strip()}).") from None
    cells = cells.set_axis(cells.index + number).apply(lambda column: column.str.strip())
    if (overflow := cells.pop(spare) != "").any():
        raise InputError(
            f"{path}, line {overflow.idxmax()}: there are more cells than the header has. "
            "Put numbers that contain the separator in quotes."
        )
    cells = cells.set_axis(names, axis=1).loc[(cells != "").any(axis=1), [bool(name) for name in names]]
    if cells.empty:
        raise InputError(f"{path}: there are no rows under the header.")
    return Table(path, cells, separator)


def numbers(table: Table, names: list[str], decimal: str | None = None) -> pd.DataFrame:
    """These columns as numbers, empty cells as NaN. One decimal mark holds for all of them."""
    texts = {name: table.cells[name].str.replace("[ '\u00a0\u202f\u2019]", "", regex=True) for name in names}
    decimal = decimal or _decimal_mark(table, texts)
    point, group = map(re.escape, (decimal, "," if decimal == "." else "."))
    number = rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+)(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d{{1,2}})?%?"
    values = {}
    for name, text in texts.items():
        text = text.str.replace("\u2212", "-")
        text = text.mask(text.str.lower().isin(MISSING))
        if (wrong := text.notna() & ~text.str.fullmatch(number)).any():
            raise table.error(table.cells[name], wrong, "is not a number. Correct it, or leave the cell empty.")
        digits = text.str.replace(f"{group}|%", "", regex=True).str.replace(",", ".")
        values[name] = digits.astype(float) / text.str.endswith("%").map({True: 100, False: 1})
    return pd.DataFrame(values)


def _decimal_mark(table: Table, texts: dict[str, pd.Series]) -> str:
    def proves(mark: str) -> bool:
        """Whether the mark stands anywhere as a thousands separator could not."""
        other = "." if mark == "," else ","
        pattern = rf"[{mark}](?:\d{{0,2}}|\d{{4,}})(?:\D|$)|(?:^[+-]?0?|\d{{4}}|[{other}]\d+)[{mark}]"
        return any(text.str.contains(pattern).any() for text in texts.values())

    for mark in ".,":
        if proves(mark):
            return mark
    for name, text in texts.items():
        if (open_ := text.str.contains("[.,]" if table.separator == ";" else ",")).any():
            cause = 'could have decimals or thousands. Set decimal = "." or "," for this file in study.toml.'
            raise table.error(table.cells[name], open_, cause)
    return "."
