"""Readings that cannot be what a building used."""

import re

import numpy as np
import pandas as pd

from hybrid.core.notes import Note
from hybrid.inputs.meters.headings import Meaning

REGISTER_WORDS = r"regist|cumul|total[iy][sz]er|(?:^|_)read(?:ing)?s?(?:_|$)|counter|index|stand"
SPIKE_FACTOR = 10
OUT_OF_SEASON_FACTOR = 100
"""How far heating or cooling in its season may lie above that of other months."""
FLAT_HOURS = 24
MOST_REPEATS = 0.05
"""The share of its hours that repeat the hour before, up to which a meter cannot stand still for a day by chance."""
ERROR_DIGITS = re.compile("|".join([r"9{4,}", *(f"{2**bits - 1}|{2**bits}" for bits in (15, 16, 24, 31, 32))]))
"""A row of nines or a full counter, with the decimal point anywhere."""


def is_register(values: pd.Series, meaning: Meaning, span_days: float) -> bool:
    """Whether readings in time order only ever rise, bar a rare reset, for longer than use could."""
    steps = values[values != 0].diff()
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    if re.search(REGISTER_WORDS, meaning.name):
        return bool(rises >= 2 and falls <= 0.05 * rises)
    return bool(rises >= 12 and falls <= 0.02 * rises and span_days >= 2 and (values != 0).mean() > 0.8)


def register_steps(values: pd.Series) -> pd.Series:
    """What was used from each reading to the next. A fall is a reset or a dropout, and so is the rise after it."""
    steps = -values.diff(-1)
    fell = steps < 0
    return steps.mask(fell | (fell.shift(fill_value=False) & (steps > SPIKE_FACTOR * steps[steps > 0].median())))


def error_codes(values: pd.Series) -> pd.Series:
    """What a logger writes for a failed reading, however often: -999, or one value far beyond all the others."""
    sizes = values.abs()
    counts = sizes[sizes > 0].value_counts().sort_index(ascending=False)
    codes = [size for size in counts.index[:5] if ERROR_DIGITS.fullmatch(f"{size:.12g}".replace(".", "").rstrip("0"))]
    others = counts.drop(codes)
    codes = [size for size in codes if len(others) and size > 3 * others.index[len(others) // 50]]
    # A boiler may fire at one rate, far above its pilot light. The rest of such a meter's readings hardly vary.
    if len(others) > 10 and others.iloc[0] > 1 and others.index[0] > OUT_OF_SEASON_FACTOR * others.index[1]:
        codes.append(others.index[0])
    return sizes.isin(codes) | values.isin([-999, -999.9, -9999, -99999])


def false_zeros(kwh: pd.Series) -> pd.Series:
    """Zeros on a whole building's electricity, by their start. A building always draws some, so they are gaps."""
    zero = kwh == 0
    if not zero.any():
        return zero
    # A meter that counts in whole units stands still for part of many hours. Only whole hours are gaps then.
    share = zero.groupby(kwh.index.floor("h")).transform("mean")
    return zero & ((share == 1) | (share.between(0, 1, "neither").mean() < 0.1))


def spikes(kw: pd.Series) -> pd.Series:
    """Readings far above the 98th percentile of those in use, if there are only a few."""
    used = kw[kw > 0]
    if len(used) < 48:
        return pd.Series(False, kw.index)
    high = kw > SPIKE_FACTOR * used.quantile(0.98)
    # A boiler that fires in a cold spell after months on its pilot light is high many times over.
    return high if high.sum() <= max(3, 0.002 * len(kw)) else high & False


def billed_spikes(kw: pd.Series, *, seasonal: bool, whole_year: bool) -> pd.Series:
    """The few bills or daily totals whose mean power is far above that of all the rest.

    A `seasonal` fuel may truly be used in a few months alone, or only as a part of a year begins or ends.
    """
    ranked = kw[kw > 0].sort_values(ascending=False).to_numpy()
    limit = np.inf
    for count in range(1, min(len(ranked) // 4, max(3, len(ranked) // 50)) + 1):
        factor = OUT_OF_SEASON_FACTOR if seasonal and (count > 1 or not whole_year) else SPIKE_FACTOR
        if ranked[count - 1] > factor * ranked[count]:
            limit = ranked[count]
    return kw > limit


def gap_notes(dropped: dict[str, pd.Series], noun: str, time_format: str) -> list[Note]:
    """`dropped` marks, for each kind of fault, the rows that have it, by their start. `noun` is what a row is."""
    notes = []
    for kind, rows in dropped.items():
        if count := rows.sum():
            were = f"{noun} was taken as missing," if count == 1 else f"{noun}s were taken as missing, the first"
            text = f"{count} {kind} {were} at {rows.idxmax():{time_format}}."
            notes.append(Note(f"{kind.replace(' ', '_')}_readings", text))
    return notes


def stuck_hours(hourly: pd.Series) -> pd.Series:
    """The hours of flat runs that cannot be real, in a meter that otherwise changes from each hour to the next.

    A run at the meter's lowest or highest level stands, as a standing load or plant at full output would give it.
    """
    changes = _changes(hourly)
    is_flat = (hourly.groupby(changes.cumsum()).transform("size") >= FLAT_HOURS) & (hourly > 0)
    others = ~is_flat & (hourly > 0)
    if others.sum() < FLAT_HOURS or (~changes[others]).mean() > MOST_REPEATS:
        return pd.Series(False, hourly.index)
    lowest, highest = hourly[others].quantile([0.01, 0.99])
    return is_flat & hourly.between(lowest, highest, "neither")


def _changes(hourly: pd.Series) -> pd.Series:
    return hourly.diff().abs().fillna(1) > 1e-6


def flat_runs(hourly: pd.Series) -> pd.Series:
    """The lengths, by first hour, of stretches of a day or more with one value other than zero."""
    first = np.flatnonzero(_changes(hourly))
    lengths = pd.Series(np.diff(first, append=len(hourly)), hourly.index[first])
    return lengths[(lengths >= FLAT_HOURS) & (hourly.iloc[first] > 0)]
