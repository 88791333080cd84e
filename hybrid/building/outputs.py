"""Ask a model for its end uses, and read them from a run."""

from collections.abc import Iterable

import pandas as pd

from hybrid.building.model import Model
from hybrid.core.columns import ALWAYS, ENERGY, GENERATION, with_grid
from hybrid.core.fuels import FUELS, THERMAL_FUELS

JOULES_PER_KWH = 3.6e6
HVAC_USES = ("Heating", "Cooling", "Fans", "Pumps", "HeatRejection", "Humidifier", "HeatRecovery")
METERS = {
    "electricity_kwh": ["Electricity:Facility"],
    "lighting_kwh": ["InteriorLights:Electricity"],
    "equipment_kwh": ["InteriorEquipment:Electricity"],
    "hvac_kwh": [f"{use}:Electricity" for use in HVAC_USES],
    **{column: [f"{name}:Facility" for name in fuel.resources] for column, fuel in THERMAL_FUELS.items()},
    GENERATION: ["ElectricityProduced:Facility"],
}
"""EnergyPlus's meters behind each column of an energy table."""
PLANT_USES = {column: f"{fuel.name}_{fuel.serves}_kwh" for column, fuel in THERMAL_FUELS.items()}
"""For each fuel but electricity, the end use that is its space heating or cooling."""
DETAIL_METERS = {
    "cooling_kwh": ["Cooling:Electricity"],
    "electric_heating_kwh": ["Heating:Electricity"],
    "fans_kwh": ["Fans:Electricity"],
    "pumps_kwh": ["Pumps:Electricity"],
    "exterior_lighting_kwh": ["ExteriorLights:Electricity"],
    **{
        PLANT_USES[column]: [f"{fuel.serves.title()}:{name}" for name in fuel.resources]
        for column, fuel in THERMAL_FUELS.items()
    },
}
SPLIT = {
    "electricity_kwh": [
        *("lighting_kwh", "equipment_kwh", "cooling_kwh", "electric_heating_kwh", "fans_kwh", "pumps_kwh"),
        *("other_hvac_kwh", "exterior_lighting_kwh", "other_electricity_kwh"),
    ],
    "lighting_kwh": ["lighting_kwh"],
    "equipment_kwh": ["equipment_kwh"],
    "hvac_kwh": ["cooling_kwh", "electric_heating_kwh", "fans_kwh", "pumps_kwh", "other_hvac_kwh"],
    **{column: [PLANT_USES[column], f"other_{column}"] for column in THERMAL_FUELS},
}
"""The columns of `split_uses` that make up each meter. The last of each list is what the others leave."""
UNMET = {mode: f"Facility {mode.title()} Setpoint Not Met While Occupied Time" for mode in ("heating", "cooling")}
REPORTS = (
    "Output:Variable*",
    "Output:Meter*",
    "Output:Table:*",
    "Output:Surfaces:*",
    "Output:Schedules",
    "Output:Constructions",
    "Output:EnergyManagementSystem",
    "Output:DaylightFactors",
    "Output:IlluminanceMap",
    "Output:JSON",
    "Output:SQLite",
    "Output:DebuggingData",
    "Output:EnvironmentalImpactFactors",
    "OutputControl:Table:Style",
    "OutputControl:Files",
    "UtilityCost:*",
    "LifeCycleCost:*",
)
COMFORT_USERS = (
    "ZoneControl:Thermostat:ThermalComfort",
    "ZoneControl:Thermostat:OperativeTemperature",
    "AirflowNetwork:*",
    "AvailabilityManager:HybridVentilation",
    "PythonPlugin:*",
    "ExternalInterface*",
)
"""Controls that may act on the people's comfort."""


def request_end_uses(model: Model) -> None:
    """Add the hourly meters behind `METERS` to whatever the model reports already."""
    for meters in METERS.values():
        for meter in meters:
            model.add("Output:Meter", Key_Name=meter, Reporting_Frequency="Hourly")


def report_only(model: Model, schedules: Iterable[str] = (), *, detailed: bool = False) -> None:
    """Replace the model's reports with the end uses and these schedules' values. Energy is unaffected.

    `detailed` adds what `split_uses` and `unmet_hours` read.
    """
    model.remove(*REPORTS)
    _drop_comfort_models(model)
    request_end_uses(model)
    if detailed:
        for meter in sorted({each for own in DETAIL_METERS.values() for each in own} - set(METERS["hvac_kwh"])):
            model.add("Output:Meter", Key_Name=meter, Reporting_Frequency="Hourly")
        for name in UNMET.values():
            model.add("Output:Variable", Key_Value="*", Variable_Name=name, Reporting_Frequency="Hourly")
    for name in schedules:
        model.add("Output:Variable", Key_Value=name, Variable_Name="Schedule Value", Reporting_Frequency="Hourly")
    files = model.add("OutputControl:Files")
    for name in files.fieldnames[1:]:
        files[name] = "Yes" if name in ("Output_ESO", "Output_EIO") else "No"


def _drop_comfort_models(model: Model) -> None:
    """Unless a control reads them, they are worked out at every step for reports alone."""
    sensed = " ".join(str(item.obj[3:]) for item in model.objects("EnergyManagementSystem:Sensor")).lower()
    if not any(model.objects(*COMFORT_USERS)) and "comfort" not in sensed:
        for people in model.objects("People"):
            del people.obj[people.objls.index("Work_Efficiency_Schedule_Name") :]


def end_uses(hourly: pd.DataFrame, hours: pd.DatetimeIndex) -> pd.DataFrame:
    """A run's hourly energy, as `core.columns` describes it."""
    kwh = _summed(hourly, hours, METERS)
    energy = kwh[[name for name in ENERGY if name in ALWAYS or kwh[name].any()]]
    return with_grid(energy, kwh[GENERATION] if kwh[GENERATION].any() else None)


def split_uses(hourly: pd.DataFrame, hours: pd.DatetimeIndex) -> pd.DataFrame:
    """A detailed run's hourly energy, in end uses that do not overlap: those of every fuel that the model can use."""
    meters = _summed(hourly, hours, METERS)
    fuels = [name for name in FUELS if name in ALWAYS or name in meters_present(hourly)]
    uses = _summed(hourly, hours, DETAIL_METERS).join(meters[["lighting_kwh", "equipment_kwh"]])
    for meter in ("hvac_kwh", *fuels):
        *named, other = SPLIT[meter]
        uses[other] = meters[meter] - uses[named].sum(axis=1)
    return uses[[use for fuel in fuels for use in SPLIT[fuel]]]


def _summed(hourly: pd.DataFrame, hours: pd.DatetimeIndex, meters: dict[str, list[str]]) -> pd.DataFrame:
    """In kWh. A meter that the model lacks is zero."""
    joules = {
        name: hourly[[each.upper() for each in own if each.upper() in hourly]].to_numpy(float).sum(axis=1)
        for name, own in meters.items()
    }
    return pd.DataFrame(joules, hours) / JOULES_PER_KWH


def unmet_hours(hourly: pd.DataFrame) -> dict[str, float]:
    """Of a detailed run: the occupied hours in which some zone missed its heating or its cooling set point."""
    return {mode: float(hourly.filter(like=name.upper()).sum(axis=None)) for mode, name in UNMET.items()}


def meters_present(hourly: pd.DataFrame) -> list[str]:
    return [name for name, meters in METERS.items() if any(meter.upper() in hourly for meter in meters)]
