"""The calibration stage: survey the model, write the metered schedules into it, and judge it."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from hybrid.building.driven import DrivenModel, Ventilation, Wiring, is_driven
from hybrid.building.outputs import end_uses, end_uses_present
from hybrid.building.survey import Survey, read_survey, survey_text
from hybrid.calibration.bills import spread
from hybrid.calibration.lag import lag_notes
from hybrid.calibration.loads import calibrate_loads
from hybrid.calibration.operation import Source, usual_operation
from hybrid.calibration.verdict import MeterFit, billed, judge, judge_bills, shape_misfit
from hybrid.calibration.weeks import HELD_OUT, week_folds
from hybrid.engine.installation import version_text
from hybrid.errors import InputError
from hybrid.events import Note
from hybrid.inputs.calendar import holidays_as_days_off
from hybrid.inputs.coverage import Coverage, coverage
from hybrid.inputs.meters.layout import ENERGY
from hybrid.simulation.batch import Batch
from hybrid.simulation.output import Output
from hybrid.site_data import Site
from hybrid.study import StudySettings

MARGIN = 5
"""Points of CV(RMSE) by which full ventilation must fit better. Less could as well be infiltration."""


@dataclass(frozen=True)
class Calibration:
    """Tables other than `bills` have a row for every hour of the period, in local standard time."""

    readings: pd.DataFrame
    bills: pd.DataFrame
    before: pd.DataFrame
    """Energy of the model as it stood."""
    after: pd.DataFrame
    """Energy of the calibrated model."""
    own_operation: pd.DataFrame
    operation: pd.DataFrame
    """Usual operation, which drives the calibrated model."""
    sources: dict[str, Source]
    conditions: pd.DataFrame
    """Weather, and the civil `date`, `hour` and `day_type`."""
    typical_weather: pd.DataFrame
    """Empty if the weather is itself a typical year, or there is none to compare it with."""
    typical_place: str
    survey: Survey
    wiring: Wiring
    sizes: dict[str, str]
    simulations: int
    energyplus: str
    notes: list[Note]

    @cached_property
    def folds(self) -> pd.Series:
        return week_folds(self.readings)

    @cached_property
    def meters(self) -> dict[str, MeterFit]:
        return judge(self.readings, self.before, self.after, self.folds == HELD_OUT) | judge_bills(self.billed)

    @cached_property
    def billed(self) -> dict[str, pd.DataFrame]:
        return billed(self.bills, self.readings, self.before, self.after)

    @cached_property
    def spread_bills(self) -> pd.DataFrame:
        """The bills as hourly energy, in the calibrated model's shape."""
        columns = {use: spread(own, self.after[use]) for use, own in self.bills.groupby("use")}
        return pd.DataFrame(columns, self.after.index)

    @cached_property
    def coverage(self) -> dict[str, Coverage]:
        return {name: coverage(hourly) for name, hourly in self.readings.items()}

    @property
    def passes(self) -> bool | None:
        """Whether all that the model had to predict meets Guideline 14; None if that is nothing."""
        checks = [fit.passes for meter in self.meters.values() for fit in meter.checks.values()]
        return all(checks) if checks else None

    def driven_model(self, site: Site) -> DrivenModel:
        return DrivenModel(site.model, self.survey, site.days, self.wiring)


def calibrate(site: Site, settings: StudySettings, batch: Batch) -> Calibration:
    if is_driven(site.model):
        raise InputError(
            f"{settings.model}: this is a calibrated model. Its thermostats follow the area in use, so its occupied "
            "set points cannot be read from it. Make your changes in the model that it came from, and use that."
        )
    job = site.job("model as it stands", survey_text(site.model))
    (first,) = batch.run([job], count=1, label="Model as it stands")
    _check_meters(site, first, settings.model)
    survey = read_survey(first.hourly, first.design, first.tables, site.hours)
    before = end_uses(first.hourly, site.hours)

    held_out = week_folds(site.readings) == HELD_OUT
    installed_kw, loads, notes = calibrate_loads(site, survey, before, held_out, settings)
    setback_k = {"heating": settings.hvac.heating_setback_k, "cooling": settings.hvac.cooling_setback_k}
    choices: list[Ventilation] = ["in_use", "full"]
    choices = [choice for choice in choices if settings.hvac.ventilation in (choice, "auto")]
    if "hvac_in_use" not in site.readings:
        # The share is only ever 0 or 1, so the readings cannot tell the two ways of ventilating apart.
        choices = choices[:1]
    wirings = [Wiring(installed_kw=installed_kw, setback_k=setback_k, ventilation=choice) for choice in choices]
    models = [DrivenModel(site.model, survey, site.days, wiring) for wiring in wirings]

    own = before[["lighting_kwh", "equipment_kwh"]].assign(
        hvac_in_use=models[0].own_plant_hours(), occupancy=survey.share("occupancy")
    )
    assumed = own.assign(**loads).apply(holidays_as_days_off, days=site.days)
    operation, sources = usual_operation(site.readings, assumed, site.days, held_out)

    jobs = [site.job(f"calibrated model {n}", model.text(operation)) for n, model in enumerate(models, start=1)]
    runs = batch.run(jobs, count=len(jobs), label="Calibrated schedules")
    energies = [end_uses(run.hourly, site.hours) for run in runs]
    best = min(range(len(runs)), key=lambda n: shape_misfit(site.readings[~held_out], energies[n]) + n * MARGIN)
    notes += lag_notes(site.readings, energies[best], survey.schedules["dst"])
    return Calibration(
        readings=site.readings,
        bills=site.bills,
        before=before,
        after=energies[best],
        own_operation=own,
        operation=operation,
        sources=sources,
        conditions=site.weather.hourly.join(site.days),
        typical_weather=site.typical.hourly if site.typical else pd.DataFrame(),
        typical_place=site.typical.place if site.typical else "",
        survey=survey,
        wiring=wirings[best],
        sizes=runs[best].sizes(),
        simulations=1 + len(runs),
        energyplus=version_text(site.model.engine.version),
        notes=site.notes + notes + _model_notes(models[best], runs[best], setback_k),
    )


def _check_meters(site: Site, run: Output, model_name: str) -> None:
    """EnergyPlus only warns about a meter that a model lacks."""
    present = end_uses_present(run.hourly)
    totals = site.readings.sum().to_dict() | site.bills.groupby("use")["kwh"].sum().to_dict()
    for name in ENERGY:
        if name not in present and totals.get(name, 0) > 0:
            raise InputError(
                f"{model_name}: there are readings of {name}, but the model has no such meter. It has "
                f"{', '.join(present) or 'none'}. Add that use to the model, or remove the column."
            )


def _model_notes(model: DrivenModel, run: Output, setback_k: dict[str, float]) -> list[Note]:
    notes = [
        Note(
            "stated_setback",
            f"The model has no {role} set-back, so area out of use is set back by {setback_k[role]:g} K.",
        )
        for role in model.stated_setbacks()
    ]
    if not model.has_thermostats():
        notes.append(
            Note("no_thermostats", "The model has no heating or cooling thermostat for the HVAC share to move.")
        )
    if run.severe:
        text = f"EnergyPlus finished with {len(run.severe)} kinds of severe error. The first: {run.severe[0]}"
        notes.append(Note("severe_errors", text))
    return notes
