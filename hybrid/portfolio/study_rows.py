"""Finished studies as further buildings of a portfolio."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError, some
from hybrid.core.notes import Note
from hybrid.inputs.tables.table import plain_name
from hybrid.portfolio.inputs.buildings import AREA, EUI, SIMULATED, Buildings
from hybrid.portfolio.inputs.columns import ANSWERS, spelt_as
from hybrid.portfolio.inputs.settings import Traits
from hybrid.portfolio.inputs.studies import StudyResults

HOURS_PER_YEAR = 8760


def _floor_area_m2(study: StudyResults) -> float:
    area = study.traits.get(AREA)
    if isinstance(area, str) or area is None or area <= 0:
        raise InputError(f"{study.name}: its floor area is not known. Give it the trait {AREA}, as a number.")
    return area


def with_studies(
    buildings: Buildings, studies: Sequence[StudyResults], *, counts: bool = False, fuels: Sequence[str] = ()
) -> Buildings:
    """Add a simulated row for each study and each of its scenarios. With `fuels`, they get a year's intensity."""
    for study in studies:
        cases, area = study.cases(), _floor_area_m2(study)
        index = pd.Index(list(cases), name="building")
        if len(taken := index.intersection(buildings.facts.index)):
            raise InputError(f'{buildings.path}: "{taken[0]}" is both a row and a study. Rename one.')
        facts, traits, notes = _described(study, buildings)
        rows = pd.DataFrame(facts | {"source": SIMULATED, "counts": counts, AREA: area}, index)
        notes += study.extrapolations()
        if fuels:
            names = [f"{fuel}_kwh" for fuel in fuels]
            rows[EUI] = [hourly[names].mean().sum() * HOURS_PER_YEAR / area for hourly in cases.values()]
            if (days := len(study.usual) // 24) < 360:
                text = f"its year is extrapolated from {days} days and misses the other seasons, so its rank is rough."
                notes.append(Note("year_extrapolated", text).about(study.name))
        buildings = replace(
            buildings,
            facts=_stacked(buildings.facts, rows),
            traits=_stacked(buildings.traits, pd.DataFrame(traits, index)),
        ).noting(*notes)
    return buildings


def _stacked(table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([table, rows.reindex(columns=table.columns).astype(table.dtypes)])


def _described(study: StudyResults, buildings: Buildings) -> tuple[Traits, Traits, list[Note]]:
    """A study's traits as the portfolio's facts and traits."""
    roles = {role: name for role, name in buildings.headings.items() if role in buildings.facts and role != AREA}
    roles.pop("source", None)
    known = [AREA, "use_type", *roles.values(), *buildings.traits]
    given = {plain_name(name): value for name, value in study.traits.items()}
    unused = [name for name in study.traits if plain_name(name) not in set(map(plain_name, known))]
    text = f"these traits are not among the portfolio's, and are not used: {some(unused)}."
    notes = [Note("study_traits_unused", text).about(study.name)] if unused else []

    def fitted(table: pd.DataFrame, names: Mapping[str, str]) -> Traits:
        found = {column: given.get(plain_name(name), given.get(column)) for column, name in names.items()}
        return {column: _like(study, table[column], value) for column, value in found.items() if value is not None}

    facts = fitted(buildings.facts, {"use_type": "use_type"} | roles)
    return facts, fitted(buildings.traits, {name: name for name in buildings.traits}), notes


def _like(study: StudyResults, column: pd.Series, value: float | str) -> float | str:
    if column.dtype != np.float64:
        text = value if isinstance(value, str) else f"{value:g}"
        return str(spelt_as(pd.Series([text]), pd.Index(column.dropna().unique(), dtype=str)).iloc[0])
    if isinstance(value, str) and value.lower() not in ANSWERS:
        raise InputError(f'{study.name}: the trait {column.name} must be a number, not "{value}".')
    return ANSWERS[value.lower()] if isinstance(value, str) else value
