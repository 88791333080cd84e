import datetime as dt
from pathlib import Path

import pytest

import hybrid
from hybrid.building import outputs
from hybrid.building.climate import size_for
from hybrid.building.generated import Building, generate, template_files
from hybrid.building.survey import floor_area_m2
from hybrid.building.tuning import tune
from hybrid.core.fuels import FUELS
from hybrid.inputs import references
from hybrid.inputs.weather.epw import lay_on, read_epw

EPW = read_epw(references.locate("tmy3:Chicago", Path()))
YEAR = lay_on(EPW, dt.date(2018, 1, 1), dt.date(2018, 12, 31), dt.timezone(dt.timedelta(hours=-6))).hourly


def generated(**traits):
    model = generate(Building(**traits), EPW, template_files(), cooled=True, fuels=[FUELS["gas_kwh"]])
    size_for(model, YEAR, EPW.elevation_m)
    return model


@pytest.mark.parametrize(
    ("hvac", "use", "area", "floors", "year", "gas"),
    [
        ("mixed", "office", 79, 1, 1990, True),
        ("packaged", "retail", 20_000, 1, 2005, True),
        ("heat_pump", "residential", 1200, 7, 2020, False),
        ("electric", "warehouse", 500, 1, 1960, False),
        ("radiators", "school", 3000, 2, 1900, True),
        ("fan_coil", "healthcare", 9000, 6, 1990, True),
        ("vav", "laboratory", 50_000, 30, 2010, True),
        ("mixed", "university", 4000, 3, 1970, True),
    ],
)
def test_every_system_and_use_gives_a_building_of_that_size_that_keeps_warm(rig, hvac, use, area, floors, year, gas):
    building = rig(
        generated(floor_area_m2=area, floors=floors, use=use, hvac=hvac, year_built=year), "2018-01-09", "2018-01-10"
    )
    uses = outputs.split_uses(building.before.hourly, building.hours).sum()
    assert floor_area_m2(building.before.tables) == pytest.approx(area, rel=1e-3)
    assert uses["gas_heating_kwh" if gas else "electric_heating_kwh"] > 0.002 * area
    assert outputs.unmet_hours(building.before.hourly)["heating"] < 8
    assert not building.before.severe


def test_the_shares_of_heating_move_load_between_the_meters(rig):
    def heating(**shares):
        model = generated(floor_area_m2=900, floors=2)
        tune(model, shares)
        building = rig(model, "2018-01-09", "2018-01-09")
        uses = outputs.split_uses(building.before.hourly, building.hours).sum()
        return uses["electric_heating_kwh"], 0.8 * uses["gas_heating_kwh"]

    _, load_kwh = heating(electric_heating_share=0)
    assert heating(electric_heating_share=0.4, gas_heating_share=0.5) == pytest.approx(
        (0.4 * load_kwh, 0.3 * load_kwh), rel=0.2
    )


def test_a_study_from_a_floor_area_calibrates_and_keeps_its_own_templates(outcome, tmp_path):
    outcome.calibration.readings[["electricity_kwh"]].to_csv(tmp_path / "m.csv")
    weather = outcome.study.path(outcome.study.settings.weather[0])
    files = {"weather": weather, "meters": tmp_path / "m.csv", "timezone": "America/Chicago"}
    study = hybrid.init(tmp_path / "s", floor_area=1600, floors=2, use="Office", **files)
    template = study / "idf_templates/generated/building.idf"
    template.write_text(template.read_text().replace("(18,  9, 11,", "(18,  7, 11,"))
    with (study / "study.toml").open("a") as file:
        file.write("[period]\nend = 2018-07-02\n")
    calibration = hybrid.calibrate(study)
    assert calibration.passes
    assert calibration.survey.installed("lighting") == pytest.approx(1.6 * 7, rel=1e-3)
    assert calibration.end_uses["after"]["cooling_kwh"] > 0
    assert (study / "results/generated.idf").exists()


@pytest.mark.parametrize(
    ("traits", "message"),
    [
        ({"floor_area": 900}, "also needs --floors"),
        ({"floor_area": 900, "floors": 0}, "floors"),
        ({"floor_area": 900, "floors": 2, "glazing": 40}, "glazing"),
        ({"floor_area": 900, "floors": 2, "use": "castle"}, "'office'"),
        ({"floor_area": 900, "floors": 2, "model": "doe:small_office"}, "not both"),
    ],
)
def test_impossible_buildings_are_refused(example_model, tmp_path, traits, message):
    meters = example_model.parents[1] / "calibration/simulated_meters.csv"
    with pytest.raises(hybrid.InputError, match=message):
        hybrid.init(tmp_path / "s", weather="tmy3:Chicago", meters=meters, timezone="America/Chicago", **traits)
    assert not (tmp_path / "s").exists()
