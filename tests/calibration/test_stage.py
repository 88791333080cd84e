import shutil
import subprocess
import sys

import pandas as pd
import pytest

import hybrid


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
    assert list(calibration.meters["electricity"].checks) == ["monthly", "hourly"]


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


def test_unmetered_loads_keep_their_share_of_the_main_meter_whatever_the_models_size(new_study, outcome):
    path = new_study / "calibration/simulated_meters.csv"
    before = outcome.calibration.before
    (before[["electricity_kwh"]] / 4).to_csv(path)
    calibration = hybrid.calibrate(new_study)
    assert calibration.wiring.installed_kw == pytest.approx({"lighting": 14.4 / 4, "equipment": 20.8 / 4})
    assert calibration.after["lighting_kwh"].sum() == pytest.approx(before["lighting_kwh"].sum() / 4, rel=0.03)


def test_a_calibrated_model_is_not_set_back_a_second_time(new_study, outcome):
    shutil.copy(outcome.report.with_name("calibrated.idf"), new_study / "idf_templates/fan_coil_office.idf")
    with pytest.raises(hybrid.InputError, match="this is a calibrated model"):
        hybrid.calibrate(new_study)
