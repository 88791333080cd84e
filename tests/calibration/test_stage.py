import shutil
import subprocess
import sys

import pandas as pd
import pytest

import hybrid
from hybrid.building.loading import load
from hybrid.study.held_out import HELD_OUT


def keep_columns(study, *columns):
    path = study / "calibration/simulated_meters.csv"
    pd.read_csv(path)[["timestamp", *columns]].to_csv(path, index=False)


def test_calibration_improves_what_the_model_has_to_predict(outcome):
    hvac = outcome.calibration.meters["hvac"]
    assert hvac.before["hourly"].cv_rmse > 100
    assert hvac.held_out["hourly"].cv_rmse < 20


def test_the_verdict_ignores_meters_that_match_by_construction(outcome):
    meters = outcome.calibration.meters
    assert meters["lighting"].after["hourly"].cv_rmse < 0.01
    assert not meters["lighting"].held_out
    assert [name for name, meter in meters.items() if meter.checks] == ["hvac", "gas", "electricity_rest"]


def test_calibrated_model_in_plain_energyplus_gives_the_reported_figures(outcome, tmp_path):
    results = outcome.report.parent
    arguments = ["-w", str(results / "calibrated.epw"), "-d", str(tmp_path), str(results / "calibrated.idf")]
    program = (
        "import sys; from pyenergyplus.api import EnergyPlusAPI; api = EnergyPlusAPI();"
        "sys.exit(api.runtime.run_energyplus(api.state_manager.new_state(), sys.argv[1:]))"
    )
    subprocess.run([sys.executable, "-c", program, *arguments], check=True, capture_output=True, cwd=tmp_path)
    lines = [line.split(",") for line in (tmp_path / "eplusout.mtr").read_text().splitlines()]
    reported = pd.read_csv(results / "calibrated.csv")
    for meter, column in (("Electricity:Facility", "electricity_kwh"), ("NaturalGas:Facility", "gas_kwh")):
        code = next(line[0] for line in lines if line[-1].startswith(meter))
        kwh = [float(line[1]) / 3.6e6 for line in lines if line[0] == code and len(line) == 2]
        assert kwh == pytest.approx(reported[column].tolist(), abs=1e-6)


def test_one_electricity_meter_is_enough(new_study):
    keep_columns(new_study, "electricity_kwh")
    calibration = hybrid.calibrate(new_study)
    assert set(calibration.operation["hvac_in_use"]) == {0, 1}
    assert list(calibration.meters["electricity"].checks) == ["hourly"]


def test_sub_meters_alone_give_no_verdict(new_study):
    keep_columns(new_study, "lighting_kwh")
    assert hybrid.calibrate(new_study).passes is None


def test_installed_power_rises_if_the_meter_exceeds_it(new_study):
    with (new_study / "study.toml").open("a") as study:
        study.write("[installed]\nlighting_kw = 2\n")
    calibration = hybrid.calibrate(new_study)
    assert calibration.wiring.installed_kw["lighting"] == calibration.readings["lighting_kwh"].max()
    assert calibration.meters["lighting"].after["hourly"].cv_rmse < 0.01


def test_a_meter_that_the_model_lacks_is_an_error_that_lists_those_it_has(new_study):
    model = new_study / "idf_templates/fan_coil_office.idf"
    model.write_text(model.read_text().replace("NaturalGas", "Propane"))
    with pytest.raises(hybrid.InputError, match=r"gas_kwh, but the model has no such meter\. It has electricity_kwh"):
        hybrid.calibrate(new_study)


def test_loads_are_recovered_from_the_main_meter_and_the_held_out_weeks_shape_nothing(new_study, outcome):
    keep_columns(new_study, "electricity_kwh")
    calibration = hybrid.calibrate(new_study)
    true, found = (
        each.operation[["lighting_kwh", "equipment_kwh"]].sum(axis=1) for each in (outcome.calibration, calibration)
    )
    assert found.sum() == pytest.approx(true.sum(), rel=0.25)
    assert found.corr(true) > 0.8
    assert calibration.meters["electricity"].held_out["hourly"].passes
    assert "its split between them is the model's" in (new_study / "results/report.html").read_text("utf-8").replace(
        "&#39;", "'"
    )

    readings = calibration.readings
    readings.mask(calibration.folds == HELD_OUT, 2 * readings, axis=0).to_csv(
        new_study / "calibration/simulated_meters.csv"
    )
    assert hybrid.calibrate(new_study).after.to_numpy() == pytest.approx(calibration.after.to_numpy())


def test_the_parameters_of_the_building_that_made_the_readings_are_found(outcome):
    calibration = outcome.calibration
    found = calibration.parameters
    assert calibration.simulations <= 40
    # No tolerance reaches the uncalibrated 1.
    assert found["cooling_efficiency"].value == pytest.approx(0.96, abs=0.03)
    assert found["hot_water"].value == pytest.approx(1.03, abs=0.02)
    assert found["infiltration"].value == pytest.approx(1.25, abs=0.15)
    assert all(each.bounds[0] <= each.low <= each.value <= each.high <= each.bounds[1] for each in found.values())
    assert (found["hot_water"].status, found["pump_power"].status) == ("fitted", "undetermined")
    chiller = next(load(outcome.report.with_name("calibrated.idf")).objects("Chiller:Electric:EIR"))
    assert chiller.Reference_COP == pytest.approx(3.2 * found["cooling_efficiency"].value)


def test_a_study_can_fix_and_bound_parameters_and_the_budget_holds(new_study):
    study = new_study / "study.toml"
    stated = (
        "simulations = 9\n[parameters]\ninfiltration = 1.25\nheating_setpoint = 0\ncooling_efficiency = { low = 1.4 }\n"
    )
    study.write_text(
        study.read_text().replace("simulations = 3\n", stated + "exterior_lighting = { prior = 0.4, high = 0.5 }")
    )
    calibration = hybrid.calibrate(new_study)
    found = calibration.parameters
    assert calibration.simulations <= 9
    assert (found["infiltration"].value, found["infiltration"].status) == (1.25, "fixed")
    assert (found["exterior_lighting"].value, found["exterior_lighting"].status) == (0.5, "on_bound")
    assert found["cooling_efficiency"].value >= 1.4
    assert (0.2, 0.25) in [(edit.before, edit.after) for edit in calibration.edits]


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ("infiltraton = 1", 'Did you mean "infiltration"'),
        ("infiltration = -1", "must be from"),
        ("infiltration = { fixed = 1, low = 0.5 }", "takes no prior"),
        ("infiltration = { prior = 9 }", "low <= prior <= high"),
        ("heat_pump_efficiency = 1.1", "does not apply"),
        ("heating_setpoint = 4", "above the cooling set point"),
    ],
)
def test_impossible_parameters_are_refused(new_study, stated, message):
    with (new_study / "study.toml").open("a") as study:
        study.write(f"[parameters]\n{stated}\n")
    with pytest.raises(hybrid.InputError, match=message):
        hybrid.calibrate(new_study)


def test_readings_from_a_stated_day_on_are_held_out(new_study):
    with (new_study / "study.toml").open("a") as study:
        study.write("held_out_from = 2018-06-23\n")
    assert hybrid.calibrate(new_study).meters["gas"].held_out["hourly"].n == 10 * 24


def test_check_judges_every_meter_in_one_run_and_says_where_it_fails(new_study):
    checked = hybrid.check(new_study)
    assert (checked.passes, checked.simulations) == (False, 1)
    assert list(checked.meters["lighting"].checks) == ["hourly"]
    daytime = next(each for each in checked.findings if (each.meter, each.where) == ("lighting", "daytime"))
    assert daytime.simulated_kw == pytest.approx(0.9 * 14.4)
    assert "The model as it stands does not meet" in (new_study / "results/report.html").read_text("utf-8")


def test_a_calibrated_model_passes_its_check_and_the_studys_results_stay(finished_study):
    results = finished_study / "results"
    before = {name: (results / name).read_bytes() for name in ("report.html", "predictor.npz")}
    shutil.copy(results / "calibrated.idf", finished_study / "idf_templates/fan_coil_office.idf")
    assert hybrid.check(finished_study).passes
    assert {name: (results / name).read_bytes() for name in before} == before
    assert "The model as it stands meets" in (results / "check.html").read_text("utf-8")


def test_a_calibrated_model_is_not_set_back_a_second_time(new_study, outcome):
    shutil.copy(outcome.report.with_name("calibrated.idf"), new_study / "idf_templates/fan_coil_office.idf")
    with pytest.raises(hybrid.InputError, match="this is a calibrated model"):
        hybrid.calibrate(new_study)
