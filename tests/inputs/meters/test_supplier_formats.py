"""Made-up files with the traits of suppliers' own."""

import gzip
from pathlib import Path

import pandas as pd
import pytest

import hybrid
from hybrid import InputError
from hybrid.inputs.text import decode

CASES = Path(__file__).parent / "cases"
CHICAGO = "America/Chicago"


def totals(readings):
    return readings.hourly.sum().to_dict() | readings.bills.groupby("use")["kwh"].sum().to_dict()


@pytest.mark.parametrize(
    ("name", "zone", "settings", "kwh"),
    [
        ("thousands_bills.csv", CHICAGO, {}, {"electricity_kwh": 85_800}),
        ("daily_average_bills.csv", CHICAGO, {}, {"electricity_kwh": 47_520.6}),
        ("zero_bill.csv", CHICAGO, {}, {"electricity_kwh": 37_830}),
        ("daily_minus999.csv", CHICAGO, {}, {"electricity_kwh": 4080}),
        ("gas_error_code.csv.gz", "Europe/London", {}, {"gas_kwh": 1167.516}),
        ("esb_import_export.csv.gz", "Europe/Dublin", {}, {"import_kwh": 3648, "export_kwh": 136.8}),
        ("heat_meter.csv", "Europe/Dublin", {}, {"district_heat_kwh": 720}),
        ("oil_bills.csv", "Europe/London", {}, {"oil_kwh": 13_242}),
        ("propane_deliveries.csv", "America/Denver", {}, {"electricity_kwh": 13_242, "propane_kwh": 8000.84}),
        ("hora_1_to_25.csv", "Europe/Madrid", {}, {"electricity_kwh": 1610}),
        ("nem12.csv", "Australia/Brisbane", {}, {"electricity_kwh": 960}),
        ("no_header.csv", "Europe/Berlin", {"unit": "kW"}, {"electricity_kwh": 640}),
        ("green_button_register.xml", CHICAGO, {}, {"electricity_kwh": 119_000}),
        ("green_button_no_period.xml", CHICAGO, {}, {"electricity_kwh": 120.276}),
    ],
)
def test_totals(name, zone, settings, kwh):
    meters = hybrid.meters(CASES / name, timezone=zone, **settings).meters
    assert {meter.use: meter.total for meter in meters} == pytest.approx(kwh, rel=1e-5)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("peak_demand_bills.csv", "is a peak"),
        ("green_button_peak_demand.xml", "is a peak"),
        ("green_button_water.xml.gz", "no column holds a building's energy"),
        ("green_button_forecast.xml.gz", "not what was measured"),
    ],
)
def test_refusals(name, cause):
    with pytest.raises(InputError, match=cause):
        hybrid.meters(CASES / name, timezone=CHICAGO)


def test_stamps_with_offsets_may_end_their_intervals(lines):
    hourly = hybrid.meters(CASES / "linky_end_stamps.csv", timezone="Europe/Paris", unit="W").readings().hourly
    assert hourly["electricity_kwh"].iloc[[9, 17]].tolist() == [2, 1]
    ends = pd.date_range("2023-01-16 00:30", periods=48, freq="30min", tz=CHICAGO).tz_convert("UTC")
    in_utc = lines("Time,kWh", *(f"{end.isoformat()},{n + 1}" for n, end in enumerate(ends))).hourly
    assert (in_utc.index[0].hour, in_utc.iloc[0, 0], len(in_utc)) == (0, 3, 24)


def test_identifiers_are_never_readings():
    settings = {"meter_column": "Read Type", "columns": {"*Import*": "import"}}
    read = hybrid.meters(CASES / "esb_import_export.csv.gz", timezone="Europe/Dublin", **settings)
    assert read.readings().hourly["import_kwh"].mean() == pytest.approx(2.667, abs=1e-3)


def test_a_repeated_autumn_hour_outweighs_a_stray_reading_in_spring():
    read = hybrid.meters(CASES / "skipped_hour.csv.gz", timezone=CHICAGO)
    assert (read.meters[0].clock, read.meters[0].hourly.hasnans) == ("civil time in America/Chicago", False)
    assert "2023-03-12 02:00" in read.notes[0].text


@pytest.mark.parametrize(
    ("heading", "minutes", "first"), [("Hora", 60, 1), ("Hour", 60, 0), ("Settlement Period", 30, 1)]
)
@pytest.mark.parametrize("start", ["2023-03-25", "2023-10-28"])
def test_numbered_intervals_count_from_midnight_when_clocks_change(lines, heading, minutes, first, start):
    days = pd.date_range(start, periods=4, tz="Europe/Madrid")
    times = pd.date_range(days[0], days[-1], freq=f"{minutes}min", inclusive="left")
    kwh = pd.Series(range(len(times)), times) % 7 + 1
    numbers = kwh.groupby(times.date).cumcount() + first
    rows = (f"{time:%Y-%m-%d},{number},{kwh[time]}" for time, number in numbers.items())
    hourly = lines(f"Date,{heading},kWh", *rows, timezone="Europe/Madrid").hourly["electricity_kwh"]
    assert hourly.to_dict() == kwh.tz_convert(hourly.index.tz).resample("h").sum().to_dict()


def nem_channel(suffix, value, unit="kWh", minutes=30, quality="A"):
    day = ",".join([str(value)] * (1440 // minutes))
    return [f"200,NMI1,E1E2B1Q1,1,{suffix},N1,M1,{unit},{minutes},", f"300,20230116,{day},{quality},,,20230117000000,"]


def test_nem12_adds_a_controlled_load_and_keeps_market_time(lines):
    records = [*nem_channel("E1", 1), *nem_channel("E2", 250, "Wh", 15), *nem_channel("Q1", 9, "kVArh")]
    records += [*nem_channel("B1", 0.25, quality="V"), "400,1,46,A,,", "400,47,48,N,,"]
    hourly = lines("100,NEM12,202302010900,A,B", *records, "900", timezone="Australia/Adelaide").hourly
    assert hourly.loc["2023-01-16 12:00"].to_dict() == {"import_kwh": 3, "export_kwh": 0.5}
    hourly = lines(*records, timezone="Australia/Perth").hourly
    assert (hourly.index[0].isoformat(), hourly["export_kwh"].count()) == ("2023-01-15T22:00:00+08:00", 23)


def test_a_short_nem12_day_is_refused(lines):
    with pytest.raises(InputError, match=r"line 3.*48 readings"):
        lines("100,NEM12,202302010900,A,B", nem_channel("E1", 1)[0], "300,20230116,1,2,3,A,,,,", "900")


@pytest.mark.parametrize(
    ("kinds", "kwh"),
    [
        ({"<flowDirection>1</flowDirection>": [3, 0], "<flowDirection>19</flowDirection>": [0, 2]}, None),
        ({"<flowDirection>4</flowDirection>": [3, -2]}, None),
        ({"<commodity>13</commodity>": [3, 0]}, {"district_cooling_kwh": 3}),
        ({"<accumulationBehaviour>9</accumulationBehaviour>": [100, 103, 105]}, {"electricity_kwh": 5}),
        ({"<accumulationBehaviour>1</accumulationBehaviour>": [3, 2, 4, 1]}, {"electricity_kwh": 10}),
        ({"<kind>12</kind>": [3, 2], "<dataQualifier>8</dataQualifier>": [9, 9]}, {"electricity_kwh": 5}),
    ],
)
def test_green_button_says_what_it_measures(tmp_path, kinds, kwh):
    entries = []
    for n, (kind, values) in enumerate(kinds.items()):
        readings = "".join(f"<IntervalReading><value>{1000 * value}</value></IntervalReading>" for value in values)
        period = f"<interval><duration>{3600 * len(values)}</duration><start>1704088800</start></interval>"
        entries += [
            f'<link rel="self" href="M/{n}"/><link rel="related" href="R/{n}"/><MeterReading/>',
            f'<link rel="self" href="R/{n}"/><ReadingType>{kind}<uom>72</uom></ReadingType>',
            f'<link rel="self" href="M/{n}/I"/><IntervalBlock>{period}{readings}</IntervalBlock>',
        ]
    feed = f"<feed>{''.join(f'<entry>{entry}</entry>' for entry in entries)}</feed>"
    (tmp_path / "m.xml.gz").write_bytes(gzip.compress(feed.encode()))
    readings = hybrid.meters(tmp_path / "m.xml.gz", timezone=CHICAGO).readings()
    assert totals(readings) == (kwh or {"import_kwh": 3, "export_kwh": 2})


@pytest.mark.parametrize("name", ["埃溅常惧埃溅常", "Ærø", "Дом 5", "Hall"])
def test_valid_utf8_is_never_read_as_windows_1252(name):
    text = f"id,use_type,kwh\n{name},Office,379626.2\n" + "Hall B1,School,1163562.2\n" * 30
    assert decode(text.encode(), Path("b.csv")) == text
    assert decode("Relevé,m³\n".encode("cp1252"), Path("b.csv")) == "Relevé,m³\n"
