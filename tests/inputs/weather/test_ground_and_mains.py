import datetime as dt
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hybrid import InputError
from hybrid.building import ground
from hybrid.building.climate import in_weather, relocate
from hybrid.building.loading import load_any
from hybrid.building.period import set_period
from hybrid.inputs import references
from hybrid.inputs.weather.epw import as_it_is, lay_on, parse_epw, read_epw, text_to_run
from hybrid.inputs.weather.sources import read_weather
from hybrid.inputs.weather.station import Station
from hybrid.inputs.weather.warming import warmed

MAINS = "Mains Water Temperature"
FROM_FILE = "Site:WaterMainsTemperature, CorrelationFromWeatherFile;"
UNDER_FLOOR, FC_FACTOR = "Ground Temperature", "Simple Factor Model Ground Temperature"
UNDISTURBED = ["Surface Ground Temperature", "Deep Ground Temperature", FC_FACTOR]
JULY = "2018-07-15", "2018-07-15"
CLOCK = dt.timezone(dt.timedelta(hours=-6))
JULY_MAINS_C = 19.04
"""What plain EnergyPlus gives for 15 July with the whole of Chicago's typical year."""
KIVA = """
Material, Slab, Rough, 0.1, 2, 2300, 900; Construction, Floor, Slab; Zone, Room, , , , , , , 3, 300;
Foundation:Kiva, Kiva;
BuildingSurface:Detailed, Floor, Floor, Floor, Room, , Foundation, Kiva, NoSun, NoWind, , 4,
    10,10,0, 10,0,0, 0,0,0, 0,10,0;
BuildingSurface:Detailed, Roof, Roof, Floor, Room, , Adiabatic, , NoSun, NoWind, , 4, 0,10,3, 0,0,3, 10,0,3, 10,10,3;
SurfaceProperty:ExposedFoundationPerimeter, Floor, ExposedPerimeterFraction, , 1;
Foundation:Kiva:Settings, , , , , , , 10, GroundWater, 5, 0.2, 2;
"""


def typical_year(place):
    return read_epw(references.locate(f"tmy3:{place}", Path()))


@pytest.fixture(scope="module")
def chicago():
    return typical_year("Chicago")


@pytest.fixture(scope="module")
def july(chicago):
    return lay_on(chicago, dt.date(2018, 7, 1), dt.date(2018, 7, 31), CLOCK)


def table(model, kind):
    return np.array(next(model.objects(kind)).obj[1:13], dtype=float)


@pytest.mark.engine
def test_mains_water_in_a_short_study_is_that_of_the_whole_year(site_weather, engine_sees, empty_site):
    plain = references.locate("tmy3:Chicago", Path()).read_text()
    whole = engine_sees(empty_site(FROM_FILE + "RunPeriod, July, 7, 15, , 7, 15;"), plain, [MAINS])
    assert whole[MAINS].mean() == pytest.approx(JULY_MAINS_C, abs=0.05)
    assert site_weather(*JULY, [MAINS], objects=FROM_FILE)[MAINS].tolist() == whole[MAINS].tolist()


@pytest.mark.engine
@pytest.mark.parametrize("months", [(6, 7, 8), range(4, 13)])
def test_mains_water_is_nearly_right_from_part_of_a_year(site_weather, chicago_with, months):
    seen = site_weather(*JULY, [MAINS], objects=FROM_FILE, epw=chicago_with(months))
    assert seen[MAINS].mean() == pytest.approx(JULY_MAINS_C, abs=1)


@pytest.mark.engine
def test_a_batch_runs_a_winter_across_new_year_with_its_own_air_and_the_years_mains(
    engine_sees, empty_site, chicago_with
):
    model = empty_site(FROM_FILE + "RunPeriod, Winter, 12, 30, , 1, 2;")
    variables = [MAINS, "Outdoor Air Drybulb Temperature"]
    files = chicago_with((11, 12, 1, 2)), references.locate("tmy3:Chicago", Path())
    part, whole = (engine_sees(model, text_to_run(read_epw(file)), variables) for file in files)
    assert part[variables[1]].tolist() == whole[variables[1]].tolist()
    assert part[MAINS].mean() == pytest.approx(whole[MAINS].mean(), abs=1)


@pytest.mark.engine
def test_a_kiva_foundation_starts_from_the_whole_year_and_follows_warming(site_weather, chicago_with):
    def room_c(**options):
        return site_weather(*JULY, ["Zone Mean Air Temperature"], objects=KIVA, **options).mean().item()

    whole = room_c()
    assert room_c(epw=chicago_with((6, 7, 8))) == pytest.approx(whole, abs=0.5)
    assert room_c(warming=[3] * 12) > whole + 0.3


def test_padding_is_not_read_back_as_weather(july):
    assert len(july.text.splitlines()) == 8 + 8760
    assert (
        as_it_is(parse_epw(july.text, Path(), [])).hourly["dry_bulb_c"].tolist() == july.hourly["dry_bulb_c"].tolist()
    )


def test_a_summers_weather_sizes_the_heating_for_a_winter(empty_site, chicago_with, chicago):
    def cold_and_mean(epw):
        relocate(model := empty_site(), epw)
        return next(model.objects("SizingPeriod:DesignDay")).Maximum_DryBulb_Temperature, ground.stated_climate(model)[
            0
        ]

    cold, mean = cold_and_mean(chicago)
    bare = chicago_with((6, 7, 8), ground=False)
    with_typical = cold_and_mean(read_weather([bare], "America/Chicago", Station(), None))
    assert with_typical == pytest.approx((cold, mean))
    by_latitude = cold_and_mean(read_epw(bare))
    assert by_latitude[0] < 0
    assert by_latitude[1] == pytest.approx(mean, abs=4)
    assert cold_and_mean(read_epw(chicago_with((6, 7, 8))))[1] == pytest.approx(mean, abs=1.5)


def test_a_southern_summer_is_completed_with_a_winter_in_july(chicago_with):
    epw = read_epw(chicago_with((6, 7, 8), ground=False))
    rows = epw.rows.assign(month=epw.rows["month"].map({6: 11, 7: 12, 8: 1}))
    assert replace(epw, rows=rows, latitude=-42).months["dry_bulb_c"].idxmin() == 7


@pytest.mark.engine
def test_a_reference_model_in_miami_stands_on_miamis_ground(engine_sees, empty_site):
    miami = typical_year("Miami")
    weather = lay_on(miami, dt.date(2018, 3, 15), dt.date(2018, 3, 15), dt.timezone(dt.timedelta(hours=-5)))
    relocate(office := load_any("doe:ashrae901_office_small"), miami)
    model = empty_site("".join(map(str, office.objects("Site:Ground*", "Site:Water*"))))
    set_period(model, weather.hourly.index, "UTC")
    seen = engine_sees(model, weather.text, [FC_FACTOR, MAINS]).mean()
    assert seen[FC_FACTOR] == pytest.approx(miami.months.loc[12, "dry_bulb_c"], abs=0.01)
    assert 23 < seen[MAINS] < 29


@pytest.mark.parametrize(
    ("name", "home", "kind", "miami_c"),
    [
        ("ashrae901_office_small", "Denver", ground.FC_FACTOR, (19, 29)),
        ("small_office", "Chicago", ground.UNDER_FLOOR, (21.5, 25)),
        ("warehouse", "Chicago", ground.UNDER_FLOOR, (20, 29)),
    ],
)
def test_a_reference_model_keeps_its_ground_at_home_and_not_in_miami(name, home, kind, miami_c):
    at_home = load_any(f"doe:{name}")
    own, away = table(at_home, kind), at_home.copy()
    relocate(at_home, typical_year(home))
    relocate(away, typical_year("Miami"))
    assert np.abs(table(at_home, kind) - own).mean() < 0.5
    assert miami_c[0] < table(away, kind).min() < table(away, kind).max() < miami_c[1]


@pytest.mark.engine
@pytest.mark.parametrize(
    "mains",
    [
        "",
        FROM_FILE,
        "Site:WaterMainsTemperature, Correlation, , 10, 28;",
        "Site:WaterMainsTemperature, Schedule, Cold;"
        "Schedule:Compact, Cold, , Through: 12/31, For: AllDays, Until: 24:00, 12;",
        """Site:WaterMainsTemperature, Schedule, Cold; ScheduleTypeLimits, Cool, 0, 13, Continuous;
        Schedule:Year, Cold, Cool, Week, 1, 1, 12, 31; Schedule:Week:Compact, Week, For: AllDays, Day;
        Schedule:Day:Interval, Day, Cool, No, 24:00, 12;""",
    ],
    ids=["none", "weather file", "correlation", "compact", "year"],
)
def test_warming_moves_the_ground_and_the_mains(site_weather, mains):
    # The first case has no ground temperatures either, and so has EnergyPlus's defaults.
    objects = mains and mains + ground.FC_FACTOR + ", 9" * 12 + "; Site:GroundTemperature:Deep" + ", 11" * 12 + ";"
    variables = [MAINS, UNDER_FLOOR, *UNDISTURBED]
    usual, warm = (site_weather(*JULY, variables, objects=objects, warming=k).mean() for k in (None, [3] * 12))
    change = warm - usual
    assert change[UNDISTURBED].tolist() == pytest.approx([3, 3, 3], abs=0.02)
    assert 2.98 < change[MAINS] < 4.2  # In the correlation, a warmer place has shallower pipes and a greater swing.
    assert 0 < change[UNDER_FLOOR] < 1


def test_the_ground_under_an_insulated_floor_follows_more_of_the_warming(empty_site, july):
    def change_k(resistance):
        floor = (
            f"Material:NoMass, Layer, Rough, {resistance}; Construction, Slab, Layer; Floor:GroundContact, Floor, Slab;"
        )
        return table(in_weather(empty_site(floor), warmed(july, [3] * 12), usual=july), ground.UNDER_FLOOR) - 18

    assert change_k(0.33) == pytest.approx(3 * 0.5 / 2.5)
    assert change_k(3.83) == pytest.approx(3 * 4 / 6)


def test_soil_models_and_taps_follow_warming_and_the_model_itself_is_left_alone(empty_site, july):
    model = empty_site(
        """Site:GroundTemperature:Undisturbed:KusudaAchenbach, Soil, 1, 1000, 2000, 11, 9, 30;
        Schedule:Constant, Cold, , 8; WaterUse:Equipment, Tap, , 0.001, , , , Cold;"""
    )
    text, warm = model.text(), in_weather(model, warmed(july, [2] * 12), usual=july)
    schedules = {each.Name: each.Hourly_Value for each in warm.objects("Schedule:Constant")}
    assert next(warm.objects("Site:GroundTemperature:Undisturbed:*")).Average_Soil_Surface_Temperature == 13
    assert schedules[next(warm.objects("WaterUse:Equipment")).Cold_Water_Supply_Temperature_Schedule_Name] == 10
    assert (schedules["Cold"], model.text(), in_weather(model, july, usual=july)) == (8, text, model)


def test_cold_water_from_a_file_is_refused_and_not_left_as_it_was(empty_site, july):
    model = empty_site("Site:WaterMainsTemperature, Schedule, Cold; Schedule:File, Cold, , cold.csv, 1, 0;")
    with pytest.raises(InputError, match="cannot be moved with the weather"):
        in_weather(model, warmed(july, [2] * 12), usual=july)


def test_the_same_weather_from_a_whole_year_moves_nothing(empty_site, chicago_with, july):
    part = lay_on(read_epw(chicago_with((6, 7, 8), ground=False)), dt.date(2018, 7, 1), dt.date(2018, 7, 31), CLOCK)
    model = empty_site()
    assert in_weather(model, july, usual=part) is model
