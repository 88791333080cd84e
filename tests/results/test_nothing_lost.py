"""No output replaces an input or a stored result, and a full disk leaves what was there."""

import os
import shutil
from contextlib import contextmanager

import pandas as pd
import pytest
from typer.testing import CliRunner

import hybrid
from hybrid import InputError
from hybrid.cli import app
from hybrid.core.errors import file_errors
from hybrid.core.writing import open_output
from hybrid.results import portfolio_folder
from hybrid.results.publishing import publish
from hybrid.results.workbook import write_workbook

resource = pytest.importorskip("resource")


@contextmanager
def room_for(size):
    """The system refuses to write a file past this size. Python ignores the signal that comes with that."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def meter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hours = pd.date_range("2018-01-01", periods=500, freq="h", tz="UTC", name="timestamp")
    pd.DataFrame({"electricity_kwh": 20.0 + hours.hour}, hours).to_csv("meter.csv")
    return tmp_path / "meter.csv"


@pytest.mark.parametrize("command", ["meters meter.csv --timezone UTC --csv", "weather tmy3:Chicago --epw"])
def test_a_full_disk_leaves_the_earlier_output_and_says_so(meter, tmp_path, command):
    (tmp_path / "out").write_text("earlier")
    before = files_in(tmp_path)
    with room_for(5000):
        result = CliRunner().invoke(app, [*command.split(), "out"])
    assert result.exit_code == 2
    assert "out: File too large. Make room on the disk" in result.stderr
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("large", ["a.csv", "report.html", "summary.json"])
def test_a_full_disk_leaves_all_of_a_folders_earlier_results(tmp_path, large):
    portfolio_folder.write(tmp_path, "peers", {"a.csv": "1", "gone.csv": "2", "report.html": "3"}, {}, [])
    (tmp_path / "a.csv").write_text("edited")
    before = files_in(tmp_path)
    texts = {name: "x" * (9000 if name == large else 9) for name in ("a.csv", "report.html", "summary.json")}
    summary = {"name": texts.pop("summary.json")}
    with room_for(5000), pytest.raises(InputError, match=f"{large}: File too large"), file_errors():
        portfolio_folder.write(tmp_path, "peers", texts, summary, [])
    assert files_in(tmp_path) == before
    portfolio_folder.write(tmp_path, "peers", texts, summary, [])
    assert {path.name for path in tmp_path.iterdir()} == {"a.csv", "a-edited-1.csv", "report.html", "summary.json"}


def test_results_neither_replace_nor_remove_a_file_outside_their_folder(tmp_path):
    (results := tmp_path / "results").mkdir()
    (tmp_path / "mine.txt").write_text("mine")
    (results / "up").symlink_to(tmp_path)
    (results / "a.csv").symlink_to(tmp_path / "mine.txt")
    names = ["../mine.txt", "up/mine.txt", str(tmp_path / "mine.txt")]
    for name in names:
        with pytest.raises(InputError, match="outside"):
            publish(results, {name: b"new"}, outdated=[], is_ours=lambda _: True)
    publish(results, {"a.csv": b"new"}, outdated=names, is_ours=lambda _: True)
    assert ((tmp_path / "mine.txt").read_text(), (results / "a.csv").read_text()) == ("mine", "new")


def test_an_output_keeps_its_link_and_its_permissions_and_a_pipe_stays_a_pipe(tmp_path):
    (tmp_path / "private.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to("private.csv")
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    for name in ("link.csv", "pipe"):
        with open_output(tmp_path / name) as file:
            file.write("new")
    assert os.read(reader, 9) == (tmp_path / "private.csv").read_bytes() == b"new"
    assert (tmp_path / "private.csv").stat().st_mode & 0o777 == 0o600
    os.close(reader)


@pytest.mark.parametrize("name", ["meter.csv", "link.csv", "ranks/a.csv", "ranks/summary.json", "study.toml", "ranks"])
def test_an_output_replaces_no_input_and_no_stored_result(meter, tmp_path, name):
    portfolio_folder.write(tmp_path / "ranks", "peers", {"a.csv": "1"}, {}, [])
    (tmp_path / "link.csv").symlink_to(meter)
    (tmp_path / "study.toml").write_text("name = 'Mine'")
    before = files_in(tmp_path)
    with pytest.raises(InputError, match=r"would be overwritten|is a folder"):
        hybrid.meters(meter, timezone="UTC", csv=name)
    assert files_in(tmp_path) == before


def test_a_command_may_replace_its_own_earlier_output_also_among_results(meter, tmp_path):
    portfolio_folder.write(tmp_path, "peers", {"a.csv": "1"}, {}, [])
    (tmp_path / "tidy.csv").write_text("earlier")
    hybrid.meters(meter, timezone="UTC", csv="tidy.csv")
    assert len(pd.read_csv("tidy.csv")) == 500


def test_a_batch_does_not_replace_a_file_that_its_model_refers_to(example_model, meter, tmp_path):
    shutil.copy(meter, "same content.csv")
    extra = "Schedule:File,A,,meter.csv,2,1;Schedule:File,B,,C:\\elsewhere\\same content.csv,2,1;"
    (tmp_path / "m.idf").write_text(example_model.read_text() + extra)
    result = CliRunner().invoke(app, ["simulate", "m.idf", "--weather", "tmy3:Chicago", "--csv", "same content.csv"])
    assert (result.exit_code, "one of the inputs" in result.stderr) == (2, True)


@pytest.mark.parametrize("name", [".hybrid", "results"])
def test_a_link_in_a_study_does_not_lead_a_command_into_another_folder(new_study, tmp_path, name):
    (tmp_path / "mine/calibrate").mkdir(parents=True)
    (new_study / name).symlink_to(tmp_path / "mine")
    with pytest.raises(InputError, match="Remove the link"):
        hybrid.calibrate(new_study)


@pytest.mark.engine
def test_a_workbook_on_a_full_disk_is_a_plain_error(outcome, tmp_path):
    with room_for(2000), pytest.raises(InputError, match=r"tables\.xlsx: File too large"), file_errors():
        write_workbook(outcome, tmp_path / "tables.xlsx")
    assert not files_in(tmp_path)


@pytest.mark.engine
def test_a_prediction_replaces_nothing_that_the_study_reads_or_has_stored(finished_study):
    shutil.copy(finished_study / "results/calibrated.csv", finished_study / "drivers.csv")
    (finished_study / "scenarios/driven.toml").write_text('name = "Driven"\ndrivers = "../drivers.csv"')
    for name in ("drivers.csv", "scenarios/full_use.toml", "results/usual.csv", "results/stages/manifest.json"):
        before = (finished_study / name).read_bytes()
        with pytest.raises(InputError, match="would be overwritten"):
            hybrid.predict(finished_study, csv=finished_study / name)
        assert (finished_study / name).read_bytes() == before
