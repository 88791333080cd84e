"""Rank a portfolio's buildings within peer groups or use types, whichever does better on held-out buildings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from hybrid.core.errors import InputError, some
from hybrid.core.notes import Note
from hybrid.core.progress import Progress, silent
from hybrid.portfolio.annual import read_annual
from hybrid.portfolio.inputs.buildings import AREA, EUI, NOT_RANKED, WEIGHT, Buildings
from hybrid.portfolio.inputs.energy import need_energy
from hybrid.portfolio.inputs.settings import FUEL_NAMES, AnnualSettings, PartYear
from hybrid.portfolio.inputs.studies import StudyResults
from hybrid.portfolio.inputs.traits import with_traits
from hybrid.portfolio.peers.comparison import compare_groupings
from hybrid.portfolio.peers.groups import ALL_BUILDINGS, BY_PEERS, BY_USE, Grouping, GroupingFit, PeerGroups, fit_groups
from hybrid.portfolio.peers.lines import LEAST_IN_GROUP
from hybrid.portfolio.saved import read_saved
from hybrid.portfolio.statistics import quantiles
from hybrid.portfolio.study_rows import with_studies

LEAST_BUILDINGS = 20
FACTS = {"source": str, "counts": bool, "use_type": str, AREA: float, WEIGHT: float, EUI: float, NOT_RANKED: str}


class PeerSettings(AnnualSettings):
    k: int | None = Field(default=None, ge=1, le=30)
    rank_by: Grouping | None = None
    """By default, whichever has the better lines on held-out buildings."""
    saved: Path | None = None


@dataclass(frozen=True, kw_only=True)
class Peers:
    name: str
    model: PeerGroups
    buildings: pd.DataFrame
    """By id: the `FACTS`, and what `PeerGroups.place` gives."""
    groups: pd.DataFrame
    """The lines, and for fitted groups the median of each trait that was kept."""
    fit: GroupingFit | None = None
    """None, as is `comparison`, if the groups were saved earlier."""
    comparison: pd.DataFrame | None = None
    """By grouping: `groups`, `davies_bouldin`, `calinski_harabasz` and the held-out `pinball_kwh_m2`."""
    unit: str
    notes: list[Note]

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"buildings": self.buildings, "groups": self.groups}
        if self.model.use_types:
            tables["use_types"] = self.model.use_type_lines()
        if self.fit is None:
            return tables
        traits = self.fit.ranking.join(self.fit.factors.loadings)
        return tables | {"traits": traits, "choice_of_k": self.fit.scores, "comparison": self.comparison}

    def summary(self) -> dict[str, Any]:
        summary = {
            "buildings": len(self.buildings),
            "not_ranked": self.buildings[NOT_RANKED].dropna().to_dict(),
            "ranked_by": self.model.ranked_by,
            "groups": self.model.lines().to_dict("index"),
            "use_types": self.model.use_type_lines().to_dict("index"),
        }
        if self.fit is None or self.comparison is None:
            return summary
        tests = {name: getattr(self.fit.factors, name) for name in ("kmo", "bartlett_chi2", "bartlett_p")}
        return summary | tests | {"traits": list(self.model.traits), "comparison": self.comparison.to_dict("index")}


def analyse(settings: PeerSettings, studies: Sequence[StudyResults], progress: Progress = silent) -> Peers:
    if settings.saved:
        return _judged(settings, read_saved(settings.saved, PeerGroups, "peers"), studies)
    buildings, columns = read_annual(settings, {}, settings.traits or [])
    need_energy(buildings, LEAST_BUILDINGS, "peer groups need")
    buildings = with_traits(buildings, columns, settings.traits)
    buildings = with_studies(buildings, studies, counts=settings.include_simulated, part_year=settings.part_year)

    counts = buildings.facts["counts"]
    facts, traits = buildings.facts[counts], buildings.traits[counts]
    fit = fit_groups(facts, traits, k=settings.k, seed=settings.seed)
    placed = fit.model.place(facts, traits)
    comparison = compare_groupings(facts, traits, placed, k=settings.k, seed=settings.seed, progress=progress)
    loss = comparison["pinball_kwh_m2"]
    better = BY_USE if BY_USE in loss and loss[BY_USE] < loss[BY_PEERS] else BY_PEERS
    model = _ranking_by(fit.model, settings.rank_by or better).model_copy(update={"fuels": buildings.fuels})
    result = _placed(settings, model, buildings)
    typical = _median_traits(traits[list(model.traits)], placed["group"], facts[WEIGHT])
    return replace(
        result,
        groups=pd.concat([result.groups, typical], axis=1),
        fit=replace(fit, model=model),
        comparison=comparison,
        notes=result.notes + _doubts(fit, model, loss),
    )


def rank_study(
    study: StudyResults, model: PeerGroups, fuels: Sequence[str] = FUEL_NAMES, part_year: PartYear = "unranked"
) -> Peers:
    """Where a study's usual operation and each of its scenarios would rank in saved groups.

    Of `fuels`, only those count that the groups' own energy covers.
    """
    if not (shared := [fuel for fuel in fuels if fuel in model.fuels]):
        raise InputError(f"{study.name}: its peers' energy covers only {some(model.fuels)}. Name one under fuels.")
    return _judged(PeerSettings(name=study.name, fuels=shared, part_year=part_year), model, [study])


def _judged(settings: PeerSettings, saved: PeerGroups, studies: Sequence[StudyResults]) -> Peers:
    """Buildings and studies by saved groups, in which none of them counts."""
    if settings.buildings is None and studies:
        facts = pd.DataFrame(columns=list(FACTS), index=pd.Index([], name="building", dtype=str)).astype(FACTS)
        buildings = Buildings(Path(), facts, facts.reindex(columns=list(saved.traits)).astype(float), facts[[]], {}, [])
    else:
        buildings, columns = read_annual(settings, {}, list(saved.traits), needs_energy=False)
        buildings = with_traits(buildings, columns, list(saved.traits), screened=False)
    buildings = replace(buildings, facts=buildings.facts.assign(counts=False), fuels=settings.fuels or saved.fuels)
    buildings = with_studies(buildings, studies, part_year=settings.part_year)
    return _placed(settings, _ranking_by(saved, settings.rank_by or saved.ranked_by), buildings)


def _ranking_by(model: PeerGroups, grouping: Grouping) -> PeerGroups:
    if grouping == BY_USE and not model.use_types:
        raise InputError(f"These groups have no use type of {LEAST_IN_GROUP} buildings to rank by. Leave out rank_by.")
    return model.ranking_by(grouping)


def _median_traits(traits: pd.DataFrame, group: pd.Series, weights: pd.Series) -> pd.DataFrame:
    def median(values: pd.Series) -> float:
        known = values.dropna()
        return quantiles(known, [0.5], weights[known.index])[0] if len(known) else float("nan")

    return traits.groupby(group).agg(median)


def _placed(settings: PeerSettings, model: PeerGroups, buildings: Buildings) -> Peers:
    placed, notes = model.place(buildings.facts, buildings.traits), list(buildings.notes)
    in_group = placed[placed["ranked_among"] == placed["group"]]
    traits = some(list(model.traits))
    if len(unknown := placed.index[placed["ranked_among"] == ALL_BUILDINGS]):
        text = f"Ranked among all buildings, for lack of a use type with lines and of most traits ({traits})"
        notes.append(Note("ranked_among_all", f"{text}: {some(unknown)}."))
    if len(guessed := in_group.index[2 * in_group["traits_filled"] >= len(model.traits)]):
        text = f"Half or more of the traits ({traits}) are missing, so the group is unsure, for"
        notes.append(Note("traits_filled", f"{text} {some(guessed)}."))
    if len(unlike := in_group.index[in_group["unlike_group"]].drop(guessed, errors="ignore")):
        notes.append(Note("unlike_group", f"These are unlike any building in their nearest group: {some(unlike)}."))
    if model.ranked_by == BY_USE and len(in_group):
        text = f"These have no use type of {LEAST_IN_GROUP} buildings or more, and are ranked within their peer group"
        notes.append(Note("no_use_type", f"{text}: {some(in_group.index)}."))
    return Peers(
        name=settings.name or "Portfolio",
        model=model,
        buildings=buildings.facts[list(FACTS)].join(placed),
        groups=model.lines(),
        unit=settings.report_unit,
        notes=notes,
    )


def _doubts(fit: GroupingFit, model: PeerGroups, loss: pd.Series) -> list[Note]:
    notes, factors = [], fit.factors
    if model.ranked_by == BY_PEERS and BY_USE in loss and loss[BY_PEERS] > 1.05 * loss[BY_USE]:
        text = "Use type says more of these buildings' energy than their traits do, so ranks across uses are unfair."
        notes.append(Note("use_type_matters", f"{text} Leave out the setting rank_by."))
    if len(model.traits) > 1 and not (factors.kmo >= 0.5 and factors.bartlett_p < 0.05):
        text = f"The traits have little in common (KMO {factors.kmo:.2f}, Bartlett's p {factors.bartlett_p:.2g})"
        notes.append(Note("weak_factors", f"{text}, so the factors summarise them poorly."))
    if len(model.groups) == 1:
        notes.append(Note("one_group", f"The buildings do not fall into groups of {LEAST_IN_GROUP} or more."))
    lines = model.use_type_lines() if model.ranked_by == BY_USE else model.lines()
    if (smallest := lines["buildings"].min()) < 2 * LEAST_IN_GROUP:
        notes.append(Note("small_group", f"The smallest group has {smallest} buildings, so its lines are rough."))
    return notes
