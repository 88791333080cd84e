"""The report's tables as one workbook."""

import io
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from hybrid.core.writing import write_whole
from hybrid.results.outcome import Outcome


def write_workbook(outcome: Outcome, path: Path) -> None:
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    content = io.BytesIO()  # XlsxWriter would report a full disk with an error of its own.
    with pd.ExcelWriter(content, engine="xlsxwriter", engine_kwargs={"options": options}) as writer:
        figures, bold = writer.book.add_format({"num_format": "#,##0.00"}), writer.book.add_format({"bold": True})
        for name, table in _tables(outcome).items():
            if len(table):
                table.to_excel(writer, sheet_name=name, index=False, freeze_panes=(1, 1))
                sheet = writer.sheets[name]
                sheet.set_row(0, None, bold)
                for number, (heading, column) in enumerate(table.items()):
                    width = min(
                        100, max(12, len(heading), column.astype(str).str.len().max() if column.dtype != float else 0)
                    )
                    sheet.set_column(number, number, width + 2, figures if column.dtype == float else None)
    write_whole(path, content.getvalue())


def _tables(outcome: Outcome) -> dict[str, pd.DataFrame]:
    calibration, answers = outcome.calibration, outcome.scenarios
    scenarios = [
        {
            "scenario": name,
            "path": answer.path,
            "figure": figure,
            "usual": answer.usual[figure],
            "scenario_total": total,
        }
        | {"change": answer.change[figure]}
        | dict(zip(("change_low", "change_high"), answer.interval.get(figure, ()), strict=False))
        | ({"simulated_change": answer.verified[figure]} if answer.verified else {})
        for name, answer in answers.items()
        for figure, total in answer.totals.items()
    ]
    months = [
        {"scenario": name, "case": case, "month": f"{month:%Y-%m}", **row}
        for name, answer in answers.items()
        for case, table in (("usual", answer.usual_monthly), ("scenario", answer.monthly))
        for month, row in table.iterrows()
    ]
    fits = [
        {"meter": name, "phase": phase, "resolution": resolution, **asdict(fit)}
        for name, meter in calibration.meters.items()
        for phase in ("before", "after", "held_out")
        for resolution, fit in getattr(meter, phase).items()
    ]
    parameters = [
        {"parameter": name, **asdict(each), "bounds": "{:g} to {:g}".format(*each.bounds)}
        for name, each in calibration.parameters.items()
    ]
    runs = outcome.augmentation.runs.reset_index() if outcome.augmentation else pd.DataFrame()
    return {
        "Scenarios": pd.DataFrame(scenarios),
        "Months": pd.DataFrame(months),
        "Calibration": pd.DataFrame(fits),
        "Parameters": pd.DataFrame(parameters),
        "Predicted combinations"
        if outcome.augmentation and outcome.augmentation.quick
        else "Simulated combinations": runs,
        "Notes": pd.DataFrame([asdict(note) for note in outcome.notes]),
    }
