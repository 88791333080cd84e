"""A model's EMS programs do not cancel the operation."""

import pytest

pytestmark = pytest.mark.engine
JANUARY = "2023-01-11"
HEATING = "Zone Thermostat Heating Setpoint Temperature"
CALLED = "EnergyManagementSystem:ProgramCallingManager,Calls,BeginTimestepBeforePredictor,Own;"
TIMER = "EnergyManagementSystem:Program,Own,IF (Hour >= 8) && (Hour < 18),SET it = {},ELSE,SET it = {},ENDIF;" + CALLED
UNIT = """
    HVACTemplate:Zone:Unitary,Shop,Unit,Stat,autosize,,,Sum,0.01,0.001;
    HVACTemplate:System:Unitary,Unit,Plant,Shop,autosize,Plant,,,,,,,,,,,Gas,,,,,,,,,NoEconomizer;"""


@pytest.mark.parametrize(
    "target", ["Shop,Zone Temperature Control,Heating Setpoint", "Held,Schedule:Constant,Schedule Value"]
)
def test_set_points_from_a_program_follow_the_log(shop, target):
    more = f"Schedule:Constant,Held,,20;HVACTemplate:Thermostat,Stat,Held,,,24;{TIMER.format(22, 14)}"
    more += f"EnergyManagementSystem:Actuator,it,{target};"
    building = shop("ideal_loads", JANUARY, without="HVACTemplate:Thermostat", more=more)
    run = building.watch(building.used(0.5), HEATING, tuning={"heating_setpoint": 1})
    assert run[HEATING][[9, 12, 19]].tolist() == [15, 19, 19]
    assert building.driven.dead_band_k() == 2


def test_an_air_loop_on_a_programs_timer_follows_the_log(shop):
    more = UNIT + TIMER.format(0, 1) + "EnergyManagementSystem:Actuator,it,Unit,AirLoopHVAC,Availability Status;"
    building = shop("ideal_loads", JANUARY, without="HVACTemplate:Zone", more=more)
    gas = building.watch(building.used())["gas_kwh"]
    assert gas.index[gas > 0].tolist() == list(range(10, 20))


def test_a_programs_outdoor_air_follows_the_area_and_the_schedule_that_it_reads(shop):
    more = f"""{UNIT} {CALLED}
        EnergyManagementSystem:Sensor,running,Plant,Schedule Value;
        EnergyManagementSystem:Actuator,it,Unit OA Controller,Outdoor Air Controller,Air Mass Flow Rate;
        EnergyManagementSystem:Program,Own,SET it = 0.2 * running;"""
    building = shop("ideal_loads", JANUARY, without="HVACTemplate:Zone", more=more)
    flow = "Air System Outdoor Air Mass Flow Rate"
    assert building.watch(building.used(0.5), flow)[flow][[9, 19]].tolist() == pytest.approx([0, 0.1])


def test_a_program_that_switches_plant_by_the_weather_goes_on(shop):
    more = f"""Schedule:Constant,Morning,,1; {CALLED}
        EnergyManagementSystem:Sensor,outside,Environment,Site Outdoor Air Drybulb Temperature;
        EnergyManagementSystem:Actuator,it,Morning,Schedule:Constant,Schedule Value;
        EnergyManagementSystem:Program,Own,SET it = outside < 0;"""
    building = shop("morning_heating", JANUARY, "2023-01-20", without="Schedule:Compact, Morning", more=more)
    outside = "Site Outdoor Air Drybulb Temperature"
    run = building.watch(building.used(), outside).loc[12]
    mild, cold = run["hvac_kwh"][run[outside] > 1], run["hvac_kwh"][run[outside] < -1]
    assert (mild.max(), cold.min() > 0) == (0, True)


def test_a_program_that_overrides_a_set_point_on_design_days_sizes_the_plant_as_before(shop):
    more = f"""Schedule:Compact,Held,,Through: 12/31,For: AllDays,Until: 24:00,24;
        HVACTemplate:Thermostat,Stat,,21,Held; {CALLED}
        EnergyManagementSystem:Sensor,outside,Environment,Site Outdoor Air Drybulb Temperature;
        EnergyManagementSystem:Actuator,it,Held,Schedule:Compact,Schedule Value;
        EnergyManagementSystem:Program,Own,IF outside > 32.5,SET it = 30,ELSE,SET it = Null,ENDIF;"""
    building = shop("other_equipment", JANUARY, without="HVACTemplate:Thermostat", more=more)
    own, driven = ([*map(float, run.sizes().values())] for run in (building.before, building.drive(building.used())[1]))
    assert driven == pytest.approx(own, rel=0.01)  # The override arrives one time step late.
