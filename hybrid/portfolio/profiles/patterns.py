"""The patterns of one time scale."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hybrid.portfolio.profiles.distance import distances
from hybrid.portfolio.profiles.medoids import k_medoids, nearest
from hybrid.portfolio.profiles.settings import Distance
from hybrid.portfolio.profiles.vectors import TimeScale

VARIANCE_KEPT = 0.95
CORNER = 0.06
"""A change point is a corner that departs from a straight line by this share of the profile's range."""
REACH = 0.99
LEAST_NEW = 3


@dataclass(frozen=True, kw_only=True)
class Method:
    distance: Distance = "dtw"
    band_hours: int = 2
    k: int | None = None
    seed: int = 0

    def band(self, scale: TimeScale) -> int:
        """Weeks are not warped: a working Saturday would pass for a Friday."""
        if self.distance == "dtw":
            return {"day": self.band_hours, "week": 0, "year": 1}[scale]
        return 0 if self.distance == "euclidean" else 24


@dataclass(frozen=True, kw_only=True)
class Patterns:
    """Named D1, W1 or Y1 from the lowest mean up. Those of simulated rows alone end in "s", like D4s."""

    scale: TimeScale
    members: pd.DataFrame
    """For each vector: `pattern`, `distance` from its medoid, `counts`, and the first two principal components."""
    medoids: pd.DataFrame
    means: pd.DataFrame
    description: pd.DataFrame
    """By pattern: `count`, `share`, `simulated_only`, `medoid_building`, `medoid_period` and `change_points`."""
    scores: pd.DataFrame
    components: int
    """The principal components that hold 95% of the variance."""
    away: pd.DataFrame
    """Each vector's distance from each fitted pattern."""

    @property
    def k(self) -> int:
        return len(self.away.columns)


def find_patterns(scale: TimeScale, vectors: pd.DataFrame, counts: np.ndarray, method: Method) -> Patterns | None:
    """Fit to the vectors that count. The others join the nearest pattern or, if none is near, form their own."""
    if not counts.any():
        return None
    values, band = vectors.to_numpy(), method.band(scale)
    scores, components = _principal_components(values, counts)
    points = values if method.distance == "dtw" else scores[:, :components]
    fit = k_medoids(points[counts], band, k=method.k, seed=method.seed)
    rows = _by_level(np.flatnonzero(counts)[fit.rows], values)
    away = distances(points, points[rows], band)
    labels, distance = away.argmin(axis=1), away.min(axis=1)
    names = [f"{scale[0].upper()}{number + 1}" for number in range(len(rows))]
    away = pd.DataFrame(away, vectors.index, names)

    # Principal components cannot show what the fitted rows never do, so reach is judged on the profiles.
    plain = nearest(values, values[rows], band if method.distance == "dtw" else 0)[1] if not counts.all() else distance
    new = np.flatnonzero(~counts & (plain > 1.05 * np.quantile(plain[counts], REACH) + 1e-4))
    if len(new) >= LEAST_NEW and counts.sum() >= 2 * LEAST_NEW:
        own_band = Method(band_hours=method.band_hours).band(scale)
        extra = _by_level(new[k_medoids(values[new], own_band, most=4, seed=method.seed).rows], values)
        found, distance[new] = nearest(values[new], values[extra], own_band)
        labels[new] = len(rows) + found
        names = [*names, *(f"{scale[0].upper()}{len(rows) + number + 1}s" for number in range(len(extra)))]
        rows = np.append(rows, extra)

    index, pattern = pd.Index(names, name="pattern"), np.array(names)[labels]
    medoids = vectors.iloc[rows].set_axis(index)
    means = vectors.groupby(pattern).mean().reindex(index).fillna(medoids)
    description = {
        "count": np.bincount(labels, minlength=len(rows)),
        "share": np.bincount(labels[counts], minlength=len(rows)) / counts.sum(),
        "simulated_only": index.str.endswith("s"),
        "medoid_building": vectors.index[rows].get_level_values(0),
        "medoid_period": vectors.index[rows].get_level_values(1).astype(str),
        "change_points": [list(vectors.columns[change_points(mean)]) for mean in means.to_numpy()],
    }
    members = {"pattern": pattern, "distance": distance, "counts": counts, "pc1": scores[:, 0], "pc2": scores[:, 1]}
    return Patterns(
        scale=scale,
        members=pd.DataFrame(members, vectors.index),
        medoids=medoids,
        means=means,
        description=pd.DataFrame(description, index),
        scores=fit.scores,
        components=components,
        away=away,
    )


def _by_level(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    return rows[np.argsort(values[rows].mean(axis=1), kind="stable")]


def _principal_components(values: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, int]:
    """Every vector's scores on the components of those that count, and how many components hold `VARIANCE_KEPT`."""
    from sklearn.decomposition import PCA

    fitted = values[counts]
    if not np.ptp(fitted, axis=0).any():  # Vectors that are all the same have no components.
        return values - fitted[0], 1
    pca = PCA(svd_solver="covariance_eigh").fit(fitted)
    rises_with_load = np.where(pca.components_.sum(axis=1) < 0, -1, 1)
    kept = np.cumsum(pca.explained_variance_ratio_)
    return pca.transform(values) * rises_with_load, int(np.searchsorted(kept, VARIANCE_KEPT)) + 1


def change_points(profile: np.ndarray) -> list[int]:
    """The positions of the corners that a few straight lines need to follow the profile (Douglas-Peucker)."""
    corners, steps = [0, len(profile) - 1], np.arange(len(profile))
    while (off := np.abs(profile - np.interp(steps, corners, profile[corners]))).max() > max(
        CORNER * np.ptp(profile), 0.02
    ):
        corners = sorted([*corners, int(off.argmax())])
    return corners[1:-1]
