"""A scenario's hourly operation, from usual operation."""

import numpy as np
import pandas as pd

from hybrid.augmentation.stage import factors_for
from hybrid.calibration.stage import Calibration
from hybrid.inputs.calendar import HOLIDAY, OPEN_DAYS, WORKING
from hybrid.inputs.when import on_weekdays
from hybrid.scenarios.files import Scenario
from hybrid.study.drivers import replaced, scaled

MORNING, AFTERNOON = 10, 15
"""The hours that are repeated or cut short when the day's length changes."""


def operation_of(
    scenario: Scenario, calibration: Calibration, typical_days: pd.DataFrame, drivers: pd.DataFrame | None
) -> pd.DataFrame:
    """In turn: the drivers file, the length of the day, closed days, and factors and levels."""
    days, usual = calibration.conditions, calibration.operation
    operation = usual if drivers is None else replaced(usual, drivers)
    if scenario.open_earlier_h or scenario.close_later_h:
        operation = _stretched(operation, days, scenario.open_earlier_h, scenario.close_later_h)
    if scenario.closed:
        off = days["day_type"] != HOLIDAY
        typical = (
            usual[off]
            .groupby([days["day_type"], days["hour"]])
            .agg({name: "mean" if "kwh" in name else "median" for name in usual})
        )
        quietest = typical.filter(like="_kwh").sum(axis=1).groupby("day_type").sum().idxmin()
        closed = typical.loc[quietest].reindex(days["hour"]).set_axis(days.index)
        operation = operation.mask(on_weekdays(days, scenario.closed), np.minimum(closed, operation), axis=0)

    occupancy = usual["occupancy"][days["day_type"] == WORKING].groupby(days["hour"]).mean()
    factors = scenario.scale.model_dump(exclude_none=True)
    factors |= factors_for(scenario.level.model_dump(exclude_none=True), typical_days.assign(occupancy=occupancy))
    people = factors.pop("occupancy", None)
    changed = scaled(operation, factors, calibration.wiring.installed_kw)
    if people is not None:
        changed["occupancy"] = (operation["occupancy"] * people).clip(upper=1)
    return changed.where(scenario.chosen(days), operation, axis=0).where(scenario.applies(days["date"]), usual, axis=0)


def _stretched(operation: pd.DataFrame, days: pd.DataFrame, earlier_h: int, later_h: int) -> pd.DataFrame:
    hour = days["hour"].to_numpy()
    morning = np.where(hour < MORNING, np.clip(hour + earlier_h, 0, MORNING), hour)
    source = np.where(hour > AFTERNOON, np.clip(hour - later_h, AFTERNOON, 23), morning)
    steps = (source - hour) * days["day_type"].isin(OPEN_DAYS).to_numpy()
    return operation.iloc[np.clip(np.arange(len(hour)) + steps, 0, len(hour) - 1)].set_axis(operation.index)
