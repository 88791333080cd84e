"""Each fuel in its usual units, and deliveries to a tank."""

import pytest

from hybrid import InputError
from hybrid.core.fuels import other_units


@pytest.mark.parametrize(
    ("heading", "use", "kwh"),
    [
        ("Heating oil (litres)", "oil", 10.684),
        ("Fuel oil, US gallons", "oil", 40.444),
        ("Oil (imperial gallons)", "oil", 48.571),
        ("Fuel Oil (No. 6) Gallons (US)", "oil", 43.961),
        ("Kerosene (litres)", "oil", 10.452),
        ("Oil (m3)", "oil", 10684),
        ("Propane (US gal)", "propane", 26.669),
        ("LPG kg", "propane", 13.983),
        ("Steam (klb)", "district_heat", 349.93),
        ("Steam (thousand pounds)", "district_heat", 349.93),
        ("District heating GJ", "district_heat", 277.78),
        ("Chilled water (ton-hours)", "district_cooling", 3.5169),
        ("Cooling ton-hr", "district_cooling", 3.5169),
        ("Coal (short tons)", "other_fuel", 7306.3),
        ("Wood pellets (tonnes)", "other_fuel", 5195.3),
        ("Main meter (therms)", "gas", 29.307),
    ],
)
def test_a_fuel_is_read_in_its_usual_units(billed, heading, use, kwh):
    assert billed({heading: [1, 0]}) == {f"{use}_kwh": pytest.approx([kwh, 0], rel=1e-4)}


def test_tons_of_chilled_water_are_power(table):
    hourly = table({"Chilled water (tons)": [10] * 4}, "15min").hourly
    assert hourly["district_cooling_kwh"].tolist() == pytest.approx([35.169], rel=1e-4)


@pytest.mark.parametrize(
    ("heading", "way_out"),
    [
        ("Oil (gallons)", '"US gallon" or "imperial gallon"'),
        ("Coal (tons)", '"short ton" or "tonne"'),
        ("Steam (Mlb)", '"klb"'),
        ("Wood chips (tonnes)", "kwh_per_unit"),
        ("District hot water (m3)", "kwh_per_unit"),
        ("Delivered (litres)", "Set use"),
    ],
)
def test_no_gallon_ton_fuel_or_heat_content_is_guessed(billed, heading, way_out):
    with pytest.raises(InputError, match=way_out):
        billed({heading: [1, 2]})


def test_the_unit_that_settles_gallons_leaves_other_columns_alone(billed):
    read = billed({"Electricity kWh": [5, 6], "Oil (gallons)": [1, 0]}, unit="US gallon")
    assert read == {"electricity_kwh": [5, 6], "oil_kwh": pytest.approx([40.444, 0], rel=1e-4)}


def test_a_suppliers_own_heat_content_counts(billed):
    assert billed({"Oil (litres)": [1, 2]}, kwh_per_unit=10) == {"oil_kwh": [10, 20]}
    both = {"Gas m3": [1, 2], "Wood chips (t)": [1, 2]}
    columns = {"Gas*": "gas", "Wood*": {"use": "other_fuel", "kwh_per_unit": 3500}}
    assert billed(both, gas_kwh_per_m3=11, columns=columns) == {"gas_kwh": [11, 22], "other_fuel_kwh": [3500, 7000]}
    with pytest.raises(InputError, match="for one fuel"):
        billed(both, kwh_per_unit=10)


def test_a_heat_meters_volume_adds_nothing_to_its_energy(billed):
    assert billed({"Heat (kWh)": [5, 6], "Heat (m3)": [1, 2]}) == {"district_heat_kwh": [5, 6]}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date,Oil kWh", "{0},{1}"),
        ("Invoice date,Delivery date,Oil kWh", "2023-12-31,{0},{1}"),
        ("Start,End,Oil kWh", "{0},{0},{1}"),
        ("Start Date,End Date,Delivery Date,Oil kWh", "Not Available,Not Available,{0},{1}"),
    ],
)
def test_a_delivery_is_the_use_since_the_one_before(lines, header, row):
    deliveries = [("2023-01-10", 900), ("2023-02-20", 500), ("2023-02-20", 300), ("2023-10-05", 700)]
    bills = lines(header, *(row.format(*each) for each in deliveries)).bills
    assert bills[["start", "end", "kwh"]].astype(str).to_numpy().tolist() == [
        ["2023-01-11", "2023-02-20", "800.0"],
        ["2023-02-21", "2023-10-05", "700.0"],
    ]


def test_deliveries_may_come_before_the_bills_of_another_meter(lines):
    deliveries = [f"Propane,,,2023-{month:02}-10,5,kWh" for month in range(1, 9)]
    bills = ["Electric,2023-01-01,2023-01-31,,900,kWh", "Electric,2023-02-01,2023-02-28,,800,kWh"]
    read = lines("Meter Type,Start Date,End Date,Delivery Date,Usage,Units", *deliveries, *bills).bills
    assert read.groupby("use")["kwh"].sum().to_dict() == {"electricity_kwh": 1700, "propane_kwh": 35}


def test_oil_by_the_month_or_the_day_is_use_and_no_delivery(lines, table):
    assert lines("Month,Oil kWh", "Jan 2023,5", "Feb 2023,4").bills["kwh"].tolist() == [5, 4]
    assert table({"Oil kWh": [5, 0, 4]}, "D").bills["kwh"].tolist() == [5, 0, 4]


def test_other_units_say_how_far_a_wrong_one_puts_a_meter_out():
    assert other_units("gas_kwh", "kWh")["m3"] == pytest.approx(10.619, rel=1e-4)
    assert other_units("oil_kwh", "litre")["US gallon"] == pytest.approx(3.7854, rel=1e-4)
    assert other_units("import_kwh", "kW") == {"W": 0.001, "MW": 1000}


def test_heat_from_the_buildings_own_boilers_is_not_counted_twice(billed):
    with pytest.raises(InputError, match="same energy again"):
        billed({"Gas kWh": [10, 20], "Heat meter kWh": [8, 16]})
    assert list(billed({"Gas kWh": [10, 20], "District heat kWh": [8, 16]})) == ["district_heat_kwh", "gas_kwh"]
