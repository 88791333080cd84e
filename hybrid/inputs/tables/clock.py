"""From timestamps to intervals in local standard time, and from intervals to hours."""

import datetime as dt
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError, SettingError
from hybrid.core.notes import Note
from hybrid.inputs.calendar import DAY, HOUR, standard_time
from hybrid.inputs.tables.timestamps import Stamps, TableLayout

LEAST_COVERAGE = 0.75
"""An hour with readings for less than this share of it is a gap; a fuller one is scaled up."""
MOST_YEARS = 40


@dataclass(frozen=True)
class Placed:
    starts: pd.Series
    """Each row's start. Without a zone or an offset to go by, it has no time zone."""
    interval: pd.Timedelta
    clock: str
    notes: list[Note]
    assumed: bool = False
    """Neither the file nor a setting says which clock it keeps."""


def interval_of(path: Path, stamps: Stamps) -> pd.Timedelta:
    """The commonest step between timestamps."""
    if stamps.wall.max() - stamps.wall.min() > MOST_YEARS * 366 * DAY:
        raise InputError(f"{path}: the dates span more than the limit of {MOST_YEARS} years. Look for a misspelt one.")
    steps = pd.Series(np.diff(np.sort(stamps.wall.to_numpy())))
    steps = steps[steps > 0 * HOUR]
    if stamps.interval is None and steps.empty:
        raise InputError(f"{path}: there is only one timestamp, so the interval is not known.")
    return stamps.interval or steps.mode().iloc[0]


def place(
    path: Path, stamps: Stamps, real: pd.Series, layout: TableLayout, timezone: str | None, *, instants: bool = False
) -> Placed:
    """Put each row on the study's clock.

    Only `real` rows say anything of the file's clock: exports pad the hour that clocks skip with blanks or
    zeros. `instants` are moments, like a register's readings, and end no interval.
    """
    interval = interval_of(path, stamps)
    at_end, notes = (False, []) if instants else _at_end(path, stamps, interval, layout, timezone)
    lead, wall = interval * int(at_end), stamps.wall
    assumed = stamps.offset is None and not stamps.in_utc and layout.clock is None
    zone = standard_time(timezone, wall.max().year) if timezone else None
    if stamps.offset is not None:
        starts, clock = (wall - stamps.offset - lead).dt.tz_localize("UTC"), "as each timestamp's offset says"
        zone = zone or dt.timezone(stamps.offset.min().to_pytimedelta())
    elif layout.clock == "utc" or (stamps.in_utc and layout.clock is None):
        starts, clock, zone = (wall - lead).dt.tz_localize("UTC"), "UTC", zone or dt.UTC
    elif timezone is None:
        return Placed(wall - lead, interval, "not known without a time zone", notes, assumed)
    else:
        local, why = (None, "") if layout.clock == "standard" else _civil(wall, real, lead, timezone, layout)
        if local is not None and (strays := wall[local.isna() & real]).size:
            first = f"{strays.iloc[0]:%Y-%m-%d %H:%M}"
            text = f"readings in an hour that {timezone} skipped were left out: {len(strays)}, from {first}."
            notes.append(Note("skipped_hour", text))
        if why:
            text = f'{why}, so it was read as standard time all year. If it is UTC, set clock = "utc".'
            notes.append(Note("meter_keeps_standard_time", text))
        starts = (wall - lead).dt.tz_localize(zone) if local is None else local
        clock = f"standard time in {timezone}" if local is None else f"civil time in {timezone}"
    clock += "; timestamps end their intervals" if at_end else ""
    return Placed(starts.dropna().dt.tz_convert(zone), interval, clock, notes, assumed)


def _at_end(
    path: Path, stamps: Stamps, interval: pd.Timedelta, layout: TableLayout, timezone: str | None
) -> tuple[bool, list[Note]]:
    if marks := layout.stamps or stamps.marks:
        return marks == "end", []
    first, last = stamps.wall.min(), stamps.wall.max()
    if timezone and interval < HOUR and (stamps.offset is not None or stamps.in_utc) and last != last.normalize():
        # A supplier may cut its file at the site's midnight, and stamp it in UTC.
        utc = stamps.wall if stamps.offset is None else stamps.wall - stamps.offset
        first, last = (
            each.tz_localize("UTC").tz_convert(timezone).tz_localize(None) for each in (utc.min(), utc.max())
        )
    whole_days = first - first.normalize() == interval and last == last.normalize()
    if whole_days and (stamps.has_2400 or interval < HOUR):
        text = f'days run from {first:%H:%M} to midnight, so stamps end their intervals. If not, set stamps = "start".'
        return True, [Note("stamped_at_end", text)]
    if whole_days:
        # Whole days of UTC or of standard time look the same on a clock that is an hour ahead.
        doubt = "it runs from 01:00 to midnight, so each timestamp may end its hour"
        if "timestamp" in map(str.lower, stamps.columns):
            return False, [Note("stamped_at_start", f'{doubt}. They were taken as starts; if not, set stamps = "end".')]
        raise SettingError(f"{path}: {doubt}.", "stamps", 'Set stamps = "end" or "start"')
    if stamps.has_2400:
        raise SettingError(
            f"{path}: 24:00 suggests that each timestamp ends its interval, but the file does not hold whole "
            "days in that way.",
            "stamps",
            'Set stamps = "end" or "start"',
        )
    return False, []


def _civil(
    wall: pd.Series, real: pd.Series, lead: pd.Timedelta, timezone: str, layout: TableLayout
) -> tuple[pd.Series | None, str]:
    """The starts if the file keeps civil time, or else the reason why it cannot."""
    why, fitting = "", []
    # An interval that ends at a change of clocks is stamped by the old clock in some files, the new in others.
    for before in dict.fromkeys((lead, 0 * lead)):
        times = wall - before
        local = times.dt.tz_localize(timezone, ambiguous="NaT", nonexistent="NaT")
        odd = times[local.isna()]
        # Of the autumn hour's two readings, the earlier one in the file's direction is summer time.
        summer = ~odd.duplicated(keep="first" if wall.iloc[0] <= wall.iloc[-1] else "last")
        local[odd.index] = odd.dt.tz_localize(timezone, ambiguous=summer.to_numpy(), nonexistent="NaT")
        skipped, repeatable = times[local.isna() & real], odd[local[odd.index].notna()]
        # An autumn hour that comes twice proves civil time. What stands in the skipped hour is then a stray.
        is_civil = layout.clock == "local" or _repeats_an_hour(times, repeatable)
        if len(skipped) and not is_civil:
            why = why or f"there is a reading at {skipped.iloc[0]:%Y-%m-%d %H:%M}, an hour that {timezone} skipped"
        elif len(repeatable) and summer.all() and not layout.clock and not _skips_an_hour(times, local):
            why = why or f"the hour of {repeatable.iloc[0]:%Y-%m-%d %H:%M} came twice in {timezone}, but is there once"
        else:
            starts = local - (lead - before)
            fitting.append(((len(skipped), starts.dropna().duplicated().sum()), starts))
    return (min(fitting, key=lambda each: each[0])[1], "") if fitting else (None, why)


def _repeats_an_hour(wall: pd.Series, autumn_hour: pd.Series) -> bool:
    """Whether the hour in which clocks go back is there more often than the hour before it."""
    return not autumn_hour.is_unique and len(autumn_hour) > wall.isin(autumn_hour - HOUR).sum()


def _skips_an_hour(wall: pd.Series, local: pd.Series) -> bool:
    """Whether the timestamps anywhere jump an hour that did not pass."""
    order = local.dropna().sort_values()
    steps = order.diff()
    return bool(((wall[order.index].diff() - steps == HOUR) & (steps <= HOUR)).any())


def in_order(path: Path, starts: pd.Series, values: pd.Series) -> tuple[pd.Series, int]:
    """The values by start, and the count of rows that were there twice. Rows that disagree are an error."""
    values = values.dropna()
    starts = starts if starts.index.equals(values.index) else starts[starts.index.intersection(values.index)]
    if not starts.is_monotonic_increasing:
        starts = starts.sort_values(kind="stable")
    values, twice = values[starts.index], starts.diff() == 0 * HOUR
    if (differs := twice & (values.diff() != 0)).any():
        way_out = "If clocks went back then, give the time zone." if starts.dt.tz is None else "Keep one of the rows."
        raise SettingError(
            f"{path}, line {int(differs.idxmax())}: {starts[differs].iloc[0]:%Y-%m-%d %H:%M} appears twice, "
            f"with different readings. {way_out}",
            "meter_column",
            "If they are of different meters, set meter_column",
        )
    return values[~twice].set_axis(pd.DatetimeIndex(starts[~twice], name="timestamp")), int(twice.sum())


def durations_h(starts: pd.DatetimeIndex, interval: pd.Timedelta) -> np.ndarray:
    """How long each reading lasts: until the next, unless that is clearly after a gap.

    A meter may change its interval. Another step counts as one once it has held for a day.
    """
    usual = interval / HOUR
    steps = np.append((starts[1:] - starts[:-1]) / HOUR, np.inf)
    first = np.flatnonzero(np.append(True, steps[1:] != steps[:-1]))
    lengths = np.diff(first, append=len(steps))
    settled = (steps[first] == usual) | ((steps[first] <= 1) & (lengths * steps[first] >= 23))
    expected = np.repeat(pd.Series(steps[first]).where(settled).ffill().fillna(usual).to_numpy(), lengths)
    return np.where(steps <= 1.5 * expected, steps, expected)


def hourly_means(rates: pd.Series, hours_each: np.ndarray) -> tuple[pd.Series, int]:
    """The mean of a rate in each hour, and how many of those hours were only partly covered.

    The mean of kW is the hour's kWh. A reading that straddles hours is split between them.
    """
    known = rates.notna().to_numpy()
    origin = rates.index[0].floor("h")
    starts, lasting = ((rates.index - origin) / HOUR).to_numpy()[known], hours_each[known]
    count = int(np.ceil(round((rates.index[-1] - origin) / HOUR + hours_each[-1], 6)))
    edges = np.arange(count + 1.0)
    # The reading under way at each edge of an hour, and how much of it has gone by.
    at = np.searchsorted(starts, edges + 1e-9) - 1
    gone = np.clip(edges - np.append(starts, 0)[at], 0, np.append(lasting, 0)[at])

    def integral(rate: np.ndarray) -> np.ndarray:
        before = np.append(np.cumsum(rate * lasting) - rate * lasting, 0)
        return np.diff(before[at] + np.append(rate, 0)[at] * gone)

    total, coverage = integral(rates.to_numpy()[known]), integral(np.ones(len(starts))).round(6)
    enough = coverage >= LEAST_COVERAGE
    means = np.divide(total, coverage, out=np.full(count, np.nan), where=enough).round(7) + 0.0
    hours = pd.date_range(origin, periods=count, freq="h", name="timestamp", unit="us")
    return pd.Series(means, hours), int((enough & (coverage < 1)).sum())
