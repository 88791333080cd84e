"""The shared path for readings an hour or less apart: from a channel to hourly kWh."""

from pathlib import Path

import numpy as np
import pandas as pd

from hybrid.core.columns import IN_USE
from hybrid.core.errors import SettingError
from hybrid.core.notes import Note
from hybrid.inputs.calendar import DAY, HOUR
from hybrid.inputs.meters import faults
from hybrid.inputs.meters.choice import Choice
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.meters.meter import Meter
from hybrid.inputs.tables.clock import Placed, durations_h, hourly_means, in_order


def hourly_meter(
    path: Path, choice: Choice, values: pd.Series, placed: Placed, layout: Layout, *, cumulative: bool
) -> Meter:
    channel, notes = choice.channel, []
    series, duplicates = in_order(path, placed.starts, values * choice.scale * choice.grade_factors)
    if cumulative:
        series = series[(series != 0) | (series.cummax() == 0)]  # A register does not go back to zero: a dropout.
    hours = durations_h(series.index, placed.interval)
    steps = np.append((series.index[1:] - series.index[:-1]) / HOUR, hours[-1])
    total = (series * hours if choice.is_power or choice.use == IN_USE else series).sum()

    if choice.use == IN_USE:
        if (wrong := (values * choice.scale - 0.5).abs() > 0.5).any():
            raise SettingError(
                f"{path}, line {int(wrong.idxmax())}, {channel.name}: {values[wrong].iloc[0]:g} is not a share.",
                "unit",
                'Write 0 to 1, or set unit = "percent"',
            )
        # A log of changes says nothing while nothing changes.
        if (steps != hours).mean() > 0.3 and series.isin([0, 1]).all() and (series.diff() != 0).mean() > 0.8:
            hours, total = steps, (series * steps).sum()
        rates, spikes = series, 0
    else:
        if cumulative:
            series = faults.register_steps(series)
            total = series.sum()
            if lost := series[steps > hours].sum():
                notes.append(Note("register_gaps", f"{lost:,.1f} kWh were counted across gaps, at unknown hours."))
            series, hours = series.mask(steps > hours).iloc[:-1], hours[:-1]
        rates = series if choice.is_power else series / hours
        kept, spikes, dropped = _without_faults(rates, choice, layout)
        total -= (rates * hours)[kept.isna()].sum()
        rates = kept
        notes += dropped

    hourly, partial = hourly_means(rates * choice.factor, hours)
    total *= choice.factor
    if choice.use != IN_USE and layout.spikes == "drop":
        stuck = faults.stuck_hours(hourly)
        total -= hourly[stuck].sum()
        hourly = hourly.mask(stuck)
        notes += faults.gap_notes({"stuck": stuck}, "hour", "%Y-%m-%d %H:%M")
    flat = faults.flat_runs(hourly) if choice.use != IN_USE else hourly[:0]
    if partial:
        notes.append(
            Note("partial_hours", f"{partial} hours lacked up to a quarter of their readings and were scaled up.")
        )
    if duplicates:
        notes.append(Note("duplicates", f"{duplicates} readings were there twice and were counted once."))
    if channel.estimated is not None and (count := channel.estimated[values.notna()].sum()):
        notes.append(Note("estimated_readings", f"{count} readings are the supplier's estimates, and were used."))
    if len(flat):
        text = (
            f"{len(flat)} times the value stays the same for a day or more, longest for {flat.max()} hours from "
            f"{flat.idxmax():%Y-%m-%d %H:%M}. These readings were used; exclude them if the meter was stuck."
        )
        notes.append(Note("flat_runs", text))
    return Meter(
        name=channel.name,
        use=choice.use,
        unit=choice.unit,
        multiple=choice.multiple,
        interval=f"{placed.interval / DAY * 1440:g} minutes",
        clock=placed.clock,
        clock_assumed=placed.assumed,
        total=float(total),
        hourly=hourly,
        cumulative=cumulative,
        duplicates=duplicates,
        spikes=spikes,
        flat_runs=len(flat),
        notes=notes,
    )


def _without_faults(kw: pd.Series, choice: Choice, layout: Layout) -> tuple[pd.Series, int, list[Note]]:
    """The readings that stand, the count of spikes, and notes on all that was dropped."""
    negative, spikes = (kw < 0) & (not choice.with_solar), faults.spikes(kw)
    zero = faults.false_zeros(kw) if choice.is_never_zero(kw) else pd.Series(False, kw.index)
    dropped = {"negative": negative, "zero": zero, "spike": spikes & (layout.spikes == "drop")}
    notes = faults.gap_notes(dropped, "reading", "%Y-%m-%d %H:%M")
    return kw.mask(negative | zero | dropped["spike"]), int(spikes.sum()), notes
