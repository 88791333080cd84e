"""Each building's season, month by month, and the mean trajectories of light, mid and heavy users."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from hybrid.core.fuels import THERMAL_FUELS
from hybrid.portfolio.clustering import k_means, silhouettes
from hybrid.portfolio.inputs.quantities import HEATING_FUELS
from hybrid.portfolio.levels.monthly import TEMPERATURE
from hybrid.portfolio.statistics import within_fences

LEVELS = ["light", "mid", "heavy"]
SEASONS = {"cooling": "electricity", "heating": "heating fuel"}
"""What each season is rated by."""
NORTHERN_MONTHS = {"cooling": [5, 6, 7, 8, 9], "heating": [11, 12, 1, 2, 3]}
MONTH_DAYS = 365.25 / 12
LEAST_IN_GROUP = 12
LEAST_SHARE = 0.05
KEY = ["building", "year"]
VALUE = "kwh_m2"


def with_season_fuels(monthly: pd.DataFrame) -> pd.DataFrame:
    """Add the heating fuel: the sum of those that a building uses. A month that lacks one of them is missing."""
    fuels = monthly.reindex(columns=[fuel.name for fuel in HEATING_FUELS])
    used = (fuels > 0).groupby(monthly["building"]).transform("any")
    heating = fuels.sum(axis=1, min_count=1).mask((used & fuels.isna()).any(axis=1))
    return monthly.assign(**{SEASONS["cooling"]: monthly.get(SEASONS["cooling"], np.nan), SEASONS["heating"]: heating})


def district_cooled(monthly: pd.DataFrame) -> pd.Series:
    """Whether each row's building buys its cooling, which then does not show in its electricity."""
    bought = monthly.reindex(columns=[fuel.name for fuel in THERMAL_FUELS.values() if fuel.serves == "cooling"])
    return (bought > 0).any(axis=1).groupby(monthly["building"]).transform("any")


def season_months(monthly: pd.DataFrame, season: str) -> list[int]:
    """The five warmest or coldest months in a row.

    Without a year of temperatures they are the northern ones, unless most heating fuel is used in the northern summer.
    """
    if (
        TEMPERATURE in monthly
        and len(means := monthly.groupby(monthly["period"].dt.month)[TEMPERATURE].mean().dropna()) == 12
    ):
        runs = [[(first + step) % 12 + 1 for step in range(5)] for first in range(12)]
        return (max if season == "cooling" else min)(runs, key=lambda months: means[months].sum())
    fuel = monthly[SEASONS["heating"]].groupby(monthly["period"].dt.month).mean()
    summer, winter = (fuel.reindex(months).mean() for months in NORTHERN_MONTHS.values())
    shift = 6 if summer > winter else 0
    return [(month - 1 + shift) % 12 + 1 for month in NORTHERN_MONTHS[season]]


def seasonal(monthly: pd.DataFrame, area: pd.Series, season: str, months: Sequence[int]) -> pd.DataFrame:
    """The rows of whole seasons, with `month` and `kwh_m2` in a month of average length.

    Cooling is the electricity above the base load: the mean of the year's lowest quarter of months.
    """
    value = monthly[SEASONS[season]] * MONTH_DAYS / monthly["building"].map(area)
    if season == "cooling":
        value = value.mask(district_cooled(monthly))
    rows = monthly.assign(**{VALUE: value}, month=monthly["period"].dt.month).dropna(subset=VALUE)
    if season == "cooling":
        years = rows.groupby(KEY)[VALUE]
        count = years.transform("size")
        lowest = rows[VALUE].where(years.rank(method="first") <= np.ceil(count / 4))
        base = lowest.groupby([rows[key] for key in KEY]).transform("mean")
        rows = rows.assign(**{VALUE: (rows[VALUE] - base).clip(lower=0)})[count > len(months)]
    rows = rows[rows["month"].isin(months)]
    by = [rows[key] for key in KEY]
    is_whole = rows[VALUE].groupby(by).transform("size") == len(months)
    # A building without fuel in most of the winter is heated some other way, or its bills are missing.
    is_heated = (rows[VALUE] > 0).groupby(by).transform("mean") > 0.5
    return rows[is_whole & (is_heated | (season == "cooling"))]


def envelope_groups(envelope: pd.Series, breaks: Sequence[float] | None) -> pd.Series:
    """Named by their range. Without `breaks`, up to three of equal size. A value at a break is in the group above."""
    if (known := envelope.dropna()).empty:
        return pd.Series("All", envelope.index)
    if breaks is None:
        options = (sorted(set(known.quantile(np.arange(1, n) / n, "higher")) - {known.min()}) for n in (3, 2, 1))
        breaks = next(
            each for each in options if not each or np.bincount(np.digitize(known, each)).min() >= 2 * LEAST_IN_GROUP
        )
    groups = pd.Series(np.nan, envelope.index, dtype=str)
    for low, high in pairwise([-np.inf, *sorted(breaks), np.inf]):
        members = known[known.between(low, high, "left")]
        groups[members.index] = f"{members.min():g} to {members.max():g}"
    return groups


def vectors_of(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.pivot(index=KEY, columns="month", values=VALUE)


def cluster_levels(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """By building and year: `group`, `level`, and the `silhouette` of its months and of its `total`.

    Outliers of a group are set aside first, or one of them would be its only heavy user. Groups too small have none.
    """
    found = []
    for group, members in rows.groupby("group"):
        if (fit := _three_clusters(vectors_of(members), seed)) is None:
            continue
        vectors, labels, centres = fit
        points = vectors.to_numpy()
        scores = {"silhouette": points, "silhouette_of_total": points.sum(axis=1, keepdims=True)}
        level = np.array(LEVELS)[centres.sum(axis=1).argsort().argsort()[labels]]
        columns = {"group": group, "level": level} | {name: silhouettes(each, labels) for name, each in scores.items()}
        found.append(pd.DataFrame(columns, vectors.index))
    return pd.concat(found) if found else pd.DataFrame()


def _three_clusters(vectors: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, np.ndarray, np.ndarray] | None:
    """A cluster of a few odd seasons, such as one with a catch-up bill, is no level: it is set aside in turn."""
    vectors = vectors[within_fences(vectors.sum(axis=1))]
    while vectors.index.unique("building").size >= LEAST_IN_GROUP and len(vectors.drop_duplicates()) >= len(LEVELS):
        labels, centres, _ = k_means(vectors.to_numpy(), len(LEVELS), seed)
        few = np.bincount(labels)[labels] < max(2, LEAST_SHARE * len(vectors))
        if not few.any():
            return vectors, labels, centres
        vectors = vectors[~few]
    return None


def trajectories(rows: pd.DataFrame, inputs: Sequence[str]) -> pd.DataFrame:
    """For rows with a `level`: the mean of each group, level, year and month, after the interquartile filter.

    Each has the median `inputs` of its whole group.
    """
    rows = rows.dropna(subset="level")
    by = ["group", "level", "year", "month"]
    kept = rows[within_fences(rows[VALUE], [rows[key] for key in by])]
    means = kept.groupby(by)[VALUE].agg(**{VALUE: "mean", "buildings": "size"}).reset_index()
    shared = ["group", "year", "month"]
    return means.join(rows.groupby(shared)[list(inputs)].median(), on=shared) if inputs else means


def nearest_level(
    actual: pd.Series, predicted: Mapping[str, pd.Series], by: list[pd.Series] | np.ndarray
) -> pd.DataFrame:
    """For each of `by`: the `level` whose trajectory is nearest, and the distance to each, a root sum of squares."""
    away = (pd.DataFrame(predicted).sub(actual, axis=0) ** 2).groupby(by).sum() ** 0.5
    return away.add_prefix("from_").assign(level=away.idxmin(axis=1))
