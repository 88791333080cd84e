"""The augmentation stage: every combination of the drivers' levels, simulated."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import pandas as pd

from hybrid.augmentation.dataset import merge
from hybrid.augmentation.typical_day import typical_working_day
from hybrid.building.outputs import end_uses
from hybrid.calibration.stage import Calibration
from hybrid.drivers import DRIVERS, full_use, scaled
from hybrid.errors import SimulationError
from hybrid.events import Note
from hybrid.simulation.batch import Batch
from hybrid.site_data import Site


@dataclass(frozen=True)
class Augmentation:
    typical_days: pd.DataFrame
    """Each driver's share on a typical working day, by civil hour. Its peak is the usual level."""
    runs: pd.DataFrame
    """A row per combination: the three levels and the period's energy."""
    dataset: pd.DataFrame
    notes: list[Note]


def typical_days(calibration: Calibration) -> pd.DataFrame:
    limits = full_use(calibration.wiring.installed_kw)
    shares = {}
    for driver, column in DRIVERS.items():
        # Filled days are all alike, and would outvote the real ones.
        values = calibration.readings.get(column, calibration.operation[column])
        shares[driver] = typical_working_day(values, calibration.conditions) / (limits[driver] or 1)
    return pd.DataFrame(shares).rename_axis("hour")


def factors_for(levels: dict[str, float], days: pd.DataFrame) -> dict[str, float]:
    """What takes each driver's typical peak to its level. No factor lifts a driver that is never used."""
    peaks = days.max()
    return {driver: level / peaks[driver] if peaks[driver] else 1.0 for driver, level in levels.items()}


def augment(site: Site, calibration: Calibration, levels: Sequence[float], batch: Batch) -> Augmentation:
    days = typical_days(calibration)
    combinations = [dict(zip(DRIVERS, each, strict=True)) for each in product(levels, repeat=len(DRIVERS))]
    names = [" ".join(f"{driver} {level:g}" for driver, level in each.items()) for each in combinations]
    installed_kw = calibration.wiring.installed_kw
    operations = [scaled(calibration.operation, factors_for(each, days), installed_kw) for each in combinations]

    model = calibration.driven_model(site)
    jobs = (site.job(name, model.text(operation)) for name, operation in zip(names, operations, strict=True))
    outputs = batch.run(jobs, count=len(names), label="Schedule combinations")

    runs = {}
    for name, operation, output in zip(names, operations, outputs, strict=True):
        if resized := output.sizes().items() - calibration.sizes.items():
            raise SimulationError(
                f'The run "{name}" changed the size of {min(resized)[0]}, so it is of another building. '
                "Enter that size in the model in place of autosize."
            )
        runs[name] = end_uses(output.hourly, site.hours).join(operation[["hvac_in_use", "occupancy"]])
    totals = pd.DataFrame([run.filter(like="_kwh").sum() for run in runs.values()])
    notes = [
        Note("driver_unused", f"No {driver} is in use on a typical working day, so its level changes nothing.")
        for driver in DRIVERS
        if not days[driver].any()
    ]
    table = pd.DataFrame(combinations).join(totals).set_axis(pd.Index(names, name="run"))
    return Augmentation(days, table, merge(calibration, runs), notes)
