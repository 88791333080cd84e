import numpy as np
import pandas as pd
import pytest

from hybrid.surrogate.hourly_residual import DRIVERS, fit_hourly_residual, hourly_residual_of

HOURS = pd.date_range("2018-01-01", periods=200, freq="h")
RNG = np.random.default_rng(0)
OWN = RNG.normal(0, 3, (len(HOURS), 4))


def drivers(*levels):
    return pd.DataFrame(np.tile(np.multiply(levels, [40, 60, 1]), (len(HOURS), 1)), HOURS, DRIVERS)


def missed(x):
    return OWN[:, 0] + (OWN[:, 1:] * x.to_numpy() / [40, 60, 1]).sum(axis=1)


@pytest.fixture(scope="module")
def residual():
    runs = [drivers(0.4, 0.4, 0.4), *(drivers(*(0.3 + 0.3 * np.array(at))) for at in np.ndindex(3, 3, 3))]
    return fit_hourly_residual(runs, {"gas": np.column_stack([missed(run) for run in runs])}, HOURS)


def test_each_hour_gets_its_own_line_between_the_runs(residual):
    x = drivers(0.5, 0.8, 0.35)
    assert hourly_residual_of(residual, "gas", x) == pytest.approx(missed(x), abs=0.08)


def test_it_stops_where_the_runs_stopped_and_knows_no_other_state_or_hour(residual):
    assert hourly_residual_of(residual, "gas", drivers(5, 0.9, 0.9)) == pytest.approx(
        hourly_residual_of(residual, "gas", drivers(*[0.9] * 3))
    )
    assert not hourly_residual_of(residual, "gas", drivers(0.5, 0.5, 0)).any()
    assert not hourly_residual_of(residual, "gas", drivers(0.5, 0.5, 0.5).shift(400, freq="D")).any()
