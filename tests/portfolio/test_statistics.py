import numpy as np
import pandas as pd
import pytest

from hybrid.portfolio.statistics import percentile, pinball, quantiles, within_fences


def test_pinball_and_percentile_by_hand():
    assert pinball([10], [[4, 12]], [0.25, 0.75]) == (0.25 * 6 + 0.25 * 2) / 2
    assert list(percentile([0, 2, 9], [1, 2, 3, 4])) == [0, 37.5, 100]


@pytest.mark.parametrize("seed", range(5))
def test_a_weight_counts_as_that_many_buildings(seed):
    rng = np.random.default_rng(seed)
    values, weights, shares = rng.integers(20, size=30), rng.integers(1, 9, 30), [0.25, 0.5, 0.75]
    repeated, lines = values.repeat(weights), rng.random((30, 3))
    np.testing.assert_allclose(percentile(range(21), values, weights), percentile(range(21), repeated))
    assert list(quantiles(values, shares, weights)) == list(np.quantile(repeated, shares, method="inverted_cdf"))
    assert pinball(values, lines, shares, weights) == pytest.approx(pinball(repeated, lines.repeat(weights, 0), shares))


def test_an_outlier_is_one_within_its_own_group():
    values, groups = pd.Series([1, 2, 3, 4, 50, 48, 49, 50, 51, 52]), pd.Series([0] * 5 + [1] * 5)
    assert within_fences(values).all()
    assert list(values.index[~within_fences(values, [groups])]) == [4]
