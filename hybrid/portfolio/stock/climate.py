"""A climate table as degree days by place and pathway: for the stock's own years, and for each decade to come."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import norm

from hybrid.core.errors import InputError, SettingError, some
from hybrid.inputs.tables.spellings import MONTHS
from hybrid.inputs.tables.table import plain_name
from hybrid.portfolio.inputs.columns import Columns
from hybrid.portfolio.inputs.quantities import Scale, scale_in, temperature_c
from hybrid.portfolio.stock.settings import StockSettings

FIELD = re.compile(r"(?:(\w+?)_)??(hdd|cdd|tmin|tmax|tmean|tavg|temperature)\d*(?:_[cf](?:_days)?)?")
PAST = r"(?i)hist\w*|obs\w*|base\w*|past|present"
DAYS = np.array([31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
DECADES = range(2030, 2081, 10)
HALF_WINDOW = 10
"""A climate model's single years are noise, so a decade is the mean of the 21 years around it."""


@dataclass(frozen=True)
class Climate:
    """`hdd` and `cdd` in the unit of the buildings' own."""

    baseline: pd.DataFrame
    """By pathway and place."""
    future: pd.DataFrame
    """By pathway, decade and place."""
    regions: dict[str, list[str]]


def degree_days_c(monthly_c: pd.DataFrame, base_c: float) -> pd.DataFrame:
    """A year's degree days from a row of twelve monthly means.

    Days are taken to scatter normally about their month's mean: by 4.8 K at freezing, and less in warm months.
    """
    means = monthly_c.to_numpy()
    spread = (4.8 - 0.11 * means).clip(1.5, 6)
    below = base_c - means
    heating = DAYS * (below * norm.cdf(below / spread) + spread * norm.pdf(below / spread))
    return pd.DataFrame({"hdd": heating.sum(axis=1), "cdd": (heating - DAYS * below).sum(axis=1)}, monthly_c.index)


def read_climate(settings: StockSettings, scale: Scale | None) -> Climate:
    """`scale` is that of the buildings' degree days, if it is known."""
    assert settings.climate is not None
    columns = Columns.read(settings.climate, settings.climate_sheet, settings.decimal)
    given = {columns.heading(heading): plain_name(name) for heading, name in settings.climate_columns.items()}
    names = {name: heading for heading, name in given.items()}
    place = _key_column(columns, "place", names.get("place"), "place|state|city|location|site")
    year = _key_column(columns, "year", names.get("year"), "year|decade")
    keys = pd.DataFrame({"place": columns.labels(place), "year": columns.numbers(year)})
    if month := columns.find(names.get("month"), "month"):
        keys["month"] = _months(columns, month)
    for key, heading in zip(keys, (place, year, month), strict=False):
        if keys[key].isna().any():
            raise columns.table.error(columns.table.cells[heading], keys[key].isna(), f"is no {key}. Fill it in.")
    pathway = columns.find(names.get("pathway"), "pathway|scenario|rcp|ssp")
    labels = columns.labels(pathway).fillna("historical") if pathway else "projection"
    fields: dict[str, dict[str, tuple[str, str]]] = {}
    for heading in columns.table.cells:
        if found := FIELD.fullmatch(name := given.get(heading, plain_name(heading))):
            fields.setdefault(found[1] or "", {})[found[2]] = heading, name
    if not fields:
        raise InputError(
            f"{columns.path}: no column is hdd, cdd, tmean_c, tmin_c or tmax_c, with or without a pathway before it. "
            "Say which is which under climate_columns."
        )
    yearly = pd.concat(
        _yearly(columns, keys.assign(pathway=prefix or labels), own, scale, settings.base_c)
        for prefix, own in fields.items()
    ).reset_index()
    regions: dict[str, list[str]] = {}
    if region := columns.find(names.get("region"), "region"):
        regions = keys["place"].groupby(columns.labels(region)).unique().map(list).to_dict()
    return Climate(*_periods(columns, yearly, settings), regions | settings.regions)


def _no_unit() -> SettingError:
    cause = "The unit of the buildings' degree days is not known."
    return SettingError(cause, "degree_days", 'Set degree_days to "C" or "F"')


def _key_column(columns: Columns, key: str, given: str | None, pattern: str) -> str:
    if (found := columns.find(given, pattern)) is None:
        raise columns.unnamed("climate_columns", f'set climate_columns to name the {key}, as in {{Heading = "{key}"}}')
    return found


def _months(columns: Columns, name: str) -> pd.Series:
    if columns.is_numeric(name):
        return columns.numbers(name).where(lambda month: month.isin(range(1, 13)))
    return columns.labels(name).str.lower().str[:3].map({month: n for n, month in enumerate(MONTHS, start=1)})


def _yearly(
    columns: Columns, keys: pd.DataFrame, fields: dict[str, tuple[str, str]], scale: Scale | None, base_c: float
) -> pd.DataFrame:
    """Degree days by pathway, place and year, where a year is whole."""
    if (twice := keys.duplicated()).any():
        raise InputError(f"{columns.path}, line {twice.idxmax()}: this place, date and pathway are there twice.")
    by, per_kelvin = ["pathway", "place", "year"], {"C": 1, "F": 1.8}
    if {"hdd", "cdd"} <= fields.keys():
        table = keys.assign(**{field: columns.numbers(fields[field][0]) for field in ("hdd", "cdd")})
        table = table.groupby(by)[["hdd", "cdd"]].sum(min_count=12 if "month" in keys else 1).dropna()
        own = scale_in(fields["hdd"][1])
        if own and scale is None:
            raise _no_unit()
        return table * per_kelvin[scale] / per_kelvin[own] if own and scale else table
    means = sorted(fields.keys() & {"tmean", "tavg", "temperature"})[:1] or ["tmin", "tmax"]
    if not set(means) <= fields.keys() or "month" not in keys:
        raise InputError(f"{columns.path}: it needs both hdd and cdd, or a month and its mean or both extremes.")
    if scale is None:
        raise _no_unit()
    example = 'a name that ends in _c or _f, as in {Temp = "tmean_c"}'
    parts = [
        temperature_c(columns, fields[field][0], scale_in(fields[field][1]), "climate_columns", example)
        for field in means
    ]
    monthly = keys.assign(c=sum(parts) / len(parts)).pivot(index=by, columns="month", values="c")
    return degree_days_c(monthly.reindex(columns=range(1, 13)).dropna(), base_c) * per_kelvin[scale]


def _periods(columns: Columns, yearly: pd.DataFrame, settings: StockSettings) -> tuple[pd.DataFrame, pd.DataFrame]:
    years = np.sort(yearly["year"].unique()).astype(int)
    if len(years) < 2:
        raise InputError(f"{columns.path}: it needs whole years of both the present and the future.")
    annual = np.median(np.diff(years)) == 1
    if annual and settings.year is None:
        raise SettingError(
            f"{columns.path}:", "year", "set year to that of the buildings' energy use, which changes start from"
        )
    now = settings.year or years[0]

    def around(year: int) -> pd.DataFrame:
        nearest = years[np.abs(years - year).argmin()]
        if abs(nearest - year) > (HALF_WINDOW if year == now else 0):
            raise InputError(f"{columns.path}: it has no figures for {year}. Its years are {years[0]} to {years[-1]}.")
        return yearly[(yearly["year"] - year).abs() <= HALF_WINDOW if annual else yearly["year"] == nearest]

    present = around(now)
    later = [
        year for year in years if year > (now if annual else present["year"].max()) and (not annual or year in DECADES)
    ]
    if not (decades := settings.decades or later):
        cause = f"{columns.path}: it has none of the years 2030 to 2080."
        raise SettingError(cause, "decades", "Set decades to those to project")
    fields, by = ["hdd", "cdd"], ["pathway", "place"]
    future = pd.concat({int(year): around(year).groupby(by)[fields].mean() for year in decades}, names=["decade"])
    future = future.reorder_levels(["pathway", "decade", "place"]).sort_index()
    future = future[~future.index.get_level_values("pathway").str.fullmatch(PAST)]
    past = present["pathway"].str.fullmatch(PAST)
    baseline = {}
    for pathway in future.index.unique("pathway"):
        own = present[past | (present["pathway"] == pathway)]
        baseline[pathway] = (own if len(own) else present).groupby("place")[fields].mean()
        table = future.loc[pathway].unstack("decade")
        places = future.index.unique("place")
        if len(lacking := places.difference(table.dropna().index.intersection(baseline[pathway].index))):
            raise InputError(f"{columns.path}: {pathway} lacks the present or a decade for {some(lacking)}.")
    if not baseline:
        raise InputError(f"{columns.path}: it holds no pathway for the future.")
    # Rounding makes a climate that does not change the same to the last bit, however many years were averaged.
    return pd.concat(baseline, names=["pathway"]).round(4), future.round(4)
