"""What projected degree days do to each building, and so to each region."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from hybrid.core.errors import InputError, some
from hybrid.core.notes import Note
from hybrid.portfolio.inputs.buildings import AREA, EUI, WEIGHT
from hybrid.portfolio.inputs.columns import spelt_as
from hybrid.portfolio.stock.climate import Climate
from hybrid.portfolio.stock.learners import Design, StockModel

ALL = "All"
DEGREE_DAYS = ["hdd", "cdd"]
LEAST_PLACES = 5
OUTER_SHARE = 0.25
"""The part of the stock's range of degree days, at either end, whose slope is continued beyond that end."""


def match_places(facts: pd.DataFrame, climate: Climate) -> tuple[pd.Series, pd.DataFrame, list[Note]]:
    """Each building's place: its own, or that of its region with the nearest degree days. Also, by region, whether
    the places vary as the buildings do: a two-sided F-test of each kind of degree days.
    """
    present = climate.baseline.groupby("place").mean()
    named = spelt_as(facts["place"], present.index)
    if len(unknown := named[named.notna() & ~named.isin(present.index)]):
        raise InputError(f"The climate table has no place called {some(unknown)}. It has {some(present.index)}.")
    listed = {region.lower(): {place.lower() for place in places} for region, places in climate.regions.items()}
    matched, anywhere = [], []
    tests: dict[str, dict[str, float]] = {}
    for region, members in facts.groupby("region"):
        places = present[present.index.str.lower().isin(listed.get(region.lower(), ()))]
        if places.empty:
            anywhere += [region] if listed else []
            places = present
        own = members[DEGREE_DAYS]
        away = np.linalg.norm(own.to_numpy()[:, None] - places.to_numpy(), axis=2)
        matched.append(named[members.index].fillna(pd.Series(places.index[away.argmin(axis=1)], members.index)))
        tests[region] = {"buildings": len(members), "places": len(places)}
        for kind in DEGREE_DAYS:
            enough = min(len(places), len(own)) >= LEAST_PLACES and own[kind].var() > 0
            f = places[kind].var() / own[kind].var() if enough else np.nan
            below = stats.f.cdf(f, len(places) - 1, len(own) - 1)
            tests[region] |= {f"{kind}_f": f, f"{kind}_p": 2 * min(below, 1 - below)}
    table = pd.DataFrame(list(tests.values()), pd.Index(list(tests), name="region"))
    doubts = {
        "f_test_skipped": (f"With under {LEAST_PLACES} places, there is no F-test for", table["hdd_p"].isna()),
        "places_differ": (
            "The places' degree days do not vary as the buildings' do (F-test, 5%) in",
            table[["hdd_p", "cdd_p"]].min(axis=1) < 0.05,
        ),
        "matched_anywhere": ("No places are listed for these regions, so any may match:", table.index.isin(anywhere)),
    }
    notes = [
        Note(name, f"{text} {'; '.join(table.index[found])}." if found.sum() < 4 else f"{text} {found.sum()} regions.")
        for name, (text, found) in doubts.items()
        if found.any()
    ]
    return pd.concat(matched).reindex(facts.index), table, notes


def shifted(own: np.ndarray, now: np.ndarray, then: np.ndarray) -> np.ndarray:
    """A building's degree days after its place's change: a rise is added, and a fall is in proportion."""
    return np.where(then < now, own * then / np.where(now > 0, now, 1), own + (then - now))


def _response(
    model: StockModel, values: np.ndarray, at: np.ndarray, low: np.ndarray, high: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """Each building's energy per area as a function of its degree days, which are the columns `at` of `values`.

    Trees are flat beyond the range from `low` to `high` that they have seen. So the response goes on from there with
    the slope that it has for that building in the outer part of the range.
    """

    def predict(days: np.ndarray, rows: np.ndarray) -> np.ndarray:
        changed = values[rows]
        changed[:, at] = days[rows]
        return model.predict(changed)

    def respond(days: np.ndarray) -> np.ndarray:
        seen = days.clip(low, high)
        at_the_end = predict(seen, np.arange(len(days)))
        eui = at_the_end.copy()
        for kind, span in enumerate(OUTER_SHARE * (high - low)):
            excess = days[:, kind] - seen[:, kind]
            if span and len(beyond := np.flatnonzero(excess)):
                inward = seen.copy()
                inward[:, kind] -= np.sign(excess) * span
                eui[beyond] += (at_the_end[beyond] - predict(inward, beyond)) * np.abs(excess[beyond]) / span
        return eui.clip(0)

    return respond


def project_buildings(
    facts: pd.DataFrame, places: pd.Series, climate: Climate, design: Design, models: Sequence[StockModel]
) -> pd.DataFrame:
    """By pathway, decade and building: `now_N` and `then_N` as each model predicts them, and `beyond`, where the
    degree days leave the range of the stock.
    """
    values = design.columns.loc[facts.index].to_numpy()
    at, own = design.columns.columns.get_indexer(design.rising), facts[DEGREE_DAYS].to_numpy()
    low, high = own[facts["counts"]].min(axis=0), own[facts["counts"]].max(axis=0)
    responses = [_response(model, values, at, low, high) for model in models]
    now = {f"now_{number}": respond(own) for number, respond in enumerate(responses)}
    tables = {}
    for (pathway, decade), future in climate.future.groupby(["pathway", "decade"]):
        then = future.droplevel([0, 1]).loc[places].to_numpy()
        days = shifted(own, climate.baseline.loc[pathway].loc[places].to_numpy(), then)
        predicted = {f"then_{number}": respond(days) for number, respond in enumerate(responses)}
        extra = {"beyond": ((days < low) | (days > high)).any(axis=1), "hdd": days[:, 0], "cdd": days[:, 1]}
        tables[pathway, decade] = pd.DataFrame(now | predicted | extra, facts.index)
    return pd.concat(tables, names=["pathway", "decade"])


def summed(projected: pd.DataFrame, facts: pd.DataFrame, groupings: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Changes weighted by floor area. Prediction is set against prediction, so no warming is exactly no change."""
    rows = facts.reindex(projected.index.get_level_values("building"))
    weight = (rows[AREA].fillna(facts[AREA].median()).fillna(1) * rows[WEIGHT]).to_numpy()
    weighted = projected.assign(eui=rows[EUI].to_numpy(), area=1.0).mul(weight, axis=0).assign(buildings=1)
    tables = {}
    for name, labels in groupings.items():
        keys = labels.reindex(rows.index).set_axis(weighted.index).rename("name")
        sums = weighted.groupby([keys, "pathway", "decade"]).sum()
        change = 100 * (sums.filter(like="then_") / sums.filter(like="now_").to_numpy() - 1)
        eui = sums["eui"] / sums["area"]
        tables[name] = pd.DataFrame(
            {
                "buildings": sums["buildings"],
                "present_kwh_m2": eui,
                "projected_kwh_m2": eui * (1 + change["then_0"] / 100),
                "change_pct": change["then_0"],
                "low_pct": change.min(axis=1),
                "high_pct": change.max(axis=1),
                "hdd": sums["hdd"] / sums["area"],
                "cdd": sums["cdd"] / sums["area"],
                "beyond_range_pct": 100 * sums["beyond"] / sums["area"],
            }
        )
    return pd.concat(tables, names=["by"])
