"""How each of a model's schedules follows the operation, by its role."""

from collections.abc import Callable, Collection
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from hybrid.building import zones
from hybrid.building.outdoor_air import DemandControl
from hybrid.building.roles import LOADS, THERMOSTATS, VARIABLE_EQUIPMENT
from hybrid.building.states import States
from hybrid.building.survey import Survey
from hybrid.building.thermostats import PMV_LIMIT, PMV_PER_K
from hybrid.building.wiring import Wiring
from hybrid.building.year_plans import PRECISION
from hybrid.inputs.calendar import HOLIDAY, WORKING, holidays_as_days_off

OUT_OF_SEASON_K, SEASON_RAMP_K = 10, 5
EMPTY_SHARE = 0.1
"""Of the people, below which a building with no area in use is closed."""
SWITCH_SHARE = 0.85
"""Of the hours, in which a schedule must have one of its two states to count as a switch."""


@dataclass(frozen=True)
class Rule:
    """How one new schedule follows from the operation."""

    values: Callable[[pd.DataFrame], pd.Series]
    extremes: tuple[float, float]


@dataclass(frozen=True)
class Duty:
    """One of the model's schedules in one role. All the fields with the same duty get the same new schedule."""

    role: str
    source: str
    """The schedule's key, which is empty for a blank field."""
    zone: str | None = None
    """The zone with which it goes on and off, if whole zones are switched."""
    demand: DemandControl | None = None
    """How its outdoor air follows the people already."""
    comfort: bool = False
    """Whether its values are predicted mean votes, and not temperatures."""
    single: bool = False
    """Whether it was the one set point for both heating and cooling."""


class Rules:
    def __init__(
        self, duties: Collection[Duty], states: States, survey: Survey, days: pd.DataFrame, wiring: Wiring
    ) -> None:
        self._duties, self._states, self._survey, self._days, self._wiring = duties, states, survey, days, wiring
        self._shares = {load: survey.share(load) for load in LOADS}
        self._full_shares = {load: survey.full_share(load) for load in LOADS}
        self._use, self._is_switch = cache(self._rule_of_use), cache(self._has_two_states)

    def rewired(self, wiring: Wiring) -> "Rules":
        """The copy shares what no wiring changes."""
        rules = copy(self)
        rules._wiring = wiring
        return rules

    @property
    def _unused_area_ventilation(self) -> float:
        """The part of the area out of use that gets outdoor air while the plant runs."""
        return self._wiring.tuning.get("unused_area_ventilation", float(self._wiring.ventilation == "full"))

    def rule(self, duty: Duty) -> Rule | None:
        """None leaves the schedule as it is."""
        role, source = duty.role, duty.source
        if role in LOADS:
            return Rule(lambda operation: self._load(role, source, operation), (0, self._survey.peak(source)))
        if role == VARIABLE_EQUIPMENT:
            return self._variable_equipment(source)
        if (
            role == "sizing"
        ):  # It acts only while the plant is sized, as daylight dimming does: the readings include it.
            return Rule(lambda operation: 0 * operation["hvac_in_use"], (0, 1))
        if role in THERMOSTATS:
            return self._thermostat(duty) if source else None
        if role == "use":
            return self._use(source) if source else None
        if role == "single set point" or self._states.is_ruled_by_ems(role, source):
            return None
        is_air = role == "ventilation" or (role == "fresh air" and self._states.is_timed(role, source))
        return self._ventilation(duty) if is_air and self._unused_area_ventilation < 1 else self._switch(role, source)

    def as_it_is(self, source: str) -> Rule:
        own = self._states.hourly(source)
        return Rule(lambda _: own, (own.min(), own.max()))

    def for_zone(self, rule: Rule, zone: str, areas_m2: dict[str, float]) -> Rule:
        def values(operation: pd.DataFrame) -> pd.Series:
            on = zones.in_use(operation["hvac_in_use"], self._days["date"], areas_m2, zone)
            return rule.values(operation.assign(hvac_in_use=on))

        return Rule(values, rule.extremes)

    def timed(self, *roles: str) -> list[Duty]:
        """The duties with these roles whose schedule changes with the model's working day."""
        duties = (duty for duty in self._duties if duty.role in roles and duty.source)
        return [duty for duty in duties if self._states.is_timed(duty.role, duty.source)]

    def lacks_setback(self, duty: Duty) -> bool:
        """Whether a thermostat gets the study's set-back. One that is constant among others that are set back, as in
        a server room, stays constant."""
        if duty.single:
            on, off = self._states.of(duty.role, duty.source)
            return not (self._states.direction(duty.role, duty.source) * (on - off) > 0).any()
        return all(other.single for other in self.timed(duty.role))

    def _load(self, load: str, source: str, operation: pd.DataFrame) -> pd.Series:
        """One schedule's part of a building-wide share.

        Below the model's own share, every schedule falls in proportion; above it, every one fills the
        same part of its headroom. The total is exact, and a server room stays busier than a corridor.
        """
        target, usual, peak = self._target(load, operation), self._shares[load], self._survey.peak(source)
        own = self._survey.schedules[source] / peak
        filled = (target - usual) / (self._full_shares[load] - usual)
        return peak * (own * target / usual).where(target <= usual, own + (1 - own) * filled).fillna(0).clip(0, 1)

    def _variable_equipment(self, source: str) -> Rule:
        """It falls with the other equipment, and has no headroom."""
        own, usual = self._states.hourly(source), self._shares["equipment"]
        return Rule(
            lambda operation: own * (self._target("equipment", operation) / usual).fillna(0).clip(0, 1), (0, own.max())
        )

    def _target(self, load: str, operation: pd.DataFrame) -> pd.Series:
        """The share of a load that the operation has in use."""
        if load == "occupancy":
            return operation["occupancy"] * self._wiring.tuning.get("occupancy", 1)
        return operation[f"{load}_kwh"] / (self._wiring.installed_kw[load] or 1)

    def _thermostat(self, duty: Duty) -> Rule | None:
        role, tuning, per_k = duty.role, self._wiring.tuning, PMV_PER_K if duty.comfort else 1
        (on, off), sign = self._states.of(role, duty.source), self._states.direction(role, duty.source)
        stated = on - sign * self._wiring.setback_k[role] * per_k
        if duty.single:
            off = off.where(sign * (on - off) > 0, stated)
        elif self.lacks_setback(duty):
            off = stated
        shift_k = tuning.get(f"{role}_setpoint", 0)
        if role == "heating" and "heating_limit" in tuning:
            shift_k -= OUT_OF_SEASON_K * self._out_of_season(tuning["heating_limit"])
        if np.allclose(on, off) and not np.any(shift_k):
            return self._on_in_use(role, duty.source)
        setback = tuning.get(f"{role}_setback", 1) * (off - on)
        on, off = on + shift_k * per_k, on + shift_k * per_k + setback
        if duty.comfort:
            on, off = on.clip(-PMV_LIMIT, PMV_LIMIT), off.clip(-PMV_LIMIT, PMV_LIMIT)
        return _between(on, off, lambda operation: operation["hvac_in_use"])

    def _out_of_season(self, limit_c: float) -> pd.Series:
        """0 to 1. Heating is switched on and off by the weather of the last weeks, and not in all rooms at once."""
        recent = self._days["dry_bulb_c"].rolling("14D").mean().resample("D").transform("last")
        return (0.5 + (recent - limit_c) / SEASON_RAMP_K).clip(0, 1).round(2)

    def _ventilation(self, duty: Duty) -> Rule | None:
        on, off = self._states.of(duty.role, duty.source)
        if not self._states.is_timed(duty.role, duty.source):
            off = 0 * on

        def part(operation: pd.DataFrame) -> pd.Series:
            share = operation["hvac_in_use"]
            served = share + (1 - share) * self._unused_area_ventilation
            present = self._target("occupancy", operation).clip(0, 1)
            return (share > 0) * (duty.demand.factor(served, present) if duty.demand else served)

        return None if np.allclose(on, off) else _between(on, off, part)

    def _switch(self, role: str, source: str) -> Rule | None:
        """On as soon as any area is in use."""
        on, off = self._states.of(role, source)
        if role == "fan" and not self.timed("fan", "plant"):
            return _between(on, 0 * on, _any_in_use) if on.any() else None
        if not self._is_switch(role, source):
            return self._on_in_use(role, source)
        rule = _between(on, off, _any_in_use)
        if role == "airflow" and (follows := self._wiring.tuning.get("infiltration_follows_plant", 1)) < 1:
            own = self._states.hourly(source)
            return Rule(lambda operation: own + follows * (rule.values(operation) - own), rule.extremes)
        return rule

    def _has_two_states(self, role: str, source: str) -> bool:
        """Whether a schedule just switches between two values with the working day."""
        if not self._states.is_timed(role, source):
            return False
        at_state = [np.isclose(self._states.working_day(source), state) for state in self._states.of(role, source)]
        return bool(self._states.direction(role, source)) or np.any(at_state, axis=0).mean() >= SWITCH_SHARE

    def _on_in_use(self, role: str, source: str) -> Rule | None:
        """For a schedule that is the same by day and by night, but stops at weekends or in a shut-down."""
        own, (on, _) = self._states.hourly(source), self._states.of(role, source)
        stopped = self._states.direction(role, source) * (on - own) > PRECISION
        if not stopped.any() or self._states.is_ruled_by_ems(role, source):
            return None
        return _between(on.where(stopped, own), own, _any_in_use)

    def _rule_of_use(self, source: str) -> Rule | None:
        """Hot water, cooking and the like are as in the model, but a day on which the operation has nobody there is a
        day off. A holiday or shut-down returns to a working day as far as the operation brings the people back."""
        own, working = self._states.hourly(source), self._states.working_day(source)
        both = pd.concat([own, working])
        if both.nunique() == 1:
            return None
        usual = holidays_as_days_off(own, self._days)
        day_off = holidays_as_days_off(own, self._days.replace({"day_type": {WORKING: HOLIDAY}}))
        present, missing = self._people_by_day

        def values(operation: pd.DataFrame) -> pd.Series:
            by_day = operation[["hvac_in_use", "occupancy"]].groupby(self._days["date"])
            back = ((by_day["occupancy"].transform("sum") - present) / missing).where(missing > 0, 0).clip(0, 1)
            most = by_day.transform("max")
            closed = (most["hvac_in_use"] == 0) & (most["occupancy"] < EMPTY_SHARE)
            return (usual + back * (working - usual)).mask(closed, day_off)

        return Rule(values, (both.min(), both.max()))

    @cached_property
    def _people_by_day(self) -> tuple[pd.Series, pd.Series]:
        """Each day's sum of the model's occupancy, with holidays as days off, and what it lacks of a working day's."""
        own, people = self._shares["occupancy"], self._survey.loads["occupancy"]
        working = sum((self._states.working_day(key) * count for key, count in people.items()), 0 * own)
        present, full = (
            share.groupby(self._days["date"]).transform("sum")
            for share in (holidays_as_days_off(own, self._days), working / (self._survey.installed("occupancy") or 1))
        )
        return present, full - present


def _any_in_use(operation: pd.DataFrame) -> pd.Series:
    return operation["hvac_in_use"] > 0


def _between(on: pd.Series, off: pd.Series, part: Callable[[pd.DataFrame], pd.Series]) -> Rule:
    """That `part` of the way from `off` to `on`."""
    extremes = min(on.min(), off.min()), max(on.max(), off.max())
    return Rule(lambda operation: off + (on - off) * part(operation), extremes)
