"""stored/format_1.zip is a short study of the example, as hybrid 0.1.0 left it, less its report."""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import hybrid


@pytest.fixture
def study(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("stored") / "format_1.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def no_work(label, *_):
    assert label == "What-if panel", "a stored stage was run again"


def test_results_of_format_1_open_whole_and_give_the_same_answers(study):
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
    assert outcome.summary()["augmentation"]["runs"] == stored["augmentation"]["runs"]
    assert (study / "results/calibrated.idf").read_bytes() == model
    assert "earlier_release" in [note.name for note in outcome.notes]


def test_a_check_leaves_them_as_they_are(study):
    hybrid.check(study)
    assert hybrid.run(study, progress=no_work).earlier_release == "0.1.0"


def test_later_stages_can_build_on_a_calibration_of_format_1(study):
    assert hybrid.augment(study, quick=True).quick
    assert not hybrid.calibrate(study, progress=no_work).parameters


def test_fresh_makes_them_anew_and_no_old_stage_outlives_its_calibration(study):
    assert hybrid.calibrate(study, fresh=True).parameters
    assert not (study / "results/predictor.npz").exists()
