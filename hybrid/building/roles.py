"""What each schedule does in a model, found from the fields that use it and never from its name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256

from eppy.bunch_subclass import EpBunch

from hybrid.building.model import Model

LOADS = {"lighting": "Lights", "equipment": "ElectricEquipment", "occupancy": "People"}

# The first role that claims a field has it. "" stands for every schedule field of those objects.
ROLES: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "lighting": (("Lights",), ("Schedule_Name",)),
    "equipment": (("ElectricEquipment",), ("Schedule_Name",)),
    "occupancy": (("People",), ("Number_of_People",)),
    "heating": (
        ("ThermostatSetpoint:SingleHeating", "ThermostatSetpoint:DualSetpoint", "ZoneControl:Thermostat:Staged*"),
        ("Setpoint_Temperature", "Heating_"),
    ),
    "cooling": (
        ("ThermostatSetpoint:SingleCooling", "ThermostatSetpoint:DualSetpoint", "ZoneControl:Thermostat:Staged*"),
        ("Setpoint_Temperature", "Cooling_"),
    ),
    "ventilation": (
        ("Controller:OutdoorAir", "ZoneHVAC:FourPipeFanCoil", "ZoneHVAC:UnitVentilator"),
        ("Minimum_Outdoor_Air", "Outdoor_Air_Schedule"),
    ),
    "fan": (
        ("Fan:ConstantVolume", "Fan:VariableVolume", "Fan:SystemModel", "AvailabilityManager:NightCycle"),
        ("Availability_Schedule", "Fan_Schedule"),
    ),
    "plant": (
        (
            *("Fan:*", "ZoneHVAC:*", "AirLoopHVAC:*", "AirTerminal:*", "AirConditioner:*", "Coil*"),
            *("AvailabilityManager:*", "Controller:*", "HeatExchanger:*", "Humidifier:*", "Pump:*"),
            *("HeaderedPumps:*", "PlantEquipmentOperationSchemes", "ZoneControl:Thermostat"),
        ),
        ("",),
    ),
    "fresh air": (("ZoneVentilation:*",), ("Schedule_Name",)),
    "airflow": (("ZoneInfiltration:*", "ZoneMixing"), ("Schedule_Name",)),
    "use": (
        ("WaterUse:Equipment", "WaterHeater:*", "GasEquipment", "OtherEquipment", "Exterior:FuelEquipment"),
        ("Schedule_Name", "Flow_Rate_Fraction", "Use_Flow_Rate_Fraction"),
    ),
}


@dataclass(frozen=True)
class Use:
    """One field that names a schedule. `schedule` is its `schedule_key`, and empty for a blank field."""

    role: str
    item: EpBunch
    field: str
    schedule: str


def schedule_key(name: str) -> str:
    """A name that EnergyPlus reports back unchanged. It garbles accents, and reads some signs as patterns."""
    plain = re.fullmatch(r"[\w -]*", name, re.ASCII)
    return name.upper() if plain else "HYBRID " + sha256(name.upper().encode()).hexdigest()[:16].upper()


def schedule_uses(model: Model) -> Iterator[Use]:
    claimed = set()
    for role, (kinds, prefixes) in ROLES.items():
        for item in model.objects(*kinds):
            for name, info in zip(item.objls, item.objidd, strict=False):
                is_schedule = "ScheduleNames" in info.get("object-list", ())
                if is_schedule and name.startswith(prefixes) and (id(item), name) not in claimed:
                    claimed.add((id(item), name))
                    yield Use(role, item, name, schedule_key(str(item[name])))
