"""The hourly loads of a portfolio on each building's civil clock, with their calendars and weather."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from hybrid.core.columns import IMPORT
from hybrid.core.errors import InputError, SettingError, some
from hybrid.core.fuels import ELECTRICITY
from hybrid.core.notes import Note
from hybrid.inputs.calendar import known_timezone, public_holidays
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.meters.reading import read_meter_file
from hybrid.inputs.regions import region_of
from hybrid.portfolio.inputs.buildings import AREA, REAL, SIMULATED, Buildings, read_buildings
from hybrid.portfolio.inputs.columns import Columns, spelt_as
from hybrid.portfolio.inputs.studies import USUAL, StudyResults
from hybrid.portfolio.inputs.traits import with_traits
from hybrid.portfolio.profiles.settings import ProfileSettings
from hybrid.portfolio.profiles.temperatures import Temperatures, read_temperatures

LONGEST_GAP_H = 2
LEAST_DAYS = 7
MOST_DAYS = 3_000_000


@dataclass(frozen=True, kw_only=True)
class Load:
    name: str
    days: pd.DataFrame
    """kWh for every date (rows) and civil hour (columns). A day with a gap is NaN throughout."""
    working: pd.Series
    temperature_c: pd.DataFrame | None = None
    """Laid out like `days`."""
    source: str = REAL
    counts: bool = True
    """Whether patterns are fitted to it."""
    scaled_like: str | None = None
    """The load whose range it shares, so that a scenario keeps its level."""
    area_m2: float = np.nan


def civil(hourly: pd.Series, timezone: str | None) -> pd.Series:
    """On a wall clock without an offset."""
    if hourly.index.tz is None:
        return hourly
    return (hourly.tz_convert(timezone) if timezone else hourly).tz_localize(None)


def by_day(hourly: pd.Series) -> pd.DataFrame:
    """Wall-clock hours as a row for each date. Gaps of up to two hours are bridged, and so are changes of clocks."""
    if not hourly.index.is_unique:
        hourly = hourly.groupby(level=0).mean()
    dates = pd.date_range(hourly.index.min().normalize(), hourly.index.max().normalize(), name="date", unit="us")
    values = np.full(24 * len(dates), np.nan)
    values[(hourly.index - dates[0]) // pd.Timedelta(hours=1)] = hourly.to_numpy(dtype=float)
    known, missing = np.flatnonzero(np.isfinite(values)), np.flatnonzero(~np.isfinite(values))
    if len(known):
        bounds = np.concatenate([[-1], known, [len(values)]])
        short = np.diff(bounds)[np.searchsorted(known, missing)] <= LONGEST_GAP_H + 1
        values[missing] = np.where(short, np.interp(missing, known, values[known]), np.nan)
    days = values.reshape(-1, 24)
    days[np.isnan(days).any(axis=1)] = np.nan
    return pd.DataFrame(days, dates)


def working_days(dates: pd.DatetimeIndex, region: str) -> pd.Series:
    return pd.Series(_working(dates[0].date(), len(dates), region), dates)


@cache
def _working(first: dt.date, count: int, region: str) -> list[bool]:
    try:
        public = public_holidays(region)
    except NotImplementedError:
        raise InputError(f'holidays: "{region}" is not known. Write it like "US", "DE-BY" or "none".') from None
    return [public.is_working_day(first + dt.timedelta(days=day)) for day in range(count)]


def read_loads(
    settings: ProfileSettings, studies: Sequence[StudyResults]
) -> tuple[list[Load], Buildings | None, list[Note]]:
    notes: list[Note] = []
    series = [each for source in settings.meters for each in _meters(source, settings, notes)]
    names = pd.Series([name for name, _ in series], dtype=str)
    buildings, facts = None, pd.DataFrame(index=names, columns=["timezone", "site", AREA, "source", "counts"])
    if settings.buildings is not None:
        columns = Columns.read(settings.buildings, settings.buildings_sheet, settings.decimal)
        roles = {"site": settings.site, "timezone": settings.timezone_column}
        buildings, columns = read_buildings(columns, settings, roles)
        buildings = with_traits(buildings, columns, settings.traits or [], categories=())
        names = spelt_as(names, buildings.facts.index)
        notes += buildings.notes + _unlisted(names, buildings, left_out=bool(settings.where))
        facts = buildings.facts.reindex(names)
    if names.duplicated().any():
        raise InputError(f"These buildings have two series of readings: {some(names[names.duplicated()])}. Keep one.")
    if sum(len(hourly) for _, hourly in series) > 24 * MOST_DAYS:
        raise InputError(f"The readings cover more than the limit of {MOST_DAYS:,} days. Split the portfolio.")
    weather = read_temperatures(settings, buildings.headings.get("site") if buildings else None)
    loads = [
        _load(name, hourly, facts.loc[name].dropna(), settings, weather, notes)
        for name, (_, hourly) in zip(names, series, strict=True)
        if not settings.where or pd.notna(facts.loc[name, "source"])
    ]
    alone = not loads
    for study in studies:
        loads += study_loads(study, alone=alone, counts=settings.include_simulated)
    if weather and (without := [load.name for load in loads if load.temperature_c is None]):
        notes.append(Note("no_weather", f"There are no temperatures for {some(without)}."))
    return _usable(loads, notes), buildings, list(dict.fromkeys(notes))


def _meters(
    source: Path | pd.DataFrame | pd.Series, settings: ProfileSettings, notes: list[Note]
) -> Iterator[tuple[str, pd.Series]]:
    if not isinstance(source, Path):
        table = source.to_frame(source.name or "Building") if isinstance(source, pd.Series) else source
        numeric = all(kind.kind in "fiu" for kind in table.dtypes)
        if not isinstance(table.index, pd.DatetimeIndex) or not numeric or table.empty or table.index.minute.any():
            raise InputError("A table of loads needs the start of each hour as its index, and kWh in each column.")
        yield from ((str(name), hourly.astype(float).where(hourly > 0)) for name, hourly in table.items())
        return
    layout = Layout(**{name: getattr(settings, name) for name in Layout.model_fields})
    file = read_meter_file(source, settings.timezone and known_timezone(settings.timezone), layout)
    # What a building imports stands for its use, apart from the hours in which it imports nothing.
    uses = [settings.use] if settings.use else [ELECTRICITY.column, IMPORT]
    meters = [each for each in file.meters if each.use in uses]
    hourly = [
        (each.name, each.hourly.where(each.hourly > 0) if each.use == IMPORT else each.hourly)
        for each in meters
        if each.hourly is not None
    ]
    if not hourly:
        raise InputError(f"{source}: it holds no electricity readings an hour or less apart. Bills have no profile.")
    notes += [note.about(source.name) for note in file.notes if len(hourly) > 1 or note.name != "columns_ignored"]
    if len(hourly) == 1:
        notes += [note.about(source.name) for note in meters[0].notes]
        hourly = [(source.name.partition(".")[0], hourly[0][1])]
    elif faulty := [each.name for each in meters if each.notes]:
        text = f"zeros, spikes or stuck values were found for {some(faulty)}. `hybrid meters` lists them."
        notes.append(Note("meter_faults", text).about(source.name))
    yield from hourly


def _unlisted(names: pd.Series, buildings: Buildings, *, left_out: bool) -> list[Note]:
    unlisted = names[~names.isin(buildings.facts.index)]
    if len(names) and len(unlisted) == len(names):
        raise InputError(f"{buildings.path}: none of its ids is among the meters, which are called {some(names)}.")
    text = f"These meters are not in the table of buildings: {some(unlisted)}."
    return [Note("unlisted", text)] if len(unlisted) and not left_out else []


def _load(
    name: str,
    hourly: pd.Series,
    facts: pd.Series,
    settings: ProfileSettings,
    weather: Temperatures | None,
    notes: list[Note],
) -> Load:
    timezone = facts.get("timezone", settings.timezone)
    timezone = timezone and _zone(timezone)
    if timezone is None and hourly.index.tz is not None:
        if str(hourly.index.tz) == "UTC":
            raise SettingError(
                f"{name}: its readings are in UTC, so its days are not known.", "timezone", "Set timezone"
            )
        if isinstance(hourly.index.tz, dt.timezone):
            notes.append(Note("standard_time", "Hours are in standard time. Set timezone to follow daylight saving."))
    days = by_day(civil(hourly, timezone))
    temperature = weather.of(name, facts.get("site"), timezone) if weather else None
    temperature_c = None if temperature is None else by_day(temperature).reindex(days.index)
    return Load(
        name=name,
        days=days,
        working=working_days(
            days.index, region_of(timezone, settings.holidays) if timezone else settings.holidays or "none"
        ),
        temperature_c=None if temperature_c is None or temperature_c[0].isna().all() else temperature_c,
        source=facts.get("source", SIMULATED if settings.simulated else REAL),
        counts=bool(facts.get("counts", True)),
        area_m2=facts.get(AREA, np.nan),
    )


_zone = cache(known_timezone)


def study_loads(study: StudyResults, *, alone: bool = True, counts: bool = False) -> list[Load]:
    """A study's readings, its usual operation and each scenario's days. `alone` means without a portfolio."""
    hours = study.civil_hours()
    temperature = by_day(study.conditions["dry_bulb_c"].set_axis(hours))
    area = study.traits.get(AREA, np.nan)
    usual = Load(
        name=study.label(USUAL),
        days=by_day(study.usual["electricity_kwh"].set_axis(hours)),
        working=study.working(),
        temperature_c=temperature,
        source=SIMULATED,
        counts=counts or (alone and study.readings is None),
        area_m2=np.nan if isinstance(area, str) else area,
    )
    loads = [usual]
    if study.readings is not None:
        real = not study.readings_simulated
        days = by_day(study.readings.set_axis(hours))
        metered = replace(usual, name=study.label("readings"), days=days, counts=counts or alone or real)
        loads = [replace(metered, source=REAL if real else SIMULATED), replace(usual, scaled_like=metered.name)]
    for name, hourly in study.scenarios.items():
        days = by_day(hourly["electricity_kwh"].where(study.applies(name)).set_axis(hours))
        loads.append(replace(usual, name=study.label(name), days=days, counts=counts, scaled_like=loads[0].name))
    return loads


def _usable(loads: list[Load], notes: list[Note]) -> list[Load]:
    short = [load.name for load in loads if load.days[0].count() < LEAST_DAYS]
    flat = [load.name for load in loads if load.name not in short and not np.ptp(load.days.dropna().to_numpy())]
    left_out = []
    if short:
        left_out.append(
            Note("too_few_days", f"Left out, with under {LEAST_DAYS} whole days of readings: {some(short)}.")
        )
    if flat:
        left_out.append(Note("constant_load", f"Left out, because the load never changes: {some(flat)}."))
    notes += left_out
    kept = [load for load in loads if load.name not in {*short, *flat}]
    if not any(load.counts for load in kept):
        causes = [note.text for note in left_out] or ["Give a meter file or a study."]
        raise InputError(" ".join(["There are no readings to find patterns in.", *causes]))
    return kept
