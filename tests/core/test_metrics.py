import pandas as pd
import pytest

from hybrid.core.metrics import errors, guideline14


def test_guideline_14_matches_a_hand_calculation():
    fit = guideline14(pd.Series([10, 20, 30, None]), pd.Series([12, 18, 27, 99]), "hourly")
    assert fit.n == 3
    assert fit.nmbe == pytest.approx(100 * 3 / (2 * 20))
    assert fit.cv_rmse == pytest.approx(100 * (17 / 2) ** 0.5 / 20)
    assert fit.passes


def test_months_compare_only_metered_hours_and_need_half_of_them():
    measured = pd.Series(1.0, pd.date_range("2018-01-01", "2018-03-05", freq="h"))
    measured["2018-01-01":"2018-01-10"] = None
    fit = guideline14(measured, pd.Series(1.04, measured.index), "monthly")
    assert (fit.n, fit.passes) == (2, False)
    assert fit.nmbe == pytest.approx(-8)


def test_relative_error_divides_by_the_true_value():
    assert errors(pd.Series([10.0, 20]), pd.Series([15.0, 20])).mre == pytest.approx(25)


def test_a_meter_that_reads_nothing_has_no_figures():
    assert guideline14(pd.Series([0.0, 0]), pd.Series([1.0, 1]), "hourly") is None
