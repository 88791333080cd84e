"""Twins of the example's office in eight weeks of heating. All readings are simulated."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import hybrid
from hybrid.building.parameters import PARAMETERS
from tools.twin import twin_study

pytestmark = pytest.mark.engine
SUB_METERS = ["lighting_kwh", "equipment_kwh", "hvac_in_use"]


def winter_twin(folder, meters, planted, *, simulations=12, more="", **supply):
    more += (
        f"\ncalibration.simulations = {simulations}\nhvac = {{ switching = 'proportional', ventilation = 'in_use' }}"
    )
    return twin_study(folder, "2018-01-08", "2018-03-04", meters=meters, planted=planted, more=more, **supply)


def case(name, tmp_path):
    return shutil.copytree(Path(__file__).with_name("cases") / name, tmp_path / name)


@pytest.mark.parametrize("fuel", ["gas_kwh", "district_heat_kwh"])
def test_a_leaky_envelope_is_found_from_whichever_fuel_heats_the_building(tmp_path, fuel):
    study = winter_twin(tmp_path, ["electricity_kwh", fuel, *SUB_METERS], {"infiltration": 1.6}, fuels=[fuel])
    calibration = hybrid.calibrate(study)
    meter = calibration.meters[fuel.removesuffix("_kwh")]
    assert calibration.parameters["infiltration"].value == pytest.approx(1.6, rel=0.12)
    assert meter.held_out["hourly"].cv_rmse < 6
    assert (calibration.passes, calibration.unchecked) == (True, [])


def test_worn_burners_are_found_where_the_fabric_is_known(tmp_path):
    known = ("infiltration", "outdoor_air", "envelope_conductance", "window_conductance", "hot_water", "plant_size")
    more = "\n".join(f"parameters.{name} = {PARAMETERS[name].centre}" for name in known)
    meters = ["oil_kwh", *SUB_METERS]
    study = winter_twin(tmp_path, meters, {"heating_efficiency": 0.85}, fuels=["oil_kwh"], more=more, simulations=20)
    calibration = hybrid.calibrate(study)
    assert calibration.parameters["heating_efficiency"].value == pytest.approx(0.85, abs=0.04)
    assert calibration.unchecked == ["electricity"]


def test_an_import_meter_does_not_shrink_the_loads_of_a_model_with_panels(tmp_path):
    calibration = hybrid.calibrate(case("pv", tmp_path))
    assert calibration.after[["lighting_kwh", "equipment_kwh"]].sum(axis=None) == pytest.approx(2529, rel=0.005)
    assert [name for name, meter in calibration.meters.items() if meter.checks] == ["import"]


def test_ideal_loads_are_reported_as_district_energy_that_no_meter_checks(tmp_path):
    study = case("ideal_loads", tmp_path)
    hybrid.calibrate(study)
    assert pd.read_csv(study / "results/calibrated.csv")["district_heat_kwh"].sum() > 500
    summary = json.loads((study / "results/summary.json").read_text())
    assert summary["calibration"]["unchecked"] == ["district_heat", "district_cooling"]
    page = (study / "results/report.html").read_text("utf-8")
    assert "District heat and district cooling are unchecked" in page
    assert "The verdict covers 2 months of readings" in page
    assert "monthly" not in summary["calibration"]["meters"]["electricity"]["after"]


def test_a_study_with_stated_panels_and_oil_prices_what_is_bought_sold_and_burned(tmp_path):
    more = (
        "tariff = { electricity = 0.2, export = 0.05, oil = 0.09, propane = 0.1 }\n"
        "training = { particles = 2, iterations = 1 }"
    )
    meters = ["import_kwh", "oil_kwh", "hvac_in_use"]
    study = winter_twin(tmp_path, meters, {}, fuels=["oil_kwh"], solar_kw=30, simulations=3, more=more)
    (study / "scenarios").mkdir()
    (study / "scenarios/lights.toml").write_text("[scale]\nlighting = 0.5")
    (study / "scenarios/propane.toml").write_text('[retrofit]\n"Boiler:HotWater.*.Fuel_Type" = "Propane"')
    outcome, truth = hybrid.run(study, quick=True), pd.read_csv(study / "truth.csv", index_col=0).sum()
    usual, change = outcome.scenarios["lights"].usual, outcome.scenarios["lights"].change
    for name in ("electricity_kwh", "import_kwh", "generation_kwh", "oil_kwh"):
        assert usual[name] == pytest.approx(truth[name], rel=0.04)
    assert usual["cost"] == pytest.approx(
        0.2 * usual["import_kwh"] - 0.05 * usual["export_kwh"] + 0.09 * usual["oil_kwh"]
    )
    assert change["import_kwh"] - change["export_kwh"] == pytest.approx(change["electricity_kwh"])
    assert change["export_kwh"] > 0 < change["oil_kwh"]
    switched = outcome.scenarios["propane"].change
    assert switched["propane_kwh"] == pytest.approx(-switched["oil_kwh"], rel=0.1)
    assert switched["cost"] == pytest.approx(0.1 * switched["propane_kwh"] + 0.09 * switched["oil_kwh"], abs=1)


@pytest.mark.parametrize("fuels", [["propane_kwh"], ["district_heat_kwh", "district_cooling_kwh"]])
def test_a_generated_model_runs_on_the_fuels_that_are_metered(tmp_path, fuels):
    study = winter_twin(tmp_path, ["electricity_kwh", *fuels], {}, fuels=fuels)
    text = (study / "study.toml").read_text()
    (study / "study.toml").write_text(
        text.replace('model = "office.idf"', "building = { floor_area_m2 = 1600, floors = 2 }")
    )
    energy = hybrid.check(study).before.sum()
    assert energy["gas_kwh"] == 0
    assert energy[fuels[0]] > 10_000
