"""Stretches of the calendar in which a building is used alike: terms, vacations, and changes of base load.

All arrays have a row per civil day and a column per hour, with NaN where there is no reading.
"""

from itertools import pairwise

import numpy as np

LEAST_DAYS = 7
PENALTIES = (100, 40, 16, 6)
"""What one more stretch must explain, in days' worth of scatter. Validation picks one, or none at all."""
CLEARLY_BETTER = 0.98
FOLDS = 3
PRIOR_DAYS = 2
FADE_DAYS = 21
"""Beyond the readings, use returns to its overall pattern with this time constant."""


def find_stretches(departures: np.ndarray, in_use: np.ndarray) -> list[np.ndarray]:
    """The days with readings, cut into as many stretches as help to predict weeks that are left out."""
    read = np.flatnonzero(np.isfinite(departures).sum(axis=1) >= 12)
    if len(read) < 2 * FOLDS * LEAST_DAYS:
        return [read]
    folds = np.unique(read // 7, return_inverse=True)[1] % FOLDS
    errors = np.zeros(1 + len(PENALTIES))
    for fold in range(FOLDS):
        tested = read[folds == fold]
        for number, stretches in enumerate(_partitions(departures, in_use, read[folds != fold])):
            errors[number] += np.nansum((departures - levels(departures, in_use, stretches))[tested] ** 2)
    best = 0
    for number, error in enumerate(errors):
        best = number if error < CLEARLY_BETTER * errors[best] else best
    return _partitions(departures, in_use, read)[best]


def levels(departures: np.ndarray, in_use: np.ndarray, stretches: list[np.ndarray]) -> np.ndarray:
    """For every day, its stretch's mean departure on such days. Days between two stretches blend them."""
    result = np.zeros(departures.shape)
    if len(stretches) < 2:
        return result
    days, ends = np.arange(len(departures)), np.ravel([stretch[[0, -1]] for stretch in stretches])
    for stretch, own in zip(stretches, np.eye(len(stretches)), strict=True):
        weight = np.interp(days, ends, own.repeat(2))
        common = shrunk_mean(departures[stretch], 0, 0.5)
        for kind in (True, False):
            mean = shrunk_mean(departures[stretch[in_use[stretch] == kind]], common, PRIOR_DAYS / 2)
            result += np.outer(weight * (in_use == kind), mean)
    beyond = np.maximum(0, np.maximum(ends[0] - days, days - ends[-1]) - 7)
    return result * np.exp(-beyond / FADE_DAYS)[:, None]


def shrunk_mean(days: np.ndarray, prior: np.ndarray | float, prior_days: float) -> np.ndarray:
    """The mean by hour, as if there were `prior_days` more days with the values of `prior`."""
    return (np.nansum(days, axis=0) + prior_days * prior) / (np.isfinite(days).sum(axis=0) + prior_days)


def _partitions(departures: np.ndarray, in_use: np.ndarray, read: np.ndarray) -> list[list[np.ndarray]]:
    """The uncut days, then the best cuts under each penalty, by optimal partitioning (Jackson et al., 2005)."""
    values, size = np.nan_to_num(departures[read]), len(read)
    explained, steps = np.zeros((size + 1, size + 1)), []
    for kind in (True, False):
        chosen = in_use[read] == kind
        sums = np.vstack([np.zeros(24), np.cumsum(values * chosen[:, None], axis=0)])
        counts, squares = np.append(0, np.cumsum(chosen)), (sums**2).sum(axis=1)
        explained += (squares[:, None] + squares - 2 * sums @ sums.T) / np.maximum(counts - counts[:, None], 1)
        steps.append((np.diff(values[chosen], axis=0) ** 2).sum(axis=1))
    scatter = np.median(np.concatenate(steps)) / 2 + 1e-12

    penalties = scatter * np.array(PENALTIES)
    gain = np.full((size + 1, len(penalties)), -np.inf)
    gain[0], start = 0, np.zeros(gain.shape, dtype=int)
    for end in range(LEAST_DAYS, size + 1):
        options = gain[: end - LEAST_DAYS + 1] + explained[: end - LEAST_DAYS + 1, end, None]
        start[end], gain[end] = options.argmax(axis=0), options.max(axis=0) - penalties

    def traced(column: int) -> list[np.ndarray]:
        cuts = [size]
        while cuts[0]:
            cuts.insert(0, start[cuts[0], column])
        return [read[first:last] for first, last in pairwise(cuts)]

    return [[read], *map(traced, range(len(penalties)))]
