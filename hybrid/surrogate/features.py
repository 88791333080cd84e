"""What the predictor sees of an hour, and of the hours before it."""

import numpy as np
import pandas as pd

from hybrid.inputs.calendar import OPEN_DAYS

GROUPS = ("temperature", "air", "sun", "time", "plant", "gains", "share")
"""A feature is named `group.what`. Tuning gives each group its own length scale."""
LEVEL_GROUPS = ("gains", "share")


def features(hours: pd.DataFrame) -> pd.DataFrame:
    """From consecutive hours of operation and conditions. Trailing means stand in for thermal mass."""

    def trailing(name: str, values: pd.Series, *halflives_h: int) -> dict[str, pd.Series]:
        return {f"{name}_{halflife}h": values.ewm(halflife=halflife).mean() for halflife in halflives_h}

    share, dry_bulb, ghi = hours["hvac_in_use"], hours["dry_bulb_c"], hours["ghi_w_m2"]
    running = (share > 0).astype(float)
    gains = hours["lighting_kwh"] + hours["equipment_kwh"]
    angle = 2 * np.pi * hours["hour"] / 24
    return pd.DataFrame(
        {
            "temperature.now": dry_bulb,
            **trailing("temperature.mean", dry_bulb, 2, 8, 36),
            "air.dew_point": hours["dew_point_c"],
            "air.wind": hours["wind_speed_m_s"],
            "sun.now": ghi,
            "sun.east": hours["sun_east_w_m2"],
            "sun.south": hours["sun_south_w_m2"],
            **trailing("sun.mean", ghi, 3, 18),
            "time.daylight": hours["daylight"],
            "time.sine": np.sin(angle),
            "time.cosine": np.cos(angle),
            "time.working": hours["day_type"].isin(OPEN_DAYS).astype(float),
            "plant.running": running,
            **trailing("plant.mean", running, 1, 6, 24),
            "gains.lighting": hours["lighting_kwh"],
            "gains.equipment": hours["equipment_kwh"],
            **trailing("gains.mean", gains, 3, 24),
            "share.now": share,
            "share.step": share.diff().fillna(0),
            "share.occupancy": hours["occupancy"],
            **trailing("share.mean", share, 3, 24),
        }
    )


def group_numbers(names: pd.Index) -> np.ndarray:
    return np.array([GROUPS.index(name.partition(".")[0]) for name in names])
