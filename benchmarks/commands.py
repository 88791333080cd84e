"""Every command and its Python call, on generated inputs of a usual size and of ten times that.

    python -m benchmarks.commands WORK_FOLDER [GROUP...]

The groups are files, batch, portfolio and study. Each figure is of a new process with an empty cache of runs, and each
call includes its imports. Memory is that of the largest process.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import measured
from hybrid.inputs import references
from hybrid.inputs.weather.epw import as_it_is, read_epw
from hybrid.portfolio import examples

ZONE, WEATHER = "America/New_York", "tmy3:Newark"
SEED = 11
Case = tuple[str, str, str]
"""What is timed, its command and its call."""


def write_meter(path: str, months: int) -> None:
    """A school's quarter-hours, which follow the clock and the season."""
    times = pd.date_range(
        "2012-01-01", pd.Timestamp("2012-01-01") + pd.DateOffset(months=months), freq="15min", tz=ZONE
    )
    rng, open_ = np.random.default_rng(SEED), (times.day_of_week < 5) & (times.hour >= 7) & (times.hour < 17)
    warm = np.cos(2 * np.pi * (times.day_of_year.to_numpy() - 200) / 365)
    kw = {"Electricity kW": 12 + open_ * (35 + 25 * warm.clip(0)), "Gas kW": 3 + (20 + 60 * open_) * (-warm).clip(0)}
    table = pd.DataFrame(kw, times.strftime("%m/%d/%Y %H:%M")) * rng.normal(1, 0.08, (len(times), 2))
    table[:-1].round(2).to_csv(path, index_label="Time")


def files(scale: int) -> Iterator[Case]:
    write_meter("meter.csv", 12 * scale)
    year = as_it_is(read_epw(references.locate(WEATHER, Path()))).hourly[["dry_bulb_c", "dew_point_c", "ghi_w_m2"]]
    hours = pd.date_range("2012-01-01", periods=8760 * scale, freq="h", tz=year.index.tz, name="timestamp")
    year.iloc[np.minimum(24 * (hours.day_of_year - 1) + hours.hour, 8759 - 23 + hours.hour)].set_axis(hours).to_csv(
        "w.csv"
    )
    yield (
        f"meters, {scale} y",
        f"meters meter.csv --timezone {ZONE} --csv out.csv",
        f"meters('meter.csv', timezone='{ZONE}', csv='out.csv')",
    )
    yield (
        f"weather, {scale} y",
        f"weather w.csv --timezone {ZONE} --latitude 40.7 --longitude -74.2 --epw out.epw",
        f"weather('w.csv', timezone='{ZONE}', latitude=40.7, longitude=-74.2, epw='out.epw')",
    )
    yield (
        f"init, {scale} y",
        f"init a --floor-area 3000 --floors 2 --weather {WEATHER} --meters meter.csv --timezone {ZONE}",
        f"init('b', floor_area=3000, floors=2, weather='{WEATHER}', meters='meter.csv', timezone='{ZONE}')",
    )


def batch(scale: int) -> Iterator[Case]:
    runs = 10 * scale
    yield (
        f"simulate, {runs} weeks",
        f"simulate doe:warehouse --weather {WEATHER} --set infiltration=0.5:2 --samples {runs} --end 01-07",
        f"simulate('doe:warehouse', '{WEATHER}', sweep={{'infiltration': (0.5, 2)}}, samples={runs}, end='01-07')",
    )


def portfolio(scale: int) -> Iterator[Case]:
    for command, usual in {"profiles": 30, "levels": 200, "peers": 500, "stock": 1000}.items():
        settings, (generate, _) = examples.write_example(command, Path(command)), examples.EXAMPLES[command]
        for name, table in generate(SEED, usual * scale).items():
            table.to_csv(f"{command}/{name}.csv")
        call = "load_profiles" if command == "profiles" else command
        yield (
            f"{command}, {usual * scale}",
            f"{command} {settings} --out {command}/a",
            f"{call}('{settings}', out='{command}/b')",
        )


def study(scale: int) -> Iterator[Case]:
    """The stages in turn, so each is timed alone."""
    months = 6 * scale
    write_meter("study.csv", months)
    for name in "ab":
        options = f"--floor-area 3000 --floors 2 --use school --weather {WEATHER} --meters study.csv --timezone {ZONE}"
        subprocess.run(
            [sys.executable, "-m", "hybrid", "init", f"study-{name}", *options.split()], check=True, capture_output=True
        )
        with Path(f"study-{name}/study.toml").open("a", encoding="utf-8") as file:
            file.write(f"[period]\nend = {pd.Timestamp('2011-12-31') + pd.offsets.MonthEnd(months):%Y-%m-%d}\n")
    for stage in ("check", "calibrate", "augment", "train", "run"):
        yield f"{stage}, {months} months", f"{stage} study-a", f"{stage}('study-b')"
    yield (
        f"predict, {months} months",
        "predict study-a --interval --csv out.csv",
        "predict('study-b', interval=True, csv='out.csv')",
    )


def timed(*words: str) -> str:
    shutil.rmtree("cache/runs", ignore_errors=True)
    return str(measured(*words))


if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "hybrid", "--help"], check=True, capture_output=True)
    print(f"--help: {time.perf_counter() - start:.2f} s")
    work, groups = Path(sys.argv[1]).resolve(), {each.__name__: each for each in (files, batch, portfolio, study)}
    for group in sys.argv[2:] or groups:
        for scale in (1, 10):
            (work / f"{group}-{scale}").mkdir(parents=True)
            os.chdir(work / f"{group}-{scale}")
            os.environ["HYBRID_CACHE_DIR"] = str(Path("cache").resolve())
            for label, command, call in groups[group](scale):
                # The large study's call is the same quarter of an hour again.
                by_call = "" if (group, scale) == ("study", 10) else timed("-c", f"import hybrid; hybrid.{call}")
                print(f"{label:24} command {timed('-m', 'hybrid', *command.split())}   call {by_call}", flush=True)
