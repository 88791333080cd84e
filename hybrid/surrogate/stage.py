"""The training stage: tune, validate on what was left out, then fit to everything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from operator import itemgetter

import numpy as np
import pandas as pd

from hybrid.augmentation.dataset import CALIBRATED_RUN, METERED_RUN, REAL, WARMED
from hybrid.augmentation.quick import PREFIX as QUICK
from hybrid.drivers import DRIVERS, rest_of_electricity
from hybrid.events import Progress, silent
from hybrid.held_out import HELD_OUT, TUNING
from hybrid.metrics import Errors, errors
from hybrid.study import TrainingSettings
from hybrid.surrogate.bands import Band, measure_band
from hybrid.surrogate.drift import fit_drift
from hybrid.surrogate.features import LEVEL_GROUPS, features
from hybrid.surrogate.predictor import HISTORY, PARTS, STATES, Predictor, knot_weights, parts_of, plant_states
from hybrid.surrogate.svr import Svr
from hybrid.surrogate.trees import Trees
from hybrid.surrogate.tuning import Learner, Search, total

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
    gas_response_error: float = 0
    bands: dict[str, Band] = field(default_factory=dict)


def train(
    dataset: pd.DataFrame, settings: TrainingSettings, progress: Progress = silent, recovered: Sequence[str] = ()
) -> Training:
    """`recovered` are the columns of loads that calibration took from the main meter."""
    real = dataset["source"] == REAL
    left_out, tuning_runs = _split_runs(dataset["run"][~real].unique().tolist(), settings.seed)
    held_out, unseen = dataset["fold"] == HELD_OUT, dataset["run"].isin(left_out)
    steps, count_of_steps = count(1), 2 * (2 * len(PARTS) + 1)
    progress("Training", 0, count_of_steps)
    trainer = _Trainer(
        dataset, settings, tuning_runs, lambda: progress("Training", next(steps), count_of_steps), recovered
    )
    trial = trainer.fit(~held_out & ~unseen)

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
    if HISTORY in trial.models:
        alone = total(trial.models[HISTORY], x.loc[predicted.index].to_numpy())
        validation["history_only"] = _errors(rows, pd.DataFrame({"electricity_kwh": alone}, predicted.index))
    electricity, gas = (
        _response_error(rows[simulated], response, part) for part in (rest_of_electricity, itemgetter("gas_kwh"))
    )
    bands = _bands(trial, trainer.usual, rows[metered].set_index("timestamp"))
    return Training(
        trainer.fit(pd.Series(True, dataset.index)), validation, left_out, electricity, trainer.searches, gas, bands
    )


def _bands(trial: Predictor, usual: pd.DataFrame, held_out: pd.DataFrame) -> dict[str, Band]:
    near, far = (each.predict(usual) for each in (trial, replace(trial, drift={})))
    true = held_out[~held_out["filled"]].reindex(usual.index)
    bands = {}
    for target, kwh in {"electricity": rest_of_electricity(far), "gas": far["gas_kwh"]}.items():
        with_drift, without = (true[f"{target}_kwh"] - each[f"{target}_kwh"] for each in (near, far))
        bands[target] = measure_band(kwh, with_drift, without, usual["hvac_in_use"] > 0)
    return {target: band for target, band in bands.items() if band}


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


@dataclass
class _Trainer:
    """Fits predictors to parts of a dataset. The first fit tunes; later ones reuse its settings."""

    dataset: pd.DataFrame
    settings: TrainingSettings
    tuning_runs: list[str]
    step_done: Callable[[], None]
    recovered: Sequence[str] = ()
    searches: dict[str, Search] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.real = self.dataset["source"] == REAL
        runs = self.dataset[~self.real].groupby("run", sort=False)
        simulated = pd.concat([features(run) for _, run in runs])
        # The readings have gaps. The calibrated run has the same drivers for every hour.
        calibrated = runs.get_group(CALIBRATED_RUN)
        self.usual = calibrated.set_index("timestamp")
        same_hour = pd.Series(calibrated.index, calibrated["timestamp"])[self.dataset["timestamp"][self.real]]
        self.x = pd.concat([simulated.loc[same_hour].set_axis(self.dataset.index[self.real]), simulated]).sort_index()

    def fit(self, rows: pd.Series) -> Predictor:
        data, real = self.dataset, self.real & rows
        ranges = {name: [data[name].min(), data[name].max()] for name in data.filter([*DRIVERS.values(), "warming_k"])}
        predictor = Predictor({}, {}, ranges)
        rest, targets = rest_of_electricity(data), parts_of(data)
        for part in PARTS:
            self._fit_response(predictor, part, targets[part][rows & ~self.real])
            self.step_done()
        # The remainder comes last, as it takes up what is left of HVAC where that is not metered.
        for part in ("hvac", "gas", "other"):
            metered = targets[part][real]
            if part == "other":
                modelled = predictor.predict(self.usual)["hvac_kwh"][data["timestamp"][real]]
                hvac = data["hvac_kwh"][real].fillna(modelled.set_axis(metered.index))
                metered = (rest[real] - hvac).mask(data["filled"][real])
            self._fit_gap(predictor, part, metered.dropna())
            self._fit_drift(predictor, part, metered[data["run"][real] == METERED_RUN].dropna())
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

    def _fit_drift(self, predictor: Predictor, part: str, y: pd.Series) -> None:
        if y.empty:
            return
        usual, x = self.usual, features(self.usual)
        modelled = predictor.part(part, x, corrected=True)
        loads = usual[list(self.recovered) if part == "other" else []].sum(axis=1)
        seasonal = loads - loads.groupby([usual["day_type"], usual["hour"]]).transform("mean")
        errors = y.set_axis(self.dataset["timestamp"][y.index]).reindex(usual.index) - modelled
        seen = x.filter(regex=r"^(temperature|sun\.now|time)").assign(expected=modelled + loads)
        drift = fit_drift(errors, usual["day_type"], seen.to_numpy(), seasonal.to_numpy())
        predictor.drift[part] = pd.Series(drift, usual.index)

    def _learn(self, key: str, learner: Learner, y: pd.Series) -> list[Svr | Trees]:
        x, data = self.x.loc[y.index], self.dataset.loc[y.index, ["source", "run", "fold"]]
        if key not in self.searches:
            week, run, real = data["fold"] == TUNING, data["run"].isin(self.tuning_runs), data["source"] == REAL
            self.searches[key] = learner.search(
                x, y, fitting=~week & ~run, tuning=week & (run | real | (not self.tuning_runs))
            )
        return learner.fit(x, y, self.searches[key])


def _errors(true: pd.DataFrame, predicted: pd.DataFrame) -> dict[str, Errors]:
    columns = (f"{target}_kwh" for target in TARGETS)
    found = {name.removesuffix("_kwh"): errors(true[name], predicted[name]) for name in columns if name in predicted}
    return {target: each for target, each in found.items() if each}


def _response_error(true: pd.DataFrame, predicted: pd.DataFrame, part: Callable[[pd.DataFrame], pd.Series]) -> float:
    """The error in each day's change from the calibrated run, relative to the size of those changes."""

    def change(energy: pd.DataFrame) -> pd.DataFrame:
        table = part(energy).groupby([true["timestamp"].dt.floor("D"), true["run"]]).sum().unstack()
        return table.sub(table.pop(CALIBRATED_RUN), axis=0)

    simulated = change(true)
    size = simulated.abs().sum(axis=None)
    return float((change(predicted) - simulated).abs().sum(axis=None) / size) if size else 0.0
