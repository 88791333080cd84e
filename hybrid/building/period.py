"""Put a model on the study's calendar."""

import datetime as dt
from contextlib import suppress

import pandas as pd
from eppy.bunch_subclass import EpBunch

from hybrid.building.model import Model
from hybrid.inputs.calendar import DAY, HOUR, WEEKDAYS
from hybrid.inputs.tables.spellings import MONTHS
from hybrid.inputs.weather.epw import Epw

ORDINALS = ("1st", "2nd", "3rd", "4th", "5th")


def set_period(model: Model, hours: pd.DatetimeIndex, timezone: str) -> None:
    """One run period with the real years and weekdays, and the zone's daylight saving, once."""
    first, last = hours[0], hours[-1]
    years = range(first.year, last.year + 1)
    if len(years) > 1 and first.is_leap_year and (first.month, first.day) >= (2, 28):
        last += DAY  # EnergyPlus counts such a period one day short.
    model.remove("RunPeriod", "RunPeriodControl:DaylightSavingTime")
    model.add(
        "RunPeriod",
        Name="hybrid study period",
        Begin_Month=first.month,
        Begin_Day_of_Month=first.day,
        Begin_Year=first.year,
        End_Month=last.month,
        End_Day_of_Month=last.day,
        End_Year=last.year,
        Day_of_Week_for_Start_Day=WEEKDAYS[first.weekday()],
        Use_Weather_File_Holidays_and_Special_Days="No",
        Use_Weather_File_Daylight_Saving_Period="No",
    )
    if rule := _daylight_saving(timezone, years):
        model.add("RunPeriodControl:DaylightSavingTime", Start_Date=rule[0], End_Date=rule[1])
    simulate_sizing_periods(model, on=False)
    _move_design_days(model, hours)


def set_plain_periods(
    model: Model, epw: Epw, start: tuple[int, int] | None, end: tuple[int, int] | None, *, own: bool
) -> list[int]:
    """For a run outside any study: the model's `own` run periods, or else the weather's, or the dates given.

    Returns the year in which each period begins.
    """
    periods = list(model.objects("RunPeriod"))
    if start or end or not (own and periods):
        first, last = (tuple(epw.rows[["month", "day"]].iloc[at].tolist()) for at in (0, -1))
        names = ("Begin_Month", "Begin_Day_of_Month", "End_Month", "End_Day_of_Month")
        weekday = periods[0].Day_of_Week_for_Start_Day if periods and not start else ""
        model.remove("RunPeriod")
        dates = dict(zip(names, (*(start or first), *(end or last)), strict=True))
        periods = [model.add("RunPeriod", Name="hybrid period", Day_of_Week_for_Start_Day=weekday, **dates)]
        if not epw.typical and not weekday:
            periods[0].Begin_Year = int(epw.rows["year"].iloc[0])
    simulate_sizing_periods(model, on=False)
    return [int(period.Begin_Year or _year_of(period)) for period in periods]


def hours_of_run(rows: pd.DataFrame, years: list[int], utc_offset_h: float) -> pd.DatetimeIndex:
    """The hours' starts, from the stamps in the output of `set_plain_periods`."""
    period = rows["environment"].factorize()[0]
    new_years = (rows["month"].groupby(period).diff() < 0).groupby(period).cumsum()
    stamps = pd.to_datetime(rows[["month", "day", "hour"]].assign(year=new_years + [years[each] for each in period]))
    return pd.DatetimeIndex(stamps, name="timestamp").tz_localize(dt.timezone(dt.timedelta(hours=utc_offset_h)))


def _year_of(period: EpBunch) -> int:
    """As EnergyPlus does: a year without 29 February in which the period starts on its weekday."""
    weekday = str(period.Day_of_Week_for_Start_Day).title()
    for year in range(2017, 2000, -1):
        with suppress(ValueError):  # A date that there is not; EnergyPlus will say so.
            start = dt.date(year, int(period.Begin_Month), int(period.Begin_Day_of_Month))
            if year % 4 and WEEKDAYS[start.weekday()] == (weekday if weekday in WEEKDAYS else "Sunday"):
                return year
    return 2016


def simulate_sizing_periods(model: Model, *, on: bool) -> None:
    control = next(model.objects("SimulationControl"), None) or model.add("SimulationControl")
    control.Run_Simulation_for_Sizing_Periods = "Yes" if on else "No"
    control.Run_Simulation_for_Weather_File_Run_Periods = "Yes"


def _daylight_saving(timezone: str, years: range) -> tuple[str, str] | None:
    """The first and last day of summer time: dates, or for several years rules such as "2nd Sunday in Mar"."""
    noons = pd.date_range(dt.datetime(years[0], 1, 1, 12), dt.datetime(years[-1], 12, 31, 12), tz=timezone)
    change = pd.Series(noons.tz_localize(None) - noons.tz_convert(None), index=noons).diff() / HOUR
    forward, back = noons[change > 0], noons[change < 0]
    if forward.empty or back.empty:
        return None

    if len(years) == 1:
        # The engine's weekday rules are a day out in leap years. Its end date is the last of summer time.
        return f"{forward[0]:%m/%d}", f"{back[0] - DAY:%m/%d}"

    def rule(days: pd.DatetimeIndex) -> str:
        always_last = (days.day + 7 > days.days_in_month).all()
        ordinal = "Last" if always_last else ORDINALS[(days[0].day - 1) // 7]
        return f"{ordinal} {WEEKDAYS[days[0].weekday()]} in {MONTHS[days[0].month - 1].title()}"

    return rule(forward), rule(back)


def _move_design_days(model: Model, hours: pd.DatetimeIndex) -> None:
    """A design day typed "Monday" on a date that is a Monday in the study would read that day's
    calibrated schedule, and the plant would resize with it. Such a day moves to the nearest free date."""
    taken = {(day.month, day.day, WEEKDAYS[day.weekday()].upper()) for day in hours[::24]}
    for day in model.objects("SizingPeriod:DesignDay"):
        if (day.Month, day.Day_of_Month, day.Day_Type.upper()) in taken:
            free = (n for n in range(1, 29) if (day.Month, n, day.Day_Type.upper()) not in taken)
            day.Day_of_Month = min((abs(n - day.Day_of_Month), n) for n in free)[1]
