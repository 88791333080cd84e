"""A building's day patterns as EnergyPlus schedules."""

import re
import unicodedata

import numpy as np
import pandas as pd

from hybrid.building.schedule_year import Week, YearWriter
from hybrid.inputs.calendar import WEEKDAYS

LIMITS = "Profile fraction"


def safe_name(name: str) -> str:
    """Fit for an IDF field and a file name on any system."""
    plain = re.sub(r"[^\w-]+", " ", unicodedata.normalize("NFC", name)).strip(" -")
    return plain.encode()[:60].decode(errors="ignore").strip() or "Building"


def schedule_idf(name: str, kwh: pd.DataFrame, labels: pd.Series, working: pd.Series, *, simulated: bool) -> str:
    """A `Schedule:Year` for each calendar year, in shares of the peak hour. All three inputs have a row per date.

    Each pattern's day is the mean of the building's own days in it, so the days with readings keep their energy.
    """
    name, peak = safe_name(name), np.nanmax(kwh.to_numpy())
    shapes = (kwh.dropna().groupby(labels).mean() / peak).clip(0, 1)
    by_level = shapes.sum(axis=1).sort_values().index
    labels = labels.where(labels.isin(shapes.index))
    weekday = labels.index.day_of_week.to_numpy()
    # A date beyond the readings takes its weekday's commonest pattern.
    codes = shapes.index.get_indexer(labels)
    usual = [np.bincount(codes[(codes >= 0) & (weekday == day)], minlength=1).argmax() for day in range(7)]
    off = shapes.index[np.bincount(codes[(codes >= 0) & ~working.to_numpy()], minlength=1).argmax()]
    codes = pd.Series(codes, labels.index)
    lines = [
        f"! {'Simulated' if simulated else 'Metered'} load by the wall clock, as a share of {peak:.6g} kW.",
        "! Use each year's schedule in a run period of that year, so that the weekdays agree.",
        f"ScheduleTypeLimits, {name} {LIMITS}, 0, 1, Continuous;",
    ]
    writer = YearWriter(limits=f"{name} {LIMITS}", spaced=True)
    for pattern, shares in zip(shapes.index, shapes.to_numpy(), strict=True):
        lines.append(writer.day(f"{name} {pattern}", (f"{share:.4f}" for share in shares)))
    special = dict.fromkeys(("Holiday", "CustomDay1", "CustomDay2"), off)
    special |= {"SummerDesignDay": by_level[-1], "WinterDesignDay": by_level[0]}
    patterns = list(shapes.index)
    for year in kwh.dropna().index.year.unique():
        dates = pd.date_range(f"{year}-01-01", f"{year}-12-31")
        found = codes.reindex(dates, fill_value=-1).to_numpy()
        found = np.where(found < 0, np.array(usual)[dates.day_of_week], found).tolist()
        month_days = list(zip(dates.month.tolist(), dates.day.tolist(), strict=True))
        weekdays, weeks = dates.day_of_week.tolist(), []
        for first in range(0, len(dates), 7):
            last = min(first + 7, len(dates)) - 1
            by_weekday = dict(enumerate(usual)) | {weekdays[day]: found[day] for day in range(first, last + 1)}
            by_day_type = {WEEKDAYS[day]: patterns[code] for day, code in by_weekday.items()} | special
            days = {day_type: f"{name} {pattern}" for day_type, pattern in by_day_type.items()}
            title = f"{name} {year} week {first // 7 + 1}"
            weeks.append(Week(name=title, first=month_days[first], last=month_days[last], days=days))
        lines += [*map(writer.week, weeks), writer.year(f"{name} {year}", weeks)]
    return "\n".join(lines) + "\n"
