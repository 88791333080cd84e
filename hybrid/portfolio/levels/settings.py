"""The settings of `hybrid levels`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field, create_model

from hybrid.core.fuels import FUELS, Fuel
from hybrid.inputs.meters.layout import Unit
from hybrid.portfolio.inputs.columns import Source
from hybrid.portfolio.inputs.quantities import Scale
from hybrid.portfolio.inputs.settings import FUEL_NAMES, Fuels, Names, PortfolioSettings, as_list

ModelName = Literal["linear", "network", "forest", "svr"]
Months = Annotated[list[Annotated[int, Field(ge=1, le=12)]], Field(min_length=2, max_length=11)]
FUEL_FIELDS: dict[str, Any] = dict.fromkeys(FUEL_NAMES, (str | None, None))
FUEL_FIELDS |= {f"{name}_unit": (Unit | None, None) for name in FUEL_NAMES}
"""For each fuel, its column or label and its unit: `gas` and `gas_unit`, `oil` and `oil_unit`, and so on."""

if TYPE_CHECKING:
    FuelSettings = PortfolioSettings
else:
    FuelSettings = create_model("FuelSettings", __base__=PortfolioSettings, **FUEL_FIELDS)


class LevelSettings(FuelSettings):
    usage: Source | None = None
    buildings_sheet: str | None = None
    month: str | None = None
    start: str | None = None
    day_first: bool | None = None
    fuel: str | None = None
    value: str | None = None
    fuels: Fuels = FUEL_NAMES
    """Those to read, of the table and of a study."""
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

    def named_fuels(self) -> dict[Fuel, str]:
        """The column or label of each fuel for which the user gives one."""
        return {fuel: given for fuel in FUELS.values() if (given := getattr(self, fuel.name))}
