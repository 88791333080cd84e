"""The Python calls that work on a study."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from hybrid.api.study_output import check_study_output
from hybrid.augmentation.stage import Augmentation
from hybrid.calibration.check import Check
from hybrid.calibration.stage import Calibration
from hybrid.core.errors import HybridWarning, InputError
from hybrid.core.notes import Note
from hybrid.core.progress import Progress, silent
from hybrid.core.writing import open_output
from hybrid.inputs.meters.readings import write_hourly
from hybrid.inputs.references import Location
from hybrid.results.outcome import Outcome
from hybrid.scenarios.answers import Answer
from hybrid.scenarios.files import Scenario, read_drivers, read_scenario
from hybrid.surrogate.stage import Training
from hybrid.workflow.stages import working_on


def check(study: Location = ".", *, scheduler: str | None = None, progress: Progress = silent) -> Check:
    """Judge the model as it stands against the meters, and write results/check.html."""
    with working_on(study, progress, scheduler=scheduler) as work:
        return work.check


def calibrate(
    study: Location = ".", *, fresh: bool = False, scheduler: str | None = None, progress: Progress = silent
) -> Calibration:
    """Calibrate the model's schedules and parameters to the meters. `fresh` sets stored results aside."""
    with working_on(study, progress, fresh=fresh, scheduler=scheduler) as work:
        return work.calibration


def augment(
    study: Location = ".", *, quick: bool = False, scheduler: str | None = None, progress: Progress = silent
) -> Augmentation:
    """Simulate every combination of the drivers' levels, and merge the runs with the readings."""
    with working_on(study, progress, quick=quick, scheduler=scheduler) as work:
        return work.augmentation


def train(
    study: Location = ".", *, quick: bool = False, scheduler: str | None = None, progress: Progress = silent
) -> Training:
    """Train the predictor on the merged hours."""
    with working_on(study, progress, quick=quick, scheduler=scheduler) as work:
        return work.training


def run(
    study: Location = ".",
    *,
    quick: bool = False,
    verify: bool = False,
    fresh: bool = False,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Outcome:
    """Every stage, then the scenarios in `scenarios/`.

    `quick` covers the combinations with four runs. `verify` also simulates the scenarios that the predictor answers.
    """
    with working_on(study, progress, quick=quick, verify=verify, fresh=fresh, scheduler=scheduler) as work:
        _ = work.training
        return work.outcome


def predict(
    study: Location = ".",
    *,
    scenario: Location | Scenario | None = None,
    drivers: Location | pd.DataFrame | None = None,
    interval: bool = False,
    csv: Location | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Hourly energy: over the whole period for usual operation or a scenario, or in the hours of `drivers`.

    Drivers with gaps, and operation unlike the training data, raise a `HybridWarning`. `interval` adds each hour's
    90% bounds, and `csv` also writes the result.
    """
    if scenario is not None and drivers is not None:
        raise InputError("Give a scenario or drivers, not both.")
    with working_on(study, progress, scheduler=scheduler) as work:
        check_study_output(csv, work, drivers, scenario=scenario)
        notes, answered = list[Note](), None
        if drivers is not None:
            values, notes = read_drivers(drivers, work.study.settings.timezone, work.calibration.readings.index)
            hourly, unlike = work.forecaster.for_drivers(values)
            notes += unlike
        elif scenario is None:
            hourly = work.forecaster.usual
        else:
            stated = scenario if isinstance(scenario, Scenario) else read_scenario(Path(scenario))
            (answered,) = work.forecaster.answers([stated])
            hourly, notes = answered.hourly, answered.notes
        if interval:
            hourly = hourly.join(work.forecaster.hourly_interval(hourly, answered))
        if csv is not None:
            with open_output(Path(csv)) as file:
                write_hourly(hourly, file)
    for note in notes:
        warnings.warn(note.text, HybridWarning, stacklevel=2)
    return hourly


def answer(
    study: Location,
    scenarios: Sequence[Location | Scenario],
    *,
    verify: bool = False,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> list[Answer]:
    """Energy, cost and carbon with their intervals, for scenarios that need not be in the study's folder."""
    with working_on(study, progress, scheduler=scheduler) as work:
        stated = [each if isinstance(each, Scenario) else read_scenario(Path(each)) for each in scenarios]
        return work.forecaster.answers(stated, verify=verify)
