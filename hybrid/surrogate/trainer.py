"""A predictor from some rows of the dataset: first its surrogates, then what brings them to the meters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from hybrid.augmentation.dataset import CALIBRATED_RUN, METERED_RUN, REAL, WARMED
from hybrid.core.threads import side_by_side
from hybrid.study.drivers import DRIVERS, rest_of_electricity
from hybrid.study.held_out import TUNING
from hybrid.study.settings import TrainingSettings
from hybrid.surrogate.features import LEVEL_GROUPS, features
from hybrid.surrogate.hourly_residual import DRIVERS as RESIDUAL_DRIVERS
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
from hybrid.surrogate.tuning import BIAS_SEARCH, FINAL, QUICK_FINAL, SMALL_FINAL, SMALL_SEARCH, Learner, SwarmSearch

PendingFit = Callable[[], list[Svr | Trees]]
ROUNDING_KWH = 1e-6
RATIO_PRIOR_HOURS = 12
"""A ratio starts at 1 with the weight of this many average hours, so unseen weather keeps the model's value."""


@dataclass
class Trainer:
    """Fits predictors to parts of a dataset. The first fit tunes; later ones reuse its settings."""

    dataset: pd.DataFrame
    settings: TrainingSettings
    tuning_runs: list[str]
    """A quick study has none."""
    step_done: Callable[[], None]
    recovered: Sequence[str] = ()
    searches: dict[str, SwarmSearch] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.real = self.dataset["source"] == REAL
        self._blind_learner = Learner(
            settings=self.settings, trend=False, ignored=LEVEL_GROUPS, search_size=BIAS_SEARCH
        )
        # Five years of 27 runs are over a million rows, so the table of features is filled in place.
        runs = self.dataset.groupby("run", sort=False).indices
        self._runs = {name: rows for name, rows in runs.items() if not self.real.iloc[rows[0]]}
        self.usual = self.dataset.iloc[self._runs[CALIBRATED_RUN]].set_index("timestamp")
        self._usual_x = features(self.usual)
        values = np.empty((len(self.dataset), self._usual_x.shape[1]))
        for rows in self._runs.values():
            values[rows] = features(self.dataset.iloc[rows])
        # The readings have gaps. The calibrated run has the same drivers for every hour.
        values[self.real] = self._usual_x.loc[self.dataset["timestamp"][self.real]]
        self.x = pd.DataFrame(values, self.dataset.index, self._usual_x.columns, copy=False)

    def surrogates(self, rows: pd.Series) -> Predictor:
        """From the simulated ones of these rows."""
        data = self.dataset
        ranges = {name: [data[name].min(), data[name].max()] for name in data.filter([*DRIVERS.values(), "warming_k"])}
        states = {state: own for state, each in plant_states(self.x).items() if (own := each & rows & ~self.real).any()}
        uses, fitted = learnt_uses(data), {}
        small = replace(self._blind_learner, search_size=SMALL_SEARCH, final_size=SMALL_FINAL)
        full = Learner(settings=self.settings, trend=True, final_size=FINAL if self.tuning_runs else QUICK_FINAL)
        learners = {use: full if self._varies(kwh[rows]) else small for use, kwh in uses.items()}
        keys = list(product(uses, states))
        fits = side_by_side(
            [self._fit(f"{use}.{state}.{SURROGATE}", learners[use], uses[use][states[state]]) for use, state in keys]
        )
        for (use, state), models in zip(keys, fits, strict=True):
            # A plant that never stops, or never runs, borrows the other state's model.
            for each in STATES if len(states) == 1 else [state]:
                fitted[f"{use}.{each}.{SURROGATE}"] = models
                self.step_done()
        return Predictor(fitted, {}, ranges)

    def with_hourly_residual(self, surrogates: Predictor) -> Predictor:
        """With what these surrogates miss in each hour of the runs that have the study's own weather."""
        runs = [rows for name, rows in self._runs.items() if not name.startswith(WARMED)]
        uses = {use: kwh.to_numpy() for use, kwh in learnt_uses(self.dataset).items()}

        def missed(rows: np.ndarray) -> list[np.ndarray]:
            x = self.x.iloc[rows]
            return [kwh[rows] - surrogates.surrogate(use, x) for use, kwh in uses.items()]

        by_run = side_by_side([partial(missed, rows) for rows in runs])
        errors = dict(zip(uses, np.stack(list(by_run), axis=2), strict=True))
        drivers = [self.x.iloc[rows][RESIDUAL_DRIVERS].copy() for rows in runs]
        self.step_done()
        return replace(surrogates, hourly_residual=fit_hourly_residual(drivers, errors, self.usual.index))

    def corrected(self, surrogates: Predictor, rows: pd.Series) -> Predictor:
        """With the ratios, bias models and local residuals of the real ones of these rows, and their history's SVR."""
        data = self.dataset[self.real & rows]
        predictor = Predictor(
            dict(surrogates.models), {}, surrogates.ranges, hourly_residual=dict(surrogates.hourly_residual)
        )
        history = data["electricity_kwh"][data["run"] == METERED_RUN].dropna()
        alone = (
            {HISTORY: self._fit(HISTORY, Learner(settings=self.settings, trend=False), history)} if len(history) else {}
        )
        self._correct(predictor, {use: kwh for use, kwh in learnt_uses(data).items() if use != "other"}, alone)

        # The remainder comes last, as it takes up what is left of HVAC where that is not metered.
        modelled = predictor.predict(self.usual)["hvac_kwh"][data["timestamp"]]
        hvac = data["hvac_kwh"].fillna(modelled.set_axis(data.index))
        self._correct(predictor, {"other": (rest_of_electricity(data) - hvac).mask(data["filled"])}, {})
        self.step_done()
        return predictor

    def _varies(self, kwh: pd.Series) -> bool:
        """Whether a use differs between the runs in any hour. Outside lights, for one, do not."""
        by_hour = kwh[~self.real].groupby(self.dataset["timestamp"])
        return bool((by_hour.max() - by_hour.min()).max() > ROUNDING_KWH)

    def _correct(self, predictor: Predictor, metered: dict[str, pd.Series], other_fits: dict[str, PendingFit]) -> None:
        fits = dict(other_fits)
        for use, kwh in metered.items():
            fits |= self._bias_fits(predictor, use, kwh.dropna())
        predictor.models.update(zip(fits, side_by_side(list(fits.values())), strict=True))

        hourly = {use: kwh[self.dataset["run"][kwh.index] == METERED_RUN].dropna() for use, kwh in metered.items()}
        residuals = {use: self._local_residual_fit(predictor, use, kwh) for use, kwh in hourly.items() if len(kwh)}
        for use, residual in zip(residuals, side_by_side(list(residuals.values())), strict=True):
            predictor.local_residual[use] = pd.Series(residual, self.usual.index)

    def _bias_fits(self, predictor: Predictor, use: str, y: pd.Series) -> dict[str, PendingFit]:
        """Set the ratios, and give the fits of an SVR to what they leave. It is blind to the drivers' levels, since a
        building's history cannot say how it would change with them."""
        fits: dict[str, PendingFit] = {}
        if y.empty:
            return fits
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
            left = y[rows] - modelled[rows] * (weights @ ratios)
            fits[f"{key}.{BIAS_MODEL}"] = self._fit(f"{key}.{BIAS_MODEL}", self._blind_learner, left)
        return fits

    def _local_residual_fit(self, predictor: Predictor, use: str, y: pd.Series) -> Callable[[], np.ndarray]:
        usual, x = self.usual, self._usual_x
        modelled = predictor.use(use, x, corrected=True)
        loads = usual[list(self.recovered) if use == "other" else []].sum(axis=1)
        seasonal = loads - loads.groupby([usual["day_type"], usual["hour"]]).transform("mean")
        errors = y.set_axis(self.dataset["timestamp"][y.index]).reindex(usual.index) - modelled
        seen = x.filter(regex=r"^(temperature|sun\.now|time)").assign(expected=modelled + loads)
        return partial(fit_local_residual, errors, usual["day_type"], seen.to_numpy(), seasonal.to_numpy())

    def _fit(self, key: str, learner: Learner, y: pd.Series) -> PendingFit:
        """Rows are looked up here and not in the fit, as threads cannot share pandas' tables of labels."""
        rows = self.dataset.index.get_indexer(y.index)
        data = self.dataset[["source", "run", "fold"]].iloc[rows]
        week, run, real = data["fold"] == TUNING, data["run"].isin(self.tuning_runs), data["source"] == REAL
        fitting, tuning = ~week & ~run, week & (run | real | (not self.tuning_runs))

        def fit() -> list[Svr | Trees]:
            x = self.x.iloc[rows]
            if key not in self.searches:
                self.searches[key] = learner.search(x, y, fitting=fitting, tuning=tuning)
            return learner.fit(x, y, self.searches[key])

        return fit
