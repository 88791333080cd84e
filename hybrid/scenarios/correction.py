"""Carry the model's change over to usual operation as the meters have it, keeping the physics' sign and its zero.

A use changes by the share by which it changes in the model. No total can then move against the model, a use that the
model switches off is zero, and no change gives usual operation exactly.
"""

import numpy as np
import pandas as pd

from hybrid.core.columns import GENERATION
from hybrid.core.fuels import THERMAL_FUELS
from hybrid.study.end_uses import LOAD_COLUMNS, days_of, months_of, remainder, without_negative_hours

HVAC, REMAINDER = "hvac_kwh", "other_kwh"
MOST_FACTOR = 3
"""The meters correct a rise by at most this factor either way, and only until the use is this many times its usual
size. They say nothing of a use that the model hardly had."""
UNCHANGED_DAYS_WEIGHT = 0.25
"""Each day counts as if it had this share of the mean day's use and change as well. A day on which the model uses
next to nothing then cannot decide the factor."""
LEAST_NET_SHARE = 0.25
"""Where end uses pull against each other, electricity still changes by at least this share of the model's change."""


def carry_over(usual: pd.DataFrame, baseline: pd.DataFrame, scenario: pd.DataFrame) -> pd.DataFrame:
    """The scenario's energy as the meters would have it.

    The three tables have the same hours and columns. `usual` is usual operation as the meters have it, and `baseline`
    and `scenario` are as the model has them.
    """
    result = usual.copy()
    for name in usual.columns.intersection([*THERMAL_FUELS, GENERATION]):
        factor = _factor(usual[name], baseline[name], scenario[name])
        result[name] = _changed(usual[name], baseline[name], scenario[name], factor)
    for name in LOAD_COLUMNS:
        in_proportion = usual[name] * (scenario[name] / baseline[name])
        result[name] = in_proportion.where(baseline[name] > 0, usual[name] + scenario[name])

    metered, before, after = (
        pd.DataFrame({HVAC: table[HVAC], REMAINDER: remainder(table).clip(lower=0)})
        for table in (usual, baseline, scenario)
    )
    factors = pd.Series({name: _factor(metered[name], before[name], after[name]) for name in metered})
    # What the remainder has beyond the model's is load that the model lacks, and no scenario reaches that.
    factors[REMAINDER] = min(factors[REMAINDER], 1)
    loads = (result - usual)[LOAD_COLUMNS].sum(axis=1)
    modelled_loads = (scenario - baseline)[LOAD_COLUMNS].sum(axis=None)
    factors = _keeping_the_net_sign(factors, metered.sum(), before.sum(), after.sum(), loads.sum(), modelled_loads)
    changed = pd.DataFrame(
        {name: _changed(metered[name], before[name], after[name], factors[name]) for name in metered}
    )
    result[HVAC] = changed[HVAC]
    result["electricity_kwh"] = (usual["electricity_kwh"] + loads + (changed - metered).sum(axis=1)).clip(lower=0)
    if _switched_off(baseline["electricity_kwh"], scenario["electricity_kwh"]):
        result[["electricity_kwh", *LOAD_COLUMNS, HVAC]] = 0.0
    return result


def _switched_off(baseline: pd.Series, scenario: pd.Series) -> bool:
    return bool(baseline.any() and not scenario.any())


def _factor(usual: pd.Series, baseline: pd.Series, scenario: pd.Series) -> float:
    """The kWh that the meters have for each of the model's, on the days that the scenario changes."""
    day = days_of(usual.index)
    metered, before, after = (np.bincount(day, kwh) for kwh in (usual, baseline, scenario))
    change, size = np.abs(after - before), np.maximum(before, after)
    if not (change.any() and before.any()):
        return 1.0
    weights = (change + UNCHANGED_DAYS_WEIGHT * change.mean()) / (size + UNCHANGED_DAYS_WEIGHT * size.mean())
    factor, rise = float(weights @ metered / (weights @ before)), after.sum() - before.sum()
    if rise <= 0:
        return factor
    corrected_share = min(1, (MOST_FACTOR - 1) * before.sum() / rise)
    return float(1 + corrected_share * (np.clip(factor, 1 / MOST_FACTOR, MOST_FACTOR) - 1))


def _changed(usual: pd.Series, baseline: pd.Series, scenario: pd.Series, factor: float) -> pd.Series:
    """A saving that is more than an hour uses comes from the rest of its day, then of its month, then of all hours."""
    if _switched_off(baseline, scenario):
        return 0.0 * usual
    groups = days_of(usual.index), months_of(usual.index), np.zeros(len(usual), dtype=int)
    return without_negative_hours(usual + factor * (scenario - baseline), *groups)


def _keeping_the_net_sign(
    factors: pd.Series, usual: pd.Series, baseline: pd.Series, scenario: pd.Series, loads: float, modelled_loads: float
) -> pd.Series:
    """The factors of electricity's end uses, drawn towards that of the loads as far as electricity's sign needs.

    With one factor for all, the sum has the model's sign. The arguments are totals in kWh.
    """
    modelled = scenario - baseline
    common = loads / modelled_loads if loads * modelled_loads > 0 else 1.0
    own = np.maximum(factors * modelled, -usual)
    alike = np.maximum(common * modelled, -usual).where(scenario > 0, own)
    least = LEAST_NET_SHARE * common * (modelled_loads + modelled.sum())
    missing, within_reach = least - (loads + own.sum()), (alike - own).sum()
    if missing * least <= 0 or within_reach * least <= 0:
        return factors
    return ((own + min(1, missing / within_reach) * (alike - own)) / modelled).fillna(factors)
