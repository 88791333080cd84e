"""All that reports to the equipment meter is equipment, and is counted once."""

import pytest

pytestmark = pytest.mark.engine
PLUGS = "ElectricEquipment,Plugs,Shop,Open,EquipmentLevel,1000;"
STOVE = "OtherEquipment,Stove,NaturalGas,Shop,Open,EquipmentLevel,500;"
HEATER = "ZoneBaseboard:OutdoorTemperatureControlled,Heater,Shop,Plant,4000,-20,1,5,0.3;"
SERVERS = """
    Curve:Biquadratic,Flat,1,0,0,0,0,0,0,1,-10,99; Curve:Quadratic,Fans,0,1,0,0,99;
    ElectricEquipment:ITE:AirCooled,Servers,Shop,FlowFromSystem,Watts/Unit,500,4,,,,Flat,0.2,0.0001,Flat,Fans,15,,
      ZoneAirNode,,,,0,,0.9;"""
DIMMER = """
    EnergyManagementSystem:Actuator,it,Tills,OtherEquipment,Power Level;
    EnergyManagementSystem:Program,Own,SET it = 100;
    EnergyManagementSystem:ProgramCallingManager,Calls,BeginTimestepBeforePredictor,Own;"""


@pytest.mark.parametrize(
    ("more", "installed_kw"),
    [(PLUGS + STOVE + DIMMER, 4), (HEATER, 3), (SERVERS, 5.2)],
    ids=["other equipment", "a baseboard", "servers"],
)
def test_the_equipment_meter_shows_what_the_operation_asks(shop, more, installed_kw):
    building = shop("other_equipment", "2023-01-11", more=more)
    assert building.survey.installed("equipment") == pytest.approx(installed_kw, rel=0.01)
    asked = building.operation()
    for scale in (1, 2):
        installed = building.wiring.installed_kw | {"equipment": scale * installed_kw}
        driven = building.rewired(installed_kw=installed)
        run = building.simulate(driven.text(asked.assign(equipment_kwh=scale * asked["equipment_kwh"])))
        metered = run.hourly["INTERIOREQUIPMENT:ELECTRICITY"].to_numpy() / 3.6e6
        assert metered == pytest.approx(scale * asked["equipment_kwh"].to_numpy(), rel=0.002)


def test_the_model_with_a_missing_comma_runs(shop):
    building = shop("missing_comma", "2023-01-11")
    assert building.watch(building.used())["equipment_kwh"].to_numpy() == pytest.approx(0.5, rel=0.001)
