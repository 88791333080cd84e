"""Error measures, all in percent unless their name carries a unit."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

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
    return Errors(
        mre=float(100 * (residual.abs() / true)[true > 0.01 * true.mean()].mean()),
        mae_kwh=float(residual.abs().mean()),
        rmse_kwh=float(np.sqrt((residual**2).mean())),
        cv_rmse=fit.cv_rmse,
        r2=float(1 - (residual**2).mean() / true.var(ddof=0)),
        n=fit.n,
    )
