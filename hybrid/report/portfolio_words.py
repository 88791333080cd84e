"""A portfolio's results in plain sentences, for the page and the terminal alike."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from hybrid.inputs.tables.spellings import MONTHS
from hybrid.portfolio.inputs.headings import intensity_kwh_m2
from hybrid.portfolio.peers.groups import ALL_BUILDINGS, BY_PEERS, BY_USE
from hybrid.report.words import listed, number

if TYPE_CHECKING:
    from hybrid.portfolio.levels.analysis import Levels
    from hybrid.portfolio.peers.analysis import Peers
    from hybrid.portfolio.profiles.analysis import Profiles
    from hybrid.portfolio.profiles.patterns import Patterns
    from hybrid.portfolio.stock.analysis import Stock

MODELS = {
    "linear": "linear regression",
    "tree": "single tree",
    "forest": "random forest",
    "xgboost": "XGBoost",
    "network": "neural network",
    "svr": "SVR",
    "previous year": "the year before, repeated",
}
INPUTS = {"temperature_c": "outdoor temperature, °C", "floor_area_m2": "floor area, m²"}
MOST_LISTED, MOST_ROWS = 12, 25


def findings(command: str, result: Any) -> list[str]:
    """The answer in a sentence, then the others that matter most."""
    tell: dict[str, Any] = {"profiles": _profiles, "levels": _levels, "peers": _peers, "stock": _stock}
    return tell[command](result)


def figure(value: float | None, digits: int = 0, *, signed: bool = False) -> str:
    return "n/a" if pd.isna(value) or value is None else number(value, digits, signed=signed)


def brief(value: float) -> str:
    """To three figures, or whole."""
    return figure(value) if pd.isna(value) or abs(value) >= 100 else f"{value:.3g}"


def per_area(kwh_m2: Any, unit: str) -> Any:
    return kwh_m2 / (intensity_kwh_m2(unit) or 1)


def unit_text(unit: str) -> str:
    return unit.replace("2", "²")


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def step(scale: str, value: int) -> str:
    """An hour, weekday or month."""
    if scale == "day":
        return f"{value:02}:00"
    return ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")[value] if scale == "week" else MONTHS[value - 1].title()


def input_name(name: str, envelope: str | None = None) -> str:
    if name.startswith("month_") and name[6:].isdigit():
        return f"1 in {step('year', int(name[6:]))}"
    return envelope if name == "envelope" and envelope else INPUTS.get(name, name)


def simulated_only(patterns: Patterns) -> str | None:
    """None where nothing is simulated beside the readings."""
    others = patterns.members[~patterns.members["counts"]]
    if others.empty:
        return None
    new = patterns.description.query("simulated_only").index
    if new.empty:
        return f"Every simulated {patterns.scale} is like one in the readings."
    cases = others[others["pattern"].isin(new)].groupby("building", sort=False).size().sort_values(ascending=False)
    where = listed(f"{name} ({counted(count, patterns.scale)})" for name, count in cases.head(4).items())
    verb = "exists" if len(new) == 1 else "exist"
    return f"{listed(new)} {verb} only in simulation{', mostly' if len(cases) > 4 else ''}: {where}."


def _profiles(result: Profiles) -> list[str]:
    days, found = result.scales["day"], (counted(each.k, f"{scale} pattern") for scale, each in result.scales.items())
    buildings = counted(sum(load.counts for load in result.loads), "building")
    lines = [f"The {days.members['counts'].sum():,} whole days of {buildings} fall into {listed(found)}."]
    if result.network is not None:
        gains = (
            f"{figure(abs(gain), 1)}% {'lower' if gain > 0 else 'higher'} than with {name}"
            for gain, name in (
                (result.gain_over("fixed schedule"), "a fixed schedule"),
                (result.gain_over("calendar"), "calendar numbers"),
            )
        )
        lines.append(f"With the patterns as its schedule, a network's error on held-out weeks is {listed(gains)}.")
    return [*lines, *filter(None, [simulated_only(days)])]


def _levels(result: Levels) -> list[str]:
    lines = []
    for season in result.ratings.index.unique("season"):
        latest = result.latest(season)
        own = latest[latest["counts"]] if latest["counts"].any() else latest
        found = listed(f"{(own['level'] == level).sum():,} {level}" for level in ("light", "mid", "heavy"))
        lines.append(f"In {season}, there are {found} users, each by its latest year.")
    for season in result.ratings.index.unique("season"):
        latest = result.latest(season)
        others = latest[~latest["counts"] & (latest["source"] == "simulated")].head(MOST_LISTED)
        lines += [f"{name} (simulated) is a {level} user in {season}." for name, level in others["level"].items()]
    return lines


def rank(name: str, row: pd.Series, unit: str) -> str:
    use = f"{figure(per_area(row['eui_kwh_m2'], unit))} {unit_text(unit)} a year"
    among = "comparable buildings"
    if "group" in row and row["ranked_among"] != ALL_BUILDINGS:
        among = (
            f"its peers in {row['group']}"
            if row["ranked_among"] == row["group"]
            else f"the buildings of its use, {row['ranked_among']}"
        )
    elif "group" in row:
        among = "the buildings, of any kind"
    share = {0: "less than all", 100: "more than all"}.get(
        row["percentile"], f"more than {figure(row['percentile'])}% of"
    )
    return f"{name}{' (simulated)' * (row['source'] == 'simulated')} uses {use}, {share} {among}."


def _peers(result: Peers) -> list[str]:
    table = result.buildings.dropna(subset="eui_kwh_m2")
    own, groups = table[table["counts"]], counted(len(result.groups), "peer group")
    by_use = result.model.ranked_by == BY_USE
    ranked = ", and are ranked by use type" if by_use else ""
    if result.fit:
        lines = [f"The {counted(len(own), 'building')} fall into {groups}{ranked}."]
    else:
        placed = f"{counted(len(result.buildings), 'building')} placed in {groups} saved earlier"
        lines = [f"{placed}{', and ranked by use type' if by_use else ''}."]
    if total := (own["weight"] * own["eui_kwh_m2"] * own["floor_area_m2"]).sum():
        saving = (own["weight"] * own["saving_kwh"]).sum()
        whose = "the portfolio's energy" if (own["weight"] == 1).all() else "the energy of all that they stand for"
        lines.append(
            f"If those above their {'use type' if by_use else 'group'}'s median came down to it, they would save "
            f"{figure(saving / 1000)} MWh a year: {figure(100 * saving / total)}% of {whose}."
        )
    if result.comparison is not None:
        loss = result.comparison["pinball_kwh_m2"]
        rival = BY_USE if BY_USE in loss else "one group"
        others_lines = "by use type" if rival == BY_USE else "for all together"
        gain = 100 * (1 - loss[BY_PEERS] / loss[rival]) if loss[rival] else 0
        fits = "about as well as" if abs(gain) < 2 else f"{figure(abs(gain))}% {'better' if gain > 0 else 'worse'} than"
        lines.append(f"On held-out buildings, the peer groups' lines fit {fits} lines {others_lines}.")
    others = table[~table["counts"]].head(MOST_LISTED)
    return lines + [rank(name, row, result.unit) for name, row in others.iterrows()] + _not_ranked(result.buildings)


def _not_ranked(buildings: pd.DataFrame) -> list[str]:
    count = buildings["not_ranked"].count()
    return [f"{counted(count, 'building')} {'is' if count == 1 else 'are'} not ranked."] if count else []


def _stock(result: Stock) -> list[str]:
    best = result.comparison.loc[result.best, max(result.predictors)]
    lines = [
        f"The best model of the {result.buildings['fitted'].sum():,} buildings is {MODELS[result.best]}: on held-out "
        f"ones, it is off by {figure(per_area(best['mae'], result.unit), 1)} {unit_text(result.unit)} a year on "
        f"average (R² {figure(best['r2'], 2)})."
    ]
    if result.projection is not None:
        change = result.projection.loc["all", "change_pct"].droplevel("name").unstack()
        under = listed(
            f"{figure(each, 1, signed=True)}% on the {name} pathway" for name, each in change.iloc[:, -1].items()
        )
        lines.insert(0, f"By {change.columns[-1]}, the climate alone changes the stock's energy use by {under}.")
    lines += [rank(name, row, result.unit) for name, row in beside(result).head(MOST_LISTED).iterrows()]
    return lines + _not_ranked(result.buildings)


def beside(result: Stock) -> pd.DataFrame:
    """The simulated rows that stand beside a stock."""
    return result.buildings[~result.buildings["counts"]].dropna(subset="eui_kwh_m2")


def notable(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that a page has room for: simulated ones beside the portfolio, then those with most to gain."""
    excess = (
        rows["saving_kwh"].fillna(rows["percentile"]) if "saving_kwh" in rows else rows["kwh_m2"] - rows["mid_kwh_m2"]
    )
    apart = ~rows["counts"] & (rows["source"] == "simulated") & excess.notna()
    others = excess[~apart].sort_values(ascending=False).index
    return rows.loc[[*rows.index[apart][: 2 * MOST_ROWS], *others[:MOST_ROWS]]]
