"""What a model does as it stands, as EnergyPlus itself reports it.

Asking the engine, not reading the objects, holds for every kind of schedule, load and zone list.
"""

from collections import defaultdict
from dataclasses import dataclass, field

import pandas as pd

from hybrid.building import outputs, overrides
from hybrid.building.model import Model
from hybrid.building.period import simulate_sizing_periods
from hybrid.building.roles import SURVEY_FORMAT, VARIABLE_EQUIPMENT, schedule_uses
from hybrid.building.year_plans import YearPlan, read_year_plans

SUFFIX = ",SCHEDULE VALUE"
ZONE_COLUMNS = {"name": 0, "multiplier": 9, "list_multiplier": 10, "volume_m3": 18, "area_m2": 21, "in_total_area": -1}
"""Where the engine's .eio file has each fact in a row of "Zone Information"."""
GAIN_COLUMNS = {"name": 0, "schedule": 1, "zone": 2, "level": 5}
"""Likewise in a row of "Internal Gains Nominal". The level is in watts or people."""
GAINS = {"lighting": ("Lights",), "equipment": ("ElectricEquipment", "OtherEquipment"), "occupancy": ("People",)}
ELECTRIC_RATE = "Other Equipment Electricity Rate"
"""Only `OtherEquipment` on electricity has this variable, which tells it from that on other fuels."""
VARIABLE_KWH = "variable_equipment_kwh"
VARIABLE_METER = f"hybrid {VARIABLE_EQUIPMENT}:InteriorEquipment:Electricity"
SETPOINT_VARIABLES = {role: f"Zone Thermostat {role.title()} Setpoint Temperature" for role in ("heating", "cooling")}

Tables = dict[str, list[list[str]]]


@dataclass(frozen=True)
class Survey:
    schedules: pd.DataFrame
    """Hourly values by `schedule_key`, and `dst`: 1 where the engine reads schedules an hour ahead.
    Where the model has equipment whose power depends on a temperature, `VARIABLE_KWH` is its energy."""
    design: pd.DataFrame
    """The same on the sizing periods, with their `month`, `day`, `hour` and `day_type`."""
    loads: dict[str, dict[str, float]]
    """For lighting and equipment the kW, and for occupancy the people, at a value of 1 of each schedule."""
    zone_areas_m2: dict[str, float] = field(default_factory=dict)
    zone_volumes_m3: dict[str, float] = field(default_factory=dict)
    zone_people: dict[str, float] = field(default_factory=dict)
    plans: dict[str, YearPlan] = field(default_factory=dict)
    """The whole year of each schedule that is not a constant."""
    format: int = 1
    """It says which of `roles.CLAIMS` the survey covers."""

    def peak(self, schedule: str) -> float:
        """The value at which a load schedule is in full use: 1, unless it goes higher."""
        return max(1.0, self.schedules[schedule].max())

    def installed(self, load: str) -> float:
        """Of variable equipment, only the least power counts, so that any hour can reach the total."""
        return self._scheduled(load) + float(self._variable_kwh(load).min())

    def share(self, load: str) -> pd.Series:
        """The hourly share of a load that the model's own schedules have in use."""
        amounts = pd.Series(self.loads[load], dtype=float)
        return (self.schedules[amounts.index].dot(amounts) + self._variable_kwh(load)) / (self.installed(load) or 1)

    def full_share(self, load: str) -> pd.Series:
        """The same with every schedule at its peak. It is 1 unless there is variable equipment."""
        return (self._scheduled(load) + self._variable_kwh(load)) / (self.installed(load) or 1)

    def _scheduled(self, load: str) -> float:
        return sum(amount * self.peak(name) for name, amount in self.loads[load].items())

    def _variable_kwh(self, load: str) -> pd.Series:
        if load == "equipment" and VARIABLE_KWH in self.schedules:
            return self.schedules[VARIABLE_KWH]
        return pd.Series(0.0, self.schedules.index)


def survey_text(model: Model) -> str:
    """The model as it stands, made to report what `read_survey` needs."""
    model = model.copy()
    uses = list(schedule_uses(model))
    keys = {str(use.item[use.field]).upper(): use.schedule for use in uses if use.schedule}
    if renamed := {name: key for name, key in keys.items() if name != key}:
        for item in model.objects("*"):
            item.obj[1:] = [renamed.get(str(value).upper(), value) for value in item.obj[1:]]
    outputs.report_only(model, sorted(keys.values()), detailed=True)
    model.add("Output:Schedules", Key_Field="Hourly")

    actuated = sorted({zone for _, zone, _ in overrides.actuated_setpoints(model)})
    variables = [(zone, name) for zone in actuated for name in SETPOINT_VARIABLES.values()]
    if any(use.role == "equipment" and use.item.key.upper() == "OTHEREQUIPMENT" for use in uses):
        variables.append(("*", ELECTRIC_RATE))
    for key, name in variables:
        model.add("Output:Variable", Key_Value=key, Variable_Name=name, Reporting_Frequency="Hourly")
    if variable := [use.item for use in uses if use.role == VARIABLE_EQUIPMENT]:
        subcategory, _, _ = VARIABLE_METER.partition(":")
        for item in variable:
            for name in (name for name in item.fieldnames if name.endswith("EndUse_Subcategory")):
                item[name] = subcategory
        model.add("Output:Meter", Key_Name=VARIABLE_METER, Reporting_Frequency="Hourly")
    simulate_sizing_periods(model, on=True)
    return model.text()


def read_survey(hourly: pd.DataFrame, design: pd.DataFrame, tables: Tables, hours: pd.DatetimeIndex) -> Survey:
    names = {column: column.removesuffix(SUFFIX) for column in hourly if column.endswith(SUFFIX)}
    for column in hourly:
        zone, _, variable = column.partition(",")
        for role, name in SETPOINT_VARIABLES.items():
            if variable == name.upper():
                names[column] = overrides.setpoint_key(zone, role)
    schedules = hourly[["dst", *names]].rename(columns=names)
    if VARIABLE_METER.upper() in hourly:
        schedules[VARIABLE_KWH] = hourly[VARIABLE_METER.upper()] / outputs.JOULES_PER_KWH

    zones = _zones(tables)
    loads: dict[str, dict[str, float]] = {load: defaultdict(float) for load in GAINS}
    people = dict.fromkeys(zones.index, 0.0)
    for load, kinds in GAINS.items():
        for kind in kinds:
            for gain in _table(tables, f"{kind} Internal Gains Nominal", GAIN_COLUMNS).itertuples():
                level = float(gain.level) * int(zones["copies"][gain.zone])
                if kind == "People":
                    people[gain.zone] += level
                if kind != "OtherEquipment" or f"{gain.name},{ELECTRIC_RATE}".upper() in hourly:
                    loads[load][gain.schedule.upper()] += level / (1 if kind == "People" else 1000)
    return Survey(
        schedules=schedules.set_axis(hours),
        design=design[["month", "day", "hour", "day_type", "dst", *names]].rename(columns=names),
        loads={load: dict(amounts) for load, amounts in loads.items()},
        zone_areas_m2=zones["area_m2"].to_dict(),
        zone_volumes_m3=zones["volume_m3"].to_dict(),
        zone_people=people,
        plans=read_year_plans(tables, set(names.values())),
        format=SURVEY_FORMAT,
    )


def floor_area_m2(tables: Tables) -> float:
    """Of the zones that count towards the building's, with their multipliers."""
    zones = _zones(tables)
    return round(float(zones["area_m2"][zones["in_total_area"] == "Yes"].sum()), 1)


def _zones(tables: Tables) -> pd.DataFrame:
    """By name, with the number of `copies` that each zone stands for, and the `area_m2` and `volume_m3` of them all."""
    zones = _table(tables, "Zone Information", ZONE_COLUMNS).set_index("name")
    copies = zones["multiplier"].map(int) * zones["list_multiplier"].map(int)
    return zones.assign(copies=copies, **{size: zones[size].map(float) * copies for size in ("area_m2", "volume_m3")})


def _table(tables: Tables, kind: str, columns: dict[str, int]) -> pd.DataFrame:
    return pd.DataFrame([[row[at] for at in columns.values()] for row in tables.get(kind, [])], columns=list(columns))
