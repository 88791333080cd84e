"""Every word in a heading that changes what its numbers mean is understood or refused."""

import pytest

from hybrid import InputError
from hybrid.inputs.meters.headings import meaning_of


@pytest.mark.parametrize(
    ("heading", "unit", "multiple"),
    [
        ("Electricity ('000 kWh)", "kWh", 1e3),
        ("kWh'000", "kWh", 1e3),
        ("kWh (000s)", "kWh", 1e3),
        ("kWh (1,000s)", "kWh", 1e3),
        ("1000 kWh", "kWh", 1e3),
        ("Electricity (1,000 kWh)", "kWh", 1e3),
        ("Electricity in 1.000 kWh", "kWh", 1e3),
        ("kWh x 1000", "kWh", 1e3),
        ("kWh \u00d71000", "kWh", 1e3),
        ("kwh_x1000", "kWh", 1e3),
        ("kWh*1000", "kWh", 1e3),
        ("Electricity (thousand kWh)", "kWh", 1e3),
        ("kWh (in thousands)", "kWh", 1e3),
        ("Strom (Tsd. kWh)", "kWh", 1e3),
        ("Energy (0.1 kWh)", "kWh", 0.1),
        ("Gas (100 cf)", "cf", 100),
        ("Gas 100 cubic feet", "cf", 100),
        ("Gas, hundreds of cubic feet", "cf", 100),
        ("Gas (10^3 m3)", "m3", 1e3),
        ("Gas 10³ m³", "m3", 1e3),
        ("Gas (1e3 m3)", "m3", 1e3),
        ("Gas (million Btu)", "Btu", 1e6),
        ("MBtu (million Btu)", "Btu", 1e6),
        ("kBtu (thousand Btu)", "kBtu", 1),
        ("kWh (thousand Watt-hours)", "kWh", 1),
        ("ccf (hundred cubic feet)", "ccf", 1),
        ("MCF(million cubic feet)", "cf", 1e6),
        ("Kcm (Thousand Cubic meters)", "m3", 1e3),
        ("KLbs. (thousand pounds)", "klb", 1),
        ("KGal (thousand gallons) (UK)", "imperial gallon", 1e3),
        ("Room 100 kWh", "kWh", 1),
        ("Meter 1000 (kWh)", "kWh", 1),
        ("AHU-10 kW", "kW", 1),
        ("Electricity 2023 (kWh)", "kWh", 1),
        ("Lighting (W) kWh", "kWh", 1),
        ("Half-hourly kWh", "kWh", 1),
        ("kWh/15min", "kWh", 1),
        ("15 min kW", "kW", 1),
        ("Average demand (kW)", "kW", 1),
        ("Oil (L)", "litre", 1),
    ],
)
def test_a_multiple_is_understood_and_a_number_in_a_name_is_none(heading, unit, multiple):
    meaning = meaning_of(heading)
    assert (meaning.unit, meaning.multiple, meaning.doubt) == (unit, pytest.approx(multiple), None)


@pytest.mark.parametrize(
    "heading",
    [
        *("kWh x 40", "Gas 1000 m3", "kWh (1000)", "Gas (k therms)", "Electricity (500 kWh)"),
        *("Forecast kWh", "Estimated kWh", "Budget (kWh)", "Baseline electricity kWh", "kWh previous year"),
        *("Last year kWh", "Weather normalised gas kWh", "Savings kWh", "YTD kWh", "Rolling 12 month kWh"),
        *("Max kW", "Peak demand (kW)", "Min kWh", "Average kWh", "Off-peak kWh", "Night rate kWh"),
        *("Gas 10 m3", "Electricity excl. lighting kWh", "kWh vs 2022"),
        *("Gas and electricity kWh", "Solar self-consumption kWh", "Heat exported kWh"),
    ],
)
def test_a_heading_that_is_not_the_metered_use_is_doubted(heading):
    assert meaning_of(heading).doubt


@pytest.mark.parametrize(
    ("heading", "use"),
    [
        ("Gas oil (litres)", "oil_kwh"),
        ("LP gas kg", "propane_kwh"),
        ("Gas heat (kWh)", "gas_kwh"),
        ("Mains gas", "gas_kwh"),
        ("Wärmemenge MWh", "district_heat_kwh"),
        ("District Hot Water", "district_heat_kwh"),
        ("District Chilled Water - Electric", "district_cooling_kwh"),
        ("Electric - Grid", "electricity_kwh"),
        ("Wood pellets (t)", "other_fuel_kwh"),
        ("Generator diesel (litres)", "oil_kwh"),
        ("Solar export kWh", "export_kwh"),
        ("kWh Received", "export_kwh"),
        ("PV yield", "generation_kwh"),
        ("Gas import kWh", "gas_kwh"),
        ("Water (m3)", "other"),
        ("Solar radiation", "other"),
        ("Heat pump kWh", None),
        ("Electric heat kWh", None),
        ("Chilled water pump kW", None),
        ("Wood Green kWh", None),
        ("Production line kWh", None),
    ],
)
def test_a_heading_names_its_use(heading, use):
    assert meaning_of(heading).use == use


@pytest.mark.parametrize(
    "heading", ["kWh/day", "kWh a day", "kWh per day", "Daily average (kWh)", "avg_daily_kwh", "Daily use kWh"]
)
def test_a_daily_figure_on_a_bill_counts_for_each_of_its_days(billed, heading):
    assert billed({heading: [10, 10]}) == {"electricity_kwh": pytest.approx([310, 280])}


def test_a_period_that_is_the_rows_own_changes_nothing(table, billed):
    assert billed({"Monthly kWh": [10, 20]}) == {"electricity_kwh": [10, 20]}
    assert table({"Daily kWh": [10, 20]}, "D").bills["kwh"].tolist() == [10, 20]
    assert table({"Hourly kWh": [10, 20]}).hourly["electricity_kwh"].tolist() == [10, 20]


def test_a_flow_is_integrated_over_time(table, billed):
    assert table({"Steam (lb/hr)": [1000] * 4}, "15min").hourly.iloc[0, 0] == pytest.approx(349.93, rel=1e-4)
    assert billed({"Average kW": [1, 1]}) == {"electricity_kwh": [744, 672]}


@pytest.mark.parametrize(
    ("columns", "freq", "cause"),
    [
        ({"Demand (kW)": [30, 34]}, "MS", "a peak"),
        ({"kW": [30, 34]}, "MS", "a peak"),
        ({"Demand (kW)": [30, 34]}, "D", "a peak"),
        ({"Annual kWh": [30, 34]}, "MS", "each year"),
        ({"Daily kWh": [30, 34]}, "h", "each day"),
        ({"Budget kWh": [30, 34]}, "MS", "not what was measured"),
        ({"Gas kWh": [1, 2], "Day kWh": [3, 4], "Night kWh": [1, 2]}, "MS", "only a part"),
        ({"Usage kWh": [3, 4], "Off-peak kWh": [1, 2]}, "MS", "only a part"),
        ({"Heat pump kWh": [3, 4]}, "h", "nothing says what"),
    ],
)
def test_what_is_not_the_energy_used_is_refused(table, columns, freq, cause):
    with pytest.raises(InputError, match=cause):
        table(columns, freq)


def test_a_peak_is_not_energy_even_if_the_study_names_it(billed):
    with pytest.raises(InputError, match="a peak"):
        billed({"Peak kW": [30, 34]}, columns={"Peak kW": "electricity"})


def test_figures_about_the_use_are_left_out_beside_it(billed):
    others = ("Budget kWh", "Previous year kWh", "kWh per day", "Max demand kW", "Peak kWh", "Off-peak kWh")
    assert billed({"Usage kWh": [5, 6]} | {name: [1, 2] for name in others}) == {"electricity_kwh": [5, 6]}


def test_tariff_bands_are_added_when_the_study_says_so(billed):
    assert billed({"Peak kWh": [5, 6], "Off-peak kWh": [1, 2]}, columns={"*": "electricity"}) == {
        "electricity_kwh": [6, 8]
    }


@pytest.mark.parametrize("stated", [{}, {"unit": "kWh"}, {"unit": "MWh"}, {"factor": 1000}])
def test_a_multiple_counts_once_however_the_study_allows_for_it(billed, stated):
    columns = {"*": {"use": "electricity"} | stated}
    assert billed({"'000 kWh": [7, 8]}, columns=columns) == {"electricity_kwh": [7000, 8000]}


def test_a_multiple_counts_in_a_row_or_a_column_of_units(lines):
    days = ("2023-01-01,7", "2023-01-02,8")
    in_a_row = lines("Date,Gas", ",'000 kWh", *days)
    in_a_column = lines("Date,Gas,Einheit", *(f"{day},thousand kWh" for day in days))
    for bills in (in_a_row.bills, in_a_column.bills):
        assert bills[["use", "kwh"]].to_numpy().tolist() == [["gas_kwh", 7000], ["gas_kwh", 8000]]


def test_rows_of_forecasts_are_not_readings(lines):
    rows = ("2023-01-01,7,Actual", "2023-01-02,8,Actual", "2023-01-03,9,Forecast")
    for heading in ("Status", "Type"):
        assert lines(f"Date,kWh,{heading}", *rows).bills["kwh"].tolist() == [7, 8]


def test_a_meter_whose_name_holds_such_a_word_is_not_left_out(billed):
    with pytest.raises(InputError, match="Target Hall"):
        billed({"Main kWh": [5, 6], "Target Hall kWh": [1, 2]})


@pytest.mark.parametrize(("title", "way_out"), [("Gas account 17", 'use = "gas"'), ("Figures in thousands", "factor")])
def test_a_title_that_changes_the_readings_is_asked_about(lines, title, way_out):
    with pytest.raises(InputError, match=way_out):
        lines(title, "", "Date,Usage kWh", "2023-01-01,7", "2023-01-02,8")


def test_a_register_beside_a_multiplier_needs_its_factor(billed):
    with pytest.raises(InputError, match="Multiplier"):
        billed({"Reading kWh": [100, 110, 125], "Multiplier": [40, 40, 40]})
