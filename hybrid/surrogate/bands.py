"""How far single hours stray from the predictor, measured on the held-out weeks."""

from dataclasses import dataclass

import pandas as pd

from hybrid.surrogate.drift import REACH_DAYS

TARGETS = ("electricity", "gas")
COVERAGE = 0.9
LEAST_HOURS = 48


@dataclass(frozen=True)
class Band:
    """By plant state, the multiple of `band_scale` that holds 90% of the errors."""

    near: dict[str, float]
    """Within a week of readings, whose drift is known."""
    far: dict[str, float]
    mean_kwh: float


def band_scale(kwh: pd.Series, mean_kwh: float) -> pd.Series:
    """Errors grow with the energy that had to be predicted, and never vanish."""
    return kwh.abs() + mean_kwh / 2


def is_near_readings(read: pd.Series) -> pd.Series:
    return read.rolling(2 * 24 * REACH_DAYS, center=True, min_periods=1).max() > 0


def measure_band(predicted: pd.Series, near: pd.Series, far: pd.Series, running: pd.Series) -> Band | None:
    """`near` and `far` are the errors with and without the drift, and NaN where there is no reading."""
    mean_kwh = float(predicted.abs().mean()) + 1e-9

    def widths(errors: pd.Series) -> dict[str, float]:
        scores = (errors.abs() / band_scale(predicted, mean_kwh)).dropna()
        own = {state: scores[running == (state == "on")] for state in ("off", "on")}
        return {
            state: float((each if len(each) >= LEAST_HOURS else scores).quantile(COVERAGE))
            for state, each in own.items()
        }

    return Band(widths(near), widths(far), mean_kwh) if near.count() >= LEAST_HOURS else None
