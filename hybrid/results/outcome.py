"""All that a command found, and its summary as plain data."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from hybrid import __version__
from hybrid.augmentation.stage import Augmentation
from hybrid.calibration.stage import Calibration
from hybrid.events import Note
from hybrid.scenarios.answers import Answer
from hybrid.study import Study
from hybrid.surrogate.stage import Training

FORMAT = 1


@dataclass(frozen=True)
class Outcome:
    """Stages that have not run for the study's present inputs are None or empty."""

    study: Study
    calibration: Calibration
    augmentation: Augmentation | None = None
    training: Training | None = None
    usual: pd.DataFrame | None = None
    scenarios: dict[str, Answer] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def report(self) -> Path:
        return self.study.folder / "results" / "report.html"

    @property
    def notes(self) -> list[Note]:
        simulated = Note("simulated_readings", "The meter readings are simulated. They are not of a real building.")
        return [
            *([simulated] if self.study.readings_simulated else []),
            *self.calibration.notes,
            *(self.augmentation.notes if self.augmentation else []),
            *(note.about(name) for name, each in self.scenarios.items() for note in each.notes),
        ]

    def summary(self) -> dict[str, Any]:
        """The content of summary.json."""
        hours = self.calibration.readings.index
        summary = {
            "format": FORMAT,
            "name": self.study.name,
            "hybrid": __version__,
            "energyplus": self.calibration.energyplus,
            "readings_simulated": self.study.readings_simulated,
            "period": _span(hours),
            "calibration": _calibration(self.calibration),
        }
        if self.augmentation:
            summary["augmentation"] = {
                "usual_levels": self.augmentation.typical_days.max().to_dict(),
                "runs": self.augmentation.runs.to_dict("records"),
            }
        if self.training:
            summary["training"] = {
                "left_out": self.training.left_out,
                "validation": {
                    rows: {target: asdict(errors) for target, errors in targets.items()}
                    for rows, targets in self.training.validation.items()
                },
            }
            summary["scenarios"] = {name: _scenario(answer) for name, answer in self.scenarios.items()}
        return summary | {"notes": [asdict(note) for note in self.notes], "seconds": self.seconds}


def _span(hours: pd.DatetimeIndex) -> dict[str, str]:
    return {"start": hours[0].isoformat(), "end": hours[-1].isoformat()}


def _calibration(calibration: Calibration) -> dict[str, Any]:
    return {
        "passes": calibration.passes,
        "simulations": calibration.simulations,
        "meters": {name: asdict(meter) for name, meter in calibration.meters.items()},
        # No interval is worked out for installed power.
        "parameters": {
            f"installed_{load}_kw": {"value": kw, "low": kw, "high": kw}
            for load, kw in calibration.wiring.installed_kw.items()
        },
        "ventilation": calibration.wiring.ventilation,
        "drivers": {name: asdict(source) for name, source in calibration.sources.items()},
        "bills": calibration.bills["use"].value_counts().to_dict(),
        "hours_with_readings": calibration.readings.count().to_dict(),
    }


def _scenario(answer: Answer) -> dict[str, Any]:
    low, high = answer.interval
    return _span(answer.hourly.index[answer.applies]) | {
        "totals": answer.totals,
        "usual": answer.usual,
        "change": answer.change,
        "interval": {"electricity_kwh": {"low": low, "high": high}},
        "history_only_change_kwh": answer.history_only_change_kwh,
        "extrapolated_share": answer.extrapolated_share,
    }
