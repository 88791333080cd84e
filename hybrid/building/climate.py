"""Put a model in another climate: a reference model at the study's site, or any model in a scenario's weather."""

import numpy as np
import pandas as pd

from hybrid.building import ground
from hybrid.building.model import Model
from hybrid.inputs.weather.epw import Epw, Weather
from hybrid.inputs.weather.whole_year import season

EXTREME = 0.004
"""ASHRAE's design conditions are those exceeded in this share of a year's hours."""
TEMPERATE_CLIMATE = (10.0, 15.0)
"""The annual mean and range that a model's ground is taken to suit if it states no climate, as a generated one."""
MID_MONTHS = 30.5 * (np.arange(12) + 0.5)


def relocate(model: Model, epw: Epw) -> None:
    """Give a reference or generated model the site's design days, mains water and ground.

    These belong to the site, so they come from its whole year, whatever the period.
    """
    mean_c, range_k = ground.stated_climate(model) or TEMPERATE_CLIMATE
    # The reference models are all of northern places.
    home_c, site_c = mean_c + range_k / 2 * season(MID_MONTHS, latitude=1), epw.months["dry_bulb_c"].to_numpy()
    ground.shift_ground_under_floor(model, home_c, site_c - home_c)
    ground.set_undisturbed_ground(model, site_c)
    size_for(model, epw.year, epw.elevation_m)


def in_weather(model: Model, weather: Weather, *, usual: Weather) -> Model:
    """The model with its ground and mains water moved by as much as `weather` is warmer than `usual`.

    The model that is passed in is never changed. It is itself the result if the two have the same climate.
    """
    shift = weather.months["dry_bulb_c"] - usual.months["dry_bulb_c"]
    # A month that is real in one and estimated in the other would show only the estimate's error.
    comparable = shift.where(weather.months["estimated"] == usual.months["estimated"])
    air_c, shift_k = usual.months["dry_bulb_c"].to_numpy(), comparable.fillna(comparable.mean()).to_numpy()
    if not shift_k.any():
        return model
    moved = model.copy()
    ground.shift_ground_under_floor(moved, air_c, shift_k)
    ground.shift_undisturbed_ground(moved, shift_k)
    ground.shift_mains(moved, air_c, shift_k)
    return moved


def size_for(model: Model, weather: pd.DataFrame, elevation_m: float) -> None:
    """Replace the design days and the mains water temperature with ones drawn from a year's hourly weather."""
    from pvlib.atmosphere import alt2pres

    dry_bulb, dew_point = weather["dry_bulb_c"], weather["dew_point_c"]
    months = dry_bulb.groupby(weather.index.month).mean()
    days = dry_bulb.resample("D")
    swing = days.max() - days.min()
    cold, hot = dry_bulb.quantile([EXTREME, 1 - EXTREME])
    common = {
        "Day_of_Month": 21,
        "Humidity_Condition_Type": "DewPoint",
        "Barometric_Pressure": round(alt2pres(elevation_m)),
        "Wind_Speed": round(weather["wind_speed_m_s"].mean(), 1),
        "Wind_Direction": 270,
    }
    model.remove("SizingPeriod:*")
    model.add(
        "SizingPeriod:DesignDay",
        Name="hybrid winter design day",
        Month=int(months.idxmin()),
        Day_Type="WinterDesignDay",
        Maximum_DryBulb_Temperature=round(cold, 1),
        Daily_DryBulb_Temperature_Range=0,
        Wetbulb_or_DewPoint_at_Maximum_DryBulb=round(cold, 1),
        Sky_Clearness=0,
        **common,
    )
    model.add(
        "SizingPeriod:DesignDay",
        Name="hybrid summer design day",
        Month=int(months.idxmax()),
        Day_Type="SummerDesignDay",
        Maximum_DryBulb_Temperature=round(hot, 1),
        Daily_DryBulb_Temperature_Range=round(swing[swing.index.month == months.idxmax()].mean(), 1),
        Wetbulb_or_DewPoint_at_Maximum_DryBulb=round(dew_point[dry_bulb >= hot].mean(), 1),
        Sky_Clearness=1,
        **common,
    )
    ground.set_mains(model, months.to_numpy())
