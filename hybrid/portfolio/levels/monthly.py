"""A portfolio's monthly readings or bills, as each building's mean daily use in each calendar month."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError, SettingError, some
from hybrid.core.fuels import ELECTRICITY, FUELS
from hybrid.core.notes import Note
from hybrid.inputs.calendar import DAY
from hybrid.inputs.tables.timestamps import END, START
from hybrid.portfolio.inputs import quantities
from hybrid.portfolio.inputs.buildings import AREA, ID, Buildings, read_buildings
from hybrid.portfolio.inputs.columns import Columns, spelt_as
from hybrid.portfolio.inputs.headings import AREA_M2, area_unit_in, days_in
from hybrid.portfolio.inputs.studies import StudyResults
from hybrid.portfolio.inputs.traits import with_traits
from hybrid.portfolio.inputs.years import year_names
from hybrid.portfolio.levels.fuel_columns import find_fuels, read_kwh
from hybrid.portfolio.levels.settings import LevelSettings

TEMPERATURE = "temperature_c"
MONTH = ("month|period|billing_month|year_month", END, "date|timestamp")
LEAST_COVER = 0.8
SHORTEST_MONTH_DAYS, LONGEST_BILL_DAYS = 28, 125


def read_monthly(settings: LevelSettings, traits: Sequence[str] | None) -> tuple[pd.DataFrame, Buildings]:
    """Rows of `building`, `period`, `year`, each fuel in kWh a day, and the weather; and the buildings."""
    if settings.usage is None:
        raise InputError("Give a table of monthly use.")
    columns = Columns.read(settings.usage, settings.sheet, settings.decimal)
    heading = columns.need("id", settings.id, *ID)
    ids = columns.labels(heading)
    if ids.isna().any():
        raise columns.table.error(columns.table.cells[heading], ids.isna(), "is no id. Give every row one.")
    if settings.buildings is None:
        described = columns.rows(~ids.duplicated())
    else:
        described = Columns.read(settings.buildings, settings.buildings_sheet, settings.decimal)
    buildings, described = read_buildings(described, settings, {"envelope": settings.envelope})
    buildings = with_traits(buildings, described, traits or [], screened=settings.saved is None)
    ids = spelt_as(ids, buildings.facts.index)
    if not (listed := ids.isin(buildings.facts.index)).any():
        raise InputError(f"{columns.path}: none of its ids, such as {some(ids)}, is in {buildings.path}.")
    if not listed.all() and not settings.where:
        buildings = buildings.noting(
            Note("unlisted", f"These are not in the table of buildings: {some(ids[~listed])}.")
        )
    columns, ids = columns.rows(listed), ids[listed]

    bills = _periods(columns, settings).assign(building=ids)
    rates, per_day = {}, False
    fuels = find_fuels(columns, settings)
    if unread := (~np.any([amounts.rows for amounts in fuels.values()], axis=0)).sum():
        text = f"{unread:,} rows are of no fuel that is read, and were not used. Name a fuel's label under its setting,"
        buildings = buildings.noting(Note("other_fuels", f'{text} as in gas = "Fuel".'))
    for fuel, amounts in fuels.items():
        own, name, kwh = bills[amounts.rows], amounts.heading, read_kwh(columns, fuel, amounts, settings)
        if settings.per_area or (settings.per_area is None and area_unit_in(name)):
            buildings, kwh = _times_area(columns, buildings, kwh, own["building"], name, settings)
        # "Monthly use" is the use of the row's own month or bill, however many days that has.
        days = days_in(name, settings.per_day)
        kwh /= days if days and days < SHORTEST_MONTH_DAYS else (own["end"] - own["start"]) / DAY
        per_day |= days == 1
        # No electricity is a missing bill, where none of another fuel is a reading.
        rates[fuel.name] = _by_month(columns, own.assign(value=kwh.where(kwh > 0 if fuel is ELECTRICITY else kwh >= 0)))
    if AREA not in buildings.headings:
        raise described.unnamed("area")
    monthly = pd.DataFrame(rates).reset_index()
    if monthly.empty:
        raise InputError(f"{columns.path}: the readings cover no whole month.")
    yearly = {name: 365 * daily.groupby("building").mean() / buildings.facts[AREA] for name, daily in rates.items()}
    for name, kwh_m2 in yearly.items():
        way_out = "If the amounts are divided already, set per_area and per_day to true."
        quantities.check_plausible(columns.path, name, kwh_m2, way_out)
    if settings.per_day is None:
        quantities.check_period(columns.path, yearly.values(), per_day=per_day)
    monthly = _with_weather(monthly, columns, bills, settings)
    return monthly.assign(year=year_names(pd.PeriodIndex(monthly["period"]))), buildings


def _times_area(
    columns: Columns, buildings: Buildings, kwh: pd.Series, ids: pd.Series, name: str, settings: LevelSettings
) -> tuple[Buildings, pd.Series]:
    """Totals from intensities. Without a floor area, any will do: it is divided out again."""
    area_name = buildings.headings.get(AREA, "")
    if (unit := area_unit_in(name) or settings.area_unit or area_unit_in(area_name)) is None:
        raise quantities.no_unit(columns, name, "area_unit", '"m2" or "ft2"')
    if not area_name:
        facts = buildings.facts.assign(**{AREA: 1.0})
        headings = buildings.headings | {AREA: AREA}
        buildings = replace(buildings, facts=facts, areas=facts[[AREA]], headings=headings)
    return buildings, kwh / AREA_M2[unit] * ids.map(buildings.facts[AREA])


def _periods(columns: Columns, settings: LevelSettings) -> pd.DataFrame:
    """Each row's `start`, and the moment of its `end`."""
    start = columns.find(settings.start, START)
    name = columns.find(settings.month, *((END, *MONTH) if start else MONTH)) or start
    if name is None:
        raise columns.unnamed("month")
    if (year := columns.find(None, "year")) and not columns.table.cells[name].str.contains(
        r"\d{4}|\d\W+\d|[a-z]\W*\d"
    ).any():
        text = columns.table.cells[name].str.zfill(2) + "/" + columns.table.cells[year]
        columns = replace(columns, table=replace(columns.table, cells=columns.table.cells.assign(**{name: text})))
    dates = columns.stamps(name, settings.day_first).wall.dt.normalize()
    if start and start != name:
        first = columns.stamps(start, settings.day_first).wall.dt.normalize()
        # Where bills end on the day that the next begins, that day is the next one's.
        shared = dates.isin(first).mean() > 0.5 and dates.isin(first).mean() >= (dates + DAY).isin(first).mean()
        periods = pd.DataFrame({"start": first, "end": dates + DAY * int(not shared)})
        if (wrong := ~((periods["end"] - first) / DAY).between(1, LONGEST_BILL_DAYS)).any():
            raise columns.table.error(columns.table.cells[name], wrong, "is not within four months after its start.")
        return periods
    if (inside := ~(dates.dt.is_month_start | dates.dt.is_month_end)).any():
        cell = columns.table.cell(columns.table.cells[name], inside)
        cause = f"{cell} is neither the first nor the last day of a month."
        raise SettingError(cause, "start", "For bills, set start to the column of first days")
    months = dates.dt.to_period("M")
    return pd.DataFrame({"start": months.dt.start_time, "end": (months + 1).dt.start_time})


def _by_month(columns: Columns, bills: pd.DataFrame) -> pd.Series:
    """The mean of a daily `value` in each month that the bills nearly cover."""
    bills = bills.dropna(subset="value").drop_duplicates().sort_values(["building", "start"], kind="stable")
    if (twice := bills["start"] < bills.groupby("building")["end"].shift()).any():
        line = twice.idxmax()
        raise InputError(
            f"{columns.path}, line {line}: {bills.loc[line, 'building']} has two different readings for "
            f"{bills.loc[line, 'start']:%B %Y}. Keep one, or add them up if they are of two meters."
        )
    first, last = (times.to_numpy().astype("datetime64[M]") for times in (bills["start"], bills["end"] - DAY))
    parts = bills.loc[bills.index.repeat((last - first).astype(int) + 1)]
    period = parts["start"].dt.to_period("M") + parts.groupby(level=0).cumcount().to_numpy()
    ends, starts = (period + 1).dt.start_time.to_numpy(), period.dt.start_time.to_numpy()
    days = (np.minimum(parts["end"], ends) - np.maximum(parts["start"], starts)) / DAY
    table = parts.assign(period=period.array, days=days.array, total=(parts["value"] * days).array)
    sums = table.groupby(["building", "period"])[["total", "days"]].sum()
    return (sums["total"] / sums["days"])[sums["days"] >= LEAST_COVER * sums.index.get_level_values(1).days_in_month]


def _with_weather(monthly: pd.DataFrame, usage: Columns, bills: pd.DataFrame, settings: LevelSettings) -> pd.DataFrame:
    columns = usage if settings.weather is None else Columns.read(settings.weather, None, settings.decimal)
    weather = {name: columns.numbers(columns.heading(name)) for name in settings.weather_inputs}
    if name := columns.find(settings.temperature, quantities.TEMPERATURE):
        weather[TEMPERATURE] = quantities.temperature_c(columns, name, settings.temperature_unit)
    if not weather:
        if settings.weather is not None:
            raise columns.unnamed("temperature")
        return monthly
    if settings.weather is None:
        # A bill's weather is that of the month in which its middle lies.
        keys = [bills["building"], (bills["start"] + (bills["end"] - bills["start"]) / 2).dt.to_period("M")]
        return monthly.join(pd.DataFrame(weather).groupby(keys).mean(), on=["building", "period"])
    dates = columns.stamps(columns.need("month", None, *MONTH), settings.day_first).wall
    return monthly.join(pd.DataFrame(weather).groupby(dates.dt.to_period("M")).mean(), on="period")


def study_months(study: StudyResults, fuels: Sequence[str]) -> pd.DataFrame:
    """A study and its scenarios in the form of `read_monthly`."""
    tables = {}
    for name, hourly in study.cases().items():
        daily = (24 * hourly).rename(columns=lambda column: FUELS[column].name).filter(fuels)
        months = daily.assign(**{TEMPERATURE: study.conditions["dry_bulb_c"]}).groupby(
            hourly.index.tz_localize(None).to_period("M")
        )
        tables[name] = months.mean()[months.size() >= 24 * LEAST_COVER * months.size().index.days_in_month]
    monthly = pd.concat(tables, names=["building", "period"]).reset_index()
    return monthly.assign(year=year_names(pd.PeriodIndex(monthly["period"])) if len(monthly) else "")
