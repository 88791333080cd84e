"""Predictions for scenarios and drivers files, against usual operation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hybrid.augmentation.stage import factors_for
from hybrid.calibration.stage import Calibration
from hybrid.calibration.verdict import REST, predicted_meters
from hybrid.drivers import DRIVERS, replaced, rest_of_electricity, scaled
from hybrid.events import Note
from hybrid.held_out import HELD_OUT, week_numbers
from hybrid.inputs.meters.layout import ENERGY
from hybrid.metrics import paired
from hybrid.scenarios.files import Scenario
from hybrid.surrogate.stage import Training

Z_90 = 1.645
RANGE_MARGIN = 0.15
"""Drivers further than this share outside their trained range are reported."""


@dataclass(frozen=True)
class Answer:
    """One scenario. `hourly` covers the whole period; all else covers the hours in which it applies."""

    scenario: Scenario
    hourly: pd.DataFrame
    applies: pd.Series
    totals: dict[str, float]
    usual: dict[str, float]
    interval: tuple[float, float]
    """An approximate 90% interval for the change in electricity, in kWh."""
    history_only: pd.Series | None
    history_only_change_kwh: float | None
    extrapolated_share: float
    """Of its hours, those in months without readings."""
    notes: list[Note]

    @property
    def change(self) -> dict[str, float]:
        return {name: total - self.usual[name] for name, total in self.totals.items()}


@dataclass(frozen=True)
class Forecaster:
    calibration: Calibration
    typical_days: pd.DataFrame
    training: Training

    @cached_property
    def usual(self) -> pd.DataFrame:
        return self.predict(self.calibration.operation)

    def answer(self, scenario: Scenario) -> Answer:
        calibration, usual = self.calibration, self.calibration.operation
        applies = scenario.applies(calibration.conditions["date"])
        factors = scenario.scale.model_dump(exclude_none=True)
        factors |= factors_for(scenario.level.model_dump(exclude_none=True), self.typical_days)
        operation = replaced(
            usual, scaled(usual, factors, calibration.wiring.installed_kw)[applies].drop(columns="occupancy")
        )
        hourly = self.predict(operation)

        change = (hourly - self.usual)[applies]
        rest = rest_of_electricity(change)
        size = rest.resample("D").sum().abs().sum()
        half_width = Z_90 * np.hypot(self.training.response_error, self._model_error) * size
        total = change["electricity_kwh"].sum()
        alone, usual_alone = self._from_history(operation), self._usual_from_history
        return Answer(
            scenario=scenario,
            hourly=hourly,
            applies=applies,
            totals=hourly.loc[applies, list(ENERGY)].sum().to_dict(),
            usual=self.usual.loc[applies, list(ENERGY)].sum().to_dict(),
            interval=(float(total - half_width), float(total + half_width)),
            history_only=None if alone is None else alone[applies],
            history_only_change_kwh=None if alone is None else float((alone - usual_alone)[applies].sum()),
            extrapolated_share=float(1 - self._in_metered_month[applies].mean()),
            notes=self._unlike_training(operation[applies]),
        )

    def for_drivers(self, drivers: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
        """Energy in the drivers' hours. Operation before them, and in their gaps, is as usual."""
        notes = self._unlike_training(drivers)
        if gaps := drivers.isna().any(axis=1).sum():
            notes.append(Note("drivers_filled", f"{gaps} hours lack a driver, and take it from usual operation."))
        return self.predict(replaced(self.calibration.operation, drivers)).loc[drivers.index], notes

    def _unlike_training(self, drivers: pd.DataFrame) -> list[Note]:
        notes = []
        for name in DRIVERS.values():
            low, high = self.training.predictor.ranges[name]
            margin = RANGE_MARGIN * (high - low)
            if unlike := ((drivers[name] < low - margin) | (drivers[name] > high + margin)).sum():
                text = f"{name} is far outside its trained range, {low:.3g} to {high:.3g}, in {unlike} hours."
                notes.append(Note("drivers_out_of_range", text))
        return notes

    def predict(self, operation: pd.DataFrame) -> pd.DataFrame:
        return self.training.predictor.predict(operation.join(self.calibration.conditions))

    def _from_history(self, operation: pd.DataFrame) -> pd.Series | None:
        return self.training.predictor.predict_from_history(operation.join(self.calibration.conditions))

    @cached_property
    def _in_metered_month(self) -> pd.Series:
        read = self.calibration.readings.join(self.calibration.spread_bills).notna().any(axis=1)
        return read.resample("MS").transform("any")

    @cached_property
    def _usual_from_history(self) -> pd.Series | None:
        return self._from_history(self.calibration.operation)

    @cached_property
    def _model_error(self) -> float:
        """The calibrated model's relative error on the sums of held-out weeks, for the electric meter
        nearest to HVAC. A change that the model works out is taken to be as uncertain; with no such
        meter, wholly uncertain."""
        calibration = self.calibration
        meters = predicted_meters(calibration.readings[calibration.folds == HELD_OUT], calibration.after)
        for measured, simulated in (meters[name] for name in ("hvac_kwh", REST, "electricity_kwh") if name in meters):
            if measured.sum() > 0:
                weeks = paired(measured, simulated).groupby(week_numbers(simulated.index)).sum()
                return float(np.linalg.norm(weeks["measured"] - weeks["simulated"]) / np.linalg.norm(weeks["measured"]))
        return 1.0
