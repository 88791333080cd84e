"""Hold each meter's yearly intensity against what buildings use, since calibration would absorb a wrong unit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from hybrid.building.solar import SolarArray
from hybrid.core.columns import ENERGY, IMPORT
from hybrid.core.errors import SettingError
from hybrid.core.fuels import THERMAL_FUELS, other_units
from hybrid.study.billing import bill_of

HOURS_PER_YEAR = 8760
MOST_KWH_M2 = 3000
"""Fast-food restaurants, the most intense of the DOE reference buildings, use under 2,000 of any one fuel."""
LEAST_ELECTRICITY_KWH_M2 = 5
"""An unheated store that is seldom lit uses about this."""
LEAST_HEAT_KWH_M2 = 20
"""The Passive House standard allows 15 kWh/m2 for space heating, and hot water comes on top of that."""
COLD_BASE_C, COLD_DEGREE_DAYS = 10, 700
"""Every heated building needs heat below this daily mean. A site with fewer degree days than southern England, which
has about this many, has its limit lowered in proportion."""
WITH_OTHER_HEAT = 0.2
"""The share of that limit which holds where the model also heats with something that these meters do not count."""
USUAL_KWH_M2 = (30, 600)
"""A unit that would bring the readings into this range is named as likely."""
MOST_SOLAR_KW_M2 = 1
"""Of floor area. Panels give about 0.2 kW/m2, so this is five times the whole roof of a building with one floor."""
HEAT = [column for column, fuel in THERMAL_FUELS.items() if fuel.serves == "heating"]


@dataclass(frozen=True)
class _Intensity:
    use: str
    kwh_m2: float
    """For a year at the meter's mean rate."""
    hours: pd.Series
    """Whether the meter covers each hour."""


def check_intensities(
    readings: pd.DataFrame,
    bills: pd.DataFrame,
    dry_bulb_c: pd.Series,
    *,
    floor_area_m2: float,
    units: Mapping[str, str],
    confirmed: tuple[str, ...],
    has_other_heat: bool,
    generates: bool,
) -> None:
    """Stop at the first meter that is far out, unless the study has `confirmed` it. `units` are as each was read."""
    found = {each.use: each for each in _intensities(readings, bills, floor_area_m2)} if floor_area_m2 else {}
    heat_kwh_m2 = sum(each.kwh_m2 for use, each in found.items() if use in HEAT)
    for use, each in found.items():
        if use in HEAT:
            least = _least_heat(dry_bulb_c, each.hours) * (WITH_OTHER_HEAT if has_other_heat else 1)
            too_low = 0 < heat_kwh_m2 < least and each.kwh_m2 >= heat_kwh_m2 / 2
        else:
            least = LEAST_ELECTRICITY_KWH_M2 if use in ("electricity_kwh", IMPORT) and not generates else 0
            too_low = each.kwh_m2 < least
        if (too_low or each.kwh_m2 > MOST_KWH_M2) and use not in confirmed:
            raise _far_out(each, least, floor_area_m2, units.get(use, "kWh"))


def check_solar_size(array: SolarArray, floor_area_m2: float) -> None:
    if array.kw > MOST_SOLAR_KW_M2 * floor_area_m2 > 0 and not array.unusual_size:
        raise SettingError(
            f"[solar] has kw = {array.kw:g}, far more than fits on a building of {floor_area_m2:,.0f} m².",
            "solar",
            f"If that is in watts, write kw = {array.kw / 1000:g}",
            "in study.toml",
            "If it is right, as for an array on the ground, set unusual_size = true under [solar].",
        )


def _intensities(readings: pd.DataFrame, bills: pd.DataFrame, floor_area_m2: float) -> Iterator[_Intensity]:
    for use in (*ENERGY, IMPORT):
        own = bills[bills["use"] == use]
        if use in readings:
            kwh, hours = readings[use].sum(), readings[use].notna()
        elif len(own):
            kwh, hours = own["kwh"].sum(), bill_of(readings.index, own) >= 0
        else:
            continue
        yield _Intensity(use, kwh / max(1, hours.sum()) * HOURS_PER_YEAR / floor_area_m2, hours)


def _least_heat(dry_bulb_c: pd.Series, hours: pd.Series) -> float:
    """Lower for a mild site or for readings of summer alone, and up to twice as high for those of winter alone."""
    cold = (COLD_BASE_C - dry_bulb_c.resample("D").transform("mean")).clip(lower=0)
    climate = min(1, 365 * cold.mean() / COLD_DEGREE_DAYS)
    season = min(2, cold[hours].mean() / (cold.mean() or 1))
    return float(LEAST_HEAT_KWH_M2 * climate * season)


def _far_out(found: _Intensity, least: float, floor_area_m2: float, unit: str) -> SettingError:
    name = found.use.removesuffix("_kwh")
    limit = f"more than {MOST_KWH_M2:,}" if found.kwh_m2 > MOST_KWH_M2 else f"less than {least:.0f} in this weather"
    figure = f"{found.kwh_m2:,.0f}" if found.kwh_m2 >= 10 else f"{found.kwh_m2:.2g}"
    cause = (
        f"Read in {unit}, the {name.replace('_', ' ')} meter comes to {figure} kWh/m² a year over "
        f"{floor_area_m2:,.0f} m², and hardly any building uses {limit}."
    )
    as_others = {other: found.kwh_m2 * factor for other, factor in other_units(found.use, unit).items()}
    low, high = USUAL_KWH_M2
    if likely := [f"{other} ({kwh_m2:,.0f} kWh/m²)" for other, kwh_m2 in as_others.items() if low <= kwh_m2 <= high]:
        cause += f" Its unit is likely {' or '.join(likely[:2])}."
    return SettingError(
        cause,
        "unit",
        "Check the floor area, and set unit",
        "for that meter in study.toml",
        f'If the figure is right, as for a fuel used for cooking alone, set unusual_intensity = ["{name}"].',
    )
