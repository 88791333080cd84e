"""Meters on which electricity flows both ways."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from hybrid.core.columns import EXPORT, GENERATION, IMPORT
from hybrid.core.errors import SettingError
from hybrid.core.fuels import ELECTRICITY
from hybrid.inputs.meters.choice import Choice
from hybrid.inputs.meters.faults import SPIKE_FACTOR
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.meters.recognition import NET

RARE = 0.01
"""A share of negative readings that can be glitches."""
MANY_VALUES = 10
STANDBY = 0.02
"""What an inverter may draw at night, as a share of its highest output."""


def is_net(path: Path, choice: Choice, values: pd.Series, layout: Layout, *, cumulative: bool, generates: bool) -> bool:
    """Whether a meter's negative readings are export. `values` are in the file's order, without error codes."""
    if choice.use not in (ELECTRICITY.column, IMPORT) or choice.with_solar or layout.negative == "missing":
        return False
    values = values.dropna() * choice.factor
    negative = values < 0
    if layout.negative == "export":
        return True
    turns_back = cumulative and not (values.is_monotonic_increasing or values.is_monotonic_decreasing)
    if choice.channel.meaning.says(NET) and (generates or negative.any() or turns_back):
        return True
    if not (values > 0).any() and values[negative].nunique() > 1:
        cause = f"{path}, {choice.channel.name}: no reading is above zero."
        raise SettingError(cause, "columns", 'Give it factor = -1, or the use "export", under columns')
    # A register's reset leaves one large negative step, and a logger writes one value for a failed reading.
    negative &= values > -SPIKE_FACTOR * values.max()
    in_runs = negative & (negative.shift(1, fill_value=False) | negative.shift(-1, fill_value=False))
    distinct = values[negative].nunique()
    if generates and choice.use == IMPORT:
        return bool(distinct > 0)
    is_common = negative.mean() > RARE and distinct > 1 and (in_runs.any() or distinct >= MANY_VALUES)
    return bool(is_common or values[in_runs].nunique() >= MANY_VALUES)


def import_and_export(choice: Choice, values: pd.Series, *, cumulative: bool) -> list[tuple[Choice, pd.Series]]:
    """A net meter as two meters, split at its own interval."""
    values = -values if choice.factor < 0 else values
    if cumulative:
        readings = values[choice.channel.stamps.wall.sort_values(kind="stable").index].dropna()
        values = readings.diff().fillna(0)
    flows = {IMPORT: values.clip(lower=0), EXPORT: (-values).clip(lower=0)}
    return [
        (
            replace(choice, use=use, factor=abs(choice.factor)),
            flow.cumsum().reindex(choice.channel.stamps.wall.index) if cumulative else flow,
        )
        for use, flow in flows.items()
    ]


def as_outflow(choice: Choice, values: pd.Series) -> tuple[Choice, pd.Series]:
    """Export and generation as positive numbers, whichever sign the file gives them."""
    if choice.use not in (GENERATION, EXPORT):
        return choice, values
    values = -values if values.sum() < 0 else values
    standby = values.between(-STANDBY * values.quantile(0.98), 0)
    return replace(choice, factor=abs(choice.factor)), values.mask(standby, 0.0)
