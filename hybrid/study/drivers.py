"""The three drivers of a building's energy use, and what scaling them means."""

from collections.abc import Mapping

import pandas as pd

DRIVERS = {"lighting": "lighting_kwh", "equipment": "equipment_kwh", "hvac": "hvac_in_use"}
"""Each driver's column in a table of operation."""


def full_use(installed_kw: Mapping[str, float]) -> dict[str, float]:
    """Each driver's hourly value when all that is installed is in use."""
    return {**installed_kw, "hvac": 1.0}


def rest_of_electricity(energy: pd.DataFrame) -> pd.Series:
    """All but lighting and equipment, which the drivers give exactly."""
    return energy["electricity_kwh"] - energy["lighting_kwh"] - energy["equipment_kwh"]


def scaled(
    usual: pd.DataFrame, factors: Mapping[str, float | pd.Series], installed_kw: Mapping[str, float]
) -> pd.DataFrame:
    """Usual operation with every hour of a driver times one factor, capped at full use."""
    limits = full_use(installed_kw)
    values = {
        DRIVERS[name]: (usual[DRIVERS[name]] * factor).clip(upper=limits[name]) for name, factor in factors.items()
    }
    return replaced(usual, pd.DataFrame(values, index=usual.index))


def replaced(usual: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """Usual operation with these values where there are any. Occupants follow the area in use."""
    operation = values.reindex(index=usual.index, columns=usual.columns).fillna(usual)
    before, after = usual["hvac_in_use"], operation["hvac_in_use"]
    usual_density = usual["occupancy"][before > 0].sum() / (before.sum() or 1)
    density = (usual["occupancy"] / before).where(before > 0, usual_density)
    operation["occupancy"] = (usual["occupancy"] + density * (after - before)).clip(0, 1)
    return operation
