"""The model as it stands against the meters: one run."""

from dataclasses import dataclass, replace

import pandas as pd

from hybrid.building import geometry
from hybrid.building.outputs import end_uses, meters_present, split_uses
from hybrid.building.solar import generates
from hybrid.building.supply import heating_fuels
from hybrid.building.survey import floor_area_m2, read_survey, survey_text
from hybrid.calibration.model_fit import Health, ModelFit, in_columns
from hybrid.core.columns import ENERGY, GENERATION
from hybrid.core.errors import InputError
from hybrid.engine.installation import version_text
from hybrid.simulation.batch import Batch
from hybrid.simulation.output import Output
from hybrid.study import grid
from hybrid.study.plausibility import check_intensities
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
    has_generation = generates(site.model) or GENERATION in grid.metered_uses(site.readings, site.bills)
    electricity = None
    if not has_generation:
        electricity = grid.without_generation(site.readings, site.bills, site.conditions["ghi_w_m2"])
        site = replace(site, readings=electricity.readings, bills=electricity.bills)

    check_intensities(
        site.readings,
        site.bills,
        site.conditions["dry_bulb_c"],
        floor_area_m2=geometry.floor_area_m2(site.model),
        units=site.units,
        confirmed=settings.unusual_intensity,
        has_other_heat=_has_other_heat(site, settings),
        generates=has_generation,
    )

    job = site.job("model as it stands", survey_text(site.model))
    (run,) = batch.run([job], count=1, label="Model as it stands")
    _check_meters(site, run, settings.model or "The generated model")
    energy, uses = end_uses(run.hourly, site.hours), split_uses(run.hourly, site.hours)
    if electricity is None:
        electricity = grid.with_generation(site.readings, site.bills, site.conditions, energy, settings.main_meter)
    metered = grid.metered_uses(electricity.readings, electricity.bills)
    result = Check(
        readings=electricity.readings,
        bills=electricity.bills,
        before=in_columns(energy, metered, energy.get(GENERATION, electricity.generation)),
        generation=electricity.generation,
        own_use_is_metered=electricity.own_use_is_metered,
        conditions=site.conditions,
        typical_weather=site.typical.hourly if site.typical else pd.DataFrame(),
        typical_place=site.typical.place if site.typical else "",
        survey=read_survey(run.hourly, run.design, run.tables, site.hours),
        simulations=1,
        energyplus=version_text(site.model.engine.version),
        notes=electricity.with_notes_of_files(site.notes),
        held_out_from=site.held_out_from,
        floor_area_m2=floor_area_m2(run.tables),
        end_uses={"before": uses.sum().to_dict()},
        health={"before": Health.of(run)},
        files=site.files,
    )
    return result, uses


def _has_other_heat(site: Site, settings: SiteSettings) -> bool:
    """Whether the model heats its rooms with electricity, or with a fuel that has no meter."""
    if settings.building and settings.building.hvac == "mixed":
        return False  # It has electric heaters only because its system is not known.
    metered = grid.metered_uses(site.readings, site.bills) - {"electricity_kwh"}
    fuels = heating_fuels(site.model)
    return not fuels or not fuels <= metered


def _check_meters(site: Site, run: Output, model_name: str) -> None:
    """EnergyPlus only warns about a meter that a model lacks."""
    present = meters_present(run.hourly)
    totals = site.readings.sum().to_dict() | site.bills.groupby("use")["kwh"].sum().to_dict()
    for name in ENERGY:
        if name not in present and totals.get(name, 0) > 0:
            raise InputError(
                f"{model_name}: there are readings of {name}, but the model has no such meter. It has "
                f"{', '.join(present) or 'none'}. Add that use to the model, or remove the column."
            )
