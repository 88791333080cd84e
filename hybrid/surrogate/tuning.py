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


@dataclass(frozen=True)
class Size:
    """The most rows that an SVR is fitted to, and its number of landmarks. Its cost is rows times landmarks squared."""

    rows: int
    landmarks: int


SEARCH, CHOICE, FINAL = Size(2500, 120), Size(8000, 250), Size(16_000, 500)
QUICK_FINAL = Size(12_000, 280)
"""For the surrogates of a quick study, whose few runs do not repay more."""
BIAS_SEARCH = Size(4000, 200)
"""The readings are few and noisy. Tuned on less, a bias model takes their noise into scenarios."""
SMALL_SEARCH, SMALL_FINAL = Size(1500, 60), Size(16_000, 250)
"""For a use that the drivers do not change."""
MOST_TREE_ROWS = 60_000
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
    search_size: Size = SEARCH
    final_size: Size = FINAL

    def fit(self, x: pd.DataFrame, y: pd.Series, search: SwarmSearch, size: Size | None = None) -> list[Svr | Trees]:
        """Models whose predictions add up, from a sample of the rows. Trees after the SVR learn what it has left."""
        size, shuffled = size or self.final_size, np.random.default_rng(self.settings.seed).permutation(len(x))
        models: list[Svr | Trees] = []
        if search.learner != "trees":
            rows = shuffled[: size.rows]
            models.append(self.svr(x.iloc[rows], y.iloc[rows], search.position, size.landmarks))
        if "trees" in search.learner:
            x_trees, y_trees = (each.iloc[shuffled[:MOST_TREE_ROWS]].to_numpy() for each in (x, y))
            models.append(fit_trees(x_trees, y_trees - total(models, x_trees)))
        return models

    def svr(self, x: pd.DataFrame, y: pd.Series, position: list[float], landmarks: int) -> Svr:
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
        count = self.search_size.rows
        x_fit, y_fit = x.iloc[fit_rows[:count]], y.iloc[fit_rows[:count]]
        x_tune, y_tune = x.iloc[tune_rows[:count]].to_numpy(), y.to_numpy()[tune_rows[:count]]

        def error(models: Sequence[Svr | Trees]) -> float:
            return float(np.sqrt(np.mean((total(models, x_tune) - y_tune) ** 2)))

        def cost(position: np.ndarray) -> float:
            return error([self.svr(x_fit, y_fit, position.tolist(), self.search_size.landmarks)])

        settings = self.settings
        best, costs = minimise(cost, BOUNDS, START, **settings.model_dump(include={"seed", "particles", "iterations"}))
        search = SwarmSearch(best.tolist(), cost(START), costs)
        if not self.trend or settings.learner != "auto":
            return replace(search, learner=settings.learner) if self.trend else search
        sample = x.iloc[fit_rows[: CHOICE.rows]], y.iloc[fit_rows[: CHOICE.rows]]
        both, alone = (self.fit(*sample, replace(search, learner=kind), CHOICE) for kind in ("svr+trees", "trees"))
        found = {"svr": error(both[:1]), "svr+trees": error(both), "trees": error(alone)}
        chosen = "svr"
        for kind, each in found.items():
            chosen = kind if each < CLEARLY_BETTER * found[chosen] else chosen
        return replace(search, learner=chosen, learner_costs=found)


def total(models: Sequence[Svr | Trees], x: np.ndarray) -> np.ndarray:
    return sum((model.predict(x) for model in models), np.zeros(len(x)))
