"""Loads cut into days of hours, weeks of days and years of months, each scaled to its building's range that year."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from hybrid.portfolio.inputs.years import year_names
from hybrid.portfolio.profiles.loads import Load

TimeScale = Literal["day", "week", "year"]
SCALES: tuple[TimeScale, ...] = ("day", "week", "year")
LEAST_MONTHS = 6
"""A shorter part of a year is scaled with the whole series: alone, a closed week would look like a working one."""
LEAST_DAYS_IN_MONTH = 10


class Stack:
    """All the loads' days in one table, so that hundreds of buildings are cut at once."""

    def __init__(self, loads: Sequence[Load]) -> None:
        self.hourly = pd.concat({load.name: load.days for load in loads}, names=["building", "date"])
        dates = self.hourly.index.get_level_values("date")
        names = {load.name for load in loads}
        anchors = {load.name: load.scaled_like if load.scaled_like in names else load.name for load in loads}
        building = self.hourly.index.get_level_values("building")
        self.days = pd.DataFrame(
            {
                "building": building,
                "date": dates,
                "week": dates - pd.to_timedelta(dates.day_of_week, unit="D"),
                "year": np.concatenate([self._years(load.days.index) for load in loads]),
                "month": dates.month,
                "weekday": dates.day_of_week,
                "working": np.concatenate([load.working for load in loads]),
                "anchor": building.map(anchors),
                "mean": self.hourly.to_numpy().mean(axis=1),
                "temperature_c": np.concatenate([_daily_c(load) for load in loads]),
            }
        )

    @staticmethod
    def _years(dates: pd.DatetimeIndex) -> np.ndarray:
        codes, months = pd.factorize(dates.to_period("M"))
        return year_names(months).to_numpy()[codes]

    def day_range(self, known: np.ndarray) -> pd.DataFrame:
        """For each day, the `low` and `span` of its building's hours that year, from the `known` days alone."""
        values = np.where(known[:, None], self.hourly, np.nan)
        return _ranges(self.days, values.min(axis=1), values.max(axis=1), 30 * LEAST_MONTHS)

    def vectors(self, scale: TimeScale, known: np.ndarray | None = None) -> pd.DataFrame:
        """Whole days, weeks or years, indexed by building and by `date`, `week` or `year`."""
        known = np.ones(len(self.days), bool) if known is None else known
        days = self.days.assign(mean=self.days["mean"].where(known))
        if scale == "day":
            ranges = self.day_range(known)
            scaled = (self.hourly - ranges[["low"]].to_numpy()) / ranges[["span"]].to_numpy()
            return scaled[known].dropna()
        if scale == "week":
            rows, step, steps = days, "weekday", range(7)
            ranges = _ranges(rows, rows["mean"], rows["mean"], 30 * LEAST_MONTHS)
        else:
            months = days.groupby(["building", "anchor", "year", "month"], sort=False)["mean"]
            rows = months.mean().where(months.count() >= LEAST_DAYS_IN_MONTH).reset_index()
            ranges, step, steps = _ranges(rows, rows["mean"], rows["mean"], LEAST_MONTHS), "month", range(1, 13)
        rows = rows.assign(scaled=(rows["mean"] - ranges["low"]) / ranges["span"])
        return rows.pivot(index=["building", scale], columns=step, values="scaled").reindex(columns=steps).dropna()


def _daily_c(load: Load) -> np.ndarray:
    return np.full(len(load.days), np.nan) if load.temperature_c is None else load.temperature_c.to_numpy().mean(axis=1)


def _ranges(rows: pd.DataFrame, low: np.ndarray, high: np.ndarray, least: int) -> pd.DataFrame:
    own = rows["building"] == rows["anchor"]
    table = pd.DataFrame({"low": low, "high": high}, rows.index).where(own)

    def by(keys: list[str]) -> pd.DataFrame:
        groups = table.groupby([rows[key] for key in keys])
        found = {"low": groups["low"].transform("min"), "high": groups["high"].transform("max")}
        return pd.DataFrame(found | {"count": groups["low"].transform("count")})

    yearly = by(["anchor", "year"])
    ranges = yearly.where((yearly["count"] >= least) & (yearly["high"] > yearly["low"]), by(["anchor"]), axis=0)
    span = ranges["high"] - ranges["low"]
    return ranges[["low"]].assign(span=span.where(span > 1e-9 * ranges["high"].abs(), np.inf))
