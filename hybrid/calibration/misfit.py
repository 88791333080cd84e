"""How far a model's energy is from all the meters together.

Each meter's residuals are split into parts: weekly means or bills, days within their week, the shape of each
season's mean day, and the total. Each part is weighed by its own scatter. So wrong hours of use cannot bias the
totals, and a drift in use cannot bias the response to weather. Single hours are not compared, as plant that cycles
makes them erratic.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from hybrid.building.outputs import SPLIT
from hybrid.calibration.loads import remainder
from hybrid.core.columns import EXPORT, GENERATION, IMPORT
from hybrid.core.fuels import THERMAL_FUELS
from hybrid.inputs.calendar import WORKING
from hybrid.study.billing import bill_of
from hybrid.study.held_out import week_numbers

METER_ERROR = 0.01
"""No part is trusted to fit better than this share of its meter's mean."""
BILL_ERROR = 0.02
LEAST_LOAD = 0.1
"""Recovered loads are at least this share of the main meter, which keeps the plant from taking all of it."""
TOTAL_TOLERANCE = 0.25
MOST_INFLATION = 10
SEASON_HOURS = 13 * 168
PLANT_METERS = ("hvac_kwh", *THERMAL_FUELS)

Reading = Callable[[np.ndarray], np.ndarray]
"""From the model's energy by hour and end use, what one meter would read in each hour."""


@dataclass(frozen=True)
class MeterTerm:
    parts: Callable[[np.ndarray], list[np.ndarray]]
    """From the model's energy by hour and use: residuals whose squares add up to each part's mean square."""
    count: float
    """What each part is worth in independent observations: one a week, since errors repeat and run in streaks."""
    floor_kw: float


@dataclass(frozen=True)
class Misfit:
    terms: list[MeterTerm]
    uses: list[str]
    """The end uses that are the columns of the model's energy."""

    @classmethod
    def of(
        cls,
        fitting: pd.DataFrame,
        bills: pd.DataFrame,
        days: pd.DataFrame,
        recovered: list[str],
        uses: list[str],
        generation: pd.Series | None = None,
    ) -> Self:
        """`fitting` and `bills` are the readings and the bills that are not held out."""

        def total_of(names: list[str]) -> Reading:
            columns = np.isin(uses, names).astype(float)
            return lambda energy: energy @ columns

        def reading_of(meter: str) -> Reading:
            if meter not in (IMPORT, EXPORT):
                return total_of(SPLIT[meter])
            own_use, made, sign = (
                total_of(SPLIT["electricity_kwh"]),
                np.asarray(generation),
                1 if meter == IMPORT else -1,
            )
            return lambda energy: (sign * (own_use(energy) - made)).clip(min=0)

        terms = [_hourly(fitting[name], reading_of(name), days) for name in PLANT_METERS if name in fitting]
        if "electricity_kwh" in fitting:
            measured, rest = remainder(fitting)
            reading = total_of([use for use in rest if use.removesuffix("_kwh") not in recovered])
            terms.append(_hourly(measured, reading, days, fitting["electricity_kwh"].mean(), free=bool(recovered)))
        for use, own in bills[bills["use"] != GENERATION].groupby("use"):
            terms.append(_billed(own, reading_of(use), fitting.index))
        return cls([term for term in terms if term], uses)

    def cost(self, energy: np.ndarray) -> float:
        """Minus twice the log likelihood, with each part's scatter unknown."""
        return sum(
            term.count * np.log(part @ part + term.floor_kw**2) for term in self.terms for part in term.parts(energy)
        )

    def relative_gain(self, fall_in_cost: float, energy: np.ndarray) -> float:
        """The share by which every part's scatter would have to shrink for the cost to fall by this much."""
        return fall_in_cost / (2 * sum(term.count * len(term.parts(energy)) for term in self.terms))

    def cost_of_shape(self, energy: np.ndarray) -> float:
        """The least cost when the plant's electricity and each other fuel may each take a factor.

        A wrong efficiency must not decide for whichever of two models happens to offset it.
        """
        from scipy.optimize import minimize

        groups = np.array([np.isin(self.uses, SPLIT[name]) for name in PLANT_METERS], dtype=float)
        groups = groups[groups.any(axis=1)]
        return minimize(
            lambda logs: self.cost(energy * np.exp(logs @ groups)), np.zeros(len(groups)), method="Powell", tol=1e-3
        ).fun

    def weighted(self, at: np.ndarray, *, cautious: bool = False) -> Callable[[np.ndarray], np.ndarray]:
        """Residuals whose sum of squares changes as `cost` does near this energy.

        `cautious` counts a bill as one observation, and fewer still where each error is like the one before.
        """
        weights = []
        for term in self.terms:
            parts = term.parts(at)
            for part in parts:
                count = min(term.count, len(part)) / _inflation(parts[0]) if cautious else term.count
                weights.append(np.sqrt(count / (part @ part + term.floor_kw**2)))

        def residuals(energy: np.ndarray) -> np.ndarray:
            parts = (part for term in self.terms for part in term.parts(energy))
            return np.concatenate([weight * part for weight, part in zip(weights, parts, strict=True)])

        return residuals


def _inflation(series: np.ndarray) -> float:
    """The factor by which lag-one autocorrelation inflates the variance of a mean (ASHRAE Guideline 14, Annex B)."""
    rho = np.clip(series[1:] @ series[:-1] / (series @ series + 1e-30), 0, 0.99)
    return min((1 + rho) / (1 - rho), MOST_INFLATION)


def _in_proportion(measured: float, error: np.ndarray) -> np.ndarray:
    """A small error as it is. A large one grows so fast that no gain in the other parts can pay for it.

    It goes by the ratio, so a model that has a tenth of the total is drawn as hard as one with ten times it.
    """
    if measured <= 0:
        return error
    ratio = -np.log(np.clip(1 - error / measured, 1e-3, 1e3))
    return measured * ratio * np.exp(np.abs(ratio) / TOTAL_TOLERANCE)


def _softened(errors: np.ndarray) -> np.ndarray:
    """A few hours or days that the model cannot have known of must not decide."""
    usual = np.abs(errors).mean() + 1e-12
    return usual * np.arcsinh(errors / usual)


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.bincount(groups, values) / np.bincount(groups)


def _hourly(
    kwh: pd.Series, reading: Reading, days: pd.DataFrame, mean_kw: float | None = None, *, free: bool = False
) -> MeterTerm | None:
    """With `free`, the meter also has loads that take whatever follows the day type and the hour."""
    rows = np.flatnonzero(kwh.notna())
    if not len(rows):
        return None
    measured = kwh.to_numpy()[rows]
    day, week = pd.factorize(rows // 24)[0], pd.factorize(week_numbers(kwh.index).iloc[rows])[0]
    week_of_day = _means(week, day).round().astype(int)
    slots = days.iloc[rows].assign(season=rows // SEASON_HOURS, working=lambda each: each["day_type"] == WORKING)
    cell, slot = (
        slots.groupby(keys).ngroup().to_numpy() for keys in (["season", "working", "hour"], ["day_type", "hour"])
    )
    day_weight, week_weight, cell_weight = (np.sqrt(np.bincount(groups) / len(rows)) for groups in (day, week, cell))
    least = LEAST_LOAD * _means(measured, slot)

    def parts(energy: np.ndarray) -> list[np.ndarray]:
        error = measured - reading(energy)[rows]
        if free:
            error = error - np.maximum(_means(error, slot), least)[slot]
        daily, weekly = _means(error, day), _means(error, week)
        hourly = _means(error - daily[day], cell) * cell_weight
        within_weeks = (daily - weekly[week_of_day]) * day_weight
        total = error.mean(keepdims=True)
        total = total if mean_kw else _in_proportion(measured.mean(), total)
        return [weekly * week_weight, _softened(within_weeks), _softened(hourly), total]

    return MeterTerm(parts, len(rows) / 168, METER_ERROR * max(mean_kw or measured.mean(), 1e-6))


def _billed(bills: pd.DataFrame, reading: Reading, hours: pd.DatetimeIndex) -> MeterTerm | None:
    if bills.empty:
        return None
    bill = bill_of(hours, bills).to_numpy()
    rows, measured = np.flatnonzero(bill >= 0), bills["kwh"].to_numpy()
    unit = len(rows) / np.sqrt(len(bills))

    def parts(energy: np.ndarray) -> list[np.ndarray]:
        error = measured - np.bincount(bill[rows], reading(energy)[rows], len(bills))
        return [error / unit, _in_proportion(measured.sum(), error.sum(keepdims=True)) / len(rows)]

    return MeterTerm(parts, len(rows) / 168, BILL_ERROR * max(measured.sum() / len(rows), 1e-6))
