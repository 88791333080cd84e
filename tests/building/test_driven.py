import re
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import reference_models
from hybrid.building import outputs
from hybrid.building.driven import DrivenModel
from hybrid.building.loading import load
from hybrid.building.model import parse
from hybrid.building.sizes import freeze
from hybrid.building.tuning import tune
from hybrid.inputs import references

pytestmark = pytest.mark.engine


def follows(energy, operation):
    loads = ["lighting_kwh", "equipment_kwh"]
    return np.isclose(energy[loads], operation[loads], rtol=2e-3).all(axis=1)


@pytest.mark.parametrize(
    ("first", "last", "zone"),
    [
        ("2020-02-27", "2020-03-10", "America/Chicago"),
        ("2018-12-23", "2019-01-03", "America/Chicago"),
        ("2018-12-23", "2018-12-31", "Australia/Sydney"),
        ("2020-12-28", "2021-01-03", "America/Chicago"),
        ("2018-03-20", "2018-03-28", "Europe/London"),
    ],
    ids=["leap day and spring", "holidays and New Year", "southern summer", "out of a leap year", "European spring"],
)
def test_every_hour_lands_where_it_was_metered(rig, example_model, first, last, zone):
    building = rig(example_model, first, last, zone=zone)
    operation = building.operation()
    assert follows(building.drive(operation)[0], operation).all()


def test_schedules_cut_to_some_dates_hold_all_the_hours_of_those_dates(rig, example_model):
    building = rig(example_model, "2018-07-16", "2018-07-20")
    operation = building.operation()
    run = building.simulate(building.driven.text(operation, dates={(7, 17)}))
    whole_days = follows(outputs.end_uses(run.hourly, building.hours), operation).reshape(-1, 24).all(axis=1)
    assert whole_days.tolist() == [False, True, False, False, False]
    assert run.sizes() == building.before.sizes()


@pytest.mark.parametrize("name", ["quick_service_restaurant", "ashrae901_office_small"])
def test_half_of_a_reference_model_takes_less_outdoor_air_and_energy(name):
    found = reference_models.check(name)
    assert (found.same_sizes, found.loads_stray < 0.001) == (True, True)
    assert found.sizes_stray < 0.001
    assert 0.3 < found.outdoor_air < 0.7
    assert found.energy < 0.8


def test_one_model_holds_the_same_dates_of_two_years(rig, example_model):
    building = rig(example_model, "2018-12-20", "2020-01-10")
    operation = building.operation()
    missed = operation.index[~follows(building.drive(operation)[0], operation)]
    # When summer time ends, EnergyPlus reads one schedule hour twice.
    assert [str(hour) for hour in missed] == ["2019-11-04 00:00:00-06:00"]


def test_a_schedule_that_changes_at_midnight_is_shifted_once(rig, example_model):
    model = load(example_model)
    model.add("RunPeriodControl:DaylightSavingTime", Start_Date="4/1", End_Date="9/30")
    text = "Schedule:Compact,Weekdays,,Through: 12/31,For: Weekdays,Until: 24:00,1,For: AllOtherDays,Until: 24:00,0;"
    next(model.objects("Lights")).Schedule_Name = "Weekdays"
    building = rig(parse(model.text() + text), "2018-07-08", "2018-07-09")
    lit = outputs.end_uses(building.before.hourly, building.hours)["lighting_kwh"] > 0
    assert lit.idxmax().tz_convert("America/Chicago").isoformat() == "2018-07-09T00:00:00-05:00"


@pytest.mark.parametrize("name", ["doe:medium_office", "doe:ashrae901_office_small", "doe:ashrae901_office_medium"])
def test_plant_sizes_do_not_change_with_the_schedule(rig, name):
    building = rig(name, "2018-07-16", "2018-07-22")
    low, high = building.operation(1, hvac=0.2), building.operation(2, hvac=1)
    (low_energy, low_run), (_, high_run) = building.drive(low), building.drive(high)
    assert len(low_run.sizes()) > 20
    assert low_run.sizes() == high_run.sizes()
    assert follows(low_energy, low).all()


def test_calibration_keeps_the_sizes_of_the_model_as_it_stood(rig):
    building = rig("doe:medium_office", "2018-07-16", "2018-07-17")
    assert building.drive(building.operation())[1].sizes() == building.before.sizes()


def test_a_design_day_on_a_weekday_of_the_study_does_not_resize_the_plant(rig, example_model):
    model = load(example_model)
    list(model.objects("SizingPeriod:DesignDay"))[1].Day_Type = "Monday"
    building = rig(model, "2014-07-20", "2014-07-22")
    assert building.drive(building.operation())[1].sizes() == building.before.sizes()


def test_schedules_are_found_whatever_they_are_called(rig, tmp_path):
    text = references.locate("doe:small_office", tmp_path).read_text()
    names = "BLDG_LIGHT_SCH|BLDG_EQUIP_SCH|BLDG_OCC_SCH|HTGSETP_SCH|CLGSETP_SCH|HVACOperationSchd"
    renamed = re.sub(names, lambda name: f"été 夏 (v.{names.index(name[0])})", text)
    (tmp_path / "m.idf").write_text(renamed, encoding="utf-8")
    own, other = (rig(model, "2018-01-08", "2018-01-10") for model in ("doe:small_office", tmp_path / "m.idf"))
    assert other.drive(own.operation())[0].equals(own.drive(own.operation())[0])


@pytest.mark.parametrize(("day", "use"), [("2018-01-10", "gas_kwh"), ("2018-07-18", "hvac_kwh")])
def test_more_area_in_use_takes_more_heating_and_cooling(rig, example_model, day, use):
    building = rig(example_model, day, day)
    totals = [building.drive(building.operation(hvac=share))[0][use].sum() for share in (0, 0.3, 0.6, 0.9)]
    assert (np.diff(totals) > 0).all()


def test_a_model_without_set_back_gets_the_stated_one(rig, example_model):
    model = load(example_model)
    model.add("Schedule:Constant", Name="Warm", Hourly_Value=21)
    next(model.objects("ThermostatSetpoint:DualSetpoint")).Heating_Setpoint_Temperature_Schedule_Name = "Warm"
    building = rig(model, "2018-01-10", "2018-01-10")
    assert building.driven.stated_setbacks() == ["heating"]
    driven = parse(building.driven.text(building.operation(hvac=0.4)))
    name = next(driven.objects("ThermostatSetpoint:DualSetpoint")).Heating_Setpoint_Temperature_Schedule_Name
    outputs.report_only(driven, [name])
    assert set(building.simulate(driven.text()).hourly[f"{name.upper()},SCHEDULE VALUE"]) == {16, 18}


def test_stated_installed_power_reaches_the_model(rig, example_model):
    building = rig(example_model, "2018-07-18", "2018-07-18", installed_kw={"lighting": 50, "equipment": 5})
    operation = building.operation()
    assert building.survey.installed("lighting") == pytest.approx(1600 * 9 / 1000)
    assert follows(building.drive(operation)[0], operation).all()


def test_a_schedule_file_beside_the_model_travels_with_it(rig, example_model, tmp_path):
    (tmp_path / "données").mkdir()
    (tmp_path / "données/lights.csv").write_text("0.25\n" * 8760)
    text = example_model.read_text().replace("Lights on,", "From file,", 2).replace("From file,", "Lights on,", 1)
    (tmp_path / "m.idf").write_text(text + r"Schedule:File,From file,,données\lights.csv,1,0;", encoding="utf-8")
    building = rig(tmp_path / "m.idf", "2018-07-18", "2018-07-18")
    assert (building.survey.share("lighting") == 0.25).all()
    assert follows(building.drive(building.operation())[0], building.operation()).all()


@pytest.mark.parametrize("name", ["example", "doe:medium_office", "doe:strip_mall"])
def test_a_retrofit_of_a_model_with_fixed_sizes_keeps_its_plant(rig, example_model, name):
    building = rig(example_model if name == "example" else name, "2018-07-18", "2018-07-18")
    operation = building.operation()
    energy, run = building.drive(operation)
    model = parse(building.driven.text(operation))
    freeze(model, run.sizes())
    fixed = building.simulate(model.text())
    assert outputs.end_uses(fixed.hourly, building.hours).sum().tolist() == pytest.approx(
        energy.sum().tolist(), rel=0.01
    )
    tune(model, {"plant_size": 0.6})
    smaller = building.simulate(model.text())
    assert smaller.hourly["ELECTRICITY:FACILITY"].sum() == pytest.approx(
        fixed.hourly["ELECTRICITY:FACILITY"].sum(), rel=0.002
    )


@pytest.mark.parametrize("name", ["example", "doe:strip_mall"])
def test_whole_zones_switch_with_their_own_fans(rig, example_model, name):
    building = rig(example_model if name == "example" else name, "2018-07-18", "2018-07-18")
    assert building.driven.has_own_units()
    driven = DrivenModel(building.model, building.survey, building.days, replace(building.wiring, switching="zones"))
    runs = [building.simulate(driven.text(building.operation(hvac=share))) for share in (0.25, 0.5, 1)]
    fans = [run.hourly["FANS:ELECTRICITY"].iloc[8:18].sum() for run in runs]
    assert fans[0] < 0.8 * fans[1] < 0.7 * fans[2]
    assert runs[2].hourly["ELECTRICITY:FACILITY"].sum() == pytest.approx(
        building.drive(building.operation(hvac=1))[1].hourly["ELECTRICITY:FACILITY"].sum()
    )
    assert runs[0].sizes() == runs[2].sizes()


def test_zones_on_a_shared_air_handler_have_no_units_of_their_own(rig):
    assert not rig("doe:medium_office", "2018-07-18", "2018-07-18").driven.has_own_units()


def test_comfort_models_are_dropped_only_where_nothing_reads_them(rig):
    building = rig("doe:small_office", "2018-01-08", "2018-01-09")
    operation = building.operation()
    kept, (energy, _) = building.driven.text_to_keep(operation), building.drive(operation)
    assert ("FANGER" in kept, "FANGER" in building.driven.text(operation)) == (True, False)
    whole = parse(kept)
    whole.remove("Output:Variable", "Output:Meter")
    outputs.request_end_uses(whole)
    assert outputs.end_uses(building.simulate(whole.text()).hourly, building.hours).equals(energy)
    sensed = parse(kept + "EnergyManagementSystem:Sensor,pmv,Core_ZN People,Zone Thermal Comfort Fanger Model PMV;")
    outputs.report_only(sensed)
    assert "FANGER" in sensed.text()
