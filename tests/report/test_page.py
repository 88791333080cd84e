import hashlib
import html
import json
import re
import shutil

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import hybrid
from hybrid.portfolio import examples


def table(page, name):
    body = re.search(rf'<table id="{name}".*?</table>', page, re.DOTALL)[0]
    rows = [re.findall(r"<td.*?>(.*?)</td>", row, re.DOTALL) for row in body.split("<tr>")]
    return [[html.unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in rows if row]


def test_the_rendered_figures_match_a_hand_calculation(outcome):
    folder, page = outcome.study.folder, outcome.report.read_text(encoding="utf-8")
    measured, simulated, usual, scenario = (
        pd.read_csv(folder / name, index_col=0)
        for name in (
            "calibration/simulated_meters.csv",
            "results/calibrated.csv",
            "results/usual.csv",
            "results/scenarios/full_use.csv",
        )
    )
    error = (measured["hvac_kwh"] - simulated["hvac_kwh"]).dropna()
    n, mean = len(error), measured["hvac_kwh"][error.index].mean()
    nmbe, cv_rmse = 100 * error.sum() / (n - 1) / mean, 100 * ((error**2).sum() / (n - 1)) ** 0.5 / mean
    fit = table(page, "fit")
    hourly = fit[[row[0] for row in fit].index("HVAC electricity")]
    assert [hourly[2], *hourly[5:7]] == [f"{n:,}", f"{nmbe:+.1f}", f"{cv_rmse:.1f}"]

    change = (scenario - usual)["electricity_kwh"].sum()
    assert {row[1]: row[2] for row in table(page, "scenarios")}["Full use"].startswith(f"{change:+,.0f}")
    sheet = pd.read_excel(folder / "results/tables.xlsx", "Scenarios", engine="calamine", index_col=[0, 2])
    assert sheet["change"]["Full use", "electricity_kwh"] == pytest.approx(change, abs=0.01)
    assert len(table(page, "runs")) == 27
    assert {row[0]: row[1] for row in table(page, "uses")}["Lighting"] == f"{simulated['lighting_kwh'].sum():,.0f}"
    digest = hashlib.sha256((folder / "results/calibrated.idf").read_bytes()).hexdigest()
    assert ["calibrated.idf", digest] in table(page, "files")
    assert len(table(page, "parameters")) == len(outcome.calibration.parameters)
    assert table(page, "gaps")[0][3:] == [f"{n:,}", "30", "30"]


def test_simulated_readings_are_never_called_measured(outcome):
    page = outcome.report.read_text(encoding="utf-8")
    assert "The meter readings in this study are simulated" in page
    assert '"Measured"' not in page


def test_the_page_loads_nothing_and_names_stay_text(finished_study):
    name = "=1+1</title><img src=x onerror=alert(1)> {{ 7*7 }}"
    (finished_study / "scenarios/odd.toml").write_text(f"name = {json.dumps(name)}")
    study = finished_study / "study.toml"
    study.write_text(study.read_text().replace("Fan-coil office (example)", name))
    page = hybrid.run(finished_study).report.read_text(encoding="utf-8")
    markup = re.sub(r"<script>.*?</script>", "", page, flags=re.DOTALL)
    assert not re.search(r"<img|<script src|https?://", markup)
    assert html.unescape(markup).count(name) >= 5
    cells = openpyxl.load_workbook(finished_study / "results/tables.xlsx")["Scenarios"]["A"]
    assert {cell.data_type for cell in cells if cell.value == name} == {"s"}


def test_the_sliders_give_what_predict_gives(finished_study):
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    settings = [(100, 100, 100), (50, 100, 100), (130, 60, 85), (0, 180, 150)]
    names = ("lighting", "equipment", "hvac")
    scenarios = [
        hybrid.Scenario(scale={name: value / 100 for name, value in zip(names, each, strict=True)}) for each in settings
    ]
    answers, problems = hybrid.answer(finished_study, scenarios), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_context(offline=True).new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.goto((finished_study / "results/report.html").as_uri())
        for values, answer in zip(settings, answers, strict=True):
            for name, value in zip(names, values, strict=True):
                page.fill(f"#slider-{name}", str(value))
            for figure in ("electricity_kwh", "gas_kwh", "cost", "co2e_kg"):
                shown = page.inner_text(f"tr[data-figure={figure}] td:nth-child(3)").replace(",", "")
                assert float(shown) == pytest.approx(answer.totals[figure], rel=0.02)
            drawn = page.evaluate("document.getElementById('panel-chart').data[1].y")
            assert drawn == pytest.approx(answer.monthly["electricity_kwh"].tolist(), rel=0.02)
    assert not problems


def test_a_study_with_peers_ranks_each_scenario_and_shows_new_kinds_of_day(finished_study):
    hybrid.peers(examples.peers(count=60)["buildings"], out=finished_study / "portfolio")
    with (finished_study / "study.toml").open("a") as study:
        study.write('[portfolio]\npart_year = "scaled"\npeers = "portfolio"\n')
    page = hybrid.run(finished_study).report.read_text(encoding="utf-8")
    intensity = {row[0].partition(": ")[2]: float(row[2].replace(",", "")) for row in table(page, "ranks")}
    assert intensity["New lights (simulated)"] < intensity["calibrated (simulated)"] < intensity["Full use (simulated)"]
    assert "Which kinds of day exist only in simulation?" in page
