"""Boosted trees, behind the same interface as the SVR."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Trees:
    json: np.ndarray
    """The bytes of XGBoost's JSON form."""

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self._booster.inplace_predict(x).astype(float) if len(x) else np.zeros(0)

    @cached_property
    def _booster(self) -> Any:
        from xgboost import Booster

        return Booster({"nthread": 1}, model_file=bytearray(self.json.tobytes()))


def fit_trees(
    x: np.ndarray, y: np.ndarray, *, rounds: int = 70, depth: int = 8, rate: float = 0.25, leaf: int = 5
) -> Trees:
    """Nothing is drawn at random, so the same rows give the same trees."""
    from xgboost import QuantileDMatrix, train

    options = {"max_depth": depth, "eta": rate, "min_child_weight": leaf, "max_bin": 128}
    # Threads that wait for each other after every small step crawl when another program has a core.
    booster = train(options | {"nthread": 1}, QuantileDMatrix(x, y, max_bin=128, nthread=1), rounds)
    return Trees(np.frombuffer(booster.save_raw("json"), dtype=np.uint8))
