"""k-medoids of any number of vectors: fitted to a sample, with k chosen by Davies-Bouldin and the elbow."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hybrid.portfolio.clustering import choose_k, davies_bouldin
from hybrid.portfolio.profiles.distance import distances, pairwise

SAMPLE = 2000
MOST_CLUSTERS = 10
STARTS = 3
SLACK, CANDIDATES, SWEEPS = 0.03, 30, 2
"""For a better silhouette, the mean distance may rise by this share."""
PER_CLUSTER = 3
"""The fewest vectors for each cluster that is tried."""


@dataclass(frozen=True)
class Medoids:
    rows: np.ndarray
    """Positions among the vectors."""
    scores: pd.DataFrame
    """By k, on the sample: the mean `distance` to the medoid, `davies_bouldin` and `silhouette`."""


def k_medoids(
    vectors: np.ndarray, band: int, *, k: int | None = None, most: int = MOST_CLUSTERS, seed: int = 0
) -> Medoids:
    rng = np.random.default_rng(seed)
    sample = np.sort(rng.permutation(len(vectors))[:SAMPLE])
    between = pairwise(vectors[sample], band)
    distinct = len(np.unique(between.round(4), axis=0)) if len(sample) < 200 else len(np.unique(between[0].round(5)))
    counts = [min(k, distinct)] if k else range(1, max(1, min(most, distinct, len(sample) // PER_CLUSTER)) + 1)
    fits = {count: _best(between, count, rng) for count in counts}
    scores = pd.DataFrame([_scores(between, medoids) for medoids in fits.values()], pd.Index(list(fits), name="k"))
    chosen = counts[0] if k else choose_k(scores["distance"], -scores["davies_bouldin"])
    medoids = _sharpened(between, fits[chosen])
    scores.loc[chosen] = _scores(between, medoids)
    return Medoids(sample[medoids], scores)


def nearest(vectors: np.ndarray, medoids: np.ndarray, band: int) -> tuple[np.ndarray, np.ndarray]:
    """Each vector's nearest medoid, and how far it is."""
    away = distances(vectors, medoids, band)
    return away.argmin(axis=1), away.min(axis=1)


def _faster_pam(between: np.ndarray, starts: np.ndarray) -> Any:
    from kmedoids import fasterpam

    return fasterpam(between, starts, n_cpu=1)


def _best(between: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    if k == 1:
        return np.array([between.sum(axis=1).argmin()])
    fits = (_faster_pam(between, _spread_starts(between, k, rng)) for _ in range(STARTS))
    return min(fits, key=lambda fit: fit.loss).medoids.astype(int)


def _sharpened(between: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    """Many sets of medoids fit almost equally well. Of those nearby, the one that parts its clusters best."""
    if len(medoids) < 2:
        return medoids
    most = (1 + SLACK) * between[medoids].min(axis=0).mean()
    squared = _faster_pam(between**2, medoids.copy()).medoids.astype(int)

    def best(options: np.ndarray) -> np.ndarray:
        away = between[options]
        fits = away.min(axis=1).mean(axis=1) <= most
        return options[fits][_silhouettes(between, away[fits].argmin(axis=1), len(medoids)).argmax()]

    medoids = best(np.array([medoids, squared]))
    for cluster in [*range(len(medoids))] * SWEEPS:
        members = np.flatnonzero(between[medoids].argmin(axis=0) == cluster)
        central = members[np.argsort(between[members][:, members].sum(axis=1), kind="stable")[:CANDIDATES]]
        options = np.tile(medoids, (len(central) + 1, 1))
        options[1:, cluster] = central
        medoids = best(options)
    return medoids


def _silhouettes(between: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """The mean silhouette of each row of labels, all in one product of matrices."""
    own = labels.T[:, :, None] == np.arange(k)
    sums, sizes = (between @ own.reshape(len(own), -1).astype(np.float32)).reshape(own.shape), own.sum(axis=0)
    others = (own * sizes).sum(axis=2) - 1
    inside = (sums * own).sum(axis=2) / np.maximum(others, 1)
    outside = np.where(own | (sizes == 0), 1e30, sums / np.maximum(sizes, 1)).min(axis=2)
    return np.where(others > 0, (outside - inside) / np.maximum(inside, outside).clip(1e-30), 0).mean(axis=0)


def _spread_starts(between: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """k-means++: each start is drawn in proportion to its squared distance from those before."""
    starts = [int(rng.integers(len(between)))]
    while len(starts) < k:
        weights = between[starts].min(axis=0).astype(float) ** 2 + 1e-30
        weights[starts] = 0
        starts.append(rng.choice(len(between), p=weights / weights.sum()))
    return np.array(starts)


def _scores(between: np.ndarray, medoids: np.ndarray) -> dict[str, float]:
    labels, away = between[medoids].argmin(axis=0), between[medoids].min(axis=0)
    spread = np.bincount(labels, away, len(medoids)) / np.maximum(np.bincount(labels, minlength=len(medoids)), 1)
    silhouette = _silhouettes(between, labels[None], len(medoids))[0] if labels.any() else np.nan
    return {
        "distance": float(away.mean()),
        "davies_bouldin": davies_bouldin(spread, between[np.ix_(medoids, medoids)]),
        "silhouette": float(silhouette),
    }
