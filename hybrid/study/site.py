"""A study's files, read and put on one period."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from hybrid.building.climate import relocate
from hybrid.building.curves import CurveFit, fit_curves
from hybrid.building.generated import generate, template_files
from hybrid.building.geometry import floor_area_m2
from hybrid.building.model import Model
from hybrid.building.period import set_period
from hybrid.building.solar import add_solar, generates
from hybrid.core.cache import sha256_of
from hybrid.core.columns import GENERATION, IMPORT
from hybrid.core.errors import InputError
from hybrid.core.fuels import THERMAL_FUELS
from hybrid.core.notes import Note
from hybrid.engine.installation import version_text
from hybrid.inputs.calendar import country_of
from hybrid.inputs.meters.reading import read_meter_files
from hybrid.inputs.meters.readings import combine
from hybrid.inputs.references import locate
from hybrid.inputs.text import read_bytes
from hybrid.inputs.weather.epw import Epw, Weather, lay_on, reach, read_epw
from hybrid.inputs.weather.sources import nearby_typical_year, read_weather
from hybrid.inputs.working_days import learn_days
from hybrid.inputs.working_hours import check_clock
from hybrid.simulation.run import Job
from hybrid.study.grid import metered_uses, renamed
from hybrid.study.held_out import HELD_OUT, fitting_bills, week_folds
from hybrid.study.period import choose_period
from hybrid.study.plausibility import check_solar_size
from hybrid.study.settings import FILE_NAME, Study
from hybrid.study.signature import is_cooled


@dataclass(frozen=True)
class Record:
    """What is known of the building, apart from its model."""

    weather: Weather
    typical: Weather | None
    """A typical year on the same dates, if the weather is real and there is one to compare it with."""
    readings: pd.DataFrame
    """Every hour of the period; NaN where there is no reading."""
    bills: pd.DataFrame
    days: pd.DataFrame
    held_out_from: dt.date | None

    @property
    def hours(self) -> pd.DatetimeIndex:
        return self.readings.index

    @cached_property
    def conditions(self) -> pd.DataFrame:
        return self.weather.hourly.join(self.days)

    @cached_property
    def held_out(self) -> pd.Series:
        return week_folds(self.readings, self.held_out_from) == HELD_OUT

    @cached_property
    def fitting(self) -> pd.DataFrame:
        """The readings that may be fitted to."""
        return self.readings.mask(self.held_out, axis=0)

    @cached_property
    def fitting_bills(self) -> pd.DataFrame:
        kept = (fitting_bills(own, self.held_out_from) for _, own in self.bills.groupby("use"))
        return pd.concat([self.bills[:0], *kept])


@dataclass(frozen=True)
class Site(Record):
    model: Model
    """As it stands."""
    fitted_model: Model
    """With the study's chiller and pump curves."""
    curves: list[CurveFit]
    files: dict[str, str]
    notes: list[Note]
    other_weather: Callable[[str], Weather]
    """Another EPW or station file, on the same dates."""
    units: dict[str, str]
    """The unit in which each use was read."""

    def job(self, name: str, model_text: str, weather: Weather | None = None) -> Job:
        return Job(
            name, model_text, (weather or self.weather).text, len(self.hours), self.model.files, self.model.engine
        )


def read_site(study: Study, model: Model | None, *, calibrated: bool = False) -> Site:
    """`model` is the study's, and is put on the period in place. Without one, one is generated.

    The clock and the panels of a study that is `calibrated` already are not questioned again.
    """
    settings, zone = study.settings, study.settings.timezone
    files = read_meter_files([(study.path(meter.file), meter) for meter in settings.meters], zone)
    readings = combine([(file.path, file.readings()) for file in files], zone)
    for file in () if calibrated else files:
        if any(meter.clock_assumed and meter.hourly is not None for meter in file.meters):
            check_clock(file.path, file.readings().hourly, study.calendar)
    base = read_epw(study.path(settings.typical_weather)) if settings.typical_weather else None
    epw = read_weather([study.path(name) for name in settings.weather], zone, settings.station, base)
    period = choose_period(study, readings, epw)
    weather = lay_on(epw, period.first, period.last, readings.hourly.index.tz)
    hours, notes = weather.hourly.index, period.readings.notes + weather.notes
    record = Record(
        weather,
        None if epw.typical else _on(base or nearby_typical_year(epw), hours),
        period.readings.hourly.reindex(hours),
        period.readings.bills,
        study.calendar.describe(hours),
        settings.calibration.held_out_from,
    )
    if record.fitting.count().sum() + len(record.fitting_bills) == 0:
        raise InputError(f"{study.folder / FILE_NAME}: held_out_from leaves no readings to fit. Choose a later day.")

    days, learned = learn_days(record.days, record.fitting, study.calendar)
    record, notes = replace(record, days=days), notes + learned
    if settings.holidays is None and country_of(zone) == "none":
        notes.append(Note("no_holidays", "The study names no country, so public holidays count as working days."))
    is_prepared = model is not None and settings.building is not None  # It is the stored copy of a generated model.
    if model is None:
        model = _generated(study, record, epw, notes)
    if settings.solar and not is_prepared:
        if generates(model):
            raise InputError(f"{study.folder / FILE_NAME}: the model has generators of its own. Remove [solar].")
        if not calibrated:
            check_solar_size(settings.solar, floor_area_m2(model))
        add_solar(model, settings.solar, latitude=epw.latitude)
    if model.upgraded_from:
        versions = " to ".join(map(version_text, (model.upgraded_from, model.engine.version)))
        notes.append(Note("model_upgraded", f"A copy of the model was upgraded from EnergyPlus {versions}."))
    if is_reference := (settings.model or "").startswith("doe:"):
        text = f"The model is the reference building {settings.model}, sized for this weather. It is not of the site."
        notes.append(Note("reference_model", text))
    if (is_reference or settings.building) and not is_prepared:
        relocate(model, epw)
    set_period(model, hours, zone)
    fitted = model.copy() if settings.curves else model
    curves = [fit for entry in settings.curves for fit in fit_curves(fitted, entry, study.path(entry.file))]
    hashes = {name: sha256_of(read_bytes(study.path(name))) for name in study.input_names}

    def other_weather(name: str) -> Weather:
        other = read_weather([locate(name, Path())], zone, settings.station, base)
        reach(other, period.first, period.last)
        laid = lay_on(other, period.first, period.last, hours.tz)
        return replace(laid, notes=[note for note in laid.notes if note.name != "weather_of_another_year"])

    return Site(
        **_fields(record),
        other_weather=other_weather,
        model=model,
        fitted_model=fitted,
        curves=curves,
        files=hashes,
        notes=notes,
        units={meter.use: meter.unit for file in files for meter in file.meters},
    )


def _fields(record: Record) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _generated(study: Study, record: Record, epw: Epw, notes: list[Note]) -> Model:
    building = study.settings.building
    assert building is not None
    metered = metered_uses(record.readings, record.bills)
    fuels = [fuel for column, fuel in THERMAL_FUELS.items() if column in metered]
    # Sunshine brings both cooling and generation, so an import meter can hide the one behind the other.
    hidden = (study.settings.solar or GENERATION in metered) and "hvac_kwh" not in metered
    cooled = building.cooled
    if cooled is None and building.hvac == "mixed" and not hidden and all(fuel.serves != "cooling" for fuel in fuels):
        readings, bills = record.fitting, record.fitting_bills
        if "electricity_kwh" not in metered:
            readings, bills = renamed(readings, bills, IMPORT, "electricity_kwh")
        cooled = is_cooled(readings, bills, record.weather.hourly["dry_bulb_c"], record.days)
        if not cooled:
            text = "Electricity does not rise in warm weather, so the generated model has no cooling."
            notes.append(Note("no_cooling_found", text))
    text = (
        f"The model was generated from the floor area ({building.floor_area_m2:,.0f} m²) and the number of floors "
        f"({building.floors}). Its shape, fabric and systems are assumed, and its parameters stand for the building "
        "as a whole, not for any one part."
    )
    notes.append(Note("generated_model", text))
    return generate(building, epw, template_files(study.folder), cooled=cooled is not False, fuels=fuels)


def _on(epw: Epw | None, hours: pd.DatetimeIndex) -> Weather | None:
    covers = epw is not None and set(zip(hours.month, hours.day, strict=True)) <= epw.days()
    return lay_on(epw, hours[0].date(), hours[-1].date(), hours.tz) if epw and covers else None
