"""Thermostats of every kind, as a heating and a cooling set point that can move apart."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from eppy.bunch_subclass import EpBunch

from hybrid.building.model import Model, name_of
from hybrid.building.roles import schedule_key
from hybrid.building.states import Derived

SLOTS = (1, 2, 3, 4)
"""A zone's control names up to four set point objects."""
SINGLE, DUAL = 3, 4
"""The control types of a single set point for both heating and cooling, and of two set points."""
PMV_PER_K = 0.25
"""The rise of Fanger's predicted mean vote with room temperature, for seated people in 1 clo. In ISO 7730, a vote
from -0.5 to 0.5 is 20 to 24 C in winter."""
PMV_LIMIT = 3


@dataclass(frozen=True, kw_only=True)
class ThermostatFamily:
    """The objects and fields of control by temperature or by comfort."""

    control: str
    field_prefix: str
    setpoint_prefix: str
    single_field: str
    dual_fields: tuple[str, str]
    per_k: float

    @property
    def dual(self) -> str:
        return f"{self.setpoint_prefix}DualSetpoint"


TEMPERATURE = ThermostatFamily(
    control="ZoneControl:Thermostat",
    field_prefix="Control_",
    setpoint_prefix="ThermostatSetpoint:",
    single_field="Setpoint_Temperature_Schedule_Name",
    dual_fields=("Heating_Setpoint_Temperature_Schedule_Name", "Cooling_Setpoint_Temperature_Schedule_Name"),
    per_k=1,
)
COMFORT = ThermostatFamily(
    control="ZoneControl:Thermostat:ThermalComfort",
    field_prefix="Thermal_Comfort_Control_",
    setpoint_prefix="ThermostatSetpoint:ThermalComfort:Fanger:",
    single_field="Fanger_Thermal_Comfort_Schedule_Name",
    dual_fields=("Fanger_Thermal_Comfort_Heating_Schedule_Name", "Fanger_Thermal_Comfort_Cooling_Schedule_Name"),
    per_k=PMV_PER_K,
)
FAMILIES = (TEMPERATURE, COMFORT)


def is_comfort(item: EpBunch) -> bool:
    return item.key.upper().startswith(COMFORT.setpoint_prefix.upper())


def setpoint_objects(model: Model) -> dict[tuple[str, str], EpBunch]:
    """By type and name, in capitals."""
    return {(item.key.upper(), name_of(item)): item for item in model.objects("ThermostatSetpoint:*")}


def slots(control: EpBunch, family: ThermostatFamily) -> Iterator[tuple[str, str]]:
    """The fields for the type and the name of each set point object that a zone's control names."""
    for slot in SLOTS:
        if control[f"{family.field_prefix}{slot}_Name"]:
            yield f"{family.field_prefix}{slot}_Object_Type", f"{family.field_prefix}{slot}_Name"


def setpoint_pairs(model: Model) -> Iterator[tuple[str, str, float]]:
    """The names of each heating and cooling schedule that act together, and their units in a kelvin."""
    for family in FAMILIES:
        heating, cooling = family.dual_fields
        yield from ((str(item[heating]), str(item[cooling]), family.per_k) for item in model.objects(family.dual))
    for item in model.objects("ZoneControl:Thermostat:StagedDualSetpoint"):
        yield item.Heating_Temperature_Setpoint_Schedule_Name, item.Cooling_Temperature_Setpoint_Base_Schedule_Name, 1


def split_single_setpoints(model: Model, surveyed: Collection[str]) -> dict[str, Derived]:
    """Turn each `SingleHeatingOrCooling` control into two equal set points, since one cannot be set back both ways.

    Returns the schedules that the model now names and does not have.
    """
    setpoints = setpoint_objects(model)
    keys: dict[Derived, str] = {}

    def derive(function: Any, *names: Any) -> str:
        derived = Derived(function, tuple(schedule_key(str(name)) for name in names))
        return keys.setdefault(derived, f"HYBRID DERIVED {len(keys) + 1}")

    for family in FAMILIES:
        type_field = f"{family.field_prefix}Type_Schedule_Name"
        for control in model.objects(family.control):
            named = {name_of(control, kind): name_of(control, name) for kind, name in slots(control, family)}
            single_kind = f"{family.setpoint_prefix}SingleHeatingOrCooling".upper()
            single = setpoints.get((single_kind, named.pop(single_kind, "")))
            if single is None or schedule_key(str(single[family.single_field])) not in surveyed:
                continue
            dual = setpoints.get((family.dual.upper(), named.get(family.dual.upper(), "")))
            merged = model.add(family.dual, Name=f"hybrid {control.Name}")
            for field in family.dual_fields:
                otherwise = dual[field] if dual else single[family.single_field]
                merged[field] = derive(_single_or, control[type_field], single[family.single_field], otherwise)
            control[type_field] = derive(_as_dual, control[type_field])
            named[family.dual.upper()] = merged.Name
            _name_setpoints(control, family, named)
    if keys:
        _drop_unused_setpoints(model)
    return {key: derived for derived, key in keys.items()}


def _single_or(control_type: Any, single: Any, otherwise: Any) -> np.ndarray:
    return np.where(control_type == SINGLE, single, otherwise)


def _as_dual(control_type: Any) -> np.ndarray:
    return np.where(control_type == SINGLE, DUAL, control_type)


def _name_setpoints(control: EpBunch, family: ThermostatFamily, names_by_type: dict[str, str]) -> None:
    for kind, name in list(slots(control, family)):
        control[kind], control[name] = names_by_type.popitem() if names_by_type else ("", "")
    while control.obj[-1] == "":  # The engine counts the set points by the fields that are written.
        control.obj.pop()


def _drop_unused_setpoints(model: Model) -> None:
    used = {
        (name_of(control, kind), name_of(control, name))
        for family in FAMILIES
        for control in model.objects(family.control)
        for kind, name in slots(control, family)
    }
    for key, item in setpoint_objects(model).items():
        if key not in used:
            model.idf.removeidfobject(item)
