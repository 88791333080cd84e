"""How many clusters there are, and how good they are."""

from functools import cache

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

STARTS = 10


def elbow(loss: pd.Series) -> int:
    """The k at which a falling loss lies farthest below the straight line between its ends."""
    line = np.interp(loss.index, loss.index[[0, -1]], loss.iloc[[0, -1]])
    return int((line - loss).idxmax())


def choose_k(loss: pd.Series, merit: pd.Series) -> int:
    """The k of most merit within one of the elbow. Both are indexed by k, and a k without merit is not chosen.

    An index alone tends to the fewest or the most clusters on offer, and an elbow alone is vague.
    """
    merit = merit.dropna()
    if merit.empty:
        return 1
    away = np.abs(merit.index - elbow(loss))
    return int(merit[away <= max(1, away.min())].idxmax())


def davies_bouldin(spread: np.ndarray, between: np.ndarray) -> float:
    """From each cluster's mean distance to its centre, and the distances between the centres. Lower is better."""
    if len(spread) < 2:
        return np.nan
    apart = np.where(np.eye(len(spread), dtype=bool), np.inf, np.maximum(between, 1e-12))
    return float(((spread[:, None] + spread) / apart).max(axis=1).mean())


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding them takes as long as a small fit, so it is done once, when scikit-learn has been loaded."""
    return ThreadpoolController()


def k_means(points: np.ndarray, k: int, seed: int) -> tuple[np.ndarray, np.ndarray, float]:
    """Labels, centres and the sum of squares: the best of several k-means++ starts."""
    from sklearn.cluster import KMeans

    # Threads only slow problems of this size, and vary the last digits.
    with _thread_pools().limit(limits=1, user_api="openmp"):
        fit = KMeans(k, n_init=STARTS, random_state=seed).fit(points)
    return fit.labels_, fit.cluster_centers_, float(fit.inertia_)


def silhouettes(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Of each point, by Euclidean distance. NaN where there is one cluster, or one for each point."""
    from sklearn.metrics import silhouette_samples

    if not 1 < len(set(labels)) < len(points):
        return np.full(len(points), np.nan)
    return silhouette_samples(points, labels)
