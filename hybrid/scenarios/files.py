"""Scenario files and drivers files, as changes to usual operation."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

import pandas as pd
from pydantic import Field, field_validator, model_validator

from hybrid.building.fields import check_finite
from hybrid.building.parameters import check_value
from hybrid.building.targets import TARGETS
from hybrid.core.errors import InputError, suggestion
from hybrid.core.notes import Note
from hybrid.inputs.calendar import WEEKDAYS
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.meters.reading import read_meter_file
from hybrid.inputs.references import Location, locate
from hybrid.inputs.settings import Settings, read_settings
from hybrid.inputs.when import Weekdays, When
from hybrid.study.drivers import DRIVERS
from hybrid.study.settings import Dates

FORMAT = 1

Factor = Annotated[float, Field(ge=0, le=100)]
Level = Annotated[float, Field(ge=0, le=1)]
Shift = Annotated[float, Field(ge=-10, le=15)]
SETPOINTS = ("heating_setpoint", "cooling_setpoint")


class DriverFactors(Settings):
    lighting: Factor | None = None
    equipment: Factor | None = None
    hvac: Factor | None = None
    occupancy: Factor | None = None


class DriverLevels(Settings):
    lighting: Level | None = None
    equipment: Level | None = None
    hvac: Level | None = None
    occupancy: Level | None = None


class Scenario(Dates, When):
    name: str = ""
    scale: DriverFactors = DriverFactors()
    level: DriverLevels = DriverLevels()
    closed: Weekdays = ()
    open_earlier_h: int = Field(default=0, ge=-6, le=8)
    close_later_h: int = Field(default=0, ge=-6, le=8)
    drivers: str | None = None
    weather: str | None = None
    warming: Annotated[tuple[Shift, ...], Field(min_length=12, max_length=12)] = (0,) * 12
    retrofit: dict[str, float | str] = {}

    @field_validator("drivers", "weather", mode="before")
    @classmethod
    def _any_path(cls, path: Any) -> Any:
        return str(path) if isinstance(path, PathLike) else path

    @field_validator("warming", mode="before")
    @classmethod
    def _every_month(cls, shift: Any) -> Any:
        return [shift] * 12 if isinstance(shift, int | float) else shift

    @field_validator("retrofit")
    @classmethod
    def _known_changes(cls, changes: dict[str, float | str]) -> dict[str, float | str]:
        for name, value in changes.items():
            check_finite(name, value)
            if "." not in name:
                if name not in (*TARGETS, *SETPOINTS):
                    known = suggestion(name, [*TARGETS, *SETPOINTS])
                    raise ValueError(f'"{name}" is neither a parameter nor "Type.Name.Field" in quotes. {known}')
                if isinstance(value, str):
                    raise ValueError(f"{name} must be a number.")
                check_value(name, value)
        return changes

    @model_validator(mode="after")
    def _one_way_each(self) -> Self:
        if both := self.scale.model_fields_set & self.level.model_fields_set:
            raise ValueError(f"{min(both)} is under both [scale] and [level]. Keep one.")
        if self._is_timed and not (self.scale.model_fields_set or self.level.model_fields_set):
            raise ValueError(
                'weekdays and hours limit [scale] and [level], and there is neither. To close, use closed = ["Friday"].'
            )
        return self

    @property
    def _is_timed(self) -> bool:
        return set(self.weekdays) != set(WEEKDAYS) or self.hours != (0, 24)

    @property
    def files(self) -> list[Path]:
        return [locate(name, Path()) for name in (self.drivers, self.weather) if name]

    def untrained(self, warming_k: Sequence[float]) -> list[str]:
        """What it asks that the predictor has not seen, given the range of warming that it has."""
        found = {
            "other hours": self._is_timed or self.closed or self.open_earlier_h or self.close_later_h,
            "occupancy on its own": self.scale.occupancy is not None or self.level.occupancy is not None,
            "other weather": self.weather or not warming_k[0] <= min(self.warming) <= max(self.warming) <= warming_k[1],
            "a retrofit": self.retrofit,
        }
        return [name for name, asked in found.items() if asked]

    def applies(self, dates: pd.Series) -> pd.Series:
        """Which hours it covers, given their civil dates."""
        inside = dates.between(pd.Timestamp(self.start or dates.min()), pd.Timestamp(self.end or dates.max()))
        # In summer time the period's last hour falls on the day after it.
        first, last = dates.index[0].date(), dates.index[-1].date()
        if (self.start or first) > last or (self.end or last) < first:
            raise InputError(
                f'The scenario "{self.name}" lies outside the study\'s period, {first} to {last}. '
                "Change or remove its start and end."
            )
        return inside


def read_scenario(path: Path) -> Scenario:
    scenario = read_settings(path, Scenario, newest_format=FORMAT)
    named = {"drivers": scenario.drivers, "weather": scenario.weather}
    # A file beside the scenario, or else one in the study's folder.
    files = {
        key: min(
            (locate(name, folder) for folder in (path.parent, path.parent / "..")), key=lambda each: not each.exists()
        )
        for key, name in named.items()
        if name
    }
    return scenario.model_copy(
        update={"name": scenario.name if scenario.name.strip() else path.stem}
        | {key: str(each) for key, each in files.items()}
    )


def read_scenarios(folder: Path) -> dict[str, Scenario]:
    """The scenarios in a folder, by their files' stems."""
    scenarios: dict[str, Scenario] = {}
    for path in sorted(folder.glob("[!.]*.[tT][oO][mM][lL]")):
        scenario = read_scenario(path)
        if any(scenario.name == other.name for other in scenarios.values()):
            raise InputError(f'{path}: another scenario is also named "{scenario.name}". Rename one.')
        scenarios[path.stem] = scenario
    return scenarios


def read_drivers(
    source: Location | pd.DataFrame, timezone: str, hours: pd.DatetimeIndex
) -> tuple[pd.DataFrame, list[Note]]:
    """The drivers' columns in the study's `hours`."""
    if isinstance(source, pd.DataFrame):
        name, drivers, notes = "drivers", source, []
    else:
        # Drivers are a plan, not a measurement, so nothing in them is a spike, a register or a stuck meter.
        readings = read_meter_file(Path(source), timezone, Layout(spikes="keep", cumulative=False)).readings()
        name, drivers = str(source), readings.hourly
        notes = [note for note in readings.notes if note.name not in ("flat_runs", "columns_ignored")]
    if missing := [column for column in DRIVERS.values() if column not in drivers]:
        raise InputError(f"{name}: drivers need the columns {', '.join(DRIVERS.values())}; {missing[0]} is missing.")
    if getattr(drivers.index, "tz", None) is None or not drivers.index.is_unique:
        raise InputError(f"{name}: the index must hold each hour's start once, with a time zone.")
    drivers = drivers[list(DRIVERS.values())].tz_convert(hours.tz).sort_index().astype(float)
    if (drivers < 0).any(axis=None) or (drivers["hvac_in_use"] > 1).any():
        raise InputError(f"{name}: drivers cannot be negative, and hvac_in_use is a share from 0 to 1.")
    if len(outside := drivers.index.difference(hours)):
        text = (
            f"{name}: {len(outside)} timestamps, from {outside[0]:%Y-%m-%d %H:%M}, are not hours of the study's "
            f"period ({hours[0]:%Y-%m-%d} to {hours[-1]:%Y-%m-%d}), so there is no weather for them."
        )
        # The same days on another clock reach a few hours past the period.
        if len(outside) >= min(24, len(drivers)) or outside.to_series().between(hours[0], hours[-1]).any():
            raise InputError(text)
        notes.append(Note("outside_period", f"{text} They were left out."))
    return drivers.drop(outside), notes
