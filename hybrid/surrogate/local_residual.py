"""The local residual: what the readings of nearby days say of a day, beyond its weather and drivers.

Errors run in streaks: a heater left on for a month, a busy fortnight. Two learners that err differently are
averaged: a Gaussian process over days, and boosted trees that see the date. Far from any reading the correction is 0.
"""

from itertools import product

import numpy as np
import pandas as pd

from hybrid.inputs.calendar import OPEN_DAYS
from hybrid.surrogate.trees import fit_trees

BANDS = (slice(0, 1), slice(1, 5), slice(5, 24))
"""Of a day's cosine components."""
MEMORIES_DAYS = (4, 12, 40)
NOISES = (0.1, 0.4, 1.5, 6, 25)
"""A day's own variance, over that of the streaks. Validation on whole weeks picks these two for each band."""
SHARED, SAME_KIND, SAME_WEEKDAY = 0.55, 0.35, 0.1
LEAST_DAYS = 14
NEAR_DAYS, FADE_DAYS = 7, 7


def fit_local_residual(errors: pd.Series, day_types: pd.Series, x: np.ndarray, seasonal: np.ndarray) -> np.ndarray:
    """A correction for every hour of the period, from `errors`, which is NaN where there is no reading.

    `x` has features for the trees. `seasonal` is what calibration has already taken from the same readings: it has
    left their errors too small, so the Gaussian process starts from the errors without it.
    """
    day, known = np.arange(len(errors)) // 24, errors.notna().to_numpy()
    read = np.flatnonzero(np.bincount(day, known) >= 12)
    if len(read) < LEAST_DAYS:
        return np.zeros(len(errors))
    in_use = day_types.isin(OPEN_DAYS).groupby(day).mean().to_numpy() > 0.5
    smooth = _over_days((errors + seasonal).to_numpy().reshape(-1, 24), read, in_use) - seasonal
    dated = np.column_stack([x, day, day % 7])
    trees = fit_trees(dated[known], errors.to_numpy()[known], rounds=120, depth=5, rate=0.08, leaf=30).predict(dated)
    beyond = np.abs(np.arange(len(in_use))[:, None] - read).min(axis=1)[day] - NEAR_DAYS
    return (smooth + trees) / 2 * np.exp(-beyond.clip(min=0) / FADE_DAYS)


def _over_days(errors: np.ndarray, read: np.ndarray, in_use: np.ndarray) -> np.ndarray:
    """A day's mean, its broad shape and its fine shape each have a memory of their own."""
    from scipy.fft import dct, idct

    table, result = pd.DataFrame(errors), np.zeros(errors.shape)
    values = table.iloc[read].interpolate(axis=1, limit_direction="both").to_numpy()
    limit = 4 * values.std()  # An event says nothing of the days around it.
    values = dct(values.clip(-limit, limit), norm="ortho")

    apart = np.abs(np.arange(len(table))[:, None] - read)
    likeness = SHARED + (in_use[:, None] == in_use[read]) * (SAME_KIND + SAME_WEEKDAY * (apart % 7 == 0))
    weeks = [np.flatnonzero(read // 7 == week) for week in np.unique(read // 7)]
    least = [(values[:, band] ** 2).sum() for band in BANDS]
    for memory, noise in product(MEMORIES_DAYS, NOISES):
        kernel = likeness * np.exp(-apart / memory)
        inverse = np.linalg.inv(kernel[read] + noise * np.eye(len(read)))
        weights = inverse @ values
        # Each week's error when it is left out, in closed form.
        left_out = np.vstack([np.linalg.solve(inverse[np.ix_(week, week)], weights[week]) for week in weeks])
        for number, band in enumerate(BANDS):
            if (cost := (left_out[:, band] ** 2).sum()) < least[number]:
                least[number], result[:, band] = cost, kernel @ weights[:, band]
    return idct(result, norm="ortho").ravel()
