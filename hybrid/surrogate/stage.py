"""The training stage: tune, validate on what was left out, then fit to everything."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np
import pandas as pd

from hybrid.augmentation.dataset import CALIBRATED_RUN, METERED_RUN, REAL, WARMED
from hybrid.augmentation.quick import PREFIX as QUICK
from hybrid.events import Progress, silent
from hybrid.held_out import HELD_OUT
from hybrid.metrics import Errors, errors
from hybrid.study import TrainingSettings
from hybrid.surrogate.bands import BANDED, Band, measure_band, modelled_part
from hybrid.surrogate.predictor import HISTORY, PARTS, Predictor
from hybrid.surrogate.trainer import Trainer
from hybrid.surrogate.tuning import Search, total

TARGETS = ("electricity", "hvac", "gas")


@dataclass(frozen=True)
class Training:
    predictor: Predictor
    validation: dict[str, dict[str, Errors]]
    """By target, on the held-out weeks: of the left-out `combinations`, of the `readings`, and of the
    `history_only` SVR on the readings."""
    left_out: list[str]
    response_error: float
    """On the left-out combinations, the relative error of the change in electricity that is not known exactly."""
    searches: dict[str, Search]
    gas_response_error: float = 0
    bands: dict[str, Band] = field(default_factory=dict)


def train(
    dataset: pd.DataFrame, settings: TrainingSettings, progress: Progress = silent, recovered: Sequence[str] = ()
) -> Training:
    """`recovered` are the columns of loads that calibration took from the main meter."""
    real = dataset["source"] == REAL
    left_out, tuning_runs = _split_runs(dataset["run"][~real].unique().tolist(), settings.seed)
    held_out, unseen = dataset["fold"] == HELD_OUT, dataset["run"].isin(left_out)
    steps, count_of_steps = count(1), 2 * len(PARTS) + 3
    progress("Training", 0, count_of_steps)
    trainer = Trainer(
        dataset, settings, tuning_runs, lambda: progress("Training", next(steps), count_of_steps), recovered
    )
    trial = trainer.corrected(trainer.responses(~held_out & ~unseen), ~held_out)

    rows, x = dataset[held_out], trainer.x[held_out]
    simulated = rows["run"].isin([*left_out, CALIBRATED_RUN])
    response = trial.energy(rows[simulated], x[simulated], corrected=False)
    # A bill spread over its hours is no hourly reading, so it validates nothing.
    metered = rows["run"] == METERED_RUN
    usual = trial.predict(trainer.usual)
    predicted = usual.loc[rows["timestamp"][metered]].set_axis(rows.index[metered])
    validation = {
        "combinations": _errors(dataset[held_out & unseen], response),
        "readings": _errors(rows[metered], predicted),
    }
    if history := trainer.history(~held_out):
        alone = total(history[HISTORY], x.loc[predicted.index].to_numpy())
        validation["history_only"] = _errors(rows, pd.DataFrame({"electricity_kwh": alone}, predicted.index))
    electricity, gas = (_response_error(rows[simulated], response, target) for target in BANDED)

    everything = pd.Series(True, dataset.index)
    responses = trainer.responses(everything)
    # Scenarios have the weather of the runs. So the bands are of a predictor that has seen all but the readings.
    bands = _bands(trainer.corrected(responses, ~held_out), trainer.usual, rows[metered].set_index("timestamp"))
    predictor = trainer.corrected(responses, everything)
    predictor.models.update(trainer.history(everything))
    return Training(predictor, validation, left_out, electricity, trainer.searches, gas, bands)


def _bands(predictor: Predictor, usual: pd.DataFrame, held_out: pd.DataFrame) -> dict[str, Band]:
    near, far = (each.predict(usual) for each in (predictor, replace(predictor, drift={})))
    true = held_out[~held_out["filled"]].reindex(usual.index)
    return {target: band for target in BANDED if (band := measure_band(true[f"{target}_kwh"], near, far, target))}


def _split_runs(runs: list[str], seed: int) -> tuple[list[str], list[str]]:
    """Combinations to validate on, and others to tune on.

    The lowest and the highest combination tune, which rewards settings that extrapolate. Quick runs are too few to
    spare any for tuning, and each has all levels.
    """
    runs = [run for run in runs if not run.startswith(WARMED)]
    if quick := [run for run in runs if run.startswith(QUICK)]:
        return quick[-1:], []
    lowest, *middle, highest = (run for run in runs if run != CALIBRATED_RUN)
    shuffled = np.random.default_rng(seed).permutation(middle).tolist()
    size = max(1, len(runs) // 6)
    return sorted(shuffled[:size]), [lowest, highest, *shuffled[size : 2 * size - 1]]


def _errors(true: pd.DataFrame, predicted: pd.DataFrame) -> dict[str, Errors]:
    columns = (f"{target}_kwh" for target in TARGETS)
    found = {name.removesuffix("_kwh"): errors(true[name], predicted[name]) for name in columns if name in predicted}
    return {target: each for target, each in found.items() if each}


def _response_error(true: pd.DataFrame, predicted: pd.DataFrame, target: str) -> float:
    """The error in each day's change from the calibrated run, relative to the size of those changes."""

    def change(energy: pd.DataFrame) -> pd.DataFrame:
        table = modelled_part(energy, target).groupby([true["timestamp"].dt.floor("D"), true["run"]]).sum().unstack()
        return table.sub(table.pop(CALIBRATED_RUN), axis=0)

    simulated = change(true)
    size = simulated.abs().sum(axis=None)
    return float((change(predicted) - simulated).abs().sum(axis=None) / size) if size else 0.0
