"""A model's own EMS programs, where they would override the operation."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping

from eppy.bunch_subclass import EpBunch

from hybrid.building import erl
from hybrid.building.model import Model, name_of
from hybrid.building.roles import Use, schedule_key
from hybrid.building.schedules import actuator_name

CLOCK = re.compile(r"\b(Hour|Minute|CurrentTime|DayOfWeek|Holiday)\b", re.IGNORECASE)
"""The built-in variables by which a program keeps a timetable of its own."""
LOAD_TYPES = ("LIGHTS", "ELECTRICEQUIPMENT", "PEOPLE")
OUTDOOR_AIR_FLOWS = {
    ("OUTDOOR AIR CONTROLLER", "AIR MASS FLOW RATE"),
    ("IDEAL LOADS AIR SYSTEM", "OUTDOOR AIR MASS FLOW RATE"),
}
SETPOINT_TYPE = "Zone Temperature Control"
SETPOINT_ROLES = {"HEATING SETPOINT": "heating", "COOLING SETPOINT": "cooling"}


def actuated_schedules(model: Model) -> dict[str, str]:
    """By key, the names of the schedules that a program may override."""
    actuators = (item for item, kind, _ in _actuators(model) if kind.startswith("SCHEDULE:"))
    return {schedule_key(name): name for name in (str(item.Actuated_Component_Unique_Name) for item in actuators)}


def actuated_setpoints(model: Model) -> Iterator[tuple[EpBunch, str, str]]:
    """Each actuator on a zone's set point, with that zone and the set point's role."""
    for item, kind, control in _actuators(model):
        if kind == SETPOINT_TYPE.upper() and control in SETPOINT_ROLES:
            yield item, name_of(item, "Actuated_Component_Unique_Name"), SETPOINT_ROLES[control]


def setpoint_key(zone: str, role: str) -> str:
    """Where a survey has the set point that a program gave to a zone."""
    return schedule_key(f"hybrid {zone} {role} set point")


def take_over_setpoints(model: Model, surveyed: Collection[str]) -> dict[str, list[Use]]:
    """Set each actuated set point from a schedule, which starts as what the program did. Returns the uses, by zone."""
    uses: dict[str, list[Use]] = {}
    for actuator, zone, role in actuated_setpoints(model):
        if (key := setpoint_key(zone, role)) in surveyed:
            _disconnect(model, actuator)
            own = erl.add_actuator(model, zone, kind=SETPOINT_TYPE, control=f"{role.title()} Setpoint")
            sensor = erl.add_sensor(model, key, "Schedule Value")
            erl.add_program(model, [f"SET {own.Name} = {sensor.Name}"])
            uses.setdefault(zone, []).append(Use(role, sensor, erl.SENSOR_KEY, key))
    return uses


def release_loads(model: Model, loads: Collection[Use]) -> None:
    """Stop the programs that change lighting, equipment or people: the readings include their effect."""
    others = [name_of(use.item) for use in loads if use.item.key.upper() not in LOAD_TYPES]
    for item, kind, _ in _actuators(model):
        # The engine names the parts of a load on a zone list "ZONE LOAD".
        is_other = name_of(item, "Actuated_Component_Unique_Name").endswith(tuple(others))
        if kind in LOAD_TYPES or (kind in ("OTHEREQUIPMENT", "BASEBOARD") and is_other):
            _disconnect(model, item)


def release_timetables(model: Model) -> None:
    """Stop the programs that switch an air loop by the clock. Those that answer only to conditions go on."""
    for item, kind, control in _actuators(model):
        if (kind, control) == ("AIRLOOPHVAC", "AVAILABILITY STATUS"):
            lines = [line for program in _programs_setting(model, item) for line in erl.lines_of(program)]
            if any(map(CLOCK.search, lines)):
                _disconnect(model, item)


def scale_outdoor_air(model: Model, served: Callable[[], str]) -> None:
    """Multiply each outdoor air flow that a program sets by the schedule that `served` names."""
    for item, kind, control in _actuators(model):
        if (kind, control) in OUTDOOR_AIR_FLOWS:
            share = erl.add_sensor(model, served(), "Schedule Value").Name
            for program in _programs_setting(model, item):
                lines = []
                for line in erl.lines_of(program):
                    lines.append(line)
                    if _sets(line, item) and not line.upper().endswith("NULL"):
                        lines.append(f"SET {item.Name} = {item.Name} * {share}")
                erl.set_lines(program, lines)


def follow_schedules(model: Model, replacements: Mapping[str, str]) -> None:
    """Make the programs that read a schedule read the one that has replaced it."""
    for sensor in model.objects(f"{erl.EMS}Sensor"):
        key = schedule_key(str(sensor[erl.SENSOR_KEY]))
        if name_of(sensor, erl.SENSOR_VARIABLE) == "SCHEDULE VALUE" and key in replacements:
            sensor[erl.SENSOR_KEY] = replacements[key]


def keep_for_sizing(model: Model, originals: Mapping[str, str], *, sizing: str) -> None:
    """Where the schedule `sizing` is 1, give each new schedule the value of the overridden one that it replaced.

    What a program does on a design day depends on the plant, so the survey's values would size it differently.
    The actuators are written with the schedules, whose type they have to name.
    """
    is_sizing = erl.add_sensor(model, sizing, "Schedule Value").Name
    for name, original in originals.items():
        new = actuator_name(name)
        old = erl.add_sensor(model, original, "Schedule Value").Name
        erl.add_program(model, [f"IF {is_sizing} > 0", f"SET {new} = {old}", "ELSE", f"SET {new} = Null", "ENDIF"])


def _actuators(model: Model) -> Iterator[tuple[EpBunch, str, str]]:
    for item in model.objects(f"{erl.EMS}Actuator"):
        yield item, name_of(item, "Actuated_Component_Type"), name_of(item, "Actuated_Component_Control_Type")


def _disconnect(model: Model, actuator: EpBunch) -> None:
    """Its programs go on setting and reading a variable of that name, which now acts on nothing."""
    erl.add_variable(model, actuator.Name)
    model.idf.removeidfobject(actuator)


def _programs_setting(model: Model, actuator: EpBunch) -> list[EpBunch]:
    programs = model.objects(f"{erl.EMS}Program", f"{erl.EMS}Subroutine")
    return [program for program in programs if any(_sets(line, actuator) for line in erl.lines_of(program))]


def _sets(line: str, actuator: EpBunch) -> bool:
    return bool(re.match(rf"SET\s+{re.escape(str(actuator.Name))}\s*=", line, re.IGNORECASE))
