import datetime as dt
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hybrid import InputError
from hybrid.inputs import references
from hybrid.inputs.calendar import standard_time
from hybrid.inputs.weather.epw import as_it_is, lay_on, parse_epw, reach, read_epw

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


def test_a_file_in_utc_is_moved_to_a_clock_that_is_far_from_the_sun():
    day = dt.date(2018, 6, 20), dt.date(2018, 6, 22)
    epw = replace(read_epw(CHICAGO), utc_offset_h=0)
    assert "moved by -3" in lay_on(epw, *day, dt.timezone(dt.timedelta(hours=-3))).notes[-1].text


@pytest.mark.engine
@pytest.mark.parametrize(
    ("fields", "most_error"),
    [
        ({8: 999, 9: 999999, 15: 9999}, {"Humidity": 1.5, "Pressure": 500, "Diffuse": 4, "Direct": 0, "Sky": 0}),
        ({7: 99.9, 12: 9999, 14: "", 22: 99, 23: 99}, {"Humidity": 0, "Diffuse": 0, "Direct": 15, "Sky": 2.5}),
    ],
)
def test_energyplus_gets_what_is_missing_from_the_other_fields(site_weather, chicago_with, fields, most_error):
    variables = {
        "Humidity": "Outdoor Air Relative Humidity",
        "Pressure": "Outdoor Air Barometric Pressure",
        "Diffuse": "Diffuse Solar Radiation Rate per Area",
        "Direct": "Direct Solar Radiation Rate per Area",
        "Sky": "Sky Temperature",
    }
    whole, holed = (
        site_weather("2018-07-01", "2018-07-31", variables.values(), epw=chicago_with([7], each))
        for each in ({}, fields)
    )
    errors = {name: (holed - whole)[variables[name]].abs().mean() for name in most_error}
    assert all(errors[name] <= most for name, most in most_error.items()), errors


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({7: 99.9, 8: 999}, "dew_point_c is missing"),
        ({13: 9999, 15: 9999}, "ghi_w_m2 is missing"),
        ({6: -999}, "dry_bulb_c is missing"),
        ({21: 99.9}, "wind_speed_m_s is missing"),
    ],
)
def test_what_the_other_fields_cannot_give_is_refused(chicago_with, fields, message):
    with pytest.raises(InputError, match=message):
        read_epw(chicago_with([7], fields))


@pytest.mark.parametrize("seed", range(3))
def test_codes_scattered_through_a_file_never_reach_the_engine(chicago_with, seed):
    rng, lines = np.random.default_rng(seed), chicago_with([1 + 4 * seed]).read_text().splitlines()
    codes = {7: 99.9, 8: 999, 9: 999999, 13: 9999, 14: 9999, 15: 9999, 20: 999}
    for number in rng.choice(range(8, len(lines)), 200, replace=False):
        cells, at = lines[number].split(","), rng.choice(list(codes))
        cells[at] = str(rng.choice([codes[at], -9999, ""]))
        lines[number] = ",".join(cells)
    mended = as_it_is(parse_epw("\n".join(lines), Path("w.epw"), []))
    assert mended.notes[0].name == "weather_derived"
    assert not parse_epw(mended.text, Path(), []).notes
