"""90% intervals: of a scenario's change, and of its single hours."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hybrid.calibration.operation import typical
from hybrid.calibration.priors import Z_90
from hybrid.calibration.stage import Calibration
from hybrid.calibration.verdict import REST, predicted_meters
from hybrid.core.columns import ENERGY, EXPORT, GENERATION, GRID, IMPORT, fuels_in, with_grid
from hybrid.core.fuels import FUELS, THERMAL_FUELS
from hybrid.core.metrics import paired
from hybrid.scenarios.files import Scenario
from hybrid.study.drivers import rest_of_electricity
from hybrid.study.end_uses import LOAD_COLUMNS
from hybrid.study.held_out import HELD_OUT, week_numbers
from hybrid.study.tariffs import Accounts, totals
from hybrid.surrogate.bands import modelled_part
from hybrid.surrogate.stage import Training

ASSUMED_LOAD_ERROR = 0.25
"""The relative standard error taken for a load that has no sub-meter. No meter can test it."""
ASSUMED_GENERATION_ERROR = 0.1
"""The same for a change in the electricity that the site generates."""
ELECTRICITY_METERS = ("hvac_kwh", REST, "electricity_kwh", IMPORT)
"""The meters that test the plant's use of electricity, the best first."""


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
        learnt = self.training.hourly_surrogate_errors if hourly else self.training.daily_surrogate_errors
        return {
            fuel: math.hypot(
                self._model_errors[fuel],
                self.calibration.uncertainty.get(fuel, 0),
                max(retrofit, default=0),
                0 if simulated else learnt.get(fuel, 0),
            )
            for fuel in FUELS
        }

    def of_changes(
        self,
        energy: pd.DataFrame,
        baseline: pd.DataFrame,
        changes: dict[str, float],
        usual: dict[str, float],
        errors: dict[str, float],
    ) -> dict[str, tuple[float, float]]:
        """The interval of each figure's change, given those `changes` and the `usual` totals.

        None reaches below what the figure would be if the building used nothing.
        """
        idle = energy.assign(**dict.fromkeys(energy.columns.intersection(ENERGY), 0.0))
        least = totals(self.accounts.by_month(with_grid(idle, energy.get(GENERATION))))
        intervals = {}
        for name, width in self._half_widths(energy, baseline, changes, errors).items():
            # Export rises as use falls. A negative price, likewise, can take a cost below that of no use.
            floor = min((0 if name == EXPORT else least[name]) - usual[name], changes[name])
            intervals[name] = max(changes[name] - width, floor), changes[name] + width
        return intervals

    def hourly(
        self, energy: pd.DataFrame, effects: list[pd.DataFrame], errors: dict[str, float], fitted: pd.DataFrame
    ) -> pd.DataFrame:
        """`electricity_low` and `electricity_high`, and likewise for each other fuel that has hourly readings.

        `effects` add up to the change from usual. They may cancel where their errors do not. `fitted` has the readings
        that the predictor was fitted to.
        """
        bounds = dict[str, pd.Series]()
        for target, band in self.training.bands.items():
            fuel = f"{target}_kwh"
            change = np.linalg.norm([modelled_part(each, target)[energy.index] for each in effects], axis=0)
            usual = band.half_width(energy, target, fitted[fuel].notna())
            half = np.hypot(usual, Z_90 * errors[fuel] * change)
            bounds |= {f"{target}_low": (energy[fuel] - half).clip(lower=0), f"{target}_high": energy[fuel] + half}
        return pd.DataFrame(bounds, energy.index)

    def _half_widths(
        self, energy: pd.DataFrame, baseline: pd.DataFrame, changes: dict[str, float], errors: dict[str, float]
    ) -> dict[str, float]:
        """The days' errors are added as if they all went one way: a single streak."""
        change = energy - baseline
        doubtful = {fuel: errors[fuel] * change[[fuel]] for fuel in fuels_in(change)}
        doubtful["electricity_kwh"] = (change[LOAD_COLUMNS] * self._load_errors.loc[change.index]).assign(
            rest=errors["electricity_kwh"] * rest_of_electricity(change)
        )
        if GENERATION in change:
            doubtful[GENERATION] = ASSUMED_GENERATION_ERROR * change[[GENERATION]]
        imported, day, widths = _imported_share(energy, baseline), np.arange(len(change)) // 24, {}
        rates = {name: table.loc[change.index] for name, table in self.accounts.rates_of(change.columns).items()}
        for name, table in rates.items():
            marginal = _marginal_rates(table, imported)
            parts = pd.concat([kwh.mul(marginal[column], axis=0) for column, kwh in doubtful.items()], axis=1)
            widths[name] = Z_90 * float(np.linalg.norm(parts.groupby(day).sum().abs().sum()))
        bought = IMPORT if IMPORT in widths else "electricity_kwh"
        share = widths[bought] / (change[bought].abs().sum() or 1)
        widths["peak_kw"] = share * abs(changes["peak_kw"])
        if "cost" in widths:
            for_energy = (change * rates["cost"]).sum().sum()
            widths["cost"] += share * abs(changes["cost"] - for_energy)
        return widths

    @cached_property
    def _load_errors(self) -> pd.DataFrame:
        """Hour by hour. A reading is exact, and typical days are as far out as they are on the weeks that were read."""
        readings, days = self.calibration.readings, self.calibration.conditions
        errors = pd.DataFrame(ASSUMED_LOAD_ERROR, days.index, LOAD_COLUMNS)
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
        errors = dict.fromkeys(FUELS, 1.0)
        for fuel in FUELS:
            names = (fuel,) if fuel in THERMAL_FUELS else ELECTRICITY_METERS
            for table in [sums[name] for name in names if name in sums and sums[name]["measured"].sum() > 0][:1]:
                errors[fuel] = _relative_error(table)
        return errors


def _imported_share(energy: pd.DataFrame, baseline: pd.DataFrame) -> pd.Series:
    """Of each hour's change in use or generation, the share that moves import. The rest moves export."""
    if IMPORT not in energy:
        return pd.Series(1.0, energy.index)
    bought, sold = ((energy[name] - baseline[name]).abs() for name in (IMPORT, EXPORT))
    return (bought / (bought + sold)).fillna((energy[EXPORT] == 0).astype(float))


def _marginal_rates(rates: pd.DataFrame, imported: pd.Series) -> pd.DataFrame:
    """What one more kWh of each fuel, or of generation, adds to a figure, through import and export too."""
    rates = rates.reindex(columns=[*FUELS, *GRID], fill_value=0.0)
    grid = imported * rates[IMPORT] - (1 - imported) * rates[EXPORT]
    return rates.assign(electricity_kwh=rates["electricity_kwh"] + grid, generation_kwh=rates[GENERATION] - grid)


def _by_week(measured: pd.Series, simulated: pd.Series) -> pd.DataFrame:
    return paired(measured, simulated).groupby(week_numbers(simulated.index)).sum()


def _relative_error(sums: pd.DataFrame) -> float:
    return float(np.linalg.norm(sums["measured"] - sums["simulated"]) / (np.linalg.norm(sums["measured"]) or 1))
