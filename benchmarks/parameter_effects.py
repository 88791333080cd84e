"""Check that every parameter moves the simulation, the way that physics says, in each reference model that offers it.

    python -m benchmarks.parameter_effects [NAME...]

Each model runs through one cold and one hot day at an hourly step, with its plant's sizes fixed. Parameters that
different outputs tell apart share a run. A cell is the change in that output, in percent; "." is a parameter that
the model does not offer, "r" one that it refuses as a retrofit, and "!" marks a change that is absent or of the
wrong sign. `kept` is the change in the plant's energy when its sizes are fixed and EnergyPlus is then told to size
everything 40% smaller, and `resized` counts the sizes that followed. Both should be 0.
"""

import sys
from dataclasses import dataclass, field, replace

import pandas as pd

from hybrid import InputError, SimulationError
from hybrid.building.driven import DrivenModel
from hybrid.building.model import Model
from hybrid.building.sizes import freeze, moved
from hybrid.building.targets import TARGETS, out_of_reach
from hybrid.building.tuning import factor_range, tune
from hybrid.inputs import references
from hybrid.simulation.output import Output
from tools.two_days import TwoDays

LEAST_CHANGE = 0.001
STEPS_PER_HOUR = {"large_hotel": 4, "ashrae901_hotel_small": 4}
"""Their heat balances diverge at an hourly step."""
ROLES = {
    "occupancy": ("occupancy",),
    "unused_area_ventilation": ("ventilation", "fresh air"),
    "infiltration_follows_plant": ("airflow",),
}
"""The schedules that a parameter needs. Those of a thermostat's parameters are in their names."""


@dataclass(frozen=True)
class Probe:
    value: float
    outputs: tuple[str, ...]
    """Meters or variables, which are added up."""
    sign: int
    """Of the change that the value should make; 0 where physics allows either."""
    less: tuple[str, ...] = ()
    """Outputs to subtract."""
    hours: slice = field(default_factory=lambda: slice(None))

    def read(self, run: Output) -> float:
        hours = replace(run, hourly=run.hourly.iloc[self.hours])
        return total(hours, self.outputs) - total(hours, self.less)


CONDITIONING = ("Zone Air System Sensible Heating Energy", "Zone Air System Sensible Cooling Energy")
FRESH_AIR = ("Zone Mechanical Ventilation Mass", "Zone Ventilation Mass")
HEATING_SETPOINT, COOLING_SETPOINT = (
    (f"Zone Thermostat {mode} Setpoint Temperature",) for mode in ("Heating", "Cooling")
)
PLANT = tuple(f"{use}:Electricity" for use in ("Heating", "Cooling", "Fans", "Pumps", "HeatRejection"))
RUNS = [
    {
        "cooling_efficiency": Probe(1.25, ("Cooling:Electricity",), -1),
        "heating_efficiency": Probe(0.8, ("Heating:NaturalGas",), 1),
        "heat_pump_efficiency": Probe(1.25, ("Heating:Electricity",), -1),
        "pump_power": Probe(0.5, ("Pumps:Electricity",), -1),
        "exterior_lighting": Probe(0.5, ("ExteriorLights:Electricity",), -1),
        "hot_water": Probe(0.5, ("Water Use Equipment Total Volume", "Water Heater Water Volume"), -1),
        "base_load": Probe(5, ("ExteriorEquipment:Electricity",), 1),
        "gas_base_load": Probe(5, ("ExteriorEquipment:NaturalGas",), 1),
    },
    {
        "infiltration": Probe(2, ("Zone Infiltration Mass",), 1),
        "window_solar_gain": Probe(0.5, ("Enclosure Windows Total Transmitted Solar Radiation Energy",), -1),
        "occupancy": Probe(0.5, ("Zone People Occupant Count",), -1),
        "heating_setpoint": Probe(-1, HEATING_SETPOINT, -1),
        "cooling_setpoint": Probe(1, COOLING_SETPOINT, 1),
        "equipment_heat": Probe(0.5, ("Zone Electric Equipment Total Heating Energy",), -1),
    },
    {
        "outdoor_air": Probe(0.5, FRESH_AIR, -1),
        "window_conductance": Probe(0.5, ("Zone Windows Total Heat Loss Energy",), -1),
        "fan_power": Probe(0.5, ("Fans:Electricity",), -1),
    },
    {
        "heating_setback": Probe(0.5, HEATING_SETPOINT, 1),
        "cooling_setback": Probe(0.5, COOLING_SETPOINT, -1),
        "unused_area_ventilation": Probe(1, FRESH_AIR, 1),
        "infiltration_follows_plant": Probe(0, ("Zone Infiltration Mass",), 0),
    },
    # On the cold day, less is lost: the zones need less heating or, with large gains, more cooling.
    {"envelope_conductance": Probe(0.5, CONDITIONING[:1], -1, less=CONDITIONING[1:], hours=slice(24))},
    {"thermal_mass": Probe(4, CONDITIONING, 0)},
    {"plant_size": Probe(0.6, ("Fans:Electricity",), 0), "heating_limit": Probe(-10, HEATING_SETPOINT, -1)},
]
OUTPUTS = sorted({*PLANT, *(output for run in RUNS for probe in run.values() for output in probe.outputs)})


def total(run: Output, outputs: tuple[str, ...]) -> float:
    names = {output.upper() for output in outputs}
    return float(run.hourly[[column for column in run.hourly if column.split(",")[-1] in names]].to_numpy().sum())


def effects(name: str) -> dict[str, str]:
    days = TwoDays(f"doe:{name}", STEPS_PER_HOUR.get(name, 1))

    def simulate(tuning: dict[str, float], sizes: dict[str, str] | None) -> Output:
        """As for a retrofit, a factor is applied once the sizes are fixed."""
        factors = {each: value for each, value in tuning.items() if each in TARGETS and each != "plant_size"}
        driven = days.driven_with({each: value for each, value in tuning.items() if each not in factors})
        freeze(driven.model, sizes or {})
        tune(driven.model, factors)
        return days.run(driven, OUTPUTS)

    sized = simulate({}, None)
    baseline = simulate({"plant_size": 0.6}, sized.sizes())
    before, after = (total(run, (*PLANT, "Heating:NaturalGas")) for run in (sized, baseline))
    row = {"kept": f"{100 * (after / before - 1):+.2f}", "resized": str(len(moved(sized.sizes(), baseline.sizes())))}
    for probes in RUNS:
        offered = {each: probe for each, probe in probes.items() if is_offered(each, days.driven)}
        resizes = "plant_size" in offered
        run = simulate({each: probe.value for each, probe in offered.items()}, None if resizes else sized.sizes())
        for each, probe in probes.items():
            before, after = probe.read(sized if resizes else baseline), probe.read(run)
            row[each] = cell(before, after, probe.sign) + refusal(each, days.model) if each in offered else "."
    return row


def is_offered(name: str, driven: DrivenModel) -> bool:
    if name in TARGETS:
        return factor_range(driven.model, name) is not None
    mode = name.partition("_")[0]
    roles = (mode,) if mode in ("heating", "cooling") else ROLES.get(name, ())
    return not roles or any(map(driven.has_role, roles))


def refusal(name: str, model: Model) -> str:
    return "r" if name in TARGETS and out_of_reach(model, name) else ""


def cell(before: float, after: float, sign: int) -> str:
    if not before:
        # An end use that is absent either way is one that calibration does not offer.
        return "new" if after else "."
    change = (after - before) / abs(before)
    as_expected = abs(change) > LEAST_CHANGE and change * sign >= 0
    return f"{100 * change:+.1f}" + ("" if as_expected else "!")


if __name__ == "__main__":
    rows = {}
    for model_name in sys.argv[1:] or references.MODELS:
        try:
            rows[model_name] = effects(model_name)
            print(model_name, *(f"{name} {text}," for name, text in rows[model_name].items()), file=sys.stderr)
        except (InputError, SimulationError) as error:
            print(f"{model_name}: {error}", flush=True)
    print(pd.DataFrame(rows).T.to_csv(sep="|"))
