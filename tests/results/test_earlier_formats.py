"""stored/0.3.0.zip has what that release left, less its reports: a short study of the example, a quick one with a
generated model on the same readings, and two saved benchmarks."""

import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import hybrid
from hybrid.workflow.freshness import check_up_to_date


def unpacked(folder):
    with zipfile.ZipFile(Path(__file__).with_name("stored") / "0.3.0.zip") as archive:
        archive.extractall(folder)
    for name in ("weather", "calibration"):
        shutil.copytree(folder / "study" / name, folder / "generated" / name)
    (folder / "study/scenarios/chiller.toml").rename(folder / "chiller.toml")  # It is always simulated.
    return folder


def no_work(label, *_):
    assert label == "What-if panel", "a stored stage was run again"


@pytest.fixture
def stored(tmp_path):
    return unpacked(tmp_path)


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Both studies after a run, which has migrated them."""
    folder = unpacked(tmp_path_factory.mktemp("opened"))
    for name, quick in (("study", False), ("generated", True)):
        hybrid.run(folder / name, quick=quick, progress=no_work)
    return folder


@pytest.mark.parametrize(("name", "quick"), [("study", False), ("generated", True)])
def test_earlier_results_open_whole_and_give_the_same_answers(stored, opened, name, quick):
    study = stored / name
    then = json.loads((study / "results/summary.json").read_text())
    usual, lights = (
        pd.read_csv(study / f"results/{name}.csv", index_col=0) for name in ("usual", "scenarios/new_lights")
    )
    model = (study / "results/calibrated.idf").read_bytes()
    study = opened / name
    outcome = hybrid.run(study, quick=quick, progress=no_work)
    assert outcome.usual.to_numpy() == pytest.approx(usual.to_numpy(), abs=1e-5)
    assert outcome.scenarios["New lights"].hourly.to_numpy() == pytest.approx(lights.to_numpy(), abs=1e-5)
    now = json.loads((study / "results/summary.json").read_text())
    for part in ("parameters", "end_uses"):
        assert now["calibration"][part] == then["calibration"][part]
    assert now["calibration"]["meters"]["gas"]["held_out"] == then["calibration"]["meters"]["gas"]["held_out"]
    for run, earlier in zip(now["augmentation"]["runs"], then["augmentation"]["runs"], strict=True):
        assert run == pytest.approx(earlier)
    assert (study / "results/calibrated.idf").read_bytes() == model
    assert json.loads((study / "results/stages/manifest.json").read_text())["format"] == 4


def test_their_scenarios_hold_until_one_is_changed(stored):
    study = stored / "study"
    (stored / "chiller.toml").rename(study / "scenarios/chiller.toml")
    for each in (study, stored / "generated"):
        check_up_to_date(each)
    lights = study / "scenarios/new_lights.toml"
    lights.write_text("warming = 1\n" + lights.read_text())
    with pytest.raises(hybrid.InputError, match="no results for its present inputs"):
        check_up_to_date(study)


def test_the_hourly_bounds_are_those_that_it_gave(opened):
    study = opened / "study"
    then = pd.read_csv(study / "bounds.csv", index_col=0)
    now = hybrid.predict(study, scenario=study / "scenarios/new_lights.toml", interval=True, progress=no_work)
    assert now[then.columns].to_numpy() == pytest.approx(then.to_numpy(), abs=1e-4)


@pytest.mark.engine
def test_a_check_leaves_them_as_they_are(stored):
    hybrid.check(stored / "study")
    assert hybrid.calibrate(stored / "study", progress=no_work).simulations > 20


@pytest.mark.engine
@pytest.mark.parametrize("name", ["study", "generated"])
def test_a_new_retrofit_is_simulated_with_the_stored_calibration(opened, name):
    labels = set()
    (answer,) = hybrid.answer(opened / name, [opened / "chiller.toml"], progress=lambda label, *_: labels.add(label))
    assert answer.change["hvac_kwh"] < -0.1 * answer.usual["hvac_kwh"]
    assert labels <= {"Simulated scenarios", "What-if panel"}


@pytest.mark.engine
def test_later_stages_can_build_on_its_calibration(stored):
    assert hybrid.augment(stored / "study", quick=True).quick
    assert hybrid.calibrate(stored / "study", progress=no_work).simulations > 20


@pytest.mark.engine
def test_fresh_makes_them_anew_and_no_old_stage_outlives_its_calibration(stored):
    settings = stored / "study/study.toml"
    settings.write_text(settings.read_text() + "[calibration]\nsimulations = 3\n")
    assert hybrid.calibrate(stored / "study", fresh=True).simulations <= 3
    assert not (stored / "study/results/predictor.npz").exists()


@pytest.mark.parametrize(
    ("command", "table", "column"), [("peers", "buildings", "group"), ("levels", "ratings", "level")]
)
def test_saved_benchmarks_judge_as_they_did(stored, command, table, column):
    saved = stored / command / f"{command}-results"
    result = getattr(hybrid, command)(stored / command / f"{command}.toml", saved=saved)
    assert result.tables()[table][column].tolist() == pd.read_csv(saved / f"{table}.csv")[column].tolist()
