"""Weather made warmer month by month: the shift of Belcher, Hacker and Powell (2005)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hybrid.inputs.weather.epw import HEADER_LINES, Weather
from hybrid.inputs.weather.epw_rows import parse_rows, row_lines, warmer_air, warmer_rows
from hybrid.inputs.weather.soil import GROUND_LINE, ground_line, read_ground, soil_c


def warmed_hours(hourly: pd.DataFrame, shifts_k: Sequence[float]) -> pd.DataFrame:
    """`shifts_k` has one value for each month. Relative humidity stays as it was."""
    return hourly.assign(**warmer_air(hourly, np.array(shifts_k)[hourly.index.month - 1]))


def warmed(weather: Weather, shifts_k: Sequence[float]) -> Weather:
    """The same, in the EPW's rows and ground temperatures too. `building.climate.in_weather` moves the model's."""
    shifts, lines = np.array(shifts_k, dtype=float), weather.text.splitlines()
    header, rows = lines[:HEADER_LINES], parse_rows(lines[HEADER_LINES:])
    ground = read_ground(header[GROUND_LINE])
    header[GROUND_LINE] = ground_line({depth: months + soil_c(shifts, depth) for depth, months in ground.items()})
    return replace(
        weather,
        text="\n".join([*header, *row_lines(warmer_rows(rows, shifts[rows["month"] - 1])), ""]),
        hourly=warmed_hours(weather.hourly, shifts_k),
        months=weather.months.assign(dry_bulb_c=weather.months["dry_bulb_c"] + shifts),
    )
