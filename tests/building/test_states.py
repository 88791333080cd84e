"""The log says when the building is in use, whatever the model's own calendar says."""

import pytest

pytestmark = pytest.mark.engine
JULY, JANUARY = "2023-07-12", "2023-01-11"
HEATING, COOLING = (f"Zone Thermostat {mode} Setpoint Temperature" for mode in ("Heating", "Cooling"))


def with_break(name, on, off, *, last="8/30"):
    """A weekday schedule that stays at `off` from 12 June. Design days have it on."""
    day = f"Until: 8:00,{off},Until: 18:00,{on},Until: 24:00,{off}"
    rest = f"For: AllOtherDays,Until: 24:00,{off}"
    term, sizing = f"For: Weekdays SummerDesignDay WinterDesignDay,{day},{rest}", f"For: SummerDesignDay,{day},{rest}"
    return f"Schedule:Compact,{name},Any,Through: 6/11,{term},Through: {last},{sizing},Through: 12/31,{term};"


def hours_with(values):
    return values.index[values > 0].tolist()


@pytest.mark.parametrize(
    ("without", "more"),
    [
        ("^$", ""),
        ("RunPeriodControl|Schedule:Compact", with_break("Open", 1, 0.1) + with_break("Plant", 1, 0)),
        (
            "RunPeriodControl|Schedule:Compact, Plant|People",
            with_break("Plant", 1, 0) + "People,Staff,Shop,Open,People,10,,,0.3,,Activity;",
        ),
    ],
    ids=["a special day", "in every schedule", "in the plant's schedule alone"],
)
def test_cooling_runs_in_the_models_own_summer_break(shop, without, more):
    building = shop("summer_break", JULY, without=without, more=more)
    assert hours_with(building.watch(building.used())["hvac_kwh"]) == list(range(10, 20))


def test_thermostats_that_are_both_set_back_for_the_summer_return_with_the_log(shop):
    more = with_break("Warm", 21, 15) + with_break("Cool", 24, 30) + "HVACTemplate:Thermostat,Stat,Warm,,Cool;"
    building = shop("summer_break", JULY, without="RunPeriodControl|HVACTemplate:Thermostat", more=more)
    assert building.watch(building.used(), COOLING)[COOLING][[9, 10, 19, 20]].tolist() == [30, 24, 24, 30]


@pytest.mark.parametrize(("last", "runs"), [("8/30", False), ("6/25", True)], ids=["a season", "two weeks"])
def test_a_cooling_coil_stays_off_for_a_season_but_not_for_a_shut_down(shop, last, runs):
    def seasonal(model):
        next(model.objects("Coil:Cooling:DX:SingleSpeed")).Availability_Schedule_Name = "Coil"

    more = with_break("Coil", 1, 0, last=last)
    building = shop("summer_break", "2023-06-21", without="RunPeriodControl", more=more, edit=seasonal)
    rate = "Cooling Coil Electricity Rate"
    assert building.watch(building.used(), rate)[rate].any() == runs


def test_hot_water_returns_with_the_people_in_the_models_own_break(shop):
    building = shop("summer_break", JULY, more="WaterUse:Equipment,Taps,,0.001,Plant;")
    flow = "Water Use Equipment Total Volume Flow Rate"
    litres = [1000 * building.watch(building.used(share), flow)[flow].sum() for share in (0, 0.5)]
    assert litres == pytest.approx([0, 5])


def test_a_working_day_that_the_log_has_closed_uses_a_day_offs_hot_water(shop):
    building = shop("morning_heating", "2023-01-08", "2023-01-09", more="WaterUse:Equipment,Taps,,0.001,Open;")
    flow = "Water Use Equipment Total Volume Flow Rate"
    at_noon = [building.watch(building.used(share), flow)[flow][12].tolist() for share in (0, 0.3)]
    assert at_noon == [pytest.approx([0.0001, 0.0001]), pytest.approx([0.0001, 0.001])]


def test_heating_that_the_model_runs_only_in_the_morning_follows_the_log(shop):
    building = shop("morning_heating", JANUARY)
    assert hours_with(building.watch(building.used())["hvac_kwh"]) == list(range(10, 20))


@pytest.mark.parametrize(
    ("day", "timer", "hours"),
    [
        ("2023-01-14", "For: Weekdays,Until: 24:00,1,For: AllOtherDays,Until: 24:00,0", range(10, 20)),
        (JANUARY, "For: AllDays,Until: 1:00,1,Until: 24:00,0", [0]),
    ],
    ids=["off at weekends", "night storage"],
)
def test_heating_without_working_hours_of_its_own(shop, day, timer, hours):
    more = f"Schedule:Compact,Morning,Any,Through: 12/31,{timer};"
    building = shop("morning_heating", day, without="Schedule:Compact, Morning", more=more)
    rate = "Baseboard Total Heating Rate"
    assert hours_with(building.watch(building.used(), rate)[rate]) == list(hours)
