"""Bills against a model: the simulation summed over each bill's own dates."""

import numpy as np
import pandas as pd

from hybrid.inputs.calendar import DAY


def bill_of(hours: pd.DatetimeIndex, bills: pd.DataFrame) -> pd.Series:
    """For each hour, the position of the bill that covers it, or -1. `bills` are of one use."""
    periods = pd.IntervalIndex.from_arrays(bills["start"], bills["end"] + DAY, closed="left")
    return pd.Series(periods.get_indexer(hours.tz_localize(None).as_unit(periods.left.unit)), hours)


def over_bills(kwh: pd.Series, bills: pd.DataFrame) -> pd.Series:
    """Hourly energy summed over each bill, by the bill's last day."""
    return kwh.groupby(bill_of(kwh.index, bills)).sum().reindex(range(len(bills))).set_axis(bills["end"])


def spread(bills: pd.DataFrame, simulated: pd.Series) -> pd.Series:
    """Each bill's energy shared out over its hours in the model's shape; NaN outside the bills."""
    position = bill_of(simulated.index, bills)
    shape = simulated + 1e-9  # Evenly, where the model uses nothing.
    return shape / shape.groupby(position).transform("sum") * np.append(bills["kwh"], np.nan)[position]
