"""`hybrid stock` on the CBECS 2012 microdata, with monthly temperatures by US state.

python -m benchmarks.stock CBECS_FILE CLIMATE_FILE OUT [REPEATS]
python -m benchmarks.stock CBECS_FILE CLIMATE_FILE checks
"""

import sys
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import pandas as pd

from benchmarks.timing import run
from hybrid.api.portfolio import stock
from hybrid.portfolio.inputs.cbecs import PRESETS
from hybrid.portfolio.inputs.headings import intensity_kwh_m2
from hybrid.portfolio.stock import learners


def checks(survey: Path, climate: Path) -> None:
    """On five folds: a climate that stays as it was in 2012, and the forest with more trees or XGBoost's columns."""
    still = pd.read_csv(climate).query("year == 2012").drop(columns="year")
    still = still.merge(pd.DataFrame({"year": range(2002, 2091)}), how="cross")
    quick = {"preset": "cbecs", "repeats": 1}
    result = stock(survey, climate=still, learners="xgboost", **quick)
    print("Largest change without warming:", result.projection["change_pct"].abs().max())
    densities = mock.patch.object(
        learners.Design, "chosen", lambda self, _, traits: self.trait_of.isin(traits).to_numpy()
    )
    names = PRESETS["stock"]["traits"] + PRESETS["stock"]["operation_traits"] + PRESETS["stock"]["fuel_traits"]
    print("XGBoost:", round(result.comparison.loc[("xgboost", 3), "mae"] / intensity_kwh_m2("kBtu/ft2"), 2))
    for label, change in {
        "100 trees": nullcontext(),
        "500 trees": mock.patch.object(learners, "TREES", 500),
        "counts per area": densities,
    }.items():
        with change:
            found = stock(survey, learners="forest", traits=names, operation_traits=[], fuel_traits=[], **quick)
        print(f"Forest, {label}:", round(found.comparison["mae"].iloc[0] / intensity_kwh_m2("kBtu/ft2"), 2))


def comparison(survey: Path, climate: Path, out: Path, repeats: list[str]) -> None:
    summary = run("stock", [survey, "--preset", "cbecs", "--climate", climate, *repeats], out)
    errors = pd.read_csv(out / "comparison.csv", index_col=["learner", "group"])
    errors[["mae", "mae_std", "rmse"]] /= intensity_kwh_m2("kBtu/ft2")
    print(f"{summary['buildings']} buildings; errors in kBtu/ft2")
    print(errors[["mae", "mae_std", "rmse", "r2", "nmbe", "seconds"]].sort_index().round(2))
    mae = errors["mae"].xs(3, level="group")
    print(f"{summary['best']} is {100 * (1 - mae.min() / mae['forest']):.1f}% below the forest")
    print(pd.DataFrame(summary["change_pct"]).round(2))


if __name__ == "__main__":
    files = list(map(Path, sys.argv[1:4]))
    if sys.argv[3] == "checks":
        checks(*files[:2])
    else:
        comparison(*files, ["--repeats", sys.argv[4]] if sys.argv[4:] else [])
