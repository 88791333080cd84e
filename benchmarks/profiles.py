"""`hybrid profiles` on a year of the Building Data Genome 2, and its clustering beside tslearn's.

python -m benchmarks.profiles command GENOME_FOLDER OUT
python -m benchmarks.profiles tslearn GENOME_FOLDER [PYTHON_WITH_TSLEARN]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import run

DAYS, JUDGED, BAND = 80_000, 4000, 2
CASES = [(0, 2000, 2), (1, 2000, 2), (2, 2000, 2), (0, 2000, 4), (1, 2000, 4), (0, 2000, None), (3, 20_000, None)]
"""The seed and size of a sample of days, and k. tslearn is given the k that was chosen."""
TSLEARN = """
import sys, time, warnings
import numpy as np
warnings.simplefilter("ignore")
from tslearn.clustering import TimeSeriesKMeans
days, k, band = np.load(sys.argv[1])[:, :, None], int(sys.argv[2]), int(sys.argv[3])
params = {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": band}
model = TimeSeriesKMeans(k, metric="dtw", metric_params=params, random_state=0)
model.fit(days[:30])  # Compiles, and is not timed.
start = time.perf_counter()
np.save(sys.argv[1], model.fit_predict(days))
print(time.perf_counter() - start)
"""


def command(folder: Path, out: Path) -> None:
    """The data as they are, then with copies of some meters an hour late, to reach 80,000 whole days."""
    meters, plain = folder / "electricity_2016.csv.gz", ["--unit", "kWh", "--use", "electricity"]
    described = ["--buildings", folder / "metadata.csv", "--area", "sqm", "--use-type", "primaryspaceusage"]
    described += ["--trait", "yearbuilt", "--weather", folder / "weather_2016_utc.csv.gz"]
    described += ["--set", "weather_clock=utc", "--set", "temperature_unit=C"]
    summary = run("profiles", [meters, *plain, *described], out)
    print(summary["scales"], summary["network"], pd.read_csv(out / "network.csv").round(2), sep="\n")
    with tempfile.TemporaryDirectory() as name:
        table = pd.read_csv(meters, index_col=0)
        count = (DAYS - summary["scales"]["day"]["vectors"]) // 350 + 2
        fullest = (table > 0).sum().nlargest(count).index
        table.join(table[fullest].shift().add_suffix("_late")).to_csv(padded := Path(name) / "meters.csv")
        print(run("profiles", [padded, *plain, *described], Path(name) / "out")["scales"]["day"])


def beside_tslearn(folder: Path, python: str) -> None:
    from sklearn.metrics import silhouette_score

    from hybrid.portfolio.profiles.distance import pairwise
    from hybrid.portfolio.profiles.loads import read_loads
    from hybrid.portfolio.profiles.medoids import k_medoids, nearest
    from hybrid.portfolio.profiles.settings import ProfileSettings
    from hybrid.portfolio.profiles.vectors import Stack

    settings = ProfileSettings(meters=folder / "electricity_2016.csv.gz", unit="kWh", use="electricity")
    vectors = Stack(read_loads(settings, [])[0]).vectors("day").to_numpy()
    for seed, size, k in CASES:
        days = vectors[np.random.default_rng(seed).choice(len(vectors), size, replace=False)]
        start = time.perf_counter()
        medoids = days[k_medoids(days, BAND, k=k).rows]
        labels, seconds = nearest(days, medoids, BAND)[0], time.perf_counter() - start
        with tempfile.TemporaryDirectory() as name:
            np.save(path := Path(name) / "days.npy", days)
            words = [python, "-c", TSLEARN, path, str(len(medoids)), str(BAND)]
            theirs, their_labels = float(subprocess.check_output(words)), np.load(path)
        between = pairwise(days[:JUDGED], BAND)
        ours, other = (
            silhouette_score(between, each[:JUDGED], metric="precomputed") for each in (labels, their_labels)
        )
        print(
            f"{size} days (seed {seed}), k = {len(medoids)} ({'set' if k else 'chosen from 1 to 10'}): "
            f"hybrid {seconds:.2f} s, silhouette {ours:.3f}; tslearn {theirs:.2f} s, silhouette {other:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    if sys.argv[1] == "command":
        command(Path(sys.argv[2]), Path(sys.argv[3]))
    else:
        beside_tslearn(Path(sys.argv[2]), sys.argv[3] if sys.argv[3:] else sys.executable)
