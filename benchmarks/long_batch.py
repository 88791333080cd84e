"""Memory and temporary disk during a batch of one-day runs.

python benchmarks/long_batch.py [RUNS]
"""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

MODEL = Path(__file__).parents[1] / "idf_templates/fan_coil_office.idf"


def main(runs: int, folder: Path) -> None:
    (folder / "tmp").mkdir()
    tempfile.tempdir, os.environ["HYBRID_CACHE_DIR"] = str(folder / "tmp"), str(folder / "cache")
    import hybrid

    def look(_: str, done: int, total: int) -> None:
        if done and done % (total // 5) == 0:
            disk = 0
            for path in (folder / "tmp").rglob("*"):
                with suppress(FileNotFoundError):
                    disk += path.stat().st_size
            memory, cache = psutil.Process().memory_info().rss / 1e6, hybrid.run_cache().megabytes
            print(
                f"{done} runs: {memory:.0f} MB of memory, {disk / 1e6:.1f} MB of run folders, {cache:.0f} MB cached",
                flush=True,
            )

    table = hybrid.simulate(
        MODEL, "tmy3:Chicago", sweep={"infiltration": (0.5, 2)}, samples=runs, start="07-10", end="07-10", progress=look
    )
    print(f"{table['electricity_kwh'].nunique()} different results")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(int(sys.argv[1]) if sys.argv[1:] else 1000, Path(name))
