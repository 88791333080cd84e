"""Operation that the predictor has not seen, and that EnergyPlus therefore answers."""

from collections.abc import Mapping, Sequence

import pandas as pd

from hybrid.calibration.stage import Calibration
from hybrid.core.columns import IN_USE
from hybrid.core.notes import Note
from hybrid.study.drivers import DRIVERS

RANGE_MARGIN = 0.15
"""The surrogates answer for drivers that are within this share of their trained range from its ends."""
REASONS = {"drivers_out_of_range": "levels so far from its runs", "drivers_at_other_hours": "other hours"}
"""For each note, what the predictor was not trained for."""


def unlike_training(
    operation: pd.DataFrame, calibration: Calibration, ranges: Mapping[str, Sequence[float]]
) -> list[Note]:
    """A note for each way in which operation over the whole period differs from the training runs."""
    notes = []
    for name in DRIVERS.values():
        low, high = ranges[name]
        margin = RANGE_MARGIN * (high - low)
        if count := (~operation[name].between(low - margin, high + margin)).sum():
            text = f"{name} is far outside its trained range, {low:.3g} to {high:.3g}, in {count} hours."
            notes.append(Note("drivers_out_of_range", f"{text} EnergyPlus simulated it."))
    days, running = calibration.conditions, operation[IN_USE] > 0
    usually = (calibration.operation[IN_USE] > 0).groupby([days["day_type"], days["hour"]])
    if count := ((running & ~usually.transform("any")) | (~running & usually.transform("all"))).sum():
        text = f"The plant runs or stands in {count} hours at which it never did in training. EnergyPlus simulated it."
        notes.append(Note("drivers_at_other_hours", text))
    return notes
