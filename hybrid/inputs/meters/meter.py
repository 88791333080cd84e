"""One meter after reading, and how it was read."""

from dataclasses import dataclass

import pandas as pd

from hybrid.core.notes import Note

BILL_COLUMNS = ["start", "end", "kwh", "estimated"]


@dataclass(frozen=True, kw_only=True)
class Meter:
    name: str
    use: str
    """Its tidy column."""
    unit: str
    multiple: float = 1
    """Of the unit, as in "thousand kWh"."""
    interval: str
    clock: str
    clock_assumed: bool = False
    """Neither the file nor a setting says which clock its times of day keep."""
    total: float
    """In kWh, of all its readings apart from those taken as missing. For `hvac_in_use`, hours in use."""
    hourly: pd.Series | None = None
    bills: pd.DataFrame | None = None
    """`BILL_COLUMNS`; `end` is inclusive."""
    cumulative: bool = False
    duplicates: int = 0
    spikes: int = 0
    flat_runs: int = 0
    notes: list[Note]
