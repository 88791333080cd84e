"""The fuels of a model's plant. Generated models are written for gas, and are put on the fuels that are metered."""

from collections.abc import Sequence

from hybrid.building.model import Model
from hybrid.core.fuels import FUELS, Fuel

GAS = FUELS["gas_kwh"]
SPACE_HEATERS = ("Boiler:*", "Coil:Heating:Fuel")
OTHER_HEATERS = {
    "electricity_kwh": (
        *("Coil:Heating:Electric*", "Coil:Heating:DX:*", "Coil:Heating:WaterToAirHeatPump:*", "HeatPump:*"),
        *("ZoneHVAC:Baseboard:Convective:Electric", "ZoneHVAC:Baseboard:RadiantConvective:Electric"),
        *("ZoneHVAC:LowTemperatureRadiant:Electric", "AirConditioner:VariableRefrigerantFlow*"),
    ),
    "district_heat_kwh": ("DistrictHeating*", "ZoneHVAC:IdealLoadsAirSystem"),
}


def heating_fuels(model: Model) -> set[str]:
    """The columns of the fuels that heat its rooms."""
    burned = {str(item.Fuel_Type).lower() or "naturalgas" for item in model.objects(*SPACE_HEATERS)}
    found = {column for column, fuel in FUELS.items() if burned & set(map(str.lower, fuel.resources))}
    return found | {column for column, kinds in OTHER_HEATERS.items() if any(model.objects(*kinds))}


def use_district_plant(model: Model, fuels: Sequence[Fuel]) -> None:
    """Before the HVAC templates are expanded: a district network takes the place of the boiler or the chiller."""
    for fuel in (fuel for fuel in fuels if not fuel.burned):
        if fuel.serves == "heating":
            for boiler in model.objects("HVACTemplate:Plant:Boiler"):
                boiler.Boiler_Type = "DistrictHotWater"
        else:
            for chiller in model.objects("HVACTemplate:Plant:Chiller"):
                chiller.Chiller_Type = "DistrictChilledWater"


def burn_metered_fuels(model: Model, fuels: Sequence[Fuel]) -> None:
    """Of two heating fuels, gas heats the water and the other heats the rooms, as is usual where both are bought."""
    heating = [fuel for fuel in fuels if fuel.serves == "heating"] or [GAS]
    for_water, for_rooms = heating[0], next((fuel for fuel in reversed(heating) if fuel.burned), GAS)
    for item in model.objects(*SPACE_HEATERS):
        item.Fuel_Type = for_rooms.resources[0]
    for tank in model.objects("WaterHeater:Mixed"):
        if tank.Heater_Fuel_Type == GAS.resources[0]:
            for name in ("Heater_Fuel_Type", "Off_Cycle_Parasitic_Fuel_Type", "On_Cycle_Parasitic_Fuel_Type"):
                tank[name] = for_water.resources[0]
            if not for_water.burned:
                tank.Heater_Thermal_Efficiency = 1
