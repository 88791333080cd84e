"""How far a model's energy is from all the meters together.

Each meter's residuals are split into three parts that do not overlap: weekly means, days within their week, and
hours within their day. Each part is weighed by its own scatter. So wrong hours of use cannot bias the totals, and a
drift in use cannot bias the response to weather.
"""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from hybrid.billing import bill_of
from hybrid.building.outputs import SPLIT
from hybrid.calibration.loads import remainder
from hybrid.held_out import fitting_bills, week_numbers

USES = [*SPLIT["electricity_kwh"], *SPLIT["gas_kwh"]]
METER_ERROR = 0.01
"""No part is trusted to fit better than this share of its meter's mean."""
BILL_ERROR = 0.02
LEAST_LOAD = 0.1
"""Recovered loads are at least this share of the main meter, which keeps the plant from taking all of it."""
MOST_INFLATION = 10


@dataclass(frozen=True)
class Channel:
    parts: Callable[[np.ndarray], list[np.ndarray]]
    """From the model's energy by hour and use: residuals whose squares add up to each part's mean square."""
    count: float
    """What each part is worth in independent observations: one a week, since errors repeat and run in streaks."""
    floor_kw: float


@dataclass(frozen=True)
class Misfit:
    channels: list[Channel]

    @classmethod
    def of(
        cls,
        fitting: pd.DataFrame,
        bills: pd.DataFrame,
        days: pd.DataFrame,
        recovered: list[str],
        held_out_from: dt.date | None,
    ) -> Self:
        channels = [_hourly(fitting[name], SPLIT[name]) for name in ("hvac_kwh", "gas_kwh") if name in fitting]
        if "electricity_kwh" in fitting:
            measured, uses = remainder(fitting)
            uses = [use for use in uses if use.removesuffix("_kwh") not in recovered]
            channels.append(_hourly(measured, uses, fitting["electricity_kwh"].mean(), days if recovered else None))
        for use, own in bills.groupby("use"):
            channels.append(_billed(fitting_bills(own, held_out_from), SPLIT[use], fitting.index))
        return cls([channel for channel in channels if channel])

    def cost(self, energy: np.ndarray) -> float:
        """Minus twice the log likelihood, with each part's scatter unknown."""
        return sum(
            channel.count * np.log(part @ part + channel.floor_kw**2)
            for channel in self.channels
            for part in channel.parts(energy)
        )

    def weighted(self, at: np.ndarray, *, cautious: bool = False) -> Callable[[np.ndarray], np.ndarray]:
        """Residuals whose sum of squares changes as `cost` does near this energy.

        `cautious` counts fewer observations where one week's error is like the next's.
        """
        weights = []
        for channel in self.channels:
            parts = channel.parts(at)
            count = channel.count / (_inflation(parts[0]) if cautious else 1)
            weights += [np.sqrt(count / (part @ part + channel.floor_kw**2)) for part in parts]

        def residuals(energy: np.ndarray) -> np.ndarray:
            parts = (part for channel in self.channels for part in channel.parts(energy))
            return np.concatenate([weight * part for weight, part in zip(weights, parts, strict=True)])

        return residuals


def _inflation(series: np.ndarray) -> float:
    """Of a mean's variance, by the series' lag-one autocorrelation."""
    rho = np.clip(series[1:] @ series[:-1] / (series @ series + 1e-30), 0, 0.99)
    return min((1 + rho) / (1 - rho), MOST_INFLATION)


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.bincount(groups, values) / np.bincount(groups)


def _hourly(
    kwh: pd.Series, uses: list[str], mean_kw: float | None = None, days: pd.DataFrame | None = None
) -> Channel | None:
    """With `days`, the meter also has loads that follow the day type and the hour, and are free."""
    rows = np.flatnonzero(kwh.notna())
    if not len(rows):
        return None
    measured, columns = kwh.to_numpy()[rows], np.isin(USES, uses).astype(float)
    day, week = pd.factorize(rows // 24)[0], pd.factorize(week_numbers(kwh.index).iloc[rows])[0]
    week_of_day = _means(week, day).round().astype(int)
    day_weight, week_weight = (np.sqrt(np.bincount(groups) / len(rows)) for groups in (day, week))
    if days is not None:
        slot = days.iloc[rows].groupby(["day_type", "hour"]).ngroup().to_numpy()
        least = LEAST_LOAD * _means(measured, slot)

    def parts(energy: np.ndarray) -> list[np.ndarray]:
        error = measured - (energy @ columns)[rows]
        if days is not None:
            error = error - np.maximum(_means(error, slot), least)[slot]
        daily, weekly = _means(error, day), _means(error, week)
        hourly = (error - daily[day]) / np.sqrt(len(rows))
        return [weekly * week_weight, (daily - weekly[week_of_day]) * day_weight, hourly]

    return Channel(parts, len(rows) / 168, METER_ERROR * max(mean_kw or measured.mean(), 1e-6))


def _billed(bills: pd.DataFrame, uses: list[str], hours: pd.DatetimeIndex) -> Channel | None:
    if bills.empty:
        return None
    bill, columns = bill_of(hours, bills).to_numpy(), np.isin(USES, uses).astype(float)
    rows, measured = np.flatnonzero(bill >= 0), bills["kwh"].to_numpy()
    unit = len(rows) / np.sqrt(len(bills))

    def parts(energy: np.ndarray) -> list[np.ndarray]:
        return [(measured - np.bincount(bill[rows], (energy @ columns)[rows], len(bills))) / unit]

    # A bill is worth the three parts of a week, as no other part speaks for its meter.
    return Channel(parts, min(len(bills), 3 * len(rows) / 168), BILL_ERROR * max(measured.sum() / len(rows), 1e-6))
