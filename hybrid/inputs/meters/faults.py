"""Readings that cannot be what a building used."""

import re

import numpy as np
import pandas as pd

REGISTER_WORDS = r"(?i)regist|cumul|total[iy][sz]er|\bread(?:ing)?s?\b|_read|counter|index|stand"
SPIKE_FACTOR = 10
FLAT_HOURS = 24


def is_register(values: pd.Series, heading: str, span_days: float) -> bool:
    """Whether readings in time order only ever rise, bar a rare reset, for longer than use could."""
    steps = values[values != 0].diff()
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    if re.search(REGISTER_WORDS, heading):
        return bool(rises >= 2 and falls <= 0.05 * rises)
    return bool(rises >= 12 and falls <= 0.02 * rises and span_days >= 2 and (values != 0).mean() > 0.8)


def register_steps(values: pd.Series) -> pd.Series:
    """What was used from each reading to the next. A fall is a reset or a dropout, and so is the rise after it."""
    steps = -values.diff(-1)
    fell = steps < 0
    return steps.mask(fell | (fell.shift(fill_value=False) & (steps > SPIKE_FACTOR * steps[steps > 0].median())))


def spikes(kw: pd.Series) -> pd.Series:
    """Readings far above the 98th percentile of those in use, if there are only a few."""
    used = kw[kw > 0]
    if len(used) < 48:
        return pd.Series(False, kw.index)
    high = kw > SPIKE_FACTOR * used.quantile(0.98)
    # A boiler that fires in a cold spell after months on its pilot light is high many times over.
    return high if high.sum() <= max(3, 0.002 * len(kw)) else high & False


def flat_runs(hourly: pd.Series) -> pd.Series:
    """The lengths, by first hour, of stretches of a day or more with one value other than zero."""
    first = np.flatnonzero(hourly.diff().abs().fillna(1) > 1e-6)
    lengths = pd.Series(np.diff(first, append=len(hourly)), hourly.index[first])
    return lengths[(lengths >= FLAT_HOURS) & (hourly.iloc[first] > 0)]
