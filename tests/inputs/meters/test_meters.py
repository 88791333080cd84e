import numpy as np
import pandas as pd
import pytest

import hybrid
from hybrid import InputError
from hybrid.inputs.meters.readings import combine

ZONE = "America/Chicago"


@pytest.fixture
def read(tmp_path):
    def read(text, zone=ZONE, encoding="utf-8", **layout):
        (tmp_path / "m.csv").write_bytes(text.encode(encoding))
        return hybrid.meters(tmp_path / "m.csv", timezone=zone, **layout).readings()

    return read


def series(values, header="timestamp,electricity_kwh", start="2018-01-15", freq="h"):
    times = pd.date_range(start, periods=len(values), freq=freq)
    return rows(*(f"{time},{value}" for time, value in zip(times, values, strict=True)), header=header)


def names(readings):
    return [note.name for note in readings.notes]


def rows(*lines, header="timestamp,gas_kwh"):
    return "\n".join([header, *lines])


@pytest.mark.parametrize("seed", range(12))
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
        (rows(), "no rows of dates"),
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
    assert combine([(tmp_path, first), (tmp_path, later)], ZONE).hourly["gas_kwh"].tolist() == [1, 2, 3]
    with pytest.raises(InputError, match="differs"):
        combine([(tmp_path, first), (tmp_path, other)], ZONE)


def test_what_is_written_reads_back(read, tmp_path):
    readings = read(rows("2018-07-15 00:00,1.5", "2018-07-15 01:00,", "2018-07-15 02:00,3"))
    readings.write(tmp_path / "out.csv")
    pd.testing.assert_frame_equal(read((tmp_path / "out.csv").read_text()).hourly, readings.hourly)


@pytest.mark.parametrize(
    ("heading", "value", "use", "kwh"),
    [
        ("Power (kW)", 4, "electricity_kwh", 4),
        ("Demand [W]", 4000, "electricity_kwh", 4),
        ("Electricity (Wh)", 500, "electricity_kwh", 2),
        ("electricity_j", 3.6e6, "electricity_kwh", 4),
        ("Gas therms", 1, "gas_kwh", 117.228),
        ("Usage (CCF)", 1, "gas_kwh", 120.276),
        ("Gas kBtu/h", 10, "gas_kwh", 2.9307),
    ],
)
def test_units_are_read_from_the_heading(read, heading, value, use, kwh):
    hourly = read(series([value] * 4, f"Time,{heading}", freq="15min")).hourly
    assert hourly[use].tolist() == pytest.approx([kwh], rel=1e-4)


@pytest.mark.parametrize("heading", ["Usage", "hvac_W", "Gas (Mcf)", "Energy (kWh/m2)"])
def test_a_unit_is_never_guessed(read, heading):
    text = series([1, 2, 1], f"Time,{heading}")
    with pytest.raises(InputError, match='Set unit = "k'):
        read(text)
    assert read(text, unit="MWh", use="gas").hourly["gas_kwh"].tolist() == [1000, 2000, 1000]


def test_a_register_survives_a_reset_and_a_dropout(read):
    register = 1000 + np.arange(101) * 2.0
    register[70:] -= 1135
    register[30] = 0
    readings = read(series(register, "Time,Register (kWh)"))
    kwh = readings.hourly["electricity_kwh"]
    assert (set(kwh.dropna()), np.flatnonzero(kwh.isna()).tolist()) == ({2}, [29, 30, 69])
    assert {"register", "register_gaps"} <= set(names(readings))


def test_a_meter_may_change_its_interval(read):
    hourly, quarterly = series([4] * 48), series([1] * 192, start="2018-01-17", freq="15min")
    assert read(hourly + quarterly[quarterly.index("\n") :]).hourly["electricity_kwh"].tolist() == [4] * 96


def test_readings_that_straddle_hours_are_split(read):
    hourly = read(series([2, 4, 8], "Time (UTC),kWh"), "Asia/Kolkata").hourly["electricity_kwh"]
    assert hourly.dropna().tolist() == [3, 6]


def test_a_spike_and_a_stuck_meters_hours_are_gaps(read):
    values = np.random.default_rng(0).uniform(5, 10, 300).round(2)
    values[50], values[100:130] = 54321, 7
    readings = read(series(values))
    assert np.flatnonzero(readings.hourly["electricity_kwh"].isna()).tolist() == [50, *range(100, 130)]
    assert names(readings) == ["spike_readings", "stuck_readings"]
    assert read(series(values), spikes="keep").hourly["electricity_kwh"].tolist() == values.tolist()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("digits", "flat_kwh"), [(0, 7), (2, 5), (2, 10)], ids=["whole units", "standing load", "full output"]
)
def test_a_flat_run_that_may_be_real_is_used_and_reported(read, seed, digits, flat_kwh):
    values = np.random.default_rng(seed).uniform(5, 10, 300).round(digits)
    values[100:160] = flat_kwh
    readings = read(series(values, "timestamp,gas_kwh"))
    assert readings.hourly["gas_kwh"].tolist() == values.tolist()
    assert names(readings) == ["flat_runs"]


def test_a_study_may_add_up_its_own_use_from_import_generation_and_export(read):
    text = series(["3,0,0", "0,2,5", "1,0,2"], "Time,Import kWh,Export kWh,PV kWh")
    columns = {"Import*": "electricity", "PV*": "electricity", "Export*": {"use": "electricity", "factor": -1}}
    assert read(text, columns=columns).hourly["electricity_kwh"].tolist() == [3, 3, 3]


def test_columns_are_added_only_when_asked_and_an_hour_needs_them_all(read):
    text = series(["1,2", "3,", "5,6"], "Time,Lights north (kWh),Lights south (kWh)")
    with pytest.raises(InputError, match="2 meters of lighting"):
        read(text)
    assert read(text, columns={"lights *": "lighting"}).hourly["lighting_kwh"].fillna(-1).tolist() == [3, -1, 11]
    with pytest.raises(InputError, match='Did you mean "Lights north'):
        read(text, columns={"Light north": "lighting"})


def test_an_unexplained_meter_is_not_silently_left_out(read):
    with pytest.raises(InputError, match='what "Annex kWh" measures'):
        read(series(["1,2", "3,4"], "Time,Main kWh,Annex kWh"))


def test_meters_that_take_turns_in_the_rows_are_told_apart(read):
    lines = [
        f"{meter},2018-01-15 0{hour}:00,{hour + 1},kWh" for hour in range(3) for meter in ("Lighting", "Gas", "A-7")
    ]
    text = rows(*lines, header="Meter,Time,Value,Unit")
    assert list(read(text).hourly) == ["electricity_kwh", "lighting_kwh", "gas_kwh"]
    assert read(text, columns={"A-7": "hvac"}).hourly["hvac_kwh"].tolist() == [1, 2, 3]


@pytest.mark.parametrize(("on", "off"), [("1", "0"), ("ON", "OFF"), ("true", "false"), ("High", "Off")])
def test_fan_coil_logs_become_the_share_in_use(read, on, off):
    header = "Time," + ",".join(f"FCU {n}" for n in range(1, 49))
    lines = [",".join([on] * count + [off] * (48 - count)) for count in (0, 24, 48, 24)]
    assert read(series(lines, header, freq="30min")).hourly["hvac_in_use"].tolist() == [0.25, 0.75]


def test_a_log_of_changes_holds_each_state_until_the_next(read):
    changes = {"00:00": "off", "07:30": "on", "12:00": "off", "12:45": "on", "18:00": "off"}
    share = read(rows(*(f"2018-01-15 {time},{state}" for time, state in changes.items()), header="Time,FCU 1")).hourly
    assert share["hvac_in_use"].iloc[[3, 7, 9, 12, 17]].tolist() == [0, 0.5, 1, 0.25, 1]


def test_a_units_row_a_total_and_a_footer_change_nothing(read):
    text = rows(
        ",kW", "2018-01-15 00:00,2", "2018-01-15 01:00,3", "Total,5", "Printed on 2018-02-01", header="Time,Load"
    )
    assert read(text).hourly["electricity_kwh"].tolist() == [2, 3]


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(501_000_000)
    with pytest.raises(InputError, match="limit of 500 MB"):
        hybrid.meters(tmp_path / "big.csv")


@pytest.mark.parametrize("seed", range(25))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(tmp_path, seed):
    rng = np.random.default_rng(seed)
    text = bytearray(series(rng.uniform(1, 9, 6).round(2)).encode())
    for position in rng.integers(0, len(text), 3):
        text[position] = rng.choice(list(b'0,;"\n-: x\xff'))
    (tmp_path / "m.csv").write_bytes(text)
    try:
        outcome = hybrid.meters(tmp_path / "m.csv", timezone=ZONE).meters
    except InputError as error:
        outcome = "m.csv" in str(error)
    assert outcome


def test_hours_from_one_to_midnight_could_be_starts_or_ends(read):
    with pytest.raises(InputError, match='stamps = "end" or "start"'):
        read(series([1, 2] * 12, "Time,kWh", start="2018-07-15 01:00"))
    assert (
        read(series([1, 2] * 12, start="2018-07-15 01:00")).hourly.index[0].isoformat() == "2018-07-15T00:00:00-06:00"
    )


def test_rows_in_an_unknown_unit_are_not_silently_left_out(read):
    with pytest.raises(InputError, match="does not give the unit"):
        read(series(["1,kWh", "2,kWh", "3,units", "4,units"], "Time,Usage,Unit"))
    assert len(read(series(["1,kWh", "2,KWH", "3.5E+00,kwh"], "Time,Usage,Unit")).hourly) == 3
