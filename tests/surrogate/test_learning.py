import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.kernel_approximation import Nystroem
from sklearn.svm import LinearSVR

from hybrid.study.held_out import HELD_OUT
from hybrid.surrogate.features import features
from hybrid.surrogate.local_residual import fit_local_residual
from hybrid.surrogate.stage import _split_runs, train
from hybrid.surrogate.svr import fit_svr
from hybrid.surrogate.trainer import Trainer


@pytest.mark.parametrize("seed", range(3))
def test_the_solver_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(600, 3))
    y = 5 + 3 * np.sin(x[:, 0]) + x[:, 1] * x[:, 2] + rng.normal(0, 0.3, 600)
    ours = fit_svr(x, y, c=2, epsilon=0.2, length_scales=np.ones(3), landmarks=60, trend=False, seed=0)
    mapped = Nystroem(gamma=0.5, n_components=60).fit(ours.landmarks).transform((x - x.mean(0)) / x.std(0))
    theirs = LinearSVR(C=2, epsilon=0.2, loss="squared_epsilon_insensitive", dual=False, fit_intercept=False, tol=1e-8)
    theirs.fit(mapped, (y - y.mean()) / y.std())
    assert ours.predict(x) == pytest.approx(y.mean() + y.std() * theirs.predict(mapped), abs=0.03)


def test_a_trend_carries_on_beyond_the_data_and_a_bias_model_fades():
    x = np.linspace(0.3, 0.9, 500)[:, None]
    trend, bias_model = (
        fit_svr(x, 10 * x[:, 0], c=100, epsilon=0, length_scales=np.ones(1), landmarks=50, trend=each, seed=0)
        for each in (True, False)
    )
    assert trend.predict(np.array([[0.1], [1.0]])) == pytest.approx([1, 10], abs=0.3)
    assert bias_model.predict(np.array([[5.0]])) == pytest.approx([6])


def test_the_swarm_leaves_logging_files_and_random_numbers_alone(tmp_path):
    program = """
import logging, numpy as np
from hybrid.surrogate.swarm import minimise
logging.basicConfig(); handlers = list(logging.root.handlers)
np.random.seed(1); expected = np.random.rand(); np.random.seed(1)
bounds = np.array([[-5.0, -5], [5, 5]])
best, costs = minimise(lambda p: ((p - 1) ** 2).sum(), bounds, np.zeros(2), particles=10, iterations=30, seed=0)
assert np.allclose(best, 1, atol=0.05) and logging.root.handlers == handlers and np.random.rand() == expected
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout + done.stderr, list(tmp_path.iterdir())) == (0, "", [])


@pytest.mark.engine
def test_the_same_seed_gives_the_predictor_that_was_stored(outcome):
    again = train(outcome.augmentation.dataset, outcome.study.settings.training)
    hours = outcome.calibration.operation.join(outcome.calibration.conditions)
    assert again.predictor.predict(hours).to_numpy() == pytest.approx(
        outcome.training.predictor.predict(hours).to_numpy(), abs=1e-6
    )


@pytest.mark.engine
def test_validation_is_on_whole_weeks_and_combinations_that_nothing_was_fitted_to(outcome):
    dataset, settings = outcome.augmentation.dataset, outcome.study.settings.training
    left_out, tuning = _split_runs(dataset.query("source == 'simulated'")["run"].unique().tolist(), settings.seed)
    unseen = (dataset["fold"] == HELD_OUT) | dataset["run"].isin(left_out)
    spoilt = dataset.copy()
    spoilt.loc[unseen, ["electricity_kwh", "hvac_kwh", "gas_kwh"]] *= 7
    hours = outcome.calibration.operation.join(outcome.calibration.conditions)
    trainers = (Trainer(each, settings, tuning, lambda: None) for each in (dataset, spoilt))
    one, other = (trainer.corrected(trainer.surrogates(~unseen), ~unseen) for trainer in trainers)
    assert one.predict(hours).to_numpy() == pytest.approx(other.predict(hours).to_numpy())
    assert outcome.training.validation["combinations"]["electricity"].n == len(left_out) * 2 * 168


@pytest.mark.engine
def test_held_out_errors_are_small_and_below_those_of_history_alone(outcome):
    errors = {case: targets["electricity"].mre for case, targets in outcome.training.validation.items()}
    assert errors["combinations"] < 6
    assert errors["readings"] < min(7, errors["history_only"])


@pytest.mark.parametrize("seed", range(3))
def test_a_streak_is_carried_across_a_missing_week_and_fades_beyond_the_readings(seed):
    day = np.arange(300 * 24) // 24
    true = 5.0 * ((day >= 60) & (day < 200))
    errors = pd.Series(true + np.random.default_rng(seed).normal(0, 2, len(day))).mask((day // 7 == 15) | (day >= 200))
    residual = fit_local_residual(
        errors, pd.Series("Working day", errors.index), np.zeros((len(day), 1)), np.zeros(len(day))
    )
    assert residual[day // 7 == 15].mean() == pytest.approx(5, abs=1)
    assert np.abs(residual[day > 260]).max() < 0.01


@pytest.mark.engine
def test_the_swarm_beats_the_untuned_settings_and_validation_chooses_the_learner(outcome):
    search = outcome.training.searches["hvac.on.response"]
    assert search.costs == sorted(search.costs, reverse=True)
    assert search.costs[-1] < search.untuned_cost
    assert search.learner_costs[search.learner] <= min(search.learner_costs.values()) / 0.9


@pytest.mark.engine
def test_uncorrected_usual_operation_is_the_calibrated_run_far_more_closely_than_the_surrogates_have_it(outcome):
    hours, predictor = outcome.calibration.operation.join(outcome.calibration.conditions), outcome.training.predictor
    x, simulated = features(hours), outcome.calibration.after["hvac_kwh"]
    mended, alone = predictor.use("hvac", x, corrected=False), predictor.surrogate("hvac", x)
    assert (mended - simulated).abs().mean() < 0.6 * (alone - simulated).abs().mean()


def test_a_large_smooth_fit_does_not_turn_on_the_order_of_its_sums(monkeypatch):
    x = np.random.default_rng(0).normal(size=(40_000, 8))
    y, predicted = np.sign(x[:, 0]) + x[:, 7] ** 2, []
    for rows in (3000, 8000):
        monkeypatch.setattr("hybrid.surrogate.svr.BLOCK_ROWS", rows)
        fitted = fit_svr(x, y, c=1e6, epsilon=0.01, length_scales=np.full(8, 30.0), landmarks=400, trend=False, seed=0)
        predicted.append(fitted.predict(x))
    assert np.std(predicted[0] - predicted[1]) < 0.01
