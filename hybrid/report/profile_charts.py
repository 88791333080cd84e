"""The charts of load profiles."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from hybrid.report.figures import Figure, bar, figure
from hybrid.report.marks import choice_of_k, colour, curve, plane, points, texts
from hybrid.report.portfolio_words import step

if TYPE_CHECKING:
    from hybrid.portfolio.profiles.analysis import Profiles
    from hybrid.portfolio.profiles.patterns import Patterns

MOST_CALENDARS, MOST_ROWS, MOST_DATES = 6, 300, 731


def shapes(patterns: Patterns, *, means: bool) -> Figure:
    labels, traces = [step(patterns.scale, each) for each in patterns.medoids.columns], []
    for number, (name, medoid) in enumerate(patterns.medoids.iterrows()):
        new = patterns.description.loc[name, "simulated_only"]
        title = f"{name} (simulated only)" if new else name
        traces.append(curve(title, medoid.set_axis(labels), colour(number), "dash" if new else "solid"))
        if means:
            mean = curve(f"{name} mean", patterns.means.loc[name].set_axis(labels), colour(number), "dot")
            traces.append(mean | {"showlegend": False, "opacity": 0.6})
    return figure(traces, "Share of the range", {"type": "category", "nticks": 13}, 260)


def choice(patterns: Patterns) -> list[Figure | None]:
    titles = {"davies_bouldin": "Davies-Bouldin", "distance": "Mean distance"}
    return [choice_of_k(patterns.scores[name], patterns.k, title) for name, title in titles.items()]


def components(patterns: Patterns) -> Figure:
    members = patterns.members.iloc[:: len(patterns.members) // 3000 + 1]
    traces = [
        points(name, own["pc1"], own["pc2"], colour(number))
        for number, name in enumerate(patterns.medoids.index)
        if len(own := members[members["pattern"] == name])
    ]
    return plane(traces, "First principal component", "Second")


def by_calendar(result: Profiles, scale: str) -> Figure:
    """The share of each day pattern by month ("year") or by weekday ("week")."""
    days = result.scales["day"]
    labels = days.members.loc[days.members["counts"], "pattern"]
    dates = labels.index.get_level_values("date")
    shares = 100 * labels.groupby(dates.month if scale == "year" else dates.day_of_week).value_counts(normalize=True)
    table = shares.unstack(fill_value=0).reindex(columns=days.away.columns, fill_value=0)
    names = [step(scale, each) for each in table.index]
    made = figure([bar(name, names, table[name], colour(n)) for n, name in enumerate(table)], "% of days", height=200)
    made["layout"]["barmode"] = "stack"
    return made


def calendars(result: Profiles) -> dict[str, Figure]:
    """Weeks by weekdays, for a few buildings. In a larger portfolio, only for those that stand beside it."""
    loads = result.loads if len(result.loads) <= MOST_CALENDARS else [each for each in result.loads if not each.counts]
    charts = {}
    for load in loads[: 2 * MOST_CALENDARS]:
        codes = _codes(result).loc[load.name].iloc[-MOST_DATES:]
        weekday = codes.index.day_of_week
        grid = codes.groupby([weekday, codes.index - pd.to_timedelta(weekday, unit="D")]).first().unstack()
        title = load.name + " (simulated)" * (load.source == "simulated")
        charts[title] = _heatmap(result, grid.rename(index=lambda day: step("week", day)), 150, gap=1)
    return charts


def carpet(result: Profiles) -> Figure | None:
    """Buildings by dates, the highest load first."""
    if len(result.loads) <= MOST_CALENDARS:
        return None
    grid = _codes(result).loc[[load.name for load in result.loads if load.counts]].unstack()
    grid = grid.reindex(columns=pd.date_range(grid.columns.min(), grid.columns.max())[-MOST_DATES:])
    grid = grid.loc[grid.mean(axis=1).sort_values(ascending=False).index].iloc[:: len(grid) // MOST_ROWS + 1]
    made = _heatmap(result, grid, min(520, 70 + 14 * len(grid)), gap=0)
    made["layout"]["yaxis"]["showticklabels"] = len(grid) <= 32
    return made


def _codes(result: Profiles) -> pd.Series:
    calendar = result.calendar
    codes = pd.Series(result.scales["day"].medoids.index.get_indexer(calendar["day"]), calendar.index)
    return codes.mask(calendar["inferred"])


def _heatmap(result: Profiles, grid: pd.DataFrame, height: int, gap: int) -> Figure:
    names = list(result.scales["day"].medoids.index)
    trace: dict[str, Any] = {
        "type": "heatmap",
        "x": list(grid.columns.strftime("%Y-%m-%d")),
        "y": texts(grid.index),
        "z": [[None if code < 0 else code for code in row] for row in grid.fillna(-1).astype(int).to_numpy().tolist()],
        "colorscale": [[(n + edge) / len(names), colour(n)] for n in range(len(names)) for edge in (0, 1)],
        "colorbar": {"tickvals": list(range(len(names))), "ticktext": names, "thickness": 10, "ypad": 0},
        "hovertemplate": "%{y}, %{x}<extra></extra>",
    }
    made = figure([trace | {"zmin": -0.5, "zmax": len(names) - 0.5, "xgap": gap, "ygap": gap}], "", height=height)
    made["layout"]["yaxis"] = {"automargin": True, "type": "category", "autorange": "reversed", "showgrid": False}
    made["layout"] |= {"hovermode": "closest", "margin": {"l": 40, "r": 12, "t": 6, "b": 24}}
    return made
