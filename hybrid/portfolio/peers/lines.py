"""The energy intensities of a set of buildings, and the benchmark lines that they give."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, model_validator

from hybrid.inputs.settings import Settings
from hybrid.portfolio.inputs.buildings import EUI, WEIGHT
from hybrid.portfolio.statistics import percentile, quantiles

QUARTILES = {"low_kwh_m2": 0.25, "median_kwh_m2": 0.5, "high_kwh_m2": 0.75}
LEAST_IN_GROUP = 8
"""The quartiles of fewer buildings are no benchmark."""


class Sample(Settings):
    """The buildings that another is ranked among."""

    eui_kwh_m2: list[float] = Field(min_length=1)
    survey_weights: list[PositiveFloat] | None = None
    """One for each intensity, or None if each building stands for itself."""

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if self.survey_weights is not None and len(self.survey_weights) != len(self.eui_kwh_m2):
            raise ValueError("its weights do not fit its buildings, so the file is damaged.")
        return self

    @classmethod
    def of(cls, facts: pd.DataFrame, **fields: object) -> Self:
        """The intensities are sorted, so that a saved file does not say which building has which."""
        ordered = facts.sort_values(EUI)
        weights = ordered[WEIGHT].tolist() if (ordered[WEIGHT] != 1).any() else None
        return cls(eui_kwh_m2=ordered[EUI].tolist(), survey_weights=weights, **fields)

    def quantiles(self, shares: Sequence[float]) -> np.ndarray:
        return quantiles(self.eui_kwh_m2, shares, self.survey_weights)

    def lines(self) -> np.ndarray:
        return self.quantiles(list(QUARTILES.values()))

    def percentile(self, eui_kwh_m2: pd.Series) -> np.ndarray:
        return percentile(eui_kwh_m2, self.eui_kwh_m2, self.survey_weights)


def pooled(samples: Sequence[Sample]) -> Sample:
    intensities = [each for sample in samples for each in sample.eui_kwh_m2]
    weights = [each for sample in samples for each in sample.survey_weights or [1.0] * len(sample.eui_kwh_m2)]
    return Sample(eui_kwh_m2=intensities, survey_weights=weights)


def lines_of(samples: Mapping[str, Sample], key: str) -> pd.DataFrame:
    """By name, in an index called `key`: each sample's count of `buildings`, and its `QUARTILES`."""
    rows = [[len(sample.eui_kwh_m2), *sample.lines()] for sample in samples.values()]
    return pd.DataFrame(rows, pd.Index(list(samples), name=key), ["buildings", *QUARTILES])
