"""`hybrid stock` on the CBECS 2012 microdata, with monthly temperatures by US state.

python -m benchmarks.stock CBECS_FILE CLIMATE_FILE OUT [REPEATS]
"""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.portfolio_timing import run
from hybrid.inputs.quantities import intensity_kwh_m2

if __name__ == "__main__":
    survey, climate, out = map(Path, sys.argv[1:4])
    repeats = ["--repeats", sys.argv[4]] if sys.argv[4:] else []
    summary = run("stock", [survey, "--preset", "cbecs", "--climate", climate, *repeats], out)
    errors = pd.read_csv(out / "comparison.csv", index_col=["learner", "group"])
    errors[["mae", "mae_std", "rmse"]] /= intensity_kwh_m2("kBtu/ft2")
    print(f"{summary['buildings']} buildings; errors in kBtu/ft2")
    print(errors[["mae", "mae_std", "rmse", "r2", "nmbe", "seconds"]].sort_index().round(2))
    mae = errors["mae"].xs(3, level="group")
    print(f"{summary['best']} is {100 * (1 - mae.min() / mae['forest']):.1f}% below the forest")
    print(pd.DataFrame(summary["change_pct"]).round(2))
