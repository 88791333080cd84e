"""Station readings made into a whole EPW: gaps filled, missing fields supplied, irradiance split."""

import datetime as dt
from pathlib import Path

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError, SettingError
from hybrid.core.notes import Note
from hybrid.inputs.calendar import HOUR, hours_of
from hybrid.inputs.weather import sky
from hybrid.inputs.weather.epw import Epw, lay_on, parse_epw
from hybrid.inputs.weather.station import UNDER_STATION, Station, read_station

LONGEST_INTERPOLATED_H = 6
USUAL_PRESSURE_SWING_PA = 1500
"""Weather alone can keep the pressure this far from the standard atmosphere's for weeks."""
LOCATION = ("latitude", "longitude", "elevation_m")
NEEDED = ("dry_bulb_c", "relative_humidity_pct", "ghi_w_m2", "wind_speed_m_s")
ESTIMATES = {
    "relative_humidity_pct": "each day's lowest temperature was taken as its dew point",
    "ghi_w_m2": "sunshine was estimated from each day's range of temperature",
    "wind_speed_m_s": "a steady 2 m/s was assumed",
}
"""The stand-ins of FAO Irrigation and Drainage Paper 56."""
ROW = (
    "{0.year},{0.month},{0.day},{hour},0,?,{1.dry_bulb_c:.1f},{1.dew_point_c:.1f},{1.relative_humidity_pct:.0f},"
    "{1.pressure_pa:.0f},9999,9999,9999,{1.ghi_w_m2:.0f},{1.dni_w_m2:.0f},{1.dhi_w_m2:.0f},999999,999999,999999,9999,"
    "{1.wind_direction_deg:.0f},{1.wind_speed_m_s:.1f},{1.cloud:.0f},{1.cloud:.0f},9999,99999,9,999999999,999,"
    "0.999,999,99,999,999,99"
)
"""An EPW row. The nines are its codes for "missing"; EnergyPlus works out sky radiation from the cloud."""


def actual_year(path: Path, timezone: str, station: Station, base: Epw | None) -> Epw:
    """With a base, it covers whole calendar years; without, the station's own days."""
    from pvlib.atmosphere import rh_from_tdew
    from pvlib.location import lookup_altitude

    own = station.model_dump(exclude_none=True)
    latitude, longitude, elevation_m = (own.get(name, getattr(base, name, None)) for name in LOCATION)
    measured, notes = read_station(path, timezone, station)
    if latitude is None or longitude is None:
        cause = f"{path}: station readings do not say where the station is."
        raise SettingError(cause, "latitude", "Set latitude and longitude", UNDER_STATION)
    if elevation_m is None:
        elevation_m = float(lookup_altitude(latitude, longitude))
    if "dew_point_c" in measured:
        from_dew_point = rh_from_tdew(measured["dry_bulb_c"], measured.pop("dew_point_c"))
        measured["relative_humidity_pct"] = measured.get("relative_humidity_pct", from_dew_point).fillna(from_dew_point)

    hours = _whole_days(path, measured["dry_bulb_c"], base)
    sun = sky.sun_in(hours, latitude, longitude)
    if "ghi_w_m2" in measured and (lag := _sunshine_lag_h(path, measured["ghi_w_m2"], sun["clear"], station)):
        measured["ghi_w_m2"] = measured["ghi_w_m2"].shift(-lag)
        text = f"its sunshine came an hour {'after' if lag > 0 else 'before'} the sun, and was moved to match it."
        notes.append(Note("weather_lag", text))
    typical = None if base is None else lay_on(base, hours[0].date(), hours[-1].date(), hours.tz, padded=False).hourly
    weather = pd.DataFrame(index=hours)
    for field in NEEDED:
        weather[field] = _complete(path, field, measured, weather, sun, typical, notes)
    pressure = measured.get("pressure_pa", pd.Series(dtype=float)).reindex(hours)
    weather["pressure_pa"] = _pressure_pa(pressure, elevation_m, notes)
    weather["wind_direction_deg"] = 0 if typical is None else typical["wind_direction_deg"]

    offset_h = hours[0].utcoffset() / HOUR
    header = [
        f"LOCATION,Weather station,-,-,Station readings,-,{latitude},{longitude},{offset_h:g},{elevation_m}",
        *(base.header[1:4] if base else ["DESIGN CONDITIONS,0", "TYPICAL/EXTREME PERIODS,0", "GROUND TEMPERATURES,0"]),
        "HOLIDAYS/DAYLIGHT SAVINGS,No,0,0,0",
        "COMMENTS 1,Made by hybrid from station readings",
        "COMMENTS 2,",
        "DATA PERIODS,1,1,Data,Sunday,1/1,12/31",
    ]
    rows = (ROW.format(row.Index, row, hour=row.Index.hour + 1) for row in _derived(weather, sun).itertuples())
    return parse_epw("\n".join([*header, *rows]), path, [note.about(path.name) for note in notes])


def _whole_days(path: Path, dry_bulb: pd.Series, base: Epw | None) -> pd.DatetimeIndex:
    counts = dry_bulb.resample("D").count()
    days = counts.index[counts >= min(12, counts.median())]
    if dry_bulb.count() < 24:
        raise InputError(f"{path}: there is less than a day of readings, or they are not at least 6-hourly.")
    first, last = days[0].date(), days[-1].date()
    if base is not None and len(base.days()) == 366:
        # A UTC year starts on 31 December in the Americas, which does not make it a second year.
        first, last = dt.date((first + dt.timedelta(1)).year, 1, 1), dt.date((last - dt.timedelta(1)).year, 12, 31)
    return hours_of(first, last, dry_bulb.index.tz)


def _sunshine_lag_h(path: Path, ghi: pd.Series, clear: pd.Series, station: Station) -> int:
    """By how many hours the readings of sunshine come after the sun. Raises if the clock must be wrong.

    An hour late is usual, as many stations stamp an hour's sunshine at its end. An hour early is what a file in UTC
    shows in central Europe, where its other readings are early too.
    """
    lag = max(range(-12, 12), key=lambda lag: (ghi.shift(-lag) * clear).sum() - abs(lag) * 1e-9)
    if abs(lag) > 1 or (lag < 0 and station.clock is None):
        when = f"{abs(lag)} h {'after' if lag > 0 else 'before'}"
        raise SettingError(
            f"{path}: sunshine peaks {when} the sun does at this longitude.",
            "clock",
            'Check the longitude (west is negative), or set clock = "utc"',
            UNDER_STATION,
            "If the file keeps another clock, name that, and only the sunshine is moved." if lag == -1 else "",
        )
    return lag


def _pressure_pa(measured: pd.Series, elevation_m: float, notes: list[Note]) -> pd.Series:
    """At the site, for every hour. Airports and weather services mostly give the pressure at sea level."""
    from pvlib.atmosphere import alt2pres

    usual_pa, sea_level_pa, median_pa = alt2pres(elevation_m), alt2pres(0), measured.dropna().quantile()
    if abs(median_pa - usual_pa) > max(abs(median_pa - sea_level_pa), USUAL_PRESSURE_SWING_PA):
        notes.append(
            Note("sea_level_pressure", f"its pressure is that at sea level, and was brought to {elevation_m:g} m.")
        )
        measured = measured * usual_pa / sea_level_pa
    return measured.interpolate(limit=LONGEST_INTERPOLATED_H, limit_area="inside").fillna(usual_pa)


def _complete(
    path: Path,
    field: str,
    measured: pd.DataFrame,
    weather: pd.DataFrame,
    sun: pd.DataFrame,
    typical: pd.DataFrame | None,
    notes: list[Note],
) -> pd.Series:
    """One field for every hour. `weather` has the fields before it."""
    if field not in measured:
        how = ESTIMATES[field] if typical is None else "the typical year's was used"
        notes.append(Note("weather_field_missing", f"it has no {field}, so {how}."))
        return _estimate(field, weather["dry_bulb_c"], sun) if typical is None else typical[field]

    values = measured[field].reindex(weather.index)
    if field == "ghi_w_m2":
        values = values.mask(values.isna() & (sun["clear"] == 0), 0).clip(lower=0)
        # Cloud is interpolated, not sunshine, so that a gap across noon keeps its peak.
        smooth = (values / sun["clear"]).where(sun["clear"] > 50).interpolate(limit_direction="both") * sun["clear"]
    else:
        smooth = values.interpolate(limit_direction="both")
    missing = values.isna()
    length = missing.groupby((~missing).cumsum()).transform("sum")
    ragged = (missing.cummin() | missing[::-1].cummin()) & (length <= 12)
    short = missing & ((length <= LONGEST_INTERPOLATED_H) | ragged)
    if short.any():
        notes.append(Note("weather_interpolated", f"{short.sum()} hours of {field} were interpolated."))
    if (long := missing & ~short).any():
        where = (
            f"{long.sum()} hours of {field}, in gaps of up to {length.max()} hours from {long.idxmax():%Y-%m-%d %H:%M},"
        )
        if typical is None:
            advice = "To fill them from an EPW, set typical_weather"
            raise SettingError(f"{path}: {where} are missing.", "typical_weather", advice, "in study.toml")
        notes.append(Note("weather_filled", f"{where} are from a typical year, which stands in for the real weather."))
        values = values.mask(long, typical[field])
    return values.mask(short, smooth).fillna(0)


def _estimate(field: str, dry_bulb: pd.Series, sun: pd.DataFrame) -> pd.Series:
    from pvlib.atmosphere import rh_from_tdew

    days = dry_bulb.resample("D")
    lowest, highest = days.transform("min"), days.transform("max")
    if field == "relative_humidity_pct":
        return rh_from_tdew(dry_bulb, lowest)
    if field == "ghi_w_m2":
        # Hargreaves' share of the sunshine above the atmosphere, of which a clear sky passes three quarters.
        return sun["clear"] * (0.16 * np.sqrt(highest - lowest) / 0.75).clip(upper=1)
    return pd.Series(2.0, dry_bulb.index)


def _derived(weather: pd.DataFrame, sun: pd.DataFrame) -> pd.DataFrame:
    from pvlib.atmosphere import tdew_from_rh

    humidity, ghi = weather["relative_humidity_pct"].clip(1, 100), weather["ghi_w_m2"]
    return weather.assign(
        relative_humidity_pct=humidity,
        dew_point_c=tdew_from_rh(weather["dry_bulb_c"], humidity),
        cloud=sky.opaque_cloud_tenths(ghi, sun["clear"]),
        **sky.beam_and_diffuse(ghi, sun["zenith"], weather.index.day_of_year.to_numpy()),
    )
