"""How a meter file is to be read, as far as it does not say so itself."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, PositiveFloat, model_validator

from hybrid.core.columns import METERED
from hybrid.core.errors import suggestion
from hybrid.core.units import known_unit
from hybrid.inputs.settings import Settings
from hybrid.inputs.tables.timestamps import TableLayout

USES = {column.removesuffix("_kwh"): column for column in METERED}


def _known_use(text: str) -> str:
    """The tidy column of an end use."""
    name = text.lower().replace(" ", "_").removesuffix("_kwh")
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
    kwh_per_unit: PositiveFloat | None = None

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
    kwh_per_unit: PositiveFloat | None = None
    """The supplier's heat content, for a fuel that is given by volume or mass."""
    gas_kwh_per_m3: PositiveFloat | None = None
    negative: Literal["missing", "export"] | None = None
    spikes: Literal["drop", "keep"] = "drop"
