"""Deliveries and bills with blank amounts, and tanks that are filled under several names."""

import pytest

OIL, KEROSENE = 10.684, 10.452


def periods(readings, use="oil_kwh"):
    bills = readings.bills[readings.bills["use"] == use]
    return [f"{start:%m-%d} {end:%m-%d}" for start, end in zip(bills["start"], bills["end"], strict=True)]


def test_a_blank_delivery_is_a_gap_and_the_next_starts_after_it(lines):
    rows = ["2023-01-05,900", "2023-02-21,1200", "2023-04-02,", "2023-05-14,1380"]
    read = lines("Delivery Date,Heating oil (litres)", *rows)
    assert periods(read) == ["01-06 02-21", "04-03 05-14"]
    assert "2023-04-02" in next(note.text for note in read.notes if note.name == "blank_readings")


def test_a_delivery_of_another_fuel_is_no_blank(lines):
    rows = ["2023-01-05,900,", "2023-01-20,,50", "2023-02-21,1200,", "2023-03-20,,60"]
    assert periods(lines("Delivery Date,Oil (litres),Propane (litres)", *rows)) == ["01-06 02-21"]


def test_a_blank_bill_lends_no_days_to_its_neighbours(lines):
    rows = ["2023-01-10,2023-02-10,5", "2023-02-10,2023-03-10,", "2023-03-10,2023-04-10,7", "2023-04-10,2023-05-10,6"]
    read = lines("Start,End,Gas (kWh)", *rows, "2023-03-15,2023-03-20,")
    assert periods(read, "gas_kwh") == ["01-10 02-09", "03-10 04-09", "04-10 05-09"]
    rows = ["2023-01-10,5", "2023-02-10,6", "2023-02-22,", "2023-03-25,4", "2023-04-25,5"]
    read = lines("Read date,Gas (kWh)", *rows)
    assert periods(read, "gas_kwh") == ["01-11 02-10", "02-23 03-25", "03-26 04-25"]


def test_a_register_counts_across_a_blank_reading(lines):
    rows = ["2023-01-10,100", "2023-02-10,150", "2023-03-10,", "2023-04-10,270"]
    read = lines("Date,Gas register (kWh)", *rows)
    assert periods(read, "gas_kwh") == ["01-10 02-09", "02-10 04-09"]
    assert read.bills["kwh"].tolist() == [50, 120]


@pytest.mark.parametrize("date", ["Delivery Date", "Date"])
@pytest.mark.parametrize(
    ("product", "layout", "kwh"),
    [
        ("Kerosene", {}, [KEROSENE, KEROSENE]),
        ("Premium Kerosene", {}, [KEROSENE, KEROSENE]),
        ("Heating oil", {}, [OIL, KEROSENE]),
        ("Heating oil", {"kwh_per_unit": 10}, [10, 10]),
    ],
)
def test_products_of_one_fuel_are_one_series_with_their_own_heat_contents(lines, date, product, layout, kwh):
    rows = ["2023-01-05,Kerosene,900,648.00", f"2023-02-21,{product},1,0.75", "2023-04-02,Kerosene,1,0.78"]
    read = lines(f"{date},Product,Quantity (litres),Total", *rows, **layout)
    assert periods(read) == ["01-06 02-21", "02-22 04-02"]
    assert read.bills["kwh"].tolist() == pytest.approx(kwh, rel=1e-4)


@pytest.mark.parametrize("heading", ["Tank capacity (litres)", "Tank size (litres)", "Ullage (litres)"])
def test_the_size_of_a_tank_is_not_use(lines, heading):
    read = lines(f"Delivery Date,Heating oil (litres),{heading}", "2023-01-05,900,2500", "2023-02-21,100,2500")
    assert read.bills["kwh"].tolist() == pytest.approx([100 * OIL], rel=1e-4)
