"""A small generated portfolio for each command. None of it is of real buildings, and its settings say so."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError, file_errors
from hybrid.core.writing import write_all

Files = dict[str, pd.DataFrame]
TOWNS = {"Aske": 5.0, "Brede": 6.0, "Corve": 7.0, "Dene": 8.0, "Eller": 9.0}
TOWNS |= {"Frome": 14.0, "Garr": 15.5, "Hale": 17.0, "Isle": 18.5, "Jeve": 20.0}
"""Invented places, and their mean temperature."""


def _outdoor_c(day_of_year: np.ndarray, mean_c: float = 11) -> np.ndarray:
    return mean_c - 12 * np.cos(2 * np.pi * (day_of_year - 20) / 365)


def profiles(seed: int = 0, count: int = 9) -> Files:
    rng, hours = (
        np.random.default_rng(seed),
        pd.date_range("2023-01-01", "2023-12-31 23:00", freq="h", name="timestamp"),
    )
    hour, weekday, day = (np.asarray(each) for each in (hours.hour, hours.day_of_week, hours.day_of_year))
    outdoor = _outdoor_c(day) + np.repeat(rng.normal(0, 3, 365), 24) - 4 * np.cos(2 * np.pi * (hour - 3) / 24)
    in_use = {
        "Office": (weekday < 5) & (hour >= 8) & (hour < 18),
        "School": (weekday < 5) & (hour >= 7) & (hour < 15) & ~np.isin(hours.month, [7, 8]),
        "Theatre": (weekday > 1) & (hour >= 16) & (hour < 23),
    }
    uses = [list(in_use)[number % 3] for number in range(count)]
    buildings = pd.DataFrame(
        {"use_type": uses, "floor_area_m2": rng.integers(8, 60, count) * 100},
        pd.Index([f"{use} {number // 3 + 1}" for number, use in enumerate(uses)], name="id"),
    )
    meters = {}
    for name, (use, area) in buildings.iterrows():
        w_m2 = rng.uniform(3, 6) + in_use[use] * (rng.uniform(9, 14) + 0.5 * (outdoor - 16).clip(0))
        meters[name] = (area * w_m2 / 1000 * rng.normal(1, 0.04, len(hours))).round(2)
    weather = pd.DataFrame({"dry_bulb_c": outdoor.round(1)}, hours)
    return {"meters": pd.DataFrame(meters, hours), "buildings": buildings, "weather": weather}


def levels(seed: int = 0, count: int = 90) -> Files:
    """`habit` is what the ratings should find."""
    rng, months = np.random.default_rng(seed), pd.period_range("2022-01", "2023-12", freq="M")
    outdoor = _outdoor_c(np.asarray(months.start_time.day_of_year) + 15) + rng.normal(0, 1, len(months))
    buildings = pd.DataFrame(
        {
            "gross_area_m2": (area := rng.integers(30, 200, count) * 10),
            "net_area_m2": (area * rng.uniform(0.5, 0.95, count)).round(),
            "u_value": rng.uniform(0.2, 1.4, count).round(2),
            "habit": rng.choice(["light", "mid", "heavy"], count),
        },
        pd.Index([f"Nursery {number + 1}" for number in range(count)], name="id"),
    )
    usage = {}
    for name, (area, _, u_value, habit) in buildings.iterrows():
        factor = {"light": 0.5, "mid": 1, "heavy": 1.6}[habit] * rng.normal(1, 0.06, (2, len(months)))
        days = area * np.asarray(months.days_in_month)
        electricity = days * (0.12 + 0.014 * (outdoor - 12).clip(0) * factor[0])
        gas = days * (0.02 + 0.025 * (0.8 + 0.5 * u_value) * (16 - outdoor).clip(0) * factor[1])
        columns = {"electricity_kwh": electricity.round(), "gas_kwh": gas.round(), "temperature_c": outdoor.round(1)}
        usage[name] = pd.DataFrame(columns, months.astype(str))
    return {"usage": pd.concat(usage, names=["id", "month"]), "buildings": buildings}


def peers(seed: int = 0, count: int = 150) -> Files:
    """Three kinds of building, of which the stated use tells only a little."""
    rng = np.random.default_rng(seed)
    kind = rng.integers(3, size=count)

    def around(*centres: float, spread: float = 0.12) -> np.ndarray:
        return np.array(centres)[kind] * rng.lognormal(0, spread, count)

    area = around(900, 7000, 3000, spread=0.2).round()
    table = {
        "use_type": np.where(rng.random(count) < np.array([0.7, 0.5, 0.3])[kind], "Teaching", "Office"),
        "floor_area_m2": area,
        "floors": around(2, 8, 3).round(),
        "computers": (area * around(0.03, 0.05, 0.04)).round(),
        "weekly_hours": around(45, 55, 130).clip(max=168).round(),
        "cooled_pct": around(25, 35, 85).clip(max=100).round(),
        "year_built": rng.integers(1950, 2020, count),
        "energy_kwh": (area * around(120, 170, 290, spread=0.2)).round(),
    }
    return {"buildings": pd.DataFrame(table, pd.Index([f"Building {n + 1}" for n in range(count)], name="id"))}


def stock(seed: int = 0, count: int = 400) -> Files:
    rng, days = np.random.default_rng(seed), np.arange(365)

    def degree_days(mean_c: float) -> tuple[float, float]:
        above = _outdoor_c(days, mean_c) - 18.3
        return round((-above).clip(0).sum()), round(above.clip(0).sum())

    regions = {town: "North" if mean_c < 12 else "South" for town, mean_c in TOWNS.items()}
    climate = pd.DataFrame(
        [
            (town, regions[town], pathway, year, *degree_days(mean_c + per_year * (year - 2020)))
            for town, mean_c in TOWNS.items()
            for pathway, per_year in (("moderate", 0.03), ("high", 0.07))
            for year in range(2020, 2081, 10)
        ],
        columns=["place", "region", "pathway", "year", "hdd_c", "cdd_c"],
    )
    towns = rng.choice(list(TOWNS), count)
    hdd, cdd = np.array([degree_days(TOWNS[town] + rng.normal(0, 0.5)) for town in towns]).T
    area, use, hours = rng.lognormal(7.5, 0.8, count).round(), rng.integers(3, size=count), rng.integers(40, 120, count)
    staff, insulated, heat_pump = area * rng.uniform(0.01, 0.06, count), *(rng.random((2, count)) < 0.4)
    heating = 0.03 * hdd * np.where(insulated, 0.7, 1) * np.where(heat_pump, 0.4, 1)
    eui = np.array([40, 25, 110])[use] + 0.6 * hours + 900 * staff / area + heating + 0.06 * cdd
    table = {
        "use_type": np.array(["Office", "School", "Shop"])[use],
        "region": [regions[town] for town in towns],
        "floor_area_m2": area,
        "hdd_c": hdd,
        "cdd_c": cdd,
        "staff": staff.round(),
        "weekly_hours": hours,
        "insulated": np.where(insulated, "yes", "no"),
        "heated_by": np.where(heat_pump, "heat pump", "boiler"),
        "eui_kwh_m2": (eui * rng.lognormal(0, 0.06, count)).round(1),
    }
    index = pd.Index([f"Building {number + 1}" for number in range(count)], name="id")
    return {"buildings": pd.DataFrame(table, index), "climate": climate.set_index("place")}


EXAMPLES: dict[str, tuple[Callable[[], Files], str]] = {
    "profiles": (profiles, 'unit = "kWh"\nuse = "electricity"\n'),
    "levels": (levels, 'area = ["gross_area_m2", "net_area_m2"]\nenvelope = "u_value"\n'),
    "peers": (peers, 'energy = "energy_kwh"\n'),
    "stock": (stock, 'operation_traits = ["weekly_hours", "insulated"]\nfuel_traits = ["heated_by"]\n'),
}


def write_example(command: str, folder: Path) -> Path:
    """Write the command's example, and return its TOML file. Nothing that differs from it is overwritten."""
    generate, more = EXAMPLES[command]
    tables = generate()
    named = "".join(f'{key} = "{key}.csv"\n' for key in tables)
    head = (
        f'# Generated data, not of real buildings.\nformat = 1\nname = "Example portfolio"\nsimulated = true\n{named}'
    )
    texts = {f"{key}.csv": table.to_csv(lineterminator="\n") for key, table in tables.items()}
    texts[f"{command}.toml"] = head + more
    with file_errors():
        for name, text in texts.items():
            if (folder / name).exists() and (folder / name).read_bytes() != text.encode():
                raise InputError(f"{folder / name} is there already. Name an empty folder for the example.")
        write_all(folder, {name: text.encode() for name, text in texts.items()})
    return folder / f"{command}.toml"
