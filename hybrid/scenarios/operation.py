"""A scenario's hourly operation, from usual operation."""

import numpy as np
import pandas as pd

from hybrid.augmentation.stage import factors_for
from hybrid.calibration.stage import Calibration
from hybrid.core.errors import InputError
from hybrid.inputs.calendar import HOLIDAY, WORKING, quietest_day
from hybrid.inputs.when import on_weekdays
from hybrid.scenarios.files import Scenario
from hybrid.scenarios.opening_hours import with_other_hours
from hybrid.study.drivers import replaced, scaled


def operation_of(
    scenario: Scenario, calibration: Calibration, typical_days: pd.DataFrame, drivers: pd.DataFrame | None
) -> pd.DataFrame:
    """In turn: the drivers file, the length of the day, closed days, and factors and levels."""
    days, usual = calibration.conditions, calibration.operation
    operation = usual if drivers is None else replaced(usual, drivers)
    if scenario.open_earlier_h or scenario.close_later_h:
        moved = with_other_hours(operation, days, earlier_h=scenario.open_earlier_h, later_h=scenario.close_later_h)
        if moved.equals(operation):
            raise InputError(
                f'The scenario "{scenario.name}": the building runs alike at all hours, so it has no opening or '
                "closing time to move. Use hours with [scale] instead."
            )
        operation = moved
    if scenario.closed:
        off = days["day_type"] != HOLIDAY
        typical = (
            usual[off]
            .groupby([days["day_type"], days["hour"]])
            .agg({name: "mean" if "kwh" in name else "median" for name in usual})
        )
        quietest = quietest_day(typical.filter(like="_kwh").sum(axis=1).unstack("day_type"))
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
