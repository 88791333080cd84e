"""The table in a file, wherever it starts and whatever surrounds it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, takewhile, zip_longest
from pathlib import Path
from statistics import median_low

import pandas as pd

from hybrid.core.errors import InputError, SettingError, suggestion
from hybrid.core.notes import Note
from hybrid.core.units import is_unit, unit_in
from hybrid.inputs.tables.grids import Grid, grids
from hybrid.inputs.tables.spellings import is_date

MOST_COLUMNS = 5000
DATED = re.compile(r"time|date|datum|zeit|fecha|epoch|^(?:day|start|end|month|period|utc|index|)$")
"""Under such a heading a bare number may be a date too."""
MEASURED = re.compile(r"usage|consumption|quantity")
FIGURE = "[-+\u2212]?[0-9.,' \u00a0\u202f\u2019]*[0-9](?:[eE][-+]?[0-9]+)? ?%?"
TOTAL = r"(?:sub|grand )?(?:totals?|sum|summe)"
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "---", "not available", "no data", "missing")


@dataclass(frozen=True)
class Table:
    path: Path
    cells: pd.DataFrame
    """Stripped text under the file's own headings, indexed by line number."""
    dated: list[str]
    """The columns that hold dates."""
    separator: str | None
    notes: list[Note]
    title: str = ""
    """The sheet's name, and the text above the header."""

    def error(self, column: pd.Series, wrong: pd.Series, cause: str) -> InputError:
        """An error about the first cell of `column` where `wrong` holds."""
        return InputError(f"{self.cell(column, wrong)} {cause}")

    def cell(self, column: pd.Series, wrong: pd.Series) -> str:
        """The place and the text of the first cell of `column` where `wrong` holds, to begin a message."""
        line = wrong.idxmax()
        return f'{self.path}, line {line}, column {column.name}: "{column[line][:60]}"'

    def no_column(self, name: str) -> InputError:
        return InputError(f'{self.path}: there is no column "{name}". {suggestion(name, self.cells)}')

    def named(self, pattern: str) -> list[str]:
        return [name for name in self.cells if is_named(name, pattern)]


def plain_name(heading: str) -> str:
    """A heading without case or punctuation: "Gas (kWh)" is gas_kwh, and "ReadType" read_type."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", "_", heading).lower()).strip("_")


def is_named(heading: str, pattern: str) -> bool:
    """Whether the whole of a heading's `plain_name` matches."""
    return bool(re.fullmatch(pattern, plain_name(heading)))


@dataclass(frozen=True)
class _Start:
    grid: Grid
    headings: list[str]
    skip: int
    dated: list[int]
    run: int
    """Dated rows in a row, up to a few. A title that gives a date or two loses to the table."""


def read_table(path: Path, sheet: str | None = None) -> Table:
    """The table of dated rows."""
    return table_in(path, grids(path, sheet))


def table_in(path: Path, found: Iterable[Grid]) -> Table:
    """The table of dated rows in the grid that has one."""
    return _table(path, _best_start(path, list(found)))


def read_plain_table(path: Path, sheet: str | None = None) -> Table:
    """A table of two columns or more, with or without dates. Its `dated` is empty."""
    return _table(path, _best_plain_start(path, sheet))


def _table(path: Path, start: _Start) -> Table:
    width = len(start.headings)
    if width > MOST_COLUMNS:
        raise InputError(f"{path}: there are more columns than the limit of {MOST_COLUMNS:,}. Split the file.")
    grid, headings, dated, skip = start.grid, start.headings, start.dated, start.skip
    title = _title(grid, skip, headings)
    separator, cells = grid.separator, grid.rows_after(skip, width)
    del start, grid  # They hold the whole file's text.
    for position in cells:
        cells[position] = cells[position].str.strip(' \t"\u00a0')
    filled = cells != ""
    overflow = filled.iloc[:, width:].any(axis=1)
    if dated:
        overflow &= cells[dated[0]].str.contains(r"\d")
    if overflow.any():
        raise InputError(
            f"{path}, line {overflow.idxmax()}: there are more cells than the header has. "
            "Put numbers that contain the separator in quotes."
        )
    if dated:
        stand_ins = _stand_in_dates(cells, filled, headings, dated[0])
        dropped = _undated_extras(cells, filled, dated[0], headings[dated[0]], stand_ins)
        dated = sorted({*dated, *stand_ins})
    else:
        dropped = _extras(cells, filled, headings)
    kept = filled.any(axis=1) & ~cells.index.isin(dropped)
    notes = [Note("rows_skipped", f"rows of totals, headings or footer were skipped: {len(dropped)}.")]
    names = [heading or f"column {position + 1}" for position, heading in enumerate(headings)]
    names = [f"{name} ({position + 1})" if name in names[:position] else name for position, name in enumerate(names)]
    used = [position for position in range(width) if headings[position] or filled[position].any()]
    cells = (cells if kept.all() else cells[kept])[used].set_axis([names[position] for position in used], axis=1)
    return Table(path, cells, [names[position] for position in dated], separator, notes if len(dropped) else [], title)


def _title(grid: Grid, skip: int, headings: list[str]) -> str:
    rows = [row for row in grid.head[:skip] if any(row)]
    header_rows = 1 if rows[-1:] == [headings] else 2 if any(headings) else 0
    return "\n".join([grid.sheet or "", *map(" ".join, rows[: len(rows) - header_rows])])


def _best_start(path: Path, candidates: list[Grid]) -> _Start:
    starts = [max(found, key=_merit) for grid in candidates if (found := _starts(grid))]
    starts = starts or [start for grid in candidates if (start := _headless_start(grid))]
    if not starts:
        raise InputError(f"{path}: no rows of dates and readings were found.")
    if starts[0].grid.sheet is not None:
        # A workbook's other sheets may list dates too, as Portfolio Manager's do.
        starts = [each for each in starts if MEASURED.search(" ".join(each.headings).lower())] or starts
        if len(starts) > 1:
            names = ", ".join(f'"{each.grid.sheet}"' for each in starts)
            raise SettingError(f"{path}: the sheets {names} all hold dated rows.", "sheet", "Set sheet")
    return max(starts, key=_merit)


def _merit(start: _Start) -> tuple[bool, int, int]:
    return start.run > 1 or len(start.headings) > 20, sum(map(bool, start.headings)) + 3 * start.run, -start.skip


def _starts(grid: Grid) -> list[_Start]:
    """Each line that could be a header, with dated rows under it."""
    rows = [(number, row) for number, row in enumerate(grid.head, start=1) if any(row)]
    starts = []
    for at, (number, headings) in enumerate(rows):
        if len(headings) < 2 or not re.search(r"\w", "".join(headings)) or any(map(is_date, headings[:60])):
            continue
        below = [row for _, row in rows[at + 1 : at + 7]]
        if below and _is_units_row(below[0]):
            headings, number = _with_units(headings, below.pop(0)), rows[at + 1][0]
        runs = {position: _run(below, position, heading) for position, heading in enumerate(headings[:60])}
        if dated := [position for position, run in runs.items() if run]:
            starts.append(_Start(grid, headings, number, dated, min(5, max(runs.values()))))
    return starts


def _headless_start(grid: Grid) -> _Start | None:
    """Dated rows of readings with no header above them. Their columns are named by their position."""
    rows = [(number, row) for number, row in enumerate(grid.head, start=1) if any(row)]
    for at, (number, first) in enumerate(rows[:-1]):
        below = [row for _, row in rows[at : at + 6]]
        dated = [position for position, cell in enumerate(first[:60]) if is_date(cell)]
        if dated and any(map(_is_figure, first)) and (run := _run(below, dated[0], "column")) > 1:
            named = dict(zip(dated, ("start", "end"), strict=True)) if len(dated) == 2 else {}
            return _Start(grid, [named.get(n, "") for n in range(len(first))], number - 1, dated, min(5, run))
    return None


def _is_units_row(row: list[str]) -> bool:
    """A row such as ",kWh,(°C),-" under the header. A real header has longer names, or names its dates."""
    cells = [cell.strip("()[]") for cell in row if not re.fullmatch(r"(?i)[ymdhs]{2,4}(?:\W+[ymdhs]{2,4})+|\W*", cell)]
    short = (
        re.fullmatch(r"\D\S{0,3}", cell) or is_unit(cell) or (unit_in(cell) and re.fullmatch(r"[^\s_]{,7}", cell))
        for cell in cells
    )
    return len(cells) < len(row) and all(short) and not any(DATED.search(cell.lower()) for cell in cells)


def _with_units(headings: list[str], units: list[str]) -> list[str]:
    return [_with_unit(name, unit) for name, unit in zip(headings, units + [""] * len(headings), strict=False)]


def _with_unit(heading: str, unit: str) -> str:
    return (
        heading
        if f"_{plain_name(heading)}".endswith(f"_{plain_name(unit)}") or not plain_name(unit)
        else f"{heading} {unit}".strip()
    )


def _run(rows: list[list[str]], position: int, heading: str) -> int:
    """How many of the first rows have a date, or at least a misspelt one, in this column."""
    if len(re.findall(r"\d", heading)) > 4:
        return 0
    numbers = bool(DATED.search(plain_name(heading)))
    cells = list(takewhile(re.compile(r"\d").search, (row[position] if position < len(row) else "" for row in rows)))
    return len(cells) if any(is_date(cell, numbers=numbers) for cell in cells) else 0


def _stand_in_dates(cells: pd.DataFrame, filled: pd.DataFrame, headings: list[str], dated: int) -> list[int]:
    """The columns that date the full rows which the first one does not, as with deliveries among bills."""
    undated = cells[~cells[dated].str.contains(r"\d") & (filled.sum(axis=1) > 2)].head(50)
    undated = undated[~undated[dated].str.contains(rf"(?i)\b{TOTAL}\b")]
    return [
        position
        for position, heading in enumerate(headings)
        if re.search(r"date|datum|deliver", plain_name(heading)) and any(map(is_date, undated[position]))
    ]


def _undated_extras(
    cells: pd.DataFrame, filled: pd.DataFrame, dated: int, heading: str, stand_ins: list[int]
) -> pd.Index:
    """The lines of repeated headers, totals and a footer. Any other undated row is an error later."""
    dates = cells[dated]
    undated = ~dates.str.contains(r"\d") | (~dates.str.match(r"\d") & (filled.sum(axis=1) == 1))
    for position in stand_ins:
        undated &= ~(dates.str.lower().isin(MISSING) & cells[position].str.contains(r"\d"))
    odd = cells[undated & filled.any(axis=1)]
    totals = odd.apply(lambda column: column.str.contains(rf"(?i)\b{TOTAL}\b")).any(axis=1)
    return odd.index[totals | (odd[dated] == heading) | (odd.index > undated[::-1].idxmin())]


def _best_plain_start(path: Path, sheet: str | None) -> _Start:
    starts = [start for grid in grids(path, sheet) if (start := _plain_start(grid))]
    if not starts:
        raise InputError(f"{path}: no header of two columns or more, with rows under it, was found.")
    if starts[0].grid.sheet is not None:
        starts = [each for each in starts if any(map(_is_figure, chain(*each.grid.head[each.skip :])))] or starts
        if len(starts) > 1:
            names = ", ".join(f'"{each.grid.sheet}"' for each in starts)
            raise SettingError(f"{path}: the sheets {names} all hold tables.", "sheet", "Name the sheet to read", "")
    # Cut at its decimal commas, a row may pass for a header, but it keeps the true separator inside its cells.
    return max(starts, key=lambda each: (not re.search(r"[;\t|]", "".join(each.headings)), _merit(each)))


def _plain_start(grid: Grid) -> _Start | None:
    """The first line that is as wide as the rows under it, and not a title above a line of headings."""
    rows = [(number, row) for number, row in enumerate(grid.head, start=1) if any(row)]
    for at, (number, headings) in enumerate(rows[:-1]):
        below = [row for _, row in rows[at + 1 : at + 40]]
        usual = median_low(sum(map(bool, row)) for row in below)
        if _reach(headings) < max(2, median_low(map(_reach, below))) or sum(map(bool, headings)) < usual - 1:
            continue
        if not re.search(r"[^\W\d]", "".join(headings)) or max(map(_reach, below)) < 2:
            continue
        heads, unnamed = _heads(below[0], below[1:]), not below[0][0] and not any(map(_is_figure, below[0]))
        if (heads or unnamed) and _is_units_row(below[0]):
            headings, number = _with_units(headings, below.pop(0)), rows[at + 1][0]
        elif heads:
            continue
        return _Start(grid, headings, number, [], min(5, sum(len(row) == len(headings) for row in below)))
    return None


def _reach(row: list[str]) -> int:
    """A row's length without the empty cells at its end."""
    return max((position for position, cell in enumerate(row, start=1) if cell), default=0)


def _is_figure(cell: str) -> bool:
    return bool(re.fullmatch(FIGURE, cell))


def _heads(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row has words, and no figure, above the columns of figures."""
    columns = zip_longest(*below, fillvalue="")
    above = [cell for cell, column in zip(row, columns, strict=False) if 2 * sum(map(_is_figure, column)) > len(column)]
    words = [cell for cell in above if cell.lower() not in MISSING]
    return 2 * len(words) > len(above) and not any(map(_is_figure, words))


def _extras(cells: pd.DataFrame, filled: pd.DataFrame, headings: list[str]) -> pd.Index:
    """The lines of repeated headers, totals and a footer, in a table that has no dates to tell them by."""
    first = int(filled.any().to_numpy().argmax())
    last = _reach(headings) - 1
    repeated = (cells[first] == headings[first]) & (cells[last] == headings[last])
    totals = cells[first].str.fullmatch(rf"(?i)(?:{TOTAL}|average|mean):?")
    count = filled.sum(axis=1)
    footer = (cells.index > (count > 1)[::-1].idxmax()) & cells[first].str.contains(r"\S+\s+\S+\s+\S|:|^[-`=*_]+$")
    return cells.index[repeated | totals | footer]
