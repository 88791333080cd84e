"""Quantiles, ranks and outliers among buildings. A weight is the number of buildings that a surveyed one stands for."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def quantiles(values: ArrayLike, shares: ArrayLike, weights: ArrayLike | None = None) -> np.ndarray:
    """With unequal weights, the least values at which the cumulative weight reaches each share. Otherwise they are
    interpolated between neighbours, as a spreadsheet does.
    """
    values, shares = np.asarray(values, dtype=float), np.asarray(shares, dtype=float)
    if weights is None or not np.ptp(np.asarray(weights)):
        return np.quantile(values, shares)
    return np.quantile(values, shares, weights=np.asarray(weights, dtype=float), method="inverted_cdf")


def percentile(values: ArrayLike, among: ArrayLike, weights: ArrayLike | None = None) -> np.ndarray:
    """The percentage of `among`, by their weights, that is lower. Ties count as half, and NaN stays NaN."""
    values, among = np.asarray(values, dtype=float), np.asarray(among, dtype=float)
    order = among.argsort()
    ordered_weights = np.ones(len(among)) if weights is None else np.asarray(weights, dtype=float)[order]
    cumulative = np.append(0, ordered_weights.cumsum())
    lower = cumulative[np.searchsorted(among[order], values, "left")]
    not_higher = cumulative[np.searchsorted(among[order], values, "right")]
    return np.where(np.isnan(values), np.nan, 50 * (lower + not_higher) / cumulative[-1])


def pinball(true: ArrayLike, lines: np.ndarray, shares: list[float], weights: ArrayLike | None = None) -> float:
    """The mean loss of quantile lines, in the values' unit. `lines` has a row per value and a column per share."""
    from sklearn.metrics import mean_pinball_loss

    each_line = zip(np.transpose(lines), shares, strict=True)
    return float(
        np.mean([mean_pinball_loss(true, line, alpha=share, sample_weight=weights) for line, share in each_line])
    )


def within_fences(values: pd.Series, by: list[pd.Series] | None = None) -> pd.Series:
    """Whether each value is within 1.5 interquartile ranges of the quartiles of all, or of its group."""
    groups = values.groupby(by or np.zeros(len(values)))
    low, high = groups.transform("quantile", 0.25), groups.transform("quantile", 0.75)
    return values.between(low - 1.5 * (high - low), high + 1.5 * (high - low))
