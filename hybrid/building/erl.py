"""Add sensors, actuators and programs to a model's energy management system (EMS)."""

from eppy.bunch_subclass import EpBunch

from hybrid.building.model import Model

EMS = "EnergyManagementSystem:"
SENSOR_KEY = "OutputVariable_or_OutputMeter_Index_Key_Name"
SENSOR_VARIABLE = "OutputVariable_or_OutputMeter_Name"


def add_sensor(model: Model, key: str, variable: str) -> EpBunch:
    return _add(model, "Sensor", **{SENSOR_KEY: key, SENSOR_VARIABLE: variable})


def add_actuator(model: Model, component: str, *, kind: str, control: str) -> EpBunch:
    return _add(
        model,
        "Actuator",
        Actuated_Component_Unique_Name=component,
        Actuated_Component_Type=kind,
        Actuated_Component_Control_Type=control,
    )


def add_program(model: Model, lines: list[str], *, calling_point: str = "BeginTimestepBeforePredictor") -> None:
    program = _add(model, "Program")
    set_lines(program, lines)
    _add(model, "ProgramCallingManager", EnergyPlus_Model_Calling_Point=calling_point, Program_Name_1=program.Name)


def add_variable(model: Model, name: str) -> None:
    model.add(f"{EMS}GlobalVariable", Erl_Variable_Name_1=name)


def lines_of(program: EpBunch) -> list[str]:
    _kind, _name, *lines = program.obj
    return [str(line) for line in lines if line != ""]


def set_lines(program: EpBunch, lines: list[str]) -> None:
    program.obj[:] = [program.key, program.Name, *lines]


def _add(model: Model, kind: str, **fields: str) -> EpBunch:
    taken = {item.Name for item in model.objects(EMS + kind)}
    name = next(name for n in range(1, len(taken) + 2) if (name := f"hybrid_{kind.lower()}_{n}") not in taken)
    return model.add(EMS + kind, Name=name, **fields)
