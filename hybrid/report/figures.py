"""The parts of a Plotly figure, as plain dictionaries."""

from typing import Any

import pandas as pd

Figure = dict[str, Any]
INK, GREY, BLUE, ORANGE, YELLOW, GREEN = "#1d2733", "#a9b2bc", "#1f6fb5", "#d9731a", "#e8b931", "#3d9970"
MONTHS_AXIS = {"type": "category", "nticks": 4, "tickangle": 0}


def times(index: pd.Index) -> list[Any]:
    return list(index.strftime("%Y-%m-%d %H:%M")) if isinstance(index, pd.DatetimeIndex) else index.tolist()


def values(series: pd.Series) -> list[float | None]:
    return [None if pd.isna(value) else round(value, 2) for value in series]


def line(name: str, series: pd.Series, colour: str, dash: str = "solid") -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "x": times(series.index),
        "y": values(series),
        "line": {"color": colour, "width": 1.6, "dash": dash},
    }


def bar(name: str, labels: list[Any], series: pd.Series, colour: str) -> dict[str, Any]:
    return {"type": "bar", "name": name, "x": labels, "y": values(series), "marker": {"color": colour}}


def figure(traces: list[dict[str, Any]], unit: str, xaxis: dict[str, Any] | None = None, height: int = 230) -> Figure:
    axis = {"automargin": True, "gridcolor": "#e8ebee", "zerolinecolor": GREY, "ticklabelstandoff": 4}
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
