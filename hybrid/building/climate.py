"""Move a reference model to the study's site."""

import pandas as pd

from hybrid.building.model import Model

EXTREME = 0.004
"""ASHRAE's design conditions are those exceeded in this share of a year's hours."""


def size_for(model: Model, weather: pd.DataFrame, elevation_m: float) -> None:
    """Replace the design days and the mains water temperature with ones drawn from hourly weather."""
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
    model.remove("SizingPeriod:*", "Site:WaterMainsTemperature")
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
    model.add(
        "Site:WaterMainsTemperature",
        Calculation_Method="Correlation",
        Annual_Average_Outdoor_Air_Temperature=round(dry_bulb.mean(), 2),
        Maximum_Difference_In_Monthly_Average_Outdoor_Air_Temperatures=round(months.max() - months.min(), 2),
    )
