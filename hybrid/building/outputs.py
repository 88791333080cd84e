"""Ask a model for its end uses, and read them from a run."""

from collections.abc import Iterable

import pandas as pd

from hybrid.building.model import Model

JOULES_PER_KWH = 3.6e6
HVAC_USES = ("Heating", "Cooling", "Fans", "Pumps", "HeatRejection", "Humidifier", "HeatRecovery")
END_USES = {
    "electricity_kwh": ["Electricity:Facility"],
    "lighting_kwh": ["InteriorLights:Electricity"],
    "equipment_kwh": ["InteriorEquipment:Electricity"],
    "hvac_kwh": [f"{use}:Electricity" for use in HVAC_USES],
    "gas_kwh": ["NaturalGas:Facility"],
}
DETAIL_METERS = {
    "cooling_kwh": "Cooling:Electricity",
    "electric_heating_kwh": "Heating:Electricity",
    "fans_kwh": "Fans:Electricity",
    "pumps_kwh": "Pumps:Electricity",
    "exterior_lighting_kwh": "ExteriorLights:Electricity",
    "gas_heating_kwh": "Heating:NaturalGas",
}
SPLIT = {
    "electricity_kwh": [
        *("lighting_kwh", "equipment_kwh", "cooling_kwh", "electric_heating_kwh", "fans_kwh", "pumps_kwh"),
        *("other_hvac_kwh", "exterior_lighting_kwh", "other_electricity_kwh"),
    ],
    "lighting_kwh": ["lighting_kwh"],
    "equipment_kwh": ["equipment_kwh"],
    "hvac_kwh": ["cooling_kwh", "electric_heating_kwh", "fans_kwh", "pumps_kwh", "other_hvac_kwh"],
    "gas_kwh": ["gas_heating_kwh", "other_gas_kwh"],
}
"""The columns of `split_uses` that make up each meter."""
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
    """Add the hourly meters behind `END_USES` to whatever the model reports already."""
    for meters in END_USES.values():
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
        for meter in sorted(set(DETAIL_METERS.values()) - set(END_USES["hvac_kwh"])):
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
    """A run's hourly energy as a tidy table. An end use that the model lacks is zero."""
    joules = {
        name: hourly.reindex(columns=[meter.upper() for meter in meters]).sum(axis=1)
        for name, meters in END_USES.items()
    }
    return pd.DataFrame(joules).set_axis(hours) / JOULES_PER_KWH


def split_uses(hourly: pd.DataFrame, hours: pd.DatetimeIndex) -> pd.DataFrame:
    """A detailed run's hourly energy, in parts that do not overlap."""
    meters = end_uses(hourly, hours)
    parts = hourly.reindex(columns=[meter.upper() for meter in DETAIL_METERS.values()], fill_value=0) / JOULES_PER_KWH
    parts = parts.set_axis(list(DETAIL_METERS), axis=1).set_axis(hours).join(meters[["lighting_kwh", "equipment_kwh"]])
    for meter in ("hvac_kwh", "electricity_kwh", "gas_kwh"):
        *named, other = SPLIT[meter]
        parts[other] = meters[meter] - parts[named].sum(axis=1)
    return parts[[*SPLIT["electricity_kwh"], *SPLIT["gas_kwh"]]]


def unmet_hours(hourly: pd.DataFrame) -> dict[str, float]:
    """Of a detailed run: the occupied hours in which some zone missed its heating or its cooling set point."""
    return {mode: float(hourly.filter(like=name.upper()).sum(axis=None)) for mode, name in UNMET.items()}


def end_uses_present(hourly: pd.DataFrame) -> list[str]:
    return [name for name, meters in END_USES.items() if any(meter.upper() in hourly for meter in meters)]
