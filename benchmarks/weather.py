"""How well the sky and the missing seasons are estimated, on the 16 typical years that come with the engine.

    python benchmarks/weather.py

Each estimate is made from part of a file, and compared with what the whole file says.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from hybrid.inputs.references import TYPICAL_YEARS
from hybrid.inputs.weather import sky
from hybrid.inputs.weather.epw import Epw, as_it_is, read_epw
from hybrid.inputs.weather.epw_rows import KELVIN
from hybrid.inputs.weather.soil import GROUND_LINE

SEASONS = {"June to August": (6, 7, 8), "December to February": (12, 1, 2), "April to December": range(4, 13)}


def sky_k(rows: pd.DataFrame, cloud: np.ndarray) -> pd.Series:
    """EnergyPlus's default model, of Clark and Allen with Walton's factor for cloud."""
    clear = 0.787 + 0.764 * np.log((rows["dew_point_c"] + KELVIN) / KELVIN)
    return (rows["dry_bulb_c"] + KELVIN) * (
        clear * (1 + 0.0224 * cloud - 0.0035 * cloud**2 + 0.00028 * cloud**3)
    ) ** 0.25


def sky_errors_k(epw: Epw) -> dict[tuple[str, str], float]:
    rows, ghi = epw.rows, as_it_is(epw).hourly["ghi_w_m2"]
    derived = sky.opaque_cloud_tenths(ghi, sky.sun_in(ghi.index, epw.latitude, epw.longitude)["clear"]).round()
    errors = {}
    for label, cloud in {"from sunshine": derived.to_numpy(), "always half": np.full(len(rows), 5)}.items():
        error = sky_k(rows, cloud) - sky_k(rows, rows["opaque_cloud_tenths"].to_numpy())
        biases = {"January": error[rows["month"] == 1].mean(), "July": error[rows["month"] == 7].mean()}
        errors |= {(label, name): value for name, value in (biases | {"RMSE": (error**2).mean() ** 0.5}).items()}
    return errors


def annual_mean_errors_k(epw: Epw) -> dict[tuple[str, str], float]:
    true_c, errors = epw.rows["dry_bulb_c"].mean(), {}
    bare = [*epw.header[:GROUND_LINE], "GROUND TEMPERATURES,0", *epw.header[GROUND_LINE + 1 :]]
    for season, months in SEASONS.items():
        part = replace(epw, rows=epw.rows[epw.rows["month"].isin(months)].reset_index(drop=True))
        tables = {"ground": part.year, "latitude": replace(part, header=bare).year, "plain mean": part.rows}
        errors |= {(season, label): abs(table["dry_bulb_c"].mean() - true_c) for label, table in tables.items()}
    return errors


if __name__ == "__main__":
    years = list(map(read_epw, TYPICAL_YEARS))
    for title, measure in {"Sky temperature": sky_errors_k, "Annual mean of the air": annual_mean_errors_k}.items():
        table = pd.DataFrame([pd.Series(measure(epw)) for epw in years])
        print(f"\n{title}: error in K, mean over the places\n{table.mean().unstack().round(2)}")
