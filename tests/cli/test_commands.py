import os
import subprocess
import sys

import pandas as pd
import pytest
from typer.testing import CliRunner

from hybrid.cli import app

METERS, MODEL = "calibration/simulated_meters.csv", "idf_templates/fan_coil_office.idf"
WEATHER = "weather/chicago_may_to_october.epw"


def cli(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "change", "status", "message"),
    [
        (METERS, None, 2, "no such file"),
        (MODEL, None, 2, "no such file"),
        ("study.toml", None, 2, "hybrid init"),
        (METERS, lambda text: "", 2, "empty"),
        (MODEL, lambda text: "", 2, "empty"),
        (WEATHER, lambda text: "", 2, "empty"),
        (METERS, lambda text: "\n".join(text.split("\n")[:500]), 2, "eight weeks"),
        (WEATHER, lambda text: "\n".join(text.split("\n")[: 8 + 31 * 24]), 2, "does not cover the meter readings"),
        (MODEL, lambda text: "Dear colleague, here is the model.", 2, "not an EnergyPlus model"),
        (MODEL, lambda text: text.replace("25.2", "9.4", 1), 2, "EnergyPlus 9.4, and the built-in engine is 25.2"),
        (MODEL, lambda text: text + "Lihgts,Desk lamps;", 3, "Lihgts"),
        (MODEL, lambda text: text + "Timestep,4,4,4;", 3, "Timestep"),
        (MODEL, lambda text: text + "Construction,Door,No such wood;", 3, "NO SUCH WOOD"),
        (MODEL, lambda text: text + "Lights,Lamp,Offices,No such schedule,,5;", 3, "NO SUCH SCHEDULE"),
    ],
)
def test_bad_input_gives_a_short_message_and_leaves_results_whole(finished_study, name, change, status, message):
    before, path = snapshot(finished_study / "results"), finished_study / name
    path.write_text(change(path.read_text())) if change else path.unlink()
    result = cli("run", finished_study)
    assert result.exit_code == status
    assert message in result.stderr
    assert len(result.stderr.splitlines()) < 12
    assert snapshot(finished_study / "results") == before


@pytest.mark.parametrize(
    ("command", "expected"),
    [("run", "Full use raises"), ("calibrate", "Guideline 14"), ("augment", "27 combinations"), ("train", "CV(RMSE)")],
)
def test_each_stage_says_what_it_found(finished_study, command, expected):
    result = cli(command, finished_study)
    assert result.exit_code == 0
    assert expected in result.stdout


def test_predict_writes_usual_operation_for_every_hour(finished_study, tmp_path):
    assert cli("predict", finished_study, "--csv", tmp_path / "out.csv").exit_code == 0
    written = pd.read_csv(tmp_path / "out.csv")
    assert (len(written), written["timestamp"][0]) == (63 * 24, "2018-05-01T00:00:00-06:00")
    assert written.notna().all(axis=None)


def test_predict_does_not_write_over_an_input(finished_study):
    before = (finished_study / METERS).read_bytes()
    assert cli("predict", finished_study, "--csv", finished_study / METERS).exit_code == 2
    assert (finished_study / METERS).read_bytes() == before


def test_help_loads_no_heavy_library():
    program = "import sys, hybrid.cli; sys.exit(bool({'pandas', 'numpy', 'eppy', 'dask'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_meters_says_how_a_file_was_read_and_can_write_it_to_standard_output(tmp_path):
    (tmp_path / "m.csv").write_text("Time;Load\n15.01.2018 00:00;1,5\n15.01.2018 00:30;2,5\n")
    assert cli("meters", tmp_path / "m.csv").exit_code == 2
    result = cli("meters", tmp_path / "m.csv", "--unit", "kW", "--timezone", "Europe/Berlin", "--csv", "-")
    assert result.stdout == "timestamp,electricity_kwh\n2018-01-15T00:00:00+01:00,2.0\n"
    for fact in ("unit       kW", "30 minutes", "civil time", "2.000 kWh", "gaps", "duplicates", "spikes", "flat runs"):
        assert fact in result.stderr


def test_weather_writes_an_epw(tmp_path):
    assert "8,760 hours" in cli("weather", "tmy3:Miami", "--epw", tmp_path / "w.epw").stdout
    assert len((tmp_path / "w.epw").read_text().splitlines()) == 8768


def test_check_exits_with_1_when_the_model_does_not_pass(new_study):
    result = cli("check", new_study)
    assert result.exit_code == 1
    assert "That usually means" in result.stdout


def test_any_name_is_printed_whatever_the_terminal_encoding(tmp_path):
    (path := tmp_path / "m.csv").write_text("timestamp,電力 kWh\n2018-01-01 00:00,1\n2018-01-01 01:00,2\n", "utf-8")
    command, legacy = [sys.executable, "-m", "hybrid", "meters", path], os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "電力" in subprocess.check_output(command, env=legacy).decode()
