"""A meter whose day is hours from any usual one, as when its clock is UTC and does not say so."""

from pathlib import Path

import numpy as np
import pandas as pd

from hybrid.core.columns import IN_USE, SUB_METERS
from hybrid.core.errors import SettingError
from hybrid.core.fuels import THERMAL_FUELS
from hybrid.inputs.calendar import HOUR, WORKING, Calendar, daily_profiles

USUAL_MIDDLE_H = {
    **dict.fromkeys(("electricity_kwh", *SUB_METERS, IN_USE), (9.5, 16.5)),
    **{column: (5.0, 16.5) if fuel.serves == "heating" else (9.5, 17.5) for column, fuel in THERMAL_FUELS.items()},
}
"""The civil hours between which the middle of a working day's use lies. Heating comes early, and cooling late."""
LEAST_WEEKLY_SWING, LEAST_DAILY_SWING = 0.04, 0.1
"""Amplitudes, as shares of the mean, below which a wave has no clear middle."""
HOME_SWING, HOME_MIDDLE_H = 0.3, 20
"""Homes and hotels are used alike all week, swing less than this, and have their middle as late as this."""
LEAST_DAYS = 10


def check_clock(path: Path, hourly: pd.DataFrame, calendar: Calendar) -> None:
    """Raise if a file's day is hours out. It is for files whose clock neither they nor the study state."""
    days = calendar.describe(hourly.index)
    for column, (earliest, latest) in USUAL_MIDDLE_H.items():
        if column not in hourly:
            continue
        weekly, daily = _waves(hourly[column], days)
        if abs(weekly) > LEAST_WEEKLY_SWING:
            middle = _hour_of(weekly)
        elif abs(daily) > LEAST_DAILY_SWING and column not in THERMAL_FUELS:
            middle, latest = _hour_of(daily), HOME_MIDDLE_H if abs(daily) < HOME_SWING else latest
        else:
            continue
        if earliest <= middle <= latest:
            return
        as_utc = (middle + hourly.index[0].utcoffset() / HOUR) % 24
        cause = f"{path}: the middle of the building's day falls at about {round(middle) % 24:02d}:00 in {column}"
        if earliest <= as_utc <= latest:
            raise SettingError(
                f"{cause}, and would fall at {round(as_utc):02d}:00 if the timestamps were UTC.",
                "clock",
                'Set clock = "utc"',
                otherwise='If the building does keep those hours, confirm them with clock = "local" or "standard".',
            )
        raise SettingError(
            f"{cause}, which is hours from a usual day. Check the time zone, and that AM and PM were not lost.",
            "clock",
            'If the building does keep those hours, confirm them with clock = "local" or "standard"',
        )


def _waves(kwh: pd.Series, days: pd.DataFrame) -> tuple[complex, complex]:
    """The first harmonics of what a working day has beyond a day off, and of the whole day, as shares of the mean.

    The first is the better guide, as it leaves out night lighting, storage heating and solar panels. It is zero if
    days off use about as much as working days.
    """
    profiles = daily_profiles(kwh, days)
    working = days.groupby("date")["day_type"].first()[profiles.index] == WORKING
    whole = profiles[working].mean()
    if working.sum() < LEAST_DAYS or not whole.mean() > 0:
        return 0, 0
    extra = whole - profiles[~working].mean()
    turns = np.exp(2j * np.pi * (np.arange(24) + 0.5) / 24)
    weekly, daily = (2 * np.mean(day.to_numpy() * turns) / whole.mean() for day in (extra, whole))
    return weekly if extra.mean() / whole.mean() > abs(weekly) / 3 else 0, daily


def _hour_of(wave: complex) -> float:
    return float(np.angle(wave) / (2 * np.pi) * 24 % 24)
