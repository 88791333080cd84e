"""The verdict on made-up tables: eight weeks of electricity that match, and two deliveries of oil."""

import pandas as pd
import pytest

from hybrid.calibration.check import Check
from hybrid.report.words import verdict

HOURS = pd.date_range("2018-01-01", periods=56 * 24, freq="h", tz="Etc/GMT+6")


def checked(model_over_meter, *, hourly=("electricity_kwh",)):
    model = pd.DataFrame({"electricity_kwh": 10.0, "gas_kwh": 1.0, "oil_kwh": model_over_meter}, HOURS)
    starts = pd.to_datetime(["2018-01-01", "2018-01-29"])
    return Check(
        readings=model[list(hourly)],
        bills=pd.DataFrame({"use": "oil_kwh", "start": starts, "end": starts + pd.Timedelta(days=27), "kwh": 672.0}),
        before=model,
        conditions=pd.DataFrame({"dry_bulb_c": 0.0}, HOURS),
        typical_weather=pd.DataFrame(),
        typical_place="",
        survey=None,
        simulations=1,
        energyplus="",
        notes=[],
    )


@pytest.mark.parametrize(("ratio", "passes"), [(1.2, False), (0.94, False), (1.04, True)])
def test_a_fuel_with_few_bills_is_held_to_its_total(ratio, passes):
    check = checked(ratio)
    assert check.too_short["oil"].error == pytest.approx(100 * (1 - ratio))
    assert (check.passes, list(check.too_short), check.unchecked) == (passes, ["oil"], ["gas"])


def test_a_total_alone_can_fail_a_model_but_not_pass_it():
    assert [checked(ratio, hourly=()).passes for ratio in (1.2, 1.01)] == [False, None]


def test_the_verdict_states_the_error_of_the_total():
    text = verdict(checked(1.2))
    assert "for oil (total out by over 5%). It does for electricity." in text
    assert "20.0% above the meter's (1,613 kWh against 1,344)" in text
