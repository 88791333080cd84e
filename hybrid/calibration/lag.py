"""Readings that are an hour out against the model."""

import pandas as pd

from hybrid.calibration.verdict import predicted_meters
from hybrid.core.notes import Note

CLEARLY_BETTER = 0.15
"""The gain in correlation of hour-to-hour changes that shows a shift, not noise."""


def lag_notes(readings: pd.DataFrame, simulated: pd.DataFrame, dst: pd.Series) -> list[Note]:
    """Summer and winter are tried apart, since a wrong clock is often an hour out in only one."""
    notes = []
    for name, (measured, model) in predicted_meters(readings, simulated).items():
        steps, modelled = measured.diff(), model.diff()
        shifts = {}
        for summer, own in steps.groupby(dst):
            lags = pd.DataFrame({lag: modelled.shift(lag) for lag in (-1, 0, 1)}).loc[own.dropna().index]
            if len(lags) >= 336 and own.std() > 0 and lags.std().min() > 0:
                match = lags.corrwith(own)
                if match.max() > max(0.4, match[0] + CLEARLY_BETTER):
                    shifts["summer time" if summer else "standard time"] = (
                        "behind" if match.idxmax() > 0 else "ahead of"
                    )
        if shifts:
            when = " and ".join(f"an hour {how} the model in {season}" for season, how in shifts.items())
            cause = "Check their clock and stamps in study.toml; if those are right, the model's hours are out."
            notes.append(Note("one_hour_lag", f"The readings of {name} run {when}. {cause}"))
    return notes
