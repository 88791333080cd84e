"""The charts of a study's operation, runs and scenarios."""

from collections.abc import Callable
from itertools import cycle
from textwrap import shorten

import numpy as np
import pandas as pd

from hybrid.calibration.stage import Calibration
from hybrid.core.fuels import FUELS
from hybrid.inputs.calendar import WORKING
from hybrid.report.figures import BLUE, GREEN, GREY, INK, MONTHS_AXIS, ORANGE, YELLOW, Figure, bar, figure, line, values
from hybrid.report.marks import ranked
from hybrid.report.words import capital, name_of
from hybrid.scenarios.answers import Answer
from hybrid.surrogate.tuning import SwarmSearch

COLOURS = dict(zip(FUELS, cycle((BLUE, ORANGE, INK, YELLOW, "#b5475b", "#56b4c9", GREEN))))
MOST_DAYS = 125
"""More days than this are drawn by the week."""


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


def runs(table: pd.DataFrame, origin: str) -> Figure:
    parts = {"lighting_kwh": YELLOW, "equipment_kwh": GREEN, "hvac_kwh": BLUE}
    numbers = list(range(1, len(table) + 1))
    other = table["electricity_kwh"] - table[list(parts)].sum(axis=1)
    bars = [bar(capital(name_of(name)), numbers, table[name], colour) for name, colour in parts.items()]
    chart = figure([bar("Other", numbers, other, GREY), *bars], f"{origin} kWh", {"title": {"text": "Run"}}, height=290)
    chart["layout"]["barmode"] = "stack"
    return chart


def convergence(searches: dict[str, SwarmSearch]) -> Figure | None:
    """Each response's error after every iteration of the swarm, over its error with the untuned settings."""
    styles = {"hvac": BLUE, "other": GREY} | {FUELS[fuel].name: colour for fuel, colour in COLOURS.items()}
    traces = [
        line(
            f"{part.upper() if part == 'hvac' else capital(part.replace('_', ' '))}, plant {state}",
            100 * pd.Series([search.untuned_cost, *search.costs]) / search.untuned_cost,
            styles[part],
            "solid" if state == "on" else "dot",
        )
        for key, search in searches.items()
        if key.endswith(".response") and search.untuned_cost
        for part, state, _ in [key.split(".")]
    ]
    return figure(traces, "RMSE, % of untuned", {"title": {"text": "Iteration"}}) if traces else None


def comparison(answers: list[Answer]) -> Figure:
    names = [f"{number}. {shorten(each.scenario.name, 32, placeholder='…')}" for number, each in enumerate(answers, 1)]

    fuels = [fuel for fuel in FUELS if any(each.usual.get(fuel) for each in answers)]

    def percent(kwh: Callable[[Answer, str], float]) -> pd.DataFrame:
        rows = [
            [100 * kwh(each, fuel) / each.usual[fuel] if each.usual.get(fuel) else np.nan for fuel in fuels]
            for each in answers
        ]
        return pd.DataFrame(rows, names, [capital(name_of(fuel)) for fuel in fuels])

    change = percent(lambda each, fuel: each.change[fuel])
    below = change - percent(lambda each, fuel: each.interval[fuel][0])
    above = percent(lambda each, fuel: each.interval[fuel][1]) - change
    chart = ranked(change, "Change, %", [COLOURS[fuel] for fuel in fuels])
    for trace, name in zip(chart["data"], change, strict=True):
        bounds = {"array": values(above[name]), "arrayminus": values(below[name])}
        trace["error_x"] = bounds | {"color": INK, "thickness": 1}
    return chart


def monthly_change(answer: Answer) -> Figure:
    change = answer.monthly - answer.usual_monthly
    months = list(change.index.strftime("%b %Y"))
    used = [fuel for fuel in FUELS if answer.usual.get(fuel) or answer.totals.get(fuel)]
    bars = [bar(capital(name_of(fuel)), months, change[fuel], COLOURS[fuel]) for fuel in used]
    return figure(bars, "Change, kWh", MONTHS_AXIS, height=210)


def panel(months: list[str]) -> Figure:
    """The page fills in the values."""
    empty = pd.Series(0, months)
    return figure(
        [bar("Usual", months, empty, GREY), bar("What if", months, empty, BLUE)], "", MONTHS_AXIS | {"nticks": 7}
    )


def scenario(answer: Answer) -> Figure:
    usual = answer.baseline
    lines = [
        ("Usual operation", usual["electricity_kwh"], GREY, "solid"),
        ("Scenario", answer.hourly["electricity_kwh"], BLUE, "solid"),
        ("Scenario, from history alone", answer.history_only, ORANGE, "dot"),
    ]
    hours = usual.index[answer.applies]
    days = 7 if len(hours) > 24 * MOST_DAYS else 1
    traces = [
        line(name, kwh[hours].resample(f"{days}D").sum(min_count=min(24 * days, len(hours))), *style)
        for name, kwh, *style in lines
        if kwh is not None
    ]
    return figure(traces, f"kWh a {'week' if days > 1 else 'day'}", height=190)
