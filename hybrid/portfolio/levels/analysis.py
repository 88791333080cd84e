"""Rate every building of a portfolio as a light, mid or heavy user, in cooling and in heating."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError, some
from hybrid.core.notes import Note
from hybrid.core.progress import Progress, silent
from hybrid.portfolio.inputs.buildings import AREA, SIMULATED, Buildings, need_buildings
from hybrid.portfolio.inputs.studies import StudyResults
from hybrid.portfolio.levels.monthly import TEMPERATURE, read_monthly, study_months
from hybrid.portfolio.levels.rule import RatingRule
from hybrid.portfolio.levels.season import Season, fit_season
from hybrid.portfolio.levels.settings import LevelSettings
from hybrid.portfolio.levels.trajectories import (
    KEY,
    LEAST_IN_GROUP,
    SEASONS,
    district_cooled,
    envelope_groups,
    season_months,
    seasonal,
    with_season_fuels,
)
from hybrid.portfolio.saved import read_saved
from hybrid.portfolio.study_rows import with_studies

ENVELOPE = "envelope"
LEAST_WITH_AREA = 0.8


@dataclass(frozen=True, kw_only=True)
class Levels:
    name: str
    rule: RatingRule
    ratings: pd.DataFrame
    """By season, building and year: `source`, `counts`, the envelope `group`, and what `SeasonRule.rate` gives."""
    rated_with: str
    seasons: dict[str, Season]
    """Empty if the rule was saved earlier."""
    areas: pd.DataFrame
    """Each measure of area: its `spearman` correlation with energy use, its `coverage`, and whether it was `chosen`."""
    notes: list[Note]

    def tables(self) -> dict[str, pd.DataFrame]:
        def stacked(tables: dict[Any, pd.DataFrame]) -> pd.DataFrame:
            return pd.concat(tables, names=["season"])

        coefficients = stacked({name: rule.table() for name, rule in self.rule.seasons.items()})
        tables = {"ratings": self.ratings, "coefficients": coefficients}
        if not self.seasons:
            return tables
        each, by = self.seasons.items(), ["group", "level", "year", "month"]
        return tables | {
            "trajectories": stacked({name: season.trajectories.set_index(by) for name, season in each}),
            "silhouettes": stacked({name: season.silhouettes() for name, season in each}),
            "errors": stacked({name: season.errors for name, season in each}),
            "importance": stacked({name: season.importance for name, season in each}),
            "areas": self.areas,
        }

    def summary(self) -> dict[str, Any]:
        seasons: dict[str, dict[str, Any]] = {
            name: {"months": rule.months, "ratings": self.latest(name)["level"].value_counts().to_dict()}
            for name, rule in self.rule.seasons.items()
        }
        for name, season in self.seasons.items():
            errors = season.errors.groupby("model", sort=False)[["cv_rmse", "held_out_cv_rmse"]].mean()
            seasons[name] |= {"silhouette": season.members["silhouette"].mean(), "held_out_year": season.held_out_year}
            seasons[name] |= {"errors": errors.to_dict("index")}
        return {"rated_with": self.rated_with, "seasons": seasons}

    def latest(self, season: str) -> pd.DataFrame:
        """Each building's last rating."""
        own = self.ratings[self.ratings.index.get_level_values("season") == season].droplevel("season")
        return own.reset_index("year").groupby("building", sort=False).tail(1)


def analyse(settings: LevelSettings, studies: Sequence[StudyResults], progress: Progress = silent) -> Levels:
    saved = settings.saved and read_saved(settings.saved, RatingRule, "levels")
    if saved:
        given = {"envelope": settings.envelope or saved.envelope, "weather_inputs": saved.weather_inputs}
        settings = settings.model_copy(update=given | {"rate_with": "linear"})
    monthly, buildings = read_monthly(settings, saved.traits if saved else settings.traits)
    monthly = with_season_fuels(monthly)
    need_buildings(buildings, 0 if saved else LEAST_IN_GROUP, "usage levels need")
    buildings, areas = _best_area(monthly, buildings, saved.area if saved else None)
    buildings = with_studies(buildings, studies, counts=settings.include_simulated)
    months = {season: getattr(settings, f"{season}_months") or season_months(monthly, season) for season in SEASONS}
    simulated = [with_season_fuels(study_months(study, settings.fuels)) for study in studies]
    monthly = pd.concat([monthly, *simulated], ignore_index=True)
    facts, notes = buildings.facts, list(buildings.notes)
    envelope = buildings.headings.get(ENVELOPE)
    described = buildings.traits.drop(columns=envelope or [], errors="ignore").assign(envelope=facts[ENVELOPE])
    groups = envelope_groups(facts.loc[facts["counts"], ENVELOPE], settings.envelope_breaks)
    weather = [name for name in (TEMPERATURE, *settings.weather_inputs) if name in monthly]
    kinds = list(dict.fromkeys(["linear", *settings.models, settings.rate_with]))

    seasons, rules, ratings = {}, dict(saved.seasons) if saved else {}, {}
    for done, name in enumerate(("cooling", "heating")):
        progress("Seasons", done, len(SEASONS))
        if monthly[SEASONS[name]].isna().all() or (saved and name not in rules):
            continue
        own_months = rules[name].months if saved else list(dict.fromkeys(months[name]))
        rows = seasonal(monthly, facts[AREA], name, own_months).join(described, on="building")
        rows = rows.assign(group=rows["building"].map(groups))
        if not saved:
            if not (season := fit_season(rows, list(described), weather, own_months, kinds, settings.seed)):
                text = f"No envelope group has {LEAST_IN_GROUP} buildings with {SEASONS[name]} in all of the months"
                notes.append(Note("no_season", f"{text} {', '.join(map(str, own_months))}, so {name} is not rated."))
                continue
            seasons[name], rules[name] = season, season.rule
            notes += _doubts(name, season, rows)
        notes += _unrated(name, monthly, rows, facts.index)
        if len(rows):
            chosen = (
                {level: each.predict for level, each in seasons[name].models[settings.rate_with].items()}
                if seasons
                else None
            )
            ratings[name] = rules[name].rate(rows, chosen)
    progress("Seasons", len(SEASONS), len(SEASONS))
    if not ratings:
        raise InputError(" ".join(["No building can be rated.", *(note.text for note in notes)]))
    about = facts[["source"]].assign(counts=facts["counts"] & (not saved), group=None if saved else groups)
    rated = pd.concat(ratings, names=["season"]).join(about, on="building")
    rule = saved or RatingRule(
        simulated=SIMULATED in set(facts.loc[facts["counts"], "source"]),
        area=areas["chosen"].idxmax(),
        envelope=envelope,
        traits=list(buildings.traits),
        weather_inputs=settings.weather_inputs,
        seasons=rules,
    )
    return Levels(
        name=settings.name or "Portfolio",
        rule=rule,
        ratings=rated[[*about, *rated.columns.drop(about.columns)]],
        rated_with=settings.rate_with,
        seasons=seasons,
        areas=areas,
        notes=list(dict.fromkeys(notes)),
    )


def _best_area(monthly: pd.DataFrame, buildings: Buildings, saved: str | None) -> tuple[Buildings, pd.DataFrame]:
    """Of the measures that most buildings have, the one whose ranks follow their energy use best, or the saved one."""
    areas = buildings.areas[buildings.facts["counts"]]
    fuels = monthly.groupby("building")[list(SEASONS.values())].mean().reindex(areas.index)
    # A building without bills for a fuel that most have is left out, since its total may be incomplete.
    use = fuels.loc[:, fuels.count() >= fuels.count().max() / 2].sum(axis=1, skipna=False)
    coverage = areas.notna().mean()
    enough = coverage >= LEAST_WITH_AREA * coverage.max()
    common = areas.loc[:, enough].notna().all(axis=1) & use.notna()
    spearman = areas[common].rank().assign(**{"": use[common].rank()}).corr()[""].iloc[:-1]
    best = saved or spearman[enough].fillna(-np.inf).idxmax()
    best = best if best in areas else areas.columns[0]
    table = pd.DataFrame({"spearman": spearman, "coverage": coverage, "chosen": areas.columns == best})
    facts = buildings.facts.assign(**{AREA: buildings.areas[best]})
    return replace(buildings, facts=facts), table.rename_axis("area")


def _unrated(season: str, monthly: pd.DataFrame, rows: pd.DataFrame, buildings: pd.Index) -> list[Note]:
    """Who is not rated in a season, and why."""
    notes, fuel = [], SEASONS[season]
    if season == "cooling" and len(cooled := monthly.loc[district_cooled(monthly), "building"].unique()):
        text = f"Not rated for cooling, since district cooling does not show in their electricity: {some(cooled)}."
        notes.append(Note("district_cooling", text))
        monthly, buildings = monthly[~monthly["building"].isin(cooled)], buildings.drop(cooled)
    metered = monthly.loc[monthly[fuel] > 0, KEY]
    if len(unmetered := buildings[~buildings.isin(metered["building"])]):
        text = f"Not rated for {season}, since they have no {fuel} in any month ({len(unmetered):,})"
        notes.append(Note("no_fuel", f"{text}: {some(unmetered)}."))
    lacking = pd.MultiIndex.from_frame(metered).unique().difference(pd.MultiIndex.from_frame(rows[KEY]), sort=False)
    if len(lacking):
        cause = "a month outside it" if season == "cooling" else "fuel in most of them"
        text = f"Not rated for {season}, for lack of a floor area, months of the season or {cause}"
        notes.append(Note("missing_months", f"{text}: {some([f'{name} ({year})' for name, year in lacking])}."))
    return notes


def _doubts(name: str, season: Season, rows: pd.DataFrame) -> list[Note]:
    notes, groups = [], season.members["group"].unique()
    if small := sorted(set(rows["group"].dropna()) - set(groups)):
        text = f"These envelope groups have under {LEAST_IN_GROUP} buildings, and shape no {name} trajectory"
        notes.append(Note("small_groups", f"{text}: {some(small)}."))
    if season.held_out_year is None:
        notes.append(
            Note("no_held_out_year", f"Without two years of readings, the errors of {name} are in-sample only.")
        )
    if sum(each.limits is not None for each in season.rule.inputs.values()) >= len(groups) > 1:
        text = (
            "There are too few envelope groups to tell the envelope's effect from that of the traits, so they share it."
        )
        notes.append(Note("shared_effect", text))
    return notes
