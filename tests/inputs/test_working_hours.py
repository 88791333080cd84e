import datetime as dt
from pathlib import Path

import numpy as np
import pytest

from hybrid.building.loading import load_any
from hybrid.core.errors import SettingError
from hybrid.inputs.calendar import WORKING, Calendar, hours_of, standard_time
from hybrid.inputs.working_hours import check_clock
from hybrid.study.settings import read_study
from hybrid.study.site import read_site

CASES = Path(__file__).parent / "cases"


def check(zone, shift_h, use, column="electricity_kwh"):
    calendar = Calendar(zone)
    days = calendar.describe(hours_of(dt.date(2018, 4, 9), dt.date(2018, 6, 10), standard_time(zone, 2018)))
    kwh = use(days["hour"], days["day_type"] == WORKING) * np.random.default_rng(0).normal(1, 0.05, len(days))
    check_clock(Path("meter.csv"), kwh.shift(shift_h).to_frame(column), calendar)


def office(hour, working):
    return 10 + 30 * (hour.between(8, 17) & working)


@pytest.mark.parametrize(("zone", "shift_h"), [("America/New_York", 4), ("America/Denver", 6), ("Asia/Tokyo", -9)])
@pytest.mark.parametrize("use", [office, lambda hour, _: 10 + 30 * hour.between(9, 17)], ids=["office", "shop"])
def test_a_day_that_utc_would_put_right_asks_for_that(zone, shift_h, use):
    check(zone, 0, use)
    with pytest.raises(SettingError, match=r'if the timestamps were UTC\. Set clock = "utc"'):
        check(zone, shift_h, use)


def test_a_day_at_night_asks_for_confirmation_in_any_zone_and_fuel():
    with pytest.raises(SettingError, match="confirm them with clock"):
        check("Europe/London", 12, office, "district_heat_kwh")


@pytest.mark.parametrize(
    "use",
    [
        lambda hour, working: office(hour, working) + 80 * hour.between(0, 6),
        lambda hour, _: 20 + 8 * hour.between(15, 22),
        lambda hour, working: 10 + 30 * (hour.between(6, 21) & working),
        lambda hour, _: 0 * hour + 20,
    ],
    ids=["storage heating", "homes", "two shifts", "flat"],
)
def test_ordinary_buildings_are_not_asked(use):
    assert check("America/Chicago", 0, use) is None


def test_a_study_stops_at_unmarked_utc_until_its_clock_is_stated(tmp_path):
    def busiest_hour(clock):
        (tmp_path / "study.toml").write_text(
            f"""format = 1
            model = '{CASES / "shop.idf"}'
            meters = [{{ file = '{CASES / "unmarked_utc.csv"}'{clock} }}]
            weather = "tmy3:Chicago"
            timezone = "America/Chicago"
            period = {{ start = 2018-05-01, end = 2018-07-02 }}"""
        )
        site = read_site(read_study(tmp_path), load_any(CASES / "shop.idf"))
        return site.readings["electricity_kwh"].groupby(site.days["hour"]).mean().idxmax()

    with pytest.raises(SettingError, match=r'unmarked_utc\.csv.*Set clock = "utc"') as error:
        busiest_hour("")
    assert error.value.setting == "clock"
    assert busiest_hour(', clock = "local"') - 5 == busiest_hour(', clock = "utc"') == pytest.approx(15, abs=1)
