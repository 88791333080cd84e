import datetime as dt
from pathlib import Path

import pytest

from hybrid import InputError
from hybrid.inputs import references
from hybrid.inputs.calendar import standard_time
from hybrid.inputs.weather.epw import lay_on, reach, read_epw

CHICAGO = references.locate("tmy3:Chicago", Path())
CLOCK = standard_time("America/Chicago", 2020)
SEASON = Path(__file__).parents[3] / "weather/chicago_may_to_october.epw"


def test_a_leap_day_does_not_shift_the_first_of_march():
    epw = read_epw(CHICAGO)
    weather = lay_on(epw, dt.date(2020, 1, 1), dt.date(2020, 12, 31), CLOCK)
    assert len(weather.hourly) == 8784
    assert weather.hourly.loc["2020-03-01", "dry_bulb_c"].tolist() == epw.rows["dry_bulb_c"][59 * 24 : 60 * 24].tolist()
    assert [note.name for note in weather.notes] == ["weather_of_another_year", "leap_day_repeated"]


def test_the_period_is_the_year_as_far_as_the_weather_reaches():
    june = dt.date(2018, 6, 1), dt.date(2018, 6, 30)
    assert reach(read_epw(CHICAGO), *june) == (dt.date(2018, 1, 1), dt.date(2018, 12, 31))
    assert reach(read_epw(SEASON), *june) == (dt.date(2018, 5, 1), dt.date(2018, 10, 31))


def test_weather_on_another_clock_is_moved_with_its_sun():
    day = dt.date(2018, 6, 20), dt.date(2018, 6, 22)
    own, east = (lay_on(read_epw(CHICAGO), *day, clock).hourly for clock in (CLOCK, standard_time("US/Eastern", 2018)))
    assert east.iloc[1:].to_numpy() == pytest.approx(own.iloc[:-1].to_numpy())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "one row for each|damaged"),
        (lambda text: text.replace(",-12.2,", ",99.9,", 1), "dry_bulb_c is missing"),
        (lambda text: "timestamp,dry_bulb_c\n" * 20, "not an EPW"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, damage, message):
    (tmp_path / "w.epw").write_text(damage(CHICAGO.read_text()))
    with pytest.raises(InputError, match=message):
        read_epw(tmp_path / "w.epw")
