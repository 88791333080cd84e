import re

import numpy as np
import pandas as pd
import pytest

from hybrid.api.portfolio import stock
from hybrid.core.errors import InputError
from hybrid.portfolio import examples
from hybrid.portfolio.inputs import cbecs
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


def test_the_preset_has_114_predictors_and_18_regions_and_no_energy():
    preset = cbecs.PRESETS["stock"]
    names = {*preset["traits"], *preset["operation_traits"], *preset["fuel_traits"]}
    assert (len(names), len(cbecs.REGIONS)) == (114, 18)
    assert not [
        name for name in names if re.search("^Z|^FINALWT|^(MF|EL|NG|FK|DH|WO|PR).*(BTU|CNS|EXPC?|AMTC?)$", name)
    ]


def test_no_predictor_is_consumption_cost_or_a_flag_in_the_codebook(shared_data):
    labels = pd.read_excel(shared_data / "cbecs2012/2012microdata_codebook.xlsx", engine="calamine", index_col=1)
    used = f"{cbecs.AUDIT} {cbecs.OPERATION} {cbecs.SOURCES}".split()
    assert not labels.loc[used, "Label"].str.contains("(?i)consumption|expenditure|imputed|btu|amount$|weight").any()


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
