"""A heated room under a draughty attic, plain enough for its heat loss to be worked out by hand.

It is 10 m by 10 m by 3 m and kept at 20 C. It has no gains and no windows, its floor is adiabatic, its surfaces
exchange no radiation, and their film resistances are 0.13 m2K/W inside and 0.04 outside.
"""

from hybrid.building.model import Model, parse

WALLS_M2, CEILING_M2, SETPOINT_C = 120, 100, 20
FAN_M3_S, FAN_PA, FAN_EFFICIENCY, BURNER_EFFICIENCY = 2, 200, 0.5, 0.8
CORNERS = [(0, 0), (10, 0), (10, 10), (0, 10)]

TEXT = f"""
Version, 25.2;
Building, Hut, 0, City, 0.04, 0.4, MinimalShadowing, 6, 1;
SimulationControl, No, No, No, No, Yes;
Timestep, 2;
GlobalGeometryRules, UpperLeftCorner, Counterclockwise, World;
Site:HeightVariation, 0.22, 370, 0;
Material, Brick, Rough, 0.1, 1, 1900, 800, 0.001, 0, 0;
Material, Board, Smooth, 0.02, 0.2, 800, 1000, 0.001, 0, 0;
Material, Wool, Rough, 0.08, 0.04, 30, 1000, 0.001, 0, 0;
Construction, Wall, Brick, Wool, Board;
Construction, Ceiling, Wool, Board;
Construction, Attic floor, Board, Wool;
Construction, Roof, Board;
Construction, Floor, Wool, Board;
SurfaceProperty:ConvectionCoefficients:MultipleSurface, AllExteriorSurfaces,
  Inside, Value, 7.692, , , Outside, Value, 25;
SurfaceProperty:ConvectionCoefficients:MultipleSurface, AllInteriorSurfaces, Inside, Value, 7.692;
Zone, Room, 0, 0, 0, 0, 1, 1, 3, 300;
Zone, Attic, 0, 0, 0, 0, 1, 1, 1, 100;
Schedule:Constant, Always, , 1;
Schedule:Constant, Set point, , {SETPOINT_C};
ZoneInfiltration:DesignFlowRate, Eaves, Attic, Always, Flow/Zone, 50;
ZoneControl:Thermostat, Thermostat, Room, Always, ThermostatSetpoint:SingleHeating, Heating;
ThermostatSetpoint:SingleHeating, Heating, Set point;
ZoneHVAC:EquipmentConnections, Room, Equipment, Supply, Intake, Room air;
ZoneHVAC:EquipmentList, Equipment, SequentialLoad, ZoneHVAC:UnitHeater, Heater, 1, 1;
ZoneHVAC:UnitHeater, Heater, Always, Intake, Supply, Fan:ConstantVolume, Fan, {FAN_M3_S},
  Coil:Heating:Fuel, Burner, Always, Yes;
Fan:ConstantVolume, Fan, Always, {FAN_EFFICIENCY}, {FAN_PA}, {FAN_M3_S}, 0.9, 1, Intake, Fan outlet;
Coil:Heating:Fuel, Burner, Always, NaturalGas, {BURNER_EFFICIENCY}, 60000, Fan outlet, Supply;
"""


def hut(more: str = "") -> Model:
    """`more` is IDF text to add."""
    flat = {height: [(x, y, height) for x, y in CORNERS] for height in (0, 3, 4)}
    surfaces = [
        ("Floor", "Floor", "Floor", "Room", "Adiabatic", "", flat[0][::-1]),
        ("Ceiling", "Ceiling", "Ceiling", "Room", "Surface", "Attic floor", flat[3]),
        ("Attic floor", "Floor", "Attic floor", "Attic", "Surface", "Ceiling", flat[3][::-1]),
        ("Roof", "Roof", "Roof", "Attic", "Outdoors", "", flat[4]),
    ]
    for number, (left, right) in enumerate(zip(CORNERS, [*CORNERS[1:], CORNERS[0]], strict=True)):
        corners = [(*left, 3), (*left, 0), (*right, 0), (*right, 3)]
        surfaces.append((f"Wall {number}", "Wall", "Wall", "Room", "Outdoors", "", corners))
    text = "".join(
        f"BuildingSurface:Detailed, {name}, {kind}, {construction}, {zone}, , {boundary}, {behind}, NoSun, NoWind, , 4,"
        f" {', '.join(str(number) for corner in corners for number in corner)};\n"
        for name, kind, construction, zone, boundary, behind, corners in surfaces
    )
    return parse(TEXT + text + more)
