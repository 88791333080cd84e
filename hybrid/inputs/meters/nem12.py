"""NEM12, the interval data of Australia's National Electricity Market (AEMO's Meter Data File Format)."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from hybrid.core.columns import EXPORT
from hybrid.core.errors import InputError
from hybrid.core.fuels import ELECTRICITY
from hybrid.core.units import unit_in
from hybrid.inputs.calendar import HOUR
from hybrid.inputs.meters.channel import Channel
from hybrid.inputs.meters.headings import OTHER, Meaning
from hybrid.inputs.tables.grids import Grid
from hybrid.inputs.tables.timestamps import Stamps

MARKET_TIME = 10 * HOUR
"""The market keeps Australian Eastern Standard Time, in every state and all year."""
USES = {"E": ELECTRICITY.column, "B": EXPORT}
"""By a suffix's letter. E flows from the grid to the customer, and B back; other letters are reactive or check data."""
ESTIMATED, NULL = ("E", "S", "F"), "N"
"""The first letter of a quality flag."""
DETAILS, DAY_OF_READINGS, EVENT = "200", "300", "400"


def is_nem(grid: Grid) -> bool:
    """Retailers sometimes leave out the first record."""
    rows = [row for row in grid.head if len(row) > 1]
    kinds = [row[0] for row in rows]
    return any(row[0] == "100" and re.fullmatch(r"(?i)NEM1[23]", row[1]) for row in rows[:5]) or (
        kinds[:2] == [DETAILS, DAY_OF_READINGS] and len(rows[1]) > 48
    )


def channels(path: Path, grid: Grid) -> Iterator[Channel]:
    from nemreader.nem_reader import parse_nem12_rows

    try:
        meters = parse_nem12_rows(_records(path, grid)).readings
    except InputError:
        raise
    except (ValueError, AttributeError, ZeroDivisionError) as error:
        raise InputError(f"{path}: the NEM12 file is damaged ({error}). Download it again.") from None
    for nmi, suffixes in meters.items():
        for suffix, readings in suffixes.items():
            if not readings:
                continue
            # A day that was sent again replaces the earlier one.
            rows = pd.DataFrame(readings).drop_duplicates("t_start", keep="last")
            if rows["uom"].str.lower().nunique() > 1:
                raise InputError(f"{path}: {nmi} {suffix} changes its unit. Split the file where it does.")
            quality = rows["quality_method"].str[:1]
            yield Channel(
                name=f"{nmi} {suffix}",
                stamps=Stamps(rows["t_start"], pd.Series(MARKET_TIME, rows.index), marks="start"),
                values=rows["read_value"].astype(float).mask(quality == NULL).copy,
                meaning=Meaning(unit=unit_in(rows["uom"].iloc[0]), use=USES.get(suffix[:1].upper(), OTHER)),
                meter=nmi,
                supply=nmi,
                estimated=quality.isin(ESTIMATED),
            )


def _records(path: Path, grid: Grid) -> Iterator[list[str]]:
    """Each line's cells. nemreader would skip a short day, or a reading that is no number, without an error."""
    count = 0
    for line, row in enumerate(grid.rows_after(0, 10).to_numpy().tolist(), start=1):
        cells = [cell.strip() for cell in row]
        if cells[0] == "250":
            raise InputError(f"{path}: this is NEM13, which is not read. Ask for NEM12, or give the bills as a table.")
        if cells[0] == DETAILS:
            count = 1440 // int(cells[8])
            yield cells[:9]
        elif cells[0] == DAY_OF_READINGS:
            readings, quality = cells[2 : 2 + count], "".join(cells[2 + count : 3 + count])
            if not re.fullmatch(r"[A-Z]\d*", quality):
                raise InputError(f"{path}, line {line}: this day does not have its meter's {count} readings.")
            numbers = [cell.replace(",", ".") for cell in readings]
            if wrong := [cell for cell in numbers if not re.fullmatch(r"(?:-?\d*\.?\d*(?:[eE][-+]?\d\d?)?)", cell)]:
                raise InputError(f'{path}, line {line}: "{wrong[0][:60]}" is not a number.')
            yield [*cells[:2], *numbers, quality, "", "", "", ""]
        else:
            yield cells if cells[0] == EVENT else []
