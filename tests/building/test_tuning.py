import re

import numpy as np
import pytest

from hybrid import InputError
from hybrid.building import sweep
from hybrid.building.fields import find
from hybrid.building.model import parse
from hybrid.building.parameters import BASE_LOADS, PARAMETERS
from hybrid.building.sizes import freeze, moved
from hybrid.building.targets import TARGETS
from hybrid.building.tuning import factor_range, tune
from tools.hut import hut

WINDOW = """
WindowMaterial:SimpleGlazingSystem, Glass, 2.8, 0.6;
Construction, Window, Glass;
FenestrationSurface:Detailed, Window, Window, Window, Wall 0;
"""
LEAK = """
ZoneInfiltration:DesignFlowRate, Leak, Room, Always, Flow/Zone, 0;
EnergyManagementSystem:Actuator, leak, Leak, Zone Infiltration, Air Exchange Flow Rate;
EnergyManagementSystem:Sensor, sensed, Room, Zone Infiltration Current Density Volume Flow Rate;
"""


def values(model, path):
    return [field.number for field in find(model, path)]


def with_one(kind, **fields):
    model = parse("Version, 25.2;")
    return model, model.add(kind, defaultvalues=False, Name="It", **fields)


@pytest.mark.parametrize(
    ("name", "factor", "message"),
    [
        ("heating_efficiency", 1.25, r'"Burner" is 0.8 now, and cannot go past 0.99. The largest factor is 1.237\.'),
        ("heating_efficiency", 3.2, "The largest factor is 1.237"),
        ("window_conductance", 2.5, "is 2.8 now, .* The largest factor is 2.464"),
        ("window_solar_gain", 1.6, "is 0.6 now, .* The largest factor is 1.5"),
        ("equipment_heat", 1.3, "is 0.2 now, .* The largest factor is 1.25"),
    ],
)
def test_a_factor_past_a_fields_limit_is_refused_and_changes_nothing(name, factor, message):
    model = hut(WINDOW + "ElectricEquipment, Oven, Room, Always, EquipmentLevel, 1, , , 0, 0, 0.2;")
    text = model.text()
    with pytest.raises(InputError, match=message):
        tune(model, {name: factor})
    assert model.text() == text


def test_a_limit_is_that_of_the_calibrated_value():
    model = hut()
    sweep.check_changes(model, {"heating_efficiency": 1.3})
    tune(model, {"heating_efficiency": 0.9})
    sweep.apply(model, {"heating_efficiency": 1.3})
    assert values(model, "Coil:Heating:Fuel.Burner_Efficiency") == [0.936]


def test_each_value_of_a_sweep_is_checked_on_its_own():
    sweep.check_sweep(hut(), {"heating_efficiency": [1.1, 1.2, 1.23]})
    with pytest.raises(InputError, match="largest factor"):
        sweep.check_sweep(hut(), {"heating_efficiency": [1.1, 1.24]})


def test_any_factor_within_its_range_is_applied_in_full_and_can_be_undone():
    rng, paths = (
        np.random.default_rng(0),
        {
            "heating_efficiency": "Coil:Heating:Fuel.Burner_Efficiency",
            "window_conductance": "WindowMaterial:SimpleGlazingSystem.UFactor",
            "fan_power": "Fan:ConstantVolume.Pressure_Rise",
            "envelope_conductance": "Material.Wool.Conductivity",
        },
    )
    for name in list(paths) * 4:
        model = hut(WINDOW)
        factor, (before,) = rng.uniform(0.2, min(8, factor_range(model, name)[1])), values(model, paths[name])
        tune(model, {name: factor})
        assert values(model, paths[name])[-1] == pytest.approx(before * factor)
        tune(model, {name: 1 / factor})
        assert values(model, paths[name])[-1] == pytest.approx(before)


@pytest.mark.parametrize(
    ("name", "kind", "field", "before", "after"),
    [
        ("cooling_efficiency", "HeatPump:AirToWater", "Rated_COP_for_Cooling_at_Speed_1", 4, 5),
        ("heat_pump_efficiency", "HeatPump:AirToWater", "Rated_COP_for_Heating_at_Speed_1", "", 3.75),
        (
            "heat_pump_efficiency",
            "HeatPump:WaterToWater:EquationFit:Heating",
            "Reference_Heating_Power_Consumption",
            5,
            4,
        ),
        ("cooling_efficiency", "ChillerHeater:Absorption:DirectFired", "Fuel_Input_to_Cooling_Output_Ratio", 1, 0.8),
        ("heating_efficiency", "ZoneHVAC:HighTemperatureRadiant", "Combustion_Efficiency", 0.6, 0.75),
        ("fan_power", "Fan:ComponentModel", "Maximum_Fan_Static_Efficiency", 0.5, 0.4),
        ("fan_power", "ZoneVentilation:DesignFlowRate", "Fan_Pressure_Rise", 40, 50),
        ("pump_power", "Pump:VariableSpeed:Condensate", "Design_Pump_Head", 4000, 5000),
        ("outdoor_air", "ZoneHVAC:UnitVentilator", "Minimum_Outdoor_Air_Flow_Rate", 0.4, 0.5),
    ],
)
def test_a_parameter_reaches_less_common_plant(name, kind, field, before, after):
    model, item = with_one(kind, **{field: before})
    sweep.apply(model, {name: 1.25})
    assert item[field] == pytest.approx(after)


def test_a_speed_that_a_heat_pump_lacks_stays_blank():
    model, item = with_one("HeatPump:AirToWater")
    tune(model, {"heat_pump_efficiency": 1.2})
    assert (item.Rated_COP_for_Heating_at_Speed_2, item.Rated_COP_for_Cooling_at_Speed_1) == ("", "")


def test_every_target_names_fields_that_energyplus_has():
    model = parse("Version, 25.2;")
    for name, targets in TARGETS.items():
        for target in targets:
            prefixes = tuple(kind.upper().removesuffix("*") for kind in target.kinds)
            assert all(any(kind.startswith(each) for kind in model.idf.model.dtls) for each in prefixes), name
            items = [model.add(kind) for kind in model.idf.model.dtls if kind.startswith(prefixes)]
            assert any(re.search(target.pattern, field) for item in items for field in item.objls), target


def test_a_ventilators_fans_and_exchanger_change_with_its_air_and_other_fans_do_not():
    model = hut("""
        ZoneHVAC:EnergyRecoveryVentilator, Unit, , Core, 0.2, 0.2, In, Out;
        Fan:OnOff, In, , 0.5, 100, 0.2; Fan:OnOff, Out, , 0.5, 100, 0.2;
        HeatExchanger:AirToAir:SensibleAndLatent, Core, , 0.2;""")
    sweep.apply(model, {"outdoor_air": 1.5})
    assert values(model, "ZoneHVAC:EnergyRecoveryVentilator.Exhaust_Air_Flow_Rate") == [0.3]
    assert values(model, "HeatExchanger:AirToAir:SensibleAndLatent.Nominal_Supply_Air_Flow_Rate") == [0.3]
    assert values(model, "Fan:*.Maximum_Flow_Rate") == [2, 0.3, 0.3]


@pytest.mark.parametrize(
    ("name", "more", "message"),
    [
        ("cooling_efficiency", "Chiller:ConstantCOP, A, 1, 3; Chiller:Absorption, B;", 'Chiller:Absorption "B"'),
        ("heat_pump_efficiency", "AirConditioner:VariableRefrigerantFlow:FluidTemperatureControl, V;", 'Control "V"'),
        ("outdoor_air", "Controller:OutdoorAir, C, , , , , 1, 2, , , , , , , , , , , Always;", "scheduled fraction"),
        (
            "window_conductance",
            WINDOW + "WindowMaterial:Glazing, Pane; Construction, Sky, Pane; Window, W, Sky, Roof;",
            '"Sky"',
        ),
        ("infiltration", LEAK + "EnergyManagementSystem:Program, p, SET a = sensed, SET leak = 2 * a;", "feeds on"),
        ("window_conductance", "WindowMaterial:SimpleGlazingSystem, Unused, 2, 0.5;", "no field"),
        ("pump_power", "Pump:ConstantSpeed, Mains, In, Out, autosize, 0.001, autosize;", "no field"),
        ("plant_size", "Sizing:Parameters, 1.2, 1.2;", "no field"),
    ],
)
def test_a_change_that_would_reach_part_of_the_building_or_none_is_refused(name, more, message):
    with pytest.raises(InputError, match=message):
        sweep.check_changes(hut(more), {name: 0.8})


def test_a_program_that_multiplies_its_own_flow_is_scaled_once():
    model = hut(LEAK + "EnergyManagementSystem:Program, p, SET leak = 2, SET leak = leak * share;")
    sweep.apply(model, {"infiltration": 0.5})
    (program,) = model.objects("EnergyManagementSystem:Program")
    assert program.obj[2:] == ["SET LEAK = (2) * 0.5000000", "SET leak = leak * share"]


def test_an_efficiency_that_reaches_part_of_its_end_use_is_not_calibrated():
    assert factor_range(hut("Chiller:ConstantCOP, A, 1, 3;"), "cooling_efficiency") == (0, np.inf)
    assert factor_range(hut("Chiller:ConstantCOP, A, 1, 3; Chiller:Absorption, B;"), "cooling_efficiency") is None


def test_burners_of_every_fuel_are_reached_and_electric_boilers_are_not():
    fuels = ("NaturalGas", "FuelOilNo1", "Propane", "Coal", "Electricity")
    model = parse("".join(f"Boiler:HotWater, {fuel}, {fuel}, 1, 0.8;" for fuel in fuels))
    tune(model, {"heating_efficiency": 1.1})
    assert values(model, "Boiler:HotWater.Nominal_Thermal_Efficiency") == [0.88, 0.88, 0.88, 0.88, 0.8]
    assert "oil_heating_kwh" in PARAMETERS["heating_efficiency"].scales


def test_a_standing_load_takes_the_resource_that_the_model_has():
    model = parse("Boiler:HotWater, B, Diesel, 1, 0.8; DistrictHeating:Steam, Main;")
    tune(model, dict.fromkeys(BASE_LOADS, 2))
    loads = {item.Name: (item.Fuel_Use_Type, item.Design_Level) for item in model.objects("Exterior:FuelEquipment")}
    assert loads["hybrid oil_base_load"] == ("Diesel", 2000)
    assert loads["hybrid district_heat_base_load"] == ("DistrictHeatingSteam", 2000)
    assert loads["hybrid gas_base_load"] == ("NaturalGas", 2000)


def layers(model, surface):
    (field,) = find(model, f"BuildingSurface:Detailed.{surface}.Construction_Name")
    (construction,) = (each for each in model.objects("Construction") if each.Name == field.item.Construction_Name)
    materials = {each.Name: each.Conductivity for each in model.objects("Material")}
    return [materials[name] for name in construction.obj[2:]]


def test_insulation_changes_in_the_envelope_and_not_where_inner_surfaces_share_it():
    model = hut("InternalMass, Partitions, Wall, Room, , 10;")
    tune(model, {"envelope_conductance": 0.5})
    assert [layers(model, name) for name in ("Wall 0", "Ceiling", "Attic floor", "Roof", "Floor")] == [
        *([1, 0.02, 0.2], [0.02, 0.2], [0.2, 0.02], [0.2], [0.04, 0.2])
    ]
    assert next(model.objects("InternalMass")).Construction_Name == "Wall"
    assert find(model, "Construction.Wall.Layer_2")[0].item.Layer_2 == "Wool"
    sweep.apply(model, {"Material.Wool.Thickness": "x2"})
    assert values(model, "Material.Wool.Thickness") == [0.16, 0.16]


def test_a_ceiling_of_tiles_under_an_insulated_roof_is_left_alone():
    model = hut("Material:NoMass, Tiles, Smooth, 0.22;")
    constructions = {each.Name: each for each in model.objects("Construction")}
    for name, materials in {"Ceiling": ["Tiles"], "Attic floor": ["Tiles"], "Roof": ["Wool"]}.items():
        constructions[name].obj[2:] = materials
    tune(model, {"envelope_conductance": 0.5})
    assert (values(model, "Material:NoMass.Thermal_Resistance"), layers(model, "Roof")) == ([0.22], [0.02])


def test_floors_and_walls_that_are_given_by_a_factor_are_reached():
    model = hut("""
        Construction:FfactorGroundFloor, Slab, 1.2, 100, 40; Floor:GroundContact, Slab, Slab, Room;
        Construction:CfactorUndergroundWall, Cellar, 3, 2; Wall:Underground, Cellar, Cellar, Room;""")
    assert factor_range(model, "envelope_conductance")[1] == pytest.approx(8.68, abs=0.01)
    tune(model, {"envelope_conductance": 0.5})
    assert values(model, "Construction:FfactorGroundFloor.FFactor") == [0.6]
    assert values(model, "Construction:CfactorUndergroundWall.CFactor") == [1.5]


@pytest.mark.parametrize("value", [float("nan"), float("inf"), "nan", "-inf", "x" + "9" * 400, True])
@pytest.mark.parametrize("path", ["infiltration", "Material.Wool.Thickness", "Schedule:Constant.Always.Name"])
def test_what_is_no_finite_number_is_refused(path, value):
    with pytest.raises(InputError, match="not a number"):
        sweep.apply(hut(), {path: value})
    with pytest.raises(InputError, match="not a number"):
        sweep.sweep_points({path: [1, value]}, 4, 0)


def test_a_negative_seed_is_refused():
    with pytest.raises(InputError, match="seed is -1"):
        sweep.sweep_points({"infiltration": [1, 2]}, 4, -1)


def test_a_factor_does_not_skip_fields_that_are_autosized():
    with pytest.raises(InputError, match='works this field out for Coil:Heating:Fuel "Other"'):
        sweep.apply(
            hut("Coil:Heating:Fuel, Other, , NaturalGas, 0.8, autosize;"), {"Coil:Heating:Fuel.Nominal_Capacity": "x2"}
        )


def test_a_cooling_tower_keeps_its_own_sizes_and_not_those_of_free_convection():
    fields = {"Design_Fan_Power": "autosize", "Design_UFactor_Times_Area_Value": "autosize"}
    model, tower = with_one(
        "CoolingTower:SingleSpeed", **fields, Free_Convection_Regime_UFactor_Times_Area_Value="autocalculate"
    )
    sizes = {
        "Fan Power at Design Air Flow Rate [W]": "9000",
        "U-Factor Times Area Value at Design Air Flow Rate [W/C]": "50000",
        "Free Convection U-Factor Times Area Value [W/K]": "5000",
    }
    freeze(model, {f"CoolingTower:SingleSpeed, IT, {name}": size for name, size in sizes.items()})
    assert [tower[name] for name in fields] == [9000, 50000]


def test_a_size_that_is_autosized_by_default_or_misreported_as_stated_is_fixed_too():
    model, coil = with_one("Coil:Heating:Water")
    heater = model.add("ZoneHVAC:HighTemperatureRadiant", Name="It", Heating_Design_Capacity="autosize")
    sizes = {
        "Coil:Heating:Water, IT, Design Size Maximum Water Flow Rate [m3/s]": "2.0E-004",
        "ZoneHVAC:HighTemperatureRadiant, IT, User-Specified Heating Design Capacity [W]": "14000",
    }
    freeze(model, sizes)
    assert (coil.Maximum_Water_Flow_Rate, heater.Heating_Design_Capacity) == (0.0002, 14000)


def test_only_a_size_that_energyplus_uses_counts_as_resized():
    def sizes(flow):
        stated = {"Fan:OnOff, A, User-Specified Maximum Flow Rate [m3/s]": "1"}
        return stated | {f"Fan:OnOff, {name}, Design Size Maximum Flow Rate [m3/s]": flow for name in "AB"}

    assert moved(sizes("2"), sizes("1")) == {"FAN:ONOFF, B, Design Size Maximum Flow Rate [m3/s]": -0.5}
