"""The augmentation stage: every combination of the drivers' levels, simulated."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, Self

import pandas as pd

from hybrid.augmentation.dataset import CALIBRATED_RUN, WARMED, is_withheld, merge
from hybrid.augmentation.quick import quick_levels
from hybrid.augmentation.typical_day import typical_working_day
from hybrid.building.driven import DrivenModel
from hybrid.building.sizes import freeze, moved
from hybrid.calibration.stage import Calibration
from hybrid.core.errors import SimulationError
from hybrid.core.notes import Note
from hybrid.inputs.weather.epw import Weather
from hybrid.inputs.weather.warming import warmed
from hybrid.simulation.batch import Batch
from hybrid.simulation.run import Job
from hybrid.study.drivers import DRIVERS, full_use, scaled
from hybrid.study.settings import AugmentationSettings
from hybrid.study.site import Site


@dataclass(frozen=True)
class Augmentation:
    typical_days: pd.DataFrame
    """Each driver's share on a typical working day, by civil hour. Its peak is the usual level."""
    runs: pd.DataFrame
    """A row per combination: the three levels and the period's energy."""
    dataset: pd.DataFrame
    notes: list[Note]
    quick: bool = False
    """A few runs of changing levels stood in for the combinations, whose energy only the predictor can give."""

    def with_predicted_runs(
        self, calibration: Calibration, predict_each: Callable[[Iterable[pd.DataFrame]], Iterable[pd.DataFrame]]
    ) -> Self:
        if not self.quick:
            return self
        operations = (_at_levels(calibration, self.typical_days, levels) for levels in self.runs.to_dict("records"))
        return replace(
            self, runs=self.runs.join(_totals(dict(zip(self.runs.index, predict_each(operations), strict=True))))
        )


def typical_days(calibration: Calibration) -> pd.DataFrame:
    limits = full_use(calibration.wiring.installed_kw)
    shares = {}
    for driver, column in DRIVERS.items():
        # Filled days are all alike, and would outvote the real ones.
        values = calibration.readings.get(column, calibration.operation[column])
        if (fitting := values.mask(is_withheld(values.index, calibration.held_out_from))).count():
            values = fitting
        shares[driver] = typical_working_day(values, calibration.conditions) / (limits[driver] or 1)
    return pd.DataFrame(shares).rename_axis("hour")


def factors_for(levels: dict[str, Any], days: pd.DataFrame) -> dict[str, Any]:
    """What takes each driver's typical peak to its level. No factor lifts a driver that is never used."""
    peaks = days.max()
    return {driver: level / peaks[driver] if peaks[driver] else 1.0 for driver, level in levels.items()}


def augment(
    site: Site, calibration: Calibration, settings: AugmentationSettings, batch: Batch, *, quick: bool
) -> Augmentation:
    days, levels = typical_days(calibration), settings.levels
    combinations = {
        " ".join(f"{driver} {level:g}" for driver, level in each.items()): each
        for each in (dict(zip(DRIVERS, values, strict=True)) for values in product(levels, repeat=len(DRIVERS)))
    }
    plans = quick_levels(calibration.conditions, levels) if quick else combinations
    operations = {name: _at_levels(calibration, days, plan) for name, plan in plans.items()}
    model = calibration.driven_model(site)
    jobs: list[Callable[[], Job]] = [partial(_job, site, model, site.weather, *each) for each in operations.items()]
    # A stored calibration's own run may be another release's, and no measure for these. A fresh one's is cached.
    jobs.insert(0, lambda: site.job(CALIBRATED_RUN, model.text(calibration.operation, detailed=True)))
    operations = {CALIBRATED_RUN: calibration.operation, **operations}
    for shift in settings.warming:
        weather = warmed(site.weather, [shift] * 12)
        ends = {
            name: _at_levels(calibration, days, dict.fromkeys(DRIVERS, end(levels)))
            for name, end in (("low", min), ("high", max))
        }
        warmer = calibration.driven_model(site, weather)
        freeze(warmer.model, calibration.sizes)  # Warmer ground and mains would size the plant anew.
        for name, operation in ({"usual": calibration.operation} | ends).items():
            run = f"{WARMED} {shift:g} {name}"
            operations[run] = operation.join(weather.hourly[["dry_bulb_c", "dew_point_c"]]).assign(warming_k=shift)
            jobs.append(partial(_job, site, warmer, weather, run, operation))
    outputs = batch.run((job() for job in jobs), count=len(jobs), label="Schedule combinations")

    runs, usual = {}, outputs[0].sizes()
    for (name, operation), output in zip(operations.items(), outputs, strict=True):
        sizes = output.sizes()
        if resized := moved(usual, sizes).items() if name.startswith(WARMED) else sizes.items() - usual.items():
            raise SimulationError(
                f'The run "{name}" changed the size of {min(resized)[0]}, so it is of another building. '
                "Enter that size in the model in place of autosize."
            )
        runs[name] = calibration.energy_of(output).join(operation.drop(columns=["lighting_kwh", "equipment_kwh"]))
    notes = [
        Note("driver_unused", f"No {driver} is ever in use, so its level changes nothing.")
        for driver in DRIVERS
        if not days[driver].any()
    ]
    table = pd.DataFrame(combinations).T.rename_axis("run")
    return Augmentation(days, table if quick else table.join(_totals(runs)), merge(calibration, runs), notes, quick)


def _job(site: Site, model: DrivenModel, weather: Weather, name: str, operation: pd.DataFrame) -> Job:
    return site.job(name, model.text(operation), weather)


def _at_levels(calibration: Calibration, days: pd.DataFrame, levels: dict[str, Any]) -> pd.DataFrame:
    """A level is a number, or a number for each hour."""
    return scaled(calibration.operation, factors_for(levels, days), calibration.wiring.installed_kw)


def _totals(runs: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.DataFrame({name: run.filter(like="_kwh").sum() for name, run in runs.items()}).T.fillna(0)
