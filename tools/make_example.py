"""Write the example study's model, weather and simulated meter readings.

    python -m tools.make_example

The readings come from `true_building`, which differs from the model in ways the study is not told.
"""

import datetime as dt
import io
from pathlib import Path

import numpy as np
import pandas as pd
from geomeppy import IDF

from hybrid.building.climate import size_for
from hybrid.building.idd import idd_path
from hybrid.building.loading import load
from hybrid.building.model import Model
from hybrid.inputs import references
from hybrid.inputs.calendar import standard_time
from hybrid.inputs.meters.readings import write_hourly
from hybrid.inputs.weather.epw import HEADER_LINES, lay_on, read_epw
from tools.rig import Rig

ROOT = Path(__file__).parents[1]
MODEL, WEATHER = ROOT / "idf_templates/fan_coil_office.idf", ROOT / "weather/chicago_may_to_october.epw"
ZONE = "America/Chicago"
FIRST, LAST_READING, LAST = dt.date(2018, 5, 1), dt.date(2018, 8, 21), dt.date(2018, 10, 31)

OBJECTS = """
Version, 25.2;
Building, Fan coil office, 0, City, 0.04, 0.4, FullExterior, 25, 1;
SimulationControl, Yes, No, Yes, No, Yes;
Timestep, 4;
GlobalGeometryRules, UpperLeftCorner, Counterclockwise, World;
RunPeriod, Season, 5, 1, , 10, 31;
Site:Location, Chicago, 41.98, -87.92, -6, 201;
Site:GroundTemperature:BuildingSurface, 19, 19, 19, 19, 20, 21, 22, 22, 22, 21, 20, 19;
Sizing:Parameters, 1.25, 1.15;
Material, Concrete, MediumRough, 0.15, 1.7, 2240, 840;
Material, Brick, Rough, 0.1, 0.9, 1920, 790;
Material, Wall insulation, MediumRough, 0.07, 0.036, 30, 1200;
Material, Roof insulation, MediumRough, 0.085, 0.036, 30, 1200;
Material, Plasterboard, Smooth, 0.025, 0.16, 800, 1090;
WindowMaterial:SimpleGlazingSystem, Double glazing, 2.4, 0.35;
Construction, Outside wall, Brick, Wall insulation, Plasterboard;
Construction, Roof, Roof insulation, Concrete;
Construction, Slab, Concrete;
Construction, Partition, Plasterboard;
Construction, Window, Double glazing;
ScheduleTypeLimits, Number;
Schedule:Constant, Activity, Number, 120;
Schedule:Constant, Always, Number, 1;
Schedule:Constant, Tank temperature, Number, 60;
Schedule:Constant, Plant room temperature, Number, 20;
People, Staff, Offices, Staff present, Area/Person, , , 15, 0.3, , Activity;
Lights, Ceiling lights, Offices, Lights on, Watts/Area, , 9, , 0, 0.4, 0.2;
ElectricEquipment, Plug loads, Offices, Plugs on, Watts/Area, , 13, , 0, 0.4;
ZoneInfiltration:DesignFlowRate, Leaks, Offices, Always, AirChanges/Hour, , , , 0.2;
Exterior:Lights, Car park, Always, 1200, AstronomicalClock;
WaterHeater:Mixed, Hot water, 0.4, Tank temperature, 2, 80, Modulate, 20000, 0, , , NaturalGas, 0.8, , 20,
  NaturalGas, 0.8, 0, NaturalGas, 0, Schedule, Plant room temperature, , , 4, , 4, , 0.00002, Staff present;
HVACTemplate:Thermostat, Office thermostat, Heating set point, , Cooling set point;
HVACTemplate:Plant:ChilledWaterLoop, Chilled water, , Intermittent, , , , 7, VariablePrimaryNoSecondary;
HVACTemplate:Plant:Chiller, Chiller, ElectricScrewChiller, autosize, 3.2, AirCooled, , 1, 0.1, 1, 1, 0.1;
HVACTemplate:Plant:HotWaterLoop, Hot water loop, , Intermittent, , , , 70, VariableFlow;
HVACTemplate:Plant:Boiler, Boiler, HotWaterBoiler, autosize, 0.85, NaturalGas;
"""
# Name: the value by day (08:00 to 18:00 on working days) and at other times.
SCHEDULES = {
    "Staff present": (0.9, 0),
    "Lights on": (0.9, 0.05),
    "Plugs on": (0.85, 0.3),
    "Fan coils on": (1, 0),
    "Heating set point": (21, 16),
    "Cooling set point": (23.5, 27),
}
CONSTRUCTIONS = {"wall": "Partition", "floor": "Slab", "ceiling": "Slab", "roof": "Roof"}


def write_weather() -> None:
    """One season of the typical year in the engine's package."""
    lines = references.locate("tmy3:Chicago", ROOT).read_text(encoding="utf-8").splitlines()
    season = [line for line in lines[HEADER_LINES:] if FIRST.month <= int(line.split(",")[1]) <= LAST.month]
    header = [*lines[: HEADER_LINES - 1], f"DATA PERIODS,1,1,Data,Tuesday,{FIRST:%m/%d},{LAST:%m/%d}"]
    WEATHER.write_text("\n".join([*header, *season, ""]), encoding="utf-8")


def write_model() -> None:
    """A 40 m by 20 m office on two floors, with a north and a south zone on each."""
    IDF.setiddname(str(idd_path()))
    idf = IDF(io.StringIO(OBJECTS + "".join(_schedule(name, *values) for name, values in SCHEDULES.items())))
    for name, south in (("South", 0), ("North", 10)):
        corners = [(40, south), (40, south + 10), (0, south + 10), (0, south)]
        idf.add_block(name=name, coordinates=corners, height=7, num_stories=2)
    idf.intersect_match()
    idf.set_wwr(0.4, construction="Window")
    for surface in idf.getsurfaces():
        kind = surface.Surface_Type.lower()
        outside = kind == "wall" and surface.Outside_Boundary_Condition == "outdoors"
        surface.Construction_Name = "Outside wall" if outside else CONSTRUCTIONS[kind]

    model = Model(idf)
    zones = [zone.Name for zone in model.objects("Zone")]
    model.add("ZoneList", Name="Offices").obj.extend(zones)
    for zone in zones:
        model.add(
            "HVACTemplate:Zone:FanCoil",
            Zone_Name=zone,
            Template_Thermostat_Name="Office thermostat",
            Outdoor_Air_Flow_Rate_per_Person=0.008,
            System_Availability_Schedule_Name="Fan coils on",
            Capacity_Control_Method="CyclingFan",
        )
    epw = read_epw(references.locate("tmy3:Chicago", ROOT))
    year = lay_on(epw, dt.date(2018, 1, 1), dt.date(2018, 12, 31), standard_time(ZONE, 2018))
    size_for(model, year.hourly, epw.elevation_m)
    MODEL.write_text(model.text(comments=True), encoding="utf-8")


def _schedule(name: str, by_day: float, otherwise: float) -> str:
    gains = name in ("Staff present", "Lights on", "Plugs on")
    return (
        f"Schedule:Compact, {name}, Number, Through: 12/31, For: Weekdays, Until: 08:00, {otherwise}, "
        f"Until: 18:00, {by_day}, Until: 24:00, {otherwise}, For: SummerDesignDay, Until: 24:00, {by_day}, "
        f"For: WinterDesignDay, Until: 24:00, {0 if gains else by_day}, For: AllOtherDays, Until: 24:00, {otherwise};"
    )


def true_building() -> tuple[Rig, pd.DataFrame]:
    """The model with a worn chiller, a leakier envelope and more hot water, and its operation: under half in use."""
    model = load(MODEL)
    next(model.objects("Chiller:Electric:EIR")).Reference_COP *= 0.96
    next(model.objects("ZoneInfiltration:DesignFlowRate")).Air_Changes_per_Hour *= 1.25
    next(model.objects("WaterHeater:Mixed")).Peak_Use_Flow_Rate *= 1.03
    rig = Rig(model, str(FIRST), str(LAST), epw=WEATHER, zone=ZONE, setback_k={"heating": 0, "cooling": 0})
    return rig, rig.office_operation(2018, lighting=0.34, equipment=0.33, hvac=0.45)


def write_readings() -> None:
    """Hourly readings with 1% noise, and two outages of the logger."""
    rig, operation = true_building()
    energy, _ = rig.drive(operation)
    readings = energy * np.random.default_rng(1).normal(1, 0.01, energy.shape)
    readings["hvac_in_use"] = operation["hvac_in_use"]
    readings.loc["2018-06-12 09:00":"2018-06-13 14:00"] = np.nan
    readings.loc["2018-07-28":"2018-07-29"] = np.nan
    write_hourly(readings.loc[: str(LAST_READING)].round(3), ROOT / "calibration/simulated_meters.csv")


if __name__ == "__main__":
    write_weather()
    write_model()
    write_readings()
