"""A model rewired so that an hourly table of operation drives it.

The table has `lighting_kwh`, `equipment_kwh`, `hvac_in_use` and `occupancy` (both 0 to 1).
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from hybrid.building import outdoor_air, outputs, overrides, thermostats, zones
from hybrid.building.model import Model
from hybrid.building.roles import LOADS, THERMOSTATS, VARIABLE_EQUIPMENT, Use, schedule_key, schedule_uses
from hybrid.building.rules import Duty, Rule, Rules
from hybrid.building.schedule_year import Date
from hybrid.building.schedules import LIMITS_NAME, Timetable
from hybrid.building.states import States
from hybrid.building.survey import Survey
from hybrid.building.tuning import tune
from hybrid.building.wiring import Wiring

__all__ = ["DrivenModel", "Wiring", "is_driven"]

POWER_FIELDS = (
    "Lighting_Level",
    "Design_Level",
    "Watts_per_Floor_Area",
    "Watts_per_Zone_Floor_Area",
    "Watts_per_Person",
    "Watts_per_Unit",
    "Power_per_Floor_Area",
    "Power_per_Zone_Floor_Area",
    "Power_per_Person",
    "Capacity_at_Low_Temperature",
    "Capacity_at_High_Temperature",
)


class DrivenModel:
    def __init__(
        self, model: Model, survey: Survey, days: pd.DataFrame, wiring: Wiring, like: "DrivenModel | None" = None
    ) -> None:
        """`days` describes the survey's hours, as `Calendar.describe` does. A heating limit needs `dry_bulb_c` too.

        `like` differs at most in its tuning and installed power. What it has read and written need not be done again.
        """
        self.model, self._survey, self._days, self._wiring = model.copy(), survey, days, wiring
        self._lean_text = cache(self._without_reports)
        self._timetable: Timetable = like._timetable if like else Timetable.of(survey.schedules["dst"], survey.design)
        self._schedules: dict[Duty, tuple[str, Rule]] = {}
        self._areas: dict[str, float] = {}
        self._mirrored: dict[str, str] = {}
        self._derived = thermostats.split_single_setpoints(self.model, survey.schedules)
        self._duties = self._find_duties()
        uses = [use for group in self._duties.values() for use in group]
        self.states: States = like.states if like else self._read_states(uses)
        self._rules: Rules = (
            like._rules.rewired(wiring) if like else Rules(list(self._duties), self.states, survey, days, wiring)
        )
        self._replace_schedules()
        self._take_over_loads([use for use in uses if use.role in (*LOADS, VARIABLE_EQUIPMENT)])
        if survey.format > 1:
            self._take_over_controls()
        self.edits = tune(self.model, wiring.tuning)
        # Holidays are in the hourly values now. A special day would hide the weekday that finds them.
        self.model.remove("RunPeriodControl:SpecialDays")
        self.model.add("ScheduleTypeLimits", Name=LIMITS_NAME)

    def text(self, operation: pd.DataFrame, *, detailed: bool = False, dates: Collection[Date] | None = None) -> str:
        """The model to simulate: it has no reports but those of `outputs.report_only`.

        For a run of a few weeks, `dates` has the month and day of each, and the schedules leave out all others.
        """
        timetable = self._timetable if dates is None else self._timetable.on(frozenset(dates))
        return self._lean_text(detailed) + self._schedule_text(operation, timetable)

    def text_to_keep(self, operation: pd.DataFrame) -> str:
        """The same model for people: with comments and its own reports."""
        model = self.model.copy()
        outputs.request_end_uses(model)
        return model.text(comments=True) + "\n" + self._schedule_text(operation, self._timetable)

    def stated_setbacks(self) -> list[str]:
        """Heating, cooling or both, where the model has thermostats but no set-back."""
        return [role for role in THERMOSTATS if any(map(self._rules.lacks_setback, self._with_role(role)))]

    def has_thermostats(self) -> bool:
        return bool(self._with_role(*THERMOSTATS))

    def own_plant_hours(self) -> pd.Series:
        """1 in the hours in which the model as it stands is mostly in use."""
        votes = pd.DataFrame(index=self._days.index)
        for duty in self._rules.timed(*THERMOSTATS, "fan", "plant"):
            (on, off), values = self.states.of(duty.role, duty.source), self.states.hourly(duty.source)
            votes[duty.source] = (values - on).abs() < (values - off).abs()
        return (votes.mean(axis=1).fillna(1) >= 0.5).astype(float)

    def dead_band_k(self) -> float:
        """The least distance between a thermostat's heating and cooling set points, in use."""
        sources = {name: duty.source for duty, (name, _) in self._schedules.items()}
        pairs = set(thermostats.setpoint_pairs(self.model))
        for zone in self._survey.zone_areas_m2:
            heating, cooling = (overrides.setpoint_key(zone, role) for role in THERMOSTATS)
            if heating in self._survey.schedules and cooling in self._survey.schedules:
                pairs.add((heating, cooling, 1))

        def band_k(*names: str) -> float:
            keys = (sources.get(name) or schedule_key(name) for name in names)
            (heating, _), (cooling, _) = map(self.states.of, THERMOSTATS, keys)
            # The engine reports a set point of 0 for a zone that is not cooled.
            return (cooling - heating).where(cooling != 0, np.inf).min()

        return min((band_k(heating, cooling) / per_k for heating, cooling, per_k in pairs), default=np.inf)

    def heats_above_cooling(self, tuning: Mapping[str, float]) -> bool:
        """Whether these shifts take a heating set point past its cooling set point, at which EnergyPlus stops."""
        return tuning.get("heating_setpoint", 0) - tuning.get("cooling_setpoint", 0) > max(0, self.dead_band_k())

    def has_own_units(self) -> bool:
        """Whether most of the floor area is in zones that have a fan or unit of their own, and there are several."""
        own, areas = set(zones.own_units(self.model).values()), self._survey.zone_areas_m2
        return len(own) >= 3 and sum(areas.get(zone, 0) for zone in own) > sum(areas.values()) / 2

    def has_role(self, role: str) -> bool:
        """Whether the operation moves any schedule with this role."""
        return any(duty.role == role for duty in self._schedules)

    def _read_states(self, uses: list[Use]) -> States:
        all_year = zones.all_year_units(self.model)
        return States(
            self._survey,
            uses,
            derived=self._derived,
            actuated=overrides.actuated_schedules(self.model),
            all_year={use.schedule for use in uses if id(use.item) in all_year and use.switches_whole_unit},
        )

    def _without_reports(self, detailed: bool) -> str:
        model = self.model.copy()
        outputs.report_only(model, detailed=detailed)
        return model.text()

    def _schedule_text(self, operation: pd.DataFrame, timetable: Timetable) -> str:
        return "".join(
            timetable.objects(
                name,
                rule.values(operation).to_numpy(),
                self.states.design(duty.source),
                rule.extremes,
                actuated=name in self._mirrored,
            )
            for duty, (name, rule) in self._schedules.items()
        )

    def _with_role(self, *roles: str) -> list[Duty]:
        return [duty for duty in self._duties if duty.role in roles and duty.source]

    def _find_duties(self) -> dict[Duty, list[Use]]:
        """The fields that name a schedule which the survey has, grouped by what that schedule does there."""
        model, survey = self.model, self._survey
        owners = zones.separate_thermostats(model) if self._wiring.switching == "zones" else {}
        self._areas = {zone: area for zone, area in survey.zone_areas_m2.items() if zone in owners.values()}
        owners = owners and owners | zones.own_units(model)
        uses = list(schedule_uses(model, survey.format))
        for zone, actuated in overrides.take_over_setpoints(model, survey.schedules).items():
            uses += actuated
            owners |= {id(use.item): zone for use in actuated}
        transfers = outdoor_air.transfer_air(model) if survey.format > 1 else set()
        uses = [replace(use, role="ventilation") if id(use.item) in transfers else use for use in uses]
        specifications = outdoor_air.specifications(model, survey)

        duties = defaultdict(list)
        for use in uses:
            is_known = not use.schedule or use.schedule in survey.schedules or use.schedule in self._derived
            is_specification = use.item.key.upper() == outdoor_air.SPECIFICATION.upper()
            if is_known and (id(use.item) in specifications or not is_specification):
                zone = owners.get(id(use.item), "")
                duty = Duty(
                    use.role,
                    use.schedule,
                    zone=zone if zone in self._areas else None,
                    demand=specifications.get(id(use.item)),
                    comfort=thermostats.is_comfort(use.item),
                    single=use.role in THERMOSTATS and use.schedule in self._derived,
                )
                duties[duty].append(use)
        return duties

    def _replace_schedules(self) -> None:
        for duty, uses in self._duties.items():
            not_in_model = duty.source in self._derived or any(use.is_sensor for use in uses)
            if rule := self._rules.rule(duty) or (self._rules.as_it_is(duty.source) if not_in_model else None):
                for use in uses:
                    use.item[use.field] = self._schedule(duty, rule)

    def _schedule(self, duty: Duty, rule: Rule) -> str:
        """The name of the new schedule for a duty."""
        if duty not in self._schedules:
            rule = self._rules.for_zone(rule, duty.zone, self._areas) if duty.zone else rule
            self._schedules[duty] = f"hybrid {duty.role} {len(self._schedules) + 1}", rule
        name, _ = self._schedules[duty]
        return name

    def _take_over_loads(self, uses: list[Use]) -> None:
        """Set installed power, and stop all else that changes a load: the readings include its effect."""
        for load, installed_kw in self._wiring.installed_kw.items():
            own_kw = self._survey.installed(load)
            roles = (load, VARIABLE_EQUIPMENT) if load == "equipment" else (load,)
            for item in (use.item for use in uses if use.role in roles):
                for name in set(POWER_FIELDS) & set(item.fieldnames):
                    if item[name] and installed_kw != own_kw:
                        item[name] *= installed_kw / own_kw
        if not self.has_role("sizing"):  # An older survey does not cover the schedules that switch dimming off.
            for lights in self.model.objects("Lights"):
                lights.Fraction_Replaceable = 0
        overrides.release_loads(self.model, uses)

    def _take_over_controls(self) -> None:
        """Reach what no schedule field sets: EMS programs, and fixed flows of outdoor air."""
        # Of a schedule with several duties, a program most likely wants to know whether the plant runs.
        by_preference = sorted(self._schedules, key=lambda duty: duty.role in ("fan", "plant"))
        shared = (duty for duty in by_preference if duty.source and not duty.zone)
        overrides.follow_schedules(self.model, {duty.source: self._schedules[duty][0] for duty in shared})
        overrides.release_timetables(self.model)
        actuated = overrides.actuated_schedules(self.model)
        self._mirrored = {
            name: actuated[duty.source] for duty, (name, _) in self._schedules.items() if duty.source in actuated
        }
        if self._mirrored and (rule := self._rules.rule(Duty("sizing", ""))):
            overrides.keep_for_sizing(self.model, self._mirrored, sizing=self._schedule(Duty("sizing", ""), rule))
        if rule := self._rules.rule(Duty("ventilation", "")):

            def served(zone: str = "") -> str:
                return self._schedule(Duty("ventilation", "", zone if zone in self._areas else None), rule)

            overrides.scale_outdoor_air(self.model, served)
            outdoor_air.drive_zone_units(self.model, served)


def is_driven(model: Model) -> bool:
    """Whether a model is one that `DrivenModel` wrote."""
    return any(item.Name.lower() == LIMITS_NAME for item in model.objects("ScheduleTypeLimits"))
