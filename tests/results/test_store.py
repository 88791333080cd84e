import json

import pytest

import hybrid
from hybrid.results.store import Store


def work_done(study, call=hybrid.run):
    labels = set()
    call(study, progress=lambda label, *_: labels.add(label))
    return labels


def test_a_changed_scenario_reruns_nothing_and_its_old_file_goes(finished_study):
    (finished_study / "scenarios/full_use.toml").rename(finished_study / "scenarios/busy.toml")
    (finished_study / "results/scenarios/mine.csv").write_text("the user's own")
    assert work_done(finished_study) == set()
    names = {path.stem for path in (finished_study / "results/scenarios").iterdir()}
    assert names == {"busy", "fewer_people", "new_lights", "mine"}


def test_an_earlier_stage_alone_leaves_later_results_that_still_hold(finished_study):
    assert work_done(finished_study, hybrid.calibrate) == set()
    assert "scenarios" in json.loads((finished_study / "results/summary.json").read_text())
    assert (finished_study / "results/predictor.npz").exists()


def test_results_of_other_inputs_are_not_left_beside_new_ones(finished_study):
    with (finished_study / "study.toml").open("a") as study:
        study.write("[calibration]\nsimulations = 3\n")
    hybrid.calibrate(finished_study)
    assert "scenarios" not in json.loads((finished_study / "results/summary.json").read_text())
    assert not (finished_study / "results/predictor.npz").exists()


def test_a_damaged_file_makes_its_stage_run_again(finished_study):
    (finished_study / "results/predictor.npz").write_bytes(b"cut short")
    assert work_done(finished_study) == {"Training"}


def test_an_interrupted_run_goes_on_from_its_finished_stages(new_study):
    def interrupt(label, *_):
        if label == "Schedule combinations":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hybrid.run(new_study, progress=interrupt)
    assert not (new_study / "results").exists()
    assert work_done(new_study, hybrid.calibrate) == set()


def test_two_commands_cannot_work_on_one_study(finished_study):
    with Store(finished_study).locked(), pytest.raises(hybrid.InputError, match="another command"):
        hybrid.run(finished_study)


def test_results_of_a_newer_release_are_not_overwritten(finished_study):
    (finished_study / "results/stages/manifest.json").write_text('{"format": 99}')
    with pytest.raises(hybrid.InputError, match="newer release"):
        hybrid.run(finished_study)


def test_the_summary_has_the_documented_keys(outcome):
    summary = json.loads((outcome.report.parent / "summary.json").read_text())
    assert (summary["format"], summary["calibration"]["simulations"]) == (1, outcome.calibration.simulations)
    assert set(summary["calibration"]["parameters"]["infiltration"]) >= {"value", "low", "high"}
    for phase, resolution in [("before", "hourly"), ("after", "hourly"), ("held_out", "hourly")]:
        assert set(summary["calibration"]["meters"]["gas"][phase][resolution]) == {"nmbe", "cv_rmse", "n", "passes"}
    assert set(summary["augmentation"]["runs"][0]) >= {"lighting", "equipment", "hvac", "electricity_kwh", "hvac_kwh"}
    assert set(summary["scenarios"]["Full use"]) >= {"totals", "change", "interval"}
    assert set(summary["seconds"]) >= {"calibrate", "augment", "train"}


def test_a_result_that_was_edited_is_kept_when_it_is_replaced(finished_study):
    (finished_study / "results/usual.csv").write_text("with my own column")
    hybrid.run(finished_study)
    assert (finished_study / "results/usual-edited-1.csv").read_text() == "with my own column"
    assert (finished_study / "results/usual.csv").read_text().startswith("timestamp")
