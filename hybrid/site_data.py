"""A study's files, read and put on one period."""

from dataclasses import dataclass

import pandas as pd

from hybrid.building.climate import size_for
from hybrid.building.loading import load
from hybrid.building.model import Model
from hybrid.building.period import set_period
from hybrid.errors import InputError
from hybrid.events import Note
from hybrid.inputs import references
from hybrid.inputs.calendar import country_of
from hybrid.inputs.meters import ENERGY, combine, read_meters
from hybrid.inputs.weather import Epw, Weather, lay_on, reach, read_epw
from hybrid.simulation.run import Job
from hybrid.study import FILE_NAME, Study

LEAST_DAYS = 56
LEAST_DAYS_PER_METER = 14
MOST_YEARS = 5
OVERHANG_HOURS = 48
"""Readings that spill this little past New Year or the weather's end are an export's ragged edge."""


@dataclass(frozen=True)
class Site:
    model: Model
    weather: Weather
    readings: pd.DataFrame
    """Every hour of the period; NaN where there is no reading."""
    days: pd.DataFrame
    notes: list[Note]

    @property
    def hours(self) -> pd.DatetimeIndex:
        return self.readings.index

    def job(self, name: str, model_text: str) -> Job:
        return Job(name, model_text, self.weather.text, len(self.hours), self.model.files, self.model.engine)


def read_site(study: Study) -> Site:
    settings = study.settings
    files = [(study.folder / meter.file, meter.layout()) for meter in settings.meters]
    meters = combine([(path, read_meters(path, settings.timezone, layout)) for path, layout in files])
    epw = read_epw(references.locate(settings.weather, study.folder))
    model = load(references.locate(settings.model, study.folder))

    start, end = (day and str(day) for day in (settings.period.start, settings.period.end))
    readings, notes = _sufficient(meters.hourly.loc[start:end].dropna(how="all"), study)
    readings = _without_overhang(readings, epw)
    first, last = reach(epw, readings.index[0].date(), readings.index[-1].date())
    first, last = max(first, settings.period.start or first), min(last, settings.period.end or last)
    if last.year - first.year >= MOST_YEARS:
        raise InputError(
            f"{study.folder / FILE_NAME}: the readings run from {first.year} to {last.year}, and a study covers "
            f"at most {MOST_YEARS} calendar years. Set start and end under [period]."
        )
    if outside := len(meters.hourly.dropna(how="all")) - len(readings):
        notes.append(Note("outside_period", f"{outside} hours of readings lie outside the period and were not used."))
    if settings.holidays is None and country_of(settings.timezone) == "none":
        notes.append(Note("no_holidays", "The study names no country, so public holidays count as working days."))

    weather = lay_on(epw, first, last, readings.index.tz)
    hours = weather.hourly.index
    if settings.model.startswith("doe:"):
        # Sizes belong to the site, so they come from all the weather there is, whatever the period.
        widest = reach(epw, readings.index[0].date(), readings.index[0].date())
        size_for(model, lay_on(epw, *widest, hours.tz).hourly, epw.elevation_m)
        text = f"The model is the reference building {settings.model}, sized for this weather, not a model of the site."
        notes.append(Note("reference_model", text))
    set_period(model, hours, settings.timezone)
    days = study.calendar.describe(hours)
    return Site(model, weather, readings.reindex(hours), days, meters.notes + notes + weather.notes)


def _sufficient(readings: pd.DataFrame, study: Study) -> tuple[pd.DataFrame, list[Note]]:
    """Stop if no meter has enough readings, and drop any that has next to none."""
    days = readings.notna().groupby(readings.index.date).any().sum()
    most = max((days.get(name, 0) for name in ENERGY), default=0)
    if most < LEAST_DAYS:
        names = ", ".join(str(study.folder / meter.file) for meter in study.settings.meters)
        raise InputError(
            f"{names}: the fullest energy meter has readings on {most} days of the period. "
            f"Calibration needs {LEAST_DAYS} (eight weeks)."
        )
    thin = days[days < LEAST_DAYS_PER_METER]
    notes = [
        Note("meter_dropped", f"{name} has readings on only {n} days and was not used.") for name, n in thin.items()
    ]
    return readings.drop(columns=thin.index).dropna(how="all"), notes


def _without_overhang(readings: pd.DataFrame, epw: Epw) -> pd.DataFrame:
    hours = readings.index
    years = pd.Series(hours.year, hours)
    readings = readings[years.map(years.value_counts()) >= OVERHANG_HOURS]
    covered = pd.MultiIndex.from_arrays([readings.index.month, readings.index.day]).isin(epw.days())
    return readings[covered] if (~covered).sum() < OVERHANG_HOURS else readings
