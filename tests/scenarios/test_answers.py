import pandas as pd
import pytest

import hybrid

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
    assert lights.interval[0] < lights.change["electricity_kwh"] < lights.interval[1]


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


def test_drivers_unlike_the_training_get_an_answer_and_a_warning(finished_study, outcome):
    drivers = outcome.usual.loc["2018-06-20", DRIVERS].assign(lighting_kwh=100.0)
    with pytest.warns(hybrid.HybridWarning, match="lighting_kwh is far outside.*24 hours"):
        assert (hybrid.predict(finished_study, drivers=drivers)["electricity_kwh"] >= 100).all()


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
    ],
)
def test_a_wrong_scenario_stops_the_run_before_any_simulation(new_study, text, message):
    (new_study / "scenarios/z.toml").write_text(text)
    with pytest.raises(hybrid.InputError, match=message):
        hybrid.run(new_study, progress=lambda *_: pytest.fail("a simulation began"))


def test_drivers_for_the_same_days_in_civil_time_lose_only_the_hour_before_the_period(finished_study, outcome):
    with pytest.warns(hybrid.HybridWarning, match="1 timestamps"):
        predicted = hybrid.predict(finished_study, drivers=outcome.usual[DRIVERS].shift(-1, freq="h"))
    assert len(predicted) == len(outcome.usual) - 1
