"""A calibration that starts from the study's last one."""

import pandas as pd
import pytest

import hybrid
from hybrid.calibration.restart import FILE_NAME, Restart

pytestmark = pytest.mark.engine


def append(study, text):
    with (study / "study.toml").open("a") as settings:
        settings.write(text)


def test_new_readings_are_followed_with_a_fraction_of_the_work(finished_study, outcome):
    path, first = finished_study / "calibration/simulated_meters.csv", outcome.calibration
    readings = pd.read_csv(path)
    readings.assign(gas_kwh=1.08 * readings["gas_kwh"]).to_csv(path, index=False)
    again = hybrid.calibrate(finished_study)
    assert (first.restarted, again.restarted) == (False, True)
    assert again.simulations < first.simulations / 2
    assert again.after["gas_kwh"].sum() == pytest.approx(1.08 * first.after["gas_kwh"].sum(), rel=0.015)


def test_readings_that_were_fitted_to_cannot_become_held_out_ones(finished_study):
    append(finished_study, "[calibration]\nsimulations = 4\nheld_out_from = 2018-06-16\n")
    assert not hybrid.calibrate(finished_study).restarted


def test_another_model_starts_from_its_priors(finished_study):
    model = finished_study / "idf_templates/fan_coil_office.idf"
    model.write_text(model.read_text() + "Schedule:Constant,Spare,,1;")
    append(finished_study, "[calibration]\nsimulations = 4\n")
    assert not hybrid.calibrate(finished_study).restarted


def test_fresh_starts_from_the_priors_and_gives_the_same_with_one_worker(finished_study, outcome):
    append(finished_study, "[simulation]\nworkers = 1\n")
    again = hybrid.calibrate(finished_study, fresh=True)
    assert not again.restarted
    assert again.parameters == outcome.calibration.parameters


def test_a_damaged_file_is_no_place_to_start(finished_study):
    path = finished_study / "results" / FILE_NAME
    assert Restart.load(finished_study / "results")
    path.write_bytes(path.read_bytes()[:1000])
    assert Restart.load(finished_study / "results") is None
