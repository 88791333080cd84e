"""Plain batches, outside any study: models, weather files and sweeps into one tidy table."""

import re
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from eppy.modeleditor import IDF

from hybrid.api.batch_plan import Plan
from hybrid.api.batch_rows import gathering_rows
from hybrid.building.fields import Value
from hybrid.building.sweep import Sweep
from hybrid.core.errors import HybridWarning, InputError, SimulationError, file_errors, some
from hybrid.core.progress import Progress, silent
from hybrid.core.spreadsheet import as_csv
from hybrid.core.writing import is_stream, open_output
from hybrid.inputs.references import Location
from hybrid.results.protection import check_output
from hybrid.simulation.batch import Batch, summarise
from hybrid.simulation.cache import CacheUse, RunCache

LOGS = Path("logs")


def simulate(
    models: Location | IDF | Sequence[Location | IDF],
    weather: Location | Sequence[Location],
    *,
    sweep: Sweep | None = None,
    samples: int | None = None,
    seed: int = 0,
    by: str = "run",
    start: str | None = None,
    end: str | None = None,
    workers: int | None = None,
    time_limit_s: float = 3600,
    scheduler: str | None = None,
    energyplus: Location | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Every model with every weather file at every point of the sweep, with a row for each run, month or hour.

    The table has a column for each fuel that any run uses, and generation, import and export if any run generates.
    A run that fails has one row, with the cause in `error`, and raises a `HybridWarning`. Runs that finish with severe
    errors raise one too.
    """
    with file_errors(), gathering_rows() as rows:
        plan = Plan(
            _listed(models),
            _listed(weather),
            sweep=sweep or {},
            samples=samples,
            seed=seed,
            by=by,
            start=start,
            end=end,
            energyplus=energyplus,
        )
        plan.run(_batch(workers, time_limit_s, scheduler, progress), rows)
        table = pd.concat(rows, ignore_index=True)
    _warn_of_severe_errors(plan)
    if plan.failures:
        warnings.warn(summarise(plan.failures, len(plan.runs), LOGS), HybridWarning, stacklevel=2)
    return table


def write_table(
    csv: Path | None,
    models: list[str],
    weather: list[str],
    *,
    workers: int | None,
    time_limit_s: float,
    scheduler: str | None,
    progress: Progress,
    **options: Any,
) -> None:
    """As `simulate`, at flat memory, to a file or standard output. Failures raise an error once it is whole."""
    with file_errors():
        plan = Plan(models, weather, **options)
        if csv:
            check_output(csv, plan.inputs)
        # The rows wait on the disk that is to hold them, which also shows at once whether it can be written to.
        with gathering_rows(csv.resolve().parent if csv and not is_stream(csv) else None) as rows:
            plan.run(_batch(workers, time_limit_s, scheduler, progress), rows)
            with open_output(csv) if csv else nullcontext(sys.stdout) as file:
                for number, table in enumerate(rows):
                    if "timestamp" in table:
                        table["timestamp"] = table["timestamp"].map(pd.Timestamp.isoformat, na_action="ignore")
                    file.write(as_csv(table, header=not number))
    _warn_of_severe_errors(plan)
    if plan.failures:
        raise SimulationError(summarise(plan.failures, len(plan.runs), LOGS))


def _warn_of_severe_errors(plan: Plan) -> None:
    if runs := sorted(plan.severe):
        text = (
            f"EnergyPlus finished {len(runs)} of {len(plan.runs)} runs with severe errors, so their figures may be "
            f"wrong: run {some(runs)}. The first: {plan.severe[runs[0]]}"
        )
        warnings.warn(text, HybridWarning, stacklevel=3)


def run_cache(*, clear: bool = False) -> CacheUse:
    """Where finished runs are kept, and the room they take. `clear` removes them first."""
    with file_errors():
        runs = RunCache()
        if clear:
            runs.shrink(0)
        return runs.use()


def parse_sweep(options: list[str]) -> dict[str, list[Value]]:
    """From `FIELD=A,B,C` and `FIELD=LOW:HIGH`."""
    found: dict[str, list[Value]] = {}
    for option in options:
        path, _, values = option.rpartition("=")
        if not path or path in found:
            raise InputError(f"--set {option}: write each field once, as Type.Name.Field=A,B,C.")
        cells = values.split(":" if re.fullmatch(r"[-+x*\d.e ]+:[-+x*\d.e ]+", values) else ",")
        found[path] = [
            float(cell) if re.fullmatch(r"[-+]?\d*\.?\d+\.?(e[-+]?\d+)?", cell) else cell
            for cell in map(str.strip, cells)
        ]
    return found


def _batch(workers: int | None, time_limit_s: float, scheduler: str | None, progress: Progress) -> Batch:
    if not time_limit_s > 0 or (workers is not None and workers < 1):
        raise InputError("The time limit and the number of workers must be above 0.")
    return Batch(logs=LOGS, workers=workers, time_limit_s=time_limit_s, scheduler=scheduler, progress=progress)


def _listed(sources: Any) -> list[Any]:
    return [sources] if isinstance(sources, str | PathLike | IDF) else list(sources)
