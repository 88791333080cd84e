"""Where each parameter that is a factor lies in a model, whatever its systems, and what it cannot reach."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import inf

from eppy.bunch_subclass import EpBunch

from hybrid.building import envelope
from hybrid.building.actuators import Actuators
from hybrid.building.fields import Field, described, numeric_fields
from hybrid.building.model import Model
from hybrid.core.fuels import FUELS

Selection = Callable[[Model, list[EpBunch]], Iterable[EpBunch]]

MOST_BURNER_EFFICIENCY = 0.99
"""On the fuel's higher heating value, as EnergyPlus counts it. No burner recovers all of that."""
MOST_WINDOW_U_W_M2K = 6.9
"""Just under the 7 at which the correlations of EnergyPlus's simple glazing end."""
MOST_SOLAR_GAIN = 0.9
"""One thin pane of clear glass admits a little less."""
LEAST_SLAB_M2K_W = 0.24
"""EnergyPlus builds an F-factor floor from 0.15 m of concrete and two air films, which resist nearly this much."""


@dataclass(frozen=True)
class Target:
    """Fields that a parameter multiplies or, if `inverse`, divides."""

    kinds: tuple[str, ...]
    pattern: str
    inverse: bool = False
    least: float = 0
    most: float | Callable[[EpBunch], float] = inf
    """The lowest and the highest value that such a field can have."""
    select: Selection = lambda _, items: items

    def fields(self, model: Model) -> Iterator[Field]:
        items = list(model.objects(*self.kinds))
        return numeric_fields(self.select(model, items) if items else (), self.pattern)

    def limits(self, item: EpBunch) -> tuple[float, float]:
        return self.least, self.most(item) if callable(self.most) else self.most


def _burners(_: Model, items: list[EpBunch]) -> list[EpBunch]:
    burned = {resource.lower() for fuel in FUELS.values() if fuel.burned for resource in fuel.resources}
    return [item for item in items if "Fuel_Type" not in item.objls or item.Fuel_Type.lower() in ("", *burned)]


def _parts_of_ventilators(model: Model, items: list[EpBunch]) -> list[EpBunch]:
    """EnergyPlus holds a ventilator's flow to that of its fans, so they have to change with it."""
    parts = {
        str(unit[name]).upper()
        for unit in model.objects(*_VENTILATORS)
        for name in unit.objls
        if name.endswith(("Fan_Name", "Heat_Exchanger_Name"))
    }
    return [item for item in items if str(item.Name).upper() in parts]


def _real_pumps(_: Model, items: list[EpBunch]) -> list[EpBunch]:
    """Every loop needs a pump. Where the mains move the water, models give it next to no head and no power."""
    sizes = ("Design_Pump_Head", "Design_Power_Consumption")
    by_head = "powerperflowperpressure"
    return [
        pump
        for pump in items
        if any((Field(pump, name).number or 0) >= 1 for name in sizes)
        or pump.Design_Power_Sizing_Method.lower() not in ("", by_head)
    ]


def _if_any_is_autosized(model: Model, items: list[EpBunch]) -> list[EpBunch]:
    plant = (item for item in model.objects("*") if not item.key.lower().startswith("sizing:"))
    return items if any(str(value).lower() == "autosize" for item in plant for value in item.obj) else []


def _most_outdoor_air(item: EpBunch) -> float:
    return Field(item, "Maximum_Outdoor_Air_Flow_Rate").number or inf


def _most_f_factor(floor: EpBunch) -> float:
    return float(floor.Area / (floor.PerimeterExposed * LEAST_SLAB_M2K_W)) if floor.PerimeterExposed else inf


_COP = "COP$|Coefficient_of_Performance"
_FLOWS = "^(Design_Flow_Rate|Flow_.*per_|Air_Changes)"
_COOLERS = ("Coil:Cooling:*", "CoilPerformance:DX:Cooling", "Chiller:Electric*", "Chiller:ConstantCOP")
_HEAT_PUMPS = ("HeatPump:PlantLoop:EIR:", "HeatPump:WaterToWater:EquationFit:")
_REVERSIBLE = ("AirConditioner:VariableRefrigerantFlow", "HeatPump:AirToWater")
_CHILLER_HEATERS = ("ChillerHeaterPerformance:Electric:EIR",)
_DIRECT_FIRED = ("ChillerHeater:Absorption:DirectFired",)
_VENTILATORS = ("ZoneHVAC:EnergyRecoveryVentilator", "ZoneHVAC:OutdoorAirUnit")
_WITH_ECONOMIZER = ("Controller:OutdoorAir", "ZoneHVAC:UnitVentilator", "ZoneHVAC:VentilatedSlab")
_GLAZING = ("WindowMaterial:SimpleGlazingSystem",)
TARGETS: dict[str, list[Target]] = {
    "infiltration": [
        Target(("ZoneInfiltration:DesignFlowRate",), _FLOWS),
        Target(("ZoneInfiltration:*",), "^(Effective_Air_Leakage_Area|Flow_Coefficient)"),
        Target(("AirflowNetwork:MultiZone:Surface:*",), "^(Air_Mass_Flow_Coefficient|Effective_Leakage_Area)"),
        Target(("AirflowNetwork:MultiZone:Component:*",), "^Air_Mass_Flow_Coefficient"),
    ],
    "outdoor_air": [
        Target(("DesignSpecification:OutdoorAir",), "^Outdoor_Air_Flow"),
        Target(("Sizing:System",), "^Design_Outdoor_Air_Flow_Rate"),
        Target(_WITH_ECONOMIZER, "^Minimum_Outdoor_Air_Flow_Rate", most=_most_outdoor_air),
        Target(("ZoneHVAC:FourPipeFanCoil", "ZoneHVAC:WindowAirConditioner"), "^Maximum_Outdoor_Air_Flow_Rate"),
        Target(("ZoneHVAC:*", "AirLoopHVAC:UnitaryHeatCool:*"), "^(Cooling|Heating|No_Load)_Outdoor_Air_Flow_Rate"),
        Target(_VENTILATORS, "^((Supply|Exhaust|Outdoor)_Air_Flow_Rate|Ventilation_Rate_per)"),
        Target(
            ("Fan:*", "HeatExchanger:AirToAir:*"),
            "^(Maximum_Flow_Rate|Design_Maximum_Air_Flow_Rate|Design_Electric_Power|Nominal_S.*_Air_Flow_Rate)",
            select=_parts_of_ventilators,
        ),
        Target(("ZoneVentilation:DesignFlowRate",), _FLOWS),
        Target(("ZoneVentilation:WindandStackOpenArea",), "^Opening_Area$"),
    ],
    "cooling_efficiency": [
        Target((*_COOLERS, *(f"{kind}Cooling" for kind in _HEAT_PUMPS)), _COP),
        Target(_REVERSIBLE, "Cooling_COP|COP_for_Cooling"),
        # Here the COP only sizes the power, and a power that is stated has to change itself.
        Target(("HeatPump:WaterToWater:EquationFit:Cooling",), "Power_Consumption$", inverse=True),
        # Its power in heating is a ratio to that in cooling. The ratio changes too, so that heating stays as it was.
        Target(_CHILLER_HEATERS, "COP$|Power_Input_Ratio$"),
        Target(_DIRECT_FIRED, "^Fuel_Input_to_Cooling_Output_Ratio$", inverse=True),
    ],
    "heating_efficiency": [
        Target(
            ("Coil:Heating:Fuel", "Coil:Heating:Gas:*", "Boiler:*", "ZoneHVAC:HighTemperatureRadiant"),
            "(Burner|Thermal|Theoretical|Combustion)_Efficiency$",
            most=MOST_BURNER_EFFICIENCY,
            select=_burners,
        ),
        Target(_DIRECT_FIRED, "^Fuel_Input_to_Heating_Output_Ratio$", inverse=True, least=1 / MOST_BURNER_EFFICIENCY),
    ],
    "heat_pump_efficiency": [
        Target(("Coil:Heating:*", *(f"{kind}Heating" for kind in _HEAT_PUMPS)), _COP),
        Target(_REVERSIBLE, "Heating_COP|COP_for_Heating"),
        Target(("HeatPump:WaterToWater:EquationFit:Heating",), "Power_Consumption$", inverse=True),
        Target(_CHILLER_HEATERS, "Power_Input_Ratio$", inverse=True),
    ],
    "plant_size": [
        Target(("Sizing:Parameters", "Sizing:Zone"), "(Heating|Cooling)_Sizing_Factor$", select=_if_any_is_autosized)
    ],
    "fan_power": [
        Target(
            ("Fan:*", "FanPerformance:NightVentilation", "ZoneVentilation:DesignFlowRate", "ZoneEarthtube"),
            "Pressure_Rise$|^Design_Electric_Power|Per_Unit_Flow_Rate$",
        ),
        # Its pressure comes from a curve of the duct system, so its efficiency is what is left to change.
        Target(("Fan:ComponentModel",), "^Maximum_Fan_Static_Efficiency$", inverse=True, most=1),
        Target(("Fan:ComponentModel",), "^(Belt_Maximum_Torque|Maximum_(Motor|VFD)_Output_Power)$"),
    ],
    "pump_power": [
        Target(
            ("Pump:*", "HeaderedPumps:*"),
            "^Design_(Pump_Head|Power_Consumption|Electric_Power_per)",
            select=_real_pumps,
        )
    ],
    # Constructions that are made of layers are changed by `envelope.scale`.
    "envelope_conductance": [
        Target(("Construction:FfactorGroundFloor",), "^FFactor$", most=_most_f_factor, select=envelope.in_use),
        Target(("Construction:CfactorUndergroundWall",), "^CFactor$", select=envelope.in_use),
    ],
    "window_conductance": [Target(_GLAZING, "^UFactor", most=MOST_WINDOW_U_W_M2K, select=envelope.in_use)],
    "window_solar_gain": [Target(_GLAZING, "^Solar_Heat_Gain", most=MOST_SOLAR_GAIN, select=envelope.in_use)],
    "thermal_mass": [Target(("InternalMass",), "^Surface_Area")],
    "hot_water": [Target(("WaterUse:Equipment", "WaterHeater:*"), "^Peak_(Use_)?Flow_Rate")],
    "exterior_lighting": [Target(("Exterior:Lights",), "^Design_Level")],
}
"""Parameters that are factors on the model's own values."""

ACTUATORS = {
    "infiltration": Actuators(controls="Zone Infiltration: ", inputs="Infiltration"),
    "outdoor_air": Actuators(
        controls="Zone Ventilation: |Outdoor Air Controller: |Ideal Loads Air System: Outdoor Air",
        inputs="Ventilation|Outdoor Air.*Flow",
    ),
    "fan_power": Actuators(controls="Fan: Fan Pressure Rise", inputs="Fan.*(Electric|Rise|Heat)"),
    "pump_power": Actuators(controls="Pump: Pump Pressure Rise", inputs="Pump.*(Electric|Power|Heat)"),
    "exterior_lighting": Actuators(controls="ExteriorLights: ", inputs="Exterior ?Lights"),
}
"""EMS actuators that take the place of a parameter's fields."""

# One compressor map serves both modes of this kind of VRF system, so neither mode can change alone.
_NO_COP = ("AirConditioner:VariableRefrigerantFlow:FluidTemperatureControl*", "ZoneHVAC:HybridUnitaryHVAC")
_NO_COP_IN_MODE = (
    "Coil:{}:WaterToAirHeatPump:ParameterEstimation",
    "HeatPump:WaterToWater:ParameterEstimation:{}",
    "HeatPump:AirToWater:FuelFired:{}",
)
_OUT_OF_REACH = {
    "cooling_efficiency": (
        *_NO_COP,
        *(kind.format("Cooling") for kind in _NO_COP_IN_MODE),
        *("Chiller:Absorption*", "Chiller:EngineDriven", "Chiller:CombustionTurbine", "Chiller:Electric:ASHRAE205"),
        *("ChillerHeater:Absorption:DoubleEffect", "Coil:DX:ASHRAE205:Performance"),
    ),
    "heat_pump_efficiency": (*_NO_COP, *(kind.format("Heating") for kind in _NO_COP_IN_MODE)),
    "fan_power": ("ZoneHVAC:HybridUnitaryHVAC",),
}
"""Equipment whose use of energy no single field scales."""


def out_of_reach(model: Model, parameter: str) -> list[str]:
    """The objects that the parameter should change and cannot, each as a message names it."""
    found = [described(item) for item in model.objects(*_OUT_OF_REACH.get(parameter, ()))]
    if parameter in ACTUATORS:
        found += [
            f"{described(item)}, whose program feeds on what the parameter changes"
            for item in ACTUATORS[parameter].unscalable(model)
        ]
    if parameter == "outdoor_air":
        found += [
            f"{described(item)}, whose minimum is a scheduled fraction of its supply air"
            for item in model.objects("Controller:OutdoorAir")
            if item.Minimum_Fraction_of_Outdoor_Air_Schedule_Name
        ]
    if parameter in ("window_conductance", "window_solar_gain"):
        found += [f"{described(item)}, which is not of simple glazing" for item in envelope.detailed_glazing(model)]
    if parameter == "envelope_conductance":
        found += [f"{described(item)}, which switches a construction" for item in envelope.switches(model)]
    return found
