"""Hourly outdoor temperature at one site or at many."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hybrid.core.errors import InputError, SettingError, some
from hybrid.inputs.tables.table import read_table
from hybrid.inputs.tables.timestamps import TableLayout, table_stamps
from hybrid.portfolio.inputs.buildings import LABELS
from hybrid.portfolio.inputs.columns import Columns
from hybrid.portfolio.inputs.quantities import TEMPERATURE, temperature_c
from hybrid.portfolio.profiles.settings import ProfileSettings

LONGEST_GAP_H = 12


@dataclass(frozen=True)
class Temperatures:
    path: Path
    sites: dict[str, pd.Series]
    """By the site's name in small letters."""
    in_utc: bool

    def of(self, building: str, site: str | None, timezone: str | None) -> pd.Series | None:
        """On the building's wall clock, or None if its site has no readings."""
        if site is None and len(self.sites) > 1:
            return None
        hourly = self.sites.get("", next(iter(self.sites.values())) if site is None else self.sites.get(site.lower()))
        if hourly is None or not self.in_utc:
            return hourly
        if timezone is None:
            cause = f"{self.path}: its times are UTC, and the time zone of {building} is not known."
            raise SettingError(cause, "timezone", "Set timezone")
        return hourly.tz_localize("UTC").tz_convert(timezone).tz_localize(None)


def read_temperatures(settings: ProfileSettings, site_heading: str | None) -> Temperatures | None:
    if settings.weather is None:
        return None
    if isinstance(settings.weather, Path):
        columns = Columns(read_table(settings.weather), settings.decimal)
        stamps = table_stamps(columns.table, TableLayout(day_first=settings.day_first), settings.timezone)
    else:
        columns = Columns.read(settings.weather)
        stamps = columns.stamps(columns.need("timestamp", None, "timestamp|index|time"))
    name = columns.need("temperature", settings.temperature, r"(?:air|outdoor)_temp\w*|dry_bulb\w*", TEMPERATURE)
    values = temperature_c(columns, name, settings.temperature_unit)
    times = (stamps.wall if stamps.offset is None else stamps.wall - stamps.offset).dt.floor("h")
    site = site_heading if site_heading in columns.table.cells else columns.find(None, LABELS["site"])
    sites = columns.labels(site).str.lower() if site else pd.Series("", values.index)
    if site_heading is None and sites.nunique() > 1:
        raise InputError(f"{columns.path}: it holds the sites {some(sites)}. Give buildings a column of their site.")
    hourly = {
        name: each.groupby(times).mean().asfreq("h").interpolate(limit=LONGEST_GAP_H, limit_area="inside")
        for name, each in values.groupby(sites)
    }
    says_utc = settings.weather_clock == "utc" or (stamps.in_utc and settings.weather_clock is None)
    return Temperatures(columns.path, hourly, says_utc or stamps.offset is not None)
