"""What a model does as it stands, as EnergyPlus itself reports it.

Asking the engine, not reading the objects, holds for every kind of schedule, load and zone list.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from hybrid.building import outputs
from hybrid.building.model import Model
from hybrid.building.period import simulate_sizing_periods
from hybrid.building.roles import LOADS, schedule_uses

SUFFIX = ",SCHEDULE VALUE"
ZONE_COLUMNS = {"name": 0, "multiplier": 9, "list_multiplier": 10, "area_m2": 21, "in_total_area": -1}
"""Where the engine's .eio file has each fact in a row of "Zone Information"."""
GAIN_COLUMNS = {"schedule": 1, "zone": 2, "level": 5}
"""Likewise in a row of "Internal Gains Nominal". The level is in watts or people."""

Tables = dict[str, list[list[str]]]


@dataclass(frozen=True)
class Survey:
    schedules: pd.DataFrame
    """Hourly values by `schedule_key`, and `dst`: 1 where the engine reads schedules an hour ahead."""
    design: pd.DataFrame
    """The same on the sizing periods, with their `month`, `day`, `hour` and `day_type`."""
    loads: dict[str, dict[str, float]]
    """For lighting and equipment the kW, and for occupancy the people, at a value of 1 of each schedule."""
    zone_areas_m2: dict[str, float] = field(default_factory=dict)

    def peak(self, schedule: str) -> float:
        """The value at which a load schedule is in full use: 1, unless it goes higher."""
        return max(1.0, self.schedules[schedule].max())

    def installed(self, load: str) -> float:
        return sum(amount * self.peak(name) for name, amount in self.loads[load].items())

    def share(self, load: str) -> pd.Series:
        """The hourly share of a load that the model's own schedules have in use."""
        amounts = pd.Series(self.loads[load], dtype=float)
        return self.schedules[amounts.index].dot(amounts) / (self.installed(load) or 1)

    def states(self, schedule: str) -> tuple[pd.Series, pd.Series]:
        """A schedule's values with the building in use and out of use, hour by hour.

        They are read at the busiest and the quietest hour of the model's nearest working day, so they
        follow its seasons, and a heating set point stays below its cooling set point.
        """
        values = self.schedules[schedule]
        busy, quiet = (values.where(hours).resample("D").first().ffill().bfill() for hours in self._probes)
        return busy.reindex(values.index, method="ffill"), quiet.reindex(values.index, method="ffill")

    @cached_property
    def _probes(self) -> tuple[pd.Series, pd.Series]:
        activity = self.share("occupancy") + self.share("lighting")
        daily = activity.resample("D").transform("sum")
        working = daily >= 0.75 * daily.quantile(0.75)
        hour = (self.schedules["dst"] + activity.index.hour) % 24
        profile = activity[working].groupby(hour).mean().to_numpy()
        # Ties go to the middle of a plateau; a flat day is read at noon and at 3 in the morning.
        smooth = sum(np.roll(profile, lag) / (1 + abs(lag)) ** 0.5 for lag in range(-3, 4))
        busy, quiet = (np.argmax(smooth), np.argmin(smooth)) if np.ptp(profile) > 1e-6 else (12, 3)
        return working & (hour == busy), working & (hour == quiet)


def survey_text(model: Model) -> str:
    """The model as it stands, made to report what `read_survey` needs."""
    model = model.copy()
    keys = {str(use.item[use.field]).upper(): use.schedule for use in schedule_uses(model) if use.schedule}
    if renamed := {name: key for name, key in keys.items() if name != key}:
        for item in model.objects("*"):
            item.obj[1:] = [renamed.get(str(value).upper(), value) for value in item.obj[1:]]
    outputs.report_only(model, sorted(keys.values()), detailed=True)
    simulate_sizing_periods(model, on=True)
    return model.text()


def read_survey(hourly: pd.DataFrame, design: pd.DataFrame, tables: Tables, hours: pd.DatetimeIndex) -> Survey:
    names = {column: column.removesuffix(SUFFIX) for column in hourly if column.endswith(SUFFIX)}
    zones = _zones(tables)
    loads = {}
    for load, kind in LOADS.items():
        amounts: dict[str, float] = defaultdict(float)
        for gain in _table(tables, f"{kind} Internal Gains Nominal", GAIN_COLUMNS).itertuples():
            level = float(gain.level) * int(zones["copies"][gain.zone])
            amounts[gain.schedule.upper()] += level / (1 if kind == "People" else 1000)
        loads[load] = dict(amounts)
    return Survey(
        hourly[["dst", *names]].rename(columns=names).set_axis(hours),
        design[["month", "day", "hour", "day_type", "dst", *names]].rename(columns=names),
        loads,
        zones["area_m2"].to_dict(),
    )


def floor_area_m2(tables: Tables) -> float:
    """Of the zones that count towards the building's, with their multipliers."""
    zones = _zones(tables)
    return round(float(zones["area_m2"][zones["in_total_area"] == "Yes"].sum()), 1)


def _zones(tables: Tables) -> pd.DataFrame:
    """By name, with the number of `copies` that each zone stands for, and the `area_m2` of them all."""
    zones = _table(tables, "Zone Information", ZONE_COLUMNS).set_index("name")
    copies = zones["multiplier"].map(int) * zones["list_multiplier"].map(int)
    return zones.assign(copies=copies, area_m2=zones["area_m2"].map(float) * copies)


def _table(tables: Tables, kind: str, columns: dict[str, int]) -> pd.DataFrame:
    return pd.DataFrame([[row[at] for at in columns.values()] for row in tables.get(kind, [])], columns=list(columns))
