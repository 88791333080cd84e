"""The runs of a plain batch: every model with every weather file at every point of a sweep."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from os import PathLike
from pathlib import Path

import pandas as pd
from eppy.modeleditor import IDF

from hybrid.api.batch_rows import PEAK, Rows
from hybrid.building import outputs
from hybrid.building.climate import relocate
from hybrid.building.loading import gather_files, load_any
from hybrid.building.model import Model, parse
from hybrid.building.period import hours_of_run, set_plain_periods
from hybrid.building.sweep import Sweep, apply, check_count, check_sweep, sweep_points
from hybrid.core.columns import ALWAYS
from hybrid.core.errors import InputError
from hybrid.inputs.references import Location, locate
from hybrid.inputs.weather.epw import Epw, read_epw, text_to_run
from hybrid.simulation.batch import Batch
from hybrid.simulation.output import Output
from hybrid.simulation.run import FailedRun, Job

PERIODS = {"run": [], "month": ["month"], "hour": ["timestamp"]}
"""For each kind of row, the column that says when it is."""
DAYS = {(day.month, day.day) for day in pd.date_range("2001-01-01", "2001-12-31")}


class Plan:
    def __init__(
        self,
        models: Sequence[Location | IDF],
        weather: Sequence[Location],
        *,
        sweep: Sweep,
        samples: int | None,
        seed: int,
        by: str,
        start: str | None,
        end: str | None,
        energyplus: Location | None,
    ) -> None:
        """All that can be wrong with the input is found here, before the first run."""
        if by not in PERIODS:
            raise InputError(f'by is "{by}". Choose from: {", ".join(PERIODS)}.')
        self._models, self._by, self._energyplus = models, by, Path(energyplus) if energyplus else None
        self._dates = _month_and_day(start), _month_and_day(end)
        points = sweep_points(sweep, samples, seed)
        check_count(len(models) * len(weather) * len(points))
        self.runs = list(product(range(len(models)), map(str, weather), points))
        self.failures: list[FailedRun] = []
        self.severe: dict[int, str] = {}
        """By the number of each run that finished in spite of severe errors, the first of them."""
        self._epws = {name: read_epw(locate(name, Path())) for name in map(str, weather)}
        self._texts = {name: text_to_run(epw) for name, epw in self._epws.items()}
        self._prepared = lru_cache(maxsize=1)(self._prepare)
        self._years: dict[int, list[int]] = {}
        self.inputs = [epw.path for epw in self._epws.values()]
        """Every file that the batch reads."""
        for source in models:
            trial = load_any(source, energyplus=self._energyplus)
            check_sweep(trial, sweep)
            self.inputs += [_file_of(source), *trial.sources, *_swept_files(trial, _file_of(source), sweep)]

    def run(self, batch: Batch, rows: Rows) -> None:
        """Add each run to `rows`. A run that failed has one row, with the cause in `error`."""
        with batch:
            jobs = map(self.job, range(len(self.runs)))
            for position, result in batch.each(jobs, count=len(self.runs), label="Simulations"):
                rows.add(position, self._table(position, result))

    def _name(self, number: int) -> str:
        source = self._models[number]
        return str(source) if isinstance(source, str | PathLike) else f"model {number + 1}"

    def _prepare(self, number: int, weather: str) -> tuple[Model, str, list[int]]:
        model, epw = load_any(self._models[number], energyplus=self._energyplus), self._epws[weather]
        if is_reference := self._name(number).startswith("doe:"):
            relocate(model, epw)
        years = set_plain_periods(model, epw, *self._dates, own=not is_reference)
        outputs.report_only(model)
        return model, model.text(), years

    def job(self, position: int) -> Job:
        number, weather, point = self.runs[position]
        model, text, self._years[position] = self._prepared(number, weather)
        if point:
            model = parse(text, model.engine, model.files)
            apply(model, point)
            # The sweep may have named another file, or moved a run period.
            gather_files(model, _file_of(self._models[number]))
            self._years[position] = set_plain_periods(model, self._epws[weather], None, None, own=True)
            text = model.text()
        _check_covered(model, self._epws[weather])
        name = f"run {position + 1} {Path(self._name(number)).stem}"
        return Job(name, text, self._texts[weather], None, model.files, model.engine)

    def _table(self, position: int, result: Output | FailedRun) -> pd.DataFrame:
        number, weather, point = self.runs[position]
        years = self._years.pop(position)
        if isinstance(result, FailedRun):
            self.failures.append(result)
            columns = [*PERIODS[self._by], *ALWAYS, *([] if self._by == "hour" else [PEAK])]
            table, error = pd.DataFrame(index=[0]).reindex(columns=columns), " ".join(result.message.split())
        else:
            if result.severe:
                self.severe[position + 1] = result.severe[0]
            rows, error = pd.concat([result.design, result.hourly]), ""
            energy = outputs.end_uses(rows, hours_of_run(rows, years, self._epws[weather].utc_offset_h))
            table = energy.reset_index() if self._by == "hour" else _summed(energy, by_month=self._by == "month")
        head = pd.DataFrame(
            {"run": position + 1, "model": self._name(number), "weather": weather, **point}, table.index
        )
        return pd.concat([head, table], axis=1).assign(error=error)


def _summed(energy: pd.DataFrame, *, by_month: bool) -> pd.DataFrame:
    groups = energy.groupby(energy.index.strftime("%Y-%m") if by_month else [""] * len(energy), sort=False)
    totals = groups.sum().assign(**{PEAK: groups["electricity_kwh"].max()})
    return totals.reset_index(names="month", drop=not by_month)


def _check_covered(model: Model, epw: Epw) -> None:
    """Part of a year is padded for the engine's sake, and no result may rest on the padding."""
    lacking = sorted(DAYS - epw.days())
    for period in model.objects("RunPeriod") if lacking else ():
        first, last = (period.Begin_Month, period.Begin_Day_of_Month), (period.End_Month, period.End_Day_of_Month)
        if "" in (*first, *last):
            continue  # EnergyPlus says which field is missing.
        years = int(period.End_Year) - int(period.Begin_Year) if period.End_Year and period.Begin_Year else first > last
        for day in lacking:
            if any((0, first) <= (year, day) <= (years, last) for year in range(years + 1)):
                raise InputError(
                    f"{epw.path}: the run period includes {day[0]:02}-{day[1]:02}, and this file has no weather for "
                    "that day. Give a file that covers the period, or other dates with --start and --end."
                )


def _file_of(source: Location | IDF) -> Path:
    return locate(str(source if isinstance(source, str | PathLike) else source.idfname), Path())


def _swept_files(model: Model, path: Path, sweep: Sweep) -> Iterator[Path]:
    """The files that the model refers to at any value of a sweep of file names."""
    for field, values in sweep.items():
        for value in values if re.search(r"(?i)file.?name\s*$", field) else ():
            apply(variant := model.copy(), {field: value})
            gather_files(variant, path)
            yield from variant.sources


def _month_and_day(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    try:
        day = dt.datetime.strptime(f"2001-{text}", "%Y-%m-%d")
    except ValueError:
        raise InputError(f'"{text}" is not a month and day. Write it like 07-15.') from None
    return day.month, day.day
