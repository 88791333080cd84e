"""Time and memory of `hybrid meters` on 1-minute readings, beside reading the same file with pandas.

python -m benchmarks.large_meter_file
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import measured

ZONE = "America/Chicago"
CASES = [
    (1, 1, "%Y-%m-%d %H:%M"),
    (5, 1, "%Y-%m-%d %H:%M"),
    (5, 1, "%-m/%-d/%Y %-I:%M %p"),
    (5, 5, "%Y-%m-%dT%H:%M:%S%z"),
]
USES = ("electricity", "lighting", "equipment", "hvac", "gas")
PANDAS = """
import sys, pandas as pd
table = pd.read_csv(sys.argv[1], index_col=0)
times = pd.to_datetime(table.index, utc="%z" in sys.argv[2], format=sys.argv[2].replace("%-", "%"))
times = times if times.tz else times.tz_localize(sys.argv[3], ambiguous="infer")
table.set_axis(times).resample("h").sum()
"""


def write(path: Path, years: int, columns: int, spelling: str) -> None:
    times = pd.date_range("2018-01-01", f"{2018 + years}-01-01", freq="min", tz=ZONE, inclusive="left")
    values = np.random.default_rng(0).uniform(0.2, 3, (len(times), columns)).round(3)
    index = pd.Index(times.strftime(spelling), name="timestamp")
    pd.DataFrame(values, index, [f"{use}_kwh" for use in USES[:columns]]).to_csv(path)


if __name__ == "__main__":
    print("| Years | Columns | Timestamps | File | hybrid | pandas |")
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "readings.csv")
            write(file, *case)
            ours = measured("-m", "hybrid", "meters", str(file), "--timezone", ZONE)
            theirs = measured("-c", PANDAS, str(file), case[2], ZONE)
            print(
                "|", *(f"{cell} |" for cell in (*case, f"{file.stat().st_size / 1e6:.0f} MB", ours, theirs)), flush=True
            )
