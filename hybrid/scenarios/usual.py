"""Usual operation as the meters have it, and the hourly energy of any change to it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from hybrid.augmentation.dataset import is_withheld
from hybrid.calibration.stage import Calibration
from hybrid.core.columns import ENERGY, GENERATION, IMPORT, IN_USE, fuels_in, with_grid
from hybrid.core.threads import MOST_THREADS
from hybrid.scenarios.correction import carry_over
from hybrid.scenarios.demand import Demand, usual_draws
from hybrid.study.end_uses import LOAD_COLUMNS, reconciled, remainder
from hybrid.surrogate.predictor import Predictor


@dataclass(frozen=True)
class Case:
    """A scenario's hourly energy and its baseline's, over the whole period and with the same columns."""

    hourly: pd.DataFrame
    baseline: pd.DataFrame


@dataclass(frozen=True)
class UsualOperation:
    calibration: Calibration
    predictor: Predictor

    @cached_property
    def energy(self) -> pd.DataFrame:
        (own_use,) = self._reconciled(self._everywhere, self._predicted)
        return with_grid(own_use, self.calibration.generation)

    @cached_property
    def readings(self) -> pd.DataFrame:
        """Those that the predictor was fitted to."""
        readings = self.calibration.readings
        withheld = is_withheld(readings.index, self.calibration.held_out_from)
        return readings.mask(pd.Series(withheld, readings.index), axis=0)

    @cached_property
    def demand(self) -> Demand:
        readings, predicted = self.readings, self.energy["electricity_kwh"]
        metered = readings.get("electricity_kwh", predicted * np.nan)
        if IMPORT in readings:
            metered = metered.mask(readings[IMPORT] > 0, readings[IMPORT] + self.energy.get(GENERATION, 0))
        unaided = replace(self.predictor, local_residual={}).predict(self._hours)["electricity_kwh"]
        known_loads = [name for name in LOAD_COLUMNS if name in readings]
        return Demand(self.energy, usual_draws(metered, predicted, unaided), known_loads)

    def as_modelled(self, drivers: pd.DataFrame) -> pd.DataFrame:
        """Drivers that state the building's loads, as the loads of the model that then come out as stated."""
        modelled, metered = (table.loc[drivers.index] for table in (self.calibration.operation, self.energy))
        names = drivers.columns.intersection(LOAD_COLUMNS)
        loads = (modelled[names] * (drivers[names] / metered[names])).where(metered[names] > 0, drivers[names])
        return drivers.assign(**loads)

    def predicted(
        self, operation: pd.DataFrame, applies: pd.Series | None = None, conditions: pd.DataFrame | None = None
    ) -> Case:
        """With the model's change as the surrogates have it."""
        hours = operation.join(self.calibration.conditions if conditions is None else conditions)
        return self._carried_over(hours, self.predictor.modelled(hours), applies)

    def each_predicted(self, operations: Iterable[pd.DataFrame]) -> Iterator[Case]:
        """The same for many, with the surrogates on all cores."""
        waiting = (operation.join(self.calibration.conditions) for operation in operations)
        while tables := list(islice(waiting, 2 * MOST_THREADS)):  # A few at a time bound the memory.
            for hours, modelled in zip(tables, self.predictor.each_modelled(tables), strict=True):
                yield self._carried_over(hours, modelled)

    def changed(
        self, scenario: pd.DataFrame, baseline: pd.DataFrame, operation: pd.DataFrame, applies: pd.Series
    ) -> Case:
        """With the change from the model's `baseline` to its `scenario`, in the hours in which that applies."""
        names = [name for name in (*ENERGY, GENERATION) if name in self.energy or name in scenario]
        usual, before, after = (
            each.reindex(columns=names, fill_value=0.0) for each in (self.energy, baseline, scenario)
        )
        hourly = usual.copy()
        hourly.loc[applies] = carry_over(usual[applies], before[applies], after[applies])
        in_use = self.energy[IN_USE]
        tables = hourly.assign(**{IN_USE: operation[IN_USE].where(applies, in_use)}), usual.assign(**{IN_USE: in_use})
        if self.predictor.predicts_scenarios:
            tables = self._reconciled(applies, *tables)
        return Case(
            *(with_grid(each.drop(columns=GENERATION, errors="ignore"), each.get(GENERATION)) for each in tables)
        )

    def _carried_over(self, hours: pd.DataFrame, modelled: pd.DataFrame, applies: pd.Series | None = None) -> Case:
        applies = self._everywhere if applies is None else applies
        case = self.changed(modelled, self._modelled, hours, applies)
        return (self.predictor.predicts_scenarios and self._as_first_answered(hours, applies, case)) or case

    def _as_first_answered(self, hours: pd.DataFrame, applies: pd.Series, right: Case) -> Case | None:
        """A predictor of format 3 gives the answers that it always gave, unless one goes against the physics."""
        hourly, baseline = self._reconciled(applies, self.predictor.predict(hours), self._predicted)
        uses = ["hvac_kwh", *fuels_in(hourly)]
        then, now = (
            np.sign(pd.concat([after[applies].sum(), (after - before)[applies].sum()])[uses].round(9))
            for after, before in ((hourly, baseline), (right.hourly, right.baseline))
        )
        generation = self.calibration.generation
        return Case(with_grid(hourly, generation), with_grid(baseline, generation)) if then.equals(now) else None

    def _reconciled(self, applies: pd.Series, *tables: pd.DataFrame) -> tuple[pd.DataFrame, ...]:
        """Tables of a predictor of format 3 stay as they were, unless a month would show a negative remainder."""
        spans = (self._everywhere, applies)
        if self.predictor.predicts_scenarios and all(
            (remainder(table)[span].resample("MS").sum() > -1e-9).all() for table in tables for span in spans
        ):
            return tables
        return tuple(reconciled(table, self.calibration.readings.columns) for table in tables)

    @cached_property
    def _everywhere(self) -> pd.Series:
        return pd.Series(True, self.calibration.operation.index)

    @cached_property
    def _hours(self) -> pd.DataFrame:
        return self.calibration.operation.join(self.calibration.conditions)

    @cached_property
    def _predicted(self) -> pd.DataFrame:
        return self.predictor.predict(self._hours)

    @cached_property
    def _modelled(self) -> pd.DataFrame:
        return self.predictor.modelled(self._hours)
