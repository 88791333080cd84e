"""Four kinds of model from envelope, weather and traits to a trajectory, and what each input does in them."""

import warnings
from collections.abc import Callable
from itertools import permutations
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.inspection import permutation_importance
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR

Predict = Callable[[np.ndarray], np.ndarray]
GRIDS: dict[str, list[dict[str, Any]]] = {
    "linear": [{}],
    "network": [{"hidden_layer_sizes": size, "alpha": 0.03} for size in ((2,), (6,), (6, 6, 6))]
    + [{"hidden_layer_sizes": (20,), "alpha": 1}],
    "forest": [{"min_samples_leaf": leaf, "max_leaf_nodes": most} for leaf, most in ((1, 50), (1, 10), (3, 50))],
    "svr": [{"kernel": "linear", "C": 10, "epsilon": epsilon} for epsilon in (0.1, 0.3)]
    + [{"kernel": "rbf", "C": c, "gamma": gamma, "epsilon": 0.1} for c in (10, 100) for gamma in (0.01, 0.1, 1)],
}
FOLDS, ORDERS, BACKGROUND, SHUFFLES = 3, 24, 30, 20


class TrajectoryModel(RegressorMixin, BaseEstimator):
    """One of the kinds in `GRIDS`, fitted to standardised values. It never predicts less than zero."""

    def __init__(self, kind: str, settings: dict[str, Any], seed: int) -> None:
        self.kind, self.settings, self.seed = kind, settings, seed

    def fit(self, inputs: np.ndarray, target: np.ndarray) -> Self:
        self.centre_, spread = inputs.mean(axis=0), inputs.std(axis=0)
        self.spread_ = np.where(spread > 1e-9 * (1 + np.abs(self.centre_)), spread, np.inf)
        self.level_, self.size_ = target.mean(), target.std() or 1
        scaled = (inputs - self.centre_) / self.spread_
        if self.kind == "linear":
            # The pseudo-inverse shares an effect evenly among inputs that the trajectories cannot tell apart.
            self.slopes_ = np.linalg.pinv(scaled, 1e-6) @ (target - self.level_) / self.spread_
            self.constant_ = self.level_ - self.centre_ @ self.slopes_
            return self
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            self.learner_ = self._learner().fit(scaled, (target - self.level_) / self.size_)
        return self

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        if self.kind == "linear":
            return (self.constant_ + inputs @ self.slopes_).clip(0)
        return (self.level_ + self.size_ * self.learner_.predict((inputs - self.centre_) / self.spread_)).clip(0)

    def _learner(self) -> BaseEstimator:
        if self.kind == "network":
            return MLPRegressor(activation="tanh", solver="lbfgs", max_iter=60, random_state=self.seed, **self.settings)
        if self.kind == "forest":
            return RandomForestRegressor(30, random_state=self.seed, **self.settings)
        return SVR(**self.settings)


def _negative_squared_error(model: TrajectoryModel, inputs: np.ndarray, target: np.ndarray) -> float:
    """A sum rather than a mean, so that every month counts alike in folds of unequal size."""
    return -float(((model.predict(inputs) - target) ** 2).sum())


def tune(kind: str, inputs: np.ndarray, target: np.ndarray, months: np.ndarray, seed: int) -> dict[str, Any]:
    """The settings that best predict calendar months which were left out."""
    if len(GRIDS[kind]) == 1:
        return GRIDS[kind][0]
    search = GridSearchCV(
        TrajectoryModel(kind, {}, seed),
        {"settings": GRIDS[kind]},
        scoring=_negative_squared_error,
        cv=PredefinedSplit(np.unique(months, return_inverse=True)[1] % FOLDS),
        refit=False,
        error_score="raise",
    )
    return search.fit(inputs, target).best_params_["settings"]


def shapley_values(predict: Predict, inputs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each input's part in each row's prediction. Exact for up to four inputs, and from sampled orders for more."""
    rows, count = inputs.shape
    background = inputs[rng.permutation(rows)[:BACKGROUND]]
    drawn = [rng.permutation(count) for _ in range(ORDERS // 2)]
    orders = list(permutations(range(count))) if count <= 4 else [*drawn, *(order[::-1] for order in drawn)]
    values = np.zeros((rows, count))
    for order in map(np.array, orders):
        present = order.argsort() < np.arange(count + 1)[:, None]
        mixed = np.where(present[:, None, None, :], inputs[None, :, None, :], background[None, None, :, :])
        means = predict(mixed.reshape(-1, count)).reshape(count + 1, rows, -1).mean(axis=2)
        values[:, order] += np.diff(means, axis=0).T
    return values / len(orders)


def importance(model: TrajectoryModel, inputs: pd.DataFrame, target: np.ndarray, seed: int) -> pd.DataFrame:
    """By input: the rise in RMSE under `permutation`, the mean absolute `shap` value, and the `standardised` slope."""
    values = inputs.to_numpy()
    shuffled = permutation_importance(
        model, values, target, scoring="neg_root_mean_squared_error", n_repeats=SHUFFLES, random_state=seed
    )
    found = {
        "permutation": shuffled.importances_mean,
        "shap": np.abs(shapley_values(model.predict, values, np.random.default_rng(seed))).mean(axis=0),
        "standardised": model.slopes_ * values.std(axis=0) / model.size_ if model.kind == "linear" else np.nan,
    }
    return pd.DataFrame(found, inputs.columns.rename("input"))
