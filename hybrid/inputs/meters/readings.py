"""One building's readings by end use: adding meters up, joining files, and writing them as a tidy file."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TextIO

import pandas as pd

from hybrid.core.columns import IN_USE, METERED
from hybrid.core.errors import InputError
from hybrid.core.fuels import ELECTRICITY
from hybrid.core.notes import Note
from hybrid.inputs.calendar import standard_time
from hybrid.inputs.meters.meter import BILL_COLUMNS, Meter
from hybrid.inputs.tables.clock import LEAST_COVERAGE

NO_BILLS = pd.DataFrame(columns=["use", *BILL_COLUMNS]).astype(
    {"use": str, "start": "datetime64[us]", "end": "datetime64[us]", "kwh": float, "estimated": bool}
)


@dataclass(frozen=True)
class Readings:
    hourly: pd.DataFrame
    """Some of the tidy columns, for every hour from the first reading to the last. Gaps are NaN."""
    bills: pd.DataFrame
    """`use` (a tidy column's name), `start`, `end` (inclusive), `kwh` and `estimated`."""
    notes: list[Note]

    def write(self, target: Path | TextIO) -> None:
        """As a tidy meter file, or a tidy file of bills."""
        if self.bills.empty:
            write_hourly(self.hourly, target)
        elif not self.hourly.empty:
            raise InputError("The file holds both bills and hourly readings. Choose its columns, one kind at a time.")
        else:
            table = self.bills.pivot_table("kwh", ["start", "end"], "use").round(6)
            estimated = self.bills.groupby(["start", "end"])["estimated"].any()
            table = table.assign(estimated=estimated.map({True: "yes", False: "no"})) if estimated.any() else table
            table.reset_index().to_csv(target, index=False, lineterminator="\n")


def write_hourly(hourly: pd.DataFrame, target: Path | TextIO) -> None:
    """A tidy meter file, with ISO timestamps that carry their offset."""
    stamps = pd.Index([hour.isoformat() for hour in hourly.index], name="timestamp")
    hourly.set_axis(stamps).round(6).to_csv(target, lineterminator="\n")


def add_up(path: Path, meters: list[Meter], notes: list[Note]) -> Readings:
    hourly, bills = {}, [NO_BILLS]
    for use in METERED:
        if series := [meter.hourly for meter in meters if meter.use == use and meter.hourly is not None]:
            hourly[use] = _share_in_use(series) if use == IN_USE else _sum_hours(series, use)
        if tables := [
            meter.bills for meter in meters if meter.use == use and meter.bills is not None and len(meter.bills)
        ]:
            bills.append(_sum_bills(path, tables, use).assign(use=use))
        if series and tables:
            raise InputError(f"{path}: hourly readings and bills of {use} cannot be added up. Use one of them.")
    return Readings(_gapless(pd.DataFrame(hourly)), pd.concat(bills, ignore_index=True), notes)


def combine(files: Sequence[tuple[Path, Readings]], timezone: str) -> Readings:
    """Several files as one: other meters, other months or both. They must agree where they overlap."""
    hourly, bills = pd.DataFrame(), NO_BILLS
    way_out = "Keep one of the two, or add the meters up in one file."
    for path, readings in files:
        if hourly.empty or readings.hourly.empty:
            hourly = readings.hourly if hourly.empty else hourly
        elif (differs := (hourly - readings.hourly).abs() > 1e-5).any(axis=None):
            name = differs.any().idxmax()
            raise InputError(
                f"{path}: {name} at {differs[name].idxmax():%Y-%m-%d %H:%M} differs from an earlier file. {way_out}"
            )
        else:
            hourly = hourly.combine_first(readings.hourly)
        bills = pd.concat([bills, readings.bills]).drop_duplicates().sort_values(["use", "start"], ignore_index=True)
        if (overlaps := bills["start"] <= bills.groupby("use")["end"].shift()).any():
            raise InputError(
                f"{path}: the bill from {bills['start'][overlaps.idxmax()]:%Y-%m-%d} "
                f"overlaps one in an earlier file. {way_out}"
            )
    if hourly.empty:
        hourly = pd.DataFrame(index=pd.DatetimeIndex([], tz="UTC", name="timestamp"))
    year = bills["end"].max().year if hourly.empty else hourly.index[-1].year
    return Readings(
        _gapless(hourly.tz_convert(standard_time(timezone, year))),
        bills,
        [note for _, readings in files for note in readings.notes],
    )


def _gapless(hourly: pd.DataFrame) -> pd.DataFrame:
    return hourly if hourly.empty else hourly[[name for name in METERED if name in hourly]].asfreq("h")


def _share_in_use(units: list[pd.Series]) -> pd.Series:
    """Each unit stands for the same area. Hours in which too few of them report are gaps."""
    table = pd.concat(units, axis=1, sort=True)
    return table.mean(axis=1).clip(0, 1).where(table.notna().mean(axis=1) >= LEAST_COVERAGE)


def _sum_hours(series: list[pd.Series], use: str) -> pd.Series:
    """An hour needs every meter, unless each meter replaced the one before."""
    spans = sorted((each.first_valid_index(), each.last_valid_index()) for each in series if each.count())
    in_turn = all(earlier[1] < later[0] for earlier, later in pairwise(spans))
    total = pd.concat(series, axis=1, sort=True).sum(axis=1, min_count=1 if in_turn else len(series))
    return total.where(total > 0 if use == ELECTRICITY.column else total >= 0)


def _sum_bills(path: Path, tables: list[pd.DataFrame], use: str) -> pd.DataFrame:
    periods = pd.concat(tables).groupby(["start", "end"])
    total = periods.agg({"kwh": "sum", "estimated": "any"}).assign(meters=periods.size()).reset_index()
    if (total["start"] <= total["end"].shift()).any():
        raise InputError(f"{path}: these meters are billed on different dates, so they cannot be added up. Choose one.")
    complete = total["meters"] == total["meters"].max()
    is_possible = total["kwh"] > 0 if use == ELECTRICITY.column and len(tables) > 1 else True
    return total[complete & is_possible][BILL_COLUMNS]
