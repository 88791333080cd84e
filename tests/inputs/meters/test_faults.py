"""Zeros, negatives, spikes and error codes, on bills as on intervals."""

import numpy as np
import pytest

YEAR = [900, 850, 700, 400, 100, 0, 0, 5, 80, 400, 700, 880]


@pytest.mark.parametrize("fault", [0, -350, -999, 99999, 81000])
def test_a_faulty_electricity_bill_is_a_reported_gap(table, fault):
    readings = table({"kWh": [7000, 6800, fault, 7100, 7300, 6900]}, "MS")
    assert readings.bills["start"].dt.month.tolist() == [1, 2, 4, 5, 6]
    assert any("2023-03-01" in note.text for note in readings.notes)


@pytest.mark.parametrize("fuel", ["gas", "oil", "district_heat"])
def test_a_summer_without_heating_is_a_reading(billed, fuel):
    assert billed({f"{fuel}_kwh": YEAR}) == {f"{fuel}_kwh": YEAR}


def test_the_start_of_winter_is_no_spike_but_a_slipped_decimal_point_is(billed):
    autumn = [5, 4, 6, 5, 20, 600]
    assert billed({"gas_kwh": autumn}) == {"gas_kwh": autumn}
    assert billed({"gas_kwh": [90000, *YEAR[1:]]}) == {"gas_kwh": YEAR[1:]}
    assert billed({"gas_kwh": [90000, *YEAR[1:]]}, spikes="keep")["gas_kwh"][0] == 90000


def test_a_negative_bill_that_corrects_an_estimate_is_kept(billed):
    read = billed({"gas_kwh": [900, -100, 500], "Read type": ["Estimated", "Actual", "Actual"]})
    assert read == {"gas_kwh": [900, -100, 500]}


def test_the_date_of_a_failed_read_still_starts_the_next_bill(lines):
    bills = lines("Read date,kWh", "2021-01-24,90", "2021-02-24,-999", "2021-03-24,80").bills
    assert bills[["start", "kwh"]].astype(str).to_numpy().tolist() == [["2021-02-25", "80.0"]]


@pytest.mark.parametrize("code", [16777.215, 65535, 9999, -999, 4294967.295, 123456])
def test_an_error_code_is_a_gap_however_often_it_comes(table, code):
    rng = np.random.default_rng(1)
    kwh, failed = rng.uniform(0, 40, 200).round(2), rng.random(200) < 0.2
    hourly = table({"gas_kwh": np.where(failed, code, kwh)}).hourly["gas_kwh"]
    assert hourly.dropna().tolist() == pytest.approx(kwh[~failed])


def test_a_boiler_that_fires_at_one_rate_gives_no_error_code(table):
    kwh = [0.1] * 100 + [60] * 20
    assert table({"gas_kwh": kwh}).hourly["gas_kwh"].tolist() == kwh
