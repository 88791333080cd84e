"""A whole year from part of one. Mains water, the ground and the plant's sizes depend on seasons that are not run."""

import numpy as np
import pandas as pd

from hybrid.inputs.weather.epw_rows import warmer_rows

DATES = pd.date_range("2020-01-01", "2020-12-31")
"""A leap year, which has every month and day."""
WARMEST_DAY = 203
"""On northern land the air is warmest about a month after the solstice."""
MONTH_SCATTER_K = 1.5
"""How far a month's mean usually is from a smooth annual cycle."""
GROUND_SCATTER_K, LATITUDE_SCATTER_K = 0.7, 3.5
"""How far the cycle's mean and amplitude may be from what the ground's temperatures, or the latitude, suggest."""


def season(day_of_year: np.ndarray, latitude: float) -> np.ndarray:
    """1 at the height of summer and -1 in the depth of winter."""
    return np.copysign(1, latitude) * np.cos(2 * np.pi * (day_of_year - WARMEST_DAY) / len(DATES))


def whole_year(
    rows: pd.DataFrame,
    typical_rows: pd.DataFrame | None,
    ground_c: dict[float, np.ndarray],
    *,
    latitude: float,
    elevation_m: float,
) -> pd.DataFrame:
    """A row for each hour of `DATES`, with `estimated` true where the file has no such day.

    Such a day is the typical year's. Without one, the file's own days are used again in turn, each made as much
    warmer or colder as the annual cycle says.
    """
    own = _first_rows(rows)
    pool = rows if typical_rows is None else pd.concat([rows, typical_rows], ignore_index=True)
    firsts = _first_rows(pool)
    known, lacking = np.flatnonzero(firsts >= 0), np.flatnonzero(firsts < 0)
    source = np.arange(len(DATES))
    source[lacking] = np.resize(known, len(lacking))
    year = pool.iloc[np.add.outer(firsts[source], np.arange(24)).ravel()].reset_index(drop=True)
    if len(lacking):
        seasons = season(DATES.day_of_year.to_numpy(), latitude)
        daily_c = year["dry_bulb_c"].to_numpy().reshape(-1, 24).mean(axis=1)
        expected = _expected_cycle(ground_c, latitude, elevation_m)
        mean_c, amplitude_k = _annual_cycle(daily_c[known], seasons[known], *expected)
        # A day keeps its departure from the month around it, so that the year has cold snaps and hot spells.
        around_c = pd.Series(daily_c).where(firsts >= 0).rolling(31, center=True, min_periods=1).mean().to_numpy()
        shift_k = np.where(firsts >= 0, 0, mean_c + amplitude_k * seasons - around_c[source])
        year = warmer_rows(year, shift_k.repeat(24))
    return year.assign(month=DATES.month.repeat(24), day=DATES.day.repeat(24), estimated=(own < 0).repeat(24))


def _first_rows(rows: pd.DataFrame) -> np.ndarray:
    """For each of `DATES`, the position of its first row, or -1. 28 February stands for the 29th too."""
    days = list(zip(rows["month"].iloc[::24], rows["day"].iloc[::24], strict=True))
    first = {day: 24 * number for number, day in reversed(list(enumerate(days)))}
    first.setdefault((2, 29), first.get((2, 28), -1))
    return np.array([first.get(day, -1) for day in zip(DATES.month, DATES.day, strict=True)])


def _expected_cycle(ground_c: dict[float, np.ndarray], latitude: float, elevation_m: float) -> tuple[np.ndarray, float]:
    """The air's annual mean and amplitude before any reading is seen, and how far out they may be."""
    if ground_c:
        depths_m, months = np.array(list(ground_c)), np.array(list(ground_c.values()))
        # The amplitude falls exponentially with depth, so two depths or more give that at the surface.
        log_amplitudes = np.log(np.ptp(months, axis=1).clip(min=0.1) / 2)
        at_surface = np.polyfit(depths_m, log_amplitudes, deg=min(1, len(depths_m) - 1))[-1]
        return np.array([months.mean(), np.exp(at_surface)]), GROUND_SCATTER_K
    # A rule of thumb for inhabited land. benchmarks/weather.py measures how far out the result is.
    tropics_c, tropics_deg, fall_k_per_deg, fall_k_per_m, amplitude_k_per_deg = 27, 15, 0.45, 0.004, 0.22
    mean_c = tropics_c - fall_k_per_deg * max(0, abs(latitude) - tropics_deg) - fall_k_per_m * elevation_m
    return np.array([mean_c, amplitude_k_per_deg * abs(latitude)]), LATITUDE_SCATTER_K


def _annual_cycle(daily_c: np.ndarray, seasons: np.ndarray, expected: np.ndarray, scatter_k: float) -> np.ndarray:
    """Its mean and amplitude, by least squares with a Gaussian prior. Thirty days count as one independent reading."""
    design = np.column_stack([np.ones(len(seasons)), seasons])
    weight = scatter_k**2 / (30 * MONTH_SCATTER_K**2)
    return np.linalg.solve(weight * design.T @ design + np.eye(2), weight * design.T @ daily_c + expected)
