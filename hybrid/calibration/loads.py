"""Lighting and equipment: their installed power, and the use of those that have no sub-meter."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from hybrid.building.outputs import SPLIT
from hybrid.building.survey import Survey
from hybrid.calibration.load_shapes import Stretch, load_shape
from hybrid.core.columns import SUB_METERS
from hybrid.core.errors import InputError
from hybrid.core.notes import Note
from hybrid.study.settings import CalibrationInputs

LOADS = ("lighting", "equipment")
LEAST_HOURS = 14 * 24


def remainder(readings: pd.DataFrame) -> tuple[pd.Series, list[str]]:
    """The main meter less its sub-meters, and the model's end uses that make that up."""
    parts = [name for name in SUB_METERS if name in readings]
    metered = {use for name in parts for use in SPLIT[name]}
    uses = [use for use in SPLIT["electricity_kwh"] if use not in metered]
    return readings["electricity_kwh"] - readings[parts].sum(axis=1, skipna=False), uses


@dataclass(frozen=True)
class Loaded:
    """Usual operation with its loads settled."""

    operation: pd.DataFrame
    installed_kw: dict[str, float]
    stretches: list[Stretch] = field(default_factory=list)


@dataclass(frozen=True)
class Loads:
    fitting: pd.DataFrame
    """The readings, without the held-out weeks."""
    operation: pd.DataFrame
    """With the model's own loads where there is no sub-meter."""
    days: pd.DataFrame
    survey: Survey
    settings: CalibrationInputs

    def __post_init__(self) -> None:
        for load in LOADS:
            if not self.survey.installed(load) and (self._stated(load) or self.operation[f"{load}_kwh"].any()):
                raise InputError(
                    f"{self.settings.model}: the model has no installed {load} power to calibrate. Give it some."
                )

    @cached_property
    def unmetered(self) -> list[str]:
        return [load for load in LOADS if f"{load}_kwh" not in self.fitting and self.survey.installed(load)]

    @cached_property
    def recovered(self) -> list[str]:
        """The loads whose hours come from the main meter. Others that are unmetered keep the model's shape."""
        enough = "electricity_kwh" in self.fitting and remainder(self.fitting)[0].count() >= LEAST_HOURS
        return self.unmetered if enough else []

    @property
    def partly_used(self) -> bool:
        """Whether the area in use is ever between none and all, which only a log can show."""
        return bool(self.operation["hvac_in_use"].between(0, 1, "neither").any())

    def settle(self, tuning: Mapping[str, float], uses: pd.DataFrame) -> Loaded:
        """`uses` is the model's split of energy: what the main meter has beyond it is the recovered loads."""
        operation, stretches = self.operation.copy(), list[Stretch]()
        installed_kw = {load: self._stated(load) or self.survey.installed(load) for load in LOADS}
        if self.recovered:
            measured, names = remainder(self.fitting)
            rest = uses[[name for name in names if name.removesuffix("_kwh") not in self.recovered]].sum(axis=1)
            total, stretches = load_shape(measured - rest, self.days)
            operation = operation.assign(**self._split(total, installed_kw["lighting"]))
        else:
            for load in self.unmetered:
                factor = tuning.get(f"{load}_power", 1)
                share = operation[f"{load}_kwh"] / self.survey.installed(load)
                if self._stated(load):
                    share = (share * factor).clip(upper=1)
                else:
                    installed_kw[load] *= factor
                operation[f"{load}_kwh"] = share * installed_kw[load]
        peaks = {load: max(kw, float(operation[f"{load}_kwh"].max())) for load, kw in installed_kw.items()}
        return Loaded(operation, peaks, stretches)

    def notes(self, loaded: Loaded) -> list[Note]:
        notes = []
        for load in LOADS:
            kw, now = self._stated(load) or self.survey.installed(load), loaded.installed_kw[load]
            if now > kw * 1.001 and (self.recovered or load not in self.unmetered):
                text = f"Installed {load} power rose from {kw:.1f} to {now:.1f} kW, its peak use."
                notes.append(Note("installed_power_raised", text))
        if self.unmetered:
            if len(self.recovered) == 2:
                basis = "Their sum was recovered from the main meter, but its split between them is the model's"
            elif self.recovered:
                basis = "It is what the main meter has beyond the other uses"
            else:
                basis = "The hours of use are the model's, and only their level was tuned"
            text = f"There is no sub-meter for {' or '.join(self.unmetered)}. {basis}; savings rest on that."
            notes.append(Note("loads_assumed", text))
        return notes

    def _stated(self, load: str) -> float | None:
        return getattr(self.settings.installed, f"{load}_kw")

    def _split(self, total: pd.Series, lighting_kw: float) -> dict[str, pd.Series]:
        """Lighting has the model's share of each day's base load and, while people are there, of the rise above it."""
        if len(self.recovered) == 1:
            return {f"{self.recovered[0]}_kwh": total}
        own = self.operation[["lighting_kwh", "equipment_kwh"]]
        own = own * [
            (self._stated(load) or self.survey.installed(load)) / self.survey.installed(load) for load in LOADS
        ]
        of_base, of_rise = (kw.iloc[0] / (kw.sum() or 1) for kw in (own.min(), own.max() - own.min()))
        base = total.groupby(self.days["date"]).transform("min")
        lighting = of_base * base + of_rise * (total - base) * (self.operation["occupancy"] > 0.02)
        lighting = lighting.clip(upper=lighting_kw)
        return {"lighting_kwh": lighting, "equipment_kwh": total - lighting}
