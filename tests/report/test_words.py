import pandas as pd
import pytest

from hybrid.calibration.diagnosis import Finding
from hybrid.core.fuels import FUELS
from hybrid.report.findings import WHERE, sentence
from hybrid.report.words import figure_name, figure_tables
from hybrid.study.tariffs import Carbon, Tariff

METERS = [*(fuel.name for fuel in FUELS.values()), "import", "electricity_rest", "hvac", "lighting", "equipment"]


@pytest.mark.parametrize("meter", METERS)
def test_every_meter_has_a_cause_for_each_time_and_direction(meter):
    causes = {
        sentence(Finding(meter, where, 10, simulated_kw)).partition("That usually means")[2]
        for where in WHERE
        for simulated_kw in (5, 15)
    }
    assert len(causes) == 2 * len(WHERE)


@pytest.mark.parametrize(
    ("meter", "where", "simulated_kw", "cause"),
    [
        ("import", "daytime", 5, "less is generated"),
        ("import", "summer", 15, "more is generated"),
        ("lighting", "summer", 15, "daylight"),
        ("equipment", "winter", 5, "plug-in heaters"),
        ("oil", "winter", 5, "leaks more air or heat"),
        ("district_cooling", "winter", 5, "cooled all year"),
    ],
)
def test_a_cause_is_one_that_this_meter_can_have(meter, where, simulated_kw, cause):
    assert cause in sentence(Finding(meter, where, 10, simulated_kw))


def test_a_cost_that_lacks_a_fuel_says_so_in_its_name():
    energy = pd.DataFrame({"electricity_kwh": [9], "gas_kwh": [0], "oil_kwh": [4], "district_heat_kwh": [2]})
    rates = Tariff(currency="$", electricity=0.1), Carbon(electricity=0.4, oil=0.25, district_heat=0.1)
    assert figure_name("cost", *rates, energy) == "Cost without oil and district heat, $"
    assert figure_name("co2e_kg", *rates, energy) == "CO₂e, kg"


def test_figures_that_are_too_many_for_one_table_lead_with_cost():
    energy, others = ["electricity_kwh", "oil_kwh", "import_kwh", "export_kwh"], ["cost", "co2e_kg", "peak_kw"]
    assert figure_tables(energy + others) == [others, energy]
    assert figure_tables(energy[:2] + others) == [energy[:2] + others]
