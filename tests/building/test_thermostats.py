import pytest

pytestmark = pytest.mark.engine
JANUARY, JULY = "2023-01-11", "2023-07-12"
HEATING, COOLING = (f"Zone Thermostat {mode} Setpoint Temperature" for mode in ("Heating", "Cooling"))
NIGHTS = "Schedule:Compact,Nights,,Through: 12/31,For: AllDays,Until: 8:00,17,Until: 18:00,22,Until: 24:00,17;"
SEASONS = "Schedule:Compact,Type,,Through: 3/31,For: AllDays,Until: 24:00,3,Through: 12/31,For: AllDays,Until: 24:00,4;"
SINGLE = "ThermostatSetpoint:SingleHeatingOrCooling"


def single(*, keep_dual):
    def edit(model):
        control = next(model.objects("ZoneControl:Thermostat"))
        control.Control_Type_Schedule_Name, slot = "Type", 2 if keep_dual else 1
        control[f"Control_{slot}_Object_Type"], control[f"Control_{slot}_Name"] = SINGLE, "One"

    return edit


@pytest.mark.parametrize("switching", ["proportional", "zones"])
def test_a_single_set_point_is_set_back_both_ways_and_takes_a_shift(shop, switching):
    more = f"Schedule:Constant,Type,,3;{NIGHTS}{SINGLE},One,Nights;"
    building = shop("ideal_loads", JANUARY, more=more, edit=single(keep_dual=False))
    run = building.watch(building.used(0.6), HEATING, COOLING, tuning={"heating_setpoint": -1}, switching=switching)
    in_use = [19, 23.2] if switching == "proportional" else [21, 22]
    assert run.loc[[3, 12], [HEATING, COOLING]].to_numpy().ravel() == pytest.approx([16, 25, *in_use])
    assert building.driven.heats_above_cooling({"heating_setpoint": 1})


@pytest.mark.parametrize(("day", "expected"), [(JANUARY, [22, 22]), (JULY, [21, 24])])
def test_a_thermostat_that_is_single_in_one_season_keeps_both_kinds(shop, day, expected):
    building = shop("ideal_loads", day, more=f"{SEASONS}{NIGHTS}{SINGLE},One,Nights;", edit=single(keep_dual=True))
    assert building.watch(building.used(), HEATING, COOLING).loc[12, [HEATING, COOLING]].tolist() == expected


def test_a_comfort_thermostat_follows_the_area_and_a_shift(shop):
    dual = "ThermostatSetpoint:ThermalComfort:Fanger:DualSetpoint"
    more = f"""
        Schedule:Constant,Type,,4; Schedule:Constant,Low,,-0.5; Schedule:Constant,High,,0.5;
        Schedule:Constant,None,,0; Schedule:Constant,Clothes,,1; Schedule:Constant,Air,,0.1;
        People,Staff,Shop,Plant,People,10,,,0.3,,Activity,,,EnclosureAveraged,,None,
          ClothingInsulationSchedule,,Clothes,Air,Fanger;
        ZoneControl:Thermostat:ThermalComfort,Comfort,Shop,,,0,50,Type,{dual},Votes; {dual},Votes,Low,High;"""
    building = shop("ideal_loads", JANUARY, without="People", more=more)
    vote = "Zone Thermal Comfort Control Fanger Low Setpoint PMV"
    run = building.watch(building.used(0.5), vote, tuning={"heating_setpoint": -2})
    assert run[vote][[3, 12]].tolist() == pytest.approx([-2.25, -1.625])
    assert building.driven.dead_band_k() == 3


def test_a_staged_thermostat_follows_the_area(shop):
    more = f"""{NIGHTS} Schedule:Constant,High,,23;
        ZoneControl:Thermostat:StagedDualSetpoint,Stages,Shop,1,Nights,1,-1,,,,1,High,1,1;"""
    building = shop("ideal_loads", JANUARY, more=more)
    assert building.driven.dead_band_k() == 1
    hot, cold = (building.watch(building.used(share))["district_heat_kwh"].sum() for share in (1, 0.5))
    assert cold < 0.9 * hot
