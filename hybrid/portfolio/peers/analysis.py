"""Peer groups of a portfolio, set against grouping by use type."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from hybrid.core.errors import InputError, some
from hybrid.core.notes import Note
from hybrid.core.progress import Progress, silent
from hybrid.portfolio.annual import read_annual
from hybrid.portfolio.inputs.buildings import AREA, EUI, SIMULATED, Buildings, need_buildings
from hybrid.portfolio.inputs.settings import AnnualSettings
from hybrid.portfolio.inputs.studies import StudyResults
from hybrid.portfolio.inputs.traits import with_traits
from hybrid.portfolio.peers.groups import LEAST_IN_GROUP, QUARTILES, GroupingFit, PeerGroups, fit_groups
from hybrid.portfolio.saved import read_saved
from hybrid.portfolio.statistics import pinball
from hybrid.portfolio.study_rows import with_studies

LEAST_BUILDINGS, FOLDS = 20, 5
PEERS, USE_TYPE, TOGETHER = "peer groups", "use type", "one group"


class PeerSettings(AnnualSettings):
    k: int | None = Field(default=None, ge=1, le=30)
    saved: Path | None = None


@dataclass(frozen=True, kw_only=True)
class Peers:
    name: str
    model: PeerGroups
    buildings: pd.DataFrame
    """By id: `source`, `counts`, `use_type`, `floor_area_m2`, `eui_kwh_m2`, and what `PeerGroups.place` gives."""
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
        if self.fit is None:
            return tables
        traits = self.fit.ranking.join(self.fit.factors.loadings)
        return tables | {"traits": traits, "choice_of_k": self.fit.scores, "comparison": self.comparison}

    def summary(self) -> dict[str, Any]:
        summary = {"buildings": len(self.buildings), "groups": self.model.lines().to_dict("index")}
        if self.fit is None or self.comparison is None:
            return summary
        tests = {name: getattr(self.fit.factors, name) for name in ("kmo", "bartlett_chi2", "bartlett_p")}
        return summary | tests | {"traits": list(self.model.traits), "comparison": self.comparison.to_dict("index")}


def analyse(settings: PeerSettings, studies: Sequence[StudyResults], progress: Progress = silent) -> Peers:
    saved = settings.saved and read_saved(settings.saved, PeerGroups, "peers")
    if saved and settings.buildings is None and studies:
        return _placed(settings, saved, _studies_alone(saved, studies, settings.fuels))
    names = list(saved.traits) if saved else settings.traits
    buildings, columns = read_annual(settings, {}, names or [], needs_energy=not saved)
    buildings = with_traits(buildings, columns, names, screened=not saved)
    need_buildings(buildings, 0 if saved else LEAST_BUILDINGS, "peer groups need")
    buildings = with_studies(buildings, studies, counts=settings.include_simulated, fuels=settings.fuels)
    if saved:
        return _placed(settings, saved, buildings)

    counts = buildings.facts["counts"]
    facts, traits = buildings.facts[counts], buildings.traits[counts]
    fit = fit_groups(facts, traits, k=settings.k, seed=settings.seed, simulated=SIMULATED in set(facts["source"]))
    result = _placed(settings, fit.model, buildings)
    typical = traits[list(fit.model.traits)].groupby(result.buildings["group"]).median()
    comparison = _compare(facts, traits, result.buildings[counts], settings, progress)
    groups = pd.concat([result.groups, typical], axis=1)
    return replace(result, groups=groups, fit=fit, comparison=comparison, notes=result.notes + _doubts(fit, comparison))


def rank_study(study: StudyResults, model: PeerGroups, fuels: Sequence[str] = ("electricity", "gas")) -> Peers:
    """Where a study's usual operation and each of its scenarios would rank in saved groups."""
    return _placed(PeerSettings(name=study.name), model, _studies_alone(model, [study], fuels))


def _studies_alone(model: PeerGroups, studies: Sequence[StudyResults], fuels: Sequence[str]) -> Buildings:
    kinds = {"source": str, "counts": bool, AREA: float, "use_type": str, EUI: float}
    facts = pd.DataFrame(columns=list(kinds), index=pd.Index([], name="building", dtype=str)).astype(kinds)
    nobody = Buildings(Path(), facts, facts.reindex(columns=list(model.traits)).astype(float), facts[[]], {}, [])
    return with_studies(nobody, studies, fuels=fuels)


def _placed(settings: PeerSettings, model: PeerGroups, buildings: Buildings) -> Peers:
    placed, notes = model.place(buildings.facts, buildings.traits), list(buildings.notes)
    if len(guessed := placed.index[2 * placed["traits_filled"] >= len(model.traits)]):
        text = f"Half or more of the traits ({some(list(model.traits))}) are missing, so the group is unsure, for"
        notes.append(Note("traits_filled", f"{text} {some(guessed)}."))
    if len(unlike := placed.index[placed["unlike_group"]].drop(guessed, errors="ignore")):
        notes.append(Note("unlike_group", f"These are unlike any building in their nearest group: {some(unlike)}."))
    facts = buildings.facts[["source", "counts", "use_type", AREA, EUI]]
    return Peers(
        name=settings.name or "Portfolio",
        model=model,
        buildings=facts.assign(counts=facts["counts"] & (settings.saved is None)).join(placed),
        groups=model.lines(),
        unit=settings.report_unit,
        notes=notes,
    )


def _doubts(fit: GroupingFit, comparison: pd.DataFrame) -> list[Note]:
    notes, factors, loss = [], fit.factors, comparison["pinball_kwh_m2"]
    if loss[PEERS] > 1.05 * loss.get(USE_TYPE, np.inf):
        text = "Use type says more of these buildings' energy than their traits do, so ranks across uses are unfair."
        notes.append(Note("use_type_matters", f"{text} Benchmark each use on its own, with the setting where."))
    if len(fit.model.traits) > 1 and not (factors.kmo >= 0.5 and factors.bartlett_p < 0.05):
        text = f"The traits have little in common (KMO {factors.kmo:.2f}, Bartlett's p {factors.bartlett_p:.2g})"
        notes.append(Note("weak_factors", f"{text}, so the factors summarise them poorly."))
    if len(fit.model.groups) == 1:
        notes.append(Note("one_group", f"The buildings do not fall into groups of {LEAST_IN_GROUP} or more."))
    elif (smallest := fit.model.lines()["buildings"].min()) < 2 * LEAST_IN_GROUP:
        notes.append(Note("small_group", f"The smallest group has {smallest} buildings, so its lines are rough."))
    return notes


def _compare(
    facts: pd.DataFrame, traits: pd.DataFrame, placed: pd.DataFrame, settings: PeerSettings, progress: Progress
) -> pd.DataFrame:
    """Cluster indices among the factors, and the loss of each grouping's lines on buildings that it has not seen."""
    from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score

    labels = {PEERS: placed["group"], USE_TYPE: facts["use_type"].fillna(""), TOGETHER: pd.Series("", facts.index)}
    if labels[USE_TYPE].nunique() < 2:
        del labels[USE_TYPE]
    folds = np.random.default_rng(settings.seed).permutation(len(facts)) % FOLDS
    shares, eui = list(QUARTILES.values()), facts[EUI]
    lines = {name: np.empty((len(facts), len(shares))) for name in labels}
    for fold in range(FOLDS):
        progress("Held-out buildings", fold, FOLDS)
        held, seen = folds == fold, folds != fold
        overall = eui[seen].quantile(shares)
        for name, each in labels.items():
            groups = eui[seen].groupby(each)
            own = groups.quantile(shares).unstack()[groups.size() >= LEAST_IN_GROUP]
            lines[name][held] = own.reindex(each[held]).fillna(overall)
        try:
            model = fit_groups(facts[seen], traits[seen], k=settings.k, seed=settings.seed).model
            lines[PEERS][held] = model.lines().loc[model.place(facts[held], traits[held])["group"]].iloc[:, 1:]
        except InputError:  # Without this fold, the rest cannot be grouped.
            lines[PEERS][held] = overall
    progress("Held-out buildings", FOLDS, FOLDS)
    points = placed.filter(regex=r"^F\d+$")
    indices = {"davies_bouldin": davies_bouldin_score, "calinski_harabasz": calinski_harabasz_score}
    rows = [
        {"groups": each.nunique()}
        | {key: index(points, each) if 1 < each.nunique() < len(each) else np.nan for key, index in indices.items()}
        | {"pinball_kwh_m2": pinball(eui, lines[name], shares)}
        for name, each in labels.items()
    ]
    return pd.DataFrame(rows, pd.Index(list(labels), name="grouping"))
