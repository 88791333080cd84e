import shutil

import pandas as pd
import pytest

import hybrid
from hybrid.scenarios.files import read_scenario
from hybrid.scenarios.simulated import _without_effect


@pytest.mark.parametrize(
    "text",
    [
        "[scale]\nhvac = true",
        "[level]\nlighting = true",
        "warming = true",
        "[retrofit]\ninfiltration = true",
        '[retrofit]\n"Material.*.Thickness" = false',
        '[retrofit]\n"Material.*.Thickness" = nan',
        '[retrofit]\n"Material.*.Thickness" = "inf"',
    ],
)
def test_a_scenario_takes_only_finite_numbers(tmp_path, text):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(hybrid.InputError, match=r"s\.toml: .*number"):
        read_scenario(tmp_path / "s.toml")


def test_no_saving_is_an_answer_only_where_that_plant_never_ran():
    burners = hybrid.Scenario(retrofit={"heating_efficiency": 1.1, "cooling_efficiency": 1})
    summer = pd.DataFrame({"cooling_kwh": [5], "oil_heating_kwh": [0]})
    assert [note.name for note in _without_effect(burners, summer)] == ["retrofit_idle"]
    with pytest.raises(hybrid.InputError, match=r"^heating_efficiency left the simulation exactly as it was"):
        _without_effect(burners, summer.assign(oil_heating_kwh=1))


@pytest.fixture(scope="module")
def study(outcome, tmp_path_factory):
    return shutil.copytree(outcome.study.folder, tmp_path_factory.mktemp("retrofits") / "study")


def answer(study, **retrofit):
    return hybrid.answer(study, [hybrid.Scenario(name="Works", retrofit=retrofit)])[0]


@pytest.mark.engine
def test_a_burner_cannot_be_made_better_than_its_fuel(study):
    with pytest.raises(hybrid.InputError, match=r'"Works": heating_efficiency = 3.2 .* The largest factor is 1\.'):
        answer(study, heating_efficiency=3.2)


@pytest.mark.engine
def test_smaller_plant_is_simulated_as_smaller(study):
    smaller = answer(study, plant_size=0.6)
    assert smaller.change["hvac_kwh"] < -0.02 * smaller.usual["hvac_kwh"]
    assert not smaller.notes


@pytest.mark.engine
def test_a_severe_error_that_a_retrofit_causes_is_reported(study):
    unsettled = answer(
        study, **{"Building.Maximum_Number_of_Warmup_Days": 2, "Building.Minimum_Number_of_Warmup_Days": 1}
    )
    assert "did not converge" in {note.name: note.text for note in unsettled.notes}["severe_errors"]


@pytest.mark.engine
def test_a_retrofit_of_a_field_that_the_model_ignores_is_refused(study):
    with pytest.raises(hybrid.InputError, match="left the simulation exactly as it was"):
        answer(study, **{"ZoneInfiltration:DesignFlowRate.Design_Flow_Rate": 0.01})


@pytest.mark.engine
def test_a_fixed_value_past_a_fields_limit_is_refused(new_study):
    with (new_study / "study.toml").open("a") as settings:
        settings.write("[parameters]\nheating_efficiency = 1.25\n")
    with pytest.raises(hybrid.InputError, match=r"parameters.heating_efficiency = 1.25 .* largest factor is 1.164"):
        hybrid.calibrate(new_study)
