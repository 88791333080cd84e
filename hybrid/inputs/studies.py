"""Finished studies, read from their documented results, as further buildings of a portfolio."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from hybrid.errors import InputError
from hybrid.events import Note
from hybrid.inputs.buildings import AREA, EUI, SIMULATED, Buildings
from hybrid.inputs.calendar import HOUR, OPEN_DAYS
from hybrid.inputs.columns import ANSWERS, some, spelt_as
from hybrid.inputs.portfolio_settings import PortfolioSettings, StudyEntry, Traits
from hybrid.inputs.table import plain_name
from hybrid.inputs.text import read_text

FUELS = ["electricity_kwh", "gas_kwh"]
USUAL = "calibrated"
HOURS_PER_YEAR = 8760


@dataclass(frozen=True, kw_only=True)
class StudyResults:
    """Every table is indexed by the study's hours."""

    name: str
    usual: pd.DataFrame
    """`electricity_kwh` and `gas_kwh`, as for each scenario."""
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
        differs = (self.scenarios[scenario][FUELS] - self.usual[FUELS]).abs().max(axis=1) > 1e-5
        return (differs.cummax() & differs[::-1].cummax()) | (not differs.any())

    def cases(self) -> dict[str, pd.DataFrame]:
        """Usual operation, and each scenario as if it held throughout: outside its dates, in the same proportion."""
        cases = {self.label(USUAL): self.usual[FUELS]}
        for name, hourly in self.scenarios.items():
            during, usual = self.applies(name), self.usual[FUELS]
            # Gas in a summer's scenario says nothing of gas in winter.
            telling = usual[during].sum() > 0.05 * usual.sum()
            ratio = (hourly.loc[during, FUELS].sum() / usual[during].sum()).where(telling, 1)
            cases[self.label(name)] = hourly[FUELS].where(during, usual * ratio, axis=0)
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
    return table[FUELS].astype(float).set_axis(hours)


def floor_area_m2(study: StudyResults) -> float:
    area = study.traits.get(AREA)
    if isinstance(area, str) or area is None or area <= 0:
        raise InputError(f"{study.name}: its floor area is not known. Give it the trait {AREA}, as a number.")
    return area


def with_studies(
    buildings: Buildings, studies: Sequence[StudyResults], *, counts: bool = False, fuels: Sequence[str] = ()
) -> Buildings:
    """Add a simulated row for each study and each of its scenarios. With `fuels`, they get a year's intensity."""
    for study in studies:
        cases, area = study.cases(), floor_area_m2(study)
        index = pd.Index(list(cases), name="building")
        if len(taken := index.intersection(buildings.facts.index)):
            raise InputError(f'{buildings.path}: "{taken[0]}" is both a row and a study. Rename one.')
        facts, traits, notes = _described(study, buildings)
        rows = pd.DataFrame(facts | {"source": SIMULATED, "counts": counts, AREA: area}, index)
        notes += study.extrapolations()
        if fuels:
            names = [f"{fuel}_kwh" for fuel in fuels]
            rows[EUI] = [hourly[names].mean().sum() * HOURS_PER_YEAR / area for hourly in cases.values()]
            if (days := len(study.usual) // 24) < 360:
                text = f"its year is extrapolated from {days} days and misses the other seasons, so its rank is rough."
                notes.append(Note("year_extrapolated", text).about(study.name))
        buildings = replace(
            buildings,
            facts=_stacked(buildings.facts, rows),
            traits=_stacked(buildings.traits, pd.DataFrame(traits, index)),
        ).noting(*notes)
    return buildings


def _stacked(table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([table, rows.reindex(columns=table.columns).astype(table.dtypes)])


def _described(study: StudyResults, buildings: Buildings) -> tuple[Traits, Traits, list[Note]]:
    """A study's traits as the portfolio's facts and traits."""
    roles = {role: name for role, name in buildings.headings.items() if role in buildings.facts and role != AREA}
    roles.pop("source", None)
    known = [AREA, "use_type", *roles.values(), *buildings.traits]
    given = {plain_name(name): value for name, value in study.traits.items()}
    unused = [name for name in study.traits if plain_name(name) not in set(map(plain_name, known))]
    text = f"these traits are not among the portfolio's, and are not used: {some(unused)}."
    notes = [Note("study_traits_unused", text).about(study.name)] if unused else []

    def fitted(table: pd.DataFrame, names: Mapping[str, str]) -> Traits:
        found = {column: given.get(plain_name(name), given.get(column)) for column, name in names.items()}
        return {column: _like(study, table[column], value) for column, value in found.items() if value is not None}

    facts = fitted(buildings.facts, {"use_type": "use_type"} | roles)
    return facts, fitted(buildings.traits, {name: name for name in buildings.traits}), notes


def _like(study: StudyResults, column: pd.Series, value: float | str) -> float | str:
    if column.dtype != np.float64:
        text = value if isinstance(value, str) else f"{value:g}"
        return str(spelt_as(pd.Series([text]), pd.Index(column.dropna().unique(), dtype=str)).iloc[0])
    if isinstance(value, str) and value.lower() not in ANSWERS:
        raise InputError(f'{study.name}: the trait {column.name} must be a number, not "{value}".')
    return ANSWERS[value.lower()] if isinstance(value, str) else value
