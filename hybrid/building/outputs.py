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


def request_end_uses(model: Model) -> None:
    """Add the hourly meters behind `END_USES` to whatever the model reports already."""
    for meters in END_USES.values():
        for meter in meters:
            model.add("Output:Meter", Key_Name=meter, Reporting_Frequency="Hourly")


def report_only(model: Model, schedules: Iterable[str] = ()) -> None:
    """Replace the model's reports with the end uses and these schedules' values. Energy is unaffected."""
    model.remove(*REPORTS)
    request_end_uses(model)
    for name in schedules:
        model.add("Output:Variable", Key_Value=name, Variable_Name="Schedule Value", Reporting_Frequency="Hourly")
    files = model.add("OutputControl:Files")
    for name in files.fieldnames[1:]:
        files[name] = "Yes" if name in ("Output_ESO", "Output_EIO") else "No"


def end_uses(hourly: pd.DataFrame, hours: pd.DatetimeIndex) -> pd.DataFrame:
    """A run's hourly energy as a tidy table. An end use that the model lacks is zero."""
    joules = {
        name: hourly.reindex(columns=[meter.upper() for meter in meters]).sum(axis=1)
        for name, meters in END_USES.items()
    }
    return pd.DataFrame(joules).set_axis(hours) / JOULES_PER_KWH


def end_uses_present(hourly: pd.DataFrame) -> list[str]:
    return [name for name, meters in END_USES.items() if any(meter.upper() in hourly for meter in meters)]
