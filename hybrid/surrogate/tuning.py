"""An SVR's settings, the swarm's search for them, and the choice between it and boosted trees."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from hybrid.study.settings import TrainingSettings
from hybrid.surrogate.features import GROUPS, group_numbers
from hybrid.surrogate.svr import Svr, fit_svr
from hybrid.surrogate.swarm import minimise
from hybrid.surrogate.trees import Trees, fit_trees

# Powers of ten: C, epsilon, then the length scale of each group of features.
START = np.array([1.0, -2.0, *[0.8] * len(GROUPS)])
BOUNDS = np.array([[-2.5, -3.0, *[-0.1] * len(GROUPS)], [3.5, -1.0, *[1.8] * len(GROUPS)]])
SEARCH_ROWS, SEARCH_LANDMARKS, LANDMARKS = 4000, 200, 800
CHOICE_ROWS, CHOICE_LANDMARKS = 16_000, 400
CLEARLY_BETTER = 0.95
"""Trees answer a small change less smoothly than the SVR, so they have to earn their place."""


@dataclass(frozen=True)
class SwarmSearch:
    """The outcome of one search. Costs are the RMSE in kWh on the rows kept for tuning."""

    position: list[float]
    untuned_cost: float
    costs: list[float]
    learner: str = "svr"
    learner_costs: dict[str, float] = field(default_factory=dict)
    """Of `svr`, `trees` and `svr+trees`, where there was a choice."""


@dataclass(frozen=True, kw_only=True)
class Learner:
    settings: TrainingSettings
    trend: bool
    """Whether it must carry on beyond its data, as a surrogate does. Only then are trees tried."""
    ignored: tuple[str, ...] = ()
    """Groups of features that it does not see."""

    def fit(self, x: pd.DataFrame, y: pd.Series, search: SwarmSearch, landmarks: int = LANDMARKS) -> list[Svr | Trees]:
        """Models whose predictions add up. Trees after the SVR learn what it has left."""
        models: list[Svr | Trees] = [] if search.learner == "trees" else [self.svr(x, y, search.position, landmarks)]
        if "trees" in search.learner:
            models.append(fit_trees(x.to_numpy(), y.to_numpy() - total(models, x.to_numpy())))
        return models

    def svr(self, x: pd.DataFrame, y: pd.Series, position: list[float], landmarks: int = LANDMARKS) -> Svr:
        c, epsilon, *by_group = 10 ** np.array(position)
        length_scales = np.where(np.isin(GROUPS, self.ignored), np.inf, by_group)[group_numbers(x.columns)]
        return fit_svr(
            x.to_numpy(),
            y.to_numpy(),
            c=c,
            epsilon=epsilon,
            length_scales=length_scales,
            landmarks=landmarks,
            trend=self.trend,
            seed=self.settings.seed,
        )

    def search(self, x: pd.DataFrame, y: pd.Series, fitting: pd.Series, tuning: pd.Series) -> SwarmSearch:
        """Tune on samples of the two sets of rows. With nothing to learn or to tune on, keep the start."""
        if not (fitting.any() and tuning.any() and y[fitting].std() > 1e-9):
            return SwarmSearch(START.tolist(), 0, [])
        rng = np.random.default_rng(self.settings.seed)
        fit_rows, tune_rows = (rng.permutation(np.flatnonzero(rows)) for rows in (fitting, tuning))
        x_fit, y_fit = x.iloc[fit_rows[:SEARCH_ROWS]], y.iloc[fit_rows[:SEARCH_ROWS]]
        x_tune, y_tune = x.iloc[tune_rows[:SEARCH_ROWS]].to_numpy(), y.to_numpy()[tune_rows[:SEARCH_ROWS]]

        def error(models: Sequence[Svr | Trees]) -> float:
            return float(np.sqrt(np.mean((total(models, x_tune) - y_tune) ** 2)))

        def cost(position: np.ndarray) -> float:
            return error([self.svr(x_fit, y_fit, position.tolist(), SEARCH_LANDMARKS)])

        settings = self.settings
        best, costs = minimise(cost, BOUNDS, START, **settings.model_dump(include={"seed", "particles", "iterations"}))
        search = SwarmSearch(best.tolist(), cost(START), costs)
        if not self.trend or settings.learner != "auto":
            return replace(search, learner=settings.learner) if self.trend else search
        sample = x.iloc[fit_rows[:CHOICE_ROWS]], y.iloc[fit_rows[:CHOICE_ROWS]]
        both, alone = (
            self.fit(*sample, replace(search, learner=kind), CHOICE_LANDMARKS) for kind in ("svr+trees", "trees")
        )
        found = {"svr": error(both[:1]), "svr+trees": error(both), "trees": error(alone)}
        chosen = "svr"
        for kind, each in found.items():
            chosen = kind if each < CLEARLY_BETTER * found[chosen] else chosen
        return replace(search, learner=chosen, learner_costs=found)


def total(models: Sequence[Svr | Trees], x: np.ndarray) -> np.ndarray:
    return sum((model.predict(x) for model in models), np.zeros(len(x)))
