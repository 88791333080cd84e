"""`hybrid levels` on two years of bills of New York's libraries (CUNY Building Performance Lab).

python -m benchmarks.levels USAGE_CSV BUILDINGS_CSV OUT
"""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.timing import run

SETTINGS = ["electricity_unit=kWh", "gas_unit=Btu", "per_area=true", "per_day=true", "temperature_unit=F"]

if __name__ == "__main__":
    usage, buildings, out = map(Path, sys.argv[1:4])
    options = [word for setting in SETTINGS for word in ("--set", setting)]
    run("levels", [usage, "--buildings", buildings, "--id", "bdbid", "--gas", "Fuel", *options], out)
    silhouettes = pd.read_csv(out / "silhouettes.csv").groupby("season")[["silhouette", "silhouette_of_total"]]
    print(silhouettes.agg(["min", "mean", "max"]).round(2))
    errors = pd.read_csv(out / "errors.csv")
    print(errors.groupby(["season", "model"])[["cv_rmse", "held_out_cv_rmse"]].mean().round(1))
    print(errors.query("model == 'linear'")[["season", "level", "cv_rmse", "held_out_cv_rmse"]].round(1))
    years = (
        pd.read_csv(out / "ratings.csv").pivot(index=["season", "building"], columns="year", values="level").dropna()
    )
    print("The same level in both years:", (years.nunique(axis=1) == 1).groupby("season").mean().round(2).to_dict())
