"""The columns of the tables that the stages pass to each other.

An hourly table is indexed by each hour's start in local standard time. Energy is in kWh.

| Table      | A row for | Columns                                                                                  |
|------------|-----------|------------------------------------------------------------------------------------------|
| energy     | each hour | `ALWAYS`; the other `ENERGY` columns where that fuel is used or metered; and `GRID` where |
|            |           | the building generates electricity                                                       |
| readings   | each hour | those of `METERED` that have a meter. A gap is NaN.                                       |
| bills      | each bill | `use` (a column's name), `start`, `end` (included), `kwh` and, as read, `estimated`       |
| operation  | each hour | `OPERATION`                                                                              |
| days       | each hour | the civil `date`, the civil `hour` and the `day_type`                                     |
| conditions | each hour | those of days, and of the weather as `inputs.weather.epw.Weather.hourly` lists them       |
| uses       | each hour | the end uses of `building.outputs.SPLIT`, which do not overlap and add up to the fuels    |
| dataset    | each hour | energy, operation and conditions, with `source`, `run`, `filled`, `fold` and `warming_k`  |
|            | of a run  |                                                                                          |
"""

import pandas as pd

from hybrid.core.fuels import FUELS, THERMAL_FUELS

SUB_METERS = ("lighting_kwh", "equipment_kwh", "hvac_kwh")
"""Parts of `electricity_kwh`, which is the building's own use wherever that comes from."""
ENERGY = ("electricity_kwh", *SUB_METERS, *THERMAL_FUELS)
ALWAYS = ("electricity_kwh", *SUB_METERS, "gas_kwh")
GENERATION, IMPORT, EXPORT = GRID = ("generation_kwh", "import_kwh", "export_kwh")
"""Electricity made on the site, bought from the grid and sent to it: use = generation + import - export."""
IN_USE = "hvac_in_use"
"""The share of conditioned area in use, from 0 to 1."""
METERED = (*ENERGY, *GRID, IN_USE)
OPERATION = ("lighting_kwh", "equipment_kwh", IN_USE, "occupancy")


def fuels_in(energy: pd.DataFrame) -> list[str]:
    """The columns of the fuels that a table has, electricity first."""
    return [column for column in FUELS if column in energy]


def with_grid(energy: pd.DataFrame, generation_kwh: pd.Series | None) -> pd.DataFrame:
    """Add the `GRID` columns, netting use against generation hour by hour. Without generation there are none."""
    if generation_kwh is None:
        return energy
    generation_kwh = generation_kwh.reindex(energy.index)
    net = energy["electricity_kwh"] - generation_kwh
    return energy.assign(**{GENERATION: generation_kwh, IMPORT: net.clip(lower=0), EXPORT: (-net).clip(lower=0)})
