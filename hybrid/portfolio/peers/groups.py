"""Peer groups: fitting them, and placing any building in them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, model_validator

from hybrid.core.errors import InputError
from hybrid.inputs.settings import Settings
from hybrid.portfolio.clustering import choose_k, k_means, silhouettes
from hybrid.portfolio.inputs.buildings import AREA, EUI
from hybrid.portfolio.peers.factors import FactorAnalysis, find_factors, rank_traits
from hybrid.portfolio.statistics import percentile

QUARTILES = {"low": 0.25, "median": 0.5, "high": 0.75}
LEAST_IN_GROUP = 8
MOST_GROUPS = 8
SKEWED, FARTHEST_Z = 2, 4
SILHOUETTE_SAMPLE = 3000


class Scaling(Settings):
    """A trait's z-score. A long-tailed trait, such as area, is first compressed as a logarithm would."""

    knee: PositiveFloat | None
    mean: float
    std: PositiveFloat

    @classmethod
    def of(cls, values: pd.Series) -> Self:
        long_tailed = values.min() >= 0 and values.nunique() > 2 and values.skew() > SKEWED
        knee = values[values > 0].median() / 4 if long_tailed else None
        compressed = np.arcsinh(values / knee) if knee else values
        return cls(knee=knee, mean=compressed.mean(), std=compressed.std(ddof=0))

    def z(self, values: pd.Series) -> pd.Series:
        return ((np.arcsinh(values / self.knee) if self.knee else values) - self.mean) / self.std


class Group(Settings):
    centre: list[float]
    reach: float
    """The distance of its farthest member from the centre."""
    eui_kwh_m2: list[float] = Field(min_length=1)


class PeerGroups(Settings):
    """All that it takes to place a building. It is saved as peers.json."""

    simulated: bool
    traits: dict[str, Scaling] = Field(min_length=1)
    correlation: list[list[float]]
    weights: list[list[float]]
    groups: dict[str, Group] = Field(min_length=1)

    @model_validator(mode="after")
    def _whole(self) -> Self:
        count, factors = len(self.traits), {len(group.centre) for group in self.groups.values()}
        if np.shape(self.correlation) != (count, count) or {np.shape(self.weights)} != {(count, n) for n in factors}:
            raise ValueError("its tables do not fit each other, so the file is damaged.")
        return self

    def lines(self) -> pd.DataFrame:
        """Each group's count of `buildings`, and its quartiles in kWh/m2."""
        rows = {
            name: [len(group.eui_kwh_m2), *np.quantile(group.eui_kwh_m2, list(QUARTILES.values()))]
            for name, group in self.groups.items()
        }
        columns = ["buildings", *(f"{name}_kwh_m2" for name in QUARTILES)]
        return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="group"), columns)

    def place(self, facts: pd.DataFrame, traits: pd.DataFrame) -> pd.DataFrame:
        """Each building's group, rank and saving. `facts` has `eui_kwh_m2` and `floor_area_m2`; any cell may be NaN."""
        z = _z(self.traits, traits)
        scores = _completed(z, np.array(self.correlation)) @ np.array(self.weights)
        names, groups = np.array(list(self.groups)), list(self.groups.values())
        away = np.linalg.norm(scores[:, None] - np.array([group.centre for group in groups]), axis=2)
        number, eui = away.argmin(axis=1), facts[EUI]
        ranks = np.choose(number, [percentile(eui, group.eui_kwh_m2) for group in groups])
        lines = self.lines().drop(columns="buildings").iloc[number].set_axis(facts.index)
        bands = np.array(["low", "below median", "above median", "high"])[lines.lt(eui, axis=0).sum(axis=1)]
        excess = (eui - lines["median_kwh_m2"]).clip(lower=0)
        placed = {
            "group": names[number],
            "percentile": ranks,
            "band": pd.Series(bands, facts.index).where(eui.notna()),
            "median_kwh_m2": lines["median_kwh_m2"],
            "saving_kwh": excess * facts[AREA],
            "saving_pct": 100 * excess / eui,
            "traits_filled": z.isna().sum(axis=1),
            "unlike_group": away.min(axis=1) > 1.001 * np.array([group.reach for group in groups])[number],
        }
        return pd.DataFrame(placed | {f"F{n + 1}": column for n, column in enumerate(scores.T)}, facts.index)


def _z(scalings: dict[str, Scaling], traits: pd.DataFrame) -> pd.DataFrame:
    traits = traits.reindex(columns=list(scalings))
    return pd.DataFrame({name: each.z(traits[name]) for name, each in scalings.items()}).clip(-FARTHEST_Z, FARTHEST_Z)


def _completed(z: pd.DataFrame, correlation: np.ndarray) -> np.ndarray:
    """A missing trait is what the building's other traits lead one to expect."""
    values = z.to_numpy(copy=True)
    kinds, kind = np.unique(np.isnan(values), axis=0, return_inverse=True)
    for number, missing in enumerate(kinds):
        rows, known = kind == number, ~missing
        steadied = correlation[np.ix_(known, known)] + 0.01 * np.eye(known.sum())
        slopes = np.linalg.solve(steadied, correlation[np.ix_(known, missing)])
        values[np.ix_(rows, missing)] = values[np.ix_(rows, known)] @ slopes
    return values


@dataclass(frozen=True)
class GroupingFit:
    model: PeerGroups
    ranking: pd.DataFrame
    factors: FactorAnalysis
    scores: pd.DataFrame
    """By k: `sum_of_squares`, `silhouette` and the `smallest` group."""


def fit_groups(
    facts: pd.DataFrame, traits: pd.DataFrame, *, k: int | None, seed: int, simulated: bool = False
) -> GroupingFit:
    scalings = {name: Scaling.of(values.dropna()) for name, values in traits.items() if values.nunique() > 1}
    if not scalings:
        raise InputError("No trait differs among the buildings, so they cannot be grouped. Name some under traits.")
    ranking = rank_traits(_z(scalings, traits).fillna(0), facts[EUI], facts["use_type"], seed)
    scalings = {name: scalings[name] for name in ranking.index[ranking["kept"]]}
    z = _z(scalings, traits)
    correlation = z.fillna(0).corr().to_numpy()
    scaled = pd.DataFrame(_completed(z, correlation), z.index, z.columns)
    factors = find_factors(scaled)
    points = scaled.to_numpy() @ factors.weights

    distinct = len(np.unique(points, axis=0))
    if k and k > min(distinct, len(points) // 3):
        raise InputError(f"k = {k} is too many groups for {len(points)} buildings with {distinct} sets of traits.")
    counts = [k] if k else range(1, min(MOST_GROUPS, len(points) // LEAST_IN_GROUP, distinct) + 1)
    fits = {count: k_means(points, count, seed) for count in counts}
    some = np.random.default_rng(seed).permutation(len(points))[:SILHOUETTE_SAMPLE]
    scores = pd.DataFrame(
        [
            (loss, silhouettes(points[some], each[some]).mean(), np.bincount(each).min())
            for each, _, loss in fits.values()
        ],
        pd.Index(list(fits), name="k"),
        ["sum_of_squares", "silhouette", "smallest"],
    )
    # Quartiles of a handful of buildings are no benchmark.
    merit = scores["silhouette"].where(scores["smallest"] >= LEAST_IN_GROUP)
    labels, centres, _ = fits[k or choose_k(scores["sum_of_squares"], merit)]
    groups = [
        Group(
            centre=centre.tolist(),
            reach=np.linalg.norm(points[labels == number] - centre, axis=1).max(),
            eui_kwh_m2=sorted(facts.loc[labels == number, EUI]),
        )
        for number, centre in enumerate(centres)
    ]
    groups.sort(key=lambda group: float(np.median(group.eui_kwh_m2)))
    model = PeerGroups(
        simulated=simulated,
        traits=scalings,
        correlation=correlation.tolist(),
        weights=factors.weights.tolist(),
        groups={f"G{number + 1}": group for number, group in enumerate(groups)},
    )
    return GroupingFit(model, ranking, factors, scores)
