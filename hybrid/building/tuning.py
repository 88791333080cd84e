"""Where each physical parameter lies in a model, whatever its systems."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from math import inf

from eppy.bunch_subclass import EpBunch

from hybrid.building.fields import Field, numeric_fields
from hybrid.building.model import Model
from hybrid.building.parameters import BASE_LOADS
from hybrid.core.fuels import FUELS

ELECTRIC_SHARE, UNMETERED_SHARE = "hybrid electric heating share", "hybrid unmetered heating share"
INSULATING_W_MK = 0.1


@dataclass(frozen=True)
class Target:
    """Fields that a parameter multiplies or, if `inverse`, divides."""

    kinds: tuple[str, ...]
    pattern: str
    inverse: bool = False
    most: float = inf
    """The highest value that such a field can have."""
    where: Callable[[EpBunch], bool] = lambda _: True
    envelope: bool = False
    """Only materials of surfaces that face the weather."""


@dataclass(frozen=True)
class Edit:
    """`count` objects of a type had this field changed alike."""

    parameter: str
    kind: str
    field: str
    before: float
    after: float
    count: int
    first: str


def _burns(item: EpBunch) -> bool:
    burned = {resource.lower() for fuel in FUELS.values() if fuel.burned for resource in fuel.resources}
    return "Fuel_Type" not in item.fieldnames or item.Fuel_Type.lower() in ("", *burned)


_COOLERS = ("Coil:Cooling:*", "CoilPerformance:DX:Cooling", "Chiller:Electric*", "Chiller:ConstantCOP")
_HEAT_PUMPS = ("HeatPump:PlantLoop:EIR:", "HeatPump:WaterToWater:EquationFit:")
_VRF = ("AirConditioner:VariableRefrigerantFlow",)
_GLAZING = ("WindowMaterial:SimpleGlazingSystem",)
_PUMPS = ("Pump:VariableSpeed", "Pump:ConstantSpeed", "HeaderedPumps:*")
TARGETS: dict[str, list[Target]] = {
    "infiltration": [
        Target(("ZoneInfiltration:DesignFlowRate",), "^(Design_Flow_Rate|Flow_.*per_|Air_Changes)"),
        Target(("ZoneInfiltration:*",), "^(Effective_Air_Leakage_Area|Flow_Coefficient)"),
        Target(("AirflowNetwork:MultiZone:Surface:*",), "^(Air_Mass_Flow_Coefficient|Effective_Leakage_Area)"),
    ],
    "outdoor_air": [
        Target(("DesignSpecification:OutdoorAir",), "^Outdoor_Air_Flow"),
        Target(("Controller:OutdoorAir",), "^Minimum_Outdoor_Air_Flow_Rate"),
        Target(("ZoneHVAC:*",), "^(Cooling|Heating|No_Load|Maximum)_Outdoor_Air_Flow_Rate"),
        Target(("ZoneVentilation:DesignFlowRate",), "^(Design_Flow_Rate|Flow_.*per_|Air_Changes)"),
    ],
    "cooling_efficiency": [
        Target((*_COOLERS, *(f"{kind}Cooling" for kind in _HEAT_PUMPS)), "COP$|Coefficient_of_Performance"),
        Target(_VRF, "Cooling_COP"),
    ],
    "heating_efficiency": [
        Target(
            ("Coil:Heating:Fuel", "Coil:Heating:Gas:*", "Boiler:*"),
            "(Burner|Thermal|Theoretical)_Efficiency$",
            most=0.99,
            where=_burns,
        )
    ],
    "heat_pump_efficiency": [
        Target(("Coil:Heating:*", *(f"{kind}Heating" for kind in _HEAT_PUMPS)), "COP$|Coefficient_of_Performance"),
        Target(_VRF, "Heating_COP"),
    ],
    "plant_size": [Target(("Sizing:Parameters", "Sizing:Zone"), "(Heating|Cooling)_Sizing_Factor$")],
    "fan_power": [Target(("Fan:*",), "^(Design_)?Pressure_Rise|^Design_Electric_Power|Per_Unit_Flow_Rate$")],
    "pump_power": [Target(_PUMPS, "^Design_(Pump_Head|Power_Consumption|Electric_Power_per)")],
    "envelope_conductance": [
        Target(("Material",), "^Conductivity", where=lambda item: item.Conductivity < INSULATING_W_MK, envelope=True),
        Target(("Material:NoMass",), "^Thermal_Resistance", inverse=True, envelope=True),
    ],
    "window_conductance": [Target(_GLAZING, "^UFactor", most=6.9)],
    "window_solar_gain": [Target(_GLAZING, "^Solar_Heat_Gain", most=0.9)],
    "thermal_mass": [Target(("InternalMass",), "^Surface_Area")],
    "hot_water": [Target(("WaterUse:Equipment", "WaterHeater:*"), "^Peak_(Use_)?Flow_Rate")],
    "exterior_lighting": [Target(("Exterior:Lights",), "^Design_Level")],
}
"""Parameters that are factors on the model's own values."""


def fields_of(model: Model, parameter: str) -> Iterator[tuple[Field, Target]]:
    for target in TARGETS[parameter]:
        layers = _outer_layers(model) if target.envelope else None
        for field in numeric_fields(model, target.kinds, target.pattern):
            if target.where(field.item) and (layers is None or str(field.item.Name).upper() in layers):
                yield field, target


def largest_factor(model: Model, parameter: str) -> float | None:
    """The most that its fields allow; None if the model has none of them."""
    limits = [target.most / (field.number or 1) for field, target in fields_of(model, parameter)]
    return max(1, min(limits)) if limits else None


def heating_share(model: Model, name: str) -> Field | None:
    """`ELECTRIC_SHARE` or `UNMETERED_SHARE`, which a generated model has if its system is not known."""
    schedules = model.objects("Schedule:Constant")
    return next((Field(item, "Hourly_Value") for item in schedules if item.Name == name), None)


def tune(model: Model, values: Mapping[str, float]) -> list[Edit]:
    """Write into the model those of the parameters that are fields of it, and say what changed."""
    changes: dict[tuple[str, str, str, float, float], list[str]] = {}

    def write(parameter: str, field: Field, value: float) -> None:
        if (before := field.number or 0) != value:
            field.set(value)
            changes.setdefault((parameter, field.item.key, field.name, before, value), []).append(
                "" if isinstance(field.item.obj[1], float) else str(field.item.obj[1])
            )

    for name, value in values.items():
        if name in TARGETS and value != 1:
            for field, target in list(fields_of(model, name)):
                own = field.number or 0
                write(name, field, min(own / value if target.inverse else own * value, max(own, target.most)))
        elif name == "electric_heating_share" and (share := heating_share(model, ELECTRIC_SHARE)):
            write(name, share, value)
        elif name == "gas_heating_share" and (share := heating_share(model, UNMETERED_SHARE)):
            write(name, share, 1 - value)
        elif name == "equipment_heat" and value != 1:
            for item in model.objects("ElectricEquipment"):
                lost, *kept = (Field(item, f"Fraction_{part}") for part in ("Lost", "Radiant", "Latent"))
                write(name, lost, 1 - (1 - (lost.number or 0)) * value)
                for field in kept:
                    write(name, field, (field.number or 0) * value)
        elif name in BASE_LOADS and value:
            label, fuel = f"hybrid {name}", _resource(model, BASE_LOADS[name])
            model.add("ScheduleTypeLimits", Name=label)
            model.add("Schedule:Constant", Name=label, Schedule_Type_Limits_Name=label, Hourly_Value=1)
            load = model.add("Exterior:FuelEquipment", Name=label, Fuel_Use_Type=fuel, Schedule_Name=label)
            load.key = "Exterior:FuelEquipment"
            write(name, Field(load, "Design_Level"), 1000 * value)
    return [Edit(*key, len(names), names[0]) for key, names in changes.items()]


def _resource(model: Model, fuel: str) -> str:
    """EnergyPlus's name for a fuel: the one that the model uses already, or else the first that its version knows."""
    choices = next(
        info["key"]
        for info in model.idf.idd_info[model.idf.model.dtls.index("EXTERIOR:FUELEQUIPMENT")]
        if "key" in info
    )
    known = [resource for resource in FUELS[f"{fuel}_kwh"].resources if resource in choices]
    # District plant has no field for its fuel. Its type says it: DistrictHeating:Steam uses DistrictHeatingSteam.
    plant = {item.key.replace(":", "").lower() for item in model.objects("District*")}
    stated = {
        str(value).lower()
        for item in model.objects("*")
        if not item.key.upper().startswith(("FUELFACTORS", "METER:"))
        for name, value in zip(item.objls, item.obj, strict=False)
        if name.endswith(("Fuel_Type", "Fuel_Use_Type"))
    }
    return next((resource for resource in known if resource.lower() in plant | stated), known[0])


def _outer_layers(model: Model) -> set[str]:
    exposed = {
        str(surface.Construction_Name).upper()
        for surface in model.objects("BuildingSurface:Detailed", "Wall:*", "RoofCeiling:*", "Roof", "Floor:Detailed")
        if "Outside_Boundary_Condition" not in surface.fieldnames
        or surface.Outside_Boundary_Condition.lower() == "outdoors"
        if surface.key.lower() not in ("wall:adiabatic", "wall:interzone", "wall:underground")
    }
    constructions = (item for item in model.objects("Construction") if str(item.Name).upper() in exposed)
    return {str(layer).upper() for construction in constructions for layer in construction.obj[2:]}
