"""A model's ground and mains water temperatures, moved with the climate. Every array has the twelve months."""

from collections.abc import Callable
from functools import partial

import numpy as np
from eppy.bunch_subclass import EpBunch

from hybrid.building.model import Model
from hybrid.building.shifted_schedule import shifted_schedule
from hybrid.inputs.weather.soil import DEEP_M, SHALLOW_M, soil_c

UNDER_FLOOR, FC_FACTOR = "Site:GroundTemperature:BuildingSurface", "Site:GroundTemperature:FCfactorMethod"
MAINS = "Site:WaterMainsTemperature"
DEFAULT_UNDER_FLOOR_C, DEFAULT_MAINS_C = 18.0, 10.0
"""What EnergyPlus assumes all year for a model that does not say."""
SOIL_RESISTANCE_M2K_W = 2.0
"""From the underside of a floor to the outdoor air: ISO 13370, for sand and a characteristic dimension of 10 m."""
FLOOR_FILM_M2K_W = 0.17
"""The inner surface's resistance to heat that flows down (ISO 6946)."""
MONTHS = slice(1, 13)


def fc_factor_ground_c(air_c: np.ndarray) -> np.ndarray:
    """EnergyPlus's Input Output Reference asks for the air's monthly means, delayed by three months."""
    return np.roll(air_c, 3)


UNDISTURBED: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    FC_FACTOR: fc_factor_ground_c,
    "Site:GroundTemperature:Shallow": partial(soil_c, depth_m=SHALLOW_M),
    "Site:GroundTemperature:Deep": partial(soil_c, depth_m=DEEP_M),
}
"""How each table of monthly temperatures follows the air's."""


def set_undisturbed_ground(model: Model, air_c: np.ndarray) -> None:
    """Replace the tables that the model has with those of this climate."""
    for kind, follow in UNDISTURBED.items():
        for table in model.objects(kind):
            table.obj[MONTHS] = follow(air_c).round(2).tolist()


def shift_undisturbed_ground(model: Model, shift_k: np.ndarray) -> None:
    """Kiva foundations and the finite-difference soil model need nothing here: they read the weather file."""
    for kind, follow in UNDISTURBED.items():
        # Without an FC-factor table EnergyPlus reads the weather file's. The other kinds have constant defaults.
        for table in list(model.objects(kind)) or ([] if kind == FC_FACTOR else [model.add(kind)]):
            default_c = float(table.getfieldidd(table.fieldnames[1])["default"][0])
            table.obj[MONTHS] = (_months(table, default_c) + follow(shift_k)).round(2).tolist()
    for soil in model.objects("Site:GroundTemperature:Undisturbed:*"):
        if getattr(soil, "Average_Soil_Surface_Temperature", "") != "":
            soil.Average_Soil_Surface_Temperature = round(
                float(soil.Average_Soil_Surface_Temperature) + shift_k.mean(), 2
            )


def shift_ground_under_floor(model: Model, air_c: np.ndarray, shift_k: np.ndarray) -> None:
    """The ground under a building is held near the indoor temperature, so it follows only part of a change outdoors.

    Its seasons follow the soil's as far as they already do in `air_c`. Its annual mean follows by as much, or by the
    floor's share of the thermal resistance from indoors to outdoors if that is more.
    """
    table = next(model.objects(UNDER_FLOOR), None) or model.add(UNDER_FLOOR)
    own_c, soil = _months(table, DEFAULT_UNDER_FLOOR_C), soil_c(air_c, SHALLOW_M)
    seasonal_share = float(np.clip(np.cov(own_c, soil)[0, 1] / (soil.var(ddof=1) or 1), 0, 1))
    floor = _floor_resistance_m2k_w(model)
    annual_share = max(seasonal_share, floor / (floor + SOIL_RESISTANCE_M2K_W))
    change_k = annual_share * shift_k.mean() + seasonal_share * soil_c(shift_k - shift_k.mean(), SHALLOW_M)
    table.obj[MONTHS] = (own_c + change_k).round(2).tolist()


def set_mains(model: Model, air_c: np.ndarray) -> None:
    """By the correlation of Burch and Christensen (2007), which EnergyPlus has built in."""
    mains = next(model.objects(MAINS), None) or model.add(MAINS)
    mains.Calculation_Method = "Correlation"
    mains.Annual_Average_Outdoor_Air_Temperature = round(float(air_c.mean()), 2)
    mains.Maximum_Difference_In_Monthly_Average_Outdoor_Air_Temperatures = round(float(np.ptp(air_c)), 2)


def stated_climate(model: Model) -> tuple[float, float] | None:
    """The annual mean and the range of the monthly means, if the model's mains correlation states them."""
    for mains in model.objects(MAINS):
        if mains.Calculation_Method.lower() == "correlation":
            range_k = mains.Maximum_Difference_In_Monthly_Average_Outdoor_Air_Temperatures
            return float(mains.Annual_Average_Outdoor_Air_Temperature or 0), float(range_k or 0)
    return None


def shift_mains(model: Model, air_c: np.ndarray, shift_k: np.ndarray) -> None:
    """However the model gives its cold water: by correlation, by schedule, at each tap, or not at all."""
    mains, mean_k = next(model.objects(MAINS), None), float(shift_k.mean())
    if mains is None:
        schedule = model.add("Schedule:Constant", Name="hybrid mains", Hourly_Value=round(DEFAULT_MAINS_C + mean_k, 2))
        model.add(MAINS, Calculation_Method="Schedule", Temperature_Schedule_Name=schedule.Name)
    elif mains.Calculation_Method.lower() == "schedule":
        mains.Temperature_Schedule_Name = shifted_schedule(model, mains.Temperature_Schedule_Name, mean_k)
    elif stated := stated_climate(model):
        mean_c, range_k = stated
        range_k = max(0, range_k + np.ptp(air_c + shift_k) - np.ptp(air_c))
        set_mains(model, mean_c + mean_k + np.array([-range_k, range_k]) / 2)
    else:
        set_mains(model, air_c + shift_k)
    field = "Cold_Water_Supply_Temperature_Schedule_Name"
    for user in model.objects("WaterUse:*", "WaterHeater:*"):
        if field in user.fieldnames and user[field]:
            user[field] = shifted_schedule(model, user[field], mean_k)


def _months(table: EpBunch, default_c: float) -> np.ndarray:
    values = [*table.obj[MONTHS], *[""] * 12][:12]
    return np.array([default_c if value == "" else float(value) for value in values])


def _floor_resistance_m2k_w(model: Model) -> float:
    """The mean over the constructions that touch the ground, with the air film inside."""
    touching = [*model.objects("Floor:GroundContact", "Wall:Underground")] + [
        surface
        for surface in model.objects("BuildingSurface:Detailed", "Floor:Detailed", "Wall:Detailed")
        if surface.Outside_Boundary_Condition.lower() == "ground"
    ]
    names = {str(surface.Construction_Name).lower() for surface in touching}
    layers = {
        str(each.Name).lower(): float(each.Thickness) / float(each.Conductivity) for each in model.objects("Material")
    }
    for each in model.objects("Material:NoMass", "Material:AirGap"):
        layers[str(each.Name).lower()] = float(each.Thermal_Resistance or 0)
    floors = [
        sum(layers.get(str(layer).lower(), 0) for layer in construction.obj[2:])
        for construction in model.objects("Construction")
        if str(construction.Name).lower() in names
    ]
    return FLOOR_FILM_M2K_W + float(np.mean(floors or [0]))
