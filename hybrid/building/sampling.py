"""Make a model run a few blocks of days in place of its whole period, and run them coarsely."""

from collections.abc import Sequence

import pandas as pd

from hybrid.building.model import Model
from hybrid.inputs.weather.epw import HEADER_LINES

STEPS_PER_HOUR = 1


def run_blocks(model: Model, blocks: Sequence[pd.DatetimeIndex], *, coarse: bool) -> None:
    """Each block of days is a run period with its own warm-up. The model must be on the study's period already."""
    (whole,) = model.objects("RunPeriod")
    model.remove("RunPeriod")
    for number, days in enumerate(blocks, start=1):
        period = model.add("RunPeriod")
        period.obj[1:] = [f"hybrid block {number}", *whole.obj[2:]]
        period.Day_of_Week_for_Start_Day = days[0].day_name()
        for end, day in (("Begin", days[0]), ("End", days[-1])):
            period[f"{end}_Month"], period[f"{end}_Day_of_Month"], period[f"{end}_Year"] = day.month, day.day, day.year
    if coarse:
        model.remove("Timestep")
        model.add("Timestep", Number_of_Timesteps_per_Hour=STEPS_PER_HOUR)
        limits = next(model.objects("ConvergenceLimits"), None) or model.add("ConvergenceLimits")
        limits.Minimum_System_Timestep = 60 // STEPS_PER_HOUR


def weather_of_blocks(epw_text: str, days: pd.DatetimeIndex) -> str:
    """EnergyPlus starts a run period at the first row with its month and day, whatever the year.

    So in a file of several years, each of these days gives its weather to that date in every year.
    """
    lines = epw_text.splitlines(keepends=True)
    rows = [line.split(",", 4) for line in lines[HEADER_LINES:]]
    wanted = {(day.year, day.month, day.day) for day in days}
    weather = {tuple(date[1:]): rest for *date, rest in rows if tuple(map(int, date[:3])) in wanted}
    return "".join(
        [*lines[:HEADER_LINES], *(",".join([*date, weather.get(tuple(date[1:]), rest)]) for *date, rest in rows)]
    )
