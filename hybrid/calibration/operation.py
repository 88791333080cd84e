"""Usual operation: the metered drivers where there are any, and typical days elsewhere."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from hybrid.core.fuels import THERMAL_FUELS
from hybrid.inputs.calendar import CLOSURE, HOLIDAY, VACATION, WORKING, quietest_day

LEAST_RHYTHM = {"hvac_kwh": 0.5, "electricity_kwh": 0.1, **dict.fromkeys(THERMAL_FUELS, 0.5)}
"""A meter whose typical working day falls less than this share from its peak shows no off hours."""
ON_ABOVE = 0.3
"""Plant is on when a typical day is this share of the way from its base load to its peak."""


@dataclass(frozen=True)
class Source:
    """Where a driver's hourly values come from."""

    kind: Literal["metered", "inferred", "assumed"]
    meter: str | None = None


def typical(values: pd.Series, days: pd.DataFrame, statistic: str = "mean") -> pd.Series:
    """For every hour, the usual value at that time on that type of day.

    A holiday with no readings is like the quietest type of day; any other gap is like that hour on any day.
    """
    table = values.groupby([days["day_type"], days["hour"]]).agg(statistic).unstack(0)
    if HOLIDAY in table:
        table[HOLIDAY] = table[HOLIDAY].fillna(table[quietest_day(table)])
    table = table.apply(lambda day: day.fillna(table.mean(axis=1))).fillna(values.mean())
    return table.stack().reindex(pd.MultiIndex.from_frame(days[["hour", "day_type"]])).set_axis(days.index)


def usual_operation(
    readings: pd.DataFrame, own: pd.DataFrame, days: pd.DataFrame, held_out: pd.Series
) -> tuple[pd.DataFrame, dict[str, Source]]:
    """The drivers for every hour, and the source of each. `own` is the model's operation as it stands.

    Meters that the model will be judged on give typical days only, and only from weeks not held out.
    """
    operation, sources = own.copy(), dict.fromkeys(own, Source("assumed"))
    for name in own.columns.intersection(readings.columns):
        # A mean would run the plant at every hour at which it ever ran.
        statistic = "median" if name == "hvac_in_use" else "mean"
        operation[name] = readings[name].fillna(typical(readings[name], days, statistic))
        sources[name] = Source("metered", name)
    if "hvac_in_use" in readings:
        operation["occupancy"], sources["occupancy"] = operation["hvac_in_use"], Source("inferred", "hvac_in_use")
        return operation, sources

    fitting = readings[~held_out].dropna(axis=1, how="all").reindex(readings.index)
    days = _rare_days_as_common_ones(fitting.filter(list(LEAST_RHYTHM)), days)
    # Heating starts before the lights do, and goes on where electricity shows no rhythm.
    meters = ["hvac_kwh"] if "hvac_kwh" in fitting else [name for name in LEAST_RHYTHM if name in fitting]
    activities = {
        meter: _above_base(typical(fitting[meter], days, "mean" if meter in THERMAL_FUELS else "median"), days, rhythm)
        for meter, rhythm in LEAST_RHYTHM.items()
        if meter in meters
    }
    rhythmic = pd.DataFrame({meter: each for meter, each in activities.items() if each is not None})
    if not rhythmic.empty or not set(meters) <= set(THERMAL_FUELS):
        operation["hvac_in_use"] = 1.0 if rhythmic.empty else (rhythmic.max(axis=1) > ON_ABOVE).astype(float)
        sources["hvac_in_use"] = Source("inferred", next(iter(rhythmic), meters[0]))
    for meter in ("equipment_kwh", "lighting_kwh", "electricity_kwh"):
        if meter in fitting:
            values = operation[meter] if meter in operation else typical(fitting[meter], days, "median")
            if (activity := _above_base(values, days, LEAST_RHYTHM["electricity_kwh"])) is not None:
                operation["occupancy"] = activity * own["occupancy"].max()
                sources["occupancy"] = Source("inferred", meter)
                break
    return operation, sources


def _rare_days_as_common_ones(meters: pd.DataFrame, days: pd.DataFrame) -> pd.DataFrame:
    """Holidays and closures are too few to tell their hours from their weather, so each takes the likest type."""
    distances = []
    for _, kwh in meters.items():
        table = kwh.groupby([days["hour"], days["day_type"]]).mean().unstack().dropna(axis=1)
        shapes = table - table.mean()
        rare = shapes.columns.intersection([HOLIDAY, CLOSURE])
        apart = pd.DataFrame({kind: (shapes.drop(columns=rare).sub(shapes[kind], axis=0) ** 2).mean() for kind in rare})
        distances.append(apart / (shapes.var().max() or 1))
    total = pd.concat(distances).groupby(level=0).sum().drop(VACATION, errors="ignore") if distances else pd.DataFrame()
    return days if total.empty else days.assign(day_type=days["day_type"].replace(total.idxmin().to_dict()))


def _above_base(values: pd.Series, days: pd.DataFrame, least_rhythm: float) -> pd.Series | None:
    """0 at the typical working day's lowest value and 1 at its highest; None if that day is flat."""
    day = values[days["day_type"] == WORKING].groupby(days["hour"]).median()
    base, peak = day.min(), day.max()
    return ((values - base) / (peak - base)).clip(0, 1) if peak - base > least_rhythm * peak else None
