import numpy as np
import pandas as pd
import pytest

from hybrid.core.columns import SUB_METERS
from hybrid.study.end_uses import LOAD_COLUMNS, reconciled, remainder

HOURS = pd.date_range("2018-01-10", periods=24 * 60, freq="h")


def energy_of(seed, main_meter):
    """`main_meter` is its mean share of the sum of the three uses."""
    rng = np.random.default_rng(seed)
    energy = pd.DataFrame(rng.uniform(1, 10, (len(HOURS), 3)), HOURS, SUB_METERS)
    energy["hvac_kwh"] *= HOURS.hour > 8
    return energy.assign(electricity_kwh=energy.sum(axis=1) * main_meter * rng.normal(1, 0.1, len(HOURS)))


@pytest.mark.parametrize("metered", [(), ("hvac_kwh",), SUB_METERS[:2], SUB_METERS])
@pytest.mark.parametrize(("seed", "main_meter"), list(enumerate([0.3, 0.9, 1, 1.05])))
def test_no_end_use_is_negative_and_each_month_keeps_its_electricity(seed, main_meter, metered):
    energy = energy_of(seed, main_meter)
    result = reconciled(energy, metered)
    assert min(result.min(axis=None), remainder(result).min()) > -1e-9
    before, after = (each["electricity_kwh"].resample("MS").sum().tolist() for each in (energy, result))
    assert after == pytest.approx(before)
    assert not result["hvac_kwh"][HOURS.hour <= 8].any()


def test_noise_leaves_sub_metered_loads_as_they_are_and_the_total_of_hvac():
    energy = energy_of(0, 1.02)
    result = reconciled(energy, SUB_METERS)
    assert result[LOAD_COLUMNS].equals(energy[LOAD_COLUMNS])
    assert result["hvac_kwh"].sum() == pytest.approx(energy["hvac_kwh"].sum())


def test_noise_leaves_the_hours_of_a_main_meter_alone_and_the_totals_of_its_uses():
    energy = energy_of(0, 1.02)
    result = reconciled(energy, ())
    assert result["electricity_kwh"].tolist() == pytest.approx(energy["electricity_kwh"].tolist())
    assert result.sum().tolist() == pytest.approx(energy.sum().tolist(), rel=0.005)


def test_the_use_without_a_sub_meter_is_the_one_that_is_too_high():
    energy = pd.DataFrame({"electricity_kwh": 10.0, "lighting_kwh": 3.0, "equipment_kwh": 4.0, "hvac_kwh": 5.0}, HOURS)
    assert reconciled(energy, SUB_METERS[:2]).mean().tolist() == pytest.approx([10, 3, 4, 3])
