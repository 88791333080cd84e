"""Error measures, all in percent unless their name carries a unit."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

Resolution = Literal["hourly", "monthly"]

LIMITS: dict[Resolution, tuple[float, float]] = {"hourly": (10, 30), "monthly": (5, 15)}
"""|NMBE| and CV(RMSE) allowed by ASHRAE Guideline 14 (2002 and 2014)."""


@dataclass(frozen=True)
class Fit:
    """A Guideline 14 verdict on `n` pairs of values."""

    nmbe: float
    cv_rmse: float
    n: int
    passes: bool


@dataclass(frozen=True)
class Errors:
    """A predictor's errors on `n` hours."""

    mre: float
    mae_kwh: float
    rmse_kwh: float
    cv_rmse: float
    r2: float
    n: int


@dataclass(frozen=True)
class Accuracy:
    """Errors of any quantity: `mae` and `rmse` are in its unit. What is undefined is NaN."""

    mae: float
    rmse: float
    cv_rmse: float
    nmbe: float
    r2: float


def paired(measured: pd.Series, simulated: pd.Series, resolution: Resolution = "hourly") -> pd.DataFrame:
    """Both series over the hours that have a reading. Months with under half their hours are left out."""
    hours = pd.DataFrame({"measured": measured, "simulated": simulated}).dropna()
    if resolution == "hourly":
        return hours
    months = hours.resample("MS")
    sums = months.sum()
    return sums[months.size() >= 12 * sums.index.days_in_month]


def guideline14(measured: pd.Series, simulated: pd.Series, resolution: Resolution) -> Fit | None:
    """NMBE = sum(m - s) / ((n - 1) mean(m)), and CV(RMSE) likewise. None where they are undefined."""
    return fit_of(paired(measured, simulated, resolution), resolution)


def fit_of(pairs: pd.DataFrame, resolution: Resolution) -> Fit | None:
    """The same from `measured` and `simulated` values that are summed already, as bills are."""
    n, mean = len(pairs), pairs["measured"].mean()
    if n < 2 or mean <= 0:
        return None
    residual = pairs["measured"] - pairs["simulated"]
    nmbe = float(100 * residual.sum() / ((n - 1) * mean))
    cv_rmse = float(100 * np.sqrt((residual**2).sum() / (n - 1)) / mean)
    nmbe_limit, cv_limit = LIMITS[resolution]
    return Fit(nmbe, cv_rmse, n, abs(nmbe) <= nmbe_limit and cv_rmse <= cv_limit)


def errors(true: pd.Series, predicted: pd.Series) -> Errors | None:
    """Hourly errors, or None where they are undefined.

    MRE divides by the true value. An end use that switches off has no relative error then, so MRE
    counts only hours above 1% of the mean; the other measures count every hour.
    """
    fit = guideline14(true, predicted, "hourly")
    pairs = paired(true, predicted)
    true, residual = pairs["measured"], pairs["measured"] - pairs["simulated"]
    if fit is None or true.var() == 0:
        return None
    found = accuracy(true, pairs["simulated"])
    return Errors(
        mre=float(100 * (residual.abs() / true)[true > 0.01 * true.mean()].mean()),
        mae_kwh=found.mae,
        rmse_kwh=found.rmse,
        cv_rmse=found.cv_rmse,
        r2=found.r2,
        n=fit.n,
    )


def accuracy(true: ArrayLike, predicted: ArrayLike) -> Accuracy:
    """Of values that pair by position. CV(RMSE) and NMBE are Guideline 14's."""
    measured, simulated = np.asarray(true, dtype=float), np.asarray(predicted, dtype=float)
    fit = fit_of(pd.DataFrame({"measured": measured, "simulated": simulated}, copy=False), "hourly")
    squared, variance = float(np.mean((measured - simulated) ** 2)), float(measured.var())
    return Accuracy(
        mae=float(np.abs(measured - simulated).mean()),
        rmse=squared**0.5,
        cv_rmse=fit.cv_rmse if fit else np.nan,
        nmbe=fit.nmbe if fit else np.nan,
        r2=1 - squared / variance if variance else np.nan,
    )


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
