"""Chosen weekdays and hours, as scenarios and tariffs state them."""

from typing import Annotated, Any

import pandas as pd
from pydantic import AfterValidator, BeforeValidator, Field

from hybrid.core.errors import suggestion
from hybrid.inputs.calendar import WEEKDAYS
from hybrid.inputs.settings import Settings


def _weekday(text: str) -> str:
    for name in WEEKDAYS:
        if text.lower().removesuffix("s") in (name.lower(), name[:3].lower()):
            return name
    raise ValueError(f'"{text}" is not a weekday. {suggestion(text, WEEKDAYS)}')


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _not_empty(hours: tuple[int, int]) -> tuple[int, int]:
    if hours[0] == hours[1]:
        raise ValueError("give the hours from and to, such as [18, 22].")
    return hours


Weekdays = Annotated[tuple[Annotated[str, AfterValidator(_weekday)], ...], BeforeValidator(_listed)]
Hour = Annotated[int, Field(ge=0, le=24)]


def on_weekdays(days: pd.DataFrame, names: tuple[str, ...]) -> pd.Series:
    return days["date"].dt.day_of_week.isin([WEEKDAYS.index(name) for name in names])


class When(Settings):
    weekdays: Weekdays = WEEKDAYS
    hours: Annotated[tuple[Hour, Hour], AfterValidator(_not_empty)] = (0, 24)
    """From and to, on the civil clock. [22, 6] runs over midnight."""

    def chosen(self, days: pd.DataFrame) -> pd.Series:
        first, last = self.hours
        after, before = days["hour"] >= first, days["hour"] < last
        return on_weekdays(days, self.weekdays) & (after & before if first < last else after | before)
