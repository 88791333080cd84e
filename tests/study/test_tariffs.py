import datetime as dt
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hybrid import InputError
from hybrid.core.columns import with_grid
from hybrid.inputs import references
from hybrid.inputs.calendar import Calendar, hours_of, standard_time
from hybrid.inputs.weather.epw import as_it_is, parse_epw, read_epw
from hybrid.inputs.weather.warming import warmed
from hybrid.study.tariffs import Accounts, Carbon, Tariff, totals

# June 2018 has 21 weekdays. The load is 10 kW, and 50 kW from 15:00 to 16:00 on Saturday the 9th.
HOURS = hours_of(dt.date(2018, 6, 1), dt.date(2018, 6, 30), standard_time("America/Chicago", 2018))
DAYS = Calendar("America/Chicago", "US").describe(HOURS)
ENERGY = pd.DataFrame(
    {"electricity_kwh": 10.0, "lighting_kwh": 2.0, "equipment_kwh": 3.0, "hvac_kwh": 4.0, "gas_kwh": 5.0}, HOURS
)
ENERGY.loc["2018-06-09 14:00", "electricity_kwh"] = 50
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri"]


@pytest.mark.parametrize(
    ("tariff", "cost"),
    [
        ({"gas": 0.04}, 724 + 3600 * 0.04),
        ({"standing_per_day": 2}, 724 + 60),
        ({"demand_per_kw": 12}, 724 + 600),
        ({"periods": [{"weekdays": WEEKDAYS, "hours": [13, 19], "electricity": 0.3}]}, 724 + 21 * 6 * 10 * 0.2),
        ({"periods": [{"hours": [15, 16], "electricity": 0.3}]}, 724 + 340 * 0.2),
        ({"periods": [{"hours": [22, 6], "electricity": 0.05}]}, 724 - 2400 * 0.05),
        ({"periods": [{"months": [1], "electricity": 9}], "unusual_prices": True}, 724),
        ({"periods": [{"weekdays": WEEKDAYS, "demand_per_kw": 7}]}, 724 + 70),
    ],
)
def test_costs_match_a_hand_calculation(tariff, cost):
    assert totals(Accounts(DAYS, Tariff(electricity=0.1, **tariff), None).by_month(ENERGY))["cost"] == pytest.approx(
        cost
    )


def test_half_a_month_bears_half_its_demand_charge():
    months = Accounts(DAYS, Tariff(electricity=0, demand_per_kw=12), None).by_month(ENERGY[:"2018-06-15"])
    assert months["cost"].tolist() == pytest.approx([300])


def test_carbon_peak_and_the_remainder_match_a_hand_calculation():
    found = totals(Accounts(DAYS, None, Carbon(electricity=0.4, gas=0.2)).by_month(ENERGY))
    assert (found["co2e_kg"], found["peak_kw"], found["other_kwh"]) == pytest.approx((2896 + 720, 50, 760))
    assert "cost" not in found


def test_warming_shifts_each_month_and_keeps_relative_humidity():
    weather = as_it_is(read_epw(references.locate("tmy3:Chicago", Path())))
    warmer = warmed(weather, np.arange(12) / 2)
    written = as_it_is(parse_epw(warmer.text, Path(), [])).hourly
    shifts = (written - weather.hourly)["dry_bulb_c"].groupby(written.index.month).mean()
    assert shifts.tolist() == pytest.approx(np.arange(12) / 2)
    assert written["dew_point_c"].tolist() == pytest.approx(warmer.hourly["dew_point_c"].tolist(), abs=0.01)

    def humidity(hourly):
        dew_point, dry_bulb = (
            np.exp(17.27 * hourly[name] / (237.3 + hourly[name])) for name in ("dew_point_c", "dry_bulb_c")
        )
        return (dew_point / dry_bulb).tolist()

    assert humidity(written) == pytest.approx(humidity(weather.hourly), abs=0.005)


def test_cost_and_carbon_follow_import_and_export_and_every_fuel():
    generation = pd.Series(np.where(HOURS.hour == 12, 25.0, 0), HOURS)
    energy = with_grid(ENERGY.assign(electricity_kwh=10.0, oil_kwh=2.0), generation)
    tariff = Tariff(electricity=0.2, export=0.05, gas=0.04, oil=0.1)
    found = totals(Accounts(DAYS, tariff, Carbon(electricity=0.3, gas=0.2, oil=0.25)).by_month(energy))
    assert (found["import_kwh"], found["export_kwh"]) == (30 * 230, 30 * 15)
    assert found["cost"] == pytest.approx(6900 * 0.2 - 450 * 0.05 + 3600 * 0.04 + 1440 * 0.1)
    assert found["co2e_kg"] == pytest.approx((6900 - 450) * 0.3 + 3600 * 0.2 + 1440 * 0.25)


@pytest.mark.parametrize(
    ("prices", "advice"),
    [
        ({"electricity": 0.12, "gas": 1.1}, "therm, write 0.0375"),
        ({"electricity": 0.25, "oil": 0.9}, r"if it is for one (l|litre), write 0\.08"),
        ({"electricity": 12, "gas": 0.04}, "cents"),
        ({"electricity": 0.14, "gas": 0.33}, "for one m3, write 0.031"),
        ({"electricity": 0.28, "oil": 0.65}, "for one litre, write 0.0608"),
        ({"electricity": 0.14, "periods": [{"hours": [13, 19], "electricity": 18}]}, "18, beside 0.14"),
        ({"electricity": 14, "periods": [{"hours": [13, 19], "electricity": 0.18}]}, "0.18, beside 14"),
        ({"electricity": 0.25, "export": 5}, "20 times"),
        ({"electricity": 0.25, "periods": [{"hours": [16, 19], "export": 15}]}, "60 times"),
    ],
)
def test_a_price_that_is_not_for_a_kwh_is_refused_unless_confirmed(prices, advice):
    with pytest.raises(ValueError, match=advice):
        Tariff(**prices)
    assert Tariff(**prices, unusual_prices=True).electricity == prices["electricity"]


def test_a_carbon_factor_for_a_cubic_metre_is_refused():
    with pytest.raises(ValueError, match="more than any fuel emits"):
        Carbon(electricity=0.2, gas=2.02)


def test_a_switch_to_a_fuel_without_a_rate_is_no_saving():
    on_oil = ENERGY.assign(gas_kwh=0.0, oil_kwh=5.0)
    tariff = Tariff(electricity=0.1, gas=0.04, oil=0.09)
    with pytest.raises(InputError, match=r'"Oil boiler" brings in oil, for which \[carbon\]'):
        Accounts(DAYS, tariff, Carbon(electricity=0.4, gas=0.2)).check_new_fuels("Oil boiler", on_oil, ENERGY)
    accounts = Accounts(DAYS, tariff, None)
    accounts.check_new_fuels("Oil boiler", on_oil, ENERGY)
    before, after = (totals(accounts.by_month(each))["cost"] for each in (ENERGY, on_oil))
    assert after - before == pytest.approx(3600 * 0.05)
