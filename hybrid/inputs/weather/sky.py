"""The sun's place, and what sunshine on the ground says of the sky."""

import numpy as np
import pandas as pd

from hybrid.inputs.calendar import HOUR

OVERCAST_SHARE = 0.25
"""The share of a clear sky's sunshine that an overcast sky passes (Kasten and Czeplak, 1980)."""
HIGH_SUN_W_M2 = 150
"""Under a weaker clear sky than this, sunshine says little of the cloud."""
LOW_SUN_ZENITH_DEG, MOST_BEAM_W_M2 = 85, 1200


def sun_in(hours: pd.DatetimeIndex, latitude: float, longitude: float) -> pd.DataFrame:
    """The sun's `zenith` angle and the `clear` sky's irradiance at the middle of each hour."""
    from pvlib import clearsky, solarposition

    position = solarposition.ephemeris(hours + HOUR / 2, latitude, longitude).set_axis(hours)
    return pd.DataFrame({"zenith": position["zenith"], "clear": clearsky.haurwitz(position["apparent_zenith"])["ghi"]})


def beam_and_diffuse(ghi_w_m2: pd.Series, zenith_deg: pd.Series, day_of_year: np.ndarray) -> pd.DataFrame:
    """`dni_w_m2` and `dhi_w_m2`, by the model of Erbs, Klein and Duffie (1982)."""
    from pvlib.irradiance import erbs

    split = erbs(ghi_w_m2, zenith_deg, day_of_year, max_zenith=LOW_SUN_ZENITH_DEG)
    return pd.DataFrame(
        {"dni_w_m2": np.minimum(split["dni"], MOST_BEAM_W_M2), "dhi_w_m2": split["dhi"]}, ghi_w_m2.index
    )


def opaque_cloud_tenths(ghi_w_m2: pd.Series, clear_w_m2: pd.Series) -> pd.Series:
    """The cover at each hour's end, from which EnergyPlus works out the sky's temperature.

    Opaque cloud shades the ground in proportion to its cover. Nights are interpolated from dusk to dawn.
    """
    shortfall = (1 - ghi_w_m2 / clear_w_m2).where(clear_w_m2 > HIGH_SUN_W_M2)
    cover = (shortfall / (1 - OVERCAST_SHARE)).clip(0, 1).interpolate(limit_direction="both").fillna(0.5)
    return 10 * (cover + cover.shift(-1).fillna(cover)) / 2
