"""The study file, `study.toml`."""

import datetime as dt
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from hybrid.building.generated import Building, templates_in
from hybrid.building.parameters import check_value
from hybrid.building.solar import SolarArray
from hybrid.core.errors import InputError, suggestion
from hybrid.core.fuels import FUELS
from hybrid.inputs import references
from hybrid.inputs.calendar import Calendar, country_of, known_timezone, public_holidays
from hybrid.inputs.meters.layout import Layout, Use
from hybrid.inputs.plant_tables import PlantTable
from hybrid.inputs.settings import Settings, read_settings
from hybrid.inputs.weather.station import Station
from hybrid.study.grid import MainMeter
from hybrid.study.tariffs import Carbon, Tariff

FORMAT = 1
FILE_NAME = "study.toml"
FUEL_NAMES = tuple(fuel.name for fuel in FUELS.values())


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _known_region(region: str) -> str:
    try:
        public_holidays(region)
    except NotImplementedError:
        raise ValueError(f'there are no holidays for "{region}". Write it like "US", "DE-BY" or "none".') from None
    return region


def _known_fuel(name: str) -> str:
    if name not in FUEL_NAMES:
        raise ValueError(f'"{name}" is not a fuel. {suggestion(name, FUEL_NAMES)}')
    return name


class MeterEntry(Layout):
    file: str
    simulated: bool = False


class Dates(Settings):
    """A first and a last day, both included and both optional."""

    start: dt.date | None = None
    end: dt.date | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start and self.end and self.end < self.start:
            raise ValueError(f"end ({self.end}) is before start ({self.start}).")
        return self


class Span(Dates):
    start: dt.date
    end: dt.date


class Exclusion(Span):
    reason: str = ""
    meters: tuple[Use, ...] = ()


class Installed(Settings):
    lighting_kw: PositiveFloat | None = None
    equipment_kw: PositiveFloat | None = None


class Hvac(Settings):
    heating_setback_k: float = Field(default=5, ge=0, le=20)
    cooling_setback_k: float = Field(default=3, ge=0, le=20)
    ventilation: Literal["auto", "in_use", "full"] = "auto"
    switching: Literal["auto", "proportional", "zones"] = "auto"


class CalibrationSettings(Settings):
    simulations: int = Field(default=40, ge=2, le=1000)
    held_out_from: dt.date | None = None


class ParameterSettings(Settings):
    fixed: float | None = None
    prior: float | None = None
    spread: PositiveFloat | None = None
    low: float | None = None
    high: float | None = None

    @model_validator(mode="after")
    def _fixed_or_free(self) -> Self:
        if self.fixed is not None and len(self.model_fields_set) > 1:
            raise ValueError("a fixed value takes no prior, spread or bounds.")
        return self


class AugmentationSettings(Settings):
    levels: tuple[Annotated[float, Field(gt=0, le=1)], ...] = (0.3, 0.6, 0.9)
    quick: bool = False
    warming: Annotated[tuple[Annotated[float, Field(gt=0, le=10)], ...], Field(max_length=4)] = ()

    @field_validator("levels")
    @classmethod
    def _enough(cls, levels: tuple[float, ...]) -> tuple[float, ...]:
        if not 2 <= len(set(levels)) == len(levels) <= 6:
            raise ValueError("give 2 to 6 different levels.")
        return tuple(sorted(levels))


class TrainingSettings(Settings):
    seed: int = Field(default=0, ge=0, lt=2**32)
    particles: int = Field(default=8, ge=2, le=200)
    iterations: int = Field(default=8, ge=1, le=500)
    learner: Literal["auto", "svr", "trees", "svr+trees"] = "auto"


class PortfolioLink(Settings):
    peers: str
    traits: dict[str, float | str] = {}
    fuels: Annotated[tuple[Annotated[str, AfterValidator(_known_fuel)], ...], Field(min_length=1)] = FUEL_NAMES
    part_year: Literal["unranked", "scaled"] = "unranked"


class SimulationSettings(Settings):
    workers: PositiveInt | None = None
    time_limit_s: PositiveFloat = 3600
    scheduler: str | None = None


class SiteSettings(Settings):
    """What is known of the building. A check reads these, and its key holds them."""

    model: str | None = None
    building: Building | None = None
    energyplus: str | None = None
    weather: Annotated[list[str], BeforeValidator(_as_list), Field(min_length=1)]
    typical_weather: str | None = None
    station: Station = Station()
    timezone: Annotated[str, AfterValidator(known_timezone)]
    holidays: Annotated[str, AfterValidator(_known_region)] | None = None
    closed: tuple[dt.date, ...] = ()
    meters: list[MeterEntry] = Field(min_length=1)
    exclude: tuple[Exclusion, ...] = ()
    period: Dates = Dates()
    solar: SolarArray | None = None
    main_meter: MainMeter = "auto"
    unusual_intensity: Annotated[tuple[Use, ...], BeforeValidator(_as_list)] = ()

    @field_validator("meters", mode="before")
    @classmethod
    def _plain_file_names(cls, meters: Any) -> Any:
        return [{"file": entry} if isinstance(entry, str) else entry for entry in _as_list(meters)]

    @model_validator(mode="after")
    def _one_model(self) -> Self:
        if (self.model is None) == (self.building is None):
            raise ValueError("give either model, or a [building] table to generate one from.")
        return self


class CalibrationInputs(SiteSettings):
    """All that calibration reads. It is given this type, so it cannot read a setting that its key lacks."""

    vacations: tuple[Span, ...] = ()
    installed: Installed = Installed()
    hvac: Hvac = Hvac()
    calibration: CalibrationSettings = CalibrationSettings()
    parameters: dict[str, ParameterSettings] = {}
    curves: tuple[PlantTable, ...] = ()

    @field_validator("parameters", mode="before")
    @classmethod
    def _plain_values(cls, stated: Any) -> Any:
        if not isinstance(stated, dict):
            return stated
        return {name: each if isinstance(each, dict) else {"fixed": each} for name, each in stated.items()}

    @field_validator("parameters")
    @classmethod
    def _physical(cls, stated: dict[str, ParameterSettings]) -> dict[str, ParameterSettings]:
        for name, each in stated.items():
            for value in each.model_dump(exclude_none=True, exclude={"spread"}).values() or (None,):
                check_value(name, value)
        return stated


class StudySettings(CalibrationInputs):
    name: str | None = None
    augmentation: AugmentationSettings = AugmentationSettings()
    tariff: Tariff | None = None
    carbon: Carbon | None = None
    portfolio: PortfolioLink | None = None
    training: TrainingSettings = TrainingSettings()
    simulation: SimulationSettings = SimulationSettings()


@dataclass(frozen=True)
class Study:
    folder: Path
    settings: StudySettings

    @property
    def name(self) -> str:
        return self.settings.name or self.folder.resolve().name

    def path(self, name: str) -> Path:
        return references.locate(name, self.folder)

    @property
    def site_file_names(self) -> list[str]:
        """The model, the weather and the meters, as the study names them."""
        settings = self.settings
        meters = (meter.file for meter in settings.meters)
        return [name for name in (settings.model, *settings.weather, settings.typical_weather, *meters) if name]

    @property
    def input_names(self) -> list[str]:
        """All the files that the study names."""
        return [*self.site_file_names, *(table.file for table in self.settings.curves)]

    @property
    def own_templates(self) -> dict[str, Path]:
        """Its copies of the templates of a generated model, by name."""
        return templates_in(self.folder) if self.settings.building else {}

    @property
    def inputs(self) -> list[Path]:
        return [*map(self.path, self.input_names), *self.own_templates.values()]

    @property
    def calendar(self) -> Calendar:
        settings = self.settings
        return Calendar(settings.timezone, settings.holidays or country_of(settings.timezone), settings.closed)

    @property
    def readings_simulated(self) -> bool:
        return any(meter.simulated for meter in self.settings.meters)


def read_study(folder: Path) -> Study:
    """The study in a folder; the path of its study.toml will do too."""
    folder = folder.parent if folder.name == FILE_NAME else folder
    if not (folder / FILE_NAME).exists():
        raise InputError(f"{folder / FILE_NAME}: there is no such file. Make a study with: hybrid init DIR")
    return Study(folder, read_settings(folder / FILE_NAME, StudySettings, newest_format=FORMAT))
