"""Four runs whose levels change every few days, in place of a run for each combination."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hybrid.study.drivers import DRIVERS

RUNS, BLOCK_DAYS = 4, 3
PREFIX = "changing levels"


def quick_levels(days: pd.DataFrame, levels: Sequence[float]) -> dict[str, dict[str, pd.Series]]:
    """For each run, each driver's level in every hour.

    In every block of days the runs are a Latin hypercube, so all weather meets low and high levels of each driver.
    Its outer quarters reach past the range and are cut back to it, so the lowest and highest levels are common.
    """
    rng = np.random.default_rng(0)
    block = pd.factorize(days["date"])[0] // BLOCK_DAYS
    strata = rng.permuted(np.tile(np.arange(RUNS), (len(DRIVERS), block.max() + 1, 1)), axis=2)
    shares = ((strata + rng.random(strata.shape) - 0.5) / (RUNS - 1)).clip(0, 1)
    values = min(levels) + shares * (max(levels) - min(levels))
    return {
        f"{PREFIX} {run + 1}": {
            driver: pd.Series(own[block, run], days.index) for driver, own in zip(DRIVERS, values, strict=True)
        }
        for run in range(RUNS)
    }
