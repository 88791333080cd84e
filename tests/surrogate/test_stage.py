"""Training on a made-up dataset: five weeks of a building on oil, with hourly electricity and weekly bills."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

from hybrid.augmentation.dataset import BILLED_RUN, CALIBRATED_RUN, METERED_RUN, REAL, SIMULATED
from hybrid.augmentation.quick import PREFIX
from hybrid.study.held_out import week_folds
from hybrid.study.settings import TrainingSettings
from hybrid.surrogate.predictor import Predictor
from hybrid.surrogate.stage import train

HOURS = pd.date_range("2018-01-01", periods=24 * 35, freq="h", tz="UTC", name="timestamp")
HELD_OUT_FROM = dt.date(2018, 1, 25)
BILLS = pd.DataFrame({"use": "oil_kwh", "start": pd.date_range("2018-01-01", periods=5, freq="7D")})
BILLS["end"] = BILLS["start"] + pd.Timedelta(days=6)
SETTINGS = TrainingSettings(particles=2, iterations=1, learner="svr")


def run_at(level):
    calm = ["dew_point_c", "wind_speed_m_s", "ghi_w_m2", "sun_east_w_m2", "sun_south_w_m2", "daylight", "warming_k"]
    run = pd.DataFrame(0.0, HOURS, calm).assign(hour=HOURS.hour, day_type="Working day", filled=False)
    run["dry_bulb_c"] = 5 + 5 * np.sin(np.arange(len(HOURS)) / 17)
    run[["lighting_kwh", "equipment_kwh", "hvac_in_use", "occupancy"]] = np.array([10, 10, 1, 1]) * level
    run = run.assign(hvac_kwh=4.0 * level, gas_kwh=0.0, oil_kwh=level * (18 - run["dry_bulb_c"]))
    return run.assign(electricity_kwh=24 * level + 1)


def trained(later):
    """The readings are 10% above the model, and `later` times that where they are held out."""
    usual, runs = run_at(0.5), {f"{PREFIX} {level}": run_at(level) for level in (0.3, 0.9, 0.7)}
    electricity = 1.1 * usual["electricity_kwh"] * np.where(HOURS.date < HELD_OUT_FROM, 1, later)
    oil = 1.1 * usual["oil_kwh"] * np.where(HOURS < "2018-01-22", 1, later)  # That day's bill reaches the 25th.
    unread = usual.assign(electricity_kwh=np.nan, hvac_kwh=np.nan, gas_kwh=np.nan, oil_kwh=np.nan)
    parts = [
        unread.assign(electricity_kwh=electricity, source=REAL, run=METERED_RUN),
        unread.assign(oil_kwh=oil, source=REAL, run=BILLED_RUN),
        *(run.assign(source=SIMULATED, run=name) for name, run in {CALIBRATED_RUN: usual, **runs}.items()),
    ]
    dataset = pd.concat([part.assign(fold=week_folds(usual, HELD_OUT_FROM)) for part in parts]).reset_index()
    return train(dataset, SETTINGS, held_out_from=HELD_OUT_FROM, bills=BILLS)


@pytest.fixture(scope="module")
def training():
    return trained(1)


def test_nothing_is_fitted_to_readings_or_bills_that_are_held_out(training):
    spoilt, hours = trained(3), run_at(0.5)
    assert spoilt.predictor.predict(hours).equals(training.predictor.predict(hours))
    assert spoilt.predictor.predict_from_history(hours).equals(training.predictor.predict_from_history(hours))


def test_any_fuel_is_learnt_and_brought_to_its_bills(training):
    predictor = training.predictor
    assert predictor.modelled(run_at(0.8))["oil_kwh"].sum() == pytest.approx(run_at(0.8)["oil_kwh"].sum(), rel=0.02)
    usual = run_at(0.5)
    assert predictor.predict(usual)["oil_kwh"].sum() == pytest.approx(1.1 * usual["oil_kwh"].sum(), rel=0.01)
    assert training.validation["combinations"]["oil"].cv_rmse < 5
    assert training.daily_surrogate_errors["oil_kwh"] < 0.1


def test_a_stored_predictor_reads_back_the_same(training, tmp_path):
    training.predictor.save(tmp_path / "predictor")
    loaded = Predictor.load(tmp_path / "predictor")
    assert loaded.predict(run_at(0.4)).equals(training.predictor.predict(run_at(0.4)))
    assert not loaded.predicts_scenarios
