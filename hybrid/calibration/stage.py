"""The calibration stage: write the building's operation into the model, and fit its parameters to the meters."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import pandas as pd

from hybrid.building.climate import in_weather
from hybrid.building.curves import CurveFit
from hybrid.building.driven import DrivenModel, Wiring, is_driven
from hybrid.building.outputs import end_uses
from hybrid.building.parameters import COOLING
from hybrid.building.tuning import Edit
from hybrid.calibration.check import check
from hybrid.calibration.day_types import refine_days
from hybrid.calibration.fitting import fit_parameters
from hybrid.calibration.lag import lag_notes
from hybrid.calibration.load_shapes import Stretch
from hybrid.calibration.loads import LOADS, Loads
from hybrid.calibration.misfit import Misfit
from hybrid.calibration.model_fit import Health, ModelFit, in_columns
from hybrid.calibration.operation import Source, usual_operation
from hybrid.calibration.priors import Estimate, choose_priors, fixed_estimate
from hybrid.calibration.restart import Restart
from hybrid.core.columns import GENERATION
from hybrid.core.errors import InputError
from hybrid.core.notes import Note
from hybrid.inputs.calendar import holidays_as_days_off
from hybrid.inputs.weather.epw import Weather
from hybrid.simulation.batch import Batch
from hybrid.simulation.output import Output
from hybrid.study.grid import metered_uses, with_exporting_hours
from hybrid.study.settings import CalibrationInputs
from hybrid.study.site import Site


@dataclass(frozen=True, kw_only=True)
class Calibration(ModelFit):
    after: pd.DataFrame
    """Energy of the calibrated model."""
    own_operation: pd.DataFrame
    operation: pd.DataFrame
    """Usual operation, which drives the calibrated model."""
    sources: dict[str, Source]
    wiring: Wiring
    sizes: dict[str, str]
    parameters: dict[str, Estimate] = field(default_factory=dict)
    uncertainty: dict[str, float] = field(default_factory=dict)
    """By fuel, the relative standard error that the parameters leave in the plant's end uses."""
    edits: list[Edit] = field(default_factory=list)
    """The model's fields that the parameters changed."""
    curves: list[CurveFit] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
    """Of the loads that were recovered from the main meter."""
    restarted: bool = False
    """Whether the search started from the study's last calibration."""

    @property
    def phases(self) -> dict[str, pd.DataFrame]:
        return {"before": self.before, "after": self.after}

    def energy_of(self, output: Output) -> pd.DataFrame:
        """A run of the calibrated model as an energy table with all of the study's columns."""
        return _energy(output, self, self.after)

    def driven_model(self, site: Site, weather: Weather | None = None) -> DrivenModel:
        """On the day types that it was calibrated with. In other `weather`, the ground and the mains move too."""
        weather = weather or site.weather
        conditions = weather.hourly.join(self.conditions[site.days.columns])
        return DrivenModel(
            in_weather(site.fitted_model, weather, usual=site.weather), self.survey, conditions, self.wiring
        )


def calibrate(
    site: Site, settings: CalibrationInputs, batch: Batch, last: Restart | None = None
) -> tuple[Calibration, Restart | None]:
    """The result, and where a later search may start. This one starts from `last`, if that is of the same model."""
    if is_driven(site.model):
        raise InputError(
            f"{settings.model}: this is a calibrated model. Its thermostats follow the area in use, so its occupied "
            "set points cannot be read from it. Make your changes in the model that it came from, and use that."
        )
    checked, uses = check(site, settings, batch)
    site, survey = replace(site, readings=checked.readings, bills=checked.bills), checked.survey
    wiring = Wiring(
        installed_kw={load: survey.installed(load) for load in LOADS},
        setback_k={"heating": settings.hvac.heating_setback_k, "cooling": settings.hvac.cooling_setback_k},
        ventilation="full" if settings.hvac.ventilation == "full" else "in_use",
        switching="zones" if settings.hvac.switching == "zones" else "proportional",
    )
    plain = DrivenModel(site.fitted_model, survey, site.conditions, wiring)
    own = checked.before[["lighting_kwh", "equipment_kwh"]].assign(
        hvac_in_use=plain.own_plant_hours(), occupancy=survey.share("occupancy")
    )
    fitting = with_exporting_hours(site.fitting, site.days, checked.generation)
    days = refine_days(site.days, fitting.get("electricity_kwh"), settings.vacations)
    operation, sources = usual_operation(
        site.readings.fillna(fitting), own.apply(holidays_as_days_off, days=site.days), days, site.held_out
    )
    site = replace(site, days=days)
    loads = Loads(fitting, operation, days, survey, settings)
    sources |= {f"{load}_kwh": Source("inferred", "electricity_kwh") for load in loads.recovered}

    priors, fixed = choose_priors(site, plain, uses, loads, settings)
    fitted = fit_parameters(
        site,
        loads,
        replace(wiring, tuning=fixed),
        priors,
        Misfit.of(site.fitting, site.fitting_bills, days, loads.recovered, list(uses), checked.generation),
        uses,
        batch,
        budget=settings.calibration.simulations - 1,
        try_zones=settings.hvac.switching == "auto" and loads.partly_used and plain.has_own_units(),
        last=last,
    )

    best = fitted.best
    wiring, loaded, output = best.run.wiring, best.run.loaded, best.run.output
    model = DrivenModel(site.fitted_model, survey, site.conditions, wiring)
    after = _energy(output, checked, checked.before)
    if wiring.tuning.get("unused_area_ventilation", 0) > 0.5:
        wiring = replace(wiring, ventilation="full")
    notes = loads.notes(loaded) + lag_notes(site.readings, after, survey.schedules["dst"])
    if fitted.failed:
        text = f"EnergyPlus failed on {fitted.failed} trial values, and the search went on without them. See logs/."
        notes.append(Note("trials_failed", text))
    shared: dict[str, Any] = {each.name: getattr(checked, each.name) for each in fields(ModelFit)} | {
        "before": in_columns(checked.before, after, checked.before.get(GENERATION)),
        "conditions": site.weather.hourly.join(days),
        "simulations": 1 + fitted.simulations,
        "notes": checked.notes
        + notes
        + _model_notes(model, output.severe, wiring.setback_k, cooled=uses.filter(COOLING).any(axis=None)),
        "end_uses": checked.end_uses | {"after": dict(zip(uses, best.energy.sum(axis=0).tolist(), strict=True))},
        "health": checked.health | {"after": Health.of(output)},
    }
    calibration = Calibration(
        **shared,
        after=after,
        own_operation=own,
        operation=loaded.operation,
        sources=sources,
        wiring=wiring,
        sizes=output.sizes(),
        parameters=fitted.estimates | {name: fixed_estimate(name, value) for name, value in fixed.items()},
        uncertainty=fitted.uncertainty,
        edits=model.edits,
        curves=site.curves,
        stretches=loaded.stretches,
        restarted=fitted.was_restarted,
    )
    return calibration, fitted.restart


def _energy(output: Output, fit: ModelFit, like: pd.DataFrame) -> pd.DataFrame:
    """Metered generation stands, moved by as much as the run's differs from that of the model as it stands."""
    energy = end_uses(output.hourly, fit.readings.index)
    generation = energy.get(GENERATION, fit.generation)
    if GENERATION in energy and GENERATION in metered_uses(fit.readings, fit.bills):
        has_own = not fit.before[GENERATION].equals(fit.generation)
        generation = (fit.generation + generation - has_own * fit.before[GENERATION]).clip(lower=0)
    return in_columns(energy, like, generation)


def _model_notes(model: DrivenModel, severe: list[str], setback_k: dict[str, float], *, cooled: bool) -> list[Note]:
    notes = [
        Note(
            "stated_setback",
            f"The model has no {role} set-back, so area out of use is set back by {setback_k[role]:g} K.",
        )
        for role in model.stated_setbacks()
        if cooled or role == "heating"
    ]
    if not model.has_thermostats():
        notes.append(
            Note("no_thermostats", "The model has no heating or cooling thermostat for the HVAC share to move.")
        )
    if severe:
        text = f"EnergyPlus finished with {len(severe)} kinds of severe error. The first: {severe[0]}"
        notes.append(Note("severe_errors", text))
    return notes
