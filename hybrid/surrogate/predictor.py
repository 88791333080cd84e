"""The trained predictor, and its stored form: plain arrays and JSON.

Lighting and equipment are known exactly. Each other use has a surrogate of the calibrated model, learnt from
simulated hours and mended by the hourly residual. A ratio, a bias model and the local residual bring it to the meters.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError
from hybrid.core.fuels import THERMAL_FUELS
from hybrid.core.threads import side_by_side
from hybrid.study.end_uses import remainder
from hybrid.surrogate.features import features
from hybrid.surrogate.hourly_residual import HourlyResidual, hourly_residual_of
from hybrid.surrogate.svr import Svr
from hybrid.surrogate.trees import Trees
from hybrid.surrogate.tuning import total

FORMAT = 4
STATES = ("off", "on")
RATIO_KNOTS_C = (0, 12, 24)
SURROGATE, BIAS_MODEL, HISTORY = "response", "gap", "history"
"""The kinds of model, as predictor.json and summary.json name them."""


def plant_states(x: pd.DataFrame) -> dict[str, pd.Series]:
    """The plant's load jumps when it starts, which no smooth model follows, so each state has its own."""
    return {state: x["plant.running"] == number for number, state in enumerate(STATES)}


def learnt_uses(energy: pd.DataFrame) -> dict[str, pd.Series]:
    """The uses that the drivers do not give: HVAC, the `other` electricity, and each further fuel by its name."""
    fuels = {fuel.name: energy[column] for column, fuel in THERMAL_FUELS.items() if column in energy}
    return {"hvac": energy["hvac_kwh"], "other": remainder(energy), **fuels}


def knot_weights(x: pd.DataFrame) -> np.ndarray:
    """How far each hour belongs to cold, mild and hot weather. Each row sums to 1."""
    return np.column_stack([np.interp(x["temperature.mean_8h"], RATIO_KNOTS_C, knot) for knot in np.eye(3)])


@dataclass(frozen=True)
class Predictor:
    models: dict[str, list[Svr | Trees]]
    """By `<use>.<state>.<kind>`: a surrogate, and a bias model where metered. Also `HISTORY`. Each list adds up."""
    ratios: dict[str, list[float]]
    """For `<use>.<state>`, meter over model at each of `RATIO_KNOTS_C`."""
    ranges: dict[str, list[float]]
    """The lowest and highest value of each driver in training."""
    local_residual: dict[str, pd.Series] = field(default_factory=dict)
    """For each metered use, a correction by hour of the study's period."""
    hourly_residual: HourlyResidual = field(default_factory=dict)
    predicts_scenarios: bool = False
    """Format 3 answered scenarios with `predict`. Later ones carry the model's change over to usual operation."""

    def predict(self, hours: pd.DataFrame) -> pd.DataFrame:
        """Hourly energy as the meters would have it, from consecutive hours of operation and conditions."""
        return self.energy(hours, features(hours))

    def modelled(self, hours: pd.DataFrame) -> pd.DataFrame:
        """The same as the calibrated model would have it."""
        return self.energy(hours, features(hours), corrected=False)

    def each_modelled(self, tables: Sequence[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        """The same for many, with the surrogates on all cores."""
        inputs = [features(hours) for hours in tables]
        learnt = side_by_side([partial(self._surrogates, x.reset_index(drop=True)) for x in inputs])
        for hours, x, own in zip(tables, inputs, learnt, strict=True):
            yield self._energy(hours, x, own, corrected=False)

    def energy(self, hours: pd.DataFrame, x: pd.DataFrame, *, corrected: bool = True) -> pd.DataFrame:
        return self._energy(hours, x, self._surrogates(x), corrected=corrected)

    def _surrogates(self, x: pd.DataFrame) -> dict[str, np.ndarray]:
        names = [key.partition(".")[0] for key in self.models if key.endswith(f".on.{SURROGATE}")]
        return {name: self.surrogate(name, x) for name in names}

    def _energy(
        self, hours: pd.DataFrame, x: pd.DataFrame, learnt: dict[str, np.ndarray], *, corrected: bool
    ) -> pd.DataFrame:
        uses = {name: self._mended(name, x, kwh, corrected=corrected) for name, kwh in learnt.items()}
        for name, residual in self.local_residual.items() if corrected else ():
            kwh = uses[name] + residual.reindex(hours.index, fill_value=0)
            uses[name] = kwh if name == "other" else kwh.clip(lower=0)
        lighting, equipment = hours["lighting_kwh"], hours["equipment_kwh"]
        return pd.DataFrame(
            {
                "electricity_kwh": (lighting + equipment + uses["hvac"] + uses["other"]).clip(lower=0),
                "lighting_kwh": lighting,
                "equipment_kwh": equipment,
                "hvac_kwh": uses["hvac"],
                **{column: uses[fuel.name] for column, fuel in THERMAL_FUELS.items() if fuel.name in uses},
                "hvac_in_use": hours["hvac_in_use"],
            }
        )

    def use(self, name: str, x: pd.DataFrame, *, corrected: bool) -> pd.Series:
        """One of the `learnt_uses`: as the model has it, or as the meters would."""
        return self._mended(name, x, self.surrogate(name, x), corrected=corrected)

    def _mended(self, name: str, x: pd.DataFrame, learnt: np.ndarray, *, corrected: bool) -> pd.Series:
        kwh = (learnt + hourly_residual_of(self.hourly_residual, name, x)).clip(0)
        for state, rows in plant_states(x).items():
            key = f"{name}.{state}"
            if corrected and key in self.ratios:
                kwh[rows] *= knot_weights(x[rows]) @ self.ratios[key]
                kwh[rows] += total(self.models[f"{key}.{BIAS_MODEL}"], x[rows].to_numpy())
        # A negative remainder says that the other end uses are too high, which `end_uses.reconciled` puts right.
        return pd.Series(kwh if name == "other" else kwh.clip(min=0), x.index)

    def surrogate(self, name: str, x: pd.DataFrame) -> np.ndarray:
        kwh = np.zeros(len(x))
        for state, rows in plant_states(x).items():
            kwh[rows] = total(self.models[f"{name}.{state}.{SURROGATE}"], x[rows].to_numpy())
        return kwh

    def predict_from_history(self, hours: pd.DataFrame) -> pd.Series | None:
        """Electricity from an SVR that saw the readings alone; None if electricity is not metered."""
        if HISTORY not in self.models:
            return None
        return pd.Series(total(self.models[HISTORY], features(hours).to_numpy()), hours.index).clip(lower=0)

    def save(self, path: Path) -> None:
        """Write `path`.json and `path`.npz."""
        head = {"format": FORMAT, "models": list(self.models), "ratios": self.ratios, "ranges": self.ranges}
        head["predicts_scenarios"] = self.predicts_scenarios
        arrays = dict[str, Any]()
        for kind, tables in (("drift", self.local_residual), ("detail", self.hourly_residual)):
            head[kind] = {name: table.index[0].isoformat() for name, table in tables.items()}
            arrays |= {f"{name}.{kind}": table.to_numpy() for name, table in tables.items()}
        path.with_suffix(".json").write_text(json.dumps(head, indent=1), encoding="utf-8")
        for key, models in self.models.items():
            arrays |= {f"{key}.{each.name}": getattr(model, each.name) for model in models for each in fields(model)}
        np.savez_compressed(path.with_suffix(".npz"), allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        head = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
        if head["format"] == 3:
            head |= {"format": 4, "predicts_scenarios": True}
        if head["format"] != FORMAT:
            raise InputError(f"{path}: format {head['format']} is not one that this release reads. Upgrade hybrid.")
        with np.load(path.with_suffix(".npz"), allow_pickle=False) as arrays:
            models = {
                key: [
                    kind(*(arrays[f"{key}.{each.name}"] for each in fields(kind)))
                    for kind in (Svr, Trees)
                    if f"{key}.{fields(kind)[0].name}" in arrays
                ]
                for key in head["models"]
            }

            def hourly(kind: str, table: Callable[..., Any]) -> dict[str, Any]:
                return {
                    name: table(values := arrays[f"{name}.{kind}"], pd.date_range(start, periods=len(values), freq="h"))
                    for name, start in head[kind].items()
                }

            residuals = hourly("drift", pd.Series), hourly("detail", pd.DataFrame)
        return cls(models, head["ratios"], head["ranges"], *residuals, head["predicts_scenarios"])
