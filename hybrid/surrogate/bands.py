"""How far single hours stray from the predictor, measured on the held-out weeks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hybrid.core.columns import SUB_METERS
from hybrid.study.drivers import rest_of_electricity
from hybrid.surrogate.local_residual import NEAR_DAYS
from hybrid.surrogate.predictor import STATES

COVERAGE = 0.9
LEAST_HOURS = 48
OUTLIER = 3
"""An error of more standard deviations than this is an event, and does not shape the band."""
MOST_NOISE = 0.02
"""Meters that disagree by more than this share of their readings have a real load between them."""
MEDIAN_STEP = 0.954
"""Between two draws of normal noise, in its standard deviations."""
UNRESOLVED = 0.2
"""An error with less than this share of the noise's variance cannot be told from none."""


@dataclass(frozen=True)
class Band:
    """By plant state, the weights on `_terms` that give the square of the 90% half-width."""

    near: dict[str, list[float]]
    """Within a week of readings, where the local residual is known."""
    far: dict[str, list[float]]

    def half_width(self, energy: pd.DataFrame, target: str, read: pd.Series) -> pd.Series:
        """`read` says which hours of the period have a reading."""
        near = (read.rolling(2 * 24 * NEAR_DAYS, center=True, min_periods=1).max() > 0)[energy.index]
        terms, on = _terms(energy, target), energy["hvac_in_use"] > 0
        squares = (np.where(on, terms @ each["on"], terms @ each["off"]) for each in (self.near, self.far))
        return pd.Series(np.sqrt(np.where(near, *squares)), energy.index)


def modelled_part(energy: pd.DataFrame, target: str) -> pd.Series:
    """What the predictor has to work out. Lighting and equipment are given."""
    return rest_of_electricity(energy) if target == "electricity" else energy[f"{target}_kwh"]


def measure_band(readings: pd.DataFrame, near: pd.DataFrame, far: pd.DataFrame, target: str) -> Band | None:
    """`readings` are NaN where none is held out. `near` is predicted with the local residual, and `far` without."""
    true = readings[f"{target}_kwh"]
    noise = _meter_noise(readings, near) if target == "electricity" else np.zeros(len(true))

    def weights(energy: pd.DataFrame) -> dict[str, list[float]]:
        errors, terms = (true - energy[f"{target}_kwh"]).to_numpy(), _terms(energy, target)
        known, on = true.notna().to_numpy(), energy["hvac_in_use"].to_numpy() > 0
        rows = (own if (own := known & (on == running)).sum() >= LEAST_HOURS else known for running in (False, True))
        return {state: _fit(errors[own], terms[own], noise[own]) for state, own in zip(STATES, rows, strict=True)}

    return Band(weights(near), weights(far)) if true.count() >= LEAST_HOURS else None


def _meter_noise(readings: pd.DataFrame, predicted: pd.DataFrame) -> np.ndarray:
    """The variance that the meters add to each hour's error. The band is of the energy, so it leaves that out.

    It shows where a main meter and its sub-meters disagree in a way that changes from one hour to the next.
    """
    errors = readings[["electricity_kwh", *SUB_METERS]] - predicted[["electricity_kwh", *SUB_METERS]]
    squares = predicted[["electricity_kwh", *SUB_METERS]] ** 2
    apart = errors["electricity_kwh"] - errors[list(SUB_METERS)].sum(axis=1, skipna=False)
    steps = (apart / np.sqrt(squares.sum(axis=1))).diff().dropna()
    share = steps.abs().median() / MEDIAN_STEP if len(steps) >= LEAST_HOURS else 0
    return (share**2 * squares.drop(columns="hvac_kwh").sum(axis=1) * (share <= MOST_NOISE)).to_numpy()


def _terms(energy: pd.DataFrame, target: str) -> np.ndarray:
    """An error may be constant, or grow with the modelled energy or its root, or with all that the meter reads."""
    kwh = modelled_part(energy, target).abs()
    return np.column_stack([np.ones(len(kwh)), kwh, kwh**2, energy[f"{target}_kwh"] ** 2])


def _fit(errors: np.ndarray, terms: np.ndarray, noise: np.ndarray) -> list[float]:
    """The variance beside the noise, by reweighted least squares, scaled so that both hold their share of errors."""
    from scipy.optimize import nnls

    floor = np.array([1e-4 * (errors**2).mean() + 1e-12, 0, 0, UNRESOLVED * noise.sum() / (terms[:, -1].sum() or 1)])
    weights = floor + np.array([(errors**2).mean(), 0, 0, 0])
    for _ in range(8):
        variance = terms @ weights + noise
        squares = np.minimum(errors**2, OUTLIER**2 * variance) - noise - terms @ floor
        weights = floor + nnls(terms / variance[:, None], squares / variance)[0]
    return (weights * np.quantile(errors**2 / (terms @ weights + noise), COVERAGE)).tolist()
