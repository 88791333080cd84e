"""A model's chillers and pumps, and their performance curves."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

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
PART_LOAD_RANGE = (0, 1.2)
PUMP_EFFICIENCY = 0.7
"""Of pump and motor, as EnergyPlus assumes when it sizes one. It only settles the head that goes with the power."""


@dataclass(frozen=True)
class Surface:
    """A biquadratic in the chilled water and the condenser temperature. Beyond its ranges it is flat."""

    TERMS: ClassVar = ("1", "x", "x2", "y", "y2", "xy")
    """In the order of Curve:Biquadratic."""

    coefficients: np.ndarray
    x_range: tuple[float, float]
    y_range: tuple[float, float]

    @staticmethod
    def terms(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """A column for each of `TERMS`."""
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
            coefficients = np.array([float(curve[name]) for name in _coefficient_fields(curve)])
            return Surface(
                rated_kw * coefficients,
                x_range=(float(curve.Minimum_Value_of_x), float(curve.Maximum_Value_of_x)),
                y_range=(float(curve.Minimum_Value_of_y), float(curve.Maximum_Value_of_y)),
            )
    constant = np.array([term == "1" for term in Surface.TERMS])
    return Surface(rated_kw * constant, x_range=(0, 20), y_range=(0, 50))


def _coefficient_fields(curve: EpBunch) -> list[str]:
    return [name for name in curve.objls if name.startswith("Coefficient")]


def write_chiller(
    model: Model, chiller: EpBunch, capacity_kw: Surface, power_ratio: Surface, part_load: np.ndarray | None
) -> dict[str, list[float]]:
    """The curves are 1 at the chiller's reference temperatures, where its capacity and COP are set."""
    plain = chiller.key.lower() == CHILLERS[0].lower()
    water = Field(chiller, "Reference_Leaving_Chilled_Water_Temperature").number
    condenser = Field(
        chiller, f"Reference_{'Entering_Condenser_Fluid' if plain else 'Leaving_Condenser_Water'}_Temperature"
    ).number
    reference = pd.DataFrame({"chilled_water_c": [water], "condenser_c": [condenser]})
    rated_kw, rated_ratio = float(capacity_kw(reference)[0]), float(power_ratio(reference)[0])
    chiller.Reference_Capacity, chiller.Reference_COP = round(1000 * rated_kw), round(1 / rated_ratio, 5)
    written = {"capacity_kw": [rated_kw], "cop": [1 / rated_ratio]}

    def add(field: str, label: str, kind: str, coefficients: list[float], **ranges: tuple[float, float]) -> None:
        chiller[field] = f"hybrid {chiller.Name} {label}"
        curve = model.add(kind, defaultvalues=False, Name=chiller[field])
        fields = dict(zip(_coefficient_fields(curve), coefficients, strict=True))
        for variable, (low, high) in ranges.items():
            fields |= {f"Minimum_Value_of_{variable}": float(low), f"Maximum_Value_of_{variable}": float(high)}
        for name, value in fields.items():
            curve[name] = value
        written[label] = coefficients

    for field, label, surface, rated in (
        (CAPACITY, "capacity", capacity_kw, rated_kw),
        (POWER, "eir", power_ratio, rated_ratio),
    ):
        unit = replace(surface, coefficients=surface.coefficients / rated)
        add(field, label, "Curve:Biquadratic", unit.coefficients.tolist(), x=unit.x_range, y=unit.y_range)
    if part_load is not None:
        a, b, c = part_load.tolist()
        if plain:
            add(PART_LOAD, "part_load", "Curve:Quadratic", [a, b, c], x=PART_LOAD_RANGE)
        else:
            chiller[PART_LOAD.replace("Name", "Type")] = "LeavingCondenserWaterTemperature"
            # Here x is the condenser temperature and y the part-load ratio, so only the terms in y are used.
            terms = dict.fromkeys((*Surface.TERMS, "x3", "y3", "x2y", "xy2"), 0) | {"1": a, "y": b, "y2": c}
            add(PART_LOAD, "part_load", "Curve:Bicubic", list(terms.values()), x=power_ratio.y_range, y=PART_LOAD_RANGE)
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
