import datetime as dt

import numpy as np
import pandas as pd
import pytest

from hybrid.calibration.day_types import refine_days
from hybrid.calibration.diagnosis import diagnose
from hybrid.calibration.load_shapes import load_shape
from hybrid.inputs.calendar import CLOSURE, HOLIDAY, VACATION, WORKING, Calendar, hours_of
from hybrid.study.held_out import week_numbers
from hybrid.study.settings import Span
from hybrid.study.signature import is_cooled

HOURS = hours_of(dt.date(2019, 1, 1), dt.date(2019, 12, 31), dt.UTC)
DAYS = Calendar("Europe/London", "GB").describe(HOURS)
OPEN = DAYS["hour"].between(8, 17) & (DAYS["day_type"] == WORKING)
HELD_OUT = week_numbers(HOURS) % 4 == 3
NO_BILLS = pd.DataFrame(columns=["use", "start", "end", "kwh"])


def between(first, last):
    return DAYS["date"].between(f"2019-{first}", f"2019-{last}")


def noisy(kwh, seed):
    rng = np.random.default_rng(seed)
    return kwh * rng.normal(1, 0.05, len(HOURS)) * rng.normal(1, 0.03, 365).repeat(24)


def temperature(seed):
    swings = pd.Series(np.random.default_rng(seed + 9).normal(0, 5, 365)).ewm(halflife=1).mean()
    return pd.Series((11 - 9 * np.cos(np.arange(365) / 58) + swings).to_numpy().repeat(24), HOURS)


@pytest.mark.parametrize("seed", range(3))
def test_a_vacation_is_found_and_carried_into_its_held_out_weeks(seed):
    true = 10 + 30 * OPEN * (1 - 0.5 * between("06-25", "09-25"))
    shape, stretches = load_shape(noisy(true, seed).mask(HELD_OUT), DAYS)
    quiet = [each for each in stretches if each.vacation]
    assert abs(quiet[0].first - dt.date(2019, 6, 25)).days <= 10
    assert abs(quiet[-1].last - dt.date(2019, 9, 25)).days <= 10
    assert (shape - true)[HELD_OUT].abs().mean() < 0.04 * true.mean()


@pytest.mark.parametrize("seed", range(3))
def test_a_steady_building_has_one_stretch_and_an_event_shapes_nothing(seed):
    true = 10 + 30 * OPEN
    shape, stretches = load_shape(noisy(true, seed) + 100 * between("05-14", "05-15"), DAYS)
    assert len(stretches) == 1
    assert shape.sum() == pytest.approx(true.sum(), rel=0.01)


def test_weekends_keep_their_shape_when_only_they_have_any_scatter():
    weekend = DAYS["date"].dt.day_of_week >= 5
    kwh = 10 + 30 * OPEN + weekend * np.random.default_rng(0).normal(0, 1, 365).repeat(24)
    assert load_shape(kwh, DAYS)[0][weekend].mean() == pytest.approx(10, abs=0.3)


def test_closures_are_read_from_the_meter_and_vacations_from_the_study():
    kwh = noisy(10 + 30 * OPEN * ~(between("08-05", "08-23") | between("12-24", "12-31")), 0).mask(HELD_OUT)
    days = refine_days(DAYS, kwh, [Span(start="2019-04-01", end="2019-04-07")])
    counts = days.groupby("day_type")["date"].nunique()
    assert (counts[CLOSURE], counts[VACATION]) == (15 + 4, 5)


def test_a_meter_without_a_weekly_rhythm_shows_no_closures():
    assert refine_days(DAYS, noisy(pd.Series(20.0, HOURS), 0), ()).equals(DAYS)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("slope", [0, 2])
def test_cooling_is_told_from_a_busy_summer(seed, slope):
    dry_bulb = temperature(seed)
    kwh = noisy(20 + 30 * OPEN + 5 * between("06-01", "08-31") + slope * (dry_bulb - 15).clip(lower=0), seed)
    assert is_cooled(kwh.to_frame("electricity_kwh"), NO_BILLS, dry_bulb, DAYS) == bool(slope)


def test_a_building_with_no_electricity_readings_is_taken_to_be_cooled():
    assert is_cooled(pd.DataFrame({"gas_kwh": 5.0}, HOURS), NO_BILLS, temperature(0), DAYS)


@pytest.mark.parametrize("where", ["nights", "days_off", "holidays", "winter", "always", "scatter"])
def test_a_failure_is_placed_where_the_meter_differs(where):
    model, dry_bulb = 10.0 + 30 * OPEN, temperature(0)
    extra = {
        "nights": 10 * (~DAYS["hour"].between(5, 21) & (DAYS["day_type"] == WORKING)),
        "days_off": 10 * (DAYS["day_type"] != WORKING),
        "holidays": 30 * DAYS["hour"].between(8, 17) * (DAYS["day_type"] == HOLIDAY),
        "winter": 8 * (dry_bulb.rolling("7D", center=True).mean() < 6),
        "always": 0.4 * model,
        "scatter": np.random.default_rng(0).normal(0, 8, len(HOURS)),
    }[where]
    tables = ((model + extra).to_frame("electricity_kwh"), {}, model.to_frame("electricity_kwh"))
    assert [each.where for each in diagnose(["electricity"], *tables, DAYS.assign(dry_bulb_c=dry_bulb))] == [where]


def test_an_event_on_one_of_a_few_saturdays_shapes_no_saturday():
    weeks = between("02-04", "03-17")
    true = 10 + 30 * OPEN
    shape, _ = load_shape((noisy(true, 0) + 100 * between("02-23", "02-23"))[weeks], DAYS[weeks])
    assert shape[DAYS["date"][weeks].dt.day_of_week == 5].mean() == pytest.approx(10, rel=0.05)
