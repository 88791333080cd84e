"""The physical parameters that calibration can tune, and what is believed of each before it sees the meters."""

from dataclasses import dataclass
from typing import Literal

from hybrid.core.errors import suggestion
from hybrid.core.fuels import ELECTRICITY, THERMAL_FUELS, Fuel


@dataclass(frozen=True, kw_only=True)
class Parameter:
    label: str
    spread: float
    """The prior's standard deviation in a user's model; for a factor, that of its logarithm."""
    generated_spread: float
    """The same in a generated or reference model, which is not of the site."""
    low: float
    high: float
    """`low` and `high` bound the search."""
    unit: Literal["factor", "K", "share", "depth", "kW", "C"] = "factor"
    """A factor multiplies the model's own values. A depth is 1 where a schedule moves as far as by default."""
    needs: tuple[str, ...] = ()
    """It is tuned only if the model has one of these end uses."""
    scales: tuple[str, ...] = ()
    """The end uses that are proportional to its value raised to `power`. Their slopes need no simulation."""
    power: int = 1
    documented: bool = False
    """Whether drawings or nameplates give it. If so, a model's value stands until the others have been fitted."""

    @property
    def centre(self) -> float:
        return {"factor": 1.0, "depth": 1.0, "C": 15.0}.get(self.unit, 0.0)


def _plant_use(fuel: Fuel) -> str:
    return f"{fuel.name}_{fuel.serves}_kwh"


_THERMAL = THERMAL_FUELS.values()
HEATING = (*(_plant_use(fuel) for fuel in _THERMAL if fuel.serves == "heating"), "electric_heating_kwh")
COOLING = ("cooling_kwh", *(_plant_use(fuel) for fuel in _THERMAL if fuel.serves == "cooling"))
BURNED = tuple(_plant_use(fuel) for fuel in _THERMAL if fuel.burned)
"""These three name end uses. A model's table of end uses has only those of the fuels that it uses."""
BASE_LOADS = {"base_load": ELECTRICITY.name} | {f"{fuel.name}_base_load": fuel.name for fuel in _THERMAL}
"""The parameters that are constant loads, each with its fuel's name."""

PARAMETERS = {
    # Offices run from about 4 W/m2 with LEDs to 20 W/m2 with old tubes; a store or a shed has far less.
    "lighting_power": Parameter(label="Lighting power", spread=0.35, generated_spread=0.6, low=0.05, high=5),
    # From a nearly empty building to a laboratory or a server room, against an office's 10 W/m2.
    "equipment_power": Parameter(label="Equipment power", spread=0.5, generated_spread=0.9, low=0.05, high=20),
    # A constant load cannot be negative, or larger than the meter's mean.
    "base_load": Parameter(label="Unmetered base load", spread=0.1, generated_spread=0.2, low=0, high=1, unit="kW"),
    **{
        f"{fuel.name}_base_load": Parameter(
            label=f"Standing {fuel.label.lower()} use", spread=0.15, generated_spread=0.3, low=0, high=1, unit="kW"
        )
        for fuel in _THERMAL
    },
    # Pressure tests of commercial buildings differ by more than a factor of ten.
    "infiltration": Parameter(label="Infiltration", spread=0.5, generated_spread=0.8, low=0.1, high=6),
    # A COP of 3 may be 1.5 in a worn unit, or 5.4 in a good water-cooled one.
    "cooling_efficiency": Parameter(
        label="Cooling efficiency",
        spread=0.15,
        generated_spread=0.25,
        low=0.5,
        high=1.8,
        scales=("cooling_kwh",),
        power=-1,
    ),
    # A burner of 0.8 may be 0.52 in an old, cycling boiler. The model's own burners set the upper bound.
    "heating_efficiency": Parameter(
        label="Burner efficiency",
        spread=0.06,
        generated_spread=0.08,
        low=0.65,
        high=1.3,
        scales=BURNED,
        power=-1,
        documented=True,
    ),
    # From none of it to all.
    "electric_heating_share": Parameter(
        label="Share of heating that is electric", spread=0.3, generated_spread=0.3, low=0, high=1, unit="share"
    ),
    # From next to none of it to all.
    "gas_heating_share": Parameter(
        label="Share of the rest on the gas meter",
        spread=1,
        generated_spread=1,
        low=0.01,
        high=1,
        scales=("gas_heating_kwh",),
    ),
    # Around 21 C, from a workshop's 16 C to a care home's 24 C.
    "heating_setpoint": Parameter(
        label="Heating set point", spread=1, generated_spread=2, low=-5, high=3, unit="K", needs=HEATING
    ),
    # Ten kelvin either side of 15 C, near the usual bases of heating degree days.
    "heating_limit": Parameter(
        label="Two-week mean above which heating is off",
        spread=3,
        generated_spread=3,
        low=5,
        high=25,
        unit="C",
        needs=HEATING,
    ),
    # Around 24 C, from 21 C to 30 C, which is hardly any cooling.
    "cooling_setpoint": Parameter(
        label="Cooling set point", spread=1, generated_spread=2, low=-3, high=6, unit="K", needs=COOLING
    ),
    # From dampers that are all but shut to a system with no recirculation.
    "outdoor_air": Parameter(label="Outdoor air", spread=0.3, generated_spread=0.7, low=0.1, high=5, documented=True),
    # From none of its outdoor air to all.
    "unused_area_ventilation": Parameter(
        label="Ventilation of area out of use", spread=0.5, generated_spread=0.5, low=0, high=1, unit="share"
    ),
    # From the model's own hours to the plant's.
    "infiltration_follows_plant": Parameter(
        label="Infiltration's tie to plant hours", spread=0.7, generated_spread=0.7, low=0, high=1, unit="depth"
    ),
    # Plant of twice the design load is common, and some is too small.
    "plant_size": Parameter(label="Size of autosized plant", spread=0.2, generated_spread=0.3, low=0.4, high=2.5),
    # Specific fan power runs from about 0.3 W per l/s in fan coils to 4 in old central systems.
    "fan_power": Parameter(
        label="Fan power", spread=0.25, generated_spread=0.5, low=0.2, high=3, needs=("fans_kwh",), documented=True
    ),
    # From a few hand basins to kitchens and showers.
    "hot_water": Parameter(label="Hot water use", spread=0.6, generated_spread=1.2, low=0.02, high=10),
    # U-values run from 0.1 W/m2K in a passive house to over 2 in a solid wall.
    "envelope_conductance": Parameter(
        label="Conductance of insulation", spread=0.25, generated_spread=0.7, low=0.1, high=8, documented=True
    ),
    # Hoods and fume cupboards can take away nearly all of it.
    "equipment_heat": Parameter(
        label="Equipment's heat that stays indoors", spread=0.15, generated_spread=0.4, low=0.1, high=1
    ),
    # From bare open-plan floors to masonry partitions and book stacks.
    "thermal_mass": Parameter(
        label="Internal thermal mass", spread=0.4, generated_spread=0.9, low=0.2, high=8, documented=True
    ),
    # From no set-back to twice the model's.
    "heating_setback": Parameter(
        label="Heating set-back",
        spread=0.3,
        generated_spread=0.5,
        low=0,
        high=2,
        unit="depth",
        needs=HEATING,
        documented=True,
    ),
    # Around double glazing's 2.8 W/m2K, from triple glazing's 0.7 to a single pane in a metal frame.
    "window_conductance": Parameter(
        label="Window U-value", spread=0.15, generated_spread=0.35, low=0.25, high=2.5, documented=True
    ),
    # Around a coefficient of 0.4, from reflective glass behind blinds to clear glass at 0.8.
    "window_solar_gain": Parameter(
        label="Window solar gain", spread=0.2, generated_spread=0.4, low=0.2, high=2, documented=True
    ),
    # From no set-back to twice the model's.
    "cooling_setback": Parameter(
        label="Cooling set-back",
        spread=0.3,
        generated_spread=0.5,
        low=0,
        high=2,
        unit="depth",
        needs=COOLING,
        documented=True,
    ),
    # As for cooling.
    "heat_pump_efficiency": Parameter(
        label="Heat pump efficiency",
        spread=0.15,
        generated_spread=0.25,
        low=0.5,
        high=1.8,
        needs=("electric_heating_kwh",),
    ),
    # From a fifth of the model's people to a full house where it has half.
    "occupancy": Parameter(label="People present", spread=0.25, generated_spread=0.25, low=0.2, high=2),
    # Heads run from about 40 kPa in a small circuit to 700 in a campus loop; EnergyPlus's default is 179.
    "pump_power": Parameter(
        label="Pump power", spread=0.3, generated_spread=0.5, low=0.2, high=4, scales=("pumps_kwh",), documented=True
    ),
    # From a lamp over the door to floodlit car parks.
    "exterior_lighting": Parameter(
        label="Exterior lighting",
        spread=0.7,
        generated_spread=1.2,
        low=0.01,
        high=20,
        scales=("exterior_lighting_kwh",),
    ),
}
"""In the order in which a small budget of simulations is spent on them.

The spreads and bounds are engineering judgement, not statistics of a survey: each comment gives the span of real
buildings that the bounds are meant to cover. A base load's spread and upper bound are shares of its meter's mean.
"""

POSSIBLE = {"factor": (1e-3, 1e3), "K": (-15, 15), "share": (0, 1), "depth": (0, 5), "kW": (0, 1e6), "C": (-10, 40)}
MOST_EFFICIENCY_FACTOR = 10
"""No plant is this many times as efficient as another of its kind, so a larger value is a percentage."""


def check_value(name: str, value: float | None) -> None:
    """For a value that a user states."""
    if name not in PARAMETERS:
        raise ValueError(f'"{name}" is not a parameter. {suggestion(name, PARAMETERS)}')
    low, high = POSSIBLE[unit := PARAMETERS[name].unit]
    if value is not None and not low <= value <= high:
        raise ValueError(f"{name} is {value:g}, and must be from {low:g} to {high:g} ({unit}).")
    if value is not None and name.endswith("_efficiency") and value > MOST_EFFICIENCY_FACTOR:
        raise ValueError(
            f"{name} is {value:g}, but it is a factor on the model's own efficiency, not a percentage. "
            "For 95% where the model has 80%, write 1.19."
        )
