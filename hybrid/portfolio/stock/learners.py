"""The four learners of energy per floor area, and their errors under repeated cross-validation."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from hybrid.core.metrics import error_measures
from hybrid.core.progress import Progress

TREES = 100


@dataclass(frozen=True)
class Design:
    """Predictors as numbers. Categories are dummy-coded, and NaN is filled when a learner is fitted."""

    columns: pd.DataFrame
    trait_of: pd.Series
    """The trait that each column comes from."""
    densities: list[str]
    """The columns of counts per floor area, which XGBoost alone gets."""
    rising: Sequence[str]
    """More of these cannot lower the energy use: the degree days."""

    @classmethod
    def of(cls, traits: pd.DataFrame, area: pd.Series, per_area: Sequence[str], rising: Sequence[str]) -> "Design":
        parts = {
            name: values.to_frame() if values.dtype == float else pd.get_dummies(values, prefix=name).iloc[:, 1:]
            for name, values in traits.items()
        }
        dense = {name: f"{name} per 1000 m2" for name in per_area if name in traits and traits[name].dtype == float}
        for name, column in dense.items():
            parts[name] = parts[name].assign(**{column: 1000 * traits[name] / area})
        columns = pd.concat(parts.values(), axis=1).astype(np.float32)
        origins = [name for name, part in parts.items() for _ in part]
        return cls(columns, pd.Series(origins, columns.columns), list(dense.values()), rising)

    def chosen(self, learner: str, traits: Sequence[str]) -> np.ndarray:
        extra = self.trait_of.index.isin(self.densities) & (learner != "xgboost")
        return self.trait_of.isin(traits).to_numpy() & ~extra


@dataclass(frozen=True)
class StockModel:
    predict: Callable[[np.ndarray], np.ndarray]
    """From rows of the whole design."""
    used: np.ndarray


def fit(
    learner: str, design: Design, traits: Sequence[str], rows: np.ndarray, eui: np.ndarray, seed: int
) -> StockModel:
    used = design.chosen(learner, traits)
    values = design.columns.to_numpy()[np.ix_(rows, used)]
    medians = np.zeros(values.shape[1], np.float32)
    for column in range(values.shape[1]):
        known = values[~np.isnan(values[:, column]), column]
        medians[column] = np.median(known) if len(known) else 0

    def filled(values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), medians, values)

    # On the square root, the few buildings of very high use do not decide the fit.
    power = 2 if learner == "xgboost" else 1
    estimator = _estimator(learner, design.columns.columns[used].isin(design.rising), len(values), seed)
    estimator.fit(filled(values).astype(float if learner == "linear" else np.float32), eui[rows] ** (1 / power))
    return StockModel(lambda all_: estimator.predict(filled(all_[:, used])).astype(float).clip(0) ** power, used)


def _estimator(learner: str, rising: np.ndarray, rows: int, seed: int) -> Any:
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.tree import DecisionTreeRegressor

    if learner == "linear":  # The penalty only settles dummies that repeat each other.
        return make_pipeline(StandardScaler(), Ridge(0.01))
    if learner == "tree":
        return DecisionTreeRegressor(min_samples_leaf=int(np.clip(rows // 20, 3, 20)), random_state=seed)
    if learner == "forest":
        return RandomForestRegressor(TREES, max_features=1 / 3, min_samples_split=6, random_state=seed)
    from xgboost import XGBRegressor

    large = rows >= 1000
    return XGBRegressor(
        n_estimators=600 if large else 200,
        learning_rate=0.03 if large else 0.05,
        max_depth=6 if large else 3,
        min_child_weight=5 if large else 3,
        subsample=0.8,
        colsample_bytree=float(np.clip(8 / len(rising), 0.3, 1)),
        max_bin=128,
        monotone_constraints=tuple(map(int, rising)),
        n_jobs=1,
        random_state=seed,
    )


def in_parallel(label: str, calls: Sequence[Callable[[], Any]], workers: int | None, progress: Progress) -> list[Any]:
    """On threads, since the learners release the interpreter's lock."""
    import sklearn.ensemble  # noqa: F401  Loaded first, so that the limit reaches its thread pools.

    results = []
    progress(label, 0, len(calls))
    with threadpool_limits(1):
        for result in Parallel(workers or -1, prefer="threads", return_as="generator")(delayed(c)() for c in calls):
            results.append(result)
            progress(label, len(results), len(calls))
    return results


def split(rows: np.ndarray, folds: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    fold = np.random.default_rng(seed).permutation(len(rows)) % folds
    return [(rows[fold != number], rows[fold == number]) for number in range(folds)]


def cross_validate(
    design: Design,
    groups: Mapping[int, Sequence[str]],
    splits: Mapping[tuple[int, int], tuple[np.ndarray, np.ndarray]],
    eui: np.ndarray,
    learners: Sequence[str],
    run: Callable[[Sequence[Callable[[], Any]]], list[Any]],
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Errors by learner, group, repeat and fold, and each learner's mean held-out prediction from the last group.

    Every learner and group gets the same folds.
    """
    values = design.columns.to_numpy()

    def trial(learner: str, group: int, key: tuple[int, int]) -> Callable[[], tuple[dict[str, float], np.ndarray]]:
        def call() -> tuple[dict[str, float], np.ndarray]:
            (seen, held), start = splits[key], time.perf_counter()
            model = fit(learner, design, groups[group], seen, eui, seed + key[0])
            predicted = model.predict(values[held])
            own = {"training_mae": error_measures(eui[seen], model.predict(values[seen]))["mae"]}
            return error_measures(eui[held], predicted) | own | {"seconds": time.perf_counter() - start}, predicted

        return call

    cases = [(learner, group, key) for key in splits for group in groups for learner in learners]
    results = run([trial(*case) for case in cases])
    index = pd.MultiIndex.from_tuples([(a, b, *c) for a, b, c in cases], names=["learner", "group", "repeat", "fold"])
    total = {learner: np.zeros(len(eui)) for learner in learners}
    for (learner, group, key), (_, predicted) in zip(cases, results, strict=True):
        if group == max(groups):
            total[learner][splits[key][1]] += predicted
    times = np.bincount(np.concatenate([held for _, held in splits.values()]), minlength=len(eui))
    held_out = pd.DataFrame(total, design.columns.index).div(np.where(times, times, np.nan), axis=0)
    return pd.DataFrame([errors for errors, _ in results], index), held_out
