"""A table with a row for each building."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError, some
from hybrid.core.notes import Note
from hybrid.portfolio.inputs import quantities
from hybrid.portfolio.inputs.columns import Columns
from hybrid.portfolio.inputs.headings import AREA_WORDS, area_unit_in
from hybrid.portfolio.inputs.settings import FUEL_NAMES, PortfolioSettings

REAL, SIMULATED = "real", "simulated"
AREA, EUI, WEIGHT, NOT_RANKED = "floor_area_m2", "eui_kwh_m2", "weight", "not_ranked"
MOST_BUILDINGS = 200_000
ID = (r"(?:building_|property_|bldg_)?id", r"building|(?:building_|property_)?name|property")
AREA_ENDINGS = "|".join([*AREA_WORDS.values(), "area", "gfa"])
AREAS = rf"(?:(?:total|gross|net|floor|building|bldg|property|area|gfa)_)*(?:{AREA_ENDINGS})"
LABELS = {
    "use_type": r"(?:primary_|main_)?(?:use|use_type|building_type|property_type|building_use)",
    "region": "region",
    "place": "place",
    "site": "site|site_id",
    "timezone": "time_?zone",
}
NUMBERS = {
    "envelope": (r"(?:\w+_)?u_?value\w*", r"year_?built|built|(?:year_of_)?construction(?:_year)?"),
    "hdd": (r"hdd\w*|heating_degree_days\w*",),
    "cdd": (r"cdd\w*|cooling_degree_days\w*",),
    WEIGHT: (r"(?:survey|sample|sampling)_weight",),
}


@dataclass(frozen=True)
class Buildings:
    path: Path
    facts: pd.DataFrame
    """By id: `source`, `counts` (whether it may move a line), `floor_area_m2`, `use_type` and the roles asked for."""
    traits: pd.DataFrame
    """By id, under the table's headings: floats, or text for categories."""
    areas: pd.DataFrame
    """Each measure of floor area, in m2. The first is in `facts`."""
    headings: dict[str, str]
    """The heading of each role that the table fills."""
    notes: list[Note]
    fuels: list[str] = field(default_factory=FUEL_NAMES.copy)
    """The names of the fuels that its energy covers."""

    def noting(self, *notes: Note) -> Self:
        return replace(self, notes=[*self.notes, *notes])


def chosen_rows(columns: Columns, where: Mapping[str, list[str]]) -> Columns:
    for name, wanted in where.items():
        labels = columns.labels(columns.heading(name))
        if not (keep := labels.str.lower().isin([each.lower() for each in wanted])).any():
            raise InputError(f"{columns.path}: no row has {name} = {some(wanted)}. It holds {some(labels.dropna())}.")
        columns = columns.rows(keep)
    return columns


def read_buildings(
    columns: Columns, settings: PortfolioSettings, roles: Mapping[str, str | None]
) -> tuple[Buildings, Columns]:
    """The buildings without their traits, and their rows. `roles` gives the user's heading for each, if any."""
    columns = chosen_rows(columns, settings.where)
    if len(columns.table.cells) > MOST_BUILDINGS:
        raise InputError(f"{columns.path}: it holds more than the limit of {MOST_BUILDINGS:,} buildings.")
    headings = {"id": columns.need("id", settings.id, *ID)}
    ids = _ids(columns, headings["id"])
    names = [columns.heading(name) for name in settings.area] or columns.table.named(AREAS)
    if not settings.area and not settings.area_unit:
        names = [name for name in names if area_unit_in(name)] or names
    areas = pd.DataFrame({name: quantities.area_m2(columns, name, settings.area_unit) for name in names}, ids.index)
    marked = pd.Series(False, ids.index)
    if (source := columns.find(None, "source")) is not None:
        headings["source"], marked = source, columns.labels(source).str.lower() == SIMULATED
    facts = {
        "source": np.where(marked | settings.simulated, SIMULATED, REAL),
        "counts": ~marked | marked.all() | settings.include_simulated,
        AREA: areas.iloc[:, 0] if names else np.nan,
    }
    headings |= {AREA: names[0]} if names else {}
    for role, given in {"use_type": settings.use_type, **roles}.items():
        if role in LABELS:
            name = columns.find(given, LABELS[role])
            facts[role] = columns.labels(name) if name else pd.Series(np.nan, ids.index, dtype=str)
        else:
            name = columns.find(given, *NUMBERS[role])
            facts[role] = columns.numbers(name) if name else np.nan
        headings |= {role: name} if name else {}
    index = pd.Index(ids, name="building")
    notes = [note.about(columns.path.name) for note in columns.table.notes]
    table = pd.DataFrame(facts, ids.index).set_axis(index)
    return Buildings(columns.path, table, table[[]], areas.set_axis(index), headings, notes), columns


def _ids(columns: Columns, name: str) -> pd.Series:
    ids, cells = columns.labels(name), columns.table.cells[name]
    if ids.isna().any():
        raise columns.table.error(cells, ids.isna(), "is no id. Give every building one.")
    if (twice := ids.duplicated()).any():
        first = ids.index[ids == ids[twice].iloc[0]][0]
        raise columns.table.error(cells, twice, f"is also the id on line {first}. Give each building one row.")
    return ids


def need_buildings(buildings: Buildings, least: int, purpose: str) -> None:
    if (count := buildings.facts["counts"].sum()) < least:
        raise InputError(
            f"{buildings.path}: {purpose} at least {least} buildings with readings, and there are {count}."
        )
