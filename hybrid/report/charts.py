"""A study's charts. They hold no text of the user's, which Plotly would read as markup."""

import pandas as pd

from hybrid.calibration.stage import Calibration
from hybrid.calibration.verdict import comparable
from hybrid.calibration.weeks import HELD_OUT, week_numbers
from hybrid.inputs.calendar import WORKING
from hybrid.metrics import paired
from hybrid.report.figures import BLUE, GREEN, GREY, INK, ORANGE, YELLOW, Figure, bar, figure, line, times
from hybrid.report.words import capital, name_of
from hybrid.scenarios.answers import Answer


def monthly(calibration: Calibration, column: str, measured_label: str) -> Figure | None:
    if column in calibration.billed:
        table = calibration.billed[column]
        labels, unit = list(table.index.strftime("%e %b %Y")), "kWh a bill"
    else:
        measured, before, after = _series(calibration, column)
        table = paired(measured, after, "monthly").rename(columns={"simulated": "after"})
        table["before"] = paired(measured, before, "monthly")["simulated"]
        labels, unit = list(table.index.strftime("%b %Y")), "kWh a month"
    if table.empty:
        return None
    bars = (
        ("Model before", table["before"], GREY),
        ("Calibrated model", table["after"], BLUE),
        (measured_label, table["measured"], INK),
    )
    return figure(
        [bar(name, labels, kwh, colour) for name, kwh, colour in bars], unit, {"type": "category", "nticks": 6}
    )


def daily(calibration: Calibration, column: str, measured_label: str) -> Figure:
    """Mean power over each day's hours that have a reading. Days with under half of them are left open."""
    measured, _, after = _series(calibration, column)
    days = paired(measured, after).resample("D")
    kw = days.mean().where(days.count() >= 12)
    return figure(
        [line("Calibrated model", kw["simulated"], BLUE), line(measured_label, kw["measured"], INK)], "Mean kW"
    )


def held_out_week(calibration: Calibration, column: str, measured_label: str) -> Figure | None:
    """The held-out week with the most readings, so not one chosen for its fit."""
    measured, _, after = _series(calibration, column)
    weeks = week_numbers(measured.index)
    counts = measured[calibration.folds == HELD_OUT].groupby(weeks).count()
    if not counts.any():
        return None
    week = weeks == counts.idxmax()
    lines = [line("Calibrated model", after[week], BLUE), line(measured_label, measured[week], INK)]
    return figure(lines, "kWh an hour", {"tickformat": "%a %e %b"})


def coverage(readings: pd.DataFrame) -> Figure:
    hours = readings.resample("D").count()
    heatmap = {
        "type": "heatmap",
        "x": times(hours.index),
        "y": [capital(name_of(name)) for name in hours],
        "z": hours.T.to_numpy().tolist(),
        "zmin": 0,
        "zmax": 24,
        "ygap": 4,
        "colorscale": [[0, "#f6dcc4"], [1, BLUE]],
        "colorbar": {"title": {"text": "Hours read", "side": "right"}, "thickness": 10, "tickvals": [0, 12, 24]},
    }
    chart = figure([heatmap], "", height=80 + 26 * len(hours.columns))
    chart["layout"]["yaxis"] |= {"autorange": "reversed", "showgrid": False}
    return chart


def weather(actual: pd.Series, typical: pd.Series, unit: str) -> Figure:
    return figure([line("Typical year", typical, GREY), line("Actual", actual, BLUE)], unit)


def schedule(calibration: Calibration, column: str) -> Figure:
    """The mean working day and day off, in percent of what is installed."""
    days = calibration.conditions
    load = column.removesuffix("_kwh")
    is_load = load in calibration.wiring.installed_kw
    before = 100 * calibration.own_operation[column] / ((is_load and calibration.survey.installed(load)) or 1)
    after = 100 * calibration.operation[column] / ((is_load and calibration.wiring.installed_kw[load]) or 1)
    working = days["day_type"] == WORKING
    lines = (
        ("Before", before[working], GREY, "solid"),
        ("Calibrated", after[working], BLUE, "solid"),
        ("Days off", after[~working], BLUE, "dot"),
    )
    traces = [line(name, share.groupby(days["hour"]).mean(), colour, dash) for name, share, colour, dash in lines]
    chart = figure(traces, "% in use", {"title": {"text": "Hour of day"}, "dtick": 6}, height=240)
    chart["layout"]["yaxis"]["range"] = [0, 105]
    return chart


def runs(table: pd.DataFrame) -> Figure:
    parts = {"lighting_kwh": YELLOW, "equipment_kwh": GREEN, "hvac_kwh": BLUE}
    numbers = list(range(1, len(table) + 1))
    other = table["electricity_kwh"] - table[list(parts)].sum(axis=1)
    bars = [bar(capital(name_of(name)), numbers, table[name], colour) for name, colour in parts.items()]
    chart = figure([bar("Other", numbers, other, GREY), *bars], "Simulated kWh", {"title": {"text": "Run"}}, height=290)
    chart["layout"]["barmode"] = "stack"
    return chart


def scenario(answer: Answer, usual: pd.DataFrame) -> Figure:
    lines = [
        ("Usual operation", usual["electricity_kwh"], GREY, "solid"),
        ("Scenario", answer.hourly["electricity_kwh"], BLUE, "solid"),
        ("Scenario, from history alone", answer.history_only, ORANGE, "dot"),
    ]
    hours = usual.index[answer.applies]
    traces = [
        line(name, kwh[hours].resample("D").sum(min_count=min(24, len(hours))), *style)
        for name, kwh, *style in lines
        if kwh is not None
    ]
    return figure(traces, "Electricity, kWh a day")


def _series(calibration: Calibration, column: str) -> list[pd.Series]:
    tables = (calibration.readings, calibration.before, calibration.after)
    return [comparable(table, calibration.readings)[column] for table in tables]
