"""Peer groups: fitting them, and placing any building in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, model_validator

from hybrid.core.errors import InputError
from hybrid.inputs.settings import Settings
from hybrid.portfolio.clustering import choose_k, k_means, silhouettes
from hybrid.portfolio.inputs.buildings import AREA, EUI, SIMULATED
from hybrid.portfolio.inputs.columns import spelt_as
from hybrid.portfolio.inputs.settings import FUEL_NAMES, Fuels
from hybrid.portfolio.peers.factors import FactorAnalysis, find_factors, rank_traits
from hybrid.portfolio.peers.lines import LEAST_IN_GROUP, QUARTILES, Sample, lines_of, pooled
from hybrid.portfolio.saved import Benchmark

Grouping = Literal["peer groups", "use type"]
BY_PEERS: Grouping = "peer groups"
BY_USE: Grouping = "use type"
ALL_BUILDINGS = "All buildings"
BANDS = np.array(["low", "below median", "above median", "high"])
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


class Group(Sample):
    centre: list[float]
    reach: float
    """The distance of its farthest member from the centre."""


class PeerGroups(Benchmark):
    """All that it takes to place a building. It is saved as peers.json."""

    FORMAT: ClassVar[int] = 2

    simulated: bool
    traits: dict[str, Scaling] = Field(min_length=1)
    correlation: list[list[float]]
    weights: list[list[float]]
    groups: dict[str, Group] = Field(min_length=1)
    use_types: dict[str, Sample]
    """Those that have enough buildings for lines of their own."""
    ranked_by: Grouping = BY_PEERS
    most_traits_filled: int
    """With more traits missing, a building's group is a guess, and it is not ranked within it."""
    fuels: Fuels = FUEL_NAMES
    """Those that the intensities cover."""

    @classmethod
    def migrated(cls, data: dict[str, Any], saved_format: int) -> dict[str, Any]:
        if saved_format == 1 and isinstance(data.get("traits"), dict):
            # Format 1 ranks every building within its peer group, however little is known of it.
            return data | {"use_types": {}, "most_traits_filled": len(data["traits"])}
        return data

    @model_validator(mode="after")
    def _whole(self) -> Self:
        count, factors = len(self.traits), {len(group.centre) for group in self.groups.values()}
        if np.shape(self.correlation) != (count, count) or {np.shape(self.weights)} != {(count, n) for n in factors}:
            raise ValueError("its tables do not fit each other, so the file is damaged.")
        return self

    def ranking_by(self, grouping: Grouping) -> Self:
        return self.model_copy(update={"ranked_by": grouping})

    def lines(self) -> pd.DataFrame:
        """Each group's count of `buildings`, and its quartiles in kWh/m2."""
        return lines_of(self.groups, "group")

    def use_type_lines(self) -> pd.DataFrame:
        return lines_of(self.use_types, "use_type")

    def place(self, facts: pd.DataFrame, traits: pd.DataFrame) -> pd.DataFrame:
        """Each building's group, lines, rank and saving.

        `facts` has `eui_kwh_m2`, `floor_area_m2` and `use_type`. Any cell of either table may be NaN.
        """
        z = _z(self.traits, traits)
        scores = _completed(z, np.array(self.correlation)) @ np.array(self.weights)
        groups = list(self.groups.values())
        away = np.linalg.norm(scores[:, None] - np.array([group.centre for group in groups]), axis=2)
        nearest, filled = away.argmin(axis=1), z.isna().sum(axis=1)
        group = pd.Series(np.array(list(self.groups))[nearest], facts.index, name="group")
        ranks = self._ranks(facts, group.where(filled <= self.most_traits_filled))
        excess = (facts[EUI] - ranks["median_kwh_m2"]).clip(lower=0)
        return pd.concat([group, ranks], axis=1).assign(
            saving_kwh=excess * facts[AREA],
            saving_pct=100 * excess / facts[EUI],
            traits_filled=filled,
            unlike_group=away.min(axis=1) > 1.001 * np.array([each.reach for each in groups])[nearest],
            **{f"F{number + 1}": column for number, column in enumerate(scores.T)},
        )

    def _ranks(self, facts: pd.DataFrame, group: pd.Series) -> pd.DataFrame:
        """Within the grouping of `ranked_by`. A building that has no place there is ranked within the other, and one
        that has none in either among all buildings.
        """
        use = spelt_as(facts["use_type"], pd.Index(list(self.use_types), dtype=str))
        choices: list[tuple[pd.Series, Mapping[str, Sample]]] = [(group, self.groups), (use, self.use_types)]
        if self.ranked_by == BY_USE:
            choices.reverse()
        everyone = {ALL_BUILDINGS: pooled(list(self.groups.values()))}
        eui, among = facts[EUI], np.full(len(facts), "", dtype=object)
        ranks, lines = np.empty(len(facts)), np.empty((len(facts), len(QUARTILES)))
        for labels, samples in [*choices, (pd.Series(ALL_BUILDINGS, facts.index), everyone)]:
            for name, sample in samples.items():
                own = (labels == name).to_numpy() & (among == "")
                among[own], ranks[own], lines[own] = name, sample.percentile(eui[own]), sample.lines()
        lines_below = (lines < eui.to_numpy()[:, None]).sum(axis=1)
        table = pd.DataFrame({"ranked_among": among, "percentile": ranks, "band": BANDS[lines_below]}, facts.index)
        table[["ranked_among", "band"]] = table[["ranked_among", "band"]].where(eui.notna(), axis=0)
        return table.join(pd.DataFrame(lines, facts.index, list(QUARTILES)))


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


def fit_groups(facts: pd.DataFrame, traits: pd.DataFrame, *, k: int | None, seed: int) -> GroupingFit:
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
    merit = scores["silhouette"].where(scores["smallest"] >= LEAST_IN_GROUP)
    labels, centres, _ = fits[k or choose_k(scores["sum_of_squares"], merit)]
    groups = [
        Group.of(
            facts[labels == number],
            centre=centre.tolist(),
            reach=np.linalg.norm(points[labels == number] - centre, axis=1).max(),
        )
        for number, centre in enumerate(centres)
    ]
    groups.sort(key=lambda group: group.quantiles([0.5])[0])
    model = PeerGroups(
        simulated=SIMULATED in set(facts["source"]),
        traits=scalings,
        correlation=correlation.tolist(),
        weights=factors.weights.tolist(),
        groups={f"G{number + 1}": group for number, group in enumerate(groups)},
        use_types={use: Sample.of(own) for use, own in facts.groupby("use_type") if len(own) >= LEAST_IN_GROUP},
        most_traits_filled=len(scalings) // 2,
    )
    return GroupingFit(model, ranking, factors, scores)
