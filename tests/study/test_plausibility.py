from pathlib import Path

import pandas as pd
import pytest

import hybrid
from hybrid.building.geometry import floor_area_m2
from hybrid.building.loading import load_any


class SimulationBegins(Exception):
    pass


def stop_at_the_first_run(*_):
    raise SimulationBegins


def check(folder, kwh_m2, *, months=range(1, 13), weather="tmy3:Chicago", more=""):
    """Of the example's office, 1,600 m2 with a gas boiler, from even monthly bills of these yearly intensities."""
    starts = pd.DatetimeIndex([f"2018-{month:02}-01" for month in months])
    bills = {"start": starts.date, "end": (starts + pd.offsets.MonthEnd()).date}
    bills |= {name: each * 1600.0 * starts.days_in_month / 365 for name, each in kwh_m2.items()}
    pd.DataFrame(bills).to_csv(folder / "bills.csv", index=False)
    model = (Path(__file__).parents[2] / "idf_templates/fan_coil_office.idf").as_posix()
    (folder / "study.toml").write_text(
        f'model = "{model}"\nweather = "{weather}"\ntimezone = "America/Chicago"\nmeters = "bills.csv"\n{more}'
    )
    hybrid.check(folder, progress=stop_at_the_first_run)


@pytest.mark.parametrize(
    ("kwh_m2", "message"),
    [
        ({"electricity_kwh": 90, "gas_kwh": 16}, r"gas meter comes to 16 kWh/m² .* likely m3 \(170 kWh/m²\)"),
        ({"electricity_kwh": 90_000}, r"electricity meter .* likely Wh \(90 kWh/m²\)"),
        ({"electricity_kwh": 0.09}, "likely MWh"),
        ({"electricity_kwh": 90, "oil_kwh": 3.5}, r"oil meter .* likely (l|litre) "),
    ],
)
def test_a_meter_that_is_far_out_stops_the_study_and_its_likely_unit_is_named(tmp_path, kwh_m2, message):
    with pytest.raises(hybrid.InputError, match=message):
        check(tmp_path, kwh_m2)


@pytest.mark.parametrize(
    "case",
    [
        {"kwh_m2": {"electricity_kwh": 90, "gas_kwh": 120}},
        {"kwh_m2": {"gas_kwh": 3}, "more": 'unusual_intensity = ["gas"]'},
        {"kwh_m2": {"gas_kwh": 3}, "weather": "tmy3:Tampa"},
        {"kwh_m2": {"gas_kwh": 3}, "months": range(5, 11)},
        {"kwh_m2": {"gas_kwh": 3, "district_heat_kwh": 110}},
    ],
)
def test_little_gas_passes_in_warm_weather_beside_other_heat_or_if_confirmed(tmp_path, case):
    with pytest.raises(SimulationBegins):
        check(tmp_path, **case)


@pytest.mark.parametrize(("model", "published_m2"), [("doe:medium_office", 4982), ("doe:midrise_apartment", 3135)])
def test_floor_area_leaves_out_plenums_and_counts_multipliers(model, published_m2):
    assert floor_area_m2(load_any(model)) == pytest.approx(published_m2, abs=1)


def test_panels_in_watts_are_refused_unless_confirmed(tmp_path):
    with pytest.raises(hybrid.InputError, match="write kw = 30 "):
        check(tmp_path, {"electricity_kwh": 90}, more="[solar]\nkw = 30000")
    with pytest.raises(SimulationBegins):
        check(tmp_path, {"electricity_kwh": 90}, more="[solar]\nkw = 3000\nunusual_size = true")


def test_an_efficiency_in_percent_is_refused_before_any_run(tmp_path):
    with pytest.raises(hybrid.InputError, match="not a percentage"):
        check(tmp_path, {"electricity_kwh": 90}, more="[parameters]\nheating_efficiency = 95")
