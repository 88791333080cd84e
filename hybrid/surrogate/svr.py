"""Support vector regression that scales to a study's quarter of a million rows.

The RBF kernel is spanned by a few hundred landmark rows (Nystroem's method), and the squared
epsilon-insensitive loss is minimised in the primal by Newton steps (Chapelle, 2007).
"""

from dataclasses import dataclass

import numpy as np

NEWTON_STEPS = 6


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
        return self.offset + _design(z, self.landmarks) @ self.weights


def fit_svr(
    x: np.ndarray, y: np.ndarray, *, c: float, epsilon: float, reach: np.ndarray, landmarks: int, trend: bool, seed: int
) -> Svr:
    """Minimise |w|^2 / 2 + c sum(max(0, |error| - epsilon)^2), with errors in standard deviations of y.

    `reach` is each feature's length scale in its standard deviations; infinity ignores a feature. Far
    from the data an RBF model returns to the mean. With `trend`, a linear kernel carries on there.
    """
    centre, spread = x.mean(axis=0), x.std(axis=0)
    scale = np.divide(1 / reach, spread, out=np.zeros_like(spread), where=spread > 1e-9)
    z = (x - centre) * scale
    offset, unit = y.mean(), y.std()
    chosen = z[np.random.default_rng(seed).permutation(len(z))[: landmarks if unit > 1e-9 else 1]]
    target = (y - offset) / (unit if unit > 1e-9 else 1)

    count = len(chosen)
    design = _design(z, chosen)
    if not trend:
        design[:, count:] = 0
    penalty = np.eye(design.shape[1])
    penalty[:count, :count] = _design(chosen, chosen)[:, :count] + 1e-7 * np.eye(count)
    weights = _minimise(design, target, penalty / (2 * c), epsilon)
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


def _minimise(design: np.ndarray, y: np.ndarray, penalty: np.ndarray, epsilon: float) -> np.ndarray:
    """Each Newton step is a ridge fit to the rows outside the tube, which are the support vectors."""

    def cost(weights: np.ndarray, error: np.ndarray) -> float:
        return float(weights @ penalty @ weights + (np.maximum(np.abs(error) - epsilon, 0) ** 2).sum())

    hessian = design.T @ design + penalty
    weights = np.linalg.solve(hessian, y @ design)
    error, outside = y - design @ weights, np.ones(len(y), dtype=bool)
    for _ in range(NEWTON_STEPS):
        now = np.abs(error) > epsilon
        joined, left = design[now & ~outside], design[outside & ~now]
        hessian += joined.T @ joined - left.T @ left
        outside = now
        step = np.linalg.solve(hessian, (outside * (y - epsilon * np.sign(error))) @ design) - weights
        change, before = design @ step, cost(weights, error)
        after, length = min((cost(weights + t * step, error - t * change), t) for t in (0, 0.125, 0.25, 0.5, 1))
        weights, error = weights + length * step, error - length * change
        if after > 0.999 * before:
            break
    return weights
