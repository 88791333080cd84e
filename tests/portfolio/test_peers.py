import gzip
import json

import numpy as np
import pandas as pd
import pytest

from hybrid.api.portfolio import peers
from hybrid.core.errors import InputError
from hybrid.portfolio import examples
from hybrid.portfolio.peers.factors import find_factors

TABLE = examples.peers()["buildings"]
FORMAT_1 = {
    "format": 1,
    "command": "peers",
    "simulated": False,
    "traits": {"floors": {"knee": None, "mean": 5, "std": 2}},
    "correlation": [[1]],
    "weights": [[1]],
    "groups": {
        "G1": {"centre": [-1], "reach": 1, "eui_kwh_m2": [50, 100, 150, 200]},
        "G2": {"centre": [1], "reach": 0.2, "eui_kwh_m2": [300, 400, 500]},
    },
}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    leaks = {"Annual cost": TABLE["energy_kwh"] * 0.2, "z": TABLE["energy_kwh"] / 3.6, "elec": TABLE["floors"] * 9}
    return peers(TABLE.assign(**leaks, storeys=1, zip=range(150)), out=(out := tmp_path_factory.mktemp("peers"))), out


def test_the_three_kinds_are_found_and_beat_the_use_types(result):
    found, _ = result
    assert list(found.groups["floors" if "floors" in found.groups else "weekly_hours"].rank()) in ([1, 3, 2], [1, 2, 3])
    assert list(found.groups["median_kwh_m2"]) == pytest.approx([120, 170, 290], rel=0.1)
    assert found.comparison["pinball_kwh_m2"].idxmin() == found.comparison["davies_bouldin"].idxmin() == "peer groups"


def test_energy_constants_and_codes_are_no_traits(result):
    found, _ = result
    notes = {note.name: note.text.rpartition(": ")[2] for note in found.notes}
    assert notes == {"traits_of_energy": "Annual cost, z, elec.", "constant_traits": "storeys.", "text_traits": "zip."}


def test_saved_groups_place_the_same_buildings_alike_in_any_unit(result):
    found, out = result
    table = TABLE[:5].assign(floor_area_m2=TABLE["floor_area_m2"] / 0.3048**2).rename(columns={"floor_area_m2": "sqft"})
    placed = peers(table, saved=out / "peers.json").buildings.drop(columns=["counts", "percentile"])
    pd.testing.assert_frame_equal(placed, found.buildings[:5][placed.columns])


def test_format_1_groups_give_the_rank_and_the_saving(tmp_path):
    (path := tmp_path / "groups.json").write_text(json.dumps(FORMAT_1))
    table = pd.DataFrame({"id": ["A", "B", "C"], "floors": [2, 9, 3], "area_m2": 10, "eui_kwh_m2": [175, 250, None]})
    placed = peers(table, saved=path).buildings[["group", "percentile", "band", "saving_kwh", "unlike_group"]]
    assert placed[:2].to_numpy().tolist() == [["G1", 75, "high", 500, False], ["G2", 0, "low", 0, True]]
    assert placed.loc["C"].isna().tolist() == [False, True, True, True, False]
    for change, cause in (({"format": 3}, "format 3"), ({"weights": [[1, 2]]}, "damaged")):
        path.write_text(json.dumps(FORMAT_1 | change))
        with pytest.raises(InputError, match=cause):
            peers(table, saved=path)


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_groups(tmp_path):
    table = TABLE[:40].assign(computers=TABLE["computers"] + 0.5)
    text = "Our estate\n\n" + table.rename(columns=str.upper).to_csv(sep=";", decimal=",") + ";;;\nTotal;;1\n"
    (path := tmp_path / "estate.csv.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    pd.testing.assert_frame_equal(peers(path).buildings, peers(table).buildings)


def test_buildings_are_ranked_by_use_type_where_that_does_better_on_held_out_ones(tmp_path):
    table = TABLE[:60].assign(energy_kwh=TABLE["energy_kwh"] * np.where(TABLE["use_type"] == "Office", 9, 1))
    found = peers(table, out=tmp_path)
    assert found.model.ranked_by == found.comparison["pinball_kwh_m2"].idxmin() == "use type"
    offices = found.buildings.query("use_type == 'Office'")
    np.testing.assert_allclose(offices["percentile"], 100 * (offices["eui_kwh_m2"].rank() - 0.5) / len(offices))
    np.testing.assert_allclose(offices["median_kwh_m2"], offices["eui_kwh_m2"].median())
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert ('id="use-types"' in page, 'id="groups"' in page) == (True, True)

    others = table[:3].assign(use_type=["OFFICE", "Crypt", None], floor_area_m2=[900, 900, None])
    others = others.drop(columns="energy_kwh").assign(eui_kwh_m2=200)
    others.iloc[2, 2:-1] = None
    placed = peers(others, saved=tmp_path).buildings
    assert placed["ranked_among"].tolist() == ["Office", placed["group"].iloc[1], "All buildings"]
    forced = peers(table, saved=tmp_path, rank_by="peer groups").buildings
    assert forced["ranked_among"].equals(forced["group"])


def test_lines_ranks_and_savings_go_by_the_survey_s_weights():
    table = pd.DataFrame({"id": range(21), "floor_area_m2": range(100, 121), "eui_kwh_m2": range(100, 310, 10)})
    table = table.assign(survey_weight=[81] + [1] * 19 + [0], town=["Aske"] * 21)
    found = peers(pd.concat([table, table.assign(id=table["id"] + 50, town="Brede")]), k=1, where={"town": "aske"})
    assert found.groups.loc["G1"].tolist() == [20, 100, 100, 100, 100]
    assert found.buildings["percentile"].iloc[[0, 1, 20]].tolist() == [40.5, 81.5, 100]
    assert found.buildings["saving_kwh"].iloc[1] == 10 * 101


def test_factors_of_two_pairs_of_traits():
    hidden = np.random.default_rng(0).normal(size=(2000, 6))
    traits = pd.DataFrame(hidden[:, [0, 0, 1, 1]] + 0.5 * hidden[:, 2:])
    factors = find_factors(scaled := (traits - traits.mean()) / traits.std(ddof=0))
    # Each pair correlates by 0.8, and with nothing else.
    assert factors.kmo == pytest.approx(0.5, abs=0.01)
    assert factors.bartlett_chi2 == pytest.approx(-1996.8 * np.log(0.36**2), rel=0.05)
    np.testing.assert_allclose(np.sort(factors.loadings.abs()), [[0, 0.9**0.5]] * 4, atol=0.03)
    np.testing.assert_allclose(np.cov(scaled @ factors.weights, rowvar=False), np.eye(2), atol=0.01)


@pytest.mark.parametrize(
    ("table", "settings", "cause"),
    [
        (TABLE[:19], {}, "at least 20 buildings with readings, and there are 19"),
        (TABLE.rename(index={"Building 9": "building 2"}), {}, "line 10.*also the id on line 3"),
        (TABLE.assign(wall="brick"), {"traits": ["wall"]}, '"wall" holds text'),
        (TABLE.assign(floors=1), {"traits": ["floors"]}, "No trait differs"),
        (TABLE, {"traits": ["energy_kwh"]}, "states energy use"),
        (TABLE, {"traits": ["flors"]}, 'Did you mean "floors"'),
        (TABLE.assign(floors=["many", *TABLE["floors"][1:]]), {}, 'line 2, column floors: "many" is text'),
        (TABLE.rename(columns={"floor_area_m2": "area"}), {}, "Set area_unit"),
        (TABLE.drop(columns="energy_kwh"), {}, "set eui"),
        (TABLE, {"preset": "cbecs"}, "not the CBECS"),
    ],
)
def test_bad_tables_are_refused(table, settings, cause):
    with pytest.raises(InputError, match=cause):
        peers(table, **settings)


@pytest.mark.parametrize("factor", [0.001, 1000])
def test_energy_in_another_unit_than_its_heading_is_refused(factor):
    with pytest.raises(InputError, match="no real one does"):
        peers(TABLE.assign(energy_kwh=TABLE["energy_kwh"] * factor))
