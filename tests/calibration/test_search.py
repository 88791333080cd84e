"""The search, on energy that is a known function of the parameters."""

import numpy as np
import pandas as pd
import pytest

from hybrid.building.outputs import SPLIT
from hybrid.calibration.linearised import LinearisedModel
from hybrid.calibration.misfit import Misfit
from hybrid.calibration.priors import Prior
from hybrid.calibration.search import Search, Trial
from hybrid.inputs.calendar import WORKING, Calendar

HOURS = pd.date_range("2018-01-01", periods=24 * 7 * 20, freq="h", tz="Etc/GMT+6")
DAYS = Calendar("America/Chicago", "US").describe(HOURS)
USES = [*SPLIT["electricity_kwh"], *SPLIT["gas_kwh"]]
HEAT, STANDING = USES.index(SPLIT["gas_kwh"][0]), USES.index("other_gas_kwh")
COLD = np.repeat(np.random.default_rng(0).uniform(0, 20, len(HOURS) // 24), 24)
IN_USE = (DAYS["hour"].between(8, 17) & (DAYS["day_type"] == WORKING)).to_numpy()
NO_BILLS = pd.DataFrame(columns=["use", "start", "end", "kwh"])
PRIORS = [
    Prior("infiltration", 1, 0.4, 0.2, 4),
    Prior("outdoor_air", 1, 0.4, 0.2, 4),
    Prior("gas_base_load", 0, 2, 0, 10),
    Prior("thermal_mass", 1, 0.4, 0.2, 4),
]


def energy_at(infiltration=1.0, outdoor_air=1.0, gas_base_load=0.0, thermal_mass=1.0):
    """Not linear in the first two, and blind to the last."""
    energy = np.zeros((len(HOURS), len(USES)))
    energy[:, HEAT] = COLD * (infiltration**0.8 + 2 * IN_USE * outdoor_air**1.2)
    energy[:, STANDING] = gas_base_load
    return energy


def misfit_to(true, noise=0.01):
    gas = true.sum(axis=1) * np.random.default_rng(1).normal(1, noise, len(HOURS))
    return Misfit.of(pd.DataFrame({"gas_kwh": gas}, HOURS), NO_BILLS, DAYS, [], USES)


class Runner:
    """Its trials have a bias until they are anchored, as those of a coarse sample do."""

    def __init__(self, priors, budget=100, bias=1.0, fails=lambda values: False):
        self.priors, self.budget, self.bias, self.fails, self.trials, self.anchors = priors, budget, bias, fails, 0, 0

    def trial(self, z_scores, kind="sample"):
        values = {prior.name: prior.value(z) for prior, z in zip(self.priors, z_scores, strict=True)}
        self.trials += 1
        return None if self.fails(values) else Trial(z_scores, energy_at(**values) * self.bias, kind)

    def left(self, *, whole_runs):
        return self.budget - self.trials - whole_runs

    def sampled(self, points, near):
        return [self.trial(point) for point in points]

    nudged = sampled

    def anchored(self, trial, points):
        self.bias, self.anchors = 1.0, self.anchors + 1
        return self.trial(trial.z_scores, "whole"), self.sampled(points, trial)


def searched(true, priors=PRIORS, **runner):
    runner = Runner(priors, **runner)
    search = Search(priors, misfit_to(energy_at(**true)), runner.trial(np.zeros(len(priors))), runner)
    search.run()
    return search, runner


@pytest.mark.parametrize("seed", range(4))
def test_planted_values_are_found_through_a_biased_sample(seed):
    rng = np.random.default_rng(seed)
    true = {"infiltration": rng.uniform(1.3, 2), "outdoor_air": rng.uniform(0.5, 0.8), "gas_base_load": 1 + seed}
    search, _ = searched(true, bias=1.15)
    found, _ = search.findings()
    assert {name: found[name].value for name in true} == pytest.approx(true, rel=0.04)
    assert search.best.run == "whole"
    assert (found["infiltration"].status, found["thermal_mass"].status) == ("fitted", "undetermined")
    assert found["thermal_mass"].value == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("budget", [3, 5, 8, 14])
def test_the_budget_holds_and_still_ends_on_a_whole_run(budget):
    search, runner = searched({"infiltration": 2}, budget=budget)
    assert runner.trials <= budget
    assert search.best.run == "whole"


def test_a_bound_holds_and_is_reported():
    priors = [Prior("infiltration", 1, 0.4, 0.2, 1.4), *PRIORS[1:]]
    found = searched({"infiltration": 2.5}, priors)[0].findings()[0]["infiltration"]
    assert (found.value, found.status) == (1.4, "on_bound")


def test_the_search_goes_on_without_trials_that_fail():
    search, _ = searched({"infiltration": 1.6}, fails=lambda values: values["thermal_mass"] > 1.15)
    assert search.findings()[0]["infiltration"].value == pytest.approx(1.6, rel=0.03)


def test_a_resumed_search_follows_new_readings_with_one_whole_run():
    first, cold = searched({"infiltration": 1.6})
    runner = Runner(PRIORS)
    search = Search(PRIORS, misfit_to(energy_at(infiltration=1.75)), first.best, runner)
    search.resume(first.slopes())
    assert search.findings()[0]["infiltration"].value == pytest.approx(1.75, rel=0.02)
    assert runner.anchors == 1
    assert runner.trials < cold.trials / 2


def test_the_linearised_model_passes_through_its_runs_and_knows_a_base_load_without_one():
    model = LinearisedModel(PRIORS, USES, np.zeros(4), energy_at())
    assert model.simulated.tolist() == [True, True, False, True]
    assert model.energy(np.array([0, 0, 1.5, 0])) == pytest.approx(energy_at(gas_base_load=3))
    point, run = np.array([1.0, 0, 0, 0]), energy_at(infiltration=PRIORS[0].value(1))
    model.update([(point, run)], damping=1e-6)
    assert model.energy(point) == pytest.approx(run)
    assert not model.slopes[1].any()
    steps = np.array([0.1, -0.1, 0.2, 0.1])
    for nudged, step in zip(model.nudged(point, steps), np.diag(steps), strict=True):
        assert nudged == pytest.approx(model.energy(point + step))


def test_the_linearised_model_divides_a_burners_fuel_by_its_efficiency():
    prior = Prior("heating_efficiency", 1, 0.1, 0.5, 1.2)
    model = LinearisedModel([prior], USES, np.zeros(1), energy_at(gas_base_load=2))
    energy = model.energy(np.array([prior.z_score(0.8)]))
    assert energy[:, HEAT] == pytest.approx(energy_at()[:, HEAT] / 0.8)
    assert energy[:, STANDING] == pytest.approx(2)


def test_the_misfit_is_least_at_the_truth_and_its_residuals_have_its_slope():
    true = energy_at(infiltration=1.5)
    misfit, factors = misfit_to(true), [0.5, 0.9, 0.98, 1, 1.02, 1.1, 2]
    costs = [misfit.cost(factor * true) for factor in factors]
    assert costs[:4] == sorted(costs[:4], reverse=True)
    assert costs[3:] == sorted(costs[3:])
    here, near, residuals = 1.1 * true, 1.1001 * true, misfit.weighted(1.1 * true)
    rise = (residuals(near) ** 2).sum() - (residuals(here) ** 2).sum()
    assert rise == pytest.approx(misfit.cost(near) - misfit.cost(here), rel=0.01)


def test_the_misfit_ignores_hours_without_a_reading_and_one_wild_hour_does_not_decide():
    true = energy_at(infiltration=1.5)
    gas = pd.Series(true.sum(axis=1), HOURS, name="gas_kwh")
    gas.iloc[:500], gas.iloc[2000] = np.nan, 300
    misfit = Misfit.of(gas.to_frame(), NO_BILLS, DAYS, [], USES)
    changed = true.copy()
    changed[:500] *= 7
    assert misfit.cost(changed) == misfit.cost(true)
    assert min((0.95, 1, 1.05), key=lambda factor: misfit.cost(factor * true)) == 1


def test_a_bill_sees_its_total_and_not_its_hours():
    true, starts = energy_at(), pd.date_range("2018-01-01", periods=5, freq="28D")
    kwh = true.sum(axis=1).reshape(5, -1).sum(axis=1)
    bills = pd.DataFrame({"use": "gas_kwh", "start": starts, "end": starts + pd.Timedelta(days=27), "kwh": kwh})
    misfit = Misfit.of(pd.DataFrame(index=HOURS), bills, DAYS, [], USES)
    backwards = true.reshape(5, -1, len(USES))[:, ::-1].reshape(true.shape)
    assert misfit.cost(backwards) == pytest.approx(misfit.cost(true))
    assert misfit.cost(true[::-1]) > misfit.cost(true) + 1


def test_the_cost_of_a_shape_forgives_a_wrong_efficiency_alone():
    misfit = misfit_to(true := energy_at(outdoor_air=1.5))
    assert misfit.cost_of_shape(1.3 * true) == pytest.approx(misfit.cost(true), abs=1)
    assert misfit.cost_of_shape(energy_at(outdoor_air=0.7)) > misfit.cost(true) + 50
