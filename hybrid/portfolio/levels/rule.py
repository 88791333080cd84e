"""The rating as a regulator could publish it: linear trajectories, and the nearest one wins."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from hybrid.inputs.settings import Settings
from hybrid.portfolio.levels.models import Predict
from hybrid.portfolio.levels.monthly import TEMPERATURE
from hybrid.portfolio.levels.trajectories import KEY, LEVELS, VALUE, nearest_level
from hybrid.portfolio.saved import Benchmark

MONTH_PREFIX = "month_"


class Input(Settings):
    usual: dict[int, float]
    """By calendar month. It stands in for a missing value."""
    limits: tuple[float, float] | None = None
    """A trait is held within the range of the groups' medians, which is all that the model has seen."""


class SeasonRule(Settings):
    months: list[int]
    inputs: dict[str, Input]
    coefficients: dict[str, list[float]]
    """By level: the constant, then one for each input."""

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if list(self.coefficients) != LEVELS or {len(each) for each in self.coefficients.values()} != {
            len(self.inputs) + 1
        }:
            raise ValueError("its coefficients do not fit its inputs, so the file is damaged.")
        return self

    def table(self) -> pd.DataFrame:
        """By input: the coefficient of each level, and the range that a trait is held within."""
        index = pd.Index(["constant", *self.inputs], name="input")
        limits = {name: each.limits for name, each in self.inputs.items() if each.limits}
        return pd.DataFrame(self.coefficients, index).join(pd.DataFrame(limits, ["least", "most"], dtype=float).T)

    def rate(self, rows: pd.DataFrame, models: Mapping[str, Predict] | None = None) -> pd.DataFrame:
        """By building and year, from `seasonal` rows: the `level`, the season's `kwh_m2`, each level's, the distance
        from each, and the count of `inputs_filled`. `models` stand in for the linear ones.
        """
        values, filled = model_inputs(rows, self.inputs)
        predicted = {
            level: pd.Series(models[level](values) if models else (each[0] + values @ each[1:]).clip(0), rows.index)
            for level, each in self.coefficients.items()
        }
        by = [rows[key] for key in KEY]
        totals = pd.DataFrame(predicted).add_suffix(f"_{VALUE}").groupby(by).sum()
        rated = nearest_level(rows[VALUE], predicted, by)
        own = {VALUE: rows[VALUE].groupby(by).sum(), "inputs_filled": filled.groupby(by).max()}
        return pd.concat([rated.pop("level"), pd.DataFrame(own), totals, rated], axis=1)


class RatingRule(Benchmark):
    """It is saved as levels.json."""

    simulated: bool
    area: str
    envelope: str | None
    traits: list[str]
    weather_inputs: list[str]
    seasons: dict[str, SeasonRule]


def describe_inputs(table: pd.DataFrame, traits: list[str], weather: list[str], months: list[int]) -> dict[str, Input]:
    """Those that vary among the trajectories. Without temperatures, each month has a term of its own."""
    inputs = {}
    for name in [*traits, *weather]:
        if table[name].nunique() > 1:
            usual = table.groupby("month")[name].median().reindex(months).fillna(table[name].median())
            inputs[name] = Input(
                usual=usual.to_dict(), limits=(table[name].min(), table[name].max()) if name in traits else None
            )
    if TEMPERATURE not in inputs:
        inputs |= {
            f"{MONTH_PREFIX}{own}": Input(usual={each: float(each == own) for each in months}) for own in months[1:]
        }
    return inputs


def model_inputs(rows: pd.DataFrame, inputs: Mapping[str, Input]) -> tuple[np.ndarray, pd.Series]:
    """The inputs as a model takes them, and for each row how many were missing."""
    given = rows.reindex(columns=list(inputs)).astype(float)
    columns = [
        given[name].fillna(rows["month"].map(each.usual)).clip(*each.limits or ()) for name, each in inputs.items()
    ]
    return np.column_stack(columns), given.loc[:, ~given.columns.str.startswith(MONTH_PREFIX)].isna().sum(axis=1)
