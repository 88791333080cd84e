"""Plain batches, outside any study: models, weather files and sweeps into one tidy table."""

import datetime as dt
import re
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from eppy.modeleditor import IDF

from hybrid.building import outputs
from hybrid.building.climate import size_for
from hybrid.building.fields import Value
from hybrid.building.loading import load_any
from hybrid.building.model import Model, parse
from hybrid.building.period import hours_of_run, set_plain_periods
from hybrid.building.sweep import Sweep, apply, check_count, sweep_points
from hybrid.errors import HybridWarning, InputError, SimulationError, check_not_input, file_errors
from hybrid.events import Progress, silent
from hybrid.inputs.meters.layout import ENERGY
from hybrid.inputs.references import Location, locate
from hybrid.inputs.text import read_bytes, read_text
from hybrid.inputs.weather import as_it_is, read_epw
from hybrid.simulation.batch import Batch, summarise
from hybrid.simulation.cache import CacheUse, RunCache
from hybrid.simulation.output import Output
from hybrid.simulation.run import Job
from hybrid.spreadsheet import as_text

ROWS = ("run", "month", "hour")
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

    A run that fails has one row, with the cause in `error`, and raises a `HybridWarning`.
    """
    with file_errors():
        plan = _Plan(
            models,
            weather,
            sweep,
            samples,
            seed,
            by,
            start,
            end,
            workers,
            time_limit_s,
            scheduler,
            energyplus,
            progress,
        )
        table = pd.concat(plan.tables(), ignore_index=True)
    if plan.failures:
        warnings.warn(summarise(plan.failures, len(plan.runs), LOGS), HybridWarning, stacklevel=2)
    return table


def write_table(csv: Path | None, models: list[str], weather: list[str], **options: Any) -> None:
    """As `simulate`, written run by run to a file or standard output. Failures raise an error once it is whole."""
    with file_errors():
        plan = _Plan(models, weather, **options)
        if csv:
            check_not_input(csv, (locate(name, Path()) for name in (*models, *weather)))
        with tempfile.TemporaryDirectory(prefix=".hybrid-", dir=csv.parent if csv else None) as folder:
            with Path(folder, "table").open("w", encoding="utf-8", newline="") as draft:
                for number, table in enumerate(plan.tables()):
                    if "timestamp" in table:
                        table["timestamp"] = table["timestamp"].map(pd.Timestamp.isoformat, na_action="ignore")
                    as_text(table).to_csv(
                        draft if csv else sys.stdout, header=not number, index=False, float_format="%.9g"
                    )
            if csv:
                Path(draft.name).replace(csv)
    if plan.failures:
        raise SimulationError(summarise(plan.failures, len(plan.runs), LOGS))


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


@dataclass
class _Plan:
    models: Any
    weather: Any
    sweep: Sweep | None
    samples: int | None
    seed: int
    by: str
    start: str | None
    end: str | None
    workers: int | None
    time_limit_s: float
    scheduler: str | None
    energyplus: Location | None
    progress: Progress
    failures: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        """All that can be wrong with the input is found here, before the first run."""
        if self.by not in ROWS:
            raise InputError(f'by is "{self.by}". Choose from: {", ".join(ROWS)}.')
        if self.time_limit_s <= 0 or (self.workers is not None and self.workers < 1):
            raise InputError("The time limit and the number of workers must be above 0.")
        self.models, self.weather = (
            list(each) if isinstance(each, list | tuple) else [each] for each in (self.models, self.weather)
        )
        self._dates = tuple(_month_and_day(text) for text in (self.start, self.end))
        points = sweep_points(self.sweep or {}, self.samples, self.seed)
        check_count(len(self.models) * len(self.weather) * len(points))
        self.runs = list(product(range(len(self.models)), map(str, self.weather), points))
        self._epws = {name: read_epw(locate(name, Path())) for name in map(str, self.weather)}
        self._texts = {name: read_text(epw.path) for name, epw in self._epws.items()}
        self._prepared = lru_cache(maxsize=1)(self._prepare)
        for number in range(len(self.models) if self.sweep else 0):
            for path, values in (self.sweep or {}).items():
                trial = self._load(number)
                for value in values:
                    apply(trial, {path: value})
        for source in self.models:
            if isinstance(source, str | PathLike):
                read_bytes(locate(str(source), Path()), 1)

    def tables(self) -> Iterator[pd.DataFrame]:
        """One for each run, in order."""
        waiting: dict[int, pd.DataFrame] = {}
        self._years: dict[int, list[int]] = {}
        batch = Batch(
            logs=LOGS,
            workers=self.workers,
            time_limit_s=self.time_limit_s,
            scheduler=self.scheduler,
            progress=self.progress,
        )
        with batch:
            due = 0
            jobs = map(self._job, range(len(self.runs)))
            for position, result in batch.each(jobs, count=len(self.runs), label="Simulations"):
                waiting[position] = self._table(position, result)
                while due in waiting:
                    yield waiting.pop(due)
                    due += 1

    def _name(self, number: int) -> str:
        source = self.models[number]
        return str(source) if isinstance(source, str | PathLike) else f"model {number + 1}"

    def _load(self, number: int) -> Model:
        return load_any(self.models[number], energyplus=Path(self.energyplus) if self.energyplus else None)

    def _prepare(self, number: int, weather: str) -> tuple[Model, str, list[int]]:
        model, epw = self._load(number), self._epws[weather]
        if is_reference := self._name(number).startswith("doe:"):
            size_for(model, as_it_is(epw).hourly, epw.elevation_m)
        years = set_plain_periods(model, epw, *self._dates, own=not is_reference)
        outputs.report_only(model)
        return model, model.text(), years

    def _job(self, position: int) -> Job:
        number, weather, point = self.runs[position]
        model, text, self._years[position] = self._prepared(number, weather)
        if point:
            variant = parse(text, model.engine)
            apply(variant, point)
            text = variant.text()
        name = f"run {position + 1} {Path(self._name(number)).stem}"
        return Job(name, text, self._texts[weather], None, model.files, model.engine)

    def _table(self, position: int, result: Output | str) -> pd.DataFrame:
        number, weather, point = self.runs[position]
        years, error = self._years.pop(position), ""
        keys = {"run": ["peak_electricity_kw"], "month": ["peak_electricity_kw"], "hour": []}[self.by]
        when = {"run": [], "month": ["month"], "hour": ["timestamp"]}[self.by]
        if isinstance(result, str):
            self.failures.append(result)
            table, error = (
                pd.DataFrame(index=[0], columns=[*when, *ENERGY, *keys], dtype=float),
                " ".join(result.split()),
            )
        else:
            rows = pd.concat([result.design, result.hourly])
            energy = outputs.end_uses(rows, hours_of_run(rows, years, self._epws[weather].utc_offset_h))
            if self.by == "hour":
                table = energy.reset_index()
            else:
                months = energy.index.year * 100 + energy.index.month
                groups = energy.groupby(months if when else [0] * len(energy), sort=False)
                table = groups.sum().assign(peak_electricity_kw=groups["electricity_kwh"].max())
                table = table.assign(month=[f"{each // 100}-{each % 100:02}" for each in table.index])[
                    [*when, *ENERGY, *keys]
                ]
        head = {"run": position + 1, "model": self._name(number), "weather": weather, **point}
        return pd.concat([pd.DataFrame(head, table.index), table], axis=1).assign(error=error)


def _month_and_day(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    try:
        day = dt.datetime.strptime(f"2001-{text}", "%Y-%m-%d")
    except ValueError:
        raise InputError(f'"{text}" is not a month and day. Write it like 07-15.') from None
    return day.month, day.day
