"""The physical parameters that calibration can tune, and what is believed of each before it sees the meters."""

from dataclasses import dataclass
from typing import Literal

from hybrid.core.errors import suggestion


@dataclass(frozen=True)
class Parameter:
    label: str
    spread: float
    """The prior's standard deviation in a user's model; for a factor, that of its logarithm."""
    generated_spread: float
    """The same in a generated or reference model, which is not of the site."""
    low: float
    high: float
    unit: Literal["factor", "K", "share", "depth", "kW", "C"] = "factor"
    """A factor multiplies the model's own values. A depth is 1 where a schedule moves as far as by default."""
    needs: tuple[str, ...] = ()
    """It is tuned only if the model has one of these end uses."""
    scales: tuple[str, int] | None = None
    """The end use that goes with this power of it. Such a slope is known without a simulation."""
    documented: bool = False
    """Whether drawings or nameplates give it. If so, a model's value stands until the others have been fitted."""

    @property
    def centre(self) -> float:
        return {"factor": 1.0, "depth": 1.0, "C": 15.0}.get(self.unit, 0.0)


HEATING = ("gas_heating_kwh", "electric_heating_kwh")
COOLING = ("cooling_kwh",)
PARAMETERS = {
    "lighting_power": Parameter("Lighting power", 0.35, 0.6, 0.05, 5),
    "equipment_power": Parameter("Equipment power", 0.5, 0.9, 0.05, 20),
    "base_load": Parameter("Unmetered base load", 0.1, 0.2, 0, 1, "kW"),
    "gas_base_load": Parameter("Standing gas use", 0.15, 0.3, 0, 1, "kW"),
    "infiltration": Parameter("Infiltration", 0.5, 0.8, 0.1, 6),
    "cooling_efficiency": Parameter("Cooling efficiency", 0.15, 0.25, 0.5, 1.8, scales=("cooling_kwh", -1)),
    "heating_efficiency": Parameter(
        "Burner efficiency", 0.06, 0.08, 0.65, 1.3, scales=("gas_heating_kwh", -1), documented=True
    ),
    "electric_heating_share": Parameter("Share of heating that is electric", 0.3, 0.3, 0, 1, "share"),
    "gas_heating_share": Parameter("Share of the rest on the gas meter", 1, 1, 0.01, 1, scales=("gas_heating_kwh", 1)),
    "heating_setpoint": Parameter("Heating set point", 1, 2, -5, 3, "K", HEATING),
    "heating_limit": Parameter("Two-week mean above which heating is off", 3, 3, 5, 25, "C", HEATING),
    "cooling_setpoint": Parameter("Cooling set point", 1, 2, -3, 6, "K", COOLING),
    "outdoor_air": Parameter("Outdoor air", 0.3, 0.7, 0.1, 5, documented=True),
    "unused_area_ventilation": Parameter("Ventilation of area out of use", 0.5, 0.5, 0, 1, "share"),
    "infiltration_follows_plant": Parameter("Infiltration's tie to plant hours", 0.7, 0.7, 0, 1, "depth"),
    "plant_size": Parameter("Size of autosized plant", 0.2, 0.3, 0.4, 2.5),
    "fan_power": Parameter("Fan power", 0.25, 0.5, 0.2, 3, needs=("fans_kwh",), documented=True),
    "hot_water": Parameter("Hot water use", 0.6, 1.2, 0.02, 10),
    "envelope_conductance": Parameter("Conductance of insulation", 0.25, 0.7, 0.1, 8, documented=True),
    "equipment_heat": Parameter("Equipment's heat that stays indoors", 0.15, 0.4, 0.1, 1),
    "thermal_mass": Parameter("Internal thermal mass", 0.4, 0.9, 0.2, 8, documented=True),
    "heating_setback": Parameter("Heating set-back", 0.3, 0.5, 0, 2, "depth", HEATING, documented=True),
    "window_conductance": Parameter("Window U-value", 0.15, 0.35, 0.25, 2.5, documented=True),
    "window_solar_gain": Parameter("Window solar gain", 0.2, 0.4, 0.2, 2, documented=True),
    "cooling_setback": Parameter("Cooling set-back", 0.3, 0.5, 0, 2, "depth", COOLING, documented=True),
    "heat_pump_efficiency": Parameter("Heat pump efficiency", 0.15, 0.25, 0.5, 1.8, needs=("electric_heating_kwh",)),
    "occupancy": Parameter("People present", 0.25, 0.25, 0.2, 2),
    "pump_power": Parameter("Pump power", 0.3, 0.5, 0.2, 4, scales=("pumps_kwh", 1), documented=True),
    "exterior_lighting": Parameter("Exterior lighting", 0.7, 1.2, 0.01, 20, scales=("exterior_lighting_kwh", 1)),
}
"""In the order in which a small budget of simulations is spent on them. A base load's spread and upper bound
are shares of its meter's mean."""

BASE_LOADS = {"base_load": "electricity", "gas_base_load": "gas"}
POSSIBLE = {"factor": (1e-3, 1e3), "K": (-15, 15), "share": (0, 1), "depth": (0, 5), "kW": (0, 1e6), "C": (-10, 40)}


def check_value(name: str, value: float | None) -> None:
    """For a value that a user states."""
    if name not in PARAMETERS:
        raise ValueError(f'"{name}" is not a parameter. {suggestion(name, PARAMETERS)}')
    low, high = POSSIBLE[unit := PARAMETERS[name].unit]
    if value is not None and not low <= value <= high:
        raise ValueError(f"{name} is {value:g}, and must be from {low:g} to {high:g} ({unit}).")
