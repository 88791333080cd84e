"""What a model's schedules hold with the building in use and out of use.

Both are read from the model's own year, on the nearest day that shows the schedule at work. So they follow its
seasons, such as a chiller that is off in winter, but pass over its weekends, holidays and shut-downs.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import binary_opening

from hybrid.building.roles import THERMOSTATS, Use
from hybrid.building.survey import Survey
from hybrid.building.year_plans import PRECISION
from hybrid.inputs.calendar import DAY, HOUR

HALF_YEAR_DAYS = 183
WORKING_SHARE = 0.75
"""Of a busy day's people and lighting, that a working day has."""
OPEN_SHARE = 0.25
"""Of a busy day's rise above the base, below which the building is closed."""
SEASON_DAYS = 21
"""Plant that is off for fewer days running is shut down, not out of season."""
SET_BACK_K = 2
"""A thermostat that stays this far from its set point all day is set back."""
NEAR_HOURS = 3
"""Plant that runs this close to the working day, such as a morning boost, serves it."""


@dataclass(frozen=True)
class Derived:
    """A schedule that the model does not have, as an elementwise function of some that it has."""

    function: Callable[..., Any]
    sources: tuple[str, ...]


class States:
    def __init__(
        self,
        survey: Survey,
        uses: Collection[Use],
        *,
        derived: Mapping[str, Derived],
        actuated: Collection[str],
        all_year: Collection[str],
    ) -> None:
        """An EMS program overrides the schedules in `actuated`. Those in `all_year` switch both heating and cooling."""
        self._survey, self._derived, self._actuated, self._all_year = survey, derived, actuated, all_year
        self._thermostats = {(use.role, use.schedule) for use in uses if use.role in THERMOSTATS and use.schedule}
        self._switches = {(use.role, use.schedule) for use in uses if use.is_availability or use.role == "ventilation"}
        self._clock = survey.schedules.index.tz_localize(None) + survey.schedules["dst"].to_numpy() * HOUR
        first, last = survey.schedules.index[[0, -1]].tz_localize(None).normalize()
        margin = DAY * (HALF_YEAR_DAYS if survey.plans else 0)
        self._dates = pd.date_range(first - margin, last + margin)
        self._in_study = (self._dates >= first) & (self._dates <= last)
        self._day_of_hour = self._dates.get_indexer(self._clock.normalize(), method="nearest")
        self.of, self._days = cache(self._read), cache(self._read_days)
        self.is_timed, self.working_day = cache(self._is_timed), cache(self._working_day)

    def hourly(self, key: str) -> pd.Series:
        """A schedule's values in the model as it stands. A blank field is 1."""
        if derived := self._derived.get(key):
            return self._series(derived.function(*map(self.hourly, derived.sources)))
        return self._survey.schedules[key] if key else self._series(1.0)

    def design(self, key: str) -> np.ndarray:
        """The same on the sizing periods."""
        if derived := self._derived.get(key):
            return derived.function(*map(self.design, derived.sources))
        return self._survey.design[key].to_numpy() if key else np.ones(len(self._survey.design))

    def direction(self, role: str, key: str) -> int:
        """1 if a higher value gives more service, -1 if a lower one does, and 0 if that is not known."""
        return {"heating": 1, "cooling": -1}.get(role, int((role, key) in self._switches))

    def _is_timed(self, role: str, key: str) -> bool:
        return not np.allclose(*self.of(role, key))

    def is_ruled_by_ems(self, role: str, key: str) -> bool:
        """Whether an EMS program switches it by something other than the working day, such as the weather."""
        return key in self._actuated and np.isclose(*self.of(role, key)).mean() > 0.2

    def _working_day(self, key: str) -> pd.Series:
        """The schedule's values, with the nearest working day's on the weekdays on which the model is not at work."""
        rows = self._days(key)[self._nearest(self._working & self._known(key))]
        values = self._series(rows[self._day_of_hour, self._clock.hour])
        own = self.hourly(key)
        return values.where(self._weekdays[self._day_of_hour] & ((values - own).abs() > PRECISION), own)

    def _read(self, role: str, key: str) -> tuple[pd.Series, pd.Series]:
        """The values in use and out of use: those of the busiest and the quietest hour of the day."""
        days, sign = self._days(key), self.direction(role, key)
        busy, quiet, near_work = self._probes
        on, off = days[:, busy], days[:, quiet]
        if sign:
            # Plant that misses the busiest hour still serves the working day if most of its hours are near it.
            most = sign * (sign * days).max(axis=1)
            at_most = days == most[:, None]
            serves = 2 * at_most[:, near_work].sum(axis=1) > at_most.sum(axis=1)
            on = np.where(serves & (sign * on <= sign * off), most, on)
        if sign and role in ("fan", "plant"):  # What runs only at night, such as a storage heater, keeps its timer.
            off = np.minimum(on, off)
        source = self._nearest(self._at_work(role, key) & self._known(key))[self._day_of_hour]
        if role in THERMOSTATS:  # Rounding keeps their order, which the engine insists on.
            return self._series(on[source]), self._series(off[source])
        return self._exact(key, on[source]), self._exact(key, off[source])

    def _at_work(self, role: str, key: str) -> np.ndarray:
        """The days whose values hold for a building in use."""
        days = self._days(key)
        if role in THERMOSTATS:
            return self._thermostat_days
        if not self.direction(role, key):
            return self._weekdays & (self._open | (np.ptp(days, axis=1) > 0))
        off = days.max(axis=1) <= 0
        out_of_season = binary_opening(off, np.ones(SEASON_DAYS), border_value=1) & self._open & ~self._plant_shut
        return self._weekdays & (~off | out_of_season)

    @cached_property
    def _thermostat_days(self) -> np.ndarray:
        """All thermostats are read on the same days, so that heating stays below cooling."""
        timed = np.zeros(len(self._dates), bool)
        set_back: dict[str, list[np.ndarray]] = {}
        for role, key in self._thermostats:
            service = self.direction(role, key) * self._days(key)
            timed |= np.ptp(service, axis=1) > 0
            if (low := service.max(axis=1) <= np.nanmax(service) - SET_BACK_K).any():
                set_back.setdefault(role, []).append(low)
        # A season turns off heating or cooling. Only a shut-down sets back both.
        both = len(set_back) == len(THERMOSTATS)
        shut = np.all([*set_back["heating"], *set_back["cooling"]], axis=0) if both else np.zeros_like(timed)
        return self._weekdays & (timed | (self._open & ~shut))

    @cached_property
    def _plant_shut(self) -> np.ndarray:
        """The days on which all is off that both heats and cools, and is ever off for a whole day."""
        off = [self._days(key).max(axis=1) <= 0 for key in self._all_year]
        off = [each for each in off if each.any() and not each.all()]
        return np.all(off, axis=0) if off else np.zeros(len(self._dates), bool)

    @cached_property
    def _activity(self) -> np.ndarray:
        """The shares of the people and of the lighting in use, added, by day and hour."""
        activity = np.zeros((len(self._dates), 24))
        for load in ("occupancy", "lighting"):
            for key, amount in self._survey.loads[load].items():
                activity += np.nan_to_num(self._days(key)) * amount / (self._survey.installed(load) or 1)
        return activity

    @cached_property
    def _working(self) -> np.ndarray:
        daily = self._activity.sum(axis=1)
        return daily >= WORKING_SHARE * np.quantile(daily, 0.9)

    @cached_property
    def _open(self) -> np.ndarray:
        rise = (self._activity - self._activity.min()).sum(axis=1)
        return rise >= OPEN_SHARE * np.quantile(rise, 0.9)

    @cached_property
    def _weekdays(self) -> np.ndarray:
        """The days that fall on a day of the week on which the building usually works."""
        share = pd.Series(self._working & self._open).groupby(self._dates.day_of_week).transform("mean")
        return (share >= share.max() / 2).to_numpy()

    @cached_property
    def _probes(self) -> tuple[int, int, np.ndarray]:
        """The busiest and the quietest hour of a working day, and the hours in or near its working time."""
        profile = self._activity[self._working].mean(axis=0)
        if np.ptp(profile) < 1e-6:
            return 12, 3, np.arange(24) >= 6
        # Ties go to the middle of a plateau.
        smooth = sum(np.roll(profile, lag) / (1 + abs(lag)) ** 0.5 for lag in range(-3, 4))
        at_work = profile > profile.min() + np.ptp(profile) / 2
        near = np.any([np.roll(at_work, lag) for lag in range(-NEAR_HOURS, NEAR_HOURS + 1)], axis=0)
        return int(np.argmax(smooth)), int(np.argmin(smooth)), near

    def _read_days(self, key: str) -> np.ndarray:
        """A row of 24 values for each date. Where only the study's dates are known, the others are NaN."""
        if derived := self._derived.get(key):
            return derived.function(*map(self._days, derived.sources))
        hourly = self.hourly(key).to_numpy()
        plan = self._survey.plans.get(key)
        if plan is None and np.ptp(hourly) == 0:
            return np.full((len(self._dates), 24), hourly[0])
        if plan is not None:
            days = plan.on(self._dates)
            overridden = np.abs(days[self._day_of_hour, self._clock.hour] - hourly) > PRECISION
            # A schedule that a program overrides most of the time is only a place holder.
            if key not in self._actuated or overridden.mean() < 0.5:
                return days
        slots = pd.date_range(self._dates[0], periods=24 * len(self._dates), freq="h")
        rows = np.minimum(self._clock.searchsorted(slots), len(hourly) - 1).reshape(-1, 24)
        return np.where(self._in_study[:, None], hourly[rows], np.nan)

    def _known(self, key: str) -> np.ndarray:
        return ~np.isnan(self._days(key)).any(axis=1)

    def _nearest(self, chosen: np.ndarray) -> np.ndarray:
        """For each date, the position of the nearest chosen date. If there is none, its own."""
        positions, found = np.arange(len(chosen)), np.flatnonzero(chosen)
        return found[pd.Index(found).get_indexer(positions, method="nearest")] if found.size else positions

    def _exact(self, key: str, rounded: np.ndarray) -> pd.Series:
        """Give back their digits to the values that the study's run has shown."""
        seen = pd.Index(np.unique(self.hourly(key)))
        match = seen.get_indexer(rounded, method="nearest", tolerance=PRECISION)
        return self._series(np.where(match < 0, rounded, seen.to_numpy()[match]))

    def _series(self, values: Any) -> pd.Series:
        return pd.Series(values, index=self._survey.schedules.index)
