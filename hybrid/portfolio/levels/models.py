"""Four kinds of model from envelope, weather and traits to a trajectory, and what each input does in them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

Predict = Callable[[np.ndarray], np.ndarray]
GRIDS: dict[str, list[dict[str, Any]]] = {
    "linear": [{}],
    "network": [{"hidden_layer_sizes": size, "alpha": 0.03} for size in ((2,), (6,), (6, 6, 6))]
    + [{"hidden_layer_sizes": (20,), "alpha": 1}],
    "forest": [{"min_samples_leaf": leaf, "max_leaf_nodes": most} for leaf, most in ((1, 50), (1, 10), (3, 50))],
    "svr": [{"kernel": "linear", "C": 10, "epsilon": epsilon} for epsilon in (0.1, 0.3)]
    + [{"kernel": "rbf", "C": c, "gamma": gamma, "epsilon": 0.1} for c in (10, 100) for gamma in (0.01, 0.1, 1)],
}
FOLDS, ORDERS, BACKGROUND = 3, 24, 30


@dataclass(frozen=True)
class Fitted:
    predict: Predict
    settings: dict[str, Any]
    slopes: np.ndarray | None = None
    """Of the linear model, per unit of each input, after the constant."""


def fit(kind: str, inputs: np.ndarray, target: np.ndarray, settings: dict[str, Any], seed: int) -> Fitted:
    centre, spread, level, size = inputs.mean(axis=0), inputs.std(axis=0), target.mean(), target.std() or 1
    spread = np.where(spread > 1e-9 * (1 + np.abs(centre)), spread, np.inf)
    scaled = (inputs - centre) / spread
    if kind == "linear":
        # The pseudo-inverse shares an effect evenly among inputs that the trajectories cannot tell apart.
        slopes = np.linalg.pinv(scaled, 1e-6) @ (target - level) / spread
        constant = level - centre @ slopes
        return Fitted(lambda rows: (constant + rows @ slopes).clip(0), settings, np.append(constant, slopes))
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor
    from sklearn.svm import SVR

    if kind == "network":
        model = MLPRegressor(activation="tanh", solver="lbfgs", max_iter=60, random_state=seed, **settings)
    else:
        model = RandomForestRegressor(30, random_state=seed, **settings) if kind == "forest" else SVR(**settings)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(scaled, (target - level) / size)
    return Fitted(lambda rows: (level + size * model.predict((rows - centre) / spread)).clip(0), settings)


def tune(kind: str, inputs: np.ndarray, target: np.ndarray, months: np.ndarray, seed: int) -> dict[str, Any]:
    """The settings that best predict calendar months which were left out."""
    folds = np.unique(months, return_inverse=True)[1] % FOLDS

    def error(settings: dict[str, Any]) -> float:
        total = 0.0
        for fold in np.unique(folds):
            out = folds == fold
            total += (
                (fit(kind, inputs[~out], target[~out], settings, seed).predict(inputs[out]) - target[out]) ** 2
            ).sum()
        return total

    return min(GRIDS[kind], key=error) if len(GRIDS[kind]) > 1 else GRIDS[kind][0]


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


def importance(model: Fitted, inputs: pd.DataFrame, target: np.ndarray, seed: int) -> pd.DataFrame:
    """By input: the rise in RMSE under `permutation`, the mean absolute `shap` value, and the `standardised` slope."""
    rng, values, repeats = np.random.default_rng(seed), inputs.to_numpy(), 20

    def rmse(column: int | None) -> float:
        rows = np.tile(values, (repeats, 1, 1))
        if column is not None:
            rows[:, :, column] = rng.permuted(rows[:, :, column], axis=1)
        return float(np.sqrt(((model.predict(np.vstack(list(rows))) - np.tile(target, repeats)) ** 2).mean()))

    found = {
        "permutation": np.array([rmse(column) for column in range(values.shape[1])]) - rmse(None),
        "shap": np.abs(shapley_values(model.predict, values, rng)).mean(axis=0),
        "standardised": np.nan if model.slopes is None else model.slopes[1:] * values.std(axis=0) / (target.std() or 1),
    }
    return pd.DataFrame(found, inputs.columns.rename("input"))
