"""A model rewired so that an hourly table of operation drives it.

The table has `lighting_kwh`, `equipment_kwh`, `hvac_in_use` and `occupancy` (both 0 to 1).
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from hybrid.building import outputs, zones
from hybrid.building.model import Model
from hybrid.building.roles import LOADS, Use, schedule_key, schedule_uses
from hybrid.building.rules import Rule, Rules
from hybrid.building.schedules import LIMITS_NAME, Timetable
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
)


class DrivenModel:
    def __init__(self, model: Model, survey: Survey, days: pd.DataFrame, wiring: Wiring) -> None:
        """`days` describes the survey's hours, as `Calendar.describe` does. A heating limit needs `dry_bulb_c` too."""
        self.model, self._survey, self._days, self._wiring = model.copy(), survey, days, wiring
        self._lean_text = cache(self._without_reports)
        self._timetable = Timetable.of(survey.schedules["dst"], survey.design)
        self._schedules: dict[str, tuple[str, Rule]] = {}
        self._uses: dict[tuple[str, str, str | None], list[Use]] = defaultdict(list)
        thermostats = zones.separate_thermostats(self.model) if wiring.switching == "zones" else {}
        owners = thermostats and thermostats | zones.own_units(self.model)
        self._areas = {zone: area for zone, area in survey.zone_areas_m2.items() if zone in thermostats.values()}
        for use in schedule_uses(self.model):
            self._uses[use.role, use.schedule, owners.get(id(use.item))].append(use)
        self._rules = Rules([(role, source) for role, source, _ in self._uses], survey, days, wiring)
        for (role, source, zone), uses in self._uses.items():
            if rule := self._rules.rule(role, source):
                rule = self._rules.for_zone(rule, zone, self._areas) if zone in self._areas else rule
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
        return [
            role for role in ("heating", "cooling") if self._rules.sources(role) and not self._rules.any_timed(role)
        ]

    def has_thermostats(self) -> bool:
        return bool(self._rules.sources("heating", "cooling"))

    def own_plant_hours(self) -> pd.Series:
        """1 in the hours in which the model as it stands is mostly in use."""
        timed = [
            source for source in self._rules.sources("heating", "cooling", "fan", "plant") if self._rules.timed(source)
        ]
        votes = pd.DataFrame(index=self._days.index)
        for source in timed:
            (on, off), values = self._rules.states(source), self._survey.schedules[source]
            votes[source] = (values - on).abs() < (values - off).abs()
        return (votes.mean(axis=1).fillna(1) >= 0.5).astype(float)

    def dead_band_k(self) -> float:
        """The least distance between a thermostat's heating and cooling set points, in use."""
        sources = {name: source for name, (source, _) in self._schedules.items()}

        def in_use(name: str) -> pd.Series:
            return self._rules.states(sources.get(name) or schedule_key(name))[0]

        fields = ("Heating_Setpoint_Temperature_Schedule_Name", "Cooling_Setpoint_Temperature_Schedule_Name")
        thermostats = self.model.objects("ThermostatSetpoint:DualSetpoint")
        pairs = {tuple(str(item[field]) for field in fields) for item in thermostats}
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
