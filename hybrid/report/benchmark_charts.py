"""The charts of usage levels, peer groups and the stock model."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from hybrid.report.figures import BLUE, GREEN, GREY, INK, ORANGE, Figure, figure
from hybrid.report.marks import choice_of_k, colour, curve, numbers, plane, points, ranked, texts
from hybrid.report.portfolio_words import MODELS, beside, input_name, per_area, step, unit_text

if TYPE_CHECKING:
    from hybrid.portfolio.levels.analysis import Levels
    from hybrid.portfolio.peers.analysis import Peers
    from hybrid.portfolio.stock.analysis import Stock

LEVELS = {"light": GREEN, "mid": BLUE, "heavy": ORANGE}
MOST_BARS = 25


def trajectories(result: Levels, season: str) -> dict[str, Figure]:
    """By envelope group, in the last year: each level's mean, and the rating model's line."""
    table, months = result.seasons[season].trajectories, result.rule.seasons[season].months
    charts, top = {}, 1.08 * table["kwh_m2"].max()
    for group, own in table.groupby("group"):
        last, traces = own[own["year"] == own["year"].max()], []
        for level, shade in LEVELS.items():
            rows = (
                last[last["level"] == level].set_index("month").reindex(months).rename(index=lambda m: step("year", m))
            )
            model = curve(f"{level}, model", rows[result.rated_with], shade, "dot") | {"showlegend": False}
            traces += [curve(level.title(), rows["kwh_m2"], shade), model]
        made = charts[f"{group}, in {last['year'].iloc[0]}"] = figure(
            traces, "kWh/m² a month", {"type": "category"}, 200
        )
        made["layout"]["yaxis"]["range"] = [0, top]
    return charts


def importance(result: Levels, season: str) -> Figure:
    shap = result.seasons[season].importance["shap"].xs(result.rated_with).unstack("level")[list(LEVELS)]
    shap = shap.loc[shap.sum(axis=1).sort_values(ascending=False).index]
    shap = shap.rename(index=lambda name: input_name(name, result.rule.envelope), columns=str.title)
    return ranked(shap, "Mean |SHAP|, kWh/m² a month", LEVELS.values())


def peer_lines(result: Peers, *, by_use: bool = False) -> Figure:
    """Each group's or use type's quartiles, with whiskers to 5 and 95%, and the buildings that stand beside them."""
    samples = result.model.use_types if by_use else result.model.groups
    traces = []
    for number, (name, sample) in enumerate(samples.items()):
        ends = numbers(per_area(sample.quantiles([0.05, 0.25, 0.5, 0.75, 0.95]), result.unit))
        box = {key: [end] for key, end in zip(("lowerfence", "q1", "median", "q3", "upperfence"), ends, strict=True)}
        traces.append(
            box
            | {
                "type": "box",
                "name": texts([name])[0],
                "x": texts([name]),
                "marker": {"color": colour(number)},
                "showlegend": False,
            }
        )
    others = result.buildings[~result.buildings["counts"] & result.buildings["ranked_among"].isin(list(samples))]
    for source, own in others.groupby("source"):
        shade = "#fff" if source == "simulated" else INK
        traces.append(
            points(source.title(), own["ranked_among"], per_area(own["eui_kwh_m2"], result.unit), shade, marked=True)
        )
    made = figure(traces, f"{unit_text(result.unit)} a year", {"type": "category"}, 300)
    made["layout"] |= {"hovermode": "closest", "showlegend": True}
    return made


def peer_factors(result: Peers) -> Figure:
    table = result.buildings
    second, title = (
        (table["F2"], "Factor F2")
        if "F2" in table
        else (per_area(table["eui_kwh_m2"], result.unit), unit_text(result.unit))
    )
    traces = [
        points(name, table.loc[own, "F1"], second[own], colour(number))
        for number, name in enumerate(result.model.groups)
        if (own := table["counts"] & (table["group"] == name)).any()
    ]
    if (others := ~table["counts"] & (table["source"] == "simulated") & table["eui_kwh_m2"].notna()).any():
        traces.append(points("Simulated", table.loc[others, "F1"], second[others], "#fff", marked=True))
    return plane(traces, "Factor F1", title, 320)


def peer_traits(result: Peers) -> Figure:
    assert result.fit is not None
    ranking = result.fit.ranking.head(MOST_BARS)
    names = [input_name(name) + ("" if kept else " (dropped)") for name, kept in ranking["kept"].items()]
    shares = ranking[["eui", "use_type"]].set_axis(["For energy per area", "For use type"], axis=1).dropna(axis=1)
    return ranked(100 * shares.set_axis(names), "% of a random forest's importance")


def peer_choice(result: Peers) -> list[Figure | None]:
    assert result.fit is not None
    titles = {"silhouette": "Silhouette", "sum_of_squares": "Sum of squares"}
    return [choice_of_k(result.fit.scores[name], len(result.groups), title) for name, title in titles.items()]


def stock_errors(result: Stock) -> Figure:
    mae = per_area(result.comparison["mae"], result.unit).unstack().sort_values(max(result.predictors))
    names = {group: f"Group {group}: {len(names)} predictors" for group, names in result.predictors.items()}
    return ranked(mae.rename(index=MODELS, columns=names), f"Held-out mean absolute error, {unit_text(result.unit)}")


def stock_fit(result: Stock) -> Figure:
    def pairs(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        return per_area(rows["expected_kwh_m2"], result.unit), per_area(rows["eui_kwh_m2"], result.unit)

    expected, reported = pairs(result.buildings[result.buildings["fitted"]])
    ends = [0, float(expected.max())]
    traces = [points("Buildings", expected, reported, BLUE), curve("As expected", pd.Series(ends, ends), GREY)]
    if len(others := beside(result)):
        traces.append(points("Simulated", *pairs(others), "#fff", marked=True))
    return plane(traces, f"Expected, {unit_text(result.unit)} a year", "Reported", 320)


def stock_change(result: Stock) -> Figure:
    assert result.projection is not None
    traces = []
    for number, (pathway, own) in enumerate(result.projection.loc["all"].groupby("pathway")):
        own = own.droplevel(["name", "pathway"])
        edge = {"showlegend": False, "line": {"width": 0}, "fillcolor": f"{colour(number)}22"}
        traces += [curve(f"{pathway}, low", own["low_pct"], GREY) | edge]
        traces += [curve(f"{pathway}, high", own["high_pct"], GREY) | edge | {"fill": "tonexty"}]
        traces += [curve(pathway, own["change_pct"], colour(number)) | {"mode": "lines+markers"}]
    return figure(traces, "Change in energy use, %", {"dtick": 10}, 250)


def stock_change_by(result: Stock, by: str) -> Figure | None:
    """In the last decade."""
    assert result.projection is not None
    if by not in result.projection.index.unique("by"):
        return None
    change = result.projection.loc[by, "change_pct"].unstack("decade").iloc[:, -1]
    table = change.unstack("pathway")
    table = table.loc[table.abs().max(axis=1).nlargest(MOST_BARS).index].sort_values(table.columns[-1], ascending=False)
    return ranked(table, f"Change in energy use by {change.name}, %") if len(table) > 1 else None
