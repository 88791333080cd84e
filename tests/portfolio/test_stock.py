import numpy as np
import pandas as pd
import pytest

from hybrid.api.portfolio import stock
from hybrid.core.errors import InputError
from hybrid.portfolio import examples
from hybrid.portfolio.stock.climate import degree_days_c, read_climate
from hybrid.portfolio.stock.projection import shifted
from hybrid.portfolio.stock.settings import StockSettings

FILES = examples.stock()
BUILDINGS, CLIMATE = FILES["buildings"], FILES["climate"].reset_index()
QUICK = {"repeats": 1, "folds": 2, "workers": 1}


def temperatures(per_year):
    """Monthly, for every year and town, with a pathway in the heading."""
    keys = pd.MultiIndex.from_product(
        [examples.TOWNS, range(2005, 2051), range(1, 13)], names=["place", "year", "month"]
    )
    table = keys.to_frame(index=False)
    mean = table["place"].map(examples.TOWNS) - 11.7 * np.cos(table["month"] / 1.9) + per_year * (table["year"] - 2020)
    return table.assign(rcp45_tmin_c=mean - 4, rcp45_tmax_c=mean + 4)


def test_every_learner_and_group_meets_the_same_folds():
    found = stock(BUILDINGS, operation_traits=["weekly_hours", "insulated"], fuel_traits="heated_by", **QUICK)
    assert [len(names) for names in found.predictors.values()] == [5, 7, 8]
    mae = found.comparison["mae"].unstack()
    assert list(mae.index) == ["linear", "tree", "forest", "xgboost"]
    assert (mae[3] < mae[1]).drop("tree").all()
    assert found.best == mae[3].idxmin()
    fitted = found.buildings.query("fitted")
    assert (fitted["eui_kwh_m2"] - fitted["expected_kwh_m2"]).abs().mean() == pytest.approx(mae[3].min(), rel=1e-3)


@pytest.mark.parametrize("learner", ["linear", "tree", "forest", "xgboost"])
def test_no_warming_is_exactly_no_change(learner):
    found = stock(BUILDINGS[:120], climate=temperatures(0), year=2012, learners=learner, **QUICK).projection
    assert list(found.index.unique("decade")) == [2030, 2040, 2050]
    assert (found[["change_pct", "low_pct", "high_pct"]] == 0).all(axis=None)


def test_the_projection_is_the_known_response_weighted_by_area():
    table = BUILDINGS.assign(eui_kwh_m2=50 + 0.02 * BUILDINGS["hdd_c"] + 0.1 * BUILDINGS["cdd_c"])
    later = CLIMATE.query("year == 2020").assign(year=2050, cdd_c=lambda each: each["cdd_c"] + 400)
    climate = pd.concat([CLIMATE.query("year == 2020"), later])
    found = stock(table, climate=climate, learners="linear", outliers="keep", **QUICK)
    north = table.query("region == 'North'")
    present = np.average(north["eui_kwh_m2"], weights=north["floor_area_m2"])
    row = found.projection.loc["region", "North", "high", 2050]
    assert [row["projected_kwh_m2"], row["change_pct"]] == pytest.approx([present + 40, 4000 / present], rel=1e-3)
    assert set(found.buildings.loc[north.index, "place"]) == set(list(examples.TOWNS)[:5])
    places = later.query("region == 'North' and pathway == 'high'")
    assert found.regions.loc["North", "hdd_f"] == pytest.approx(places["hdd_c"].var() / north["hdd_c"].var())
    assert "beyond_range" in [note.name for note in found.notes]


def test_degree_days_of_months_far_from_the_base_are_the_plain_sum():
    found = degree_days_c(pd.DataFrame([[-12.0] * 12, [38.0] * 12]), 18)
    np.testing.assert_allclose(found, [[30 * 365.25, 0], [0, 20 * 365.25]], atol=0.1)
    assert list(shifted(np.array([100.0, 100.0]), np.array([400.0, 0.0]), np.array([100.0, 50.0]))) == [25, 150]


def test_a_decade_is_the_mean_of_the_years_around_it_in_the_buildings_unit():
    table = pd.DataFrame({"place": "A", "year": range(2000, 2061), "hdd_c": range(61), "cdd_c": 10})
    climate = read_climate(StockSettings(climate=table, year=2012), "F")
    assert climate.baseline.to_numpy().tolist() == [[21.6, 18]]
    assert climate.future["hdd"].tolist()[:3] == [54, 72, 90]


def test_the_response_of_trees_goes_on_beyond_the_degree_days_that_they_have_seen():
    hot = BUILDINGS[["floor_area_m2", "hdd_c", "cdd_c"]].assign(hdd_c=np.arange(400) % 7, cdd_c=np.arange(400) * 2)
    climate = pd.DataFrame({"place": "A", "year": [2020, 2050], "hdd_c": 3, "cdd_c": [400, 1200]})
    found = stock(hot.assign(eui_kwh_m2=100 + 0.1 * hot["cdd_c"]), climate=climate, learners="xgboost", **QUICK)
    row = found.projection.loc["all"].iloc[0]
    # Every building leaves the range. Trees that stay flat there would give half of the true 80 kWh/m2.
    assert row["projected_kwh_m2"] - row["present_kwh_m2"] == pytest.approx(80, rel=0.1)


def test_percentiles_go_by_the_survey_s_weights():
    table = pd.DataFrame({"id": range(40), "floor_area_m2": range(100, 140), "eui_kwh_m2": range(100, 140)})
    found = stock(table.assign(survey_weight=[61] + [1] * 39), learners="linear", **QUICK)
    assert found.buildings["percentile"].tolist()[:2] == [30.5, 61.5]


@pytest.mark.parametrize(
    ("table", "settings", "cause"),
    [
        (BUILDINGS[:30], {}, "at least 40 buildings"),
        (BUILDINGS.drop(columns="cdd_c"), {"climate": CLIMATE}, "Set hdd and cdd"),
        (BUILDINGS, {"climate": pd.concat([CLIMATE, CLIMATE[:1]])}, "there twice"),
        (BUILDINGS, {"climate": CLIMATE[:-1]}, "high lacks the present or a decade for Jeve"),
        (BUILDINGS, {"climate": temperatures(0)}, "set year"),
        (BUILDINGS.rename(columns={"hdd_c": "hdd"}), {"climate": CLIMATE}, "Set degree_days"),
        (BUILDINGS.assign(place="Nowhere"), {"climate": CLIMATE}, "no place called Nowhere"),
    ],
)
def test_bad_tables_are_refused(table, settings, cause):
    with pytest.raises(InputError, match=cause):
        stock(table, learners="linear", **QUICK | settings)
