import datetime as dt
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hybrid
from hybrid.calibration.day_types import refine_days
from hybrid.calibration.load_shapes import load_shape
from hybrid.calibration.operation import usual_operation
from hybrid.inputs.calendar import HOLIDAY, WORKING, Calendar, holidays_as_days_off, hours_of, standard_time
from hybrid.inputs.working_days import learn_days
from hybrid.study.held_out import week_numbers

CASES = Path(__file__).parent / "cases"
CALENDAR = Calendar("America/Chicago", "US")
HOURS = hours_of(dt.date(2018, 1, 1), dt.date(2018, 12, 31), standard_time(CALENDAR.timezone, 2018))
DAYS = CALENDAR.describe(HOURS)
HELD_OUT = week_numbers(HOURS) % 4 == 3
HOLIDAYS = DAYS.loc[DAYS["day_type"] == HOLIDAY, "date"].dt.strftime("%m-%d").unique().tolist()
DAY, MORNING, SHUT = (8, 17), (8, 12), (0, -1)
OFFICE = [DAY] * 5 + [SHUT] * 2


def in_use(week, worked_holidays=()):
    first, last = np.array(week)[DAYS["date"].dt.day_of_week].T
    works = (DAYS["day_type"] != HOLIDAY) | DAYS["date"].dt.strftime("%m-%d").isin(worked_holidays)
    return (DAYS["hour"].between(first, last) & works).astype(float)


def learn(use, *, seed=0, meter="electricity_kwh", calendar=CALENDAR):
    rng = np.random.default_rng(seed)
    kwh = (10 + 30 * use) * rng.normal(1, 0.05, len(HOURS)) * rng.normal(1, 0.03, 365).repeat(24)
    readings = kwh.to_frame(meter)
    return *learn_days(calendar.describe(HOURS), readings.mask(HELD_OUT, axis=0), calendar), readings


def holidays_left(days):
    return days.loc[days["day_type"] == HOLIDAY, "date"].dt.strftime("%m-%d").unique().tolist()


@pytest.mark.parametrize(
    ("week", "found"),
    [
        (OFFICE, {}),
        ([SHUT, *[DAY] * 6], {0: "Closed Monday", 5: "Open Saturday", 6: "Open Sunday"}),
        ([*[DAY] * 5, MORNING, SHUT], {5: "Open Saturday"}),
        ([*[DAY] * 6, (10, 15)], {5: "Open Saturday", 6: "Open Sunday"}),
        ([*[DAY] * 4, SHUT, SHUT, SHUT], {4: "Closed Friday"}),
        ([*[DAY] * 4, MORNING, SHUT, SHUT], {4: "Working Friday"}),
        ([DAY, DAY, DAY, (8, 20), DAY, SHUT, SHUT], {3: "Working Thursday"}),
    ],
    ids=["office", "closed Mondays", "Saturday mornings", "every day", "closed Fridays", "half day", "late night"],
)
def test_the_plant_and_the_loads_follow_the_working_week_into_held_out_weeks(week, found):
    use = in_use(week)
    days, notes, readings = learn(use, seed=len(found))
    changed = days[days["day_type"] != DAYS["day_type"]]
    assert dict(zip(changed["date"].dt.day_of_week, changed["day_type"], strict=True)) == found
    assert [note.name for note in notes] == ["working_week"] * bool(found)

    fitting = readings["electricity_kwh"].mask(HELD_OUT)
    days = refine_days(days, fitting, ())
    own = pd.DataFrame(0.7, HOURS, ["hvac_in_use", "occupancy"])
    ordinary = HELD_OUT & (days["day_type"] != HOLIDAY)
    assert usual_operation(readings, own, days, HELD_OUT)[0]["hvac_in_use"][ordinary].equals(use[ordinary])
    assert (load_shape(fitting, days)[0] - 10 - 30 * use)[ordinary].abs().max() < 3


def test_a_hall_that_is_used_only_on_sundays_has_those_as_its_working_days():
    days, _, _ = learn(in_use([SHUT] * 6 + [DAY]))
    assert set(days.loc[days["day_type"] == WORKING, "date"].dt.day_name()) == {"Sunday"}


@pytest.mark.parametrize("meter", ["electricity_kwh", "lighting_kwh", "oil_kwh"])
def test_a_building_that_works_the_lesser_holidays_still_closes_on_the_others(meter):
    lesser = ["01-15", "02-19", "10-08", "11-12"]
    assert HELD_OUT["2018-02-19"].all()
    days, notes, _ = learn(in_use(OFFICE, lesser), meter=meter)
    assert holidays_left(days) == [day for day in HOLIDAYS if day not in lesser]
    assert "works on holidays: 15 January 2018" in notes[0].text


def test_working_every_holiday_says_nothing_of_a_day_that_the_study_lists_as_closed():
    calendar = Calendar(CALENDAR.timezone, "US", [dt.date(2018, 7, 4)])
    assert holidays_left(learn(in_use(OFFICE, HOLIDAYS), calendar=calendar)[0]) == ["07-04", "11-11"]


def test_held_out_readings_teach_nothing():
    assert learn(in_use(OFFICE, ["02-19"]))[0].equals(DAYS)


@pytest.mark.parametrize("seed", range(3))
def test_noise_teaches_nothing(seed):
    noise = pd.Series(np.random.default_rng(seed).gamma(2, 0.2, len(HOURS)), HOURS)
    assert learn(noise, seed=seed)[0].equals(DAYS)


def test_a_models_hot_water_moves_to_the_days_that_the_building_works():
    shop = in_use([SHUT, *[DAY] * 5, SHUT])
    assert holidays_as_days_off(in_use(OFFICE, HOLIDAYS), learn(shop)[0]).equals(shop)


def test_a_worked_holiday_has_its_load():
    readings = hybrid.meters(CASES / "works_on_holidays.csv", timezone=CALENDAR.timezone).readings().hourly
    days, notes = learn_days(CALENDAR.describe(readings.index), readings, CALENDAR)
    assert load_shape(readings["electricity_kwh"], days)[0]["2018-05-28"].sum() == pytest.approx(312, rel=0.1)
    assert notes[-1].text == "The readings show that the building works on holidays: 28 May 2018."


@pytest.mark.engine
def test_a_shop_that_is_closed_on_mondays_has_its_plant_off(tmp_path):
    (tmp_path / "study.toml").write_text(
        f"""format = 1
        model = '{CASES / "shop.idf"}'
        meters = ['{CASES / "closed_mondays.csv.gz"}']
        weather = "tmy3:Chicago"
        timezone = "America/Chicago"
        holidays = "none"
        period = {{ start = 2023-01-09, end = 2023-03-06 }}
        calibration = {{ simulations = 3 }}"""
    )
    calibration = hybrid.calibrate(tmp_path)
    mondays = calibration.after.index.day_of_week == 0
    assert calibration.after.loc[mondays, "electricity_kwh"].mean() * 24 == pytest.approx(24, rel=0.05)
    assert not calibration.operation.loc[mondays, "hvac_in_use"].any()
