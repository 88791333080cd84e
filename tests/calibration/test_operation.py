import datetime as dt

import numpy as np
import pandas as pd
import pytest

from hybrid.calibration.operation import usual_operation
from hybrid.core.fuels import THERMAL_FUELS
from hybrid.inputs.calendar import WORKING, Calendar, hours_of, standard_time
from hybrid.study.held_out import HELD_OUT, week_folds

HOURS = hours_of(dt.date(2018, 2, 5), dt.date(2018, 6, 3), standard_time("America/Chicago", 2018))
DAYS = Calendar("America/Chicago", "US").describe(HOURS)
OWN = pd.DataFrame(0.7, HOURS, ["lighting_kwh", "equipment_kwh", "hvac_in_use", "occupancy"])


def open_between(first, last):
    return (DAYS["hour"].between(first, last) & (DAYS["day_type"] == WORKING)).astype(float)


def usual(**meters):
    readings = pd.DataFrame(meters)
    return usual_operation(readings, OWN, DAYS, week_folds(readings) == HELD_OUT)


def test_gaps_are_filled_by_civil_hour_and_day_type():
    lighting = 1 + 9 * open_between(8, 17)
    operation, sources = usual(lighting_kwh=lighting.mask(HOURS.month >= 4))
    assert operation["lighting_kwh"].equals(lighting)
    assert (sources["lighting_kwh"].kind, sources["equipment_kwh"].kind) == ("metered", "assumed")


def test_one_night_of_overtime_does_not_run_the_plant_in_every_gap():
    share = 0.4 * open_between(8, 17)
    share["2018-02-06 22:00"] = 0.4
    operation, _ = usual(hvac_in_use=share.mask(HOURS.month >= 4))
    assert operation.loc["2018-04":, "hvac_in_use"].equals(share["2018-04":])


def test_without_a_log_plant_hours_and_occupancy_are_inferred_separately():
    noise = np.random.default_rng(0).uniform(0.8, 1.2, len(HOURS))
    operation, _ = usual(hvac_kwh=(1 + 30 * open_between(6, 19)) * noise, equipment_kwh=3 + 5 * open_between(9, 16))
    assert operation["hvac_in_use"].equals(open_between(6, 19))
    assert operation["occupancy"].to_numpy() == pytest.approx(0.7 * open_between(9, 16))


@pytest.mark.parametrize("fuel", THERMAL_FUELS)
def test_every_fuel_shows_plant_hours_and_a_flat_one_leaves_the_models(fuel):
    operation, sources = usual(**{fuel: 2 + 40 * open_between(5, 16)})
    assert (operation["hvac_in_use"].equals(open_between(5, 16)), sources["hvac_in_use"].meter) == (True, fuel)
    assert usual(**{fuel: 20 + open_between(5, 16)})[0]["hvac_in_use"].equals(OWN["hvac_in_use"])


def test_a_flat_hvac_meter_means_plant_that_never_stops():
    assert (usual(hvac_kwh=20 + 3 * open_between(8, 17))[0]["hvac_in_use"] == 1).all()


def test_held_out_weeks_of_a_judged_meter_shape_nothing():
    kwh = 10 + 30 * open_between(6, 19)
    held_out = week_folds(kwh.to_frame()) == HELD_OUT
    assert usual(electricity_kwh=kwh.mask(held_out, 1e6))[0].equals(usual(electricity_kwh=kwh)[0])


def test_every_fourth_week_with_readings_is_held_out():
    readings = pd.DataFrame({"gas_kwh": 1.0}, HOURS)
    readings.iloc[168:336] = None
    weeks = (week_folds(readings) == HELD_OUT).iloc[::168]
    assert np.flatnonzero(weeks).tolist() == [4, 8, 12, 16]
