"""A model's chillers and pumps, and their performance curves."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from eppy.bunch_subclass import EpBunch

from hybrid.building.fields import Field, matches
from hybrid.building.model import Model
from hybrid.core.errors import InputError

CHILLERS = ("Chiller:Electric:EIR", "Chiller:Electric:ReformulatedEIR")
PUMPS = ("Pump:VariableSpeed", "HeaderedPumps:VariableSpeed")
CAPACITY = "Cooling_Capacity_Function_of_Temperature_Curve_Name"
POWER = "Electric_Input_to_Cooling_Output_Ratio_Function_of_Temperature_Curve_Name"
PART_LOAD = "Electric_Input_to_Cooling_Output_Ratio_Function_of_Part_Load_Ratio_Curve_Name"
PUMP_EFFICIENCY = 0.7
"""Of pump and motor, as EnergyPlus assumes when it sizes one. It only settles the head that goes with the power."""


@dataclass(frozen=True)
class Surface:
    """A biquadratic in the chilled water and the condenser temperature. Beyond its ranges it is flat."""

    coefficients: np.ndarray
    x_range: tuple[float, float]
    y_range: tuple[float, float]

    @staticmethod
    def terms(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """In the order of Curve:Biquadratic."""
        return np.column_stack([np.ones_like(x), x, x * x, y, y * y, x * y])

    def __call__(self, rows: pd.DataFrame) -> np.ndarray:
        x, y = rows["chilled_water_c"].clip(*self.x_range), rows["condenser_c"].clip(*self.y_range)
        return self.terms(x.to_numpy(float), y.to_numpy(float)) @ self.coefficients


def machines(model: Model, chiller: str | None, pump: str | None, path: Path) -> list[EpBunch]:
    kinds = CHILLERS if chiller else PUMPS
    every = list(model.objects(*kinds))
    if not (named := [item for item in every if matches(str(item.Name), chiller or pump or "")]):
        names = ", ".join(f'"{item.Name}"' for item in every) or "none"
        raise InputError(f'{path}: no {" or ".join(kinds)} of the model is named "{chiller or pump}". It has {names}.')
    return named


def own_capacity(model: Model, chiller: EpBunch, rated_kw: float | None, path: Path) -> Surface:
    """In kW, by the model's own curve: a trend log does not show what a chiller could have given."""
    rated_kw = rated_kw or (Field(chiller, "Reference_Capacity").number or 0) / 1000
    if not rated_kw:
        raise InputError(f"{path}: no row is at full load, and the model sizes this chiller. Set capacity_kw for it.")
    for curve in model.objects("Curve:Biquadratic"):
        if str(curve.Name).upper() == str(chiller[CAPACITY]).upper():
            *coefficients, x_low, x_high, y_low, y_high = map(float, curve.obj[2:12])
            return Surface(rated_kw * np.array(coefficients), (x_low, x_high), (y_low, y_high))
    return Surface(rated_kw * np.eye(6)[0], (0, 20), (0, 50))


def write_chiller(
    model: Model, chiller: EpBunch, capacity_kw: Surface, power_ratio: Surface, part_load: np.ndarray | None
) -> dict[str, list[float]]:
    """The curves are 1 at the chiller's reference temperatures, where its capacity and COP are set."""
    water, condenser = (Field(chiller, name).number for name in chiller.objls[4:6])
    reference = pd.DataFrame({"chilled_water_c": [water], "condenser_c": [condenser]})
    rated_kw, rated_ratio = float(capacity_kw(reference)[0]), float(power_ratio(reference)[0])
    chiller.Reference_Capacity, chiller.Reference_COP = round(1000 * rated_kw), round(1 / rated_ratio, 5)
    written = {"capacity_kw": [rated_kw], "cop": [1 / rated_ratio]}

    def add(field: str, label: str, kind: str, coefficients: list[float], limits: tuple[float, ...]) -> None:
        chiller[field] = f"hybrid {chiller.Name} {label}"
        curve = model.add(kind, Name=chiller[field])
        curve.obj[2:] = [*coefficients, *map(float, limits)]
        written[label] = coefficients

    for field, label, surface, rated in (
        (CAPACITY, "capacity", capacity_kw, rated_kw),
        (POWER, "eir", power_ratio, rated_ratio),
    ):
        unit = replace(surface, coefficients=surface.coefficients / rated)
        add(field, label, "Curve:Biquadratic", unit.coefficients.tolist(), (*unit.x_range, *unit.y_range))
    if part_load is not None:
        a, b, c = part_load.tolist()
        if chiller.key.lower() == CHILLERS[0].lower():
            add(PART_LOAD, "part_load", "Curve:Quadratic", [a, b, c], (0, 1.2))
        else:
            chiller[PART_LOAD.replace("Name", "Type")] = "LeavingCondenserWaterTemperature"
            add(PART_LOAD, "part_load", "Curve:Bicubic", [a, 0, 0, b, c, 0, 0, 0, 0, 0], (*power_ratio.y_range, 0, 1.2))
    return written


def write_pump(pump: EpBunch, kw: np.ndarray, design_m3_s: float) -> dict[str, list[float]]:
    """`kw` is a cubic in the share of design flow. The pump keeps its flow, and takes the table's power per flow."""
    per_flow = float(1000 * kw.sum() / design_m3_s)
    coefficients = (kw / kw.sum()).tolist()
    for number, value in enumerate(coefficients, start=1):
        pump[f"Coefficient_{number}_of_the_Part_Load_Performance_Curve"] = value
    pump.Design_Power_Consumption, pump.Design_Power_Sizing_Method = "autosize", "PowerPerFlow"
    pump.Design_Electric_Power_per_Unit_Flow_Rate, pump.Design_Pump_Head = per_flow, per_flow * PUMP_EFFICIENCY
    return {"watts_per_l_s": [per_flow / 1000], "part_load": coefficients}
