"""Where a model that fails goes wrong: at which times, and in which direction."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hybrid.calibration.verdict import comparable
from hybrid.inputs.calendar import HOLIDAY, OPEN_DAYS

NOTABLE = 0.08
"""A bias is named from this share of the meter's mean."""
MOST = 3


@dataclass(frozen=True)
class Finding:
    meter: str
    where: str
    """`always`, `nights`, `days_off`, `holidays`, `mornings`, `daytime`, `evenings`, `winter`, `summer` or `scatter`"""
    measured_kw: float
    simulated_kw: float


def diagnose(
    meters: list[str],
    readings: pd.DataFrame,
    billed: dict[str, pd.DataFrame],
    simulated: pd.DataFrame,
    conditions: pd.DataFrame,
) -> list[Finding]:
    temperature = conditions["dry_bulb_c"].rolling("7D", center=True).mean()
    working, hour = conditions["day_type"].isin(OPEN_DAYS), conditions["hour"]
    times = {
        "nights": working & ~hour.between(5, 21),
        "days_off": ~working,
        "holidays": conditions["day_type"] == HOLIDAY,
        "mornings": working & hour.between(5, 8),
        "daytime": working & hour.between(9, 16),
        "evenings": working & hour.between(17, 21),
    }
    findings = []
    for meter in meters:
        column = f"{meter}_kwh"
        if column in billed:
            table = billed[column]
            pairs = table[["measured", "simulated"]].div(table["hours"], axis=0)
            segments = _seasons(table["dry_bulb_c"])
        else:
            measured, model = (comparable(table, readings)[column] for table in (readings, simulated))
            pairs = pd.DataFrame({"measured": measured, "simulated": model}).dropna()
            segments = {name: rows[pairs.index] for name, rows in times.items()} | _seasons(temperature[pairs.index])
        findings += _findings(meter, pairs, segments)
    return findings


def _seasons(temperature: pd.Series) -> dict[str, pd.Series]:
    """The coldest and the warmest third, as far as those are cold and warm."""
    cold, warm = temperature.quantile([1 / 3, 2 / 3])
    return {"winter": temperature <= min(cold, 12), "summer": temperature >= max(warm, 14)}


def _findings(meter: str, pairs: pd.DataFrame, segments: dict[str, pd.Series]) -> list[Finding]:
    """Segments in turn, each the one whose bias explains most of the error that is left."""

    def finding(where: str, rows: pd.DataFrame) -> Finding:
        return Finding(meter, where, float(rows["measured"].mean()), float(rows["simulated"].mean()))

    mean, error = pairs["measured"].mean(), pairs["measured"] - pairs["simulated"]
    biases = {name: error[rows].mean() / mean for name, rows in segments.items() if rows.any()}
    found, notable = [], {name for name, bias in biases.items() if abs(bias) > NOTABLE}
    # Holidays are too few to say whether a bias holds at all times.
    alike = all(bias * np.sign(error.mean()) > NOTABLE / 4 for name, bias in biases.items() if name != "holidays")
    if abs(error.mean()) > 0.05 * mean and alike:
        found.append(finding("always", pairs))
        error = pairs["measured"] - pairs["simulated"] * mean / (pairs["simulated"].mean() or 1)
        notable = {name for name in notable if error[segments[name]].mean() * biases[name] > 0}
    while notable and len(found) < MOST:
        name = max(sorted(notable), key=lambda name: error[segments[name]].sum() ** 2 / segments[name].sum())
        rows = segments[name]
        notable.remove(name)
        if abs(error[rows].mean()) > NOTABLE * mean:
            found.append(finding(name, pairs[rows]))
            error = error - error[rows].mean() * rows
    return found or [finding("scatter", pairs)]
