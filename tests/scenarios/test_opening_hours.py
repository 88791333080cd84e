import numpy as np
import pandas as pd
import pytest

from hybrid.inputs.calendar import Calendar
from hybrid.scenarios.opening_hours import with_other_hours

HOURS = pd.date_range("2018-05-05", periods=24 * 23, freq="h", tz="Etc/GMT+6")
DAYS = Calendar("America/Chicago").describe(HOURS)


def running(opens, closes, weekdays=range(5)):
    """1 from and to these hours, counted from the civil midnight that begins each of these weekdays."""
    clock = DAYS["date"] + pd.to_timedelta(DAYS["hour"] - opens, unit="h")
    return ((clock.dt.hour < closes - opens) & clock.dt.day_of_week.isin(weekdays)).astype(float)


def moved(earlier_h=0, later_h=0, **drivers):
    return with_other_hours(pd.DataFrame(drivers), DAYS, earlier_h=earlier_h, later_h=later_h)


@pytest.mark.parametrize(("opens", "closes"), [(8, 18), (5, 25), (17, 27), (22, 30), (-1, 17), (0, 9), (14, 24)])
@pytest.mark.parametrize(("earlier_h", "later_h"), [(0, -2), (0, 2), (-2, 0), (2, 0), (1, -6), (-3, -3)])
def test_opening_and_closing_move_by_the_hours_asked_wherever_midnight_falls(opens, closes, earlier_h, later_h):
    result = moved(earlier_h, later_h, plant=running(opens, closes))["plant"]
    assert result.tolist() == running(opens - earlier_h, closes + later_h).tolist()


def test_each_driver_closes_from_its_own_time_and_keeps_its_base_load():
    result = moved(later_h=-2, plant=running(4, 25), lights=1 + 9 * running(9, 17), servers=0 * running(0, 1) + 3)
    assert result["plant"].equals(running(4, 23))
    assert result["lights"].equals(1 + 9 * running(9, 15))
    assert set(result["servers"]) == {3}


def test_days_off_keep_their_hours():
    saturday = running(9, 13, [5])
    assert moved(later_h=3, plant=running(7, 19) + saturday)["plant"].equals(running(7, 22) + saturday)


def test_a_day_can_grow_into_the_next_and_shrink_to_nothing():
    assert moved(later_h=8, plant=running(4, 24))["plant"]["2018-05-07 04:00":"2018-05-11"].all()
    assert not moved(-6, -6, plant=running(8, 18))["plant"].any()


@pytest.mark.parametrize("seed", range(10))
def test_a_longer_day_uses_more_and_a_shorter_one_less(seed):
    rng = np.random.default_rng(seed)
    opens = rng.integers(24)
    load = (1 + 5 * running(opens, opens + rng.integers(7, 20))) * rng.uniform(0.9, 1.1, len(HOURS))
    for side in ("earlier_h", "later_h"):
        assert np.all(np.diff([moved(load=load, **{side: hours})["load"].sum() for hours in (-4, -1, 0, 1, 3)]) > 0)
