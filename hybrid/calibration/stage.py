"""The calibration stage: write the building's operation into the model, and fit its parameters to the meters."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from hybrid.building.driven import DrivenModel, Wiring, is_driven
from hybrid.building.outputs import end_uses
from hybrid.building.tuning import Edit
from hybrid.calibration.check import Check, Health, check
from hybrid.calibration.day_types import refine_days
from hybrid.calibration.lag import lag_notes
from hybrid.calibration.load_shapes import Stretch
from hybrid.calibration.loads import LOADS, Loads
from hybrid.calibration.misfit import USES, Misfit
from hybrid.calibration.operation import Source, usual_operation
from hybrid.calibration.priors import Estimate, choose_priors, fixed_estimate
from hybrid.calibration.search import Search, Trial
from hybrid.calibration.trials import LABEL, Run, Trials
from hybrid.curves import CurveFit
from hybrid.errors import InputError
from hybrid.events import Note
from hybrid.inputs.calendar import holidays_as_days_off
from hybrid.simulation.batch import Batch
from hybrid.site_data import Site
from hybrid.study import StudySettings


@dataclass(frozen=True, kw_only=True)
class Calibration(Check):
    after: pd.DataFrame
    """Energy of the calibrated model."""
    own_operation: pd.DataFrame
    operation: pd.DataFrame
    """Usual operation, which drives the calibrated model."""
    sources: dict[str, Source]
    wiring: Wiring
    sizes: dict[str, str]
    parameters: dict[str, Estimate] = field(default_factory=dict)
    edits: list[Edit] = field(default_factory=list)
    """The model's fields that the parameters changed."""
    curves: list[CurveFit] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
    """Of the loads that were recovered from the main meter."""

    @property
    def phases(self) -> dict[str, pd.DataFrame]:
        return {"before": self.before, "after": self.after}

    def driven_model(self, site: Site) -> DrivenModel:
        return DrivenModel(site.fitted_model, self.survey, site.conditions, self.wiring)


def calibrate(site: Site, settings: StudySettings, batch: Batch) -> Calibration:
    if is_driven(site.model):
        raise InputError(
            f"{settings.model}: this is a calibrated model. Its thermostats follow the area in use, so its occupied "
            "set points cannot be read from it. Make your changes in the model that it came from, and use that."
        )
    checked, uses = check(site, settings, batch)
    survey = checked.survey
    wiring = Wiring(
        installed_kw={load: survey.installed(load) for load in LOADS},
        setback_k={"heating": settings.hvac.heating_setback_k, "cooling": settings.hvac.cooling_setback_k},
        ventilation="full" if settings.hvac.ventilation == "full" else "in_use",
    )
    plain = DrivenModel(site.fitted_model, survey, site.conditions, wiring)
    own = checked.before[["lighting_kwh", "equipment_kwh"]].assign(
        hvac_in_use=plain.own_plant_hours(), occupancy=survey.share("occupancy")
    )
    days = refine_days(site.days, site.fitting.get("electricity_kwh"), settings.vacations)
    operation, sources = usual_operation(
        site.readings, own.apply(holidays_as_days_off, days=site.days), days, site.held_out
    )
    loads = Loads(site.fitting, operation, days, survey, settings)
    sources |= {f"{load}_kwh": Source("inferred", "electricity_kwh") for load in loads.recovered}

    priors, fixed = choose_priors(site, plain, uses, loads, settings)
    trials = Trials(site, loads, replace(wiring, tuning=fixed), priors, batch, settings.calibration.simulations - 1)
    best, estimates = _fit(trials, uses, Misfit.of(site.fitting, site.bills, days, loads.recovered, site.held_out_from))
    batch.progress(LABEL, trials.count, trials.count)

    wiring, loaded, output = best.run.wiring, best.run.loaded, best.run.output
    model, after = DrivenModel(site.fitted_model, survey, site.conditions, wiring), end_uses(output.hourly, site.hours)
    if wiring.tuning.get("unused_area_ventilation", 0) > 0.5:
        wiring = replace(wiring, ventilation="full")
    notes = loads.notes(loaded) + lag_notes(site.readings, after, survey.schedules["dst"])
    if trials.failed:
        text = f"EnergyPlus failed on {trials.failed} trial values, and the search went on without them. See logs/."
        notes.append(Note("trials_failed", text))
    shared: dict[str, Any] = {each.name: getattr(checked, each.name) for each in fields(Check)} | {
        "conditions": site.weather.hourly.join(days),
        "simulations": 1 + trials.count,
        "notes": checked.notes + notes + _model_notes(model, output.severe, wiring.setback_k),
        "end_uses": checked.end_uses | {"after": dict(zip(USES, best.energy.sum(axis=0).tolist(), strict=True))},
        "health": checked.health | {"after": Health.of(output)},
    }
    return Calibration(
        **shared,
        after=after,
        own_operation=own,
        operation=loaded.operation,
        sources=sources,
        wiring=wiring,
        sizes=output.sizes(),
        parameters=estimates | {name: fixed_estimate(name, value) for name, value in fixed.items()},
        edits=model.edits,
        curves=site.curves,
        stretches=loaded.stretches,
    )


def _fit(trials: Trials, uses: pd.DataFrame, misfit: Misfit) -> tuple[Trial[Run], dict[str, Estimate]]:
    start = trials.one(np.zeros(len(trials.priors)), uses[USES].to_numpy())
    if not (trials.priors and misfit.channels and trials.left > 1):
        return trials.settled(start), {prior.name: prior.estimate(0, 1) for prior in trials.priors}
    search = Search(trials.priors, misfit, trials.settled(start), trials)
    search.run()
    return trials.settled(search.best), search.estimates()


def _model_notes(model: DrivenModel, severe: list[str], setback_k: dict[str, float]) -> list[Note]:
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
    if severe:
        text = f"EnergyPlus finished with {len(severe)} kinds of severe error. The first: {severe[0]}"
        notes.append(Note("severe_errors", text))
    return notes
