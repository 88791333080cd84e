from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hybrid.api.portfolio import peers, stock
from hybrid.core.errors import SettingError
from hybrid.portfolio.annual import read_annual
from hybrid.portfolio.inputs.settings import AnnualSettings

CASES = Path(__file__).parent / "cases"
FUELS = ["electricity_kwh", "gas_kwh"]


def read(table, **settings):
    table = table if isinstance(table, Path) else pd.DataFrame(table).assign(id=lambda t: t.index, area_m2=100)
    return read_annual(AnnualSettings(buildings=table, **settings), {}, [])[0]


def intensities(table, **settings):
    return read(table, **settings).facts["eui_kwh_m2"].fillna(-1).tolist()


def test_a_building_whose_gas_is_blank_is_listed_and_not_ranked(tmp_path):
    found = peers(CASES / "peers_blank_gas.csv", energy=FUELS, out=tmp_path)
    assert found.buildings.loc["Hall A0", ["eui_kwh_m2", "percentile", "band", "saving_kwh"]].isna().all()
    assert found.summary()["not_ranked"] == {"Hall A0": "one of its fuels is blank"}
    assert found.groups["buildings"].sum() == len(found.buildings) - 1
    assert "<td>Hall A0</td><td>One of its fuels is blank</td>" in (tmp_path / "report.html").read_text("utf-8")


def test_a_stock_does_not_learn_from_a_building_whose_gas_is_blank():
    table = pd.read_csv(CASES / "peers_blank_gas.csv")
    table = pd.concat([table, table.assign(id=table["id"] + "b")], ignore_index=True)
    hall = stock(table, energy=FUELS, learners="linear", repeats=1, workers=1).buildings.loc["Hall A0"]
    assert (hall["fitted"], np.isnan(hall["percentile"]), hall["not_ranked"]) == (
        False,
        True,
        "one of its fuels is blank",
    )


@pytest.mark.parametrize("order", [1, -1])
def test_blanks_are_zero_only_if_the_user_says_so_and_never_for_electricity(order):
    table = {"electricity_kwh": [9000, 9000, 9000, None, 0, 9000], "gas_kwh": [6000, 0, None, 6000, 6000, -999]}
    assert intensities(table, energy=FUELS[::order]) == [150, 90, -1, -1, -1, -1]
    assert intensities(table, energy=FUELS[::order], blank_fuel="zero") == [150, 90, 90, -1, -1, -1]


def test_a_table_of_mostly_blank_fuels_names_the_setting():
    table = pd.read_csv(CASES / "peers_blank_gas.csv").assign(oil_kwh=None)
    with pytest.raises(SettingError, match="have a blank fuel") as error:
        peers(table, energy=[*FUELS, "oil_kwh"])
    assert error.value.setting == "blank_fuel"


@pytest.mark.parametrize(
    ("heading", "amount"),
    [
        ("Daily energy (kWh)", 100),
        ("kWh/day", 100),
        ("energy_kwh_per_week", 700),
        ("Average monthly kWh", 3043.75),
        ("Day kWh", 36525),
        ("Gas (kWh/m2)", 365.25),
    ],
)
def test_a_heading_says_what_an_amount_is_divided_by(heading, amount):
    assert intensities({heading: [amount]}, energy=heading) == pytest.approx([365.25])


def test_a_restaurant_s_daily_energy_does_not_pass_for_a_year_s():
    table = {"energy_kwh": [250.0]}
    with pytest.raises(SettingError, match="set per_day"):
        read(table)
    assert intensities(table, per_day=True) == pytest.approx([2.5 * 365.25])
    assert intensities(table, per_day=False) == [2.5]


def test_a_name_in_chinese_is_kept():
    assert read(CASES / "peers_utf8.csv", energy="energy_kwh").facts.index[0] == "埃溅常惧埃溅常"


def test_each_fuel_is_added_in_its_own_unit():
    table = {"Electricity ('000 kWh)": [9], "Oil (litres)": [100], "Chilled water (ton-hours)": [100], "Gas": [10]}
    expected = (9000 + 1068.4 + 351.7 + 293.1) / 100
    assert intensities(table, energy=list(table), energy_unit="therm") == pytest.approx([expected], rel=1e-4)


@pytest.mark.parametrize(
    ("heading", "kwh_m2"),
    [
        ("Site EUI (kBtu/ft²)", 3.15459),
        ("eui_kbtu_per_sq_ft", 3.15459),
        ("EUI (kBtu/sf/yr)", 3.15459),
        ("EUI [kWh/(m2·a)]", 1),
        ("EUI kWh/m²a", 1),
        ("eui_kwh_m2_yr", 1),
        ("eui_kwh_m2_month", 12),
        ("EUI (GJ/m2)", 277.778),
    ],
)
def test_intensities_are_read_as_people_head_them(heading, kwh_m2):
    assert intensities({heading: [200 / kwh_m2]}) == pytest.approx([200], rel=1e-5)
