"""The trained predictor, and its stored form: plain arrays and JSON.

Lighting and equipment are known exactly. Each other part of the energy is the model's response, learnt
from simulated hours, brought to the meters by a ratio and a learnt gap.
"""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from hybrid.errors import InputError
from hybrid.surrogate.features import features
from hybrid.surrogate.svr import Svr

FORMAT = 1
PARTS = ("hvac", "other", "gas")
"""`other` is the electricity that is not lighting, equipment or HVAC."""
STATES = ("off", "on")
RATIO_KNOTS_C = (0, 12, 24)
HISTORY = "history"


def plant_states(x: pd.DataFrame) -> dict[str, pd.Series]:
    """The plant's load jumps when it starts, which no smooth model follows, so each state has its own."""
    return {state: x["plant.running"] == number for number, state in enumerate(STATES)}


def knot_weights(x: pd.DataFrame) -> np.ndarray:
    """How far each hour belongs to cold, mild and hot weather. Each row sums to 1."""
    return np.column_stack([np.interp(x["temperature.mean_8h"], RATIO_KNOTS_C, knot) for knot in np.eye(3)])


@dataclass(frozen=True)
class Predictor:
    models: dict[str, Svr]
    """`<part>.<state>.response`, `<part>.<state>.gap` where metered, and `HISTORY`."""
    ratios: dict[str, list[float]]
    """For `<part>.<state>`, meter over model at each of `RATIO_KNOTS_C`."""
    ranges: dict[str, list[float]]
    """The lowest and highest value of each driver in training."""

    def predict(self, hours: pd.DataFrame) -> pd.DataFrame:
        """Hourly energy from consecutive hours of operation and conditions."""
        return self.energy(hours, features(hours))

    def energy(self, hours: pd.DataFrame, x: pd.DataFrame, *, corrected: bool = True) -> pd.DataFrame:
        parts = {part: self.part(part, x, corrected=corrected) for part in PARTS}
        lighting, equipment = hours["lighting_kwh"], hours["equipment_kwh"]
        return pd.DataFrame(
            {
                "electricity_kwh": (lighting + equipment + parts["hvac"] + parts["other"]).clip(lower=0),
                "lighting_kwh": lighting,
                "equipment_kwh": equipment,
                "hvac_kwh": parts["hvac"],
                "gas_kwh": parts["gas"],
                "hvac_in_use": hours["hvac_in_use"],
            }
        )

    def part(self, part: str, x: pd.DataFrame, *, corrected: bool) -> pd.Series:
        """One of `PARTS`: as the model has it, or as the meters would."""
        kwh = np.zeros(len(x))
        for state, rows in plant_states(x).items():
            key, values = f"{part}.{state}", x[rows].to_numpy()
            response = self.models[f"{key}.response"].predict(values).clip(min=0)
            if corrected and key in self.ratios:
                response *= knot_weights(x[rows]) @ self.ratios[key]
                response += self.models[f"{key}.gap"].predict(values)
            kwh[rows] = response
        # Sub-meters that overlap, or assumed loads that are too high, make the remainder negative.
        return pd.Series(kwh if part == "other" else kwh.clip(min=0), x.index)

    def predict_from_history(self, hours: pd.DataFrame) -> pd.Series | None:
        """Electricity from an SVR that saw the readings alone; None if electricity is not metered."""
        if HISTORY not in self.models:
            return None
        return pd.Series(self.models[HISTORY].predict(features(hours).to_numpy()), hours.index).clip(lower=0)

    def save(self, path: Path) -> None:
        """Write `path`.json and `path`.npz."""
        head = {"format": FORMAT, "models": list(self.models), "ratios": self.ratios, "ranges": self.ranges}
        path.with_suffix(".json").write_text(json.dumps(head, indent=1), encoding="utf-8")
        arrays = {f"{key}.{name}": array for key, model in self.models.items() for name, array in vars(model).items()}
        np.savez(path.with_suffix(".npz"), allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        head = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
        if head["format"] != FORMAT:
            raise InputError(f"{path}: format {head['format']} is not one that this release reads. Upgrade hybrid.")
        with np.load(path.with_suffix(".npz"), allow_pickle=False) as arrays:
            models = {key: Svr(*(arrays[f"{key}.{field.name}"] for field in fields(Svr))) for key in head["models"]}
        return cls(models, head["ratios"], head["ranges"])
