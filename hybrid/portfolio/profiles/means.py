"""The one-dimensional analysis: levels of mean load, and how far the calendar explains them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hybrid.portfolio.profiles.loads import Load
from hybrid.portfolio.profiles.medoids import k_medoids, nearest
from hybrid.portfolio.profiles.vectors import Stack

OFFICE_HOURS = np.isin(np.arange(24), range(8, 18))
MOST_LEVELS = 12
SAMPLE = 1000


def mean_levels(stack: Stack, loads: Sequence[Load], use_types: pd.Series, seed: int) -> pd.DataFrame:
    """By period: `count`, `k`, `davies_bouldin`, `levels`, their `unit`, and `cramers_v` `against` a calendar class.

    Loads are per floor area if every building has one, and otherwise relative to the building's mean.
    """
    areas = pd.Series({load.name: load.area_m2 for load in loads if load.counts})
    rows = (stack.days["building"].isin(areas.index) & stack.days["mean"].notna()).to_numpy()
    days, per_area = stack.days[rows], areas.notna().all()
    divisor = days["building"].map(areas / 1000) if per_area else days.groupby("building")["mean"].transform("mean")
    unit, days = "W/m2" if per_area else "share of mean", days.assign(value=days["mean"] / divisor)
    years = days.groupby(["building", "year"])["value" if per_area else "mean"].mean()
    months = days.groupby(["building", "year", "month"])["value"].mean()
    hours = stack.hourly.to_numpy()[rows] / divisor.to_numpy()[:, None]
    cases = {
        "year": (years, use_types.reindex(years.index.get_level_values(0)).fillna(""), "use type"),
        "month": (months, months.index.get_level_values("month") % 12 // 3, "season"),
        "day": (days["value"], days["working"], "working day"),
        "hour": (hours, days["working"].to_numpy()[:, None] & OFFICE_HOURS, "working hour"),
    }
    found = {
        period: _levels(np.asarray(values).reshape(-1, 1), np.asarray(classes).ravel(), seed)
        | {"unit": "kW" if period == "year" and not per_area else unit, "against": against}
        for period, (values, classes, against) in cases.items()
    }
    return pd.DataFrame(list(found.values()), pd.Index(list(found), name="period"))


def _levels(values: np.ndarray, classes: np.ndarray, seed: int) -> dict[str, object]:
    sample = values[np.random.default_rng(seed).choice(len(values), min(SAMPLE, len(values)), replace=False)]
    fit = k_medoids(sample, 0, most=MOST_LEVELS, seed=seed)
    levels = np.sort(sample[fit.rows], axis=0)
    return {
        "count": len(values),
        "k": len(levels),
        "davies_bouldin": fit.scores.loc[len(levels), "davies_bouldin"],
        "levels": [float(f"{level:.3g}") for level in levels.ravel()],
        "cramers_v": cramers_v(nearest(values, levels, 0)[0], classes),
    }


def cramers_v(one: np.ndarray, other: np.ndarray) -> float:
    """From 0, unrelated, to 1, where one labelling settles the other."""
    from scipy.stats.contingency import association, crosstab

    counts = crosstab(pd.factorize(one)[0], pd.factorize(other)[0]).count
    return float(association(counts, method="cramer")) if min(counts.shape) > 1 else np.nan
