import numpy as np
import pandas as pd
import pytest

import hybrid
from hybrid.building.outputs import end_uses

ZONE = "America/Chicago"
SITE = {"timezone": ZONE, "latitude": 41.98, "longitude": -87.92, "elevation_m": 201}
FIELDS = ["dry_bulb_c", "relative_humidity_pct", "ghi_w_m2", "wind_speed_m_s"]


@pytest.fixture(scope="module")
def true():
    return hybrid.weather("tmy3:Chicago").hourly.loc["2017-06-01":"2017-06-30"]


@pytest.fixture
def convert(tmp_path):
    def convert(readings, **options):
        readings.rename_axis("timestamp").to_csv(tmp_path / "station.csv")
        return hybrid.weather(tmp_path / "station.csv", epw=tmp_path / "out.epw", **SITE | options)

    return convert


def test_readings_keep_their_hours_and_the_split_matches_the_measured_beam(convert, true):
    weather = convert(true[FIELDS].tz_convert("UTC"))
    assert not weather.notes
    assert weather.hourly[FIELDS].to_numpy() == pytest.approx(true[FIELDS].to_numpy())
    assert (weather.hourly["dew_point_c"] - true["dew_point_c"]).abs().mean() < 0.3
    assert weather.hourly["dni_w_m2"].sum() == pytest.approx(true["dni_w_m2"].sum(), rel=0.15)


@pytest.mark.engine
def test_energyplus_gives_nearly_the_same_from_the_station_as_from_its_source(
    convert, true, rig, example_model, tmp_path
):
    convert(true[FIELDS])
    made, source = (
        rig(example_model, "2017-06-05", "2017-06-25", epw=epw) for epw in (tmp_path / "out.epw", "tmy3:Chicago")
    )
    kwh = [end_uses(each.before.hourly, each.hours)["hvac_kwh"].sum() for each in (made, source)]
    assert kwh[0] == pytest.approx(kwh[1], rel=0.04)


def test_other_units_names_and_intervals(convert, true):
    readings = pd.DataFrame({"Temp": true["dry_bulb_c"] * 1.8 + 32, "dew_point_c": true["dew_point_c"]})
    with pytest.raises(hybrid.InputError, match=r"station\.columns"):
        convert(readings)
    with pytest.raises(hybrid.InputError, match="cannot be dry_bulb_c"):
        convert(readings, columns={"Temp": "dry_bulb_c"})
    weather = convert(readings.resample("10min").ffill(), columns={"Temp": "dry_bulb_f"}).hourly
    assert weather["dry_bulb_c"][:-1].to_numpy() == pytest.approx(true["dry_bulb_c"][:-1].to_numpy(), abs=0.051)
    assert weather["ghi_w_m2"].sum() == pytest.approx(true["ghi_w_m2"].sum(), rel=0.25)


def test_short_gaps_are_interpolated_and_long_ones_need_a_base(convert, true):
    readings = true[FIELDS].copy()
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


def test_utc_readings_taken_for_local_time_are_caught_by_the_sun(convert, true):
    readings = true[FIELDS].tz_convert(None)
    with pytest.raises(hybrid.InputError, match='clock = "utc"'):
        convert(readings)
    assert convert(readings, clock="utc").hourly["ghi_w_m2"].tolist() == true["ghi_w_m2"].tolist()


@pytest.mark.engine
def test_the_engine_reads_each_years_own_weather_across_new_year_and_a_leap_day(convert, rig, example_model, tmp_path):
    hours = pd.date_range("2019-02-25", "2020-03-02 23:00", freq="h", tz="Etc/GMT+6")
    dry_bulb = pd.Series(np.repeat(np.random.default_rng(0).uniform(10, 20, len(hours) // 24).round(1), 24), hours)
    convert(dry_bulb.to_frame("dry_bulb_c"))
    building = rig(example_model, "2019-02-25", "2020-03-02", epw=tmp_path / "out.epw")
    request = "Output:Variable,*,Site Outdoor Air Drybulb Temperature,Hourly;"
    seen = building.simulate(building.driven.text(building.operation(hvac=0)) + request).hourly.filter(like="DRYBULB")
    assert seen.to_numpy()[12::24, 0] == pytest.approx(dry_bulb.to_numpy()[12::24])
