"""The training stage: tune, validate on what was left out, then fit to everything."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

import numpy as np
import pandas as pd

from hybrid.augmentation.dataset import CALIBRATED_RUN, METERED_RUN, REAL
from hybrid.drivers import DRIVERS, rest_of_electricity
from hybrid.events import Progress, silent
from hybrid.held_out import HELD_OUT, TUNING
from hybrid.metrics import Errors, errors
from hybrid.study import TrainingSettings
from hybrid.surrogate.features import LEVEL_GROUPS, features
from hybrid.surrogate.predictor import HISTORY, PARTS, STATES, Predictor, knot_weights, plant_states
from hybrid.surrogate.svr import Svr
from hybrid.surrogate.tuning import Learner, Search

TARGETS = ("electricity", "hvac", "gas")
RATIO_PRIOR_HOURS = 12
"""A ratio starts at 1 with the weight of this many average hours, so unseen weather keeps the model's value."""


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


def train(dataset: pd.DataFrame, settings: TrainingSettings, progress: Progress = silent) -> Training:
    real = dataset["source"] == REAL
    left_out, tuning_runs = _split_runs(dataset["run"][~real].unique().tolist(), settings.seed)
    held_out, unseen = dataset["fold"] == HELD_OUT, dataset["run"].isin(left_out)
    steps, total = count(1), 2 * (2 * len(PARTS) + 1)
    progress("Training", 0, total)
    trainer = _Trainer(dataset, settings, tuning_runs, lambda: progress("Training", next(steps), total))
    trial = trainer.fit(~held_out & ~unseen)

    rows, x = dataset[held_out], trainer.x[held_out]
    simulated = rows["run"].isin([*left_out, CALIBRATED_RUN])
    response = trial.energy(rows[simulated], x[simulated], corrected=False)
    # A bill spread over its hours is no hourly reading, so it validates nothing.
    metered = rows["run"] == METERED_RUN
    predicted = trial.energy(rows[metered], x[metered])
    validation = {
        "combinations": _errors(dataset[held_out & unseen], response),
        "readings": _errors(rows[metered], predicted),
    }
    if HISTORY in trial.models:
        alone = trial.models[HISTORY].predict(x.loc[predicted.index].to_numpy())
        validation["history_only"] = _errors(rows, pd.DataFrame({"electricity_kwh": alone}, predicted.index))
    response_error = _response_error(rows[simulated], response)
    return Training(trainer.fit(pd.Series(True, dataset.index)), validation, left_out, response_error, trainer.searches)


def _split_runs(runs: list[str], seed: int) -> tuple[list[str], list[str]]:
    """Combinations to validate on, and others to tune on.

    The lowest and the highest combination tune, which rewards settings that extrapolate.
    """
    lowest, *middle, highest = (run for run in runs if run != CALIBRATED_RUN)
    shuffled = np.random.default_rng(seed).permutation(middle).tolist()
    size = max(1, len(runs) // 6)
    return sorted(shuffled[:size]), [lowest, highest, *shuffled[size : 2 * size - 1]]


@dataclass
class _Trainer:
    """Fits predictors to parts of a dataset. The first fit tunes; later ones reuse its settings."""

    dataset: pd.DataFrame
    settings: TrainingSettings
    tuning_runs: list[str]
    step_done: Callable[[], None]
    searches: dict[str, Search] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.real = self.dataset["source"] == REAL
        runs = self.dataset[~self.real].groupby("run", sort=False)
        simulated = pd.concat([features(run) for _, run in runs])
        # The readings have gaps. The calibrated run has the same drivers for every hour.
        calibrated = runs.get_group(CALIBRATED_RUN)
        same_hour = pd.Series(calibrated.index, calibrated["timestamp"])[self.dataset["timestamp"][self.real]]
        self.x = pd.concat([simulated.loc[same_hour].set_axis(self.dataset.index[self.real]), simulated]).sort_index()

    def fit(self, rows: pd.Series) -> Predictor:
        data, real = self.dataset, self.real & rows
        ranges = {name: [data[name].min(), data[name].max()] for name in DRIVERS.values()}
        predictor = Predictor({}, {}, ranges)
        rest = rest_of_electricity(data)
        targets = {"hvac": data["hvac_kwh"], "other": rest - data["hvac_kwh"], "gas": data["gas_kwh"]}
        for part in PARTS:
            self._fit_response(predictor, part, targets[part][rows & ~self.real])
            self.step_done()
        for part in PARTS:
            metered = targets[part][real]
            if part == "other":
                hvac = data["hvac_kwh"][real].fillna(predictor.part("hvac", self.x[real], corrected=True))
                metered = (rest[real] - hvac).mask(data["filled"][real])
            self._fit_gap(predictor, part, metered.dropna())
            self.step_done()
        if len(electricity := data["electricity_kwh"][real & (data["run"] == METERED_RUN)].dropna()):
            predictor.models[HISTORY] = self._learn(HISTORY, Learner(settings=self.settings, trend=False), electricity)
        self.step_done()
        return predictor

    def _fit_response(self, predictor: Predictor, part: str, y: pd.Series) -> None:
        learner = Learner(settings=self.settings, trend=True)
        states = plant_states(self.x.loc[y.index])
        fitted = {
            state: self._learn(f"{part}.{state}.response", learner, y[rows])
            for state, rows in states.items()
            if rows.any()
        }
        for state in STATES:
            # A plant that never stops, or never runs, borrows the other state's model.
            predictor.models[f"{part}.{state}.response"] = fitted.get(state, next(iter(fitted.values())))

    def _fit_gap(self, predictor: Predictor, part: str, y: pd.Series) -> None:
        """The ratio carries a scenario's effect over to the meters. The gap is blind to the drivers' levels,
        since a building's history cannot say how it would change with them."""
        if y.empty:
            return
        learner = Learner(settings=self.settings, trend=False, ignored=LEVEL_GROUPS)
        x = self.x.loc[y.index]
        modelled = predictor.part(part, x, corrected=False)
        prior = RATIO_PRIOR_HOURS * max(y.mean(), modelled.mean(), 1e-9)
        # A ratio to next to nothing is noise; what the limit cuts off is left to the gap.
        limit = 2 * max(1, (y.sum() + prior) / (modelled.sum() + prior))
        for state in STATES:
            rows = plant_states(x)[state]
            rows |= not rows.any()
            weights = knot_weights(x[rows])
            ratios = ((y[rows].to_numpy() @ weights + prior) / (modelled[rows].to_numpy() @ weights + prior)).clip(
                0, limit
            )
            key = f"{part}.{state}"
            predictor.ratios[key] = ratios.tolist()
            predictor.models[f"{key}.gap"] = self._learn(
                f"{key}.gap", learner, y[rows] - modelled[rows] * (weights @ ratios)
            )

    def _learn(self, key: str, learner: Learner, y: pd.Series) -> Svr:
        x, data = self.x.loc[y.index], self.dataset.loc[y.index, ["source", "run", "fold"]]
        if key not in self.searches:
            week, run, real = data["fold"] == TUNING, data["run"].isin(self.tuning_runs), data["source"] == REAL
            self.searches[key] = learner.search(x, y, fitting=~week & ~run, tuning=week & (run | real))
        return learner.fit(x, y, self.searches[key].position)


def _errors(true: pd.DataFrame, predicted: pd.DataFrame) -> dict[str, Errors]:
    columns = (f"{target}_kwh" for target in TARGETS)
    found = {name.removesuffix("_kwh"): errors(true[name], predicted[name]) for name in columns if name in predicted}
    return {target: each for target, each in found.items() if each}


def _response_error(true: pd.DataFrame, predicted: pd.DataFrame) -> float:
    """The error in each day's change from the calibrated run, relative to the size of those changes."""

    def change(energy: pd.DataFrame) -> pd.DataFrame:
        rest = rest_of_electricity(energy)
        table = rest.groupby([true["timestamp"].dt.floor("D"), true["run"]]).sum().unstack()
        return table.sub(table.pop(CALIBRATED_RUN), axis=0)

    simulated = change(true)
    size = simulated.abs().sum(axis=None)
    return float((change(predicted) - simulated).abs().sum(axis=None) / size) if size else 0.0
