import numpy as np
import pandas as pd
import pytest

from hybrid.scenarios.correction import carry_over
from hybrid.study.end_uses import remainder

HOURS = pd.date_range("2018-01-10", periods=24 * 45, freq="h", tz="UTC")
USES = ["lighting_kwh", "equipment_kwh", "hvac_kwh", "other_kwh", "gas_kwh", "oil_kwh"]
SEEDS = range(20)


def table(uses):
    return uses.assign(electricity_kwh=uses[USES[:4]].sum(axis=1)).drop(columns="other_kwh")


def steady(**kw):
    return table(pd.DataFrame({name: kw.get(name.removesuffix("_kwh"), 0.0) for name in USES}, HOURS, dtype=float))


def random_uses(rng):
    """Uses that switch on and off at random, so that two draws agree on no hour."""
    kwh = rng.exponential(rng.uniform(1, 10, len(USES)), (len(HOURS), len(USES)))
    uses = pd.DataFrame(kwh * (rng.random(kwh.shape) < rng.uniform(0.2, 1, len(USES))), HOURS, USES)
    return uses.assign(lighting_kwh=uses["lighting_kwh"] + 1, equipment_kwh=uses["equipment_kwh"] + 1)


def building(seed):
    """The meters and a model that has their loads, and gets all else wrong."""
    rng = np.random.default_rng(seed)
    model = random_uses(rng)
    return rng, random_uses(rng).assign(**model[USES[:2]]), model


def totals(energy):
    return energy.assign(other_kwh=remainder(energy)).sum()


@pytest.mark.parametrize("seed", SEEDS)
def test_every_use_and_fuel_changes_with_the_models_sign_and_none_is_negative(seed):
    rng, meters, model = building(seed)
    scenario = model * rng.uniform(0.7, 1.3, len(USES))
    scenario[USES[2:]] = 0.7 * scenario[USES[2:]] + 0.3 * np.roll(scenario[USES[2:]], 5, axis=0)
    usual, baseline, scenario = map(table, (meters, model, scenario))
    result = carry_over(usual, baseline, scenario)
    assert np.sign(totals(result) - totals(usual)).equals(np.sign(totals(scenario) - totals(baseline)))
    assert (result >= 0).all(axis=None)
    assert remainder(result).min() > -1e-9


@pytest.mark.parametrize("seed", SEEDS[:5])
def test_no_change_is_exactly_usual_operation(seed):
    _, meters, model = building(seed)
    assert carry_over(table(meters), table(model), table(model)).equals(table(meters))


@pytest.mark.parametrize("seed", SEEDS[:5])
@pytest.mark.parametrize("share", [0, 0.01, 0.87])
def test_a_use_keeps_the_share_that_it_keeps_in_the_model(seed, share):
    _, meters, model = building(seed)
    names = ["lighting_kwh", "hvac_kwh", "gas_kwh"]
    result = carry_over(table(meters), table(model), table(model.assign(**share * model[names])))
    assert result[names].sum().tolist() == pytest.approx((share * meters[names].sum()).tolist(), rel=1e-9, abs=0)
    assert result["oil_kwh"].equals(meters["oil_kwh"])


def test_a_building_that_is_switched_off_uses_nothing():
    _, meters, model = building(0)
    assert not carry_over(table(meters), table(model), table(0 * model)).any(axis=None)


def test_a_fuel_that_the_baseline_hardly_has_comes_as_simulated():
    result = carry_over(steady(gas=0.03), steady(gas=0.01), steady(gas=10, oil=4))
    assert result[["gas_kwh", "oil_kwh"]].mean().tolist() == pytest.approx([10, 4], rel=0.01)


def test_heating_that_the_meters_make_larger_does_not_turn_a_saving_of_light_into_a_cost():
    usual, baseline = steady(lighting=20, hvac=30), steady(lighting=20, hvac=15)
    change = (carry_over(usual, baseline, steady(lighting=10, hvac=23)) - usual).mean()
    assert change[["lighting_kwh", "hvac_kwh", "electricity_kwh"]].tolist() == pytest.approx([-10, 9.5, -0.5])


def test_load_that_the_model_lacks_does_not_shrink_with_the_models_outdoor_lights():
    change = carry_over(steady(other=20), steady(other=2), steady(other=1)) - steady(other=20)
    assert change["electricity_kwh"].mean() == pytest.approx(-1)


def test_a_change_is_corrected_by_the_season_that_it_falls_in_and_stays_there():
    february = HOURS.month == 2
    usual, baseline = steady(hvac=np.where(february, 15, 5)), steady(hvac=10)
    change = (carry_over(usual, baseline, steady(hvac=np.where(february, 8, 10))) - usual)["hvac_kwh"]
    assert change[february].mean() == pytest.approx(-3, rel=0.1)
    assert not change[~february].any()
