"""90% intervals: of a scenario's change, and of its single hours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hybrid.calibration.operation import typical
from hybrid.calibration.priors import Z_90
from hybrid.calibration.stage import Calibration
from hybrid.calibration.verdict import REST, predicted_meters
from hybrid.core.metrics import paired
from hybrid.scenarios.files import Scenario
from hybrid.study.drivers import rest_of_electricity
from hybrid.study.held_out import HELD_OUT, week_numbers
from hybrid.study.tariffs import Accounts
from hybrid.surrogate.bands import modelled_part
from hybrid.surrogate.stage import Training

ASSUMED_LOAD_ERROR = 0.25
"""The relative standard error taken for a load that has no sub-meter. No meter can test it."""
METERS = {"electricity_kwh": ("hvac_kwh", REST, "electricity_kwh"), "gas_kwh": ("gas_kwh",)}
"""For each fuel, the meters that test the plant's use of it, the best first."""


@dataclass(frozen=True)
class Uncertainty:
    calibration: Calibration
    training: Training
    accounts: Accounts

    def relative_errors(self, scenario: Scenario, *, simulated: bool, hourly: bool = False) -> dict[str, float]:
        """By fuel, the standard error of a change that the model works out, as a share of that change."""
        estimates = (self.calibration.parameters.get(name) for name in scenario.retrofit)
        # What a factor saves goes with the value that it multiplies.
        retrofit = [np.log(each.high / each.low) / (2 * Z_90) for each in estimates if each and each.unit == "factor"]
        learnt = {"electricity_kwh": self.training.response_error, "gas_kwh": self.training.gas_response_error}
        learnt |= self.training.hourly_response_errors if hourly else {}
        return {
            fuel: float(
                np.linalg.norm(
                    [
                        self._model_errors[fuel],
                        self.calibration.uncertainty.get(fuel, 0),
                        max(retrofit, default=0),
                        0 if simulated else learnt[fuel],
                    ]
                )
            )
            for fuel in METERS
        }

    def half_widths(self, change: pd.DataFrame, totals: dict[str, float], errors: dict[str, float]) -> dict[str, float]:
        """Of the change in each figure. The days' errors are added as if they all went one way: a single streak."""
        doubtful = {
            "electricity_kwh": (change[list(self._load_errors)] * self._load_errors.loc[change.index]).assign(
                rest=errors["electricity_kwh"] * rest_of_electricity(change)
            ),
            "gas_kwh": errors["gas_kwh"] * change[["gas_kwh"]],
        }
        day, widths = np.arange(len(change)) // 24, {}
        for name, rates in self.accounts.rates.items():
            parts = pd.concat(
                [table.mul(rates[fuel][change.index], axis=0) for fuel, table in doubtful.items()], axis=1
            )
            widths[name] = Z_90 * float(np.linalg.norm(parts.groupby(day).sum().abs().sum()))
        share = widths["electricity_kwh"] / (change["electricity_kwh"].abs().sum() or 1)
        widths["peak_kw"] = share * abs(totals["peak_kw"])
        if "cost" in widths:
            demand = totals["cost"] - (change[list(METERS)] * self.accounts.rates["cost"].loc[change.index]).sum(
                axis=None
            )
            widths["cost"] += share * abs(demand)
        return widths

    def hourly(self, energy: pd.DataFrame, effects: list[pd.DataFrame], errors: dict[str, float]) -> pd.DataFrame:
        """`electricity_low` and `electricity_high`, and likewise for gas, where that fuel has hourly readings.

        `effects` add up to the change from usual. They may cancel where their errors do not.
        """
        bounds = dict[str, pd.Series]()
        for target, band in self.training.bands.items():
            fuel = f"{target}_kwh"
            change = np.linalg.norm([modelled_part(each, target)[energy.index] for each in effects], axis=0)
            usual = band.half_width(energy, target, self.calibration.readings[fuel].notna())
            half = np.hypot(usual, Z_90 * errors[fuel] * change)
            bounds |= {f"{target}_low": (energy[fuel] - half).clip(lower=0), f"{target}_high": energy[fuel] + half}
        return pd.DataFrame(bounds, energy.index)

    @cached_property
    def _load_errors(self) -> pd.DataFrame:
        """Hour by hour. A reading is exact, and typical days are as far out as they are on the weeks that were read."""
        readings, days = self.calibration.readings, self.calibration.conditions
        errors = pd.DataFrame(ASSUMED_LOAD_ERROR, days.index, ["lighting_kwh", "equipment_kwh"])
        for name, kwh in readings.filter(list(errors)).items():
            errors[name] = kwh.isna() * _relative_error(_by_week(kwh, typical(kwh, days)))
        return errors

    @cached_property
    def _model_errors(self) -> dict[str, float]:
        """The calibrated model's relative error on the sums of held-out weeks, or else on bills.

        A fuel that nothing meters is wholly uncertain.
        """
        calibration = self.calibration
        meters = predicted_meters(calibration.readings[calibration.folds == HELD_OUT], calibration.after)
        sums = calibration.billed | {name: _by_week(*hours) for name, hours in meters.items()}
        errors = dict.fromkeys(METERS, 1.0)
        for fuel, names in METERS.items():
            for table in [sums[name] for name in names if name in sums and sums[name]["measured"].sum() > 0][:1]:
                errors[fuel] = _relative_error(table)
        return errors


def _by_week(measured: pd.Series, simulated: pd.Series) -> pd.DataFrame:
    return paired(measured, simulated).groupby(week_numbers(simulated.index)).sum()


def _relative_error(sums: pd.DataFrame) -> float:
    return float(np.linalg.norm(sums["measured"] - sums["simulated"]) / (np.linalg.norm(sums["measured"]) or 1))
