import shutil
from dataclasses import replace

import pandas as pd
import pytest

import hybrid
from hybrid.scenarios.answers import Forecaster
from hybrid.scenarios.simulated import ScenarioSimulator
from hybrid.study.end_uses import remainder
from hybrid.study.tariffs import Accounts

pytestmark = pytest.mark.engine
DRIVERS = ["lighting_kwh", "equipment_kwh", "hvac_in_use"]


def test_a_scenario_that_changes_nothing_changes_nothing(finished_study, outcome):
    same = hybrid.predict(finished_study, scenario=hybrid.Scenario(scale={"lighting": 1, "hvac": 1}))
    assert same.equals(outcome.usual)


def test_a_scenario_starts_at_civil_midnight_and_lighting_is_exact(outcome):
    lights = outcome.scenarios["New lights"]
    ratio = lights.hourly["lighting_kwh"] / outcome.usual["lighting_kwh"]
    assert set(ratio[:"2018-06-14 22:00"]) == {1}
    assert set(ratio["2018-06-14 23:00":]) == {0.5}
    assert lights.change["hvac_kwh"] < 0
    assert all(low < lights.change[name] < high for name, (low, high) in lights.interval.items() if lights.change[name])
    assert list(lights.interval) == ["electricity_kwh", "gas_kwh", "cost", "co2e_kg", "peak_kw"]


def test_full_use_is_near_what_energyplus_gives(outcome, rig, example_model):
    answer = outcome.scenarios["Full use"]
    building = rig(example_model, "2018-05-01", "2018-07-02")
    true = building.drive(answer.hourly[DRIVERS].assign(occupancy=answer.hourly["hvac_in_use"]))[0]["electricity_kwh"]
    ours, alone = (
        (kwh / true - 1)[answer.applies].abs().mean() for kwh in (answer.hourly["electricity_kwh"], answer.history_only)
    )
    assert ours < 0.05 < alone


def test_a_drivers_file_gives_the_same_as_its_scenario(finished_study, outcome, tmp_path):
    hybrid.predict(finished_study, scenario=finished_study / "scenarios/fewer_people.toml", csv=tmp_path / "d.csv")
    predicted = hybrid.predict(finished_study, drivers=tmp_path / "d.csv")
    assert predicted.to_numpy() == pytest.approx(outcome.scenarios["Fewer people"].hourly.to_numpy(), abs=1e-3)


def test_drivers_unlike_the_training_are_simulated_and_say_so(finished_study, outcome):
    drivers = outcome.usual.loc["2018-06-20", DRIVERS].assign(lighting_kwh=100.0)
    with pytest.warns(hybrid.HybridWarning, match="lighting_kwh is far outside.*24 hours.*simulated"):
        predicted = hybrid.predict(finished_study, drivers=drivers)
    assert predicted["lighting_kwh"].tolist() == pytest.approx([100] * 24, rel=0.001)
    assert predicted["hvac_kwh"].sum() > 1.2 * outcome.usual.loc["2018-06-20", "hvac_kwh"].sum()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda drivers: drivers.shift(365, freq="D"), "no weather"),
        (lambda drivers: drivers.drop(columns="hvac_in_use"), "hvac_in_use is missing"),
        (lambda drivers: drivers.tz_localize(None), "time zone"),
        (lambda drivers: -drivers, "negative"),
        (lambda drivers: pd.concat([drivers, drivers]), "once"),
    ],
)
def test_unusable_drivers_are_refused(finished_study, outcome, change, message):
    with pytest.raises(hybrid.InputError, match=message):
        hybrid.predict(finished_study, drivers=change(outcome.usual[DRIVERS]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[scale]\nligthing = 0.5", 'Did you mean "lighting"'),
        ("[level]\nhvac = 60", "less than or equal to 1"),
        ("[scale]\nhvac = 1\n[level]\nhvac = 1", "under both"),
        ("start = 2030-01-01", "outside the study's period"),
        ('name = "Full use"', "also named"),
        ('closed = ["Fryday"]', 'Did you mean "Friday"'),
        ('weekdays = ["Friday"]', "To close, use closed"),
        ("warming = [1, 2]", "at least 12"),
        ('weather = "absent.epw"', "no such file"),
        ("[retrofit]\ninfiltraton = 0.5", 'Did you mean "infiltration"'),
        ('[retrofit]\n"Lights.Desk.Fraction_Radiant" = 0.5', 'no Lights is named "Desk"'),
    ],
)
def test_a_wrong_scenario_stops_the_run_before_any_simulation(new_study, text, message):
    (new_study / "scenarios/z.toml").write_text(text)
    with pytest.raises(hybrid.InputError, match=message):
        hybrid.run(new_study, progress=lambda *_: pytest.fail("a simulation began"))


def test_drivers_for_the_same_days_in_civil_time_lose_only_the_hour_before_the_period(finished_study, outcome):
    with pytest.warns(hybrid.HybridWarning, match="1 timestamps|never did in training") as caught:
        predicted = hybrid.predict(finished_study, drivers=outcome.usual[DRIVERS].shift(-1, freq="h"))
    assert (len(predicted), sum(each.category is hybrid.HybridWarning for each in caught)) == (
        len(outcome.usual) - 1,
        2,
    )


@pytest.fixture(scope="module")
def simulated(outcome, tmp_path_factory):
    scenarios = {
        "same": {"retrofit": {"infiltration": 1}},
        "same people": {"scale": {"occupancy": 1}},
        "warmer": {"warming": 3},
        "elsewhere": {"weather": "tmy3:Phoenix"},
        "fridays": {"closed": ["Fridays"], "start": "2018-06-01"},
        "longer": {"close_later_h": 2},
        "evenings": {"hours": [17, 22], "scale": {"lighting": 0}},
        "people": {"scale": {"occupancy": 2}},
        "chiller": {"retrofit": {"cooling_efficiency": 1.5}},
        "set point": {"retrofit": {"cooling_setpoint": 2}},
        "glass": {"retrofit": {"WindowMaterial:SimpleGlazingSystem.Solar_Heat_Gain_Coefficient": "x0.3"}},
        "oil": {"retrofit": {"Boiler:HotWater.*.Fuel_Type": "FuelOilNo2"}},
        "plant off": {"scale": {"hvac": 0}},
        "dark": {"scale": {"lighting": 0.1}, "retrofit": {"infiltration": 1}},
    }
    study = shutil.copytree(outcome.study.folder, tmp_path_factory.mktemp("simulated") / "study")
    settings = study / "study.toml"
    settings.write_text(settings.read_text().replace("\ngas = ", "\noil = 0.1\ngas = "))
    return dict(
        zip(scenarios, hybrid.answer(study, [hybrid.Scenario(**each) for each in scenarios.values()]), strict=True)
    )


def test_what_the_predictor_has_not_seen_is_simulated_and_no_change_is_exactly_none(simulated):
    assert {answer.path for answer in simulated.values()} == {"simulated"}
    for name in ("same", "same people"):
        assert set(simulated[name].change.values()) == {0}
        assert set(simulated[name].interval.values()) == {(0, 0)}


def test_both_paths_have_the_same_baseline(simulated, outcome):
    assert simulated["same"].hourly.equals(outcome.usual)
    assert simulated["warmer"].baseline.equals(outcome.usual)


def test_a_retrofit_may_bring_a_fuel_which_no_meter_has_checked(simulated):
    answer = simulated["oil"]
    oil = answer.change["oil_kwh"]
    assert answer.usual["oil_kwh"] == 0
    assert oil == pytest.approx(-answer.change["gas_kwh"], rel=0.05)
    assert answer.interval["oil_kwh"] == pytest.approx((0, 2.645 * oil), rel=0.001)


def test_no_end_use_is_negative_and_no_interval_saves_more_than_is_used(simulated, outcome):
    assert simulated["plant off"].totals["hvac_kwh"] < 0.01 * simulated["plant off"].usual["hvac_kwh"]
    for answer in (*simulated.values(), *outcome.scenarios.values()):
        assert min(answer.hourly.min(axis=None), remainder(answer.hourly).min()) > -1e-9
        assert all(low >= -answer.usual[name] for name, (low, _) in answer.interval.items())


def test_usual_peaks_are_the_meters(simulated, outcome):
    metered = outcome.calibration.readings["electricity_kwh"][:"2018-06"].resample("MS").max()
    assert simulated["same"].usual_monthly["peak_kw"][:2].tolist() == pytest.approx(metered.tolist())


def test_with_solar_panels_a_saving_is_shared_between_import_and_export(outcome):
    generation = 0.06 * outcome.calibration.conditions["ghi_w_m2"]
    calibration, settings = replace(outcome.calibration, generation=generation), outcome.study.settings
    accounts = Accounts(calibration.conditions, settings.tariff, settings.carbon)
    simulator = ScenarioSimulator(None, calibration, None)
    forecaster = Forecaster(
        calibration, outcome.augmentation.typical_days, outcome.training, accounts, simulator, "UTC"
    )
    without = outcome.scenarios["New lights"]
    (answer,) = forecaster.answers([without.scenario])
    change = answer.change
    assert change["electricity_kwh"] == pytest.approx(without.change["electricity_kwh"])
    assert change["import_kwh"] - change["export_kwh"] == pytest.approx(change["electricity_kwh"])
    assert without.change["cost"] < change["cost"] < 0 < change["export_kwh"]
    assert answer.interval["cost"][1] - change["cost"] < without.interval["cost"][1] - without.change["cost"]


@pytest.mark.parametrize(
    ("name", "sign"),
    [
        ("warmer", 1),
        ("elsewhere", 1),
        ("longer", 1),
        ("people", 1),
        ("fridays", -1),
        ("chiller", -1),
        ("set point", -1),
        ("glass", -1),
        ("dark", -1),
    ],
)
def test_cooling_moves_the_way_that_physics_says(simulated, name, sign):
    assert sign * simulated[name].change["hvac_kwh"] > 0
    assert not simulated[name].notes or name == "elsewhere"


def test_chosen_days_and_hours_change_and_no_others(simulated, outcome):
    days = outcome.calibration.conditions

    def changed(name):
        answer = simulated[name]
        return days[(answer.hourly["lighting_kwh"] - answer.baseline["lighting_kwh"]).abs() > 0.01]

    assert set(changed("fridays")["date"].dt.strftime("%a %b")) == {"Fri Jun"}
    assert set(changed("evenings")["hour"]) == {17, 18, 19, 20, 21}
    assert not changed("longer")["hour"].between(8, 12).any()
    longer = simulated["longer"]
    assert (longer.hourly["hvac_in_use"] > 0).sum() - (longer.baseline["hvac_in_use"] > 0).sum() == 2 * 44


def test_verify_shows_the_gap_and_outlives_a_later_command(finished_study):
    for answer in hybrid.run(finished_study, verify=True).scenarios.values():
        assert answer.verified["electricity_kwh"] == pytest.approx(answer.change["electricity_kwh"], rel=0.05)
    hybrid.predict(finished_study)
    assert 'id="verified"' in (finished_study / "results/report.html").read_text("utf-8")


def test_warming_within_the_augmentation_is_answered_by_the_predictor(finished_study, simulated):
    study = finished_study / "study.toml"
    study.write_text(study.read_text().replace("[augmentation]", "[augmentation]\nquick = true\nwarming = [4]"))
    within, beyond = hybrid.answer(finished_study, [hybrid.Scenario(warming=3), hybrid.Scenario(warming=5)])
    assert (within.path, beyond.path) == ("predictor", "simulated")
    assert within.change["hvac_kwh"] == pytest.approx(simulated["warmer"].change["hvac_kwh"], rel=0.15)


def test_a_drivers_file_in_a_scenario_and_hourly_bounds_that_read_back(finished_study, outcome):
    fewer = outcome.scenarios["Fewer people"]
    bounds = hybrid.predict(finished_study, scenario=fewer.scenario, interval=True, csv=finished_study / "plan.csv")
    (finished_study / "scenarios/plan.toml").write_text('drivers = "plan.csv"')
    planned = hybrid.run(finished_study).scenarios["plan"]
    assert planned.change["electricity_kwh"] == pytest.approx(fewer.change["electricity_kwh"], rel=1e-3)
    read = hybrid.meters(finished_study / "plan.csv").readings().hourly["electricity_kwh"]
    assert read.sum() == pytest.approx(fewer.hourly["electricity_kwh"].sum())
    assert read.between(bounds["electricity_low"], bounds["electricity_high"]).all()


def test_less_lighting_lowers_cooling_and_raises_heating_on_both_paths(new_study):
    """From June to October the example needs both."""
    study = new_study / "study.toml"
    study.write_text(study.read_text().replace("end = 2018-07-02", "start = 2018-06-20"))
    hybrid.train(new_study, quick=True)
    (answer,) = hybrid.answer(new_study, [hybrid.Scenario(scale={"lighting": 0.3})], verify=True)
    for change in (answer.change, answer.verified):
        assert change["hvac_kwh"] < 0 < change["gas_kwh"]


def test_hourly_bounds_widen_with_a_change_whose_effects_cancel(finished_study, outcome):
    def width(**scale):
        hourly = hybrid.predict(finished_study, scenario=hybrid.Scenario(scale=scale), interval=True)
        return (hourly["electricity_high"] - hourly["electricity_low"]).mean()

    assert width(lighting=0, equipment=1.6) > 1.02 * width(lighting=1)


def test_a_sub_metered_load_is_less_sure_where_typical_days_stand_in_for_it(finished_study):
    def half_width(day):
        scenario = hybrid.Scenario(start=day, end=day, scale={"equipment": 0.5})
        (answer,) = hybrid.answer(finished_study, [scenario])
        return (answer.interval["electricity_kwh"][1] - answer.change["electricity_kwh"]) / -answer.change["hvac_kwh"]

    read, read_too, gap = map(half_width, ("2018-06-19", "2018-06-20", "2018-06-13"))
    assert read == pytest.approx(read_too, rel=0.02)
    assert gap > 1.05 * read
