"""`hybrid peers` on the campus buildings of CBECS 2012, with five seeds, and on the whole survey.

python -m benchmarks.peers CBECS_FILE OUT
"""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.timing import run

if __name__ == "__main__":
    survey, out = map(Path, sys.argv[1:3])
    for preset, seed in [*(("cbecs-campus", seed) for seed in range(5)), ("cbecs", 0)]:
        summary = run("peers", [survey, "--preset", preset, "--set", f"seed={seed}"], out / f"{preset}-{seed}")
        table = pd.DataFrame(summary["comparison"]).T
        lower = 100 * (1 - table.loc["peer groups", "davies_bouldin"] / table.loc["use type", "davies_bouldin"])
        print(f"{preset}, seed {seed}: KMO {summary['kmo']:.2f}, Davies-Bouldin {lower:.0f}% below use type")
        print(f"Ranked by {summary['ranked_by']}; {len(summary['not_ranked'])} of {summary['buildings']} not ranked")
        print(table.round(2))
