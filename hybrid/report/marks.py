"""More parts of a Plotly figure: points, bars on their side, and a colour for each of many things."""

from collections.abc import Iterable
from html import escape
from itertools import cycle
from typing import Any

import pandas as pd

from hybrid.report.figures import BLUE, GREEN, GREY, INK, ORANGE, YELLOW, Figure, figure, line

COLOURS = [
    BLUE,
    ORANGE,
    GREEN,
    YELLOW,
    "#8a5fb0",
    "#c2466b",
    "#3bb3c3",
    "#8c6d4f",
    "#7f8f2a",
    GREY,
    "#0d3b66",
    "#f4a6a0",
]
MOST_POINTS = 1500


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def texts(names: Iterable[Any]) -> list[str]:
    """Plotly reads tags in its labels."""
    return [escape(str(name), quote=False) for name in names]


def numbers(series: Iterable[float]) -> list[float | None]:
    return [None if pd.isna(value) else float(f"{value:.4g}") for value in series]


def curve(name: str, series: pd.Series, colour: str, dash: str = "solid") -> dict[str, Any]:
    return line(texts([name])[0], series, colour, dash) | {"y": numbers(series)}


def points(name: str, x: pd.Series, y: pd.Series, colour: str, *, marked: bool = False) -> dict[str, Any]:
    """Labelled by their index. `marked` points stand out, as simulated buildings do among real ones."""
    step = len(x) // MOST_POINTS + 1
    marker = (
        {"symbol": "diamond", "size": 10, "line": {"color": INK, "width": 1}} if marked else {"size": 5, "opacity": 0.6}
    )
    return {
        "type": "scatter",
        "mode": "markers",
        "name": texts([name])[0],
        "x": numbers(x[::step]) if x.dtype.kind in "fi" else texts(x[::step]),
        "y": numbers(y[::step]),
        "text": texts(x.index.get_level_values(0)[::step]),
        "marker": marker | {"color": colour},
    }


def plane(traces: list[dict[str, Any]], x_title: str, y_title: str, height: int = 280) -> Figure:
    """For points, on two titled axes."""
    made = figure(traces, y_title, {"title": {"text": x_title}}, height)
    made["layout"]["yaxis"]["rangemode"] = "normal"
    made["layout"]["hovermode"] = "closest"
    return made


def ranked(table: pd.DataFrame, unit: str, colours: Iterable[str] = COLOURS) -> Figure:
    """Bars on their side: a row of them for each row of the table, and a colour for each column."""
    traces = [
        {"type": "bar", "orientation": "h", "name": texts([name])[0], "y": texts(table.index), "x": numbers(column)}
        | {"marker": {"color": shade}}
        for (name, column), shade in zip(table.items(), cycle(colours))
    ]
    made = figure(
        traces,
        "",
        {"title": {"text": unit}, "showgrid": True, "tickformat": ",~r"},
        90 + len(table) * (8 + 9 * table.shape[1]),
    )
    made["layout"]["yaxis"] = {
        "automargin": True,
        "type": "category",
        "autorange": "reversed",
        "dtick": 1,
        "ticklabelstandoff": 4,
    }
    made["layout"]["hovermode"] = "y unified"
    return made


def choice_of_k(scores: pd.Series, chosen: int, unit: str) -> Figure | None:
    if len(scores := scores.dropna()) < 2 or chosen not in scores:
        return None
    picked = scores[[chosen]]
    made = plane(
        [curve(unit, scores, BLUE), points("Chosen", picked.index.to_series(), picked, ORANGE, marked=True)],
        "k",
        unit,
        180,
    )
    made["layout"] |= {"showlegend": False, "xaxis": made["layout"]["xaxis"] | {"dtick": 1}}
    return made
