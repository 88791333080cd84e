"""A study's files, read and put on one period."""

from dataclasses import dataclass

import pandas as pd

from hybrid.building.climate import size_for
from hybrid.building.model import Model
from hybrid.building.period import set_period
from hybrid.engine.installation import version_text
from hybrid.events import Note
from hybrid.inputs.calendar import country_of
from hybrid.inputs.climate import nearby_typical_year, read_weather
from hybrid.inputs.meters.reading import read_meter_file
from hybrid.inputs.meters.readings import combine
from hybrid.inputs.weather import Epw, Weather, lay_on, reach, read_epw
from hybrid.period import choose_period
from hybrid.simulation.run import Job
from hybrid.study import Study


@dataclass(frozen=True)
class Site:
    model: Model
    weather: Weather
    typical: Weather | None
    """A typical year on the same dates, if the weather is real and there is one to compare it with."""
    readings: pd.DataFrame
    """Every hour of the period; NaN where there is no reading."""
    bills: pd.DataFrame
    days: pd.DataFrame
    notes: list[Note]

    @property
    def hours(self) -> pd.DatetimeIndex:
        return self.readings.index

    def job(self, name: str, model_text: str) -> Job:
        return Job(name, model_text, self.weather.text, len(self.hours), self.model.files, self.model.engine)


def read_site(study: Study, model: Model) -> Site:
    """`model` is the study's, and is put on the period in place."""
    settings, zone = study.settings, study.settings.timezone
    files = [read_meter_file(study.path(meter.file), zone, meter) for meter in settings.meters]
    readings = combine([(file.path, file.readings()) for file in files], zone)
    base = read_epw(study.path(settings.typical_weather)) if settings.typical_weather else None
    epw = read_weather([study.path(name) for name in settings.weather], zone, settings.station, base)
    period = choose_period(study, readings, epw)
    weather = lay_on(epw, period.first, period.last, readings.hourly.index.tz)
    hours, notes = weather.hourly.index, period.readings.notes + weather.notes

    if settings.holidays is None and country_of(zone) == "none":
        notes.append(Note("no_holidays", "The study names no country, so public holidays count as working days."))
    if model.upgraded_from:
        versions = " to ".join(map(version_text, (model.upgraded_from, model.engine.version)))
        notes.append(Note("model_upgraded", f"A copy of the model was upgraded from EnergyPlus {versions}."))
    if settings.model.startswith("doe:"):
        # Sizes belong to the site, so they come from all the weather there is, whatever the period.
        size_for(model, lay_on(epw, *reach(epw, period.first, period.last), hours.tz).hourly, epw.elevation_m)
        text = f"The model is the reference building {settings.model}, sized for this weather. It is not of the site."
        notes.append(Note("reference_model", text))
    set_period(model, hours, zone)
    typical = None if epw.typical else _on(base or nearby_typical_year(epw), hours)
    days = study.calendar.describe(hours)
    return Site(model, weather, typical, period.readings.hourly.reindex(hours), period.readings.bills, days, notes)


def _on(epw: Epw | None, hours: pd.DatetimeIndex) -> Weather | None:
    covers = epw is not None and set(zip(hours.month, hours.day, strict=True)) <= epw.days()
    return lay_on(epw, hours[0].date(), hours[-1].date(), hours.tz) if epw and covers else None
