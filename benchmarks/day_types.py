"""What learning the working week and the holidays from a meter does for real buildings. It needs no simulation.

    python benchmarks/day_types.py CAMBRIDGE_FOLDER GENOME_FOLDER

The data are the Cambridge Estates archive (Langtry and Choudhary 2024, doi:10.5281/zenodo.10955332) and Building
Data Genome 2 (Miller et al. 2020, doi:10.1038/s41597-020-00712-x). A load shape is fitted to each main meter without
every fourth week, and all errors are on those weeks. The plain alternative is the country's calendar as it stands.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import holidays
import pandas as pd

from hybrid.calibration.day_types import refine_days
from hybrid.calibration.load_shapes import load_shape
from hybrid.core.errors import SettingError
from hybrid.inputs.calendar import HOLIDAY, HOUR, Calendar, standard_time
from hybrid.inputs.regions import region_of
from hybrid.inputs.working_days import learn_days
from hybrid.inputs.working_hours import check_clock
from hybrid.study.held_out import HELD_OUT, week_folds

LEAST_HOURS = 24 * 7 * 16


@dataclass(frozen=True)
class CountryCalendar(Calendar):
    """With only the holidays that all parts of the country share."""

    @property
    def _public(self) -> holidays.HolidayBase:
        return holidays.country_holidays(self.region.partition("-")[0])


def cambridge(folder: Path) -> Iterator[tuple[str, pd.Series, str]]:
    for name in pd.read_csv(folder / "buildings.csv")["building"]:
        yield (
            name,
            pd.read_csv(folder / f"{name}.csv", index_col=0, parse_dates=True)["electricity_kwh"],
            "Europe/London",
        )


def genome(folder: Path) -> Iterator[tuple[str, pd.Series, str]]:
    zones = pd.read_csv(folder / "metadata.csv", index_col=0)["timezone"]
    for name, kwh in pd.read_csv(folder / "electricity_2016.csv.gz", index_col=0, parse_dates=True).items():
        local = kwh.tz_localize(zones[name], ambiguous="NaT", nonexistent="NaT")
        yield name, local[local.index.notna()].tz_convert(standard_time(zones[name], 2016)).asfreq("h"), zones[name]


def stops(kwh: pd.Series, calendar: Calendar) -> bool:
    try:
        check_clock(Path(), kwh.to_frame("electricity_kwh"), calendar)
    except SettingError:
        return True
    return False


def measure(kwh: pd.Series, zone: str) -> dict:
    calendar = Calendar(zone, region_of(zone))
    held_out = week_folds(kwh.to_frame()) == HELD_OUT
    fitting, days = kwh.mask(held_out), calendar.describe(kwh.index)
    learned, notes = learn_days(days, fitting.to_frame("electricity_kwh"), calendar)
    row = {note.name: True for note in notes}
    for label, types in {
        "calendar": CountryCalendar(zone, calendar.region).describe(kwh.index),
        "learned": learned,
    }.items():
        shape, _ = load_shape(fitting, refine_days(types, fitting, ()))
        squares, mean = ((shape - kwh) ** 2)[held_out], kwh[held_out].mean()
        row[label] = 100 * squares.mean() ** 0.5 / mean
        row[f"{label}_holidays"] = 100 * squares[days["day_type"] == HOLIDAY].mean() ** 0.5 / mean
    hours_behind = -kwh.index[0].utcoffset() / HOUR
    as_utc = stops(kwh.shift(int(hours_behind)), calendar) if abs(hours_behind) >= 4 else None
    return row | {"stopped": stops(kwh, calendar), "stopped_as_utc": as_utc}


def main(cambridge_folder: Path, genome_folder: Path) -> None:
    for label, buildings in {"Cambridge": cambridge(cambridge_folder), "Genome": genome(genome_folder)}.items():
        # Both archives store gaps as zeros.
        read = ((name, kwh.where(kwh > 0), zone) for name, kwh, zone in buildings)
        table = pd.DataFrame.from_dict(
            {name: measure(kwh, zone) for name, kwh, zone in read if kwh.count() >= LEAST_HOURS}, orient="index"
        )
        change, in_utc = table["learned"] - table["calendar"], table["stopped_as_utc"].dropna()
        print(f"\n{label}, {len(table)} buildings. Hourly CV(RMSE) in percent:")
        print(table.filter(regex="^(calendar|learned)").agg(["median", "mean"]).round(2).to_string())
        print(f"Better by 0.5 points: {(change < -0.5).sum()}. Worse: {(change > 0.5).sum()}, worst {change.max():.1f}")
        print("Learned:", table.filter(["working_week", "works_on_holidays"]).count().to_dict())
        print(f"Asked for their clock: {list(table.index[table['stopped']])}")
        print(f"Asked when put in unmarked UTC, four hours or more out: {in_utc.sum()} of {len(in_utc)}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
