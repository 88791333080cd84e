"""Charts of a model against its meters."""

import pandas as pd

from hybrid.calibration.model_fit import ModelFit
from hybrid.calibration.verdict import comparable
from hybrid.core.metrics import LIMITS, paired
from hybrid.inputs.calendar import OPEN_DAYS
from hybrid.report.figures import BLUE, GREY, INK, MONTHS_AXIS, ORANGE, Figure, bar, figure, line, times, values
from hybrid.report.marks import ranked
from hybrid.report.words import capital, name_of, use_name
from hybrid.study.held_out import HELD_OUT, week_numbers


def monthly(check: ModelFit, column: str, measured_label: str) -> Figure | None:
    table, labels, unit = _totals(check, column)
    bars = [bar(name, labels, table[phase], colour) for phase, (name, colour) in _models(check).items()]
    bars.append(bar(measured_label, labels, table["measured"], INK))
    return figure(bars, unit, MONTHS_AXIS) if labels else None


def monthly_error(check: ModelFit, column: str) -> Figure | None:
    """Months with next to no use have no relative error."""
    table, labels, _ = _totals(check, column)
    measured = table["measured"].where(table["measured"] > 0.1 * table["measured"].mean())
    phase, (name, _) = list(_models(check).items())[-1]
    error, limit = 100 * (table[phase] / measured - 1), LIMITS["monthly"][0]
    errors = bar(name, labels, error, BLUE)
    errors["marker"]["color"] = [ORANGE if abs(each) > limit else BLUE for each in error]
    chart = figure([errors], "Model over meter, %", MONTHS_AXIS)
    dashed = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": INK, "width": 1, "dash": "dash"}}
    chart["layout"]["shapes"] = [dashed | {"y0": side * limit, "y1": side * limit} for side in (-1, 1)]
    reach = 1.15 * max(limit, error.abs().fillna(0).max())
    chart["layout"]["yaxis"]["range"] = [-reach, reach]
    return chart if labels else None


def daily(check: ModelFit, column: str, measured_label: str) -> Figure:
    """Mean power over each day's hours that have a reading. Days with under half of them are left open."""
    kw = _daily(check, column)
    return figure([line(_judged(check), kw["simulated"], BLUE), line(measured_label, kw["measured"], INK)], "Mean kW")


def held_out_week(check: ModelFit, column: str, measured_label: str) -> Figure | None:
    """The held-out week with the most readings, so not one chosen for its fit."""
    measured, simulated = _hours(check, column)
    weeks = week_numbers(measured.index)
    counts = measured[check.folds == HELD_OUT].groupby(weeks).count()
    if not counts.any():
        return None
    week = weeks == counts.idxmax()
    lines = [line(_judged(check), simulated[week], BLUE), line(measured_label, measured[week], INK)]
    return figure(lines, "kWh an hour", {"tickformat": "%a %e %b"})


def residuals(check: ModelFit, column: str) -> Figure:
    measured, simulated = _hours(check, column)
    days = check.conditions.loc[measured.first_valid_index() : measured.last_valid_index()]
    table = (simulated - measured).groupby([days["hour"], days["date"]]).mean().unstack()
    reach = float((simulated - measured).abs().quantile(0.98)) or 1
    heatmap = {
        "type": "heatmap",
        "x": times(table.columns),
        "y": table.index.tolist(),
        "z": [values(row) for _, row in table.iterrows()],
        "zmin": -reach,
        "zmax": reach,
        "colorscale": [[0, BLUE], [0.5, "#ffffff"], [1, ORANGE]],
        "colorbar": {"title": {"text": "kWh", "side": "right"}, "thickness": 10},
    }
    chart = figure([heatmap], "Hour of day", height=210)
    chart["layout"] |= {"plot_bgcolor": "#e8ebee", "hovermode": "closest"}
    chart["layout"]["yaxis"] |= {"range": [23.5, -0.5], "dtick": 6, "showgrid": False, "zeroline": False}
    return chart


def against_temperature(check: ModelFit, column: str, measured_label: str) -> Figure:
    """A point for each working day, or for each bill."""
    if column in check.billed:
        table = check.billed[column]
        kw, temperature = table[["measured", "simulated"]].div(table["hours"], axis=0), table["dry_bulb_c"]
    else:
        working = check.conditions["day_type"].isin(OPEN_DAYS).resample("D").mean() > 0.5
        kw = _daily(check, column).join(working).query("day_type").dropna()
        temperature = check.conditions["dry_bulb_c"].resample("D").mean()[kw.index]
    size = 7 if len(kw) < 40 else 4
    points = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": values(temperature),
            "y": values(kw[key]),
            "marker": {"color": colour, "size": size, "opacity": 0.7},
        }
        for key, name, colour in (("measured", measured_label, INK), ("simulated", _judged(check), BLUE))
    ]
    chart = figure(points, "Mean kW", {"title": {"text": "Mean outdoor temperature, °C"}, "zeroline": False})
    chart["layout"]["hovermode"] = "closest"
    return chart


def end_uses(check: ModelFit) -> Figure:
    table = pd.DataFrame(check.end_uses).round()
    table = table[table.any(axis=1)]
    models = _models(check)
    table = table[list(models)].rename(index=use_name, columns={phase: name for phase, (name, _) in models.items()})
    return ranked(table, "Simulated kWh", [colour for _, colour in models.values()])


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


def _models(check: ModelFit) -> dict[str, tuple[str, str]]:
    if "after" in check.phases:
        return {"before": ("Before", GREY), "after": ("Calibrated", BLUE)}
    return {"before": ("Model", BLUE)}


def _judged(check: ModelFit) -> str:
    return list(_models(check).values())[-1][0]


def _hours(check: ModelFit, column: str) -> list[pd.Series]:
    return [comparable(table, check.readings)[column] for table in (check.readings, check.simulated)]


def _daily(check: ModelFit, column: str) -> pd.DataFrame:
    days = paired(*_hours(check, column)).resample("D")
    return days.mean().where(days.count() >= 12)


def _totals(check: ModelFit, column: str) -> tuple[pd.DataFrame, list[str], str]:
    if column in check.billed:
        table = check.billed[column]
        return table, list(table.index.strftime("%e %b<br>%Y")), "kWh a bill"
    measured = check.readings[column]
    table = paired(measured, check.simulated[column], "monthly")
    for phase, energy in check.phases.items():
        table[phase] = paired(measured, energy[column], "monthly")["simulated"]
    return table, list(table.index.strftime("%b %Y")), "kWh a month"
