import io

import pandas as pd
import pytest
from typer.testing import CliRunner

import hybrid
from hybrid.building.sweep import sweep_points
from hybrid.cli import app

DAY = {"start": "07-10", "end": "07-10"}
LIGHTS = "Lights.*.Watts_per_Floor_Area"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.engine
def test_every_model_runs_with_every_weather_file(example_model):
    table = hybrid.simulate([example_model, "doe:small_office"], ["tmy3:Chicago", "tmy3:Phoenix"], **DAY)
    assert table["weather"].tolist() == ["tmy3:Chicago", "tmy3:Phoenix"] * 2
    assert table["hvac_kwh"][1] > table["hvac_kwh"][0]
    assert table["electricity_kwh"].nunique() == 4


@pytest.mark.engine
def test_a_grid_changes_the_fields_that_it_names(example_model):
    sweep = {"lights.ceiling lights.watts per floor area": [4.5, "x2"], "cooling_efficiency": [1, 2]}
    table = hybrid.simulate(example_model, "tmy3:Chicago", sweep=sweep, **DAY)
    daily_kwh_per_w_m2 = 1.6 * (10 * 0.9 + 14 * 0.05)
    assert (table["lighting_kwh"] / daily_kwh_per_w_m2).tolist() == pytest.approx([4.5, 4.5, 18, 18])
    assert table["hvac_kwh"][1] < 0.8 * table["hvac_kwh"][0]


@pytest.mark.parametrize("seed", range(3))
def test_a_latin_hypercube_has_one_point_in_each_slice_of_each_range(seed):
    points = pd.DataFrame(sweep_points({"a.b": (10, 30), "c.d": ("x1", "x2")}, 20, seed))
    assert sorted(points["a.b"].astype(int)) == list(range(10, 30))
    assert sorted((20 * points["c.d"].str[1:].astype(float)).astype(int)) == list(range(20, 40))


@pytest.mark.engine
def test_hours_and_months_add_up_to_the_run_also_across_new_year(example_model):
    tables = {
        by: hybrid.simulate(example_model, "tmy3:Chicago", by=by, start="12-31", end="01-01")
        for by in ("run", "month", "hour")
    }
    assert tables["month"]["month"].tolist() == ["2017-12", "2018-01"]
    assert tables["hour"]["timestamp"].iloc[-1].isoformat() == "2018-01-01T23:00:00-06:00"
    assert [table["gas_kwh"].sum() for table in tables.values()] == pytest.approx([tables["run"]["gas_kwh"][0]] * 3)
    assert tables["run"]["peak_electricity_kw"][0] == tables["hour"]["electricity_kwh"].max()


@pytest.mark.engine
def test_a_models_own_run_periods_are_kept_with_their_weekdays(example_model, tmp_path):
    text = example_model.read_text().replace(
        "RunPeriod,", "RunPeriod,One,1,9,,1,9,,Saturday;RunPeriod,Two,3,5,2021,3,5,2021;\n!X,", 1
    )
    start = text.index("!X,")
    (tmp_path / "m.idf").write_text(text[:start] + text[text.index("\n\n", start) :])
    hours = hybrid.simulate(tmp_path / "m.idf", "tmy3:Chicago", by="hour")
    assert hours["timestamp"].dt.strftime("%a %m-%d").unique().tolist() == ["Sat 01-09", "Fri 03-05"]
    assert hours["lighting_kwh"][[12, 36]].tolist() == pytest.approx([0.72, 12.96])


@pytest.mark.engine
def test_a_failed_run_has_its_row_and_the_command_says_so_after_writing_the_others(example_model, tmp_path):
    arguments = ["simulate", str(example_model), "--weather", "tmy3:Chicago", "--start", "07-10", "--end", "07-10"]
    result = CliRunner().invoke(app, [*arguments, "--set", "Lights.Schedule_Name=@cmd,Always"])
    table = pd.read_csv(io.StringIO(result.stdout))
    assert result.exit_code == 3
    assert table["Lights.Schedule_Name"].tolist() == ["'@cmd", "Always"]
    assert table["lighting_kwh"].fillna(0).tolist() == pytest.approx([0, 24 * 14.4])
    assert "logs" in table["error"][0]
    assert len(list((tmp_path / "logs").iterdir())) == 1
    with pytest.warns(hybrid.HybridWarning, match="failed"):
        hybrid.simulate(example_model, "tmy3:Chicago", sweep={"Lights.Schedule_Name": ["@cmd"]}, **DAY)


@pytest.mark.engine
def test_a_run_that_finishes_with_a_severe_error_is_named(example_model):
    sweep = {"Building.*.Maximum_Number_of_Warmup_Days": [25, 2], "Building.*.Minimum_Number_of_Warmup_Days": [1]}
    with pytest.warns(hybrid.HybridWarning, match=r"1 of 2 runs with severe errors.*: run 2\. .*did not converge"):
        table = hybrid.simulate(example_model, "tmy3:Chicago", sweep=sweep, **DAY)
    assert table["error"].tolist() == ["", ""]


@pytest.mark.parametrize(
    ("start", "end", "day"), [("04-30", "05-02", "04-30"), ("10-30", "05-02", "01-01"), ("07-01", "11-01", "11-01")]
)
def test_no_run_goes_past_the_days_that_its_weather_file_has(example_model, start, end, day):
    with pytest.raises(hybrid.InputError, match=f"includes {day}, and this file has no weather"):
        hybrid.simulate(
            example_model, example_model.parents[1] / "weather/chicago_may_to_october.epw", start=start, end=end
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sweep": {"Lihgts.*.Name": [1]}}, 'Did you mean "Lights"'),
        ({"sweep": {"Lights.Desk.Name": [1]}}, 'no Lights is named "Desk"'),
        ({"sweep": {"Lights.*.Wats_per_Floor_Area": [1]}}, 'Did you mean "Watts_per_Floor_Area"'),
        ({"sweep": {"Lights.*.Schedule_Name": ["a;Zone,b"]}}, "semicolon"),
        ({"sweep": {"Chiller:Electric:EIR.Reference_Capacity": ["x2"]}}, "no number to multiply"),
        ({"sweep": {"infiltration": [0]}}, "above 0"),
        ({"sweep": {LIGHTS: [1, 2, 3]}, "samples": 5}, "range of two"),
        ({"sweep": {LIGHTS: [1, 2]}, "samples": 10**9}, "a batch has 1 to"),
        ({"sweep": {LIGHTS: [1, 2]}, "samples": 2, "seed": -1}, "seed"),
        ({"start": "13-01"}, "month and day"),
        ({"by": "week"}, "Choose from"),
    ],
)
def test_a_wrong_batch_is_refused_before_any_run(example_model, options, message):
    with pytest.raises(hybrid.InputError, match=message):
        hybrid.simulate(example_model, "tmy3:Chicago", progress=lambda *_: pytest.fail("it began"), **options)
