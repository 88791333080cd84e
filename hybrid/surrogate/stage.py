"""The training stage: tune, validate on what was left out, then fit to all but what the study holds out."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from hybrid.augmentation.dataset import CALIBRATED_RUN, METERED_RUN, REAL, WARMED, without_bills_from
from hybrid.augmentation.quick import PREFIX as QUICK
from hybrid.core.columns import fuels_in
from hybrid.core.fuels import FUELS, THERMAL_FUELS
from hybrid.core.metrics import Errors, errors
from hybrid.core.progress import Progress, silent
from hybrid.study.held_out import HELD_OUT
from hybrid.study.settings import TrainingSettings
from hybrid.surrogate.bands import Band, measure_band, modelled_part
from hybrid.surrogate.predictor import HISTORY, Predictor, learnt_uses
from hybrid.surrogate.trainer import Trainer
from hybrid.surrogate.tuning import SwarmSearch, total


@dataclass(frozen=True)
class Training:
    predictor: Predictor
    validation: dict[str, dict[str, Errors]]
    """By target, on the held-out weeks: of the left-out `combinations`, of the `readings`, and of the
    `history_only` SVR on the readings."""
    left_out: list[str]
    searches: dict[str, SwarmSearch]
    bands: dict[str, Band]
    """By the name of each fuel that has hourly readings."""
    daily_surrogate_errors: dict[str, float]
    """By each fuel's column: on the left-out combinations, the relative error of a day's change. That of electricity
    is without lighting and equipment, which are known."""
    hourly_surrogate_errors: dict[str, float]
    """The same for single hours."""

    @staticmethod
    def migrated(stored: dict[str, Any]) -> dict[str, Any]:
        """A stored record with today's fields. Release 0.3.0 had a field for each of its two fuels' daily errors."""
        if "response_error" not in stored:
            return stored
        hourly = stored["hourly_response_errors"]
        daily = dict(zip(hourly, (stored["response_error"], stored["gas_response_error"]), strict=True))
        return stored | {"daily_surrogate_errors": daily, "hourly_surrogate_errors": hourly}


def train(
    dataset: pd.DataFrame,
    settings: TrainingSettings,
    progress: Progress = silent,
    recovered: Sequence[str] = (),
    *,
    held_out_from: dt.date | None = None,
    bills: pd.DataFrame | None = None,
) -> Training:
    """`recovered` are the columns of loads that calibration took from the main meter.

    Nothing is fitted to readings from `held_out_from` on, or to those of the study's `bills` that reach that day.
    """
    if held_out_from and bills is not None:
        dataset = without_bills_from(dataset, bills, held_out_from)
    # The fits run side by side, each on one core. So results are also the same on any number of cores.
    with threadpool_limits(1):
        return _train(dataset, settings, progress, recovered, refit=held_out_from is None)


def _train(
    dataset: pd.DataFrame, settings: TrainingSettings, progress: Progress, recovered: Sequence[str], *, refit: bool
) -> Training:
    """With `refit`, the predictor that has been validated is then fitted to the held-out readings too."""
    real = dataset["source"] == REAL
    fuels = {column: FUELS[column].name for column in fuels_in(dataset)}
    left_out, tuning_runs = _split_runs(dataset["run"][~real].unique().tolist(), settings.seed)
    held_out, unseen = dataset["fold"] == HELD_OUT, dataset["run"].isin(left_out)
    steps, count_of_steps = count(1), 4 * len(learnt_uses(dataset)) + 2 + refit
    progress("Training", 0, count_of_steps)
    trainer = Trainer(
        dataset, settings, tuning_runs, lambda: progress("Training", next(steps), count_of_steps), recovered
    )
    rows, x = dataset[held_out], trainer.x[held_out]
    simulated = rows["run"].isin([*left_out, CALIBRATED_RUN])
    learnt = trainer.surrogates(~held_out & ~unseen).energy(rows[simulated], x[simulated], corrected=False)
    daily, hourly = (
        {column: _surrogate_error(rows[simulated], learnt, name, step) for column, name in fuels.items()}
        for step in "Dh"
    )

    # A scenario has the weather of the runs, so readings are predicted after all runs have been seen.
    everything = pd.Series(True, dataset.index)
    surrogates = trainer.with_hourly_residual(trainer.surrogates(everything))
    predictor = trainer.corrected(surrogates, ~held_out)
    # A bill spread over its hours is no hourly reading, so it validates nothing.
    metered = rows[rows["run"] == METERED_RUN]
    near, far = (each.predict(trainer.usual) for each in (predictor, replace(predictor, local_residual={})))
    validation = {
        "combinations": _errors(dataset[held_out & unseen], learnt),
        "readings": _errors(metered, near.loc[metered["timestamp"]].set_axis(metered.index)),
    }
    if HISTORY in predictor.models:
        alone = total(predictor.models[HISTORY], x.loc[metered.index].to_numpy())
        validation["history_only"] = _errors(metered, pd.DataFrame({"electricity_kwh": alone}, metered.index))
    true = metered[~metered["filled"]].set_index("timestamp").reindex(near.index)
    bands = {name: band for name in fuels.values() if (band := measure_band(true, near, far, name))}

    if refit:
        predictor = trainer.corrected(surrogates, everything)
    return Training(predictor, validation, left_out, dict(sorted(trainer.searches.items())), bands, daily, hourly)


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
    columns = ("electricity_kwh", "hvac_kwh", *THERMAL_FUELS)
    found = {name.removesuffix("_kwh"): errors(true[name], predicted[name]) for name in columns if name in predicted}
    return {target: each for target, each in found.items() if each}


def _surrogate_error(true: pd.DataFrame, predicted: pd.DataFrame, target: str, step: str) -> float:
    """The error in each day's or hour's change from the calibrated run, relative to the size of those changes."""

    def change(energy: pd.DataFrame) -> pd.DataFrame:
        table = modelled_part(energy, target).groupby([true["timestamp"].dt.floor(step), true["run"]]).sum().unstack()
        return table.sub(table.pop(CALIBRATED_RUN), axis=0)

    simulated = change(true)
    size = simulated.abs().sum(axis=None)
    return float((change(predicted) - simulated).abs().sum(axis=None) / size) if size else 0.0
