"""The three studies on which speed is measured, each for a year."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tools.twin import twin_study

CHICAGO = {"weather": "tmy3:Chicago", "timezone": "America/Chicago"}
PLANTED = {"infiltration": 1.4, "cooling_efficiency": 0.85, "heating_efficiency": 0.92, "hot_water": 1.3}


@dataclass(frozen=True)
class Case:
    options: dict[str, object]
    """Of `hybrid init`."""
    truth: Path | None = None
    """True hours that the study never sees, where it has no held-out readings of its own."""

    @property
    def arguments(self) -> list[str]:
        return [f"--{name.replace('_', '-')}={value}" for name, value in self.options.items()]


def real_building(data: Path, folder: Path, name: str = "b13") -> Case:
    """A gas-heated building of the Cambridge Estates archive in 2019, from its floor area."""
    archive = data / "cambridge_heated"
    building = pd.read_csv(archive / "buildings.csv", index_col=0).loc[name]
    for source, copy in ((f"{name}.csv.gz", "meters.csv"), ("weather_2018_2019.csv", "weather.csv")):
        table = pd.read_csv(archive / source, index_col=0)
        table[table.index.str.startswith("2019")].to_csv(folder / copy)
    size = {"floor_area": building["floor_area_m2"], "floors": int(building["floors"])}
    place = {"latitude": 52.2, "longitude": 0.12, "timezone": "Europe/London", "weather": folder / "weather.csv"}
    return Case(size | place | {"meters": folder / "meters.csv"})


def medium_office(data: Path, folder: Path) -> Case:
    """A simulated twin of the reference model, with hourly meters."""
    meters = shutil.copy(data / "twin_office/meters.csv", folder)
    return Case({"model": "doe:medium_office", "meters": meters, **CHICAGO})


def billed_office(_: Path, folder: Path) -> Case:
    """A simulated twin of the example's model, with twelve bills for each fuel."""
    fuels = ["electricity_kwh", "gas_kwh"]
    if not (folder / "truth.csv").exists():
        twin_study(folder, "2018-01-01", "2018-12-31", meters=fuels, planted=PLANTED)
    hours = pd.read_csv(folder / "meters.csv", index_col=0)
    bills = hours.groupby(hours.index.str[:7]).sum()
    months = pd.PeriodIndex(bills.index, freq="M")
    dates = pd.DataFrame({"start": months.start_time.date, "end": months.end_time.date}, bills.index)
    dates.join(bills.round()).to_csv(folder / "bills.csv", index=False)
    return Case({"model": folder / "office.idf", "meters": folder / "bills.csv", **CHICAGO}, folder / "truth.csv")


CASES = {each.__name__: each for each in (real_building, medium_office, billed_office)}


def prepared(name: str, data: Path, work: Path) -> Case:
    (folder := work / "inputs" / name).mkdir(parents=True, exist_ok=True)
    return CASES[name](data, folder)
