"""Support vector regression that scales to a study's quarter of a million rows.

The RBF kernel is spanned by a few hundred landmark rows (Nystroem's method), and the squared
epsilon-insensitive loss is minimised in the primal by Newton steps (Chapelle, 2007).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

NEWTON_STEPS = 12
ROUNDING = 1e-14
"""Of the Hessian's largest eigenvalue. With a smaller penalty, rounding decides the steps of a large, smooth fit."""
BLOCK_ROWS = 4096
"""The kernel is worked out for this many rows at a time, so memory does not grow with the study."""
KEPT_BLOCKS = 4
"""A fit of this many blocks works its kernel out once, and not for each Newton step."""
PREDICTED_ROWS = 512
"""Few enough for their kernel to stay in the processor's cache."""
MOST_REMEMBERED = 50_000


@dataclass(frozen=True)
class Svr:
    """A fitted model, as plain arrays."""

    centre: np.ndarray
    scale: np.ndarray
    landmarks: np.ndarray
    weights: np.ndarray
    """One for each landmark, then one for each feature."""
    offset: np.ndarray

    def predict(self, x: np.ndarray) -> np.ndarray:
        z = (x - self.centre) * self.scale
        # A model that is blind to the drivers' levels is asked the same by scenario after scenario.
        last = vars(self).get("_last")
        if last is None or not np.array_equal(last[0], z):
            blocks = np.array_split(z, len(z) // PREDICTED_ROWS + 1)
            y = self.offset + np.concatenate([_design(block, self.landmarks) @ self.weights for block in blocks])
            last = vars(self)["_last"] = (z if len(z) < MOST_REMEMBERED else z[:0]), y
        return last[1].copy()


def fit_svr(
    x: np.ndarray,
    y: np.ndarray,
    *,
    c: float,
    epsilon: float,
    length_scales: np.ndarray,
    landmarks: int,
    trend: bool,
    seed: int,
) -> Svr:
    """Minimise |w|^2 / 2 + c sum(max(0, |error| - epsilon)^2), with errors in standard deviations of y.

    `length_scales` are in each feature's standard deviations; infinity ignores a feature. Far
    from the data an RBF model returns to the mean. With `trend`, a linear kernel carries on there.
    """
    centre, spread = x.mean(axis=0), x.std(axis=0)
    scale = np.divide(1 / length_scales, spread, out=np.zeros_like(spread), where=spread > 1e-9)
    z = (x - centre) * scale
    offset, unit = y.mean(), y.std()
    chosen = z[np.random.default_rng(seed).permutation(len(z))[: landmarks if unit > 1e-9 else 1]]
    target = (y - offset) / (unit if unit > 1e-9 else 1)

    count = len(chosen)

    @lru_cache(maxsize=KEPT_BLOCKS)
    def block(start: int) -> np.ndarray:
        design = _design(z[start : start + BLOCK_ROWS], chosen)
        design[:, count:] *= trend
        return design

    penalty = np.eye(count + z.shape[1])
    penalty[:count, :count] = _design(chosen, chosen)[:, :count] + 1e-7 * np.eye(count)
    penalty = penalty / (2 * c) + ROUNDING * len(z) * count * np.eye(len(penalty))
    weights = _minimise(block, target, penalty, epsilon)
    return Svr(centre, scale, chosen, weights * unit, np.asarray(offset))


def _design(z: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """exp(-|z - landmark|^2 / 2) for each landmark, then z itself. One product, and no copy of the result."""
    count, width = landmarks.shape
    left = np.column_stack([z, -0.5 * (z**2).sum(axis=1), np.ones(len(z))])
    right = np.zeros((width + 2, count + width))
    right[:, :count] = np.column_stack([landmarks, np.ones(count), -0.5 * (landmarks**2).sum(axis=1)]).T
    right[:width, count:] = np.eye(width)
    design = left @ right
    np.exp(design[:, :count], out=design[:, :count])
    return design


def _minimise(block: Callable[[int], np.ndarray], y: np.ndarray, penalty: np.ndarray, epsilon: float) -> np.ndarray:
    """Each Newton step is a ridge fit to the rows outside the tube, which are the support vectors.

    A step takes one pass over the rows. The first fits them all, as if there were no tube.
    """
    hessian, outside = penalty.copy(), np.zeros(len(y), dtype=bool)
    best = weights = np.zeros(len(penalty))
    least = np.inf
    for step in range(NEWTON_STEPS):
        cost, right = weights @ penalty @ weights, np.zeros(len(penalty))
        for start in range(0, len(y), BLOCK_ROWS):
            design, rows = block(start), slice(start, start + BLOCK_ROWS)
            error = y[rows] - design @ weights
            width = epsilon if step else 0
            now = np.abs(error) >= width
            joined, left = design[now & ~outside[rows]], design[outside[rows] & ~now]
            hessian += joined.T @ joined - left.T @ left
            right += (now * (y[rows] - width * np.sign(error))) @ design
            cost += (np.maximum(np.abs(error) - epsilon, 0) ** 2).sum()
            outside[rows] = now
        if cost > least * 1.0001:
            weights = (weights + best) / 2  # The step went too far.
        elif step > 1 and cost > least * 0.999:
            return weights
        else:
            best, least, weights = weights, cost, np.linalg.solve(hessian, right)
    return best
