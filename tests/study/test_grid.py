import datetime as dt
import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hybrid
from hybrid.inputs.calendar import Calendar, hours_of, standard_time
from hybrid.inputs.meters.readings import NO_BILLS
from hybrid.study import grid

HOURS = hours_of(dt.date(2018, 5, 1), dt.date(2018, 6, 30), standard_time("America/Chicago", 2018))
DAYS = Calendar("America/Chicago", "US").describe(HOURS)


def building(seed, panels_kw=30):
    """Its true hours, and its conditions. Sunshine also brings some cooling."""
    rng = np.random.default_rng(seed)
    sun = np.sin((HOURS.hour.to_numpy() - 6) / 12 * np.pi).clip(0).round(6) * rng.uniform(0.1, 1, 61).repeat(24)
    busy = (DAYS["day_type"] == "Working day") & DAYS["hour"].between(8, 17)
    true = pd.DataFrame({"hvac_kwh": 4 * sun * busy, "generation_kwh": panels_kw * sun}, HOURS)
    true["electricity_kwh"] = (5 + 15 * busy + true["hvac_kwh"]) * rng.normal(1, 0.05, len(HOURS))
    net = true["electricity_kwh"] - true["generation_kwh"]
    return true.assign(import_kwh=net.clip(lower=0), export_kwh=(-net).clip(lower=0)), DAYS.assign(ghi_w_m2=1000 * sun)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("meters", "is_metered"),
    [
        (["import_kwh", "export_kwh", "generation_kwh"], True),
        (["import_kwh", "export_kwh"], False),
        (["import_kwh", "generation_kwh"], False),
        (["import_kwh"], False),
        (["electricity_kwh", "generation_kwh"], True),
    ],
)
def test_own_use_is_right_wherever_it_is_given(seed, meters, is_metered):
    true, conditions = building(seed)
    found = grid.with_generation(true[meters], NO_BILLS, conditions, true, "auto")
    own_use = found.readings["electricity_kwh"].dropna()
    assert own_use.to_numpy() == pytest.approx(true["electricity_kwh"][own_use.index].to_numpy())
    assert found.own_use_is_metered == is_metered
    estimated = grid.with_exporting_hours(found.readings, DAYS, found.generation)["electricity_kwh"]
    assert estimated.sum() == pytest.approx(true["electricity_kwh"].sum(), rel=0.01)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("panels_kw", [4, 30])
@pytest.mark.parametrize("shows", ["import_kwh", "electricity_kwh"])
def test_the_readings_say_whether_a_main_meter_is_of_import(seed, panels_kw, shows):
    true, conditions = building(seed, panels_kw)
    as_read = true[shows].where(true[shows] > 0).to_frame("electricity_kwh")
    found = grid.with_generation(as_read, NO_BILLS, conditions, true, "auto")
    assert ("import_kwh" in found.readings) == (shows == "import_kwh")
    assert found.readings[shows].sum() == pytest.approx(true[shows].sum())


def test_gaps_in_a_generation_meter_are_filled_from_the_sunshine():
    true, conditions = building(0)
    readings = true[["import_kwh", "export_kwh", "generation_kwh"]].copy()
    readings.loc["2018-06-01":"2018-06-10", "generation_kwh"] = np.nan
    found = grid.with_generation(readings, NO_BILLS, conditions, true[["hvac_kwh"]], "auto")
    assert found.generation.to_numpy() == pytest.approx(true["generation_kwh"].to_numpy(), abs=1e-6)
    assert found.readings.loc["2018-06-05", "electricity_kwh"].isna().all()


def test_import_is_own_use_where_nothing_generates():
    true, conditions = building(0, panels_kw=0)
    found = grid.without_generation(true[["import_kwh", "export_kwh"]], NO_BILLS, conditions["ghi_w_m2"])
    assert found.readings.equals(true[["electricity_kwh"]])


@pytest.mark.parametrize("meters", [["import_kwh", "export_kwh"], ["import_kwh"]])
def test_panels_that_the_study_does_not_state_are_asked_for(meters):
    true, conditions = building(0)
    with pytest.raises(hybrid.InputError, match=r"under \[solar\]"):
        grid.without_generation(true[meters], NO_BILLS, conditions["ghi_w_m2"])


def test_zeros_in_sunny_hours_stop_a_study_before_any_simulation(tmp_path):
    content = gzip.decompress((Path(__file__).with_name("cases") / "solar_import_only.csv.gz").read_bytes())
    (tmp_path / "import.csv").write_bytes(content)
    site = {"weather": "tmy3:Chicago", "timezone": "America/Chicago", "floor_area": 1600, "floors": 2}
    study = hybrid.init(tmp_path / "study", meters=tmp_path / "import.csv", **site)
    with pytest.raises(hybrid.InputError, match="sunny hours"):
        hybrid.calibrate(study, progress=lambda *_: pytest.fail("it was simulated"))


def test_net_bills_and_the_generation_give_own_use():
    true, conditions = building(0, panels_kw=55)
    weeks = true.resample("7D").sum().head(8)
    starts, net = weeks.index.tz_localize(None), (weeks["import_kwh"] - weeks["export_kwh"]).to_numpy()
    dates = {"start": starts, "end": starts + pd.Timedelta(days=6)}
    bills = pd.concat(
        pd.DataFrame(dates | {"use": use, "kwh": kwh.clip(0)})
        for use, kwh in (("import_kwh", net), ("export_kwh", -net))
    )
    found = grid.with_generation(true[[]], bills, conditions, true, "auto")
    assert found.bills["kwh"].to_numpy() == pytest.approx(weeks["electricity_kwh"].to_numpy())
