"""Scale what a model's own EMS programs write to an actuator, which EnergyPlus uses in place of a field."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from eppy.bunch_subclass import EpBunch

from hybrid.building import erl
from hybrid.building.model import Model, name_of

PROGRAMS = ("EnergyManagementSystem:Program", "EnergyManagementSystem:Subroutine")
INPUTS = {
    "EnergyManagementSystem:Sensor": erl.SENSOR_VARIABLE,
    "EnergyManagementSystem:InternalVariable": "Internal_Data_Type",
}
NULL = "NULL"
"""Writing it hands control back to the field."""


@dataclass(frozen=True)
class _Assignment:
    program: EpBunch
    position: int
    variable: str
    expression: str

    @property
    def reads(self) -> set[str]:
        return set(re.findall(r"[^\s()+\-*/^<>=&|]+", self.expression))

    @property
    def sets_a_new_value(self) -> bool:
        """Not if it lets go of the variable, or only multiplies what it holds."""
        return not re.fullmatch(rf"{NULL}|{re.escape(self.variable)}\s*\*\s*[\w.]+", self.expression)


@dataclass(frozen=True, kw_only=True)
class Actuators:
    controls: str
    """A pattern for the start of "component type: control type"."""
    inputs: str = "$^"
    """A pattern for the sensors and internal variables whose readings already follow the parameter."""

    def of(self, model: Model) -> list[EpBunch]:
        return [
            item
            for item in model.objects("EnergyManagementSystem:Actuator")
            if re.match(self.controls, f"{item.Actuated_Component_Type}: {item.Actuated_Component_Control_Type}", re.I)
        ]

    def unscalable(self, model: Model) -> list[EpBunch]:
        """Those whose value may be null, or comes from something that is scaled too and would be scaled twice."""
        if not (actuators := self.of(model)):
            return []
        assignments = list(_assignments(model))
        unsafe = {NULL, *(name_of(item) for item in actuators)}
        for kind, field in INPUTS.items():
            unsafe |= {name_of(each) for each in model.objects(kind) if re.search(self.inputs, each[field], re.I)}
        while more := {each.variable for each in assignments if each.reads & unsafe} - unsafe:
            unsafe |= more
        affected = {each.variable for each in assignments if each.sets_a_new_value and each.reads & unsafe}
        return [item for item in actuators if name_of(item) in affected]

    def scalable(self, model: Model) -> list[EpBunch]:
        left_out = {item.Name for item in self.unscalable(model)}
        return [item for item in self.of(model) if item.Name not in left_out]

    def scale(self, model: Model, factor: float) -> list[EpBunch]:
        """Multiply the value in each line that sets one of them. Returns those that were scaled."""
        actuators = self.scalable(model)
        names = {name_of(item) for item in actuators}
        for each in _assignments(model) if names else ():
            if each.variable in names and each.sets_a_new_value:
                each.program.obj[each.position] = f"SET {each.variable} = ({each.expression}) * {factor:.7f}"
        return actuators


def _assignments(model: Model) -> Iterator[_Assignment]:
    for program in model.objects(*PROGRAMS):
        for position, line in enumerate(program.obj):
            if found := re.fullmatch(r"SET\s+([^\s=]+)\s*=\s*(.*)", str(line).strip().upper(), re.DOTALL):
                yield _Assignment(program, position, variable=found[1], expression=found[2])
