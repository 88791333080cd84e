"""A model rewired so that an hourly table of operation drives it.

The table has `lighting_kwh`, `equipment_kwh`, `hvac_in_use` and `occupancy` (both 0 to 1).
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from hybrid.building import outputs, zones
from hybrid.building.model import Model
from hybrid.building.roles import LOADS, Use, schedule_key, schedule_uses
from hybrid.building.schedules import LIMITS_NAME, Timetable
from hybrid.building.survey import Survey
from hybrid.building.tuning import tune
from hybrid.inputs.calendar import holidays_as_days_off

Ventilation = Literal["in_use", "full"]
OUT_OF_SEASON_K, SEASON_RAMP_K = 10, 5
POWER_FIELDS = (
    "Lighting_Level",
    "Design_Level",
    "Watts_per_Floor_Area",
    "Watts_per_Zone_Floor_Area",
    "Watts_per_Person",
)


@dataclass(frozen=True, kw_only=True)
class Wiring:
    installed_kw: dict[str, float]
    """Of lighting and of equipment."""
    setback_k: dict[str, float]
    """What heating and cooling set points move by out of use, if the model has no set-back of its own."""
    ventilation: Ventilation
    """Whether outdoor air goes to the area in use alone, or to all of it while the plant runs."""
    tuning: dict[str, float] = field(default_factory=dict)
    """Values of physical parameters. Those that are absent are as in the model."""
    switching: Literal["proportional", "zones"] = "proportional"
    """Whether every thermostat moves with the share of area in use, or whole zones go on and off."""


@dataclass(frozen=True)
class _Rule:
    """How one new schedule follows from the operation."""

    values: Callable[[pd.DataFrame], pd.Series]
    extremes: tuple[float, float]


class DrivenModel:
    def __init__(self, model: Model, survey: Survey, days: pd.DataFrame, wiring: Wiring) -> None:
        """`days` describes the survey's hours, as `Calendar.describe` does. A heating limit needs `dry_bulb_c` too."""
        self.model, self._survey, self._days, self._wiring = model.copy(), survey, days, wiring
        # Every rule asks for these, and every run for the shares.
        self._shares = {load: survey.share(load) for load in LOADS}
        self._states, self._lean_text = cache(self._read_states), cache(self._without_reports)
        self._timetable = Timetable.of(survey.schedules["dst"], survey.design)
        self._schedules: dict[str, tuple[str, _Rule]] = {}
        self._uses: dict[tuple[str, str, str | None], list[Use]] = defaultdict(list)
        thermostats = zones.separate_thermostats(self.model) if wiring.switching == "zones" else {}
        owners = thermostats and thermostats | zones.own_units(self.model)
        self._areas = {zone: area for zone, area in survey.zone_areas_m2.items() if zone in thermostats.values()}
        for use in schedule_uses(self.model):
            self._uses[use.role, use.schedule, owners.get(id(use.item))].append(use)
        for (role, source, zone), uses in self._uses.items():
            if rule := self._rule(role, source):
                rule = self._for_zone(rule, zone) if zone in self._areas else rule
                name = f"hybrid {role} {len(self._schedules) + 1}"
                self._schedules[name] = source, rule
                for use in uses:
                    use.item[use.field] = name
        self._take_over_loads()
        self.edits = tune(self.model, wiring.tuning)
        # Holidays are in the hourly values now. A special day would hide the weekday that finds them.
        self.model.remove("RunPeriodControl:SpecialDays")
        self.model.add("ScheduleTypeLimits", Name=LIMITS_NAME)

    def text(self, operation: pd.DataFrame, *, detailed: bool = False) -> str:
        """The model to simulate: it has no reports but those of `outputs.report_only`."""
        return self._lean_text(detailed) + self._schedule_text(operation)

    def text_to_keep(self, operation: pd.DataFrame) -> str:
        """The same model for people: with comments and its own reports."""
        model = self.model.copy()
        outputs.request_end_uses(model)
        return model.text(comments=True) + "\n" + self._schedule_text(operation)

    def stated_setbacks(self) -> list[str]:
        """Heating, cooling or both, where the model has thermostats but no set-back."""
        return [role for role in ("heating", "cooling") if self._sources(role) and not self._any_timed(role)]

    def has_thermostats(self) -> bool:
        return bool(self._sources("heating", "cooling"))

    def own_plant_hours(self) -> pd.Series:
        """1 in the hours in which the model as it stands is mostly in use."""
        timed = [source for source in self._sources("heating", "cooling", "fan", "plant") if self._timed(source)]
        votes = pd.DataFrame(index=self._days.index)
        for source in timed:
            (on, off), values = self._states(source), self._survey.schedules[source]
            votes[source] = (values - on).abs() < (values - off).abs()
        return (votes.mean(axis=1).fillna(1) >= 0.5).astype(float)

    def dead_band_k(self) -> float:
        """The least distance between a thermostat's heating and cooling set points, in use."""
        sources = {name: source for name, (source, _) in self._schedules.items()}

        def in_use(name: str) -> pd.Series:
            return self._states(sources.get(name) or schedule_key(name))[0]

        pairs = {tuple(map(str, item.obj[2:4])) for item in self.model.objects("ThermostatSetpoint:DualSetpoint")}
        return min(((in_use(cooling) - in_use(heating)).min() for heating, cooling in pairs), default=np.inf)

    def heats_above_cooling(self, tuning: Mapping[str, float]) -> bool:
        """Whether these shifts take a heating set point past its cooling set point, at which EnergyPlus stops."""
        return tuning.get("heating_setpoint", 0) - tuning.get("cooling_setpoint", 0) > max(0, self.dead_band_k())

    def has_own_units(self) -> bool:
        """Whether most of the floor area is in zones that have a fan or unit of their own, and there are several."""
        own, areas = set(zones.own_units(self.model).values()), self._survey.zone_areas_m2
        return len(own) >= 3 and sum(areas.get(zone, 0) for zone in own) > sum(areas.values()) / 2

    def has_role(self, role: str) -> bool:
        """Whether the operation moves any schedule with this role."""
        return any(name.startswith(f"hybrid {role} ") for name in self._schedules)

    def _without_reports(self, detailed: bool) -> str:
        model = self.model.copy()
        outputs.report_only(model, detailed=detailed)
        return model.text()

    def _schedule_text(self, operation: pd.DataFrame) -> str:
        design = self._survey.design
        return "".join(
            self._timetable.objects(
                name,
                rule.values(operation).to_numpy(),
                design[source].to_numpy() if source else np.ones(len(design)),
                rule.extremes,
            )
            for name, (source, rule) in self._schedules.items()
        )

    def _rule(self, role: str, source: str) -> _Rule | None:
        """None leaves the schedule as it is."""
        if role in LOADS:
            return _Rule(lambda operation: self._load(role, source, operation), (0, self._survey.peak(source)))
        if role == "use":
            return self._closed_on_holidays(source) if source else None
        on, off = self._states(source)
        tuning = self._wiring.tuning
        if role in ("heating", "cooling"):
            if not self._any_timed(role):
                off = on + self._wiring.setback_k[role] * (-1 if role == "heating" else 1)
            shift, depth = tuning.get(f"{role}_setpoint", 0), tuning.get(f"{role}_setback", 1)
            if role == "heating" and "heating_limit" in tuning:
                shift -= OUT_OF_SEASON_K * self._out_of_season(tuning["heating_limit"])
            rule = _between(on + shift, on + shift + depth * (off - on), in_proportion=True, always=bool(np.any(shift)))
            return rule if source else None
        if role == "ventilation" or (role == "fresh air" and self._is_switch(source)):
            unused = tuning.get("unused_area_ventilation", float(self._wiring.ventilation == "full"))
            if unused < 1:
                return _between(on, off if self._timed(source) else 0 * on, in_proportion=True, unused=unused)
        if role == "fan" and not self._any_timed("fan", "plant"):
            return _between(on, 0 * on, in_proportion=False)
        rule = _between(on, off, in_proportion=False) if self._is_switch(source) else None
        if rule and role == "airflow" and (follows := tuning.get("infiltration_follows_plant", 1)) < 1:
            own, switched = self._survey.schedules[source], rule.values
            return _Rule(lambda operation: own + follows * (switched(operation) - own), rule.extremes)
        return rule

    def _for_zone(self, rule: _Rule, zone: str) -> _Rule:
        def values(operation: pd.DataFrame) -> pd.Series:
            on = zones.in_use(operation["hvac_in_use"], self._days["date"], self._areas, zone)
            return rule.values(operation.assign(hvac_in_use=on))

        return _Rule(values, rule.extremes)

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

    def _closed_on_holidays(self, source: str) -> _Rule | None:
        own = self._survey.schedules[source]
        values = holidays_as_days_off(own, self._days)
        return _Rule(lambda _: values, (own.min(), own.max())) if own.nunique() > 1 else None

    def _read_states(self, source: str) -> tuple[pd.Series, pd.Series]:
        always = pd.Series(1.0, index=self._days.index)
        return self._survey.states(source) if source else (always, always)

    def _sources(self, *roles: str) -> list[str]:
        return [source for role, source, _ in self._uses if role in roles and source]

    def _timed(self, source: str) -> bool:
        return not np.allclose(*self._states(source))

    def _any_timed(self, *roles: str) -> bool:
        return any(map(self._timed, self._sources(*roles)))

    def _is_switch(self, source: str) -> bool:
        """Whether a schedule just switches between two values with the working day."""
        if not self._timed(source):
            return False
        values = self._survey.schedules[source]
        return np.any([np.isclose(values, state) for state in self._states(source)], axis=0).mean() >= 0.85

    def _take_over_loads(self) -> None:
        """Set installed power, and stop all else that changes a load: the readings include its effect."""
        for load, installed_kw in self._wiring.installed_kw.items():
            own_kw = self._survey.installed(load)
            for item in self.model.objects(LOADS[load]):
                for name in set(POWER_FIELDS) & set(item.fieldnames):
                    if item[name] and installed_kw != own_kw:
                        item[name] *= installed_kw / own_kw
        for lights in self.model.objects("Lights"):
            lights.Fraction_Replaceable = 0
        for actuator in self.model.objects("EnergyManagementSystem:Actuator"):
            if actuator.Actuated_Component_Type.upper() in map(str.upper, LOADS.values()):
                self.model.idf.removeidfobject(actuator)


def is_driven(model: Model) -> bool:
    """Whether a model is one that `DrivenModel` wrote."""
    return any(item.Name.lower() == LIMITS_NAME for item in model.objects("ScheduleTypeLimits"))


def _between(
    on: pd.Series, off: pd.Series, *, in_proportion: bool, unused: float = 0, always: bool = False
) -> _Rule | None:
    """From `off` to `on`: with the share of area in use, or as soon as any of it is.

    `unused` is the part of the other area that is served too. Equal states need no rule, unless `always`.
    """

    def values(operation: pd.DataFrame) -> pd.Series:
        share = operation["hvac_in_use"]
        return off + (on - off) * (share > 0) * (share + (1 - share) * unused if in_proportion else 1)

    both = pd.concat([on, off])
    return None if np.allclose(on, off) and not always else _Rule(values, (both.min(), both.max()))
