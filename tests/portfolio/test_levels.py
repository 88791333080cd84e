import json

import numpy as np
import pandas as pd
import pytest

from hybrid.api.portfolio import levels
from hybrid.core.errors import InputError, SettingError
from hybrid.portfolio import examples
from hybrid.portfolio.levels import models
from hybrid.portfolio.levels.monthly import read_monthly
from hybrid.portfolio.levels.settings import LevelSettings
from hybrid.portfolio.levels.trajectories import nearest_level, season_months, with_season_fuels

FILES = examples.levels()
USAGE, BUILDINGS = FILES["usage"].reset_index(), FILES["buildings"]
HEATING, FEW = USAGE.drop(columns="electricity_kwh"), USAGE[:72]
# The three worked examples of the published method: May to September, in kWh/m2.
TABLE_13 = [
    ([1.35, 2.80, 5.58, 6.02, 2.19], [0.51, 1.08, 3.61, 3.89, 1.46], [0.15, 0.66, 2.21, 2.53, 0.55]),
    ([1.17, 2.53, 5.64, 5.90, 2.16], [0.54, 1.07, 3.54, 3.77, 1.40], [0.14, 0.62, 2.10, 2.34, 0.47]),
    ([1.21, 2.58, 5.63, 5.91, 2.09], [0.52, 1.03, 3.54, 3.76, 1.39], [0.13, 0.64, 2.17, 2.42, 0.49]),
]


def rate(usage=USAGE, **settings):
    return levels(usage, **{"buildings": BUILDINGS, "models": "linear"} | settings)


def read(usage, **settings):
    return read_monthly(LevelSettings(usage=usage, buildings=BUILDINGS, **settings), None)[0]


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return rate(out=(out := tmp_path_factory.mktemp("levels"))), out


@pytest.mark.parametrize(
    ("example", "actual", "level", "away"),
    [
        (0, [0.25, 1.05, 4.00, 3.72, 0.63], "mid", [3.81, 0.96, 2.19]),
        (1, [0.01, 0.73, 5.34, 7.70, 1.55], "heavy", [2.88, 4.37, 6.35]),
        (2, [0.01, 0.00, 2.66, 2.71, 0.01], "light", [5.61, 2.25, 0.99]),
    ],
)
def test_the_published_examples_get_their_labels(example, actual, level, away):
    lines = dict(zip(("heavy", "mid", "light"), map(pd.Series, TABLE_13[example]), strict=True))
    *found, label = nearest_level(pd.Series(actual), lines, np.zeros(5)).iloc[0]
    assert (label, found) == (level, pytest.approx(away, abs=0.02))


def test_ratings_find_the_habits_whatever_the_envelope(result):
    found, _ = result
    ratings = found.ratings.join(BUILDINGS, on="building")
    assert (ratings["level"] == ratings["habit"]).mean() > 0.97
    assert found.areas["chosen"].idxmax() == "gross_area_m2"
    assert found.seasons["heating"].errors.loc["linear", "held_out_cv_rmse"].max() < 12


def test_the_published_coefficients_give_the_ratings_lines(result):
    found, out = result
    table = pd.read_csv(out / "coefficients.csv").query("season == 'heating'").set_index("input")
    own = USAGE.query("id == 'Nursery 1' and month.str.fullmatch('2023-(01|02|03|11|12)')")
    u_value = np.clip(BUILDINGS.loc["Nursery 1", "u_value"], *table.loc["envelope", ["least", "most"]])
    mid = table["mid"]
    by_hand = (mid["constant"] + mid["envelope"] * u_value + mid["temperature_c"] * own["temperature_c"]).sum()
    assert found.ratings.loc[("heating", "Nursery 1", "2023"), "mid_kwh_m2"] == pytest.approx(by_hand)


def test_a_saved_rule_rates_one_building_as_before(result, tmp_path):
    found, out = result
    one = rate(USAGE.query("id == 'Nursery 7'"), buildings=BUILDINGS.iloc[:, ::-1], saved=out, out=tmp_path)
    one = one.ratings.drop(columns=["counts", "group"])
    pd.testing.assert_frame_equal(one, found.ratings.loc[one.index, one.columns])


def test_a_format_1_rule_rates_by_hand(tmp_path):
    heating = {"months": [1, 2], "inputs": {"month_2": {"usual": {"1": 0, "2": 1}}}}
    heating["coefficients"] = {"light": [10, 0], "mid": [30, 1], "heavy": [60, 0]}
    rule = {"format": 1, "command": "levels", "simulated": False, "area": "area_m2", "envelope": None, "traits": []}
    (tmp_path / "levels.json").write_text(json.dumps(rule | {"weather_inputs": [], "seasons": {"heating": heating}}))
    usage = pd.DataFrame({"id": "A", "month": ["2024-01", "2024-02"], "area_m2": 10, "daily_gas_kwh": 10})
    rating = levels(usage, saved=tmp_path).ratings.iloc[0]
    assert rating[["level", "kwh_m2", "mid_kwh_m2"]].tolist() == ["mid", 2 * 365.25 / 12, 61]


def test_the_held_out_year_is_in_no_fit(result):
    doubled = HEATING.assign(gas_kwh=USAGE["gas_kwh"] * np.where(USAGE["month"] >= "2023", 2, 1))
    assert rate(doubled).seasons["heating"].errors.loc["linear", "held_out_cv_rmse"].between(45, 60).all()


def test_a_row_per_fuel_in_other_units_reads_the_same():
    long = FEW.rename(columns={"electricity_kwh": "Electric", "gas_kwh": "Natural Gas"})
    long = long.melt(["id", "month", "temperature_c"], var_name="Fuel", value_name="Usage")
    gas = long["Fuel"] == "Natural Gas"
    long = long.assign(Usage=long["Usage"] / np.where(gas, 29.3071070172, 1), Units=np.where(gas, "therms", "kWh"))
    long = long.assign(temperature_c=long["temperature_c"] * 1.8 + 32).rename(columns={"temperature_c": "OAT (°F)"})
    pd.testing.assert_frame_equal(read(long), read(FEW))


def test_bills_are_spread_over_their_months():
    bills = pd.DataFrame({"start": ["2023-01-16", "2023-02-15"], "end": ["2023-02-14", "2023-03-16"]})
    monthly, _ = read_monthly(LevelSettings(usage=bills.assign(id="A", area_m2=1, gas_kwh=[300, 600])), None)
    assert monthly[["period", "gas"]].to_numpy().tolist() == [[pd.Period("2023-02"), 15]]


def test_weather_and_envelope_are_optional_and_seasons_follow_the_weather():
    bare = rate(
        USAGE.query("month >= '2023'").drop(columns=["temperature_c", "gas_kwh"]),
        buildings=BUILDINGS[["gross_area_m2"]],
    )
    assert list(bare.rule.seasons["cooling"].inputs) == ["month_6", "month_7", "month_8", "month_9"]
    south = USAGE.assign(month=(pd.PeriodIndex(USAGE["month"], freq="M") + 6).astype(str))
    monthly = with_season_fuels(read(south[:72]))
    assert season_months(monthly, "cooling") == [11, 12, 1, 2, 3]
    without_weather = [season_months(monthly.drop(columns="temperature_c"), each) for each in ("cooling", "heating")]
    assert without_weather == [[11, 12, 1, 2, 3], [5, 6, 7, 8, 9]]


def test_a_catch_up_bill_is_no_level():
    usage = HEATING.set_index(["id", "month"])
    winter = [("Nursery 1", f"2022-{month:02}") for month in (1, 2, 3, 11, 12)]
    usage.loc[winter, "gas_kwh"] = [1, 1, usage.loc[winter, "gas_kwh"].sum(), 1, 1]
    assert rate(usage).seasons["heating"].silhouettes()["building_years"].min() > 5


def test_missing_months_are_named(result):
    notes = rate(FEW.query("not (id == 'Nursery 3' and month == '2023-07')"), saved=result[1]).notes
    assert [note.text[-18:] for note in notes if note.name == "missing_months"] == [" Nursery 3 (2023)."]


@pytest.mark.parametrize(
    ("usage", "settings", "cause"),
    [
        (pd.concat([USAGE, USAGE[:1].assign(gas_kwh=1)]), {}, "Nursery 1 has two different readings for January 2022"),
        (USAGE, {"buildings": BUILDINGS[:5]}, "at least 12 buildings"),
        (USAGE[USAGE["month"] < "2022-04"], {}, "No building can be rated"),
        (USAGE, {"traits": "habit"}, '"habit" holds text'),
        (USAGE.rename(columns={"gas_kwh": "gas"}), {}, "Set gas_unit"),
        (USAGE.assign(month=USAGE["month"] + "-17"), {}, "neither the first nor the last day"),
    ],
)
def test_bad_tables_are_refused(usage, settings, cause):
    with pytest.raises(InputError, match=cause):
        rate(usage, **settings)


@pytest.mark.parametrize("kind", models.GRIDS)
def test_each_model_learns_and_credits_the_input_that_matters(kind):
    inputs = np.random.default_rng(0).random((40, 2))
    target = 5 + 10 * inputs[:, 0]
    model = models.TrajectoryModel(kind, models.tune(kind, inputs, target, np.arange(40) % 2, 0), 0).fit(inputs, target)
    found = models.importance(model, pd.DataFrame(inputs, columns=["real", "noise"]), target, 0)[
        ["permutation", "shap"]
    ]
    assert np.abs(model.predict(inputs) - target).mean() < 0.4
    assert (found.loc["real"] > 8 * found.loc["noise"]).all()


@pytest.mark.parametrize("count", [3, 6])
def test_shapley_values_of_a_linear_model_are_its_centred_terms(count):
    rng = np.random.default_rng(count)
    inputs, slopes = rng.random((20, count)), rng.normal(size=count)
    found = models.shapley_values(lambda rows: rows @ slopes, inputs, rng)
    np.testing.assert_allclose(found, (inputs - inputs.mean(axis=0)) * slopes, atol=1e-12)


@pytest.mark.parametrize("factor", [1 / 30_000, 1000])
def test_amounts_in_another_unit_than_their_heading_are_refused(factor):
    with pytest.raises(InputError, match=r"median building uses .* of electricity.*per_area"):
        read(FEW.assign(electricity_kwh=FEW["electricity_kwh"] * factor))


def test_rows_of_a_fuel_that_is_not_rated_are_reported(result):
    rows = FEW.rename(columns={"electricity_kwh": "Electricity", "gas_kwh": "Water"})
    rows = rows.melt(["id", "month", "temperature_c"], var_name="fuel", value_name="usage_kwh")
    assert {note.name: note.text for note in rate(rows, saved=result[1]).notes}["other_fuels"].startswith("72 rows")


def test_a_day_s_amounts_and_a_month_s_are_not_taken_for_each_other():
    totals = USAGE[:48]
    days = pd.PeriodIndex(totals["month"], freq="M").days_in_month
    daily = totals.assign(electricity_kwh=totals["electricity_kwh"] / days, gas_kwh=totals["gas_kwh"] / days)
    with pytest.raises(SettingError, match=r"read as totals.*set per_day"):
        read(daily)
    with pytest.raises(SettingError, match=r"read as a day's.*set per_day"):
        read(totals.rename(columns={"gas_kwh": "Daily gas kWh"}))
    pd.testing.assert_frame_equal(read(daily, per_day=True), read(totals))
    pd.testing.assert_frame_equal(read(totals.rename(columns={"gas_kwh": "Monthly gas kWh"})), read(totals))


def test_heating_is_rated_by_all_the_fuels_that_a_building_has(result):
    found, out = result
    usage = USAGE.query("id in ['Nursery 1', 'Nursery 2', 'Nursery 3']")
    share = usage["id"].map({"Nursery 1": 1, "Nursery 2": 0.5})
    usage = usage.assign(oil_kwh=usage["gas_kwh"] * share, gas_kwh=(usage["gas_kwh"] * (1 - share.fillna(0))))
    ratings = rate(usage.replace({"gas_kwh": {0: np.nan}}), saved=out).ratings["kwh_m2"]
    pd.testing.assert_series_equal(ratings, found.ratings.loc[ratings.index, "kwh_m2"])
    assert len(ratings) == 12


def test_a_building_whose_heating_or_cooling_is_not_in_its_bills_is_listed_and_not_rated(result):
    usage = USAGE.query("id in ['Nursery 1', 'Nursery 2', 'Nursery 3', 'Nursery 4']")
    gas = usage["gas_kwh"].mask(usage["id"] == "Nursery 1")
    gas = gas.mask((usage["id"] == "Nursery 2") & ~usage["month"].str.endswith("03"), 0)
    usage = usage.assign(gas_kwh=gas, district_cooling_kwh=np.where(usage["id"] == "Nursery 3", 900, np.nan))
    found = rate(usage, buildings=BUILDINGS[:4], saved=result[1])
    assert [list(found.latest(season).index.str[-1]) for season in ("heating", "cooling")] == [list("34"), list("124")]
    assert {note.name: note.text.rpartition(": ")[2] for note in found.notes} == {
        "no_fuel": "Nursery 1.",
        "missing_months": "Nursery 2 (2022), Nursery 2 (2023).",
        "district_cooling": "Nursery 3.",
    }


def test_each_fuel_is_read_in_its_own_units_and_other_columns_are_left():
    def april(**usage):
        table = pd.DataFrame({"id": "A", "month": "2023-04", "area_m2": 100} | usage)
        return read_monthly(LevelSettings(usage=table), None)[0].select_dtypes(float).iloc[0].mul(30).to_dict()

    wide = {"Electricity import (kWh)": [900], "Peak electricity (kW)": 4, "Budget gas kWh": 7, "Oil tanks": 2}
    wide |= {"Gas (thousand therms)": 0.1, "Propane (kg)": 10}
    assert april(**wide) == pytest.approx({"electricity": 900, "gas": 2930.7, "propane": 139.8}, rel=1e-3)
    long = april(fuel=["Heating oil", "Steam"], usage=[100, 2], unit=["litres", "klb"])
    assert long == pytest.approx({"oil": 1068.4, "district_heat": 699.9}, rel=1e-3)
    with pytest.raises(SettingError, match="US gallon"):
        april(oil_gallons=[100])
    with pytest.raises(SettingError, match="only a part"):
        april(electricity_night_kwh=[900])
