"""Scenario errors on a simulated twin, whose true answers are known.

    python benchmarks/twin_office.py DATA_FOLDER STUDY_FOLDER

DATA_FOLDER has history.csv and, for each scenario, NAME_drivers.csv and NAME_truth.csv, made from a
building that differs from doe:medium_office. The study sees history.csv alone.
"""

import sys
from pathlib import Path

import hybrid
from hybrid.drivers import replaced
from hybrid.metrics import errors

ZONE = "America/Chicago"


def main(data: Path, study: Path) -> None:
    if not study.exists():
        hybrid.init(
            study, model="doe:medium_office", weather="tmy3:Chicago", meters=data / "history.csv", timezone=ZONE
        )
        text = (study / "study.toml").read_text(encoding="utf-8")
        (study / "study.toml").write_text(text.replace("[[meters]]", "[[meters]]\nsimulated = true"), encoding="utf-8")
    outcome = hybrid.run(study)
    runs = outcome.augmentation.runs
    print(f"Seconds: {outcome.seconds}. Different results: {runs['electricity_kwh'].nunique()} of {len(runs)}.")
    print("| Scenario | Electricity MRE | History-only MRE | HVAC CV(RMSE) | Gas CV(RMSE) |")
    for path in sorted(data.glob("*_drivers.csv")):
        name = path.name.removesuffix("_drivers.csv")
        truth = hybrid.meters(data / f"{name}_truth.csv", timezone=ZONE).readings().hourly
        predicted = hybrid.predict(study, drivers=path)
        hours = replaced(outcome.calibration.operation, predicted).join(outcome.calibration.conditions)
        alone = errors(truth["electricity_kwh"], outcome.training.predictor.predict_from_history(hours))
        electricity, hvac, gas = (errors(truth[column], predicted[column]) for column in truth)
        print(f"| {name} | {electricity.mre:.2f}% | {alone.mre:.2f}% | {hvac.cv_rmse:.1f}% | {gas.cv_rmse:.1f}% |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
