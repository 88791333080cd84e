"""A study's weather from EPW or station files, and the typical year to compare it with."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError
from hybrid.inputs import references
from hybrid.inputs.text import read_bytes
from hybrid.inputs.weather.actual_year import actual_year
from hybrid.inputs.weather.epw import Epw, read_epw
from hybrid.inputs.weather.station import Station
from hybrid.inputs.weather.whole_year import DATES

NEAR_KM = 100
DEGREE_DAY_BASE_C = 18


def is_epw(path: Path) -> bool:
    return path.suffix.lower() == ".epw" or read_bytes(path, 12).upper().lstrip(b"\xef\xbb\xbf").startswith(
        b"LOCATION,"
    )


def read_weather(paths: Sequence[Path], timezone: str, station: Station, base: Epw | None) -> Epw:
    """One file, or several for one place, such as an EPW for each year."""
    first, *others = (read_epw(path) if is_epw(path) else actual_year(path, timezone, station, base) for path in paths)
    for other in others:
        if other.utc_offset_h != first.utc_offset_h:
            raise InputError(f"{other.path}: its time zone is not that of {first.path}. Use files of one place.")
        rows = pd.concat([first.rows, other.rows], ignore_index=True)
        first = replace(first, rows=rows, typical=first.typical or other.typical, notes=first.notes + other.notes)
    whole = len(first.days()) == len(DATES)
    return first if whole else replace(first, typical_year=base or nearby_typical_year(first))


def nearby_typical_year(epw: Epw) -> Epw | None:
    """The nearest of the engine's typical years, if it is near enough to stand for the same climate."""

    def km(path: Path) -> float:
        latitude, longitude = map(float, read_bytes(path, 200).split(b",")[6:8])
        return 111 * np.hypot(latitude - epw.latitude, (longitude - epw.longitude) * np.cos(np.radians(latitude)))

    nearest = min(references.TYPICAL_YEARS, key=km)
    return read_epw(nearest) if km(nearest) <= NEAR_KM else None


def by_month(hourly: pd.DataFrame) -> pd.DataFrame:
    days = hourly["dry_bulb_c"].resample("D").mean() - DEGREE_DAY_BASE_C
    return pd.DataFrame(
        {
            "dry_bulb_c": hourly["dry_bulb_c"].resample("MS").mean(),
            "heating_degree_days": (-days).clip(lower=0).resample("MS").sum(),
            "cooling_degree_days": days.clip(lower=0).resample("MS").sum(),
            "sun_kwh_m2": hourly["ghi_w_m2"].resample("MS").sum() / 1000,
        }
    )
