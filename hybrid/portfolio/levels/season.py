"""One season's levels and models, with their errors in the fitted years and in a held-out one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hybrid.core.metrics import error_measures
from hybrid.portfolio.levels import models
from hybrid.portfolio.levels.rule import Input, SeasonRule, describe_inputs, model_inputs
from hybrid.portfolio.levels.trajectories import KEY, LEVELS, VALUE, cluster_levels, trajectories

LAST_YEAR = "previous year"


@dataclass(frozen=True, kw_only=True)
class Season:
    rule: SeasonRule
    members: pd.DataFrame
    trajectories: pd.DataFrame
    """With each model's prediction under its name."""
    models: dict[str, dict[str, models.TrajectoryModel]]
    """By kind and level."""
    errors: pd.DataFrame
    """By model and level: `r2`, `rmse`, `cv_rmse`, the same `held_out_`, and the tuned `settings`."""
    importance: pd.DataFrame
    held_out_year: str | None

    def silhouettes(self) -> pd.DataFrame:
        levels = self.members.groupby(["group", "level"])
        table = levels[["silhouette", "silhouette_of_total"]].mean().assign(building_years=levels.size())
        return table.reindex(LEVELS, level="level")


@dataclass(frozen=True)
class _Sample:
    """The trajectories of some years."""

    members: pd.DataFrame
    table: pd.DataFrame
    inputs: dict[str, Input]

    def of(self, level: str, table: pd.DataFrame | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        table = self.table if table is None else table
        own = table[table["level"] == level]
        return model_inputs(own, self.inputs)[0], own[VALUE].to_numpy(), own["month"].to_numpy()


def fit_season(
    rows: pd.DataFrame, traits: list[str], weather: list[str], months: list[int], kinds: Sequence[str], seed: int
) -> Season | None:
    """From `seasonal` rows with a `group` and the inputs. None if no group has enough buildings.

    The last year is judged by levels, settings and models of the years before, in which each building keeps its level.
    """

    def sample(rows: pd.DataFrame) -> _Sample | None:
        if (members := cluster_levels(rows, seed)).empty:
            return None
        table = trajectories(rows.join(members["level"], on=KEY), [*traits, *weather])
        return _Sample(members, table, describe_inputs(table, traits, weather, months))

    if (whole := sample(rows)) is None:
        return None
    year = whole.table["year"].max()
    earlier, later = sample(rows[rows["year"] < year]), rows[rows["year"] == year]
    truth = None
    if earlier:
        later = later.assign(level=later["building"].map(earlier.members["level"].groupby("building").last()))
        truth = trajectories(later, [*traits, *weather]) if set(later["level"]) >= set(LEVELS) else None

    table, errors, importance = whole.table.copy(), {}, {}
    fitted: dict[str, dict[str, models.TrajectoryModel]] = {kind: {} for kind in kinds}
    for kind in kinds:
        for level in LEVELS:
            settings = models.tune(kind, *(earlier or whole).of(level), seed)
            values, target, _ = whole.of(level)
            fitted[kind][level] = model = models.TrajectoryModel(kind, settings, seed).fit(values, target)
            table.loc[table["level"] == level, kind] = predicted = model.predict(values)
            tuned = ", ".join(f"{name}={value}" for name, value in settings.items())
            errors[kind, level] = _errors(target, predicted) | {"settings": tuned}
            importance[kind, level] = models.importance(
                model, pd.DataFrame(values, columns=list(whole.inputs)), target, seed
            )
            if earlier and truth is not None:
                asked, true, _ = earlier.of(level, truth)
                before = models.TrajectoryModel(kind, settings, seed).fit(*earlier.of(level)[:2])
                errors[kind, level] |= _errors(true, before.predict(asked), "held_out_")
    if earlier and truth is not None:
        by = ["group", "level", "month"]
        pairs = truth.join(earlier.table.groupby(by)[VALUE].last().rename("before"), on=by).dropna(subset="before")
        errors |= {
            (LAST_YEAR, level): _errors(own[VALUE], own["before"], "held_out_") for level, own in pairs.groupby("level")
        }
    slopes = {level: [model.constant_, *model.slopes_] for level, model in fitted["linear"].items()}
    columns = [f"{prefix}{name}" for prefix in ("", "held_out_") for name in ("r2", "rmse", "cv_rmse")]
    return Season(
        rule=SeasonRule(months=months, inputs=whole.inputs, coefficients=slopes),
        members=whole.members,
        trajectories=table,
        models=fitted,
        errors=pd.DataFrame(
            list(errors.values()), pd.MultiIndex.from_tuples(errors, names=["model", "level"]), [*columns, "settings"]
        ),
        importance=pd.concat(importance, names=["model", "level"]),
        held_out_year=None if truth is None else year,
    )


def _errors(true: np.ndarray, predicted: np.ndarray, prefix: str = "") -> dict[str, Any]:
    return {prefix + name: value for name, value in error_measures(true, predicted).items()}
