"""The settings of `hybrid profiles`."""

from pathlib import Path
from typing import Annotated, Literal

import pandas as pd
from pydantic import BeforeValidator, Field

from hybrid.inputs.meters.layout import Layout
from hybrid.portfolio.inputs.columns import Source
from hybrid.portfolio.inputs.quantities import Scale
from hybrid.portfolio.inputs.settings import PortfolioSettings, as_list

Distance = Literal["dtw", "euclidean", "dtw-pca"]


class ProfileSettings(PortfolioSettings, Layout):
    meters: Annotated[list[Path | pd.DataFrame | pd.Series], BeforeValidator(as_list)] = []
    timezone: str | None = None
    holidays: str | None = None
    buildings_sheet: str | None = None
    site: str | None = None
    timezone_column: str | None = None

    weather: Source | None = None
    weather_clock: Literal["local", "utc"] | None = None
    temperature: str | None = None
    temperature_unit: Scale | None = None

    distance: Distance = "dtw"
    band_hours: int = Field(default=2, ge=0, le=23)
    k: dict[Literal["day", "week", "year"], Annotated[int, Field(ge=1, le=30)]] = {}
    network: bool = True
