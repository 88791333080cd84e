"""The settings that `profiles`, `levels`, `peers` and `stock` share."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from hybrid.core.errors import suggestion
from hybrid.core.fuels import FUELS
from hybrid.inputs.meters.layout import Unit
from hybrid.inputs.settings import Settings
from hybrid.portfolio.inputs.columns import Source

FUEL_NAMES = [fuel.name for fuel in FUELS.values()]


def as_list(value: Any) -> Any:
    return value if value is None or isinstance(value, list | tuple) else [value]


def _area_unit(text: Any) -> Any:
    return text.lower().replace("²", "2") if isinstance(text, str) else text


def _known_fuel(name: str) -> str:
    if name not in FUEL_NAMES:
        raise ValueError(f'"{name}" is not a fuel. {suggestion(name, FUEL_NAMES)}')
    return name


Names = Annotated[list[str], BeforeValidator(as_list)]
AreaUnit = Annotated[Literal["m2", "ft2"], BeforeValidator(_area_unit)]
Fuels = Annotated[list[Annotated[str, AfterValidator(_known_fuel)]], BeforeValidator(as_list), Field(min_length=1)]
PartYear = Literal["unranked", "scaled"]
Traits = dict[str, float | str]


class StudyEntry(Settings):
    folder: Path
    name: str | None = None
    traits: Traits = {}
    """By the table's headings, and `floor_area_m2`."""

    @model_validator(mode="before")
    @classmethod
    def _folder_alone(cls, data: Any) -> Any:
        return {"folder": data} if isinstance(data, str | Path) else data


class PortfolioSettings(Settings):
    model_config = ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)

    name: str | None = None
    simulated: bool = False
    """The portfolio's own data are simulated, and every result says so."""
    studies: Annotated[list[StudyEntry], BeforeValidator(as_list)] = []
    study_traits: Traits = {}
    include_simulated: bool = False
    seed: int = Field(default=0, ge=0, lt=2**31)

    buildings: Source | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    id: str | None = None
    area: Names = []
    area_unit: AreaUnit | None = None
    use_type: str | None = None
    traits: Names | None = None
    where: dict[str, Names] = {}


class AnnualSettings(PortfolioSettings):
    """For a table with a year's energy in each building's row."""

    preset: Literal["cbecs", "cbecs-campus"] | None = None
    eui: str | None = None
    eui_unit: str | None = None
    energy: Names = []
    energy_unit: Unit | None = None
    per_day: bool | None = None
    """Whether the energy is a day's. By default its heading says."""
    blank_fuel: Literal["missing", "zero"] = "missing"
    weight: str | None = None
    fuels: Fuels | None = None
    """Those of a study that the table's energy covers. By default its headings say."""
    part_year: PartYear = "unranked"
    """What becomes of a study that lacks part of the year."""
    report_unit: Literal["kWh/m2", "kBtu/ft2"] = "kWh/m2"
