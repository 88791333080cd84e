import datetime as dt

import numpy as np
import pandas as pd
import pytest

import hybrid
from hybrid.augmentation.typical_day import typical_working_day
from hybrid.inputs.calendar import Calendar, hours_of


@pytest.fixture(scope="module", params=["example", "doe:medium_office"])
def runs(request, outcome, tmp_path_factory):
    if request.param == "example":
        return outcome.augmentation.runs
    meters = outcome.study.folder / "calibration/simulated_meters.csv"
    study = tmp_path_factory.mktemp("office")
    hybrid.init(study, model=request.param, weather="tmy3:Chicago", meters=meters, timezone="America/Chicago")
    with (study / "study.toml").open("a") as file:
        file.write("[period]\nstart = 2018-05-01\nend = 2018-06-27\n[calibration]\nsimulations = 2\n")
    settings = study / "study.toml"
    settings.write_text(settings.read_text().replace("[0.3, 0.6, 0.9]", "[0.3, 0.9]"))  # Its runs are slow.
    return hybrid.augment(study).runs


@pytest.mark.engine
def test_every_combination_has_a_result_of_its_own(runs):
    assert runs["electricity_kwh"].round().nunique() == runs["hvac_kwh"].round(1).nunique() == len(runs)
    assert len(runs) == runs["hvac"].nunique() ** 3


@pytest.mark.parametrize("driver", ["lighting", "equipment", "hvac"])
@pytest.mark.engine
def test_each_driver_raises_its_own_end_use(runs, driver):
    others = [name for name in ("lighting", "equipment", "hvac") if name != driver]
    by_level = runs.pivot(index=others, columns=driver, values=f"{driver}_kwh")
    assert (np.diff(by_level) > 0).all()


@pytest.mark.engine
def test_a_level_is_the_typical_working_days_peak_share(outcome):
    run = outcome.augmentation.dataset.query(
        "run == 'lighting 0.6 equipment 0.3 hvac 0.9' and day_type == 'Working day'"
    )
    peaks = run.groupby("hour")[["lighting_kwh", "equipment_kwh", "hvac_in_use"]].mean().max()
    assert (peaks / [14.4, 20.8, 1]).tolist() == pytest.approx([0.6, 0.3, 0.9], rel=0.02)


@pytest.mark.engine
def test_the_dataset_holds_real_and_simulated_hours(outcome):
    dataset = pd.read_parquet(outcome.report.parent / "dataset.parquet")
    assert dataset["source"].value_counts().to_dict() == {"simulated": 28 * 63 * 24, "real": 63 * 24 - 30}
    assert dataset["readings_simulated"].all()


@pytest.mark.parametrize("seed", range(5))
def test_closures_do_not_pull_the_typical_day_down(seed):
    rng = np.random.default_rng(seed)
    hours = hours_of(dt.date(2018, 1, 1), dt.date(2018, 12, 31), dt.UTC)
    days = Calendar("UTC").describe(hours)
    attendance = np.repeat(rng.normal(1, 0.08, 365) * (rng.random(365) > 0.2), 24)
    day = typical_working_day(0.1 + 0.5 * days["hour"].between(8, 17) * attendance, days)
    assert day[[3, 12]].tolist() == pytest.approx([0.1, 0.6], abs=0.01)


@pytest.mark.engine
def test_quick_runs_predict_the_combinations_and_say_so(finished_study, outcome):
    quick = hybrid.run(finished_study, quick=True)
    assert quick.augmentation.dataset.query("source == 'simulated'")["run"].nunique() == 5
    predicted, simulated = (each.augmentation.runs["electricity_kwh"] for each in (quick, outcome))
    assert predicted.tolist() == pytest.approx(simulated.tolist(), rel=0.03)
    assert quick.summary()["augmentation"]["predicted"]
    assert "predicted, not simulated" in quick.report.read_text("utf-8")
    assert hybrid.predict(finished_study, progress=lambda *_: pytest.fail("work was redone")).equals(quick.usual)
