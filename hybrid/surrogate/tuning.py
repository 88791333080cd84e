"""An SVR's settings, and the swarm's search for them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hybrid.study import TrainingSettings
from hybrid.surrogate.features import GROUPS, group_numbers
from hybrid.surrogate.svr import Svr, fit_svr
from hybrid.surrogate.swarm import minimise

# Powers of ten: C, epsilon, then the reach of each group of features.
START = np.array([1.0, -2.0, *[0.8] * len(GROUPS)])
BOUNDS = np.array([[-2.5, -3.0, *[-0.1] * len(GROUPS)], [3.5, -1.0, *[1.8] * len(GROUPS)]])
SEARCH_ROWS, SEARCH_LANDMARKS, LANDMARKS = 4000, 200, 800


@dataclass(frozen=True)
class Search:
    """The outcome of one search. Costs are the RMSE in kWh on the rows kept for tuning."""

    position: list[float]
    untuned_cost: float
    costs: list[float]


@dataclass(frozen=True, kw_only=True)
class Learner:
    settings: TrainingSettings
    trend: bool
    ignored: tuple[str, ...] = ()
    """Groups of features that it does not see."""

    def fit(self, x: pd.DataFrame, y: pd.Series, position: list[float], landmarks: int = LANDMARKS) -> Svr:
        c, epsilon, *reaches = 10 ** np.array(position)
        reach = np.where(np.isin(GROUPS, self.ignored), np.inf, reaches)[group_numbers(x.columns)]
        return fit_svr(
            x.to_numpy(),
            y.to_numpy(),
            c=c,
            epsilon=epsilon,
            reach=reach,
            landmarks=landmarks,
            trend=self.trend,
            seed=self.settings.seed,
        )

    def search(self, x: pd.DataFrame, y: pd.Series, fitting: pd.Series, tuning: pd.Series) -> Search:
        """Tune on samples of the two sets of rows. With nothing to learn or to tune on, keep the start."""
        if not (fitting.any() and tuning.any() and y[fitting].std() > 1e-9):
            return Search(START.tolist(), 0, [])
        rng = np.random.default_rng(self.settings.seed)
        fit_rows, tune_rows = (rng.permutation(np.flatnonzero(rows))[:SEARCH_ROWS] for rows in (fitting, tuning))
        x_fit, y_fit = x.iloc[fit_rows], y.iloc[fit_rows]
        x_tune, y_tune = x.to_numpy()[tune_rows], y.to_numpy()[tune_rows]

        def cost(position: np.ndarray) -> float:
            model = self.fit(x_fit, y_fit, position.tolist(), SEARCH_LANDMARKS)
            return float(np.sqrt(np.mean((model.predict(x_tune) - y_tune) ** 2)))

        best, costs = minimise(cost, BOUNDS, START, **self.settings.model_dump())
        return Search(best.tolist(), cost(START), costs)
