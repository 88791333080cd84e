"""How a meter file is to be read, as far as it does not say so itself."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, PositiveFloat, model_validator

from hybrid.core.errors import suggestion
from hybrid.core.units import GAS_KWH_PER_M3, known_unit
from hybrid.inputs.settings import Settings
from hybrid.inputs.tables.timestamps import TableLayout

ENERGY = ("electricity_kwh", "lighting_kwh", "equipment_kwh", "hvac_kwh", "gas_kwh")
FUELS = ["electricity_kwh", "gas_kwh"]
IN_USE = "hvac_in_use"
COLUMNS = (*ENERGY, IN_USE)
USES = {column.removesuffix("_kwh"): column for column in COLUMNS}


def _known_use(text: str) -> str:
    """The tidy column of an end use."""
    name = text.lower().removesuffix("_kwh")
    if name not in USES:
        raise ValueError(f'"{text}" is not an end use. {suggestion(name, USES)}')
    return USES[name]


Use = Annotated[str, AfterValidator(_known_use)]
Unit = Annotated[str, AfterValidator(known_unit)]


class Column(Settings):
    use: Use
    unit: Unit | None = None
    cumulative: bool | None = None
    factor: float = 1

    @model_validator(mode="before")
    @classmethod
    def _use_alone(cls, data: Any) -> Any:
        return {"use": data} if isinstance(data, str) else data


class Layout(TableLayout):
    columns: dict[str, Column] = {}
    """By a column's or meter's name, in which * stands for anything. If any is given, others are not read."""
    meter_column: str | None = None
    use: Use | None = None
    unit: Unit | None = None
    cumulative: bool | None = None
    gas_kwh_per_m3: PositiveFloat = GAS_KWH_PER_M3
    negative: Literal["missing"] | None = None
    spikes: Literal["drop", "keep"] = "drop"
