"""Finished studies, read from their documented results."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from hybrid.core.columns import fuels_in
from hybrid.core.errors import InputError, some
from hybrid.core.fuels import FUELS, THERMAL_FUELS
from hybrid.core.notes import Note
from hybrid.inputs.calendar import HOUR, OPEN_DAYS
from hybrid.inputs.tables.table import plain_name
from hybrid.inputs.text import read_text
from hybrid.portfolio.inputs.buildings import AREA
from hybrid.portfolio.inputs.settings import PortfolioSettings, StudyEntry, Traits

USUAL = "calibrated"
LEAST_TELLING_SHARE = 0.05
"""A scenario's hours must hold this share of a fuel's use to say anything of the other hours."""


@dataclass(frozen=True, kw_only=True)
class StudyResults:
    """Every table is indexed by the study's hours."""

    name: str
    usual: pd.DataFrame
    """A column for each fuel that is used, as for each scenario. Electricity is the building's own use."""
    scenarios: Mapping[str, pd.DataFrame]
    spans: Mapping[str, tuple[pd.Timestamp | str, ...]] = field(default_factory=dict)
    """The first and last hour of each scenario, where they are known."""
    conditions: pd.DataFrame
    """`dry_bulb_c`, the civil `hour` and `day_type`."""
    readings: pd.Series | None = None
    """Metered electricity, if it is hourly."""
    readings_simulated: bool = False
    traits: Traits

    def label(self, case: str) -> str:
        return f"{self.name}: {case}"

    def applies(self, scenario: str) -> pd.Series:
        """Its span, or else from the first to the last hour in which it differs from usual; all, if it never does."""
        if scenario in self.spans:
            return self.usual.index.to_series().between(*self.spans[scenario])
        differs = (_every_fuel(self.scenarios[scenario]) - _every_fuel(self.usual)).abs().max(axis=1) > 1e-5
        return (differs.cummax() & differs[::-1].cummax()) | (not differs.any())

    def cases(self) -> dict[str, pd.DataFrame]:
        """Every fuel of usual operation, and of each scenario as if it held throughout."""
        usual = _every_fuel(self.usual)
        cases = {self.label(USUAL): usual}
        for name, hourly in self.scenarios.items():
            scenario, during = _every_fuel(hourly), self.applies(name)
            cases[self.label(name)] = pd.DataFrame({each: _extended(each, scenario, usual, during) for each in FUELS})
        return cases

    def extrapolations(self) -> list[Note]:
        days = {name: round(self.applies(name).sum() / 24) for name in self.scenarios}
        whole = len(self.usual) // 24
        partial = [f"{name} ({count} days)" for name, count in days.items() if count < 0.98 * whole]
        text = f"these scenarios cover part of its {whole} days, and are extended in proportion: {some(partial)}."
        return [Note("scenarios_extended", text).about(self.name)] if partial else []

    def civil_hours(self) -> pd.DatetimeIndex:
        standard = self.conditions.index.tz_localize(None)
        return standard + (self.conditions["hour"].to_numpy() - standard.hour) % 24 * HOUR

    def working(self) -> pd.Series:
        """By civil date."""
        return self.conditions["day_type"].isin(OPEN_DAYS).groupby(self.civil_hours().normalize()).first()


def _every_fuel(hourly: pd.DataFrame) -> pd.DataFrame:
    return hourly.reindex(columns=list(FUELS), fill_value=0.0)


def _extended(column: str, scenario: pd.DataFrame, usual: pd.DataFrame, during: pd.Series) -> pd.Series:
    """One fuel of a scenario, continued outside its hours in proportion to usual operation.

    A fuel that the scenario brings in follows those that it replaces or, if there are none, the site's energy.
    """
    alike = [other for other, fuel in THERMAL_FUELS.items() if fuel.serves == FUELS[column].serves]
    candidates = (usual[column], usual[alike].sum(axis=1), usual.sum(axis=1))
    basis = next((each for each in candidates if each.any()), usual[column])
    # Gas in a summer's scenario says nothing of gas in winter.
    if basis[during].sum() <= LEAST_TELLING_SHARE * basis.sum():
        return scenario[column].where(during, usual[column])
    return scenario[column].where(during, basis * scenario.loc[during, column].sum() / basis[during].sum())


def read_studies(settings: PortfolioSettings) -> list[StudyResults]:
    studies = [_read(entry, settings.study_traits) for entry in settings.studies]
    if (names := pd.Index([study.name for study in studies])).has_duplicates:
        raise InputError(f'Two studies are called "{names[names.duplicated()][0]}". Give one a name under [[studies]].')
    return studies


def _read(entry: StudyEntry, traits: Traits) -> StudyResults:
    folder = entry.folder if (entry.folder / "usual.csv").exists() else entry.folder / "results"
    if not (folder / "usual.csv").exists():
        raise InputError(f"{entry.folder}: this is not a finished study. Run `hybrid run` on it first.")
    try:
        summary = json.loads(read_text(folder / "summary.json"))
        if summary["format"] != 1:
            raise InputError(f"{folder}: format {summary['format']!r} is not one that this release reads. Upgrade.")
        rows = pd.read_parquet(folder / "dataset.parquet", filters=[("run", "in", ["meters", "calibrated"])])
        rows = rows.set_index("timestamp")
        conditions = rows.loc[rows["run"] == "calibrated", ["dry_bulb_c", "hour", "day_type"]]
        readings = rows.loc[rows["run"] == "meters", "electricity_kwh"].reindex(conditions.index)
        listed = summary.get("scenarios", {})
        names = {plain_name(each.get("file", name)): name for name, each in listed.items()}
        scenarios = {
            names.pop(plain_name(path.stem), path.stem): _hourly(path, conditions.index)
            for path in sorted((folder / "scenarios").glob("*.csv"))
            if "-edited-" not in path.stem
        }
        spans = {name: (each["start"], each["end"]) for name, each in listed.items() if "start" in each}
        usual = _hourly(folder / "usual.csv", conditions.index)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, pa.ArrowException) as error:
        raise InputError(f"{folder}: the results are damaged ({error!r}). Run `hybrid run` on it again.") from None
    area = {AREA: summary[AREA]} if summary.get(AREA) else {}
    return StudyResults(
        name=entry.name or summary.get("name", folder.parent.name),
        usual=usual,
        scenarios=scenarios,
        spans=spans,
        conditions=conditions,
        readings=readings if readings.count() else None,
        readings_simulated=summary.get("readings_simulated", False),
        traits=area | traits | entry.traits,
    )


def _hourly(path: Path, hours: pd.DatetimeIndex) -> pd.DataFrame:
    table = pd.read_csv(path, index_col="timestamp")
    if not np.array_equal(pd.to_datetime(table.index, format="ISO8601", utc=True), hours.tz_convert("UTC")):
        raise ValueError(f"{path.name} does not hold the study's hours")
    return table[["electricity_kwh", *fuels_in(table)[1:]]].astype(float).set_axis(hours)
