import json
import re
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from hybrid.api import portfolio as calls
from hybrid.cli.portfolio_commands import app
from hybrid.core.errors import InputError
from hybrid.portfolio import examples
from hybrid.portfolio.inputs.studies import StudyResults
from hybrid.portfolio.peers.analysis import rank_study
from hybrid.results import portfolio_folder as folder

QUICK = {
    "profiles": ["--no-network"],
    "levels": ["--set", "models=linear"],
    "peers": [],
    "stock": ["--repeats", "1", "--set", 'learners=["linear", "tree"]'],
}
FEWER = {"profiles": 2, "levels": 36, "peers": 40, "stock": 100}
AREA = "floor_area_m2"
TABLE = examples.peers(count=40)["buildings"]


def invoke(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def write_study(path, name="Annex", days=365):
    """Results in their documented form: 1 kW, 5 kW in working hours, and 1 kW of gas from November to March."""
    hours = pd.date_range("2023-01-01", periods=24 * days, freq="h", tz="Etc/GMT+6", name="timestamp")
    open_ = (hours.day_of_week < 5) & (hours.hour >= 8) & (hours.hour < 18)
    usual = pd.DataFrame({"electricity_kwh": 1.0 + 4 * open_, "gas_kwh": 1.0 * ~hours.month.isin(range(4, 11))}, hours)
    nights = usual.assign(electricity_kwh=usual["electricity_kwh"] + 6 * (hours.hour < 5))
    later = usual.mul(np.where(hours >= hours[len(hours) // 2], 0.9, 1), axis=0)
    (results := path / "results/scenarios").mkdir(parents=True)
    for file, table in {"../usual.csv": usual, "night_shift.csv": nights, "later.csv": later}.items():
        table.set_axis(pd.Index([hour.isoformat() for hour in hours], name="timestamp")).to_csv(results / file)
    rows = usual.assign(dry_bulb_c=10 - 12 * np.cos(hours.day_of_year / 58.0), hour=hours.hour)
    rows["day_type"] = np.where(hours.day_of_week < 5, "Working day", "Sunday")
    noisy = rows.assign(electricity_kwh=rows["electricity_kwh"] + np.random.default_rng(0).normal(0, 0.2, len(rows)))
    dataset = pd.concat([noisy.assign(run="meters"), rows.assign(run="calibrated")]).reset_index()
    dataset.to_parquet(results.parent / "dataset.parquet")
    summary = {"format": 1, "name": name, AREA: 200, "scenarios": {"Night shift": {}, "Later": {}}}
    (results.parent / "summary.json").write_text(json.dumps(summary))
    return usual


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    usual = write_study(path := tmp_path_factory.mktemp("study"))
    return path, usual


@pytest.mark.parametrize("command", QUICK)
def test_each_example_runs_with_a_study_beside_it(command, study, tmp_path, monkeypatch):
    generate, settings = examples.EXAMPLES[command]
    monkeypatch.setitem(examples.EXAMPLES, command, (partial(generate, count=FEWER[command]), settings))
    result = invoke(command, "--example", tmp_path, "--study", study[0], *QUICK[command])
    assert result.exit_code == 0, result.output
    out = tmp_path / f"{command}-results"
    summary, page = json.loads((out / "summary.json").read_text()), (out / "report.html").read_text(encoding="utf-8")
    assert (summary["format"], summary["command"], summary["simulated"]) == (1, command, True)
    assert all((out / name).stat().st_size for name in summary["files"])
    assert "are simulated. They are not of real buildings" in page
    assert "Annex: Night shift" in page
    assert not re.search(r">[^<]*\bnan\b[^<]*</(td|p|li)>", page[: page.index("<script>")])
    assert result.stdout.splitlines()[0].replace("'", "&#39;") in page


def test_help_imports_no_heavy_library():
    program = "import sys, hybrid.cli.portfolio_commands; print({'pandas', 'numpy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


@pytest.fixture(scope="module")
def benchmark(study, tmp_path_factory):
    """Peer groups that were fitted with the study beside them."""
    return calls.peers(TABLE, studies=study[0], out=(out := tmp_path_factory.mktemp("peers"))), out


def test_a_study_is_ranked_by_its_own_energy_and_moves_no_line(study, benchmark):
    (path, usual), (beside, _) = study, benchmark
    grouped = [each for group in beside.model.groups.values() for each in group.eui_kwh_m2]
    assert sorted(grouped) == pytest.approx(sorted(TABLE["energy_kwh"] / TABLE[AREA]))
    rows = beside.buildings.query("source == 'simulated'")
    assert rows.loc["Annex: calibrated", "eui_kwh_m2"] == pytest.approx(usual.sum().sum() / 200)
    # A scenario that starts halfway counts as if it held all year.
    assert rows.loc["Annex: Later", "eui_kwh_m2"] == pytest.approx(0.9 * usual.sum().sum() / 200)
    assert calls.peers(TABLE, studies=path, include_simulated=True, k=1).groups["buildings"].sum() == len(TABLE) + 3


def test_a_study_alone_is_placed_in_saved_groups(study, benchmark, tmp_path):
    placed = calls.peers(saved=benchmark[1], studies=study[0], out=tmp_path).buildings
    pd.testing.assert_frame_equal(placed, benchmark[0].buildings.loc[placed.index], check_dtype=False)


def test_a_study_s_site_energy_is_all_its_fuels_whatever_it_generates(benchmark):
    hours = pd.date_range("2023-01-01", periods=8760, freq="h")
    usual = pd.DataFrame({"electricity_kwh": 1.0, "gas_kwh": 0, "oil_kwh": 2, "district_cooling_kwh": 4}, hours)
    usual = usual.assign(generation_kwh=3, import_kwh=0, export_kwh=2)
    later = hours >= "2023-07-01"
    switched = usual.assign(oil_kwh=2 * ~later, district_heat_kwh=1.5 * later)
    study = StudyResults(name="A", usual=usual, scenarios={"B": switched}, conditions=usual[[]], traits={AREA: 876})
    assert rank_study(study, benchmark[0].model).buildings["eui_kwh_m2"].tolist() == [70, 65]
    assert rank_study(study, benchmark[0].model, ["electricity", "oil"]).buildings["eui_kwh_m2"].tolist() == [30, 10]


def test_beside_a_table_of_electricity_a_study_is_ranked_by_its_electricity(study):
    (path, usual), table = study, TABLE.rename(columns={"energy_kwh": "electricity_kwh"})
    found = calls.peers(table, energy="electricity_kwh", studies=path, k=1)
    assert found.buildings.loc["Annex: calibrated", "eui_kwh_m2"] == pytest.approx(usual["electricity_kwh"].sum() / 200)
    assert found.model.fuels == ["electricity"]


@pytest.mark.engine
def test_a_study_that_changed_since_its_run_is_refused(finished_study, benchmark):
    ranks = calls.peers(saved=benchmark[1], studies=finished_study, part_year="scaled").buildings["percentile"]
    assert ranks.notna().all()
    (finished_study / "scenarios/new.toml").write_text('name = "New"\n[scale]\nlighting = 0.8\n')
    for path in (finished_study, finished_study / "results"):
        with pytest.raises(InputError, match="no results for its present inputs"):
            calls.peers(saved=benchmark[1], studies=path)


def test_a_night_shift_exists_only_in_simulation(study):
    days = calls.load_profiles(studies=study[0], network=False).scales["day"]
    new = days.members["pattern"].str.endswith("s").groupby("building").mean()
    assert (days.k, new["Annex: Night shift"], new["Annex: calibrated"], new["Annex: readings"]) == (2, 1, 0, 0)


def test_part_of_a_year_is_not_ranked_unless_the_user_has_it_scaled(benchmark, tmp_path):
    usual = write_study(tmp_path, days=28)
    found = calls.peers(saved=benchmark[1], studies=tmp_path, out=tmp_path / "ranks")
    assert found.buildings["percentile"].isna().all()
    assert set(found.buildings["not_ranked"]) == {"it covers 28 days, not a year"}
    scaled = calls.peers(saved=benchmark[1], studies=tmp_path, part_year="scaled")
    assert scaled.buildings["eui_kwh_m2"].iloc[0] == pytest.approx(usual.sum().sum() * 365 / 28 / 200)
    assert "extrapolated from 28 days" in {note.name: note.text for note in scaled.notes}["year_extrapolated"]


def test_names_stay_text_in_the_page_and_the_spreadsheet(tmp_path):
    table = TABLE.rename(columns={"weekly_hours": "<i>hours</i>"})
    table.index = table.index.map("=<script>alert(1)</script>{}".format)
    calls.peers(table, out=tmp_path, name="<b>Mine</b>")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not any(text in page for text in ("<script>alert", "<b>Mine", "<i>hours", "\\u003ci\\u003ehours"))
    assert pd.read_csv(tmp_path / "buildings.csv")["building"].str.startswith("'=").all()


def test_the_report_shows_the_lines_of_the_data(tmp_path):
    calls.peers(TABLE, k=1, out=tmp_path, report_unit="kBtu/ft2")
    median = (TABLE["energy_kwh"] / TABLE[AREA]).median() * 0.316998
    assert re.search(rf"Median, kBtu/ft²</td>\s*<td><b>{median:.1f}<", (tmp_path / "report.html").read_text("utf-8"))


def test_no_file_of_the_user_is_lost(tmp_path):
    folder.write(tmp_path, "peers", {"a.csv": "1", "b.csv": "2", "stale.csv": "3"}, {}, [])
    (tmp_path / "a.csv").write_text("edited")
    (tmp_path / "c.csv").write_text("mine")
    folder.write(tmp_path, "peers", {"a.csv": "4", "b.csv": "5", "c.csv": "6"}, {}, [])
    found = {path.stem: path.read_text() for path in tmp_path.glob("*.csv")}
    assert found == {"a": "4", "b": "5", "c": "6", "a-edited-1": "edited", "c-edited-1": "mine"}
    with pytest.raises(InputError, match="one of the inputs"):
        folder.write(tmp_path, "peers", {"a.csv": "7"}, {}, [tmp_path / "a.csv"])
    with pytest.raises(InputError, match="other results"):
        folder.write(tmp_path, "stock", {}, {}, [])
    assert (tmp_path / "a.csv").read_text() == "4"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["peers"], "Give a table"),
        (["profiles"], "Give a meter file"),
        (["levels", "absent.csv"], "no such file"),
        (["stock", "--set", "repeat=3"], 'Did you mean "repeats"'),
        (["peers", "--set", "k"], "KEY=VALUE"),
        (["peers", "--study", "nowhere"], "not a finished study"),
    ],
)
def test_bad_input_exits_with_its_cause(words, cause, tmp_path):
    result = invoke(*words, "--out", tmp_path / "out")
    assert (result.exit_code, cause in result.output, (tmp_path / "out").exists()) == (2, True, False)


def test_a_later_format_of_settings_is_refused(tmp_path):
    (path := tmp_path / "peers.toml").write_text("format = 2\n")
    with pytest.raises(InputError, match="format 2"):
        calls.peers(path)


def test_a_message_that_names_a_setting_says_how_to_give_it(tmp_path):
    (path := tmp_path / "use.csv").write_text("code,month,electricity,floor_area_m2\nA,2023-01,5,100\n")
    assert "As an option: --id VALUE" in invoke("levels", path).output
    assert "As an option: --set electricity_unit=VALUE" in invoke("levels", path, "--id", "code").output
