"""The model as it stands against the meters: one run."""

from dataclasses import dataclass

import pandas as pd

from hybrid.building.outputs import end_uses, end_uses_present, split_uses
from hybrid.building.survey import floor_area_m2, read_survey, survey_text
from hybrid.calibration.model_fit import Health, ModelFit
from hybrid.core.columns import ALWAYS
from hybrid.core.errors import InputError
from hybrid.engine.installation import version_text
from hybrid.simulation.batch import Batch
from hybrid.simulation.output import Output
from hybrid.study.settings import SiteSettings
from hybrid.study.site import Site


@dataclass(frozen=True, kw_only=True)
class Check(ModelFit):
    """Nothing was fitted, so the model had to predict every reading."""

    @property
    def phases(self) -> dict[str, pd.DataFrame]:
        return {"before": self.before}


def check(site: Site, settings: SiteSettings, batch: Batch) -> tuple[Check, pd.DataFrame]:
    """The result, and the model's hourly energy as `split_uses` has it."""
    job = site.job("model as it stands", survey_text(site.model))
    (run,) = batch.run([job], count=1, label="Model as it stands")
    _check_meters(site, run, settings.model or "The generated model")
    uses = split_uses(run.hourly, site.hours)
    result = Check(
        readings=site.readings,
        bills=site.bills,
        before=end_uses(run.hourly, site.hours),
        conditions=site.conditions,
        typical_weather=site.typical.hourly if site.typical else pd.DataFrame(),
        typical_place=site.typical.place if site.typical else "",
        survey=read_survey(run.hourly, run.design, run.tables, site.hours),
        simulations=1,
        energyplus=version_text(site.model.engine.version),
        notes=site.notes,
        held_out_from=site.held_out_from,
        floor_area_m2=floor_area_m2(run.tables),
        end_uses={"before": uses.sum().to_dict()},
        health={"before": Health.of(run)},
        files=site.files,
    )
    return result, uses


def _check_meters(site: Site, run: Output, model_name: str) -> None:
    """EnergyPlus only warns about a meter that a model lacks."""
    present = end_uses_present(run.hourly)
    totals = site.readings.sum().to_dict() | site.bills.groupby("use")["kwh"].sum().to_dict()
    for name in ALWAYS:
        if name not in present and totals.get(name, 0) > 0:
            raise InputError(
                f"{model_name}: there are readings of {name}, but the model has no such meter. It has "
                f"{', '.join(present) or 'none'}. Add that use to the model, or remove the column."
            )
