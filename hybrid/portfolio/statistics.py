"""Quantiles, ranks and outliers among buildings."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def pinball(true: ArrayLike, lines: ArrayLike, quantiles: ArrayLike) -> float:
    """The mean loss of quantile lines, in the values' unit. `lines` has a row per value and a column per quantile."""
    above, shares = np.asarray(true)[:, None] - np.asarray(lines), np.asarray(quantiles)
    return float(np.maximum(shares * above, (shares - 1) * above).mean())


def within_fences(values: pd.Series) -> pd.Series:
    """Whether each value is within 1.5 interquartile ranges of the quartiles."""
    low, high = values.quantile([0.25, 0.75])
    return values.between(low - 1.5 * (high - low), high + 1.5 * (high - low))


def percentile(values: ArrayLike, among: ArrayLike) -> np.ndarray:
    """The percentage of `among` that is lower, with ties counted as half. NaN stays NaN."""
    values, ordered = np.asarray(values, dtype=float), np.sort(np.asarray(among, dtype=float))
    ranks = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.where(np.isnan(values), np.nan, 50 * ranks / len(ordered))
