"""Delimited text, workbooks and Parquet as grids of text, before anything is known of their meaning."""

import csv
import datetime as dt
import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from hybrid.core.errors import InputError, suggestion
from hybrid.inputs.text import LIMIT_MB, check_size, decode, read_bytes, read_text

SEPARATORS = ",;\t|"
HEAD_ROWS = 200
MOST_CELLS = 100_000_000
GZIP_MARK = b"\x1f\x8b"
WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Grid:
    """One way to read a file: with one separator, or one sheet."""

    head: list[list[str]]
    rows_after: Callable[[int, int], pd.DataFrame]
    """Given a count of rows to skip and a width: the rest as text, indexed by line number."""
    separator: str | None = None
    sheet: str | None = None


def grids(path: Path, sheet: str | None = None) -> Iterator[Grid]:
    mark = read_bytes(path, 4)
    packed = unpacked(path)
    if packed is None and mark in WORKBOOK_MARKS:
        yield from _sheets(path, sheet)
    elif mark == b"PAR1":
        yield _parquet(path)
    else:
        content = (read_text(path) if packed is None else decode(packed, path)).encode()
        lines = content[:4_000_000].decode(errors="ignore").split("\n")[:HEAD_ROWS]
        for separator in SEPARATORS:
            head = [_split(line, separator) for line in lines]
            yield Grid(head, partial(_delimited, path, content, separator), separator)


def unpacked(path: Path, most: int = int(LIMIT_MB * 1e6) + 1) -> bytes | None:
    """The first `most` bytes in a gzip file, or in a zip archive of one text file. None for any other file."""
    mark = read_bytes(path, 4)
    try:
        if mark[:2] == GZIP_MARK:
            with gzip.open(path) as file:
                content = file.read(most)
        elif mark == WORKBOOK_MARKS[0] and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                names = [name for name in archive.namelist() if not name.startswith("__MACOSX/") and name[-1] != "/"]
                if len(names) != 1 or not names[0].lower().endswith((".csv", ".tsv", ".txt", ".xml")):
                    return None
                with archive.open(names[0]) as member:
                    content = member.read(most)
        else:
            return None
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: the archive cannot be unpacked ({error}).") from None
    check_size(path, len(content))
    return content


def _split(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=separator != "\t"), [])
    return [cell.strip() for cell in cells]


def _delimited(path: Path, content: bytes, separator: str, skip: int, width: int) -> pd.DataFrame:
    start = 0
    for _ in range(skip):
        start = content.find(b"\n", start) + 1 or len(content)
    first = content[start : start + 100_000].lstrip(b"\n").partition(b"\n")[0]
    # Arrow wants rows of one length. Those of another are rare, and are split here.
    usual = len(_split(first.decode(errors="ignore"), separator)) or 1
    ragged: dict[int, list[str]] = {}

    def keep(row: Any) -> str:
        ragged[skip + row.number] = _split(row.text.replace("\n", " "), separator)
        return "skip"

    names = list(map(str, range(usual)))
    try:
        cells = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(content)[start:] if first else b"\n"),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
            arrow_csv.ParseOptions(
                delimiter=separator, ignore_empty_lines=False, newlines_in_values=True, invalid_row_handler=keep
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        ).to_pandas()
    except pa.ArrowInvalid as error:
        raise InputError(f"{path}: the rows cannot be read; look for a quote that is never closed ({error}).") from None
    lines = pd.RangeIndex(skip + 1, skip + 1 + len(cells) + len(ragged))
    cells = cells.set_axis(lines.difference(list(ragged)) if ragged else lines).set_axis(range(usual), axis=1)
    if ragged:
        others = pd.DataFrame(dict(enumerate(zip_longest(*ragged.values(), fillvalue=""))), list(ragged), dtype=str)
        cells = pd.concat([cells, others]).sort_index().fillna("")
    for extra in range(len(cells.columns), width):
        cells[extra] = ""
    if b'"' in content and (open_ := cells.apply(lambda column: column.str.count("\n") > 5).any(axis=1)).any():
        raise InputError(f"{path}, line {open_.idxmax()}: a quote is opened and not closed.")
    return cells


def _sheets(path: Path, wanted: str | None) -> Iterator[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_size(path, sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            names = workbook.sheet_names
            if wanted is not None and wanted not in names:
                raise InputError(f'{path}: there is no sheet "{wanted}". {suggestion(wanted, names)}')
            for name in names if wanted is None else [wanted]:
                rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                head = [list(map(_cell_text, row)) for row in rows[:HEAD_ROWS]]
                yield Grid(head, partial(_sheet_rows, rows), sheet=name)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: the workbook cannot be read ({error}). If it is a zip archive, unpack it.") from None


def _sheet_rows(rows: list[list[Any]], skip: int, width: int) -> pd.DataFrame:
    texts = [list(map(_cell_text, row)) for row in rows[skip:]]
    return pd.DataFrame(texts, range(skip + 1, len(rows) + 1), range(width), dtype=str)


def _cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e15 else repr(cell)
    if isinstance(cell, dt.timedelta):  # How a sheet holds 24:00.
        return "{:02}:{:02}".format(*divmod(round(cell.total_seconds() / 60), 60))
    return str(cell).strip()


def _parquet(path: Path) -> Grid:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            if file.metadata.num_rows * file.metadata.num_columns > MOST_CELLS:
                raise InputError(f"{path}: the file holds more than the limit of {MOST_CELLS:,} cells. Split it.")
            table = file.read()
        names = [name.replace("__index_level_0__", "index") for name in table.column_names]
        cells = pd.DataFrame({n: _column_text(column).to_pandas() for n, column in enumerate(table.columns)}).fillna("")
    except pa.ArrowException as error:
        raise InputError(f"{path}: the Parquet file cannot be read ({error}).") from None
    cells.index += 2
    head = [names, *cells.head(HEAD_ROWS).to_numpy().tolist()]
    return Grid(head, lambda skip, _: cells.loc[skip + 1 :])


def _column_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    import pyarrow.compute as pc

    if not pa.types.is_timestamp(column.type):
        return column.cast(pa.large_string())
    text = column.cast(pa.timestamp("s"), safe=False).cast(pa.string())
    return pc.binary_join_element_wise(text, "Z" if column.type.tz else "", "").cast(pa.large_string())
