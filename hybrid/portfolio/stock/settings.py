"""The settings of `hybrid stock`."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from hybrid.portfolio.inputs.columns import Source
from hybrid.portfolio.inputs.quantities import Scale
from hybrid.portfolio.inputs.settings import AnnualSettings, Names, as_list

Learner = Literal["linear", "tree", "forest", "xgboost"]


class StockSettings(AnnualSettings):
    operation_traits: Names = []
    fuel_traits: Names = []
    categories: Names = []
    per_area: Names | None = None
    location_traits: Names = []
    outliers: Literal["drop", "keep"] = "drop"

    learners: Annotated[list[Learner], BeforeValidator(as_list), Field(min_length=1)] = [
        "linear",
        "tree",
        "forest",
        "xgboost",
    ]
    folds: int = Field(default=5, ge=2, le=20)
    repeats: int = Field(default=2, ge=1, le=100)
    workers: int | None = Field(default=None, ge=1)

    hdd: str | None = None
    cdd: str | None = None
    degree_days: Scale | None = None
    base_c: float = Field(default=(65 - 32) / 1.8, ge=0, le=30)
    region: str | None = None
    place: str | None = None
    regions: dict[str, Names] = {}
    year: int | None = Field(default=None, ge=1900, le=2100)
    climate: Source | None = None
    climate_sheet: str | None = None
    climate_columns: dict[str, str] = {}
    decades: Annotated[list[int], BeforeValidator(as_list)] = []
