import numpy as np
import pandas as pd
import pytest

from hybrid import InputError
from hybrid.inputs.meters import Layout, combine, read_meters, write_hourly

ZONE = "America/Chicago"


@pytest.fixture
def read(tmp_path):
    def read(text, zone=ZONE, encoding="utf-8", **layout):
        (tmp_path / "m.csv").write_bytes(text.encode(encoding))
        return read_meters(tmp_path / "m.csv", zone, Layout(**layout))

    return read


def rows(*lines, header="timestamp,gas_kwh"):
    return "\n".join([header, *lines])


@pytest.mark.parametrize("seed", range(40))
def test_any_way_of_saving_a_series_gives_the_same_hours(read, seed):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    zone = pick(ZONE, "Europe/London", "Australia/Sydney", "Asia/Kolkata")
    minutes, first = pick(15, 30, 60), pick("2020-02-25", "2020-10-01")
    times = pd.date_range(first, periods=40 * 24 * 60 // minutes, freq=f"{minutes}min", tz=zone)
    kwh = pd.Series(rng.uniform(1, 2000, len(times)).round(2), times)
    stamps = pick(
        [time.isoformat() for time in times],
        times.tz_convert("UTC").strftime("%Y-%m-%dT%H:%M:%SZ"),
        *(
            times.strftime(spelling)
            for spelling in ("%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M:%S", "%m/%d/%y %I:%M %p", "%a %d-%b-%Y %H:%M")
        ),
    )
    separator, marks = pick((",", ",."), (";", ".,"), ("\t", " ,"), ("|", ",."))
    cells = [f"{value:,.2f}".translate(str.maketrans(",.", marks)) for value in kwh]
    lines = [f'{stamp}{separator}"{cell}"' for stamp, cell in zip(stamps, cells, strict=True)][:: pick(1, -1)]
    header = pick("timestamp{}gas_kwh", " Timestamp {}GAS (kWh)").format(separator)
    text = pick("\n", "\r\n", "\r").join([*pick([], ["Relevé du compteur", ""]), header, "", *lines, separator])

    hourly = read(text, zone, pick("utf-8", "utf-8-sig", "utf-16", "cp1252")).hourly["gas_kwh"]
    expected = kwh.tz_convert(hourly.index.tz).resample("h").sum()
    assert hourly.index.equals(expected.index)
    assert hourly.to_numpy() == pytest.approx(expected.to_numpy())


def test_repeated_autumn_hour_keeps_both_readings(read):
    hourly = read(rows(*(f"2018-11-04 0{h}:00,{n}" for n, h in enumerate([0, 1, 1, 2, 3])))).hourly
    assert hourly["gas_kwh"].tolist() == [0, 1, 2, 3, 4]
    assert hourly.index[0].isoformat() == "2018-11-03T23:00:00-06:00"


def test_a_reading_in_the_skipped_hour_means_standard_time(read):
    readings = read(rows(*(f"2018-03-11 0{h}:00,{h}" for h in range(5))))
    assert readings.hourly.index.hour.tolist() == readings.hourly["gas_kwh"].tolist()
    assert [note.name for note in readings.notes] == ["meter_keeps_standard_time"]


def test_hours_1_to_24_end_their_intervals(read):
    hourly = read(rows(*(f"2018-01-15 {h:02}:00,{h}" for h in range(1, 25)))).hourly
    assert hourly.loc["2018-01-15", "gas_kwh"].tolist() == list(range(1, 25))


def test_zero_is_a_gap_on_the_main_electricity_meter_and_a_reading_on_gas(read):
    hourly = read(
        rows("2018-01-15 00:00,0,0", "2018-01-15 01:00,5,1", header="timestamp,electricity_kwh,gas_kwh")
    ).hourly
    assert hourly.count().to_dict() == {"electricity_kwh": 1, "gas_kwh": 2}


def test_a_share_is_averaged_and_half_an_hour_is_not_an_hour(read):
    lines = ["2018-01-15 00:00,1,20%", "2018-01-15 00:30,2,0.4", "2018-01-15 01:00,1,1"]
    hourly = read(rows(*lines, header="timestamp,gas_kwh,hvac_in_use")).hourly
    assert hourly.iloc[0].tolist() == pytest.approx([3, 0.3])
    assert hourly.iloc[1].isna().all()


def test_settings_resolve_what_a_file_leaves_open(read):
    text = rows('03/04/2018 01:00,"1,234"', '03/04/2018 02:00,"2,345"')
    hourly = read(text, day_first=True, decimal=",", clock="utc", stamps="end").hourly
    assert hourly["gas_kwh"].to_dict() == {
        pd.Timestamp("2018-04-03T00:00Z"): 1.234,
        pd.Timestamp("2018-04-03T01:00Z"): 2.345,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (rows(), "no rows"),
        (rows("03/04/2018 00:00,1", "03/04/2018 01:00,1"), "3 April or 4 March.*day_first"),
        (rows('2018-01-15 00:00,"1,234"', '2018-01-15 01:00,"2,345"'), "decimals or thousands"),
        (rows("2018-01-15 00:00,1", "2018-01-15 01:00,err"), 'line 3.*"err" is not a number'),
        (rows("2018-01-15 00:00,1", "2018-01-15 01:00,inf"), "not a number"),
        (rows("2018-01-15 00:00,1", "2018-02-30 01:00,1"), "line 3.*not a date"),
        (rows("2018-01-15 00:00,1,5", "2018-01-15 01:00,1,5"), "line 2.*more cells"),
        (rows("2018-01-15 00:00,1", "2018-01-15 01:00,1", "2018-01-15 01:00,2"), "line 4.*twice"),
        (rows("2018-01-15 00:00Z,1", "2018-01-15 01:00,1"), "no UTC offset"),
        (rows("2018-01-15 00:00,50", "2018-01-15 01:00,1", header="timestamp,hvac_in_use"), "not a share"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_files_combine_and_must_agree(read, tmp_path):
    first = read(rows("2018-01-15 00:00,1", "2018-01-15 01:00,2"))
    later = read(rows("2018-01-15 01:00,2", "2018-01-15 02:00,3"))
    other = read(rows("2018-01-15 01:00,9", "2018-01-15 02:00,3"))
    assert combine([(tmp_path, first), (tmp_path, later)]).hourly["gas_kwh"].tolist() == [1, 2, 3]
    with pytest.raises(InputError, match="differs"):
        combine([(tmp_path, first), (tmp_path, other)])


def test_what_is_written_reads_back(read, tmp_path):
    hourly = read(rows("2018-07-15 00:00,1.5", "2018-07-15 01:00,", "2018-07-15 02:00,3")).hourly
    write_hourly(hourly, tmp_path / "out.csv")
    pd.testing.assert_frame_equal(read_meters(tmp_path / "out.csv", ZONE).hourly, hourly)
