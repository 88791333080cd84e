"""Hourly demand, from which peaks and demand charges are taken.

A prediction is a mean, and the highest of a month's means lies below its highest reading. So demand is the meter's own
in the months that it has read. In the others it is the prediction plus the errors of weeks that were read, in several
draws, and a peak is the mean of the draws' peaks.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hybrid.core.columns import GENERATION
from hybrid.study.held_out import HOURS_PER_WEEK

MOST_DRAWS = 24
LEAST_READ = 0.5
"""A month or a week counts as read if this share of its hours has a reading."""


@dataclass(frozen=True)
class Demand:
    usual: pd.DataFrame
    """Usual operation's predicted energy."""
    draws: pd.DataFrame
    """Its own use of electricity in kW, with a column for each draw."""
    known_loads: Sequence[str]
    """The columns of the loads that have a sub-meter, and so have no part in the errors."""

    def imported(self, energy: pd.DataFrame) -> pd.DataFrame:
        """The draws of a scenario's import. An hour's error shrinks with the uses that it may belong to."""
        usual, loads = self.usual.loc[energy.index], list(self.known_loads)
        before, after = (table["electricity_kwh"] - table[loads].sum(axis=1) for table in (usual, energy))
        errors = self.draws.loc[energy.index].sub(usual["electricity_kwh"], axis=0)
        errors = errors.mul((after / before).where(before > 0, 1).clip(0, 1), axis=0)
        return errors.add(energy["electricity_kwh"] - energy.get(GENERATION, 0), axis=0).clip(lower=0)


def usual_draws(readings: pd.Series, predicted: pd.Series, unaided: pd.Series) -> pd.DataFrame:
    """Draws of usual operation's hourly kW. `unaided` is predicted as it would be far from any reading."""
    read = readings.notna()
    in_read_month = read.resample("MS").transform("mean") >= LEAST_READ
    if in_read_month.all() or not read.any():
        return readings.fillna(predicted).to_frame(0)
    # Whole weeks keep each error on its weekday and hour.
    errors = np.append(readings - unaided, np.full(-len(read) % HOURS_PER_WEEK, np.nan)).reshape(-1, HOURS_PER_WEEK)
    counts = np.isfinite(errors).sum(axis=1)
    weeks = np.nan_to_num(errors[counts >= LEAST_READ * counts.max()])
    # A draw takes the weeks in order. A month that mixed the errors of several seasons would peak too high.
    starts = np.unique(np.arange(MOST_DRAWS) * len(weeks) // MOST_DRAWS)
    chosen = (starts[:, None] + np.arange(len(errors))) % len(weeks)
    borrowed = pd.DataFrame(weeks[chosen].reshape(len(starts), -1).T[: len(read)], readings.index)
    draws = borrowed.add(unaided, axis=0).clip(lower=0)
    return draws.mask(read | in_read_month, readings.fillna(predicted), axis=0)
