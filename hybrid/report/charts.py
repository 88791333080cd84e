"""Plotly figures, as plain dictionaries. They hold no text of the user's, which Plotly would read as markup."""

from typing import Any

import pandas as pd

from hybrid.calibration.stage import Calibration
from hybrid.calibration.verdict import comparable
from hybrid.calibration.weeks import HELD_OUT, week_numbers
from hybrid.inputs.calendar import WORKING
from hybrid.metrics import paired
from hybrid.report.words import capital, name_of
from hybrid.scenarios.answers import Answer

Figure = dict[str, Any]
INK, GREY, BLUE, ORANGE, YELLOW, GREEN = "#1d2733", "#a9b2bc", "#1f6fb5", "#d9731a", "#e8b931", "#3d9970"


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
    return _figure(
        [_bar(name, labels, kwh, colour) for name, kwh, colour in bars], unit, {"type": "category", "nticks": 6}
    )


def daily(calibration: Calibration, column: str, measured_label: str) -> Figure:
    """Mean power over each day's hours that have a reading. Days with under half of them are left open."""
    measured, _, after = _series(calibration, column)
    days = paired(measured, after).resample("D")
    kw = days.mean().where(days.count() >= 12)
    return _figure(
        [_line("Calibrated model", kw["simulated"], BLUE), _line(measured_label, kw["measured"], INK)], "Mean kW"
    )


def held_out_week(calibration: Calibration, column: str, measured_label: str) -> Figure | None:
    """The held-out week with the most readings, so not one chosen for its fit."""
    measured, _, after = _series(calibration, column)
    weeks = week_numbers(measured.index)
    counts = measured[calibration.folds == HELD_OUT].groupby(weeks).count()
    if not counts.any():
        return None
    week = weeks == counts.idxmax()
    lines = [_line("Calibrated model", after[week], BLUE), _line(measured_label, measured[week], INK)]
    return _figure(lines, "kWh an hour", {"tickformat": "%a %e %b"})


def coverage(readings: pd.DataFrame) -> Figure:
    hours = readings.resample("D").count()
    heatmap = {
        "type": "heatmap",
        "x": _times(hours.index),
        "y": [capital(name_of(name)) for name in hours],
        "z": hours.T.to_numpy().tolist(),
        "zmin": 0,
        "zmax": 24,
        "ygap": 4,
        "colorscale": [[0, "#f6dcc4"], [1, BLUE]],
        "colorbar": {"title": {"text": "Hours read", "side": "right"}, "thickness": 10, "tickvals": [0, 12, 24]},
    }
    figure = _figure([heatmap], "", height=80 + 26 * len(hours.columns))
    figure["layout"]["yaxis"] |= {"autorange": "reversed", "showgrid": False}
    return figure


def weather(actual: pd.Series, typical: pd.Series, unit: str) -> Figure:
    return _figure([_line("Typical year", typical, GREY), _line("Actual", actual, BLUE)], unit)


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
    traces = [_line(name, share.groupby(days["hour"]).mean(), colour, dash) for name, share, colour, dash in lines]
    figure = _figure(traces, "% in use", {"title": {"text": "Hour of day"}, "dtick": 6}, height=240)
    figure["layout"]["yaxis"]["range"] = [0, 105]
    return figure


def runs(table: pd.DataFrame) -> Figure:
    parts = {"lighting_kwh": YELLOW, "equipment_kwh": GREEN, "hvac_kwh": BLUE}
    numbers = list(range(1, len(table) + 1))
    other = table["electricity_kwh"] - table[list(parts)].sum(axis=1)
    bars = [_bar(capital(name_of(name)), numbers, table[name], colour) for name, colour in parts.items()]
    figure = _figure(
        [_bar("Other", numbers, other, GREY), *bars], "Simulated kWh", {"title": {"text": "Run"}}, height=290
    )
    figure["layout"]["barmode"] = "stack"
    return figure


def scenario(answer: Answer, usual: pd.DataFrame) -> Figure:
    lines = [
        ("Usual operation", usual["electricity_kwh"], GREY, "solid"),
        ("Scenario", answer.hourly["electricity_kwh"], BLUE, "solid"),
        ("Scenario, from history alone", answer.history_only, ORANGE, "dot"),
    ]
    hours = usual.index[answer.applies]
    traces = [
        _line(name, kwh[hours].resample("D").sum(min_count=min(24, len(hours))), *style)
        for name, kwh, *style in lines
        if kwh is not None
    ]
    return _figure(traces, "Electricity, kWh a day")


def _series(calibration: Calibration, column: str) -> list[pd.Series]:
    tables = (calibration.readings, calibration.before, calibration.after)
    return [comparable(table, calibration.readings)[column] for table in tables]


def _times(index: pd.Index) -> list[Any]:
    return list(index.strftime("%Y-%m-%d %H:%M")) if isinstance(index, pd.DatetimeIndex) else index.tolist()


def _values(values: pd.Series) -> list[float | None]:
    return [None if pd.isna(value) else round(value, 2) for value in values]


def _line(name: str, values: pd.Series, colour: str, dash: str = "solid") -> dict[str, Any]:
    line = {"color": colour, "width": 1.6, "dash": dash}
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "x": _times(values.index),
        "y": _values(values),
        "line": line,
    }


def _bar(name: str, labels: list[Any], values: pd.Series, colour: str) -> dict[str, Any]:
    return {"type": "bar", "name": name, "x": labels, "y": _values(values), "marker": {"color": colour}}


def _figure(traces: list[dict[str, Any]], unit: str, xaxis: dict[str, Any] | None = None, height: int = 230) -> Figure:
    axis = {"automargin": True, "gridcolor": "#e8ebee", "zerolinecolor": GREY}
    layout = {
        "height": height,
        "margin": {"l": 60, "r": 12, "t": 28, "b": 28},
        "font": {"family": "system-ui, sans-serif", "size": 11, "color": INK},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "hovermode": "x unified",
        "xaxis": axis | {"showgrid": False} | (xaxis or {}),
        "yaxis": axis | {"title": {"text": unit}, "rangemode": "tozero", "tickformat": ",~r"},
    }
    return {"data": traces, "layout": layout}
