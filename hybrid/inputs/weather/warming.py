"""Weather made warmer month by month: the shift of Belcher, Hacker and Powell (2005)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hybrid.inputs.weather.epw import FIELDS, HEADER_LINES, Weather

SKY_RADIATION, MISSING_RADIATION = 12, 9999
KELVIN = 273.15


def warmed_hours(hourly: pd.DataFrame, shifts_k: Sequence[float]) -> pd.DataFrame:
    """`shifts_k` has one value for each month. Relative humidity stays as it was."""
    shift = np.array(shifts_k)[hourly.index.month - 1]
    dry_bulb, dew_point = _shifted(hourly["dry_bulb_c"].to_numpy(), hourly["dew_point_c"].to_numpy(), shift)
    return hourly.assign(dry_bulb_c=dry_bulb, dew_point_c=dew_point)


def warmed(weather: Weather, shifts_k: Sequence[float]) -> Weather:
    """The same, in the EPW's text too. The sky radiates as one that is warmer by as much."""
    lines = weather.text.splitlines()
    rows = pd.DataFrame([line.split(",") for line in lines[HEADER_LINES:]])
    columns = [FIELDS[name][0] for name in ("dry_bulb_c", "dew_point_c")]
    dry_bulb, dew_point, sky = rows[[*columns, SKY_RADIATION]].astype(float).to_numpy().T
    shift = np.array(shifts_k)[rows[1].astype(int) - 1]
    rows[columns[0]], rows[columns[1]] = (each.round(2).astype(str) for each in _shifted(dry_bulb, dew_point, shift))
    stronger = sky * (1 + shift / (dry_bulb + KELVIN)) ** 4
    rows[SKY_RADIATION] = np.where(sky < MISSING_RADIATION, stronger, sky).round(1).astype(str)
    text = "\n".join([*lines[:HEADER_LINES], *map(",".join, rows.fillna("").to_numpy()), ""])
    return replace(weather, text=text, hourly=warmed_hours(weather.hourly, shifts_k))


def _shifted(dry_bulb: np.ndarray, dew_point: np.ndarray, shift: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from pvlib.atmosphere import rh_from_tdew, tdew_from_rh

    warmer_dew_point = tdew_from_rh(dry_bulb + shift, rh_from_tdew(dry_bulb, dew_point))
    return dry_bulb + shift, np.where(shift == 0, dew_point, warmer_dew_point)
