import datetime as dt
from zoneinfo import available_timezones

import pytest

from hybrid.inputs.calendar import HOLIDAY, Calendar, hours_of, public_holidays
from hybrid.inputs.regions import SUBDIVISIONS, region_of


def is_holiday(zone, stated, date):
    day = dt.date.fromisoformat(date)
    return Calendar(zone, stated or region_of(zone)).describe(hours_of(day, day, dt.UTC))["day_type"].iloc[9] == HOLIDAY


@pytest.mark.parametrize(
    ("zone", "stated", "dates"),
    [
        ("Europe/London", None, ["2019-04-22", "2019-08-26"]),
        ("Europe/London", "GB", ["2019-04-22", "2019-08-26"]),
        ("Europe/London", "uk", ["2019-04-22", "2019-08-26"]),
        ("America/Toronto", "CA", ["2019-02-18", "2019-05-20", "2019-10-14", "2019-12-26"]),
        ("Canada/Eastern", None, ["2019-05-20"]),
        ("Europe/Zurich", None, ["2019-04-19", "2019-04-22", "2019-06-10", "2019-12-26"]),
        ("Australia/Melbourne", None, ["2019-06-10", "2019-11-05"]),
        ("Europe/Stockholm", None, ["2019-06-21", "2019-12-24"]),
        ("Asia/Calcutta", None, ["2019-08-15"]),
    ],
)
def test_a_zone_has_the_holidays_of_its_own_part_of_the_country(zone, stated, dates):
    assert all(is_holiday(zone, stated, date) for date in dates)


def test_a_stated_region_stands():
    assert not is_holiday("Europe/London", "GB-SCT", "2019-08-26")
    assert not is_holiday("Europe/London", "none", "2019-12-25")
    assert (region_of("Europe/Zurich", "DE"), region_of("US/Central"), region_of("UTC")) == ("DE", "US", "none")


def test_every_listed_zone_and_region_exists():
    assert {zone for zones in SUBDIVISIONS.values() for zone in zones} <= available_timezones()
    assert all(public_holidays(region).subdiv for region in SUBDIVISIONS)
