"""A few blocks of days that stand for the whole period, and the regression that carries their energy to every hour."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hybrid.inputs.calendar import DAY

BLOCK_DAYS = 5
"""Usually Friday to Tuesday: a weekend, the warm-up after it, and two ordinary days."""
LEAST_BLOCKS, MOST_BLOCKS = 4, 8
LENGTH_SCALE, RIDGE = 4.0, 0.05
"""Of the kernel regression, with each feature in its standard deviations."""


@dataclass(frozen=True)
class Sample:
    hours: pd.DatetimeIndex
    """Those of the whole period."""
    first_days: tuple[int, ...]
    """Of each block, counted from the period's first day."""

    @cached_property
    def blocks(self) -> list[pd.DatetimeIndex]:
        start = self.hours[0].tz_localize(None)
        return [pd.date_range(start + first * DAY, periods=BLOCK_DAYS) for first in self.first_days]

    @cached_property
    def days_read(self) -> pd.DatetimeIndex:
        """In summer time, a block's last hour reads the next day's schedules."""
        return pd.DatetimeIndex([day for days in self.blocks for day in (*days, days[-1] + DAY)])

    @cached_property
    def rows(self) -> np.ndarray:
        """The positions of its hours in the period."""
        return np.concatenate([24 * first + np.arange(24 * BLOCK_DAYS) for first in self.first_days])

    @property
    def share(self) -> float:
        """The part of a whole-period run that one run of the sample counts as."""
        return len(self.rows) / len(self.hours)


def choose_sample(hourly: pd.DataFrame, is_metered: pd.Series) -> Sample:
    """Add blocks one by one, each the one that brings the metered days nearest to a sampled day.

    `hourly` has the period's weather and operation.
    """
    daily = hourly[["dry_bulb_c", "dew_point_c", "ghi_w_m2", "hvac_in_use", "occupancy"]].resample("D").mean()
    metered, dates = is_metered.resample("D").max().to_numpy(), daily.index
    points = _standardised(daily.to_numpy()) * [2, 0.7, 0.7, 1, 0.7]  # Temperature matters most.
    apart = ((points[:, None] - points[metered]) ** 2).sum(axis=2)

    # The warm-up repeats a block's first day, so that is the last busy day before the week's quiet ones.
    activity = (daily["hvac_in_use"] + daily["occupancy"]).groupby(dates.day_of_week).mean().to_numpy()
    weekday = np.argmax(activity - np.roll(activity, -1))
    candidates = {
        first: apart[first : first + BLOCK_DAYS].min(axis=0)
        for first in np.flatnonzero(dates.day_of_week[:-BLOCK_DAYS] == weekday)
        if _is_within_one_year(dates[first : first + BLOCK_DAYS + 1])
    }
    chosen, nearest = list[int](), np.full(metered.sum(), np.inf)
    while candidates and len(chosen) < np.clip(metered.sum() // 14, LEAST_BLOCKS, MOST_BLOCKS):
        best = min(candidates, key=lambda first: np.minimum(nearest, candidates[first]).sum())
        chosen.append(int(best))
        nearest = np.minimum(nearest, candidates[best])
        # The engine finds weather by month and day, so no two blocks may share a date, even in different years.
        candidates = {
            first: distances
            for first, distances in candidates.items()
            if abs(dates[first].day_of_year - dates[best].day_of_year) > BLOCK_DAYS + 1
        }
    return Sample(hourly.index, tuple(sorted(chosen)))


class Extension:
    """From any quantity in the sample's hours to every hour, by kernel ridge regression on weather and operation."""

    def __init__(self, sample: Sample, hourly: pd.DataFrame, plant_kwh: pd.DataFrame) -> None:
        """`plant_kwh` is the heating and cooling of a whole-period run, which shows when each is called for."""
        running = hourly["hvac_in_use"] > 0
        features = _standardised(_features(hourly, plant_kwh)).astype(np.float32) / LENGTH_SCALE
        self._hours, self._fits = len(hourly), []
        # The plant's energy jumps when it starts, so the hours in which it runs have a regression of their own.
        for state in running.unique():
            targets = np.flatnonzero(running == state)
            known = np.flatnonzero(running.iloc[sample.rows] == state)
            known = known if len(known) else np.arange(len(sample.rows))
            seen = features[sample.rows[known]]
            inverse = np.linalg.inv(_kernel(seen, seen).astype(float) + RIDGE * np.eye(len(seen)))
            self._fits.append((targets, known, _kernel(features[targets], seen), inverse))

    def __call__(self, sampled: np.ndarray) -> np.ndarray:
        """`sampled` has a row for each of the sample's hours."""
        result = np.zeros((self._hours, sampled.shape[1]))
        for targets, known, kernel, inverse in self._fits:
            mean = sampled[known].mean(axis=0)
            result[targets] = mean + kernel @ (inverse @ (sampled[known] - mean)).astype(np.float32)
        return result


def _features(hourly: pd.DataFrame, plant_kwh: pd.DataFrame) -> np.ndarray:
    """Trailing means stand in for thermal mass."""
    dry_bulb, in_use, angle = hourly["dry_bulb_c"], hourly["hvac_in_use"], 2 * np.pi * hourly["hour"] / 24
    plant = np.sqrt(plant_kwh.clip(lower=0))
    columns = [
        dry_bulb,
        dry_bulb.ewm(halflife=24).mean(),
        hourly[["dew_point_c", "ghi_w_m2", "daylight", "occupancy"]],
        hourly["lighting_kwh"] + hourly["equipment_kwh"],
        in_use,
        *(in_use.ewm(halflife=halflife).mean() for halflife in (1, 12)),
        np.sin(angle),
        np.cos(angle),
        plant,
        plant.resample("D").transform("mean"),
    ]
    return np.column_stack(columns).astype(float)


def _kernel(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A radial basis function, and a linear part that carries on beyond the sample's weather."""
    product = left @ right.T
    return np.exp(product - (left**2).sum(axis=1)[:, None] / 2 - (right**2).sum(axis=1) / 2) + product


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-6)


def _is_within_one_year(dates: pd.DatetimeIndex) -> bool:
    """Nor may it have 29 February, which the weather's first year may lack."""
    return dates[0].year == dates[-1].year and not ((dates.month == 2) & (dates.day == 29)).any()
