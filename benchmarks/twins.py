"""What the benchmarks on simulated twins share: a study's answers against the true ones."""

from pathlib import Path

import numpy as np
import pandas as pd

import hybrid
from hybrid.core.metrics import errors
from hybrid.inputs.meters.readings import write_hourly
from hybrid.inputs.references import Location
from hybrid.results.outcome import Outcome
from hybrid.study.drivers import replaced
from hybrid.study.settings import TrainingSettings
from hybrid.surrogate.features import features
from hybrid.surrogate.tuning import Learner, total

START = "2018-08-22"
"""A study sees the readings before this day."""


def study_of(folder: Path, usual: pd.DataFrame, model: Location, weather: str, zone: str) -> Path:
    """The study that is there, or a new one whose readings are these true hours with 1% noise."""
    if not folder.exists():
        history = usual[usual.index < START]
        noise = pd.DataFrame(np.random.default_rng(1).normal(1, 0.01, history.shape), history.index, history.columns)
        folder.parent.mkdir(parents=True, exist_ok=True)
        write_hourly(history * noise.assign(hvac_in_use=1), meters := folder.with_suffix(".csv"))
        label_simulated(hybrid.init(folder, model=model, weather=weather, meters=meters, timezone=zone))
    return folder


def label_simulated(study: Path) -> None:
    text = (study / "study.toml").read_text(encoding="utf-8")
    (study / "study.toml").write_text(text.replace("[[meters]]", "[[meters]]\nsimulated = true"), encoding="utf-8")


def merged_svr(dataset: pd.DataFrame) -> list:
    """The published recipe: one tuned SVR for electricity, on the real and the simulated rows together."""
    x = pd.concat([features(run) for _, run in dataset.groupby("run", sort=False)])
    rows = dataset["electricity_kwh"].notna()
    x, y, tuning = x[rows], dataset["electricity_kwh"][rows], dataset["fold"][rows] == 1
    learner = Learner(settings=TrainingSettings(), trend=False)
    return learner.fit(x, y, learner.search(x, y, ~tuning, tuning))


def compare(
    outcome: Outcome, cases: dict[str, tuple[pd.DataFrame, pd.DataFrame]], usual: tuple[pd.DataFrame, pd.DataFrame]
) -> None:
    """`cases` has each scenario's drivers and true energy, and `usual` the same without any scenario."""
    study, calibration = outcome.study.folder, outcome.calibration
    merged = None if outcome.augmentation.quick else merged_svr(outcome.augmentation.dataset)
    baseline = hybrid.predict(study, drivers=usual[0])["electricity_kwh"]
    rows = {}
    for name, (drivers, truth) in cases.items():
        predicted, true = hybrid.predict(study, drivers=drivers, interval=True), truth["electricity_kwh"]
        hours = replaced(calibration.operation, drivers).join(calibration.conditions)
        both = (true - usual[1]["electricity_kwh"]).dropna()
        rows[name] = {
            "MRE": errors(true, predicted["electricity_kwh"]).mre,
            "predictor alone": errors(true, outcome.training.predictor.predict(hours)["electricity_kwh"]).mre,
            "history": errors(true, outcome.training.predictor.predict_from_history(hours)).mre,
            "merged": errors(true, pd.Series(total(merged, features(hours).to_numpy()), hours.index)).mre
            if merged
            else np.nan,
            "HVAC CV": errors(truth["hvac_kwh"], predicted["hvac_kwh"]).cv_rmse,
            "gas CV": errors(truth["gas_kwh"], predicted["gas_kwh"]).cv_rmse,
            "true change": both.sum(),
            "change off %": 100 * ((predicted["electricity_kwh"] - baseline)[both.index].sum() / both.sum() - 1),
            **{
                f"{fuel} cover": 100
                * truth[f"{fuel}_kwh"].between(predicted[f"{fuel}_low"], predicted[f"{fuel}_high"]).mean()
                for fuel in ("electricity", "gas")
            },
        }
    print(f"Seconds: {outcome.seconds}", pd.DataFrame(rows).T.round(2).to_string(), sep="\n", flush=True)
