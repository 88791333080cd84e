"""The files of a study's results that are for people and for other programs."""

import json
from pathlib import Path

from hybrid.calibration.stage import Calibration
from hybrid.core.cache import sha256_of
from hybrid.inputs.meters.readings import write_hourly
from hybrid.portfolio.peers.groups import PeerGroups
from hybrid.report.page import render
from hybrid.results.outcome import Comparison, Outcome
from hybrid.results.workbook import write_workbook
from hybrid.study.site import Site
from hybrid.workflow.portfolio_context import with_portfolio

GENERATED_MODEL = "generated.idf"


def write_model(calibration: Calibration, site: Site, folder: Path, *, generated: bool) -> dict[str, str]:
    """The calibrated model, all that it needs to run, and its energy. Gives the models' and the weather's hashes."""
    model = calibration.driven_model(site).text_to_keep(calibration.operation)
    files = {"calibrated.idf": model.encode(), "calibrated.epw": site.weather.text.encode()}
    if generated:
        files[GENERATED_MODEL] = site.model.text(comments=True).encode()
    for name, content in (files | site.model.files).items():
        (folder / name).write_bytes(content)
    write_hourly(calibration.after.join(calibration.operation["hvac_in_use"]), folder / "calibrated.csv")
    return {f"results/{name}": sha256_of(content) for name, content in files.items()}


def write_report(outcome: Outcome, groups: PeerGroups | None, folder: Path) -> None:
    for name, answer in outcome.scenarios.items():
        (folder / "scenarios").mkdir(exist_ok=True)
        write_hourly(answer.hourly, folder / "scenarios" / f"{outcome.scenario_files[name]}.csv")
    if outcome.usual is not None:
        write_hourly(outcome.usual, folder / "usual.csv")
    write_workbook(outcome, folder / "tables.xlsx")
    write_pages(with_portfolio(outcome, groups), folder, "report", "summary")


def write_pages(result: Comparison, folder: Path, page: str, summary: str) -> None:
    figures = json.dumps(result.summary(), indent=2, ensure_ascii=False, allow_nan=False)
    (folder / f"{summary}.json").write_text(figures + "\n", encoding="utf-8")
    (folder / f"{page}.html").write_text(render(result), encoding="utf-8")
