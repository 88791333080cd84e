"""Which readings a study uses, and the dates that it covers."""

import datetime as dt
from dataclasses import dataclass

import pandas as pd

from hybrid.core.columns import ENERGY, GRID, IMPORT, METERED
from hybrid.core.errors import InputError
from hybrid.core.notes import Note
from hybrid.inputs.calendar import DAY
from hybrid.inputs.meters.bills import comparable_bills
from hybrid.inputs.meters.readings import Readings
from hybrid.inputs.weather.epw import Epw, reach
from hybrid.study.settings import FILE_NAME, Exclusion, Study

LEAST_DAYS, LEAST_BILLS = 56, 6
LEAST_DAYS_PER_METER = 14
MOST_YEARS = 5
OVERHANG_HOURS = 48
"""Readings that spill this little past New Year or the weather's end are an export's ragged edge."""


@dataclass(frozen=True)
class Period:
    first: dt.date
    last: dt.date
    readings: Readings
    """Only the hours that have a reading, and bills that are ready to compare."""


def choose_period(study: Study, readings: Readings, epw: Epw) -> Period:
    """The calendar years that the readings touch, as far as the weather reaches and the study allows."""
    limits, notes = study.settings.period, list(readings.notes)
    hourly, bills = readings.hourly, readings.bills
    for exclusion in study.settings.exclude:
        hourly, bills = _excluded(hourly, bills, exclusion, study.settings.timezone, notes)
    hourly = hourly.dropna(how="all")
    counts = len(hourly), len(bills)
    start, end = (day and str(day) for day in (limits.start, limits.end))
    bills = bills[(bills["start"] >= (start or "1900")) & (bills["end"] <= (end or "2200"))]
    hourly, bills = _without_overhang(hourly.loc[start:end], bills, epw)
    for count, kept, what in zip(counts, (hourly, bills), ("hours of readings", "bills"), strict=True):
        if count > len(kept):
            notes.append(
                Note("outside_period", f"{count - len(kept)} {what} reach outside the period and were not used.")
            )

    hourly = _sufficient(hourly, bills, study, notes)
    bills = _comparable(bills, hourly, notes)
    dates = [
        *(hour.date() for hour in hourly.index[:: max(1, len(hourly) - 1)]),
        *bills["start"].dt.date,
        *bills["end"].dt.date,
    ]
    first, last = reach(epw, min(dates), max(dates))
    first, last = max(first, limits.start or first), min(last, limits.end or last)
    if last.year - first.year >= MOST_YEARS:
        raise InputError(
            f"{study.folder / FILE_NAME}: the readings run from {first.year} to {last.year}, and a study covers "
            f"at most {MOST_YEARS} calendar years. Set start and end under [period]."
        )
    return Period(first, last, Readings(hourly, bills, notes))


def _excluded(
    hourly: pd.DataFrame, bills: pd.DataFrame, exclusion: Exclusion, timezone: str, notes: list[Note]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    start, end = pd.Timestamp(exclusion.start), pd.Timestamp(exclusion.end)
    uses = [*exclusion.meters, *(GRID if "electricity_kwh" in exclusion.meters else ())] or list(METERED)
    dates = hourly.index.tz_convert(timezone).tz_localize(None).normalize()
    kept = hourly.copy()
    kept.loc[(dates >= start) & (dates <= end), hourly.columns.intersection(uses)] = float("nan")
    touched = bills["use"].isin(uses) & (bills["start"] <= end) & (bills["end"] >= start)
    hours = (kept.isna() & hourly.notna()).any(axis=1).sum()
    reason = f" ({exclusion.reason})" if exclusion.reason else ""
    text = f"{exclusion.start} to {exclusion.end} is excluded{reason}: {hours} hours, {touched.sum()} bills."
    notes.append(Note("excluded", text))
    return kept, bills[~touched]


def _without_overhang(hourly: pd.DataFrame, bills: pd.DataFrame, epw: Epw) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Drop what only just reaches into another year, or past the weather: it would add a year, or stop the study."""

    def has_weather(times: pd.DatetimeIndex | pd.Series) -> pd.Series:
        times = pd.DatetimeIndex(times)
        return pd.MultiIndex.from_arrays([times.month, times.day]).isin(epw.days())

    years = pd.Series(hourly.index.year, hourly.index)
    hourly = hourly[years.map(years.value_counts()) >= OVERHANG_HOURS]
    covered = has_weather(hourly.index)
    hourly = hourly[covered] if (~covered).sum() < OVERHANG_HOURS else hourly

    begins, ends = bills["start"].dt.year, bills["end"].dt.year
    inner = {*hourly.index.year, *begins[begins == ends]} or {*begins, *ends}
    straddles = has_weather(bills["start"]) != has_weather(bills["end"])
    return hourly, bills[begins.isin(inner) & ends.isin(inner) & ~straddles]


def _sufficient(hourly: pd.DataFrame, bills: pd.DataFrame, study: Study, notes: list[Note]) -> pd.DataFrame:
    """Stop if no meter has enough readings, and drop any that has next to none."""
    days = hourly.notna().groupby(hourly.index.normalize()).any().sum()
    most_days = max(days.get(name, 0) for name in (*ENERGY, IMPORT))
    billed = ((bills["end"] - bills["start"]) / DAY + 1).groupby(bills["use"]).agg(["size", "sum"])
    if most_days < LEAST_DAYS and not ((billed["size"] >= LEAST_BILLS) & (billed["sum"] >= LEAST_DAYS)).any():
        names = ", ".join(str(study.folder / meter.file) for meter in study.settings.meters)
        raise InputError(
            f"{names}: within the period, the fullest energy meter has hourly readings on {most_days} days, "
            f"and there are {max(billed['size'], default=0)} bills or daily totals. "
            "Calibration needs eight weeks of readings or six bills."
        )
    thin = days[days < LEAST_DAYS_PER_METER]
    notes += [
        Note("meter_dropped", f"{name} has readings on only {n} days and was not used.") for name, n in thin.items()
    ]
    return hourly.drop(columns=thin.index).dropna(how="all")


def _comparable(bills: pd.DataFrame, hourly: pd.DataFrame, notes: list[Note]) -> pd.DataFrame:
    tables = [bills[:0].drop(columns="estimated")]
    for use, own in bills.groupby("use"):
        if use in hourly or (use == "electricity_kwh" and IMPORT in hourly):
            notes.append(Note("bills_unused", f"The bills of {use} were not used, as it has hourly readings."))
            continue
        merged, open_ = comparable_bills(own)
        tables.append(merged.assign(use=use))
        if estimates := own["estimated"].sum():
            text = f"{estimates} estimated bills of {use} were merged with the next actual read"
            notes.append(Note("estimated_bills", text + (f"; {open_} had none, and were left out." if open_ else ".")))
    return pd.concat(tables, ignore_index=True)
