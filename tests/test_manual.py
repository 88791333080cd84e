"""The examples in the README and the manual, run as they stand on small files of the names that they use."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import hybrid
from hybrid.building.loading import load
from hybrid.cli import app
from hybrid.inputs.settings import validated
from hybrid.portfolio.peers.analysis import PeerSettings
from hybrid.study.settings import StudySettings

ROOT = Path(__file__).parents[1]
PAGES = {path.stem: path for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md")))}
STUDY = {"model": "a.idf", "weather": "a.epw", "timezone": "UTC", "meters": "a.csv"}
LESS_WORK = """quick = true
[period]
end = 2018-07-02
[calibration]
simulations = 3
[training]
particles = 2
iterations = 1
"""
"""It follows [augmentation], with which a new study.toml ends."""


def blocks(page, *kinds):
    text = PAGES[page].read_text(encoding="utf-8")
    return [
        (text[: found.start()], *found.groups())
        for found in re.finditer(rf"(?s)```({'|'.join(kinds)})\n(.*?)```", text)
    ]


def run_commands(lines):
    for words in (shlex.split(line, comments=True) for line in lines.splitlines() if line.startswith("hybrid ")):
        result = CliRunner().invoke(app, words[1:], catch_exceptions=False)
        assert result.exit_code in ((0, 1) if words[1] == "check" else (0,)), result.output
        if words[1] == "init" and words[3:]:
            with Path(words[2], "study.toml").open("a", encoding="utf-8") as file:
                file.write(LESS_WORK)
        yield result.stdout


@pytest.fixture
def files(tmp_path, monkeypatch, example_model):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "calibration/simulated_meters.csv", "meters.csv")
    shutil.copy(ROOT / "weather/chicago_may_to_october.epw", "2024.epw")
    model = load(example_model)
    period = next(model.objects("RunPeriod"))
    period.End_Month, period.End_Day_of_Month = 5, 2
    for name in ("office", "a", "b"):
        Path(f"{name}.idf").write_text(model.text(), encoding="utf-8")
    hours = pd.date_range("2024-01-01", periods=24 * 30, freq="h", name="timestamp")
    wave = np.sin(np.arange(len(hours)) / 4)
    pd.DataFrame({"Lights east": 3 + wave, "Lights west": 2 + wave}, hours).to_csv("export.csv")
    pd.DataFrame({"dry_bulb_c": 5 + wave}, hours).to_csv("station.csv")


@pytest.mark.engine
@pytest.mark.parametrize("page", [page for page in PAGES if page != "tutorial" and blocks(page, "sh", "python")])
def test_the_commands_and_programs_of_a_page_run(page, files, request, capsys):
    examples = blocks(page, "sh", "python")
    if not any("hybrid init office" in code for *_, code in examples) and "office" in str(
        [each[2] for each in examples]
    ):
        shutil.copytree(request.getfixturevalue("finished_study"), "office")
    printed = []
    for _, kind, code in examples:
        printed += run_commands(code) if kind == "sh" else [exec(code, {}) or capsys.readouterr().out]
    assert any(printed) or page == "benchmarks"


@pytest.mark.engine
def test_the_tutorial_leads_to_a_report_with_costs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for before, kind, code in blocks("tutorial", "sh", "toml"):
        if kind == "sh":
            list(run_commands(code))
        else:
            with Path(re.findall(r"`(\S+\.toml)`", before)[-1]).open("a", encoding="utf-8") as file:
                file.write(code)
    changes = pd.read_excel("office/results/tables.xlsx", engine="calamine", index_col=[0, 2])["change"]
    assert changes["Closed on Fridays", "cost"] < 0
    assert "Closed on Fridays" in Path("office/results/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")])
def test_the_settings_of_a_page_are_valid(page):
    for *_, code in blocks(page, "toml"):
        data = {key: value for key, value in tomllib.loads(code).items() if key != "format"}
        if data.keys() <= hybrid.Scenario.model_fields.keys():
            settings = validated(hybrid.Scenario, data, PAGES[page])
        else:
            settings = validated(
                *(PeerSettings, data) if "studies" in data else (StudySettings, STUDY | data), PAGES[page]
            )
        assert data.keys() <= settings.model_fields_set


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_page_and_a_heading(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", PAGES[page].read_text(encoding="utf-8")):
        target = PAGES[page].parent / name if name else PAGES[page]
        assert target.is_file()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
