"""How each of a model's schedules follows the operation, by its role."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from hybrid.building import zones
from hybrid.building.roles import LOADS
from hybrid.building.survey import Survey
from hybrid.building.wiring import Wiring
from hybrid.inputs.calendar import holidays_as_days_off

OUT_OF_SEASON_K, SEASON_RAMP_K = 10, 5


@dataclass(frozen=True)
class Rule:
    """How one new schedule follows from the operation."""

    values: Callable[[pd.DataFrame], pd.Series]
    extremes: tuple[float, float]


class Rules:
    def __init__(self, uses: Iterable[tuple[str, str]], survey: Survey, days: pd.DataFrame, wiring: Wiring) -> None:
        """`uses` pairs each role with the key of a schedule that has it."""
        self._uses, self._survey, self._days, self._wiring = list(uses), survey, days, wiring
        # Every rule asks for these, and every run for the shares.
        self._shares = {load: survey.share(load) for load in LOADS}
        self.states = cache(self._read_states)

    def rule(self, role: str, source: str) -> Rule | None:
        """None leaves the schedule as it is."""
        if role in LOADS:
            return Rule(lambda operation: self._load(role, source, operation), (0, self._survey.peak(source)))
        if role == "use":
            return self._closed_on_holidays(source) if source else None
        on, off = self.states(source)
        tuning = self._wiring.tuning
        if role in ("heating", "cooling"):
            if not self.any_timed(role):
                off = on + self._wiring.setback_k[role] * (-1 if role == "heating" else 1)
            shift, depth = tuning.get(f"{role}_setpoint", 0), tuning.get(f"{role}_setback", 1)
            if role == "heating" and "heating_limit" in tuning:
                shift -= OUT_OF_SEASON_K * self._out_of_season(tuning["heating_limit"])
            rule = _between(on + shift, on + shift + depth * (off - on), in_proportion=True, always=bool(np.any(shift)))
            return rule if source else None
        if role == "ventilation" or (role == "fresh air" and self._is_switch(source)):
            unused = tuning.get("unused_area_ventilation", float(self._wiring.ventilation == "full"))
            if unused < 1:
                return _between(on, off if self.timed(source) else 0 * on, in_proportion=True, unused=unused)
        if role == "fan" and not self.any_timed("fan", "plant"):
            return _between(on, 0 * on, in_proportion=False)
        rule = _between(on, off, in_proportion=False) if self._is_switch(source) else None
        if rule and role == "airflow" and (follows := tuning.get("infiltration_follows_plant", 1)) < 1:
            own, switched = self._survey.schedules[source], rule.values
            return Rule(lambda operation: own + follows * (switched(operation) - own), rule.extremes)
        return rule

    def for_zone(self, rule: Rule, zone: str, areas_m2: dict[str, float]) -> Rule:
        def values(operation: pd.DataFrame) -> pd.Series:
            on = zones.in_use(operation["hvac_in_use"], self._days["date"], areas_m2, zone)
            return rule.values(operation.assign(hvac_in_use=on))

        return Rule(values, rule.extremes)

    def _load(self, load: str, source: str, operation: pd.DataFrame) -> pd.Series:
        """One schedule's part of a building-wide share.

        Below the model's own share, every schedule falls in proportion; above it, every one fills the
        same part of its headroom. The total is exact, and a server room stays busier than a corridor.
        """
        if load == "occupancy":
            target = operation["occupancy"] * self._wiring.tuning.get("occupancy", 1)
        else:
            target = operation[f"{load}_kwh"] / (self._wiring.installed_kw[load] or 1)
        peak, usual = self._survey.peak(source), self._shares[load]
        own = self._survey.schedules[source] / peak
        lower, higher = own * target / usual, own + (1 - own) * (target - usual) / (1 - usual)
        return peak * lower.where(target <= usual, higher).fillna(0).clip(0, 1)

    def _out_of_season(self, limit_c: float) -> pd.Series:
        """0 to 1. Heating is switched on and off by the weather of the last weeks, and not in all rooms at once."""
        recent = self._days["dry_bulb_c"].rolling("14D").mean().resample("D").transform("last")
        return (0.5 + (recent - limit_c) / SEASON_RAMP_K).clip(0, 1).round(2)

    def _closed_on_holidays(self, source: str) -> Rule | None:
        own = self._survey.schedules[source]
        values = holidays_as_days_off(own, self._days)
        return Rule(lambda _: values, (own.min(), own.max())) if own.nunique() > 1 else None

    def _read_states(self, source: str) -> tuple[pd.Series, pd.Series]:
        always = pd.Series(1.0, index=self._days.index)
        return self._survey.states(source) if source else (always, always)

    def sources(self, *roles: str) -> list[str]:
        return [source for role, source in self._uses if role in roles and source]

    def timed(self, source: str) -> bool:
        return not np.allclose(*self.states(source))

    def any_timed(self, *roles: str) -> bool:
        return any(map(self.timed, self.sources(*roles)))

    def _is_switch(self, source: str) -> bool:
        """Whether a schedule just switches between two values with the working day."""
        if not self.timed(source):
            return False
        values = self._survey.schedules[source]
        return np.any([np.isclose(values, state) for state in self.states(source)], axis=0).mean() >= 0.85


def _between(
    on: pd.Series, off: pd.Series, *, in_proportion: bool, unused: float = 0, always: bool = False
) -> Rule | None:
    """From `off` to `on`: with the share of area in use, or as soon as any of it is.

    `unused` is the part of the other area that is served too. Equal states need no rule, unless `always`.
    """

    def values(operation: pd.DataFrame) -> pd.Series:
        share = operation["hvac_in_use"]
        return off + (on - off) * (share > 0) * (share + (1 - share) * unused if in_proportion else 1)

    both = pd.concat([on, off])
    return None if np.allclose(on, off) and not always else Rule(values, (both.min(), both.max()))
