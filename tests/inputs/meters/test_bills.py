import pandas as pd
import pytest

import hybrid
from hybrid.inputs.meters.bills import comparable_bills
from hybrid.study.billing import over_bills, spread

EXPECTED = [["2021-01-25", "2021-02-24", 100], ["2021-02-25", "2021-03-24", 80], ["2021-03-25", "2021-04-24", 60]]


@pytest.fixture
def read(tmp_path):
    def read(text, **layout):
        (tmp_path / "b.csv").write_text(text.replace(" | ", "\n"))
        return hybrid.meters(tmp_path / "b.csv", **layout).readings().bills

    return read


def listed(bills):
    return [[f"{bill.start:%Y-%m-%d}", f"{bill.end:%Y-%m-%d}", bill.kwh] for bill in bills.itertuples()]


@pytest.mark.parametrize(
    "text",
    [
        "start,end,gas_kwh | 2021-01-25,2021-02-24,100 | 2021-02-25,2021-03-24,80 | 2021-03-25,2021-04-24,60",
        "Gas report,, | ,, | start,end,gas_kwh | " + " | ".join(",".join(map(str, bill)) for bill in EXPECTED),
        "From,To,Gas kWh,Cost | 25/01/21,25/02/21,100,£9 | 25/02/21,25/03/21,80,£8 | 25/03/21,25/04/21,60,£6",
        "End Date,Days In Bill,Usage (kWh) | 4/24/2021,31,60 | 3/24/2021,28,80 | 2/24/2021,31,100",
        "Read date,kWh | 2021-01-24,999 | 2021-02-24,100 | 2021-03-24,80 | 2021-04-24,60",
        "Date,Meter reading (kWh) | 2021-01-25,500 | 2021-02-25,600 | 2021-03-25,680 | 2021-04-25,740",
        "2021-01-25,2021-02-24,100,kWh | 2021-02-25,2021-03-24,80,kWh | 2021-03-25,2021-04-24,60,kWh",
    ],
    ids=["tidy", "titled", "shared dates", "end and days", "read dates", "register", "no header"],
)
def test_bills_in_any_form_have_the_same_dates(read, text):
    assert listed(read(text)) == EXPECTED


def test_months_alone_are_calendar_months(read):
    assert listed(read("Month,Gas (kWh) | Jan 2020,5 | Feb 2020,4"))[1] == ["2020-02-01", "2020-02-29", 4]


def test_readings_hours_apart_are_summed_into_whole_days(read):
    lines = (f"{time},1" for time in pd.date_range("2021-01-25", periods=7, freq="8h"))
    assert [bill[2] for bill in listed(read(" | ".join(["timestamp,gas_kwh", *lines])))] == [3, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Date,gas_kwh | 2021-01-25,1 | 2021-02-24,2 | 2021-03-26,1", 'stamps = "start" or "end"'),
        ("start,end,gas_kwh | 2021-01-25,2021-03-01,1 | 2021-02-25,2021-03-24,2", "line 3.*overlaps"),
    ],
)
def test_unclear_bills_are_refused(read, text, message):
    with pytest.raises(hybrid.InputError, match=message):
        read(text)


def test_an_estimate_is_merged_with_the_next_actual_read(read, tmp_path):
    lines = (
        ",".join(map(str, [*bill, kind])) for bill, kind in zip(EXPECTED, ["Estimated", "Actual", "E"], strict=True)
    )
    bills = read(" | ".join(["start,end,gas_kwh,Read type", *lines]))
    merged, left_open = comparable_bills(bills)
    assert (listed(merged), left_open) == ([["2021-01-25", "2021-03-24", 180]], 1)
    hybrid.meters(tmp_path / "b.csv", csv=tmp_path / "tidy.csv")
    assert read((tmp_path / "tidy.csv").read_text()).equals(bills)


def test_the_simulation_is_summed_over_each_bills_own_dates(read):
    bills = read(" | ".join(["start,end,gas_kwh", *(",".join(map(str, bill)) for bill in EXPECTED)]))
    kwh = pd.Series(1.0, pd.date_range("2021-01-01", "2021-12-31", freq="h", tz="Etc/GMT+6"))
    assert over_bills(kwh, bills).tolist() == [31 * 24, 28 * 24, 31 * 24]
    assert over_bills(spread(bills, kwh), bills).tolist() == pytest.approx([100, 80, 60])
