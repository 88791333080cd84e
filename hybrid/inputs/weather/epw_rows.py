"""The hourly rows of an EPW: where each field is, what it can be, and how to change it.

A table of rows has `year`, `month`, `day`, `hour` (0 to 23), the `FIELDS`, and the `rest` of each line after its hour.
"""

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError
from hybrid.core.notes import Note
from hybrid.inputs.calendar import HOUR
from hybrid.inputs.weather import sky


class EpwField(NamedTuple):
    position: int
    low: float
    high: float


FIELDS = {
    "dry_bulb_c": EpwField(6, -90, 70),
    "dew_point_c": EpwField(7, -90, 70),
    "relative_humidity_pct": EpwField(8, 0, 110),
    "pressure_pa": EpwField(9, 31_000, 120_000),
    "sky_w_m2": EpwField(12, 1, 900),
    "ghi_w_m2": EpwField(13, -30, 1600),
    "dni_w_m2": EpwField(14, -30, 1600),
    "dhi_w_m2": EpwField(15, -30, 1600),
    "wind_direction_deg": EpwField(20, 0, 360),
    "wind_speed_m_s": EpwField(21, 0, 90),
    "opaque_cloud_tenths": EpwField(23, 0, 10),
}
"""The format's codes for "missing" (99.9, 999, 9999 and so on) are all outside these ranges."""
SUNSHINE = ["ghi_w_m2", "dni_w_m2", "dhi_w_m2"]
ESSENTIAL = ["dry_bulb_c", "dew_point_c", "relative_humidity_pct", *SUNSHINE, "wind_speed_m_s"]
STAMP_FIELDS = 4
PADDING = "padding"
"""In the field for a row's source, this marks a row that only fills up the year. It is not read as weather."""
KELVIN = 273.15


def completed(
    path: Path, rows: pd.DataFrame, *, latitude: float, longitude: float, utc_offset_h: float, elevation_m: float
) -> tuple[pd.DataFrame, list[Note]]:
    """Work out missing values from the other fields, or refuse the file.

    EnergyPlus would go on with no sunshine, or with the last humidity, pressure or cloud that it saw.
    """
    from pvlib.atmosphere import alt2pres, rh_from_tdew, tdew_from_rh

    read = pd.DataFrame({name: rows[name].where(rows[name].between(*field[1:])) for name, field in FIELDS.items()})
    dry_bulb, humidity = read["dry_bulb_c"], read["relative_humidity_pct"].clip(1, 100)
    full = read.fillna(
        {
            "dew_point_c": tdew_from_rh(dry_bulb, humidity),
            "relative_humidity_pct": rh_from_tdew(dry_bulb, read["dew_point_c"]).clip(upper=100),
            "pressure_pa": read["pressure_pa"].interpolate(limit_direction="both").fillna(alt2pres(elevation_m)),
            "wind_direction_deg": read["wind_direction_deg"].ffill().fillna(0),
        }
    )
    no_sky = read[["sky_w_m2", "opaque_cloud_tenths"]].isna().all(axis=1)
    if no_sky.any() or read[SUNSHINE].isna().any(axis=None):
        # A leap year has every date that a file can have.
        starts = pd.DatetimeIndex(pd.to_datetime(rows[["month", "day", "hour"]].assign(year=2020)))
        sun = sky.sun_in((starts - utc_offset_h * HOUR).tz_localize("UTC"), latitude, longitude).set_axis(rows.index)
        full[SUNSHINE] = _sunshine(read[SUNSHINE], sun, starts.day_of_year.to_numpy())
        full.loc[no_sky, "opaque_cloud_tenths"] = sky.opaque_cloud_tenths(full["ghi_w_m2"], sun["clear"]).round()
    for name in ESSENTIAL:
        if (absent := full[name].isna()).any():
            month, day = rows.loc[absent, ["month", "day"]].iloc[0]
            raise InputError(
                f"{path}: {name} is missing in {absent.sum()} hours, first on day {day} of month {month}. "
                "Fill them in, or use another file."
            )
    derived = full.where(read.isna()).dropna(axis=1, how="all").round(1)
    if derived.empty:
        return rows.assign(**read), []
    counts = ", ".join(f"{count} hours of {name}" for name, count in derived.count().items())
    note = Note("weather_derived", f"{path.name}: missing values were worked out from the rest of the file: {counts}.")
    return rewritten(rows.assign(**read), derived), [note]


def _sunshine(known: pd.DataFrame, sun: pd.DataFrame, day_of_year: np.ndarray) -> pd.DataFrame:
    """Any two of global, beam and diffuse sunshine give the third, and the global alone can be split."""
    known = known.mask(known.isna() & (sun[["clear"]].to_numpy() == 0), 0)
    ghi, dni, dhi = (known[name] for name in SUNSHINE)
    on_ground = np.cos(np.radians(sun["zenith"])).clip(lower=0)
    beam = ((ghi - dhi) / on_ground.where(sun["zenith"] < sky.LOW_SUN_ZENITH_DEG)).clip(0, sky.MOST_BEAM_W_M2)
    third = {"ghi_w_m2": dhi + dni * on_ground, "dni_w_m2": beam, "dhi_w_m2": (ghi - dni * on_ground).clip(lower=0)}
    return known.fillna(third).fillna(sky.beam_and_diffuse(ghi, sun["zenith"], day_of_year))


def rewritten(rows: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """The rows with these values of some `FIELDS`, in their text too. A NaN leaves a value as it is."""
    lines = [rest.split(",") for rest in rows["rest"]]
    for name, column in values.items():
        for cells, value in zip(lines, column.tolist(), strict=True):
            if not pd.isna(value):
                cells[FIELDS[name].position - STAMP_FIELDS] = f"{value:g}"
    return rows.assign(**values.fillna(rows), rest=[",".join(cells) for cells in lines])


def as_padding(rests: pd.Series) -> pd.Series:
    return rests.str.replace(r"^([^,]*),[^,]*", rf"\1,{PADDING}", regex=True)


def warmer_air(weather: pd.DataFrame, shift_k: np.ndarray) -> pd.DataFrame:
    """`dry_bulb_c` and `dew_point_c` after a shift that keeps the relative humidity."""
    from pvlib.atmosphere import rh_from_tdew, tdew_from_rh

    dry_bulb, dew_point = weather["dry_bulb_c"], weather["dew_point_c"]
    warmer_dew_point = tdew_from_rh(dry_bulb + shift_k, rh_from_tdew(dry_bulb, dew_point))
    return pd.DataFrame(
        {"dry_bulb_c": dry_bulb + shift_k, "dew_point_c": warmer_dew_point.mask(shift_k == 0, dew_point)}
    )


def warmer_rows(rows: pd.DataFrame, shift_k: np.ndarray) -> pd.DataFrame:
    """The sky radiates as one that is warmer by as much as the air."""
    radiation = rows["sky_w_m2"].where(rows["sky_w_m2"].between(*FIELDS["sky_w_m2"][1:]))
    stronger = radiation * (1 + shift_k / (rows["dry_bulb_c"] + KELVIN)) ** 4
    return rewritten(rows, warmer_air(rows, shift_k).round(2).assign(sky_w_m2=stronger.round(1)))


def parse_rows(lines: list[str]) -> pd.DataFrame:
    """Raises ValueError if a line is cut short or has a word for a number."""
    stamps = ["year", "month", "day", "hour"]
    columns = dict(enumerate(stamps)) | {field.position: name for name, field in FIELDS.items()}
    rests = [line.split(",", STAMP_FIELDS)[-1] for line in lines]
    if short := [line for line in lines if line.count(",") < max(columns)]:
        raise ValueError(f"the row that begins {short[0][:16]} is cut short")
    rows = pd.read_csv(io.StringIO("\n".join(lines)), header=None, usecols=list(columns), dtype=float)
    rows = rows.rename(columns=columns).astype(dict.fromkeys(stamps, int))
    return rows.assign(hour=rows["hour"] - 1, rest=rests)


def row_lines(rows: pd.DataFrame) -> list[str]:
    stamps = zip(rows["year"], rows["month"], rows["day"], rows["hour"] + 1, rows["rest"], strict=True)
    return [",".join(map(str, stamp)) for stamp in stamps]
