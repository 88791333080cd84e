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


def error_measures(measured: ArrayLike, simulated: ArrayLike) -> dict[str, float]:
    """`mae`, `rmse`, `cv_rmse`, `nmbe` and `r2` of values that pair by position. What is undefined is NaN.

    MAE and RMSE are in the values' unit. As in ASHRAE Guideline 14, NMBE = sum(m - s) / ((n - 1) mean(m)), and
    CV(RMSE) likewise has n - 1 degrees of freedom.
    """
    measured = np.asarray(measured, dtype=float)
    residual = measured - np.asarray(simulated, dtype=float)
    n, mean, variance = len(measured), measured.mean(), measured.var()
    sum_of_squares = (residual**2).sum()
    can_normalise = n > 1 and mean > 0
    measures = {
        "mae": np.abs(residual).mean(),
        "rmse": np.sqrt(sum_of_squares / n),
        "cv_rmse": 100 * np.sqrt(sum_of_squares / (n - 1)) / mean if can_normalise else np.nan,
        "nmbe": 100 * residual.sum() / ((n - 1) * mean) if can_normalise else np.nan,
        "r2": 1 - sum_of_squares / n / variance if variance else np.nan,
    }
    return {name: float(value) for name, value in measures.items()}


def paired(measured: pd.Series, simulated: pd.Series, resolution: Resolution = "hourly") -> pd.DataFrame:
    """Both series over the hours that have a reading. Months with under half their hours are left out."""
    hours = pd.DataFrame({"measured": measured, "simulated": simulated}).dropna()
    if resolution == "hourly":
        return hours
    months = hours.resample("MS")
    sums = months.sum()
    return sums[months.size() >= 12 * sums.index.days_in_month]


def guideline14(measured: pd.Series, simulated: pd.Series, resolution: Resolution) -> Fit | None:
    """The verdict on two hourly series, or None where its measures are undefined."""
    return fit_of(paired(measured, simulated, resolution), resolution)


def fit_of(pairs: pd.DataFrame, resolution: Resolution) -> Fit | None:
    """The same from `measured` and `simulated` values that are summed already, as bills are."""
    if pairs.empty:
        return None
    measures = error_measures(pairs["measured"], pairs["simulated"])
    nmbe, cv_rmse = measures["nmbe"], measures["cv_rmse"]
    if np.isnan(cv_rmse):
        return None
    nmbe_limit, cv_limit = LIMITS[resolution]
    return Fit(nmbe, cv_rmse, len(pairs), abs(nmbe) <= nmbe_limit and cv_rmse <= cv_limit)


def errors(true: pd.Series, predicted: pd.Series) -> Errors | None:
    """Hourly errors, or None where they are undefined.

    MRE divides by the true value. An end use that switches off has no relative error then, so MRE
    counts only hours above 1% of the mean; the other measures count every hour.
    """
    pairs = paired(true, predicted)
    if pairs.empty:
        return None
    true, predicted = pairs["measured"], pairs["simulated"]
    measures = error_measures(true, predicted)
    if np.isnan(measures["cv_rmse"]) or np.isnan(measures["r2"]):
        return None
    relative = (true - predicted).abs() / true
    return Errors(
        mre=float(100 * relative[true > 0.01 * true.mean()].mean()),
        mae_kwh=measures["mae"],
        rmse_kwh=measures["rmse"],
        cv_rmse=measures["cv_rmse"],
        r2=measures["r2"],
        n=len(pairs),
    )
