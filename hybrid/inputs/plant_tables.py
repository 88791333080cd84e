"""A manufacturer's or a trend log's table of a chiller or a pump."""

from pathlib import Path
from typing import Annotated, Literal, Self

import pandas as pd
from pydantic import AfterValidator, PositiveFloat, model_validator

from hybrid.core.errors import SettingError, suggestion
from hybrid.core.units import KW_PER_TON, LIQUID_LITRES
from hybrid.inputs.settings import Settings
from hybrid.inputs.tables.numbers import Numbers
from hybrid.inputs.tables.table import plain_name, read_plain_table

FIELDS = {
    **{f"{name}_c": (f"{name}_c", 1, 0) for name in ("chilled_water", "condenser")},
    **{f"{name}_f": (f"{name}_c", 1 / 1.8, -32 / 1.8) for name in ("chilled_water", "condenser")},
    **{f"{name}_kw": (f"{name}_kw", 1, 0) for name in ("capacity", "load", "power")},
    **{f"{name}_tons": (f"{name}_kw", KW_PER_TON, 0) for name in ("capacity", "load")},
    "part_load": ("part_load", 1, 0),
    "part_load_pct": ("part_load", 0.01, 0),
    "cop": ("cop", 1, 0),
    "flow_m3_s": ("flow_m3_s", 1, 0),
    "flow_m3_h": ("flow_m3_s", 1 / 3600, 0),
    "flow_l_s": ("flow_m3_s", 1e-3, 0),
    "flow_gpm": ("flow_m3_s", LIQUID_LITRES["US gallon"] / 60e3, 0),
}
"""Each heading's quantity, and the factor and offset that convert it."""
PLAUSIBLE = {"chilled_water_c": (-15, 25), "condenser_c": (-30, 65), "part_load": (0, 1.3), "cop": (0, 30)}


def _known_field(name: str) -> str:
    if name not in FIELDS:
        raise ValueError(f'"{name}" is not a field of a plant table. {suggestion(name, FIELDS)}')
    return name


class PlantTable(Settings):
    file: str
    chiller: str | None = None
    pump: str | None = None
    """The model's objects, by a name in which * stands for anything."""
    capacity_kw: PositiveFloat | None = None
    design_flow_l_s: PositiveFloat | None = None
    columns: dict[str, Annotated[str, AfterValidator(_known_field)]] = {}
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None

    @model_validator(mode="after")
    def _of_one_kind(self) -> Self:
        if (self.chiller is None) == (self.pump is None):
            raise ValueError('give either chiller or pump: its name in the model, or "*" for all.')
        return self


def read_plant_table(path: Path, entry: PlantTable) -> pd.DataFrame:
    """The rows in which the machine runs, in SI units. A chiller's have `load_kw`, and `full` where that is its all."""
    table = read_plain_table(path, entry.sheet)
    headings = {plain_name(heading): heading for heading in table.cells}
    for heading in entry.columns:
        if plain_name(heading) not in headings:
            raise table.no_column(heading)
    stated = {plain_name(heading): field for heading, field in entry.columns.items()}
    fields = {own: field for name, own in headings.items() if (field := stated.get(name, name)) in FIELDS}
    numbers, rows = Numbers(table, list(fields), entry.decimal), pd.DataFrame(index=table.cells.index)
    for heading, field in fields.items():
        name, factor, offset = FIELDS[field]
        percent = field.endswith("_pct") & table.cells[heading].str.endswith("%")  # Those are read as shares.
        rows[name] = numbers.read(table.cells[heading]).mask(percent, lambda share: 100 * share) * factor + offset

    needed = ["flow_m3_s", "power_kw"]
    if entry.chiller:
        needed = ["chilled_water_c", "condenser_c", "load_kw", "power_kw"]
        if "load_kw" not in rows and "capacity_kw" in rows:
            rows["load_kw"] = rows["capacity_kw"] * rows.get("part_load", 1)
        if "power_kw" not in rows and "cop" in rows and "load_kw" in rows:
            rows["power_kw"] = rows["load_kw"] / rows["cop"].where(rows["cop"] > 0)
    if missing := [name for name in needed if name not in rows]:
        raise SettingError(
            f"{path}: there is no column for {missing[0]}.",
            "columns",
            f'Give the headings their fields, like columns = {{ "{next(iter(table.cells))}" = "{missing[0]}" }},',
        )
    rows = rows.dropna(subset=needed)
    rows = rows[(rows[needed[-2:]] > 0).all(axis=1)]
    for heading, field in fields.items():
        name = FIELDS[field][0]
        if name in PLAUSIBLE and (wrong := ~rows[name].between(*PLAUSIBLE[name]) & rows[name].notna()).mean() > 0.1:
            raise table.error(table.cells[heading], wrong, f"cannot be {field}. Check its unit.")
    if entry.chiller:
        rows["full"] = rows.get("part_load", rows["load_kw"] / rows.get("capacity_kw", float("inf"))) >= 0.99
    return rows
