"""Fit the parameters: from their priors, or from where the last calibration of the same model ended."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from hybrid.building.driven import Wiring
from hybrid.building.outputs import SPLIT
from hybrid.calibration.loads import Loads
from hybrid.calibration.misfit import Misfit
from hybrid.calibration.priors import Estimate, Prior
from hybrid.calibration.restart import Restart
from hybrid.calibration.sample import Sample, choose_sample
from hybrid.calibration.search import Search, Trial
from hybrid.calibration.trials import LABEL, Anchor, Run, Trials
from hybrid.core.cache import fingerprint
from hybrid.core.fuels import THERMAL_FUELS
from hybrid.simulation.batch import Batch
from hybrid.study.billing import bill_of
from hybrid.study.site import Site

LEAST_BUDGET = 3
"""Whole-period runs, after the one of the model as it stands. With fewer, only the schedules are calibrated."""


@dataclass(frozen=True)
class Fitted:
    best: Trial[Run]
    """A run of the whole period at the model's own settings."""
    estimates: dict[str, Estimate]
    uncertainty: dict[str, float]
    simulations: int
    """The work done, in whole-period runs, rounded up."""
    failed: int
    restart: Restart | None = None
    was_restarted: bool = False


def fit_parameters(
    site: Site,
    loads: Loads,
    wiring: Wiring,
    priors: list[Prior],
    misfit: Misfit,
    as_it_stands: pd.DataFrame,
    batch: Batch,
    *,
    budget: int,
    try_zones: bool,
    last: Restart | None,
) -> Fitted:
    """`try_zones` lets the readings say whether whole zones are switched."""
    model_hash = fingerprint(site.fitted_model.text(), site.weather.text, wiring, try_zones, *site.model.files.values())
    fitted_hours = _covered(site.fitting, site.fitting_bills)
    held_out_hours = _covered(site.readings.where(site.held_out, axis=0), site.bills.drop(site.fitting_bills.index))
    if last and (last.model != model_hash or (last.fitted_hours & held_out_hours).any()):
        last = None
    if last:
        sample = Sample(site.hours, tuple(last.first_days.tolist()))
    else:
        sample = choose_sample(site.conditions.join(loads.operation), pd.Series(fitted_hours.any(axis=0), site.hours))
    trials = Trials(
        site=site, loads=loads, wiring=wiring, priors=priors, as_it_stands=as_it_stands, sample=sample, batch=batch,
        budget=budget,
    )  # fmt: skip
    if budget < LEAST_BUDGET or not (misfit.terms and priors):
        fitted = _schedules_alone(trials)
    else:
        with threadpool_limits(1):  # Idle threads would spin on the cores that EnergyPlus needs.
            search = _restarted(trials, misfit, last) if last else _from_the_priors(trials, misfit, try_zones=try_zones)
        fitted = replace(
            _findings(search, trials, misfit),
            restart=_restart_point(search, trials, model_hash, fitted_hours | (last.fitted_hours if last else False)),
            was_restarted=last is not None,
        )
    batch.progress(LABEL, trials.count, trials.count)
    return fitted


def _covered(readings: pd.DataFrame, bills: pd.DataFrame) -> np.ndarray:
    """A row for hourly readings and one for bills: whether any covers each hour."""
    billed = [bill_of(readings.index, own) >= 0 for _, own in bills.groupby("use")]
    return np.array([readings.notna().any(axis=1), np.any([np.zeros(len(readings), bool), *billed], axis=0)])


def _schedules_alone(trials: Trials) -> Fitted:
    centres = np.zeros(len(trials.priors))
    best = trials.whole(centres, trials.as_it_stands.to_numpy())
    if trials.loads.recovered and trials.budget > 1:
        best = trials.whole(centres, best.energy)
    return Fitted(best, {prior.name: prior.estimate(0, 1) for prior in trials.priors}, {}, ceil(trials.work), 0)


def _from_the_priors(trials: Trials, misfit: Misfit, *, try_zones: bool) -> Search[Run]:
    centres, energy = np.zeros(len(trials.priors)), trials.as_it_stands.to_numpy()
    starts = [trials.first(centres, energy)]
    if try_zones and trials.left(whole_runs=1) > 4:
        trials.wiring = replace(trials.wiring, switching="zones")
        starts.append(trials.first(centres, energy))
        starts.sort(key=lambda trial: misfit.cost_of_shape(trial.energy))
        trials.wiring = replace(trials.wiring, switching=starts[0].run.wiring.switching)
    start = trials.first(centres, starts[0].energy) if trials.loads.recovered else starts[0]
    search = Search(trials.priors, misfit, start, trials)
    search.run()
    return search


def _restarted(trials: Trials, misfit: Misfit, last: Restart) -> Search[Run]:
    trials.wiring, trials.coarse = replace(trials.wiring, switching=last.switching.item()), bool(last.coarse)
    trials.anchor_at(Anchor(last.anchor_whole, last.anchor_sampled))
    values = dict(zip(last.names.tolist(), last.values.tolist(), strict=True))
    z_scores = np.array(
        [prior.z_score(np.clip(values.get(prior.name, prior.centre), prior.low, prior.high)) for prior in trials.priors]
    )
    search = Search(trials.priors, misfit, trials.first(z_scores, last.anchor_whole), trials)
    search.resume(dict(zip(values, map(trials.extension, last.slopes), strict=True)))
    return search


def _findings(search: Search[Run], trials: Trials, misfit: Misfit) -> Fitted:
    estimates, of_totals = search.findings()
    kwh, errors = pd.Series(search.best.energy.sum(axis=0), misfit.uses), pd.Series(of_totals, misfit.uses)
    plant = {"electricity_kwh": SPLIT["hvac_kwh"]} | {fuel: SPLIT[fuel] for fuel in THERMAL_FUELS}
    shares = {
        fuel: float(np.linalg.norm(errors[uses]) / (kwh[uses].sum() or 1))
        for fuel, uses in plant.items()
        if uses[0] in kwh
    }
    return Fitted(search.best, estimates, shares, ceil(trials.work - 1e-9), trials.failed)


def _restart_point(search: Search[Run], trials: Trials, model_hash: str, fitted_hours: np.ndarray) -> Restart | None:
    slopes, tuning = search.slopes(), search.best.run.wiring.tuning
    if trials.anchor is None:
        return None
    return Restart(
        model=np.array(model_hash),
        fitted_hours=fitted_hours,
        first_days=np.array(trials.sample.first_days),
        switching=np.array(trials.wiring.switching),
        coarse=np.array(trials.coarse),
        names=np.array(list(slopes)),
        values=np.array([tuning[name] for name in slopes]),
        slopes=np.array([each[trials.sample.rows] for each in slopes.values()], dtype=np.float32),
        anchor_whole=trials.anchor.whole,
        anchor_sampled=trials.anchor.sampled,
    )
