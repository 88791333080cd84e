"""Put a model on the study's calendar."""

import datetime as dt

import pandas as pd

from hybrid.building.model import Model
from hybrid.inputs.calendar import DAY, HOUR, WEEKDAYS
from hybrid.inputs.spellings import MONTHS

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
