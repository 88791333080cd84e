"""All that a command found, and its summary as plain data."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from hybrid import __version__
from hybrid.augmentation.stage import Augmentation
from hybrid.calibration.model_fit import ModelFit
from hybrid.calibration.stage import Calibration
from hybrid.core.notes import Note
from hybrid.portfolio.peers.analysis import Peers
from hybrid.portfolio.profiles.patterns import Patterns
from hybrid.scenarios.answers import Answer
from hybrid.scenarios.panel import Panel
from hybrid.study.settings import Study
from hybrid.surrogate.stage import Training

FORMAT = 1
MOST_SHOWN = 12
"""Scenarios that the report shows in detail."""


@dataclass(frozen=True)
class Comparison:
    """A model against a study's meters."""

    study: Study
    calibration: ModelFit
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def notes(self) -> list[Note]:
        simulated = Note("simulated_readings", "The meter readings are simulated. They are not of a real building.")
        return [*([simulated] if self.study.readings_simulated else []), *self.calibration.notes]

    def summary(self) -> dict[str, Any]:
        """The content of summary.json."""
        return {
            "format": FORMAT,
            "name": self.study.name,
            "hybrid": __version__,
            "energyplus": self.calibration.energyplus,
            "readings_simulated": self.study.readings_simulated,
            "period": _span(self.calibration.readings.index),
            "floor_area_m2": self.calibration.floor_area_m2,
            "files": self.calibration.files,
            "calibration": _comparison(self.calibration),
            "notes": [asdict(note) for note in self.notes],
            "seconds": self.seconds,
        }


@dataclass(frozen=True)
class Outcome(Comparison):
    """Stages that have not run for the study's present inputs are None or empty."""

    calibration: Calibration
    earlier_release: str | None = None
    augmentation: Augmentation | None = None
    training: Training | None = None
    usual: pd.DataFrame | None = None
    scenarios: dict[str, Answer] = field(default_factory=dict)
    scenario_files: dict[str, str] = field(default_factory=dict)
    """By name, the stem of each scenario's file."""
    panel: Panel | None = None
    patterns: Patterns | None = None
    peers: Peers | None = None
    """What `profiles` and `peers` say of the study. They are worked out only for the report."""

    @property
    def report(self) -> Path:
        return self.study.folder / "results" / "report.html"

    @property
    def notes(self) -> list[Note]:
        text = f"The calibration was made by hybrid {self.earlier_release}. Run with --fresh to make it anew."
        return [
            *super().notes,
            *([Note("earlier_release", text)] if self.earlier_release else []),
            *(self.augmentation.notes if self.augmentation else []),
            *self._unpriced(),
            *(note.about(name) for name, each in self.scenarios.items() for note in each.notes),
        ]

    def _unpriced(self) -> Iterator[Note]:
        tables = [self.calibration.after, *(answer.hourly for answer in self.scenarios.values())]
        settings = self.study.settings
        for rates, figure, table in ((settings.tariff, "Cost", "tariff"), (settings.carbon, "CO₂e", "carbon")):
            for fuel in dict.fromkeys(fuel for energy in tables for fuel in rates.lacking(energy)) if rates else ():
                text = f"{figure} leaves out {fuel.label.lower()}, as [{table}] has no figure for {fuel.name}."
                yield Note("fuel_without_rate", text)

    def summary(self) -> dict[str, Any]:
        summary = super().summary()
        summary["calibration"] |= _calibration(self.calibration)
        if self.augmentation:
            summary["augmentation"] = {
                "usual_levels": self.augmentation.typical_days.max().to_dict(),
                "predicted": self.augmentation.quick,
                "runs": self.augmentation.runs.to_dict("records"),
            }
        if self.training:
            summary["training"] = {
                "left_out": self.training.left_out,
                "searches": {key: asdict(search) for key, search in self.training.searches.items() if search.costs},
                "validation": {
                    rows: {target: asdict(errors) for target, errors in targets.items()}
                    for rows, targets in self.training.validation.items()
                },
            }
            summary["scenarios"] = {
                name: _scenario(answer) | {"file": self.scenario_files[name]} for name, answer in self.scenarios.items()
            }
        return summary


def _span(hours: pd.DatetimeIndex) -> dict[str, str]:
    return {"start": hours[0].isoformat(), "end": hours[-1].isoformat()}


def _comparison(check: ModelFit) -> dict[str, Any]:
    return {
        "passes": check.passes,
        "months": check.months,
        "unchecked": check.unchecked,
        "too_short": list(check.too_short),
        "simulations": check.simulations,
        "meters": {name: asdict(meter) for name, meter in check.meters.items()},
        "findings": [asdict(finding) for finding in check.findings],
        "end_uses": check.end_uses,
        "health": {phase: asdict(health) for phase, health in check.health.items()},
        "bills": check.bills["use"].value_counts().to_dict(),
        "hours_with_readings": check.readings.count().to_dict(),
    }


def _calibration(calibration: Calibration) -> dict[str, Any]:
    # Installed power follows from the model, the study or a parameter, and has no interval of its own.
    installed = {
        f"installed_{load}_kw": {"value": kw, "low": kw, "high": kw}
        for load, kw in calibration.wiring.installed_kw.items()
    }
    return {
        "parameters": installed | {name: asdict(estimate) for name, estimate in calibration.parameters.items()},
        "edits": [asdict(edit) for edit in calibration.edits],
        "curves": [asdict(curve) for curve in calibration.curves],
        "stretches": [
            asdict(each) | {"first": str(each.first), "last": str(each.last)} for each in calibration.stretches
        ],
        "restarted": calibration.restarted,
        "ventilation": calibration.wiring.ventilation,
        "switching": calibration.wiring.switching,
        "drivers": {name: asdict(source) for name, source in calibration.sources.items()},
    }


def _scenario(answer: Answer) -> dict[str, Any]:
    return _span(answer.hourly.index[answer.applies]) | {
        "totals": answer.totals,
        "usual": answer.usual,
        "change": answer.change,
        "interval": {name: {"low": low, "high": high} for name, (low, high) in answer.interval.items()},
        "path": answer.path,
        "verified_change": answer.verified,
        "monthly": {f"{month:%Y-%m}": row for month, row in answer.monthly.to_dict("index").items()},
        "history_only_change_kwh": answer.history_only_change_kwh,
        "extrapolated_share": answer.extrapolated_share,
    }
