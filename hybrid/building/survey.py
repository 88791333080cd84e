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


def read_survey(
    hourly: pd.DataFrame, design: pd.DataFrame, tables: dict[str, list[list[str]]], hours: pd.DatetimeIndex
) -> Survey:
    names = {column: column.removesuffix(SUFFIX) for column in hourly if column.endswith(SUFFIX)}
    multipliers = {row[0]: int(row[9]) * int(row[10]) for row in tables["Zone Information"]}
    loads = {}
    for load, kind in LOADS.items():
        amounts: dict[str, float] = defaultdict(float)
        for _, schedule, zone, _, _, level, *_ in tables.get(f"{kind} Internal Gains Nominal", []):
            amounts[schedule.upper()] += float(level) * multipliers[zone] / (1 if kind == "People" else 1000)
        loads[load] = dict(amounts)
    return Survey(
        hourly[["dst", *names]].rename(columns=names).set_axis(hours),
        design[["month", "day", "hour", "day_type", "dst", *names]].rename(columns=names),
        loads,
        {row[0]: float(row[21]) * multipliers[row[0]] for row in tables["Zone Information"]},
    )


def floor_area_m2(tables: dict[str, list[list[str]]]) -> float:
    """Of the zones that count towards the building's, with their multipliers."""
    zones = (row for row in tables["Zone Information"] if row[-1] == "Yes")
    return round(sum(float(row[21]) * int(row[9]) * int(row[10]) for row in zones), 1)
