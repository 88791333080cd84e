"""A whole study's speed in this release and in an earlier one, side by side and with empty caches.

    python -m benchmarks.study_speed DATA_FOLDER WORK_FOLDER EARLIER_CHECKOUT [CASE...]

Each release runs `hybrid calibrate`, and then each later command on its own copy of that study and cache. A whole
study's time is the sum of the two, so it counts Python's start twice. Figures that are in the work folder are kept:
delete `WORK_FOLDER/this` to time this release again.
"""

import json
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from benchmarks.speed_cases import CASES, Case, prepared
from benchmarks.timing import measured
from hybrid.core.metrics import guideline14

THIS = Path(__file__).parents[1]
FUELS = ("electricity", "gas")


@dataclass(frozen=True)
class Bench:
    """One study with a cache of its own, and the checkout whose commands run on it."""

    checkout: Path
    folder: Path

    @property
    def study(self) -> Path:
        return self.folder / "study"

    def run(self, command: str, *options: str) -> dict[str, float]:
        settings = {"PYTHONPATH": str(self.checkout), "HYBRID_CACHE_DIR": str(self.folder / "cache")}
        words = ("-m", "hybrid", command, self.study, *options)
        return asdict(measured(*words, env=os.environ | settings, cwd=self.checkout))

    def copy(self, name: str) -> "Bench":
        return Bench(self.checkout, shutil.copytree(self.folder, self.folder.with_name(name)))

    def summary(self) -> dict:
        return json.loads((self.study / "results/summary.json").read_text(encoding="utf-8"))


def held_out_errors(bench: Bench, case: Case) -> dict[str, float]:
    """Hourly CV(RMSE) of the calibrated model: on the held-out weeks or, with bills, against the true hours."""
    if case.truth is None:
        meters = bench.summary()["calibration"]["meters"]
        return {fuel: meters[fuel]["held_out"]["hourly"]["cv_rmse"] for fuel in FUELS}
    true, model = (pd.read_csv(path, index_col=0) for path in (case.truth, bench.study / "results/calibrated.csv"))
    true, model = (each.set_axis(pd.to_datetime(each.index)) for each in (true, model))
    return {fuel: guideline14(true[f"{fuel}_kwh"], model[f"{fuel}_kwh"], "hourly").cv_rmse for fuel in FUELS}


def change_a_prior(study: Path) -> None:
    with (study / "study.toml").open("a", encoding="utf-8") as settings:
        settings.write("\n[parameters.infiltration]\nprior = 1.3\n")


def change_a_month(study: Path) -> None:
    """February's gas turns out to have been a tenth higher."""
    (path,) = (study / "calibration").glob("*.csv")
    table = pd.read_csv(path, index_col=0)
    (gas,) = table.filter(like="gas")
    table.loc[table.index.str[5:7] == "02", gas] *= 1.1
    table.to_csv(path)


def first_study(checkout: Path, folder: Path, case: Case) -> dict:
    shutil.rmtree(folder, ignore_errors=True)
    bench = Bench(checkout, folder / "calibrate")
    bench.run("init", *case.arguments)
    shutil.rmtree(bench.folder / "cache", ignore_errors=True)
    bench.copy("nothing")
    figures = {"calibrate": bench.run("calibrate"), "errors": held_out_errors(bench, case)}
    for name, options in {"quick": ["--quick"], "full": []}.items():
        copy = bench.copy(name)
        figures[name] = copy.run("run", *options) | {"stages": copy.summary()["seconds"]}
    return figures


def later_calibrations(folder: Path) -> dict:
    figures = {}
    if folder.name == "real_building":
        figures["run --quick in one command"] = Bench(THIS, folder / "nothing").run("run", "--quick")
    for change in (change_a_prior, change_a_month):
        bench = Bench(THIS, folder / "calibrate").copy(change.__name__)
        change(bench.study)
        figures[change.__name__.replace("_", " ")] = bench.run("calibrate")
    return figures


def kept(path: Path, measure: Callable[[], dict]) -> dict:
    if not path.exists():
        path.write_text(json.dumps(measure(), indent=1))
    return json.loads(path.read_text())


def columns(figures: dict) -> dict[str, float]:
    calibrate = figures["calibrate"]
    return {
        "calibrate, clock s": calibrate["clock_s"],
        "calibrate, processor s": calibrate["processor_s"],
        "run --quick, s": calibrate["clock_s"] + figures["quick"]["clock_s"],
        "run, s": calibrate["clock_s"] + figures["full"]["clock_s"],
        "training, s": figures["full"]["stages"]["train"],
        **{f"held-out {fuel}, %": error for fuel, error in figures["errors"].items()},
    }


def compare(name: str, data: Path, work: Path, earlier: Path) -> None:
    case, this = prepared(name, data, work), work / "this" / name
    before = kept(work / "earlier" / f"{name}.json", lambda: first_study(earlier, work / "earlier" / name, case))
    now = kept(this.with_suffix(".json"), lambda: first_study(THIS, this, case) | {"later": later_calibrations(this)})
    table = pd.DataFrame({"earlier": columns(before), "this": columns(now)})
    print(name, table.assign(ratio=table["earlier"] / table["this"]).round(2).to_string(), sep="\n")
    for label, usage in now["later"].items():
        print(f"{label}: {usage['clock_s']:.1f} s, {usage['processor_s']:.1f} s of processor time", flush=True)


if __name__ == "__main__":
    for each in sys.argv[4:] or CASES:
        compare(each, *(Path(path).resolve() for path in sys.argv[1:4]))
