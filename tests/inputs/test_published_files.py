"""Files as utilities and agencies hand them out. Each total is worked out here a second way."""

import re

import pandas as pd
import pytest

import hybrid

THERM, KBTU = 29.307107, 0.29307107


def slots(table):
    return table.filter(regex=r"\d\d:\d\d|^kWh_").sum(axis=None)


def entries(path):
    table = pd.read_excel(path, "Meter Entries", header=5, engine="openpyxl")
    return (table["Usage/Quantity"] * table["Usage Units"].str[:3].map({"kBt": KBTU, "kWh": 1, "the": THERM})).sum()


def interval_values(path):
    return sum(map(int, re.findall(r"</timePeriod>\s*<value>(\d+)", path.read_text())))


@pytest.mark.filterwarnings("ignore::UserWarning:openpyxl")
@pytest.mark.parametrize(
    ("name", "settings", "total"),
    [
        ("exports/energycharts_hourly.xml", {}, lambda path: interval_values(path) / 1000),
        ("exports/nationalgrid_gas_billing.xml", {}, lambda path: interval_values(path) / 1000 * THERM),
        ("exports/nationalgrid_iso_dates.csv", {}, lambda path: pd.read_csv(path, skiprows=5)["USAGE"].sum() * THERM),
        ("exports/eversource_cr_endings.csv", {"unit": "therm"}, lambda path: pd.read_csv(path)["Usage"].sum() * THERM),
        (
            "exports/eversource_utf16_tab.csv",
            {},
            lambda path: pd.read_csv(path, sep="\t", encoding="utf-16")["Usage (Therms)"].sum() * THERM,
        ),
        ("exports/long_highlands_missing.csv", {}, lambda path: pd.read_csv(path, skiprows=1)["kWh"].sum()),
        ("exports/report_preamble.csv", {}, lambda path: slots(pd.read_csv(path, skiprows=8))),
        ("exports/wide48_banes.csv", {}, lambda path: pd.read_csv(path)["Total Units"].sum()),
        ("exports/wide48_banes.xlsx", {}, lambda path: slots(pd.read_excel(path, engine="openpyxl"))),
        ("exports/wide48_sheffield_blank_column.csv", {}, lambda path: slots(pd.read_csv(path))),
        ("exports/pm_meter_data.xlsx", {}, entries),
        ("exports/pm_single_property.xlsx", {}, entries),
        ("entrance_building/electric_bills.csv", {}, lambda path: pd.read_csv(path)["electricity_kwh"].sum()),
        ("entrance_building/gas_bills.csv", {}, lambda path: pd.read_csv(path)["gas_therms"].sum() * THERM),
        ("building59/ele.csv", {"unit": "kW"}, lambda path: pd.read_csv(path, index_col=0).sum(axis=None) / 2),
    ],
)
def test_totals(shared_data, name, settings, total):
    meters = hybrid.meters(shared_data / name, timezone="Europe/London", **settings).meters
    assert sum(meter.total for meter in meters) == pytest.approx(total(shared_data / name))


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("exports/long_utf16_broken_bom.csv", "encoding is damaged"),
        ("exports/eversource_cr_endings.csv", "does not give the unit"),
        ("building59/ele.csv", "does not give the unit"),
        ("exports/wide48_banes.csv", "5 meters of electricity"),
        ("exports/pm_meter_data.xlsx", "3 meters of electricity"),
    ],
)
def test_refusals(shared_data, name, reason):
    with pytest.raises(hybrid.InputError, match=reason):
        hybrid.meters(shared_data / name, timezone="Europe/London").readings()


@pytest.mark.parametrize(
    ("name", "hours"),
    [
        ("epw/leapday-test.epw", 8784),
        ("epw/leapday-test-noleapday.epw", 8784),
        ("epw/USA_CO_Golden-NREL.wrap.epw", 8760),
        ("entrance_building/SRRL_2012AMY_60min.epw", 8784),
        ("entrance_building/SRRL_2013AMY_60min.epw", 8760),
    ],
)
def test_weather_files_keep_the_first_of_march(shared_data, name, hours):
    hourly = hybrid.weather(shared_data / name).hourly
    rows = pd.read_csv(shared_data / name, skiprows=8, header=None)
    march = hourly["dry_bulb_c"][hourly.index.month == 3]
    assert (len(hourly), march.tolist()) == (hours, rows[6][rows[1] == 3].tolist())


def test_a_real_station(shared_data):
    path = shared_data / "building59/site_weather.csv"
    columns = {"air_temp_set_1": "dry_bulb_c", "solar_radiation_set_1": "ghi_w_m2"}
    options = {"latitude": 37.88, "longitude": -122.25, "base": "tmy3:San.Francisco", "columns": columns}
    hourly = hybrid.weather(path, timezone="America/Los_Angeles", **options).hourly
    assert len(hourly) == 2 * 8760
    assert hourly[["dry_bulb_c", "ghi_w_m2"]].mean().tolist() == pytest.approx(
        pd.read_csv(path)[list(columns)].mean().tolist(), rel=0.01
    )
