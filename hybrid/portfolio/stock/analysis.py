"""Compare the learners on a stock of buildings, and project its energy use with the best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError, SettingError, some
from hybrid.core.notes import Note
from hybrid.core.progress import Progress, silent
from hybrid.portfolio.annual import read_annual
from hybrid.portfolio.inputs.buildings import AREA, EUI, NOT_RANKED, WEIGHT, Buildings
from hybrid.portfolio.inputs.columns import Columns
from hybrid.portfolio.inputs.energy import need_energy
from hybrid.portfolio.inputs.quantities import Scale, scale_in
from hybrid.portfolio.inputs.studies import StudyResults
from hybrid.portfolio.inputs.traits import with_traits
from hybrid.portfolio.statistics import percentile, within_fences
from hybrid.portfolio.stock.climate import read_climate
from hybrid.portfolio.stock.learners import Design, cross_validate, fit, in_parallel, split
from hybrid.portfolio.stock.projection import ALL, DEGREE_DAYS, match_places, project_buildings, summed
from hybrid.portfolio.stock.settings import StockSettings
from hybrid.portfolio.study_rows import LEAST_DAYS, with_studies

LEAST_BUILDINGS = 40
LEAST_OF_A_USE = 8


@dataclass(frozen=True, kw_only=True)
class Stock:
    name: str
    buildings: pd.DataFrame
    """By id: the facts, whether it was `fitted`, its `expected_kwh_m2` from a model that has not seen it, its
    `percentile` among those of its use, and the `place` that it was matched to."""
    predictors: dict[int, list[str]]
    folds: pd.DataFrame
    """Errors by learner, group of predictors, repeat and fold. MAE and RMSE are in kWh/m2."""
    best: str
    regions: pd.DataFrame | None = None
    projection: pd.DataFrame | None = None
    """By `by` (all, region, use_type or simulated), `name`, `pathway` and `decade`."""
    unit: str
    notes: list[Note]

    @property
    def comparison(self) -> pd.DataFrame:
        """The mean over the folds, by learner and group, with the standard deviation of the MAE."""
        groups = self.folds.groupby(["learner", "group"], sort=False)
        return groups.mean().assign(mae_std=groups["mae"].std(), seconds=groups["seconds"].sum())

    def tables(self) -> dict[str, pd.DataFrame]:
        first = {name: group for group, names in reversed(self.predictors.items()) for name in names}
        tables = {
            "buildings": self.buildings,
            "comparison": self.comparison,
            "folds": self.folds,
            "predictors": pd.Series(first).rename_axis("predictor").to_frame("first_group"),
        }
        return tables if self.projection is None else tables | {"regions": self.regions, "projection": self.projection}

    def summary(self) -> dict[str, Any]:
        errors = self.comparison.xs(max(self.predictors), level="group")[["mae", "rmse", "r2", "nmbe"]]
        summary = {
            "buildings": int(self.buildings["fitted"].sum()),
            "not_ranked": self.buildings[NOT_RANKED].dropna().to_dict(),
            "best": self.best,
            "errors": errors.to_dict("index"),
        }
        if self.projection is None:
            return summary
        return summary | {"change_pct": self.projection.loc["all", "change_pct"][ALL].unstack().to_dict("index")}


def analyse(settings: StockSettings, studies: Sequence[StudyResults], progress: Progress = silent) -> Stock:
    buildings, groups, scale, columns = _read(settings, studies)
    facts, notes = buildings.facts, list(buildings.notes)
    climate = None if settings.climate is None else read_climate(settings, scale)
    rising = [buildings.headings[kind] for kind in DEGREE_DAYS if buildings.headings.get(kind) in buildings.traits]
    if climate and len(rising) < 2:
        cause = f"{buildings.path}: a projection needs degree days that differ among the buildings."
        raise SettingError(cause, "hdd", "Set hdd and cdd")

    fitted = facts["counts"].copy()
    if settings.outliers == "drop":
        for _, eui in facts.loc[fitted, EUI].groupby(facts["use_type"].fillna("")):
            fitted[eui.index] = within_fences(eui) | (len(eui) < LEAST_OF_A_USE)
    if dropped := int((facts["counts"] & ~fitted).sum()):
        text = f"{dropped:,} buildings are outliers among those of their use, and are not in the fit or its errors."
        notes.append(Note("outliers", text))
    per_area = _counted(buildings) if settings.per_area is None else map(columns.heading, settings.per_area)
    design = Design.of(buildings.traits, facts[AREA], list(per_area), rising)
    rows, eui = np.flatnonzero(fitted), facts[EUI].to_numpy()
    splits = {
        (repeat + 1, fold + 1): pair
        for repeat in range(settings.repeats)
        for fold, pair in enumerate(split(rows, settings.folds, settings.seed + repeat))
    }
    run = partial(in_parallel, workers=settings.workers, progress=progress)
    learners = list(dict.fromkeys(settings.learners))
    folds, held_out = cross_validate(design, groups, splits, eui, learners, partial(run, "Folds"), settings.seed)
    best, traits = folds.xs(max(groups), level="group").groupby("learner")["mae"].mean().idxmin(), groups[max(groups)]

    model = fit(best, design, traits, rows, eui, settings.seed)
    expected = held_out[best].where(fitted, model.predict(design.columns.to_numpy()))
    table = facts[["source", "counts", "use_type", "region", AREA, EUI, NOT_RANKED]].assign(
        fitted=fitted,
        expected_kwh_m2=expected,
        percentile=_ranks(facts),
        traits_filled=buildings.traits.isna().sum(axis=1),
    )
    if len(vague := table.index[2 * table["traits_filled"] > len(traits)]):
        notes.append(
            Note("traits_filled", f"Most predictors are missing, so the expected use is rough, for {some(vague)}.")
        )
    stock = Stock(
        name=settings.name or "Stock",
        buildings=table,
        predictors=groups,
        folds=folds,
        best=best,
        unit=settings.report_unit,
        notes=notes,
    )
    if climate is None:
        return stock

    # A column that names the region would take the credit for the climate, and would not change with it.
    located = {buildings.headings.get("region"), buildings.headings.get("place")}
    traits = [name for name in traits if name not in located | set(map(columns.heading, settings.location_traits))]
    samples = [rows, *(seen for seen, _ in split(rows, 5, settings.seed))]
    models = run("Projection", [partial(fit, best, design, traits, each, eui, settings.seed) for each in samples])
    known = facts[[*DEGREE_DAYS, EUI]].notna().all(axis=1)
    facts = facts[known].fillna({"region": "No region" if "region" in buildings.headings else ALL})
    places, regions, doubts = match_places(facts, climate)
    projected, counts = project_buildings(facts, places, climate, design, models), facts["counts"]
    groupings = {
        "all": pd.Series(ALL, facts.index).where(counts),
        "region": facts["region"].where(counts),
        "use_type": facts["use_type"].where(counts),
        "simulated": facts.index.to_series().where(~counts),
    }
    projection = summed(projected, facts, {name: each for name, each in groupings.items() if each.notna().any()})
    if len(lacking := known.index[~known & table[EUI].notna()]):
        doubts.append(Note("no_degree_days", f"These have no degree days, and are not projected: {some(lacking)}."))
    beyond = projection.loc["region", "beyond_range_pct"].groupby("name").max()
    if (beyond > 5).any():
        text = f"Projected degree days leave the stock's range for up to {beyond.max():.0f}% of the floor area in"
        places_beyond = "; ".join(beyond.index[beyond > 5][:6])
        doubts.append(
            Note(
                "beyond_range",
                f"{text} {places_beyond}. There, the change rests on a straight continuation of the model.",
            )
        )
    table = table.assign(place=places)
    return replace(stock, buildings=table, regions=regions, projection=projection, notes=notes + doubts)


def _read(
    settings: StockSettings, studies: Sequence[StudyResults]
) -> tuple[Buildings, dict[int, list[str]], Scale | None, Columns]:
    """The buildings, the nested groups of predictors, and the unit of the degree days."""
    roles = {role: getattr(settings, role) for role in ("hdd", "cdd", "region", "place")}
    later = [*settings.operation_traits, *settings.fuel_traits]
    buildings, columns = read_annual(settings, roles, [*(settings.traits or []), *later])
    need_energy(buildings, LEAST_BUILDINGS, "a stock model needs")
    headings = buildings.headings
    categories = [*settings.categories, *([headings["use_type"]] if "use_type" in headings else [])]
    always = [headings[role] for role in ("use_type", *DEGREE_DAYS) if role in headings]
    named = with_traits(buildings, columns, [*(settings.traits or []), *always, *later], categories=categories)
    if settings.traits is None:
        buildings = with_traits(buildings, columns, None, categories=categories)
        traits = buildings.traits.join(named.traits[named.traits.columns.difference(buildings.traits.columns)])
        named = replace(named, traits=traits, notes=list(dict.fromkeys(buildings.notes + named.notes)))
    if named.traits.columns.empty:
        raise InputError(f"{buildings.path}: no column can be a predictor. " + " ".join(n.text for n in named.notes))
    third = set(map(columns.heading, settings.fuel_traits))
    second = set(map(columns.heading, settings.operation_traits))
    groups: dict[int, list[str]] = {}
    for number, left_out in enumerate((second | third, third, set()), start=1):
        if (names := [name for name in named.traits if name not in left_out]) and names not in groups.values():
            groups[number] = names
    scale = settings.degree_days or scale_in(headings.get("hdd", ""))
    studies = [_with_degree_days(study, headings, scale, settings.base_c) for study in studies]
    merged = with_studies(named, studies, counts=settings.include_simulated, part_year=settings.part_year)
    return merged, groups, scale, columns


def _with_degree_days(
    study: StudyResults, headings: dict[str, str], scale: Scale | None, base_c: float
) -> StudyResults:
    """Those of its own weather, if that covers a year."""
    above = study.conditions["dry_bulb_c"].resample("D").mean() - base_c
    if scale is None or len(above) < LEAST_DAYS:
        return study
    year = 365.25 * (1.8 if scale == "F" else 1)
    own = {"hdd": year * (-above).clip(lower=0).mean(), "cdd": year * above.clip(lower=0).mean()}
    return replace(study, traits={headings[kind]: own[kind] for kind in own if kind in headings} | study.traits)


def _counted(buildings: Buildings) -> list[str]:
    """Traits that grow with the building, such as its staff."""
    numbers = buildings.traits.select_dtypes(float).drop(columns=AREA, errors="ignore")
    area = buildings.facts.loc[buildings.facts["counts"], AREA]
    if area.nunique() < 2:
        return []
    return [name for name, each in numbers.items() if each.min() >= 0 and each.corr(area, "spearman") > 0.4]


def _ranks(facts: pd.DataFrame) -> pd.Series:
    """Among the buildings of the same use, or among all where those are few."""

    def within(rows: pd.DataFrame) -> pd.Series:
        counted = rows[rows["counts"]]
        return pd.Series(percentile(rows[EUI], counted[EUI], counted[WEIGHT]), rows.index)

    ranks = within(facts)
    for _, own in facts.groupby("use_type"):
        if own["counts"].sum() >= LEAST_OF_A_USE:
            ranks[own.index] = within(own)
    return ranks
