"""Which weekdays and which holidays a building works, as its meter shows them."""

import numpy as np
import pandas as pd

from hybrid.core.columns import IMPORT, IN_USE
from hybrid.core.errors import some
from hybrid.core.fuels import THERMAL_FUELS
from hybrid.core.notes import Note
from hybrid.inputs.calendar import (
    CLOSED_WEEKDAYS,
    HOLIDAY,
    OPEN_DAYS,
    OPEN_WEEKENDS,
    OWN_HOURS,
    WEEKDAYS,
    WORKING,
    Calendar,
    at_year_end,
    daily_profiles,
)

WITNESSES = ("electricity_kwh", "lighting_kwh", "equipment_kwh", IN_USE, "hvac_kwh", IMPORT, *THERMAL_FUELS)
"""The readings that can show whether a building is in use, the best first."""
LEAST_DAYS = 3
"""Of each weekday, with readings."""
PEAK_HOURS = 3
"""A day's rise is that of its busiest few hours, so that a half day rises as far as a whole one."""
OPEN_ABOVE, CLOSED_BELOW = 0.6, 0.25
"""Shares of the usual rise. A day between the two stays as the calendar has it."""
WORKED_ABOVE = 0.75
"""A holiday is worked if its busy hours are this share of the way from a day off's to a working day's."""
LEAST_RISE = 0.1
"""As a share of the busy hours' use. A flatter meter says nothing of working days."""
OTHER_HOURS = 0.4
"""A weekday has hours of its own if it is this share of the usual rise from the other days, in two hours or more."""
CLEAR_OF_SCATTER = 4
NEARBY = "29D"
WIDELY_WORKED = ("Martin Luther King", "Washington", "Juneteenth", "Columbus", "Veterans")
"""Federal holidays that most private employers in the United States work, by the Bureau of Labor Statistics."""


def learn_days(days: pd.DataFrame, fitting: pd.DataFrame, calendar: Calendar) -> tuple[pd.DataFrame, list[Note]]:
    """`days`, from `calendar`, with the day types that the readings show. `fitting` has no held-out readings."""
    types = days.groupby("date")["day_type"].first()
    for meter in (name for name in WITNESSES if name in fitting):
        profiles = daily_profiles(fitting[meter], days)
        ordinary = profiles[types[profiles.index] != HOLIDAY]
        if (busy := _busy_hours(ordinary)) is None:
            continue
        week = _working_week(ordinary, busy, types)
        # A holiday's weekday has the type that it has in other weeks. Days that a country swaps keep theirs.
        usual = _usual_week(types)
        by_weekday = pd.Series([week[day] for day in types.index.day_of_week], types.index)
        as_usual = types == [usual[day] for day in types.index.day_of_week]
        learned = types.mask(as_usual, by_weekday)
        worked = _worked_holidays(_holidays_like_working_days(profiles, busy, learned, by_weekday), calendar)
        learned[worked] = by_weekday[worked]
        return days.assign(day_type=days["date"].map(learned)), _notes(week, usual, worked, profiles.index)
    return days, []


def _usual_week(types: pd.Series) -> dict[int, str]:
    ordinary = types[types != HOLIDAY]
    commonest = ordinary.groupby(ordinary.index.day_of_week).agg(lambda each: each.mode().iloc[0])
    return {day: commonest.get(day, HOLIDAY) for day in range(7)}


def _busy_hours(ordinary: pd.DataFrame) -> pd.Series | None:
    """For each hour of the day, whether the building is busy then. None if the meter shows no clear busy hours."""
    weekdays = ordinary.groupby(ordinary.index.day_of_week)
    if (weekdays.size().reindex(range(7), fill_value=0) < LEAST_DAYS).any():
        return None
    week = weekdays.median()
    busiest, quietest = (week.loc[day] for day in week.mean(axis=1).sort_values().index[[-1, 0]])
    busy, extra = busiest > (busiest.min() + busiest.max()) / 2, busiest - quietest
    if extra.max() > LEAST_RISE * busiest.max() and extra[~busy].mean() > 2 * extra[busy].mean():
        # The day's own peak comes every day, as storage heating does. People come in the hours that differ.
        busy = extra > extra.max() / 2
    if not 0 < busy.sum() < 24:
        return None
    # The mean is used here, since the highest hours of any noise rise above the others.
    rise = ordinary.loc[:, busy].mean(axis=1) - ordinary.loc[:, ~busy].mean(axis=1)
    by_weekday = rise.groupby(ordinary.index.day_of_week)
    scatter = (rise - by_weekday.transform("median")).abs().median()
    return busy if by_weekday.median().max() > max(CLEAR_OF_SCATTER * scatter, LEAST_RISE * busiest.max()) else None


def _rise(profiles: pd.DataFrame, busy: pd.Series) -> pd.Series:
    """How far each day's use rises in the busy hours, above its own other hours."""
    peak = profiles.loc[:, busy].rank(axis=1, ascending=False, method="first") <= PEAK_HOURS
    return profiles.loc[:, busy].where(peak).mean(axis=1) - profiles.loc[:, ~busy].median(axis=1)


def _working_week(profiles: pd.DataFrame, busy: pd.Series, types: pd.Series) -> dict[int, str]:
    """Each weekday's type, from the days that are not holidays."""
    week, weekdays = _usual_week(types), profiles.index.day_of_week
    rises = _rise(profiles, busy).groupby(weekdays).median()
    usual = rises[rises > rises.max() / 2].median()
    # Cooling and daylight make a closed day rise too, so a day is measured from the quietest, unless that is open.
    idle = rises.min() if rises.min() < OPEN_ABOVE * usual else 0
    for day, share in ((rises - idle) / (usual - idle)).items():
        if week[day] == WORKING and share < CLOSED_BELOW:
            week[day] = CLOSED_WEEKDAYS[day]
        elif week[day] != WORKING and share > OPEN_ABOVE:
            week[day] = OPEN_WEEKENDS[day]
    if WORKING not in week.values():
        return {day: WORKING if kind in OPEN_DAYS else kind for day, kind in week.items()}
    working = [day for day, kind in week.items() if kind == WORKING]
    common = profiles[weekdays.isin(working)].groupby(lambda date: date.day_of_week).median().median()
    odd = [day for day in working if _has_own_hours(profiles[weekdays == day] - common, usual)]
    return week | {day: OWN_HOURS[day] for day in odd if len(odd) < len(working)}


def _has_own_hours(departures: pd.DataFrame, usual_rise: float) -> bool:
    """Whether most days depart from the common working day in the same hours, whatever their base load."""
    departures = departures.sub(departures.median(axis=1), axis=0)
    typical = departures.median()
    standard_error = (departures - typical).abs().median() / np.sqrt(departures.count())
    return bool((typical.abs() > np.maximum(OTHER_HOURS * usual_rise, CLEAR_OF_SCATTER * standard_error)).sum() >= 2)


def _holidays_like_working_days(
    profiles: pd.DataFrame, busy: pd.Series, types: pd.Series, by_weekday: pd.Series
) -> pd.Series:
    """For each holiday on a weekday that is worked: 1 if its busy hours are as on the days around it, or else 0.

    It is NaN without readings. A building with no days off is measured from its use outside the busy hours.
    """
    day, night = (profiles.loc[:, hours].mean(axis=1).reindex(types.index) for hours in (busy, ~busy))

    def nearby(kw: pd.Series, chosen: pd.Series) -> pd.Series:
        return kw.where(chosen).rolling(NEARBY, center=True).median()

    usual = sum(nearby(day, types == kind).where(by_weekday == kind).fillna(0) for kind in by_weekday.unique())
    idle = nearby(day, ~types.isin([*OPEN_DAYS, HOLIDAY])).fillna(nearby(night, types == WORKING))
    share = ((day - idle) / (usual - idle)).where(usual > idle)
    return (share > WORKED_ABOVE).astype(float).where(share.notna())[(types == HOLIDAY) & by_weekday.isin(OPEN_DAYS)]


def _worked_holidays(worked: pd.Series, calendar: Calendar) -> pd.DatetimeIndex:
    """A holiday without readings goes by the same holiday in other years, or else by the others of its kind.

    It is taken to be worked only if all of those are. The days that the study lists as closed are never worked.
    """
    worked = worked.drop(pd.to_datetime(list(calendar.closed)), errors="ignore")
    dates = worked.index
    if dates.empty:
        return dates
    names = pd.Series([calendar.holiday_name(date.date()) for date in dates], dates)
    minor = names.str.contains("|".join(WIDELY_WORKED))
    kinds = np.select([at_year_end(dates), minor], ["year end", "minor"], "major")
    votes = worked.fillna(worked.groupby(names).transform("mean")).fillna(worked.groupby(kinds).transform("mean"))
    # Whoever works the greater holidays works the lesser ones too.
    votes = votes.fillna(pd.Series(worked[kinds == "major"].mean(), dates[minor]))
    return dates[votes == 1]


def _notes(week: dict[int, str], usual: dict[int, str], worked: pd.DatetimeIndex, read: pd.DatetimeIndex) -> list[Note]:
    def weekdays(kinds: tuple[str, ...]) -> str:
        return " and ".join(f"{WEEKDAYS[day]}s" for day, kind in week.items() if kind != usual[day] and kind in kinds)

    ways = {"is closed on": CLOSED_WEEKDAYS, "works on": (*OPEN_WEEKENDS, WORKING), "keeps other hours on": OWN_HOURS}
    notes = []
    if found := [f"{way} {weekdays(kinds)}" for way, kinds in ways.items() if weekdays(kinds)]:
        notes.append(Note("working_week", f"The readings show that the building {', and '.join(found)}."))
    if len(worked):
        seen, others = (
            some(f"{day.day} {day:%B %Y}" for day in worked[worked.isin(read) == was]) for was in (True, False)
        )
        text = f"The readings show that the building works on holidays: {seen}."
        if others:
            text += f" It is taken to work on {others} too. List any of those on which it closes under closed."
        notes.append(Note("works_on_holidays", text))
    return notes
