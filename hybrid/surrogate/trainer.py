"""A predictor from some rows of the dataset: first its surrogates, then what brings them to the meters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed

from hybrid.augmentation.dataset import CALIBRATED_RUN, METERED_RUN, REAL, WARMED
from hybrid.study.drivers import DRIVERS, rest_of_electricity
from hybrid.study.held_out import TUNING
from hybrid.study.settings import TrainingSettings
from hybrid.surrogate.features import LEVEL_GROUPS, features
from hybrid.surrogate.hourly_residual import fit_hourly_residual, hourly_residual_of
from hybrid.surrogate.local_residual import fit_local_residual
from hybrid.surrogate.predictor import (
    BIAS_MODEL,
    HISTORY,
    STATES,
    SURROGATE,
    Predictor,
    knot_weights,
    learnt_uses,
    plant_states,
)
from hybrid.surrogate.svr import Svr
from hybrid.surrogate.trees import Trees
from hybrid.surrogate.tuning import Learner, SwarmSearch

MOST_THREADS = 4
"""Each holds a few hundred megabytes."""
RATIO_PRIOR_HOURS = 12
"""A ratio starts at 1 with the weight of this many average hours, so unseen weather keeps the model's value."""


@dataclass
class Trainer:
    """Fits predictors to parts of a dataset. The first fit tunes; later ones reuse its settings."""

    dataset: pd.DataFrame
    settings: TrainingSettings
    tuning_runs: list[str]
    step_done: Callable[[], None]
    recovered: Sequence[str] = ()
    searches: dict[str, SwarmSearch] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.real = self.dataset["source"] == REAL
        runs = self.dataset[~self.real].groupby("run", sort=False)
        simulated = pd.concat([features(run) for _, run in runs])
        # The readings have gaps. The calibrated run has the same drivers for every hour.
        calibrated = runs.get_group(CALIBRATED_RUN)
        self.usual = calibrated.set_index("timestamp")
        same_hour = pd.Series(calibrated.index, calibrated["timestamp"])[self.dataset["timestamp"][self.real]]
        self.x = pd.concat([simulated.loc[same_hour].set_axis(self.dataset.index[self.real]), simulated]).sort_index()

    def surrogates(self, rows: pd.Series) -> Predictor:
        """From the simulated ones of these rows."""
        data = self.dataset
        ranges = {name: [data[name].min(), data[name].max()] for name in data.filter([*DRIVERS.values(), "warming_k"])}
        states = {state: own for state, each in plant_states(self.x).items() if (own := each & rows & ~self.real).any()}
        learner, uses, fitted = Learner(settings=self.settings, trend=True), learnt_uses(data), {}
        keys = list(product(uses, states))
        fits = Parallel(min(cpu_count(), MOST_THREADS), prefer="threads", return_as="generator")(
            delayed(self._learn)(f"{use}.{state}.{SURROGATE}", learner, uses[use][states[state]]) for use, state in keys
        )
        for (use, state), models in zip(keys, fits, strict=True):
            # A plant that never stops, or never runs, borrows the other state's model.
            for each in STATES if len(states) == 1 else [state]:
                fitted[f"{use}.{each}.{SURROGATE}"] = models
                self.step_done()
        return Predictor(fitted, {}, ranges)

    def with_hourly_residual(self, surrogates: Predictor) -> Predictor:
        """With what these surrogates miss in each hour of the runs that have the study's own weather."""
        data = self.dataset[~self.real & ~self.dataset["run"].str.startswith(WARMED)]
        runs, x = data.groupby("run", sort=False).groups.values(), self.x.loc[data.index]
        errors = {
            use: (kwh - surrogates.surrogate(use, x)).to_numpy().reshape(len(runs), -1).T
            for use, kwh in learnt_uses(data).items()
        }
        self.step_done()
        return replace(
            surrogates, hourly_residual=fit_hourly_residual([x.loc[rows] for rows in runs], errors, self.usual.index)
        )

    def corrected(self, surrogates: Predictor, rows: pd.Series) -> Predictor:
        """With the ratios, bias models and local residuals of the real ones of these rows."""
        data = self.dataset[self.real & rows]
        predictor = Predictor(
            dict(surrogates.models), {}, surrogates.ranges, hourly_residual=dict(surrogates.hourly_residual)
        )
        # The remainder comes last, as it takes up what is left of HVAC where that is not metered.
        for use, read in sorted(learnt_uses(data).items(), key=lambda each: each[0] == "other"):
            metered = read
            if use == "other":
                modelled = predictor.predict(self.usual)["hvac_kwh"][data["timestamp"]]
                hvac = data["hvac_kwh"].fillna(modelled.set_axis(data.index))
                metered = (rest_of_electricity(data) - hvac).mask(data["filled"])
            self._fit_bias_model(predictor, use, metered.dropna())
            self._fit_local_residual(predictor, use, metered[data["run"] == METERED_RUN].dropna())
        self.step_done()
        return predictor

    def history(self, rows: pd.Series) -> dict[str, list[Svr | Trees]]:
        """The SVR of the readings alone, if electricity has any."""
        kwh = self.dataset["electricity_kwh"][rows & (self.dataset["run"] == METERED_RUN)].dropna()
        return {HISTORY: self._learn(HISTORY, Learner(settings=self.settings, trend=False), kwh)} if len(kwh) else {}

    def _fit_bias_model(self, predictor: Predictor, use: str, y: pd.Series) -> None:
        """A ratio, and an SVR on what that leaves. The SVR is blind to the drivers' levels, since a building's history
        cannot say how it would change with them."""
        if y.empty:
            return
        learner = Learner(settings=self.settings, trend=False, ignored=LEVEL_GROUPS)
        x = self.x.loc[y.index]
        by_hour = x.set_axis(self.dataset["timestamp"][y.index])
        if (residual := hourly_residual_of(predictor.hourly_residual, use, by_hour)).any():
            # Some of the hourly residual is the engine's alone, such as the minute at which a water heater fires.
            seen = np.cov(residual, y - predictor.surrogate(use, x))[0]
            predictor.hourly_residual[use] = predictor.hourly_residual[use] * np.clip(seen[1] / (seen[0] + 1e-12), 0, 1)
        modelled = predictor.use(use, by_hour, corrected=False).set_axis(y.index)
        prior = RATIO_PRIOR_HOURS * max(y.mean(), modelled.mean(), 1e-9)
        # A ratio to next to nothing is noise; what the limit cuts off is left to the bias model.
        limit = 2 * max(1, (y.sum() + prior) / (modelled.sum() + prior))
        for state in STATES:
            rows = plant_states(x)[state]
            rows |= not rows.any()
            weights = knot_weights(x[rows])
            ratios = ((y[rows].to_numpy() @ weights + prior) / (modelled[rows].to_numpy() @ weights + prior)).clip(
                0, limit
            )
            key = f"{use}.{state}"
            predictor.ratios[key] = ratios.tolist()
            predictor.models[f"{key}.{BIAS_MODEL}"] = self._learn(
                f"{key}.{BIAS_MODEL}", learner, y[rows] - modelled[rows] * (weights @ ratios)
            )

    def _fit_local_residual(self, predictor: Predictor, use: str, y: pd.Series) -> None:
        if y.empty:
            return
        usual, x = self.usual, features(self.usual)
        modelled = predictor.use(use, x, corrected=True)
        loads = usual[list(self.recovered) if use == "other" else []].sum(axis=1)
        seasonal = loads - loads.groupby([usual["day_type"], usual["hour"]]).transform("mean")
        errors = y.set_axis(self.dataset["timestamp"][y.index]).reindex(usual.index) - modelled
        seen = x.filter(regex=r"^(temperature|sun\.now|time)").assign(expected=modelled + loads)
        residual = fit_local_residual(errors, usual["day_type"], seen.to_numpy(), seasonal.to_numpy())
        predictor.local_residual[use] = pd.Series(residual, usual.index)

    def _learn(self, key: str, learner: Learner, y: pd.Series) -> list[Svr | Trees]:
        x, data = self.x.loc[y.index], self.dataset.loc[y.index, ["source", "run", "fold"]]
        if key not in self.searches:
            week, run, real = data["fold"] == TUNING, data["run"].isin(self.tuning_runs), data["source"] == REAL
            self.searches[key] = learner.search(
                x, y, fitting=~week & ~run, tuning=week & (run | real | (not self.tuning_runs))
            )
        return learner.fit(x, y, self.searches[key])
