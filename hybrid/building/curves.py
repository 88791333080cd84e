"""Chiller and pump curves, fitted to tables and written into a model."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from eppy.bunch_subclass import EpBunch
from numpy.polynomial.polynomial import polyfit, polyval

from hybrid.building import plant
from hybrid.building.model import Model
from hybrid.building.plant import Surface
from hybrid.core.errors import InputError
from hybrid.core.metrics import guideline14
from hybrid.inputs.plant_tables import PlantTable, read_plant_table

LEAST_ROWS, HELD_OUT_FROM = 4, 16
LEAST_RANGE_K = 1.5
TERMS_BY_NEED = ("1", "y", "x", "y2", "x2", "xy")
"""The condenser temperature, y, varies more in use than that of the chilled water, x."""
Power = Callable[[pd.DataFrame], np.ndarray]


@dataclass(frozen=True)
class CurveFit:
    name: str
    """Of the chiller or pump."""
    parameter: str
    file: str
    rows: int
    cv_rmse: float
    """Of power, in percent."""
    held_out: bool
    """Whether that is on every fourth row, fitted without them. A short table has only the error of its own fit."""
    written: dict[str, list[float]]


@dataclass(frozen=True)
class _Chiller:
    capacity_kw: Surface
    full_power_ratio: Surface
    """Power over cooling at full load."""
    part_load: np.ndarray | None

    def power(self, rows: pd.DataFrame) -> np.ndarray:
        capacity = self.capacity_kw(rows)
        ratio = rows["load_kw"].to_numpy() / capacity
        return (
            capacity
            * self.full_power_ratio(rows)
            * (ratio if self.part_load is None else polyval(ratio, self.part_load))
        )


def fit_curves(model: Model, entry: PlantTable, path: Path) -> list[CurveFit]:
    """Change the model's chillers or pumps that the entry names."""
    rows = read_plant_table(path, entry)
    if len(rows) < LEAST_ROWS:
        raise InputError(f"{path}: a curve needs {LEAST_ROWS} rows in which the machine runs; there are {len(rows)}.")
    fits = []
    for item in plant.machines(model, entry.chiller, entry.pump, path):
        fit, write = (_chiller if entry.chiller else _pump)(model, item, entry, rows, path)
        held_out = len(rows) >= HELD_OUT_FROM
        tested = np.random.default_rng(0).permutation(len(rows)) % 4 == 0 if held_out else np.ones(len(rows), bool)
        predicted = pd.Series(fit(rows[~tested] if held_out else rows)(rows[tested]), rows.index[tested])
        error = guideline14(rows["power_kw"], predicted, "hourly")
        parameter = "cooling_efficiency" if entry.chiller else "pump_power"
        fits.append(
            CurveFit(
                name=item.Name,
                parameter=parameter,
                file=entry.file,
                rows=len(rows),
                cv_rmse=error.cv_rmse if error else 0,
                held_out=held_out,
                written=write(),
            )
        )
    return fits


_Fitting = tuple[Callable[[pd.DataFrame], Power], Callable[[], dict[str, list[float]]]]


def _chiller(model: Model, item: EpBunch, entry: PlantTable, rows: pd.DataFrame, path: Path) -> _Fitting:
    def fit(some: pd.DataFrame) -> _Chiller:
        full = some[some["full"]] if some["full"].any() else rows[rows["full"]]
        if len(full):
            capacity = _surface(full, full["load_kw"].to_numpy())
        else:
            capacity = plant.own_capacity(model, item, entry.capacity_kw, path)
        ratio, used = some["load_kw"].to_numpy() / capacity(some), some["power_kw"].to_numpy() / capacity(some)
        if np.ptp(ratio) < 0.2 or some["full"].all():
            return _Chiller(capacity, _surface(some, used / ratio), None)
        # Power is a product of two curves, so each is fitted in turn with the other held.
        part_load, degree = np.array([0.0, 1, 0]), min(2, len(np.unique(ratio.round(1))) - 1)
        for _ in range(50):
            surface = _surface(some, used, polyval(ratio, part_load))
            scale = surface(some)
            part_load = np.pad(polyfit(ratio, used / scale, degree, w=scale), (0, 2 - degree))
            part_load /= part_load.sum()
        return _Chiller(capacity, _surface(some, used, polyval(ratio, part_load)), part_load)

    def write() -> dict[str, list[float]]:
        chiller = fit(rows)
        _check_positive(chiller.part_load, rows["load_kw"].to_numpy() / chiller.capacity_kw(rows), path)
        return plant.write_chiller(model, item, chiller.capacity_kw, chiller.full_power_ratio, chiller.part_load)

    return lambda some: fit(some).power, write


def _pump(_: Model, item: EpBunch, entry: PlantTable, rows: pd.DataFrame, path: Path) -> _Fitting:
    design_m3_s = entry.design_flow_l_s / 1000 if entry.design_flow_l_s else rows["flow_m3_s"].max()

    def fit(some: pd.DataFrame) -> np.ndarray:
        from scipy.optimize import nnls

        # With no negative term, power rises with flow, also below the flows of the table.
        share = some["flow_m3_s"].to_numpy() / design_m3_s
        return nnls(np.vander(share, 4, increasing=True), some["power_kw"].to_numpy())[0]

    def power(some: pd.DataFrame) -> Power:
        return lambda tested: polyval(tested["flow_m3_s"].to_numpy() / design_m3_s, fit(some))

    if np.ptp(rows["flow_m3_s"]) < 0.2 * design_m3_s:
        raise InputError(f"{path}: the flows span under a fifth of the design flow, which is too little for a curve.")
    return power, lambda: plant.write_pump(item, fit(rows), design_m3_s)


def _surface(rows: pd.DataFrame, values: np.ndarray, factors: np.ndarray | float = 1) -> Surface:
    """The biquadratic that, times `factors`, is nearest to `values`; without the terms that the rows cannot fix."""
    x, y = rows["chilled_water_c"].to_numpy(), rows["condenser_c"].to_numpy()
    # Distinct temperatures, counted so that a sensor's noise around one set point makes no more of them.
    nx, ny = (min(len(np.unique(each.round())), 1 + np.ptp(each) // LEAST_RANGE_K) for each in (x, y))
    independent = nx > 1 and ny > 1 and len(np.unique([x.round(), y.round()], axis=1).T) > max(nx, ny)
    nx = nx if independent or ny == 1 else 1
    determined = {"1": True, "x": nx > 1, "x2": nx > 2, "y": ny > 1, "y2": ny > 2, "xy": independent}
    # There cannot be more terms than rows, so the least needed ones go.
    wanted = [term for term in TERMS_BY_NEED if determined[term]][: len(rows)]
    used = np.isin(Surface.TERMS, wanted)
    coefficients = np.zeros(len(Surface.TERMS))
    coefficients[used] = np.linalg.lstsq((Surface.terms(x, y)[:, used].T * factors).T, values)[0]
    return Surface(coefficients, (x.min(), x.max()), (y.min(), y.max()))


def _check_positive(part_load: np.ndarray | None, ratios: np.ndarray, path: Path) -> None:
    if ratios.max() > 1.5:
        raise InputError(f"{path}: loads reach {ratios.max():.1f} times the chiller's capacity. Check capacity_kw.")
    if part_load is not None and polyval(np.linspace(0.1, 1, 10), part_load).min() <= 0:
        raise InputError(f"{path}: the fitted power is not positive at every load. Add rows at low or high load.")
