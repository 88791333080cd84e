import numpy as np
import pandas as pd
import pytest

from hybrid.surrogate.bands import measure_band

HOURS = pd.date_range("2018-01-01", periods=24 * 365, freq="h")
SPREADS = {
    "constant": lambda energy: 2 + 0 * energy["hvac_kwh"],
    "with the plant": lambda energy: 0.05 + 0.1 * energy["hvac_kwh"],
    "with its root": lambda energy: 0.05 + np.sqrt(energy["hvac_kwh"]),
    "with the meter": lambda energy: 0.02 * energy["electricity_kwh"],
}


def read(energy, true):
    """With a main meter alone."""
    return energy.assign(electricity_kwh=true, hvac_kwh=np.nan)


def energy_of(rng, scale=1):
    hvac, loads = scale * rng.exponential(20, len(HOURS)), scale * rng.uniform(5, 40, len(HOURS))
    columns = {"hvac_kwh": hvac, "lighting_kwh": loads, "equipment_kwh": loads, "electricity_kwh": hvac + 2 * loads}
    return pd.DataFrame(columns | {"hvac_in_use": HOURS.hour > 9}, HOURS)


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("seed", range(3))
def test_the_band_holds_90_percent_of_quiet_and_of_busy_hours_of_a_busier_building(spread, seed):
    rng = np.random.default_rng(seed)
    usual, busier = energy_of(rng), energy_of(rng, 1.5)
    true = (usual["electricity_kwh"] + rng.normal(0, SPREADS[spread](usual))).where(HOURS.day < 8)
    band = measure_band(read(usual, true), usual, usual, "electricity")
    held = np.abs(rng.normal(0, SPREADS[spread](busier))) < band.half_width(busier, "electricity", true.notna())
    assert held.groupby(pd.qcut(busier["hvac_kwh"], 3)).mean().tolist() == pytest.approx([0.9] * 3, abs=0.05)


def test_the_band_is_wider_far_from_readings_and_needs_two_days_of_them():
    energy = energy_of(rng := np.random.default_rng(0))
    true = (energy["electricity_kwh"] + rng.normal(0, 1, len(HOURS))).where(HOURS.month < 3)
    shifted = energy.assign(electricity_kwh=energy["electricity_kwh"] + 5)
    half = measure_band(read(energy, true), energy, shifted, "electricity").half_width(
        energy, "electricity", true.notna()
    )
    assert (half["2018-01"].mean(), half["2018-07"].mean()) == pytest.approx((1.645, 6.28), rel=0.08)
    assert measure_band(read(energy, true.where(HOURS < "2018-01-02")), energy, energy, "electricity") is None


def test_a_meter_that_is_predicted_exactly_has_a_band_of_nothing():
    energy = energy_of(np.random.default_rng(0)).assign(gas_kwh=0.0)
    band = measure_band(energy, energy, energy, "gas")
    assert band.half_width(energy, "gas", energy["gas_kwh"].notna()).max() < 1e-5


@pytest.mark.parametrize(("noise", "left_out"), [(0.005, True), (0.015, True), (0.05, False)])
def test_the_band_leaves_out_what_the_meters_disagree_by_unless_that_is_a_real_load(noise, left_out):
    energy = energy_of(rng := np.random.default_rng(1))
    miss = rng.normal(0, 0.8, len(HOURS))
    true = energy.assign(hvac_kwh=energy["hvac_kwh"] + miss, electricity_kwh=energy["electricity_kwh"] + miss)
    readings = true.filter(like="_kwh") * rng.normal(1, noise, (len(HOURS), 4))
    predicted = energy.assign(**readings[["lighting_kwh", "equipment_kwh"]])
    predicted["electricity_kwh"] = predicted[["lighting_kwh", "equipment_kwh", "hvac_kwh"]].sum(axis=1)
    band = measure_band(readings, predicted, predicted, "electricity")
    half = band.half_width(energy, "electricity", readings["hvac_kwh"].notna())
    assert (np.abs(miss) < half).mean() == pytest.approx(0.9 if left_out else 1, abs=0.03)
