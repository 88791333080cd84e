"""What each schedule does in a model, found from the fields that use it and never from its name."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from hashlib import sha256

from eppy.bunch_subclass import EpBunch

from hybrid.building.model import Model, name_of

SURVEY_FORMAT = 2
LOADS = ("lighting", "equipment", "occupancy")
THERMOSTATS = ("heating", "cooling")
VARIABLE_EQUIPMENT = "variable equipment"
"""It is on the equipment meter, but its power also depends on a temperature."""


@dataclass(frozen=True)
class Claim:
    """The schedule fields of some objects that have one role."""

    role: str
    kinds: tuple[str, ...]
    prefixes: tuple[str, ...]
    """Of the fields' names. "" stands for every schedule field."""
    where: Callable[[EpBunch], bool] = lambda _: True
    since: int = 1
    """The first format of survey that covers them. A model with an older survey was calibrated without the claim."""


def _has(field: str, *values: str) -> Callable[[EpBunch], bool]:
    return lambda item: name_of(item, field) in values


def _thermostats(role: str) -> tuple[Claim, ...]:
    mode = role.title()
    plain = (f"ThermostatSetpoint:Single{mode}", "ThermostatSetpoint:DualSetpoint", "ZoneControl:Thermostat:Staged*")
    comfort = tuple(f"ThermostatSetpoint:ThermalComfort:Fanger:{kind}" for kind in (f"Single{mode}", "DualSetpoint"))
    radiant = ("ZoneHVAC:LowTemperatureRadiant:*", "ZoneHVAC:HighTemperatureRadiant", "ZoneHVAC:CoolingPanel:*")
    radiant_fields = ("Setpoint_Temperature", "Control_Temperature", "High_Control", "Low_Control")
    return (
        Claim(role, plain, ("Setpoint_Temperature", f"{mode}_")),
        Claim(role, comfort, ("Fanger_Thermal_Comfort_Schedule", f"Fanger_Thermal_Comfort_{mode}"), since=2),
        Claim(role, radiant, tuple(f"{mode}_{field}" for field in radiant_fields), since=2),
    )


_UNIT_VENTILATORS = ("ZoneHVAC:UnitVentilator", "ZoneHVAC:VentilatedSlab")
CLAIMS = (
    Claim("lighting", ("Lights",), ("Schedule_Name",)),
    Claim("equipment", ("ElectricEquipment",), ("Schedule_Name",)),
    Claim("equipment", ("OtherEquipment",), ("Schedule_Name",), where=_has("Fuel_Type", "ELECTRICITY"), since=2),
    Claim(
        VARIABLE_EQUIPMENT,
        ("ElectricEquipment:ITE:AirCooled", "ZoneBaseboard:OutdoorTemperatureControlled"),
        ("Schedule_Name", "Design_Power_Input_Schedule"),
        since=2,
    ),
    Claim("sizing", ("Daylighting:Controls",), ("Availability_Schedule",), since=2),
    Claim("occupancy", ("People",), ("Number_of_People",)),
    *_thermostats("heating"),
    *_thermostats("cooling"),
    Claim(
        "single set point",
        (
            "ThermostatSetpoint:SingleHeatingOrCooling",
            "ThermostatSetpoint:ThermalComfort:Fanger:SingleHeatingOrCooling",
        ),
        ("",),
        since=2,
    ),
    Claim(
        "ventilation",
        ("Controller:OutdoorAir", "ZoneHVAC:FourPipeFanCoil", "ZoneHVAC:UnitVentilator"),
        ("Minimum_Outdoor_Air", "Outdoor_Air_Schedule"),
    ),
    Claim(
        "ventilation",
        ("Controller:OutdoorAir",),
        ("Minimum_Fraction_of_Outdoor_Air",),
        where=lambda item: bool(item.Minimum_Fraction_of_Outdoor_Air_Schedule_Name),
        since=2,
    ),
    Claim(
        "ventilation",
        ("DesignSpecification:OutdoorAir", "ZoneHVAC:OutdoorAirUnit", "ZoneHVAC:VentilatedSlab"),
        ("Minimum_Outdoor_Air", "Outdoor_Air_Schedule", "Exhaust_Air_Schedule"),
        since=2,
    ),
    Claim(
        "ventilation",
        _UNIT_VENTILATORS,
        ("Maximum_Outdoor_Air",),
        where=_has("Outdoor_Air_Control_Type", "FIXEDAMOUNT"),
        since=2,
    ),
    Claim(
        "ventilation",
        ("ZoneVentilation:DesignFlowRate",),
        ("Schedule_Name",),
        where=_has("Ventilation_Type", "INTAKE", "EXHAUST", "BALANCED"),
        since=2,
    ),
    Claim(
        "ventilation",
        ("Fan:ZoneExhaust", "ZoneHVAC:ExhaustControl"),
        ("Flow_Fraction", "Exhaust_Flow_Fraction"),
        where=lambda item: not item.Minimum_Zone_Temperature_Limit_Schedule_Name,  # Those are for cooling.
        since=2,
    ),
    Claim(
        "fan",
        ("Fan:ConstantVolume", "Fan:VariableVolume", "Fan:SystemModel", "AvailabilityManager:NightCycle"),
        ("Availability_Schedule", "Fan_Schedule"),
    ),
    Claim(
        "plant",
        (
            *("Fan:*", "ZoneHVAC:*", "AirLoopHVAC:*", "AirTerminal:*", "AirConditioner:*", "Coil*"),
            *("AvailabilityManager:*", "Controller:*", "HeatExchanger:*", "Humidifier:*", "Pump:*"),
            *("HeaderedPumps:*", "PlantEquipmentOperationSchemes", "ZoneControl:Thermostat"),
        ),
        ("",),
    ),
    Claim(
        "plant",
        (
            *("ZoneControl:Thermostat:ThermalComfort", "ZoneControl:Humidistat", "EvaporativeCooler:*"),
            *("CondenserEquipmentOperationSchemes", "Dehumidifier:*"),
        ),
        ("",),
        since=2,
    ),
    Claim("fresh air", ("ZoneVentilation:*",), ("Schedule_Name",)),
    Claim("fresh air", ("ZoneVentilation:*",), ("Opening_Area_Fraction",), since=2),
    Claim("airflow", ("ZoneInfiltration:*", "ZoneMixing"), ("Schedule_Name",)),
    Claim(
        "use",
        ("WaterUse:Equipment", "WaterHeater:*", "GasEquipment", "OtherEquipment", "Exterior:FuelEquipment"),
        ("Schedule_Name", "Flow_Rate_Fraction", "Use_Flow_Rate_Fraction"),
    ),
    Claim("use", ("HotWaterEquipment", "SteamEquipment"), ("Schedule_Name",), since=2),
)
"""The first that claims a field has it."""


@dataclass(frozen=True)
class Use:
    """One field that names a schedule. `schedule` is its `schedule_key`, and empty for a blank field."""

    role: str
    item: EpBunch
    field: str
    schedule: str

    @property
    def is_availability(self) -> bool:
        """Whether the field switches plant on with any value above zero."""
        if self.item.key.upper() in ("AVAILABILITYMANAGER:SCHEDULED", "AVAILABILITYMANAGER:SCHEDULEDON"):
            return True
        return bool(
            re.search(r"Availability|^Fan_Schedule|^Control_Scheme|^(Thermal_Comfort_)?Control_Type", self.field)
        )

    @property
    def switches_whole_unit(self) -> bool:
        """Whether it switches its object as a whole, and not just that object's heating or its cooling."""
        return self.is_availability and not self.field.startswith(("Heating", "Cooling"))

    @property
    def is_sensor(self) -> bool:
        return self.item.key.upper() == "ENERGYMANAGEMENTSYSTEM:SENSOR"


def schedule_key(name: str) -> str:
    """A name that EnergyPlus reports back unchanged. It garbles accents, and reads some signs as patterns."""
    plain = re.fullmatch(r"[\w -]*", name, re.ASCII)
    return name.upper() if plain else "HYBRID " + sha256(name.upper().encode()).hexdigest()[:16].upper()


def schedule_uses(model: Model, survey_format: int = SURVEY_FORMAT) -> Iterator[Use]:
    claimed = set()
    for claim in (claim for claim in CLAIMS if claim.since <= survey_format):
        for item in filter(claim.where, model.objects(*claim.kinds)):
            for name, info in zip(item.objls, item.objidd, strict=False):
                is_schedule = "ScheduleNames" in info.get("object-list", ())
                if is_schedule and name.startswith(claim.prefixes) and (id(item), name) not in claimed:
                    claimed.add((id(item), name))
                    yield Use(claim.role, item, name, schedule_key(str(item[name])))
