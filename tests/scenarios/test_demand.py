import numpy as np
import pandas as pd
import pytest

from hybrid.scenarios.demand import Demand, usual_draws

HOURS = pd.date_range("2018-01-01", periods=24 * 365, freq="h")
MEAN = pd.Series(10.0 + 10 * HOURS.hour.isin(range(9, 17)) + HOURS.month, HOURS)


def peaks(draws):
    return draws.resample("MS").max().mean(axis=1)


def readings_of(seed):
    return MEAN + np.random.default_rng(seed).normal(0, 3, len(HOURS))


def test_a_month_with_gaps_has_the_meters_peak():
    readings = readings_of(0).where(HOURS.day > 5)
    assert peaks(usual_draws(readings, MEAN, MEAN)).tolist() == readings.resample("MS").max().tolist()


@pytest.mark.parametrize("seed", range(3))
def test_months_without_readings_have_peaks_as_high_as_the_meters_would_be(seed):
    true = readings_of(seed)
    found = peaks(usual_draws(true.where(HOURS.month <= 4), MEAN, MEAN))
    true_peaks = true.resample("MS").max()
    assert found[:4].tolist() == pytest.approx(true_peaks[:4].tolist())
    assert found[4:].mean() == pytest.approx(true_peaks[4:].mean(), rel=0.04)
    assert MEAN.resample("MS").max()[4:].mean() < 0.82 * true_peaks[4:].mean()


def test_without_hourly_readings_demand_is_the_prediction():
    assert usual_draws(MEAN * np.nan, MEAN, MEAN)[0].equals(MEAN)


def test_a_scenario_moves_the_meters_peak():
    usual, readings = pd.DataFrame({"electricity_kwh": MEAN, "lighting_kwh": 4.0}), readings_of(0).clip(lower=5)
    peak, draws = readings.max(), usual_draws(readings, MEAN, MEAN)
    sub_metered, main_meter = Demand(usual, draws, ["lighting_kwh"]), Demand(usual, draws, [])
    assert sub_metered.imported(usual - 3).max(axis=None) == pytest.approx(peak - 3)
    assert main_meter.imported(usual / 2).max(axis=None) == pytest.approx(peak / 2)
    assert main_meter.imported(usual.assign(generation_kwh=5.0)).max(axis=None) == pytest.approx(peak - 5)
    assert not main_meter.imported(0 * usual).any(axis=None)
