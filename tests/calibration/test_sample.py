import numpy as np
import pandas as pd
import pytest

from hybrid.building.outputs import end_uses
from hybrid.building.sampling import run_blocks, weather_of_blocks
from hybrid.calibration.sample import BLOCK_DAYS, Extension, Sample, choose_sample
from hybrid.simulation.run import Job, run


def conditions(first, days, seed=0):
    hours = pd.date_range(first, periods=24 * days, freq="h", tz="Etc/GMT+6")
    spells = np.repeat(np.random.default_rng(seed).normal(0, 3, days), 24)
    dry_bulb = 10 - 12 * np.cos(2 * np.pi * hours.day_of_year / 365) - 3 * np.cos(hours.hour / 4) + spells
    in_use = ((hours.day_of_week < 5) & (hours.hour >= 8) & (hours.hour < 18)).astype(float)
    daylight = ((hours.hour >= 6) & (hours.hour < 18)).astype(float)
    weather = {"dry_bulb_c": dry_bulb, "dew_point_c": dry_bulb - 4, "ghi_w_m2": 400 * daylight, "daylight": daylight}
    operation = dict.fromkeys(("hvac_in_use", "occupancy", "lighting_kwh", "equipment_kwh"), in_use)
    return pd.DataFrame(weather | operation | {"hour": hours.hour}, hours)


@pytest.mark.parametrize("seed", range(6))
def test_blocks_lie_in_the_period_and_share_no_date(seed):
    rng = np.random.default_rng(seed)
    first = pd.Timestamp("2019-01-01") + pd.Timedelta(days=rng.integers(730))
    hourly = conditions(first, int(rng.choice([28, 60, 365, 900])), seed)
    sample = choose_sample(hourly, pd.Series(True, hourly.index))
    dates = [(day.month, day.day) for day in sample.days_read]
    assert len(sample.blocks) >= 2
    assert len(set(dates)) == len(dates)
    assert (2, 29) not in dates
    assert sample.rows.max() < len(hourly) - 24
    assert {days[0].day_name() for days in sample.blocks} == {"Friday"}


def test_a_change_in_the_sample_carries_over_to_the_whole_year():
    hourly = conditions("2018-01-01", 365)
    sample = choose_sample(hourly, pd.Series(True, hourly.index))
    heat = (15 + 5 * hourly["hvac_in_use"] - hourly["dry_bulb_c"]).clip(lower=0)
    change = 0.2 * heat * (1 + hourly["hvac_in_use"])
    found = Extension(sample, hourly, heat.to_frame())(change.to_numpy()[sample.rows, None])[:, 0]
    assert found.sum() == pytest.approx(change.sum(), rel=0.01)
    assert np.abs(found - change).mean() < 0.04 * change.mean()


@pytest.mark.engine
def test_blocks_in_two_years_have_the_energy_of_the_same_days_in_a_whole_run(rig, example_model):
    building = rig(example_model, "2018-12-10", "2019-01-20")
    operation, sample = building.operation(), Sample(building.hours, (11, 32))
    whole, driven = building.drive(operation)[0].iloc[sample.rows], building.rewired()
    run_blocks(driven.model, sample.blocks, coarse=False)
    text = driven.text(operation, dates={(day.month, day.day) for day in sample.days_read})
    output = run(Job("sample", text, weather_of_blocks(building.weather.text, sample.days_read), None), 600)
    blocks = end_uses(pd.concat([output.design, output.hourly]), whole.index)
    assert len(blocks) == 2 * 24 * BLOCK_DAYS
    assert blocks["lighting_kwh"].tolist() == pytest.approx(whole["lighting_kwh"].tolist())
    assert blocks["gas_kwh"].sum() == pytest.approx(whole["gas_kwh"].sum(), rel=0.05)
    assert blocks["gas_kwh"].corr(whole["gas_kwh"]) > 0.99
