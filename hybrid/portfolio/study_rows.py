"""Finished studies as further buildings of a portfolio."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError, some
from hybrid.core.fuels import FUELS
from hybrid.core.notes import Note
from hybrid.inputs.tables.table import plain_name
from hybrid.portfolio.inputs.buildings import AREA, EUI, NOT_RANKED, SIMULATED, WEIGHT, Buildings
from hybrid.portfolio.inputs.columns import ANSWERS, spelt_as
from hybrid.portfolio.inputs.settings import PartYear, Traits
from hybrid.portfolio.inputs.studies import USUAL, StudyResults

HOURS_PER_YEAR = 8760
LEAST_DAYS = 350
"""A study of fewer days lacks so much of a season that it does not give a year's energy."""


def _floor_area_m2(study: StudyResults) -> float:
    area = study.traits.get(AREA)
    if isinstance(area, str) or area is None or area <= 0:
        raise InputError(f"{study.name}: its floor area is not known. Give it the trait {AREA}, as a number.")
    return area


def with_studies(
    buildings: Buildings, studies: Sequence[StudyResults], *, counts: bool = False, part_year: PartYear = "unranked"
) -> Buildings:
    """Add a simulated row for each study and each of its scenarios. Where the buildings have `EUI`, so do they."""
    for study in studies:
        area = _floor_area_m2(study)
        index = pd.Index([study.label(case) for case in (USUAL, *study.scenarios)], name="building").unique()
        if len(taken := index.intersection(buildings.facts.index)):
            raise InputError(f'{buildings.path}: "{taken[0]}" is both a row and a study. Rename one.')
        facts, traits, notes = _described(study, buildings)
        rows = pd.DataFrame({WEIGHT: 1.0} | facts | {"source": SIMULATED, "counts": counts, AREA: area}, index)
        if EUI in buildings.facts:
            rows, doubts = _with_intensity(rows, study, buildings.fuels, part_year)
        else:
            doubts = study.extrapolations()
        buildings = replace(
            buildings,
            facts=_stacked(buildings.facts, rows),
            traits=_stacked(buildings.traits, pd.DataFrame(traits, index)),
        ).noting(*notes, *doubts)
    return buildings


def _with_intensity(
    rows: pd.DataFrame, study: StudyResults, fuels: Sequence[str], part_year: PartYear
) -> tuple[pd.DataFrame, list[Note]]:
    """A study's rows with a year's site energy per area: the sum of `fuels`, whatever the site generates."""
    days = len(study.usual) // 24
    if days < LEAST_DAYS and part_year == "unranked":
        text = (
            f"it is not ranked, because its {days} days lack the other seasons and do not give a year's energy. "
            'Study a whole year or, if its use hardly follows the seasons, set part_year to "scaled".'
        )
        unranked = rows.assign(counts=False, **{EUI: np.nan, NOT_RANKED: f"it covers {days} days, not a year"})
        return unranked, [Note("part_year", text).about(study.name)]
    columns = [column for column, fuel in FUELS.items() if fuel.name in fuels]
    yearly_kwh = [hourly[columns].mean().sum() * HOURS_PER_YEAR for hourly in study.cases().values()]
    notes = study.extrapolations()
    if days < LEAST_DAYS:
        text = f"its year is extrapolated from {days} days and misses the other seasons, so its rank is rough."
        notes.append(Note("year_extrapolated", text).about(study.name))
    return rows.assign(**{EUI: yearly_kwh / rows[AREA]}), notes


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
