"""The settings of `hybrid levels`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from hybrid.inputs.meters.layout import Unit
from hybrid.portfolio.inputs.columns import Source
from hybrid.portfolio.inputs.quantities import Scale
from hybrid.portfolio.inputs.settings import Names, PortfolioSettings, as_list

ModelName = Literal["linear", "network", "forest", "svr"]
Months = Annotated[list[Annotated[int, Field(ge=1, le=12)]], Field(min_length=2, max_length=11)]


class LevelSettings(PortfolioSettings):
    usage: Source | None = None
    buildings_sheet: str | None = None
    month: str | None = None
    start: str | None = None
    day_first: bool | None = None
    fuel: str | None = None
    value: str | None = None
    electricity: str | None = None
    gas: str | None = None
    electricity_unit: Unit | None = None
    gas_unit: Unit | None = None
    per_area: bool | None = None
    per_day: bool | None = None

    weather: Source | None = None
    temperature: str | None = None
    temperature_unit: Scale | None = None
    weather_inputs: Names = []
    cooling_months: Months | None = None
    heating_months: Months | None = None

    envelope: str | None = None
    envelope_breaks: Annotated[list[float] | None, BeforeValidator(as_list)] = None
    models: Annotated[list[ModelName], BeforeValidator(as_list)] = ["linear", "network", "forest", "svr"]
    rate_with: ModelName = "linear"
    saved: Path | None = None
