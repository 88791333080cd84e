import numpy as np
import pandas as pd
import pytest

import hybrid
from hybrid.core.errors import SettingError

ZONE, CHICAGO = "America/Chicago", "tmy3:Chicago"
SITE = {"timezone": ZONE, "latitude": 41.98, "longitude": -87.92, "elevation_m": 201}
FIELDS = ["dry_bulb_c", "relative_humidity_pct", "ghi_w_m2", "wind_speed_m_s"]


@pytest.fixture(scope="module")
def year():
    return hybrid.weather(CHICAGO).hourly


@pytest.fixture(scope="module")
def true(year):
    return year.loc["2017-06-01":"2017-06-30"]


def as_read(hourly):
    """As a station has them: an EPW's row holds the sunshine of its hour, and all else at the hour's end."""
    return hourly.shift(freq="h").assign(ghi_w_m2=hourly["ghi_w_m2"]).loc["2017-06-01":"2017-06-30"]


@pytest.fixture(scope="module")
def station(year):
    return as_read(year)


@pytest.fixture
def convert(tmp_path):
    def convert(readings, **options):
        readings.rename_axis("timestamp").to_csv(tmp_path / "station.csv")
        return hybrid.weather(tmp_path / "station.csv", epw=tmp_path / "out.epw", **SITE | options)

    return convert


def test_readings_keep_their_hours_and_the_split_matches_the_measured_beam(convert, true, station):
    weather = convert(station[FIELDS].tz_convert("UTC"))
    assert not weather.notes
    assert weather.hourly[FIELDS][:-1].to_numpy() == pytest.approx(true[FIELDS][:-1].to_numpy())
    assert (weather.hourly["dew_point_c"] - true["dew_point_c"]).abs().mean() < 0.3
    assert weather.hourly["dni_w_m2"].sum() == pytest.approx(true["dni_w_m2"].sum(), rel=0.15)


@pytest.mark.engine
def test_energyplus_sees_the_same_air_and_sky_from_the_station_as_from_its_source(
    convert, station, site_weather, tmp_path
):
    convert(station[FIELDS])
    variables = ("Outdoor Air Drybulb Temperature", "Outdoor Air Relative Humidity", "Wind Speed", "Sky Temperature")
    made, source = (
        site_weather("2017-06-01", "2017-06-29", variables, epw=epw) for epw in (tmp_path / "out.epw", CHICAGO)
    )
    error = made - source
    assert error[list(variables[:3])].abs().max().max() < 0.01
    assert abs(error["Sky Temperature"].mean()) < 1


@pytest.mark.parametrize("minutes", [0, 20, 51])
@pytest.mark.parametrize("stamps", ["start", "end"])
def test_a_reading_of_the_air_is_for_its_own_moment(convert, minutes, stamps):
    moments = pd.date_range(f"2017-06-01 00:{minutes}", periods=72, freq="h", tz="Etc/GMT+6")
    readings = pd.DataFrame({"dry_bulb_c": (np.arange(72) + minutes / 60) / 2}, moments)
    assert convert(readings, stamps=stamps).hourly.loc["2017-06-02 09:00", "dry_bulb_c"] == 34 / 2


def test_sunshine_stamped_at_the_end_of_its_hour_is_moved_and_the_air_is_not(convert, year, true):
    weather = convert(year[FIELDS].shift(freq="h").loc["2017-06-01":"2017-06-30"])
    assert weather.hourly[FIELDS][:-1].to_numpy() == pytest.approx(true[FIELDS][:-1].to_numpy())


def test_a_clock_that_is_an_hour_early_is_asked_for(convert, station):
    with pytest.raises(SettingError, match="1 h before the sun") as error:
        convert(station[FIELDS].shift(-1, "h"))
    assert error.value.setting == "clock"


@pytest.mark.parametrize("pressure", [{}, {"pressure_hpa": 1013}, {"pressure_hpa": 835}])
def test_a_high_station_has_thin_air_whether_or_not_it_says_so(convert, station, pressure):
    denver = {"latitude": 39.74, "longitude": -104.99, "elevation_m": None}
    text = convert(station[["dry_bulb_c"]].assign(**pressure), **denver).text
    assert float(text.splitlines()[20].split(",")[9]) == pytest.approx(83_500, rel=0.01)


def test_other_units_names_and_intervals(convert, true, station):
    readings = pd.DataFrame({"Temp": station["dry_bulb_c"] * 1.8 + 32, "dew_point_c": station["dew_point_c"]})
    with pytest.raises(hybrid.InputError, match=r"station\.columns"):
        convert(readings)
    with pytest.raises(hybrid.InputError, match="cannot be dry_bulb_c"):
        convert(readings, columns={"Temp": "dry_bulb_c"})
    weather = convert(readings.resample("10min").ffill(), columns={"Temp": "dry_bulb_f"}).hourly
    assert weather["dry_bulb_c"][:-1].to_numpy() == pytest.approx(true["dry_bulb_c"][:-1].to_numpy(), abs=0.051)
    assert weather["ghi_w_m2"].sum() == pytest.approx(true["ghi_w_m2"].sum(), rel=0.25)


def test_short_gaps_are_interpolated_and_long_ones_need_a_base(convert, true, station):
    readings = station[FIELDS].copy()
    readings.loc["2017-06-10 10:00":"2017-06-10 13:00"] = np.nan
    weather = convert(readings)
    assert weather.notes[0].text == "station.csv: 4 hours of dry_bulb_c were interpolated."
    assert weather.hourly.loc["2017-06-10 12:00", "ghi_w_m2"] > readings.loc["2017-06-10 09:00", "ghi_w_m2"]
    readings.loc["2017-06-20":"2017-06-21"] = np.nan
    with pytest.raises(hybrid.InputError, match=r"48 hours of dry_bulb_c.*typical_weather"):
        convert(readings)
    filled = convert(readings, base="tmy3:Chicago")
    assert filled.hourly.loc["2017-06-20", "dry_bulb_c"].tolist() == true.loc["2017-06-20", "dry_bulb_c"].tolist()
    assert (len(filled.hourly), "weather_filled" in [note.name for note in filled.notes]) == (8760, True)


def test_utc_readings_taken_for_local_time_are_caught_by_the_sun(convert, true, station):
    readings = station[FIELDS].tz_convert(None)
    with pytest.raises(hybrid.InputError, match='clock = "utc"'):
        convert(readings)
    assert convert(readings, clock="utc").hourly["ghi_w_m2"].tolist() == true["ghi_w_m2"].tolist()


@pytest.mark.engine
def test_the_engine_reads_each_years_own_weather_across_new_year_and_a_leap_day(convert, site_weather, tmp_path):
    hours = pd.date_range("2019-02-25", "2020-03-02 23:00", freq="h", tz="Etc/GMT+6")
    dry_bulb = pd.Series(np.repeat(np.random.default_rng(0).uniform(10, 20, len(hours) // 24).round(1), 24), hours)
    convert(dry_bulb.to_frame("dry_bulb_c"))
    seen = site_weather("2019-02-25", "2020-03-02", ["Outdoor Air Drybulb Temperature"], epw=tmp_path / "out.epw")
    assert seen.to_numpy()[12::24, 0] == pytest.approx(dry_bulb.to_numpy()[12::24])
