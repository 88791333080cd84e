"""One series of readings as a layout reader finds it."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from hybrid.inputs.meters.headings import Meaning
from hybrid.inputs.tables.timestamps import Stamps


@dataclass(frozen=True, kw_only=True, eq=False)
class Channel:
    name: str
    stamps: Stamps
    values: Callable[[], pd.Series]
    """Read on demand, so that a column nobody uses cannot fail a file."""
    meaning: Meaning
    """What its heading and its rows' labels say."""
    heading: str = ""
    meter: str = ""
    """In a file of several meters, the one that it belongs to."""
    supply: str = ""
    """Channels of one use with the same supply are its parts, and are added up."""
    estimated: pd.Series | None = None
    last_days: pd.Series | None = None
    """For bills, whose first days are in `stamps`."""
    cumulative: bool | None = None
    """Whether its values are a register's, if the file says."""
    deliveries: bool = False
    """The file says that its dates are those of deliveries."""
    products: pd.Series | None = None
    """What each row calls its fuel, where one tank is filled under several names."""
