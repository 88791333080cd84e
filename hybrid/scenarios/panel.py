"""Monthly answers on a grid of the three drivers, which the report's sliders interpolate."""

from dataclasses import dataclass
from itertools import product
from math import ceil

import numpy as np
import pandas as pd

from hybrid.calibration.loads import LOADS
from hybrid.core.columns import with_grid
from hybrid.core.fuels import THERMAL_FUELS
from hybrid.core.progress import Progress
from hybrid.scenarios.answers import Forecaster
from hybrid.study.drivers import DRIVERS, scaled

MOST_PERCENT = 500
LOAD_KNOTS = 21


@dataclass(frozen=True)
class Panel:
    """Drivers are in percent of usual. A figure is the sum of its `rest` on the grid and of each load's own part."""

    months: list[str]
    grid: dict[str, list[float]]
    rest: dict[str, list[list[float]]]
    """By figure: the months at each point of the grid, with the last driver running fastest."""
    knots: dict[str, list[float]]
    loads: dict[str, dict[str, list[list[float]]]]
    """By load and figure: the months at each of its knots."""


def make_panel(forecaster: Forecaster, progress: Progress) -> Panel:
    calibration, accounts = forecaster.calibration, forecaster.accounts
    usual, installed_kw = calibration.operation, calibration.wiring.installed_kw
    most = {
        name: min(MOST_PERCENT, max(100, ceil(100 / (peak or 1))))
        for name, peak in forecaster.typical_days.max().items()
    }
    grid = {name: sorted({0.0, 100, (100 + top) // 2 if top > 160 else top, top}) for name, top in most.items()}
    if calibration.generation is not None:
        # Import turns into export on the way down, at a point that depends on both loads.
        grid |= {load: sorted({50, *grid[load]}) for load in LOADS}
    # The plant's energy jumps as soon as any area is in use.
    grid["hvac"] = sorted({1, 35, 70, *grid["hvac"]})
    knots = {load: sorted({*grid[load], *np.linspace(0, most[load], LOAD_KNOTS).round().tolist()}) for load in LOADS}

    figures = list(accounts.rates_of(forecaster.usual.columns))

    def of_load(load: str, percent: float) -> pd.DataFrame:
        """With this load alone changed, and the plant as usual."""
        name, energy = DRIVERS[load], forecaster.usual
        change = energy[name] * (scaled(usual, {load: percent / 100}, installed_kw)[name] / usual[name] - 1).fillna(0)
        energy = energy.assign(**{column: energy[column] + change for column in (name, "electricity_kwh")})
        return forecaster.by_month(with_grid(energy, calibration.generation))

    exact = {load: {percent: of_load(load, percent) for percent in knots[load]} for load in LOADS}
    points = [dict(zip(grid, point, strict=True)) for point in product(*grid.values())]
    rest: dict[str, list[list[float]]] = {name: [] for name in figures}
    operations = (scaled(usual, {name: percent / 100 for name, percent in at.items()}, installed_kw) for at in points)
    for number, (point, energy) in enumerate(zip(points, forecaster.predict_each(operations), strict=True)):
        progress("What-if panel", number, len(points))
        months = forecaster.by_month(energy)
        for name, rows in rest.items():
            rows.append((months[name] - sum(exact[load][point[load]][name] for load in LOADS)).round(3).tolist())
    progress("What-if panel", len(points), len(points))
    rest = {name: rows for name, rows in rest.items() if name not in THERMAL_FUELS or np.any(rows)}
    loads = {
        load: {name: [each[name].round(3).tolist() for each in exact[load].values()] for name in rest} for load in LOADS
    }
    return Panel(list(months.index.strftime("%b %Y")), grid, rest, knots, loads)
