"""The hourly residual: what the surrogates miss in each single hour of the period.

They see weather and drivers but no date, so they cannot know a seasonal set point, or that the ground is warmer in
autumn than in spring. All runs share the period's hours, so each hour gets its own line in the three drivers.
"""

import numpy as np
import pandas as pd

DRIVERS = ["gains.lighting", "gains.equipment", "share.now"]
USUAL_WEIGHT = 9
"""The calibrated run counts as this many others, since most scenarios stay near it."""
RIDGE = 0.03
"""On slopes, with each driver as a share of its highest value."""

HourlyResidual = dict[str, pd.DataFrame]
"""By hour: the drivers' `low` and `high` in the runs, and for each use a constant and three slopes."""


def fit_hourly_residual(
    runs: list[pd.DataFrame], errors: dict[str, np.ndarray], hours: pd.DatetimeIndex
) -> HourlyResidual:
    """`runs` are features, with the calibrated run first. Each of `errors` has a column for each run."""
    drivers = np.stack([run[DRIVERS].to_numpy() for run in runs], axis=1)
    design = np.concatenate([np.ones((len(hours), len(runs), 1)), drivers], axis=2)
    weighted = design.transpose(0, 2, 1) * np.array([USUAL_WEIGHT, *[1] * (len(runs) - 1)])
    penalty = np.diag([0, *(RIDGE * drivers.max(axis=(0, 1)) ** 2 + 1e-9)])
    solver = np.linalg.solve(weighted @ design + penalty, weighted)
    found = {use: (solver @ each[:, :, None])[:, :, 0] for use, each in errors.items()}
    found |= {"low": drivers.min(axis=1), "high": drivers.max(axis=1)}
    return {name: pd.DataFrame(values, hours) for name, values in found.items()}


def hourly_residual_of(residual: HourlyResidual, use: str, x: pd.DataFrame) -> np.ndarray:
    """For features by hour. It goes no further than the runs did, and is 0 where the plant's state is not theirs."""
    if use not in residual:
        return np.zeros(len(x))
    low, high, line = (residual[name].reindex(x.index, fill_value=0).to_numpy() for name in ("low", "high", use))
    drivers = x[DRIVERS].to_numpy()
    kwh = line[:, 0] + (line[:, 1:] * drivers.clip(low, high)).sum(axis=1)
    return kwh * ((drivers[:, -1] > 0) == (high[:, -1] > 0))
