"""Which parameters a model and its meters allow, each with its bounds and prior."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from hybrid.building.driven import DrivenModel
from hybrid.building.model import Model
from hybrid.building.parameters import BASE_LOADS, PARAMETERS
from hybrid.building.tuning import ELECTRIC_SHARE, TARGETS, UNMETERED_SHARE, check_factor, factor_range, heating_share
from hybrid.calibration.loads import Loads
from hybrid.core.columns import IMPORT
from hybrid.core.errors import InputError
from hybrid.study.settings import FILE_NAME, CalibrationInputs, ParameterSettings
from hybrid.study.site import Site

Z_90 = 1.645
UNDETERMINED_ABOVE = 0.7
"""A parameter is undetermined if the data leave this share of its prior's spread."""
LEAST_DEAD_BAND_K = 0.2
CURVE_SPREAD = 0.05
"""Of a chiller's efficiency or a pump's power, once its own table has been fitted."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    """`low` to `high` is a 90% interval."""
    prior: float
    bounds: tuple[float, float]
    unit: str
    status: Literal["fitted", "undetermined", "on_bound", "fixed"]


@dataclass(frozen=True)
class Prior:
    """A z-score is a value's distance from the centre in standard deviations."""

    name: str
    centre: float
    spread: float
    low: float
    high: float
    waits: bool = False
    """Whether it is held at its centre until the others have been fitted."""

    @property
    def is_factor(self) -> bool:
        return PARAMETERS[self.name].unit == "factor"

    def value(self, z_score: float) -> float:
        value = self.centre * np.exp(self.spread * z_score) if self.is_factor else self.centre + self.spread * z_score
        return float(f"{min(max(value, self.low), self.high):.5g}")

    def z_score(self, value: float) -> float:
        return (np.log(value / self.centre) if self.is_factor else value - self.centre) / self.spread

    def estimate(self, z_score: float, error: float) -> Estimate:
        value, low, high = (self.value(z_score + side * Z_90 * error) for side in (0, -1, 1))
        # None or all of a share is an answer, and so is no base load. A factor at its limit is a warning.
        answers = {"share": (0, 1), "kW": (0,)}.get(PARAMETERS[self.name].unit, ())
        limits = [bound for bound in (self.low, self.high) if bound not in answers]
        on_bound = any(abs(self.z_score(bound) - z_score) < 0.02 for bound in limits) and abs(z_score) > 0.02
        status: Literal["fitted", "undetermined"] = "undetermined" if error > UNDETERMINED_ABOVE else "fitted"
        bounds, unit = (self.low, self.high), PARAMETERS[self.name].unit
        return Estimate(value, low, high, self.centre, bounds, unit, "on_bound" if on_bound else status)


def fixed_estimate(name: str, value: float) -> Estimate:
    return Estimate(value, value, value, value, (value, value), PARAMETERS[name].unit, "fixed")


def choose_priors(
    site: Site, driven: DrivenModel, uses: pd.DataFrame, loads: Loads, settings: CalibrationInputs
) -> tuple[list[Prior], dict[str, float]]:
    """The parameters to tune, and the values of those that the study fixes. `uses` is of the model as it stands."""
    possible = {prior.name: prior for prior in _possible(site, driven, loads, settings)}
    priors, fixed = [], {}
    for name, parameter in PARAMETERS.items():
        if (stated := settings.parameters.get(name)) and name in possible:
            stated = _within_limits(site.fitted_model, name, stated)
        needs = parameter.needs or parameter.scales
        if name not in possible:
            if stated:
                raise InputError(
                    f"{FILE_NAME}: parameters.{name} does not apply to this model and these meters. Remove it. "
                    f"These do: {', '.join(possible)}."
                )
        elif stated and stated.fixed is not None:
            fixed[name] = stated.fixed
        elif not needs or uses.filter(needs).any(axis=None):
            priors.append(_as_stated(possible[name], stated or ParameterSettings()))
    if driven.heats_above_cooling({prior.name: prior.centre for prior in priors} | fixed):
        raise InputError(
            f"{FILE_NAME}: these set points would heat above the cooling set point. "
            f"The model has {driven.dead_band_k():g} K between the two."
        )
    return [prior for prior in priors if prior.low < prior.high], fixed


def _possible(site: Site, driven: DrivenModel, loads: Loads, settings: CalibrationInputs) -> list[Prior]:
    model, foreign = site.fitted_model, settings.model is None or settings.model.startswith("doe:")
    priors = {
        name: Prior(
            name,
            each.centre,
            each.generated_spread if foreign else each.spread,
            each.low,
            each.high,
            each.documented and not settings.building,
        )
        for name, each in PARAMETERS.items()
    }
    found = [
        replace(priors[name], low=max(priors[name].low, limits[0]), high=min(priors[name].high, limits[1]))
        for name in TARGETS
        if (limits := factor_range(model, name))
    ]
    measured = {fit.parameter for fit in site.curves}
    found = [replace(prior, spread=CURVE_SPREAD) if prior.name in measured else prior for prior in found]
    if not loads.recovered:
        found += [priors[f"{load}_power"] for load in loads.unmetered]
    for name, fuel in BASE_LOADS.items():
        if (mean_kw := _mean_kw(site, f"{fuel}_kwh")) and not (fuel == "electricity" and loads.recovered):
            found.append(replace(priors[name], spread=priors[name].spread * mean_kw, high=priors[name].high * mean_kw))
    if share := heating_share(model, ELECTRIC_SHARE):
        found.append(replace(priors["electric_heating_share"], centre=share.number or 0))
    # It sends heat where no meter shows it, so it is tuned only if the study says that there is such heat.
    if "gas_heating_share" in settings.parameters and heating_share(model, UNMETERED_SHARE):
        found.append(priors["gas_heating_share"])
    # A user's model says these itself, so they are tuned there only if the study asks.
    found += [
        priors[name] for name in ("equipment_heat", "heating_limit") if settings.building or name in settings.parameters
    ]
    room_k = max(0, driven.dead_band_k() - LEAST_DEAD_BAND_K) / 2
    if driven.has_role("heating"):
        heating = priors["heating_setpoint"]
        found += [replace(heating, high=min(heating.high, room_k)), priors["heating_setback"]]
    if driven.has_role("cooling"):
        cooling = priors["cooling_setpoint"]
        found += [replace(cooling, low=max(cooling.low, -room_k)), priors["cooling_setback"]]
    ventilated = driven.has_role("ventilation") or driven.has_role("fresh air")
    if loads.partly_used and ventilated and settings.hvac.ventilation == "auto":
        found.append(replace(priors["unused_area_ventilation"], centre=0.5))
    roles = {"occupancy": "occupancy", "airflow": "infiltration_follows_plant"}
    found += [priors[name] for role, name in roles.items() if driven.has_role(role)]
    return found


def _mean_kw(site: Site, meter: str) -> float:
    if meter in site.fitting:
        return float(np.nan_to_num(site.fitting[meter].mean()))
    billed = site.fitting_bills["use"]
    bills = site.fitting_bills[billed == (IMPORT if meter == "electricity_kwh" and meter not in {*billed} else meter)]
    return float(bills["kwh"].sum() / (24 * ((bills["end"] - bills["start"]).dt.days + 1).sum() or 1))


def _within_limits(model: Model, name: str, stated: ParameterSettings) -> ParameterSettings:
    """Bounds are drawn in to what the model's fields allow. A value beyond that is refused."""
    least, most = (name in TARGETS and factor_range(model, name)) or (-np.inf, np.inf)
    bounds = {"low": max(stated.low, least)} if stated.low is not None else {}
    bounds |= {"high": min(stated.high, most)} if stated.high is not None else {}
    for value in filter(None, (stated.fixed, stated.prior, *bounds.values())):
        try:
            check_factor(model, name, value)
        except InputError as error:
            raise InputError(f"{FILE_NAME}: parameters.{error}") from None
    return stated.model_copy(update=bounds)


def _as_stated(prior: Prior, stated: ParameterSettings) -> Prior:
    low, high = (own if given is None else given for own, given in ((prior.low, stated.low), (prior.high, stated.high)))
    centre = min(max(prior.centre, low), high) if stated.prior is None else stated.prior
    if not low <= centre <= high:
        raise InputError(
            f"{FILE_NAME}: parameters.{prior.name} needs low <= prior <= high, not {low:g}, {centre:g}, {high:g}."
        )
    return Prior(
        prior.name, centre, stated.spread or prior.spread, low, high, prior.waits and not stated.model_fields_set
    )
