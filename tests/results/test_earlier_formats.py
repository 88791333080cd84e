"""stored/ has a short study of the example as each earlier format left it, less its report."""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import hybrid

RELEASES = {1: "0.1.0", 2: "0.2.0"}


@pytest.fixture(params=RELEASES)
def stored_format(request):
    return request.param


@pytest.fixture
def study(tmp_path, stored_format):
    with zipfile.ZipFile(Path(__file__).with_name("stored") / f"format_{stored_format}.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def no_work(label, *_):
    assert label == "What-if panel", "a stored stage was run again"


def test_earlier_results_open_whole_and_give_the_same_answers(study):
    stored = json.loads((study / "results/summary.json").read_text())
    usual, lights = (
        pd.read_csv(study / f"results/{name}.csv", index_col=0) for name in ("usual", "scenarios/new_lights")
    )
    model = (study / "results/calibrated.idf").read_bytes()
    for _ in range(2):
        outcome = hybrid.run(study, progress=no_work)
    assert outcome.usual.to_numpy() == pytest.approx(usual.to_numpy(), abs=1e-5)
    assert outcome.scenarios["New lights"].hourly.to_numpy() == pytest.approx(lights.to_numpy(), abs=1e-5)
    assert outcome.summary()["calibration"]["meters"] == stored["calibration"]["meters"]
    for now, then in zip(outcome.summary()["augmentation"]["runs"], stored["augmentation"]["runs"], strict=True):
        assert now == pytest.approx(then)
    assert (study / "results/calibrated.idf").read_bytes() == model
    assert "earlier_release" in [note.name for note in outcome.notes]


def test_a_check_leaves_them_as_they_are(study, stored_format):
    hybrid.check(study)
    assert hybrid.run(study, progress=no_work).earlier_release == RELEASES[stored_format]


@pytest.mark.parametrize("stored_format", [1])
def test_later_stages_can_build_on_a_calibration_of_format_1(study):
    assert hybrid.augment(study, quick=True).quick
    assert not hybrid.calibrate(study, progress=no_work).parameters


@pytest.mark.parametrize("stored_format", [1])
def test_fresh_makes_them_anew_and_no_old_stage_outlives_its_calibration(study):
    assert hybrid.calibrate(study, fresh=True).parameters
    assert not (study / "results/predictor.npz").exists()


@pytest.mark.parametrize("stored_format", [2])
def test_bands_of_format_2_give_the_bounds_that_they_gave(study):
    stored = pd.read_csv(study / "bounds.csv", index_col=0)
    now = hybrid.predict(study, scenario=study / "scenarios/new_lights.toml", interval=True, progress=no_work)
    assert now[stored.columns].to_numpy() == pytest.approx(stored.to_numpy(), abs=1e-4)


@pytest.mark.parametrize("stored_format", [2])
@pytest.mark.parametrize(
    ("command", "table", "column"), [("peers", "buildings", "group"), ("levels", "ratings", "level")]
)
def test_saved_benchmarks_judge_as_they_did(study, command, table, column):
    saved = study / command / f"{command}-results"
    result = getattr(hybrid, command)(study / command / f"{command}.toml", saved=saved)
    assert result.tables()[table][column].tolist() == pd.read_csv(saved / f"{table}.csv")[column].tolist()
