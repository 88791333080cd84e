import numpy as np
import pytest

from hybrid.calibration.priors import Prior

FACTOR, SHIFT = Prior("infiltration", 1.2, 0.4, 0.3, 3), Prior("heating_setpoint", 0, 1.5, -3, 2)


def test_a_factor_is_log_normal_and_a_shift_is_normal():
    assert (FACTOR.value(1), FACTOR.value(-1)) == pytest.approx((1.2 * np.e**0.4, 1.2 / np.e**0.4), rel=1e-4)
    assert (SHIFT.value(1), SHIFT.value(-1)) == (1.5, -1.5)


@pytest.mark.parametrize("prior", [FACTOR, SHIFT])
def test_values_and_z_scores_match_within_the_bounds(prior):
    for value in np.random.default_rng(0).uniform(prior.low, prior.high, 50):
        assert prior.value(prior.z_score(value)) == pytest.approx(value, rel=1e-4)
    assert (prior.value(-99), prior.value(99)) == (prior.low, prior.high)


def test_an_estimate_has_a_90_percent_interval_that_stops_at_a_bound():
    estimate = SHIFT.estimate(1, 0.4)
    assert (estimate.low, estimate.value, estimate.high) == pytest.approx((1.5 - 1.645 * 0.6, 1.5, 2))


@pytest.mark.parametrize(
    ("prior", "z_score", "error", "status"),
    [
        (FACTOR, 0.5, 0.2, "fitted"),
        (FACTOR, 0.5, 0.9, "undetermined"),
        (SHIFT, -2, 0.2, "on_bound"),
        (Prior("gas_base_load", 1, 1, 0, 5), -1, 0.2, "fitted"),
        (Prior("electric_heating_share", 0.5, 0.25, 0, 1), 2, 0.2, "fitted"),
    ],
)
def test_only_a_bound_that_is_no_answer_is_a_warning(prior, z_score, error, status):
    assert prior.estimate(z_score, error).status == status
