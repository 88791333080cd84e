"""How often the 90% intervals hold the truth, on simulated buildings that differ from their models at random.

    python -m benchmarks.intervals WORK_FOLDER [TWIN...]

Each true building has its own draw of the physical parameters, and faces another way than its model, which
calibration cannot mend. Its study sees readings with 1% noise up to 21 August. The scenarios follow.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import hybrid
from benchmarks.twins import START, study_of
from hybrid.building.loading import load_any
from hybrid.building.parameters import PARAMETERS
from hybrid.building.tuning import TARGETS, largest_factor, tune
from hybrid.study.drivers import DRIVERS, scaled
from tools.make_example import MODEL
from tools.rig import Rig

TWINS = {
    "fan_coils": (MODEL, "tmy3:Newark", "America/New_York"),
    "small_office": ("doe:small_office", "tmy3:Oklahoma", "America/Chicago"),
    "shop": ("doe:standalone_retail", "tmy3:Fresno", "America/Los_Angeles"),
    "warehouse": ("doe:warehouse", "tmy3:Golden", "America/Denver"),
}
FACTORS = [
    (1, 1, 1),
    (0.5, 1, 1),
    (1, 0.6, 1),
    (1, 1, 0.6),
    (1, 1, 1.6),
    (0.9, 0.8, 0.9),
    (1.5, 1.5, 1.5),
    (2.4, 2, 2.2),
]
"""On lighting, equipment and the area in use. The first is usual operation, and the last about full use."""


def true_runs(name: str) -> list[pd.DataFrame]:
    source, epw, zone = TWINS[name]
    seed, model = list(TWINS).index(name), load_any(source)
    rng = np.random.default_rng(seed)
    draws = {each: np.exp(rng.normal(0, PARAMETERS[each].spread / 2)) for each in TARGETS}
    tune(model, {each: min(factor, most) for each, factor in draws.items() if (most := largest_factor(model, each))})
    next(model.objects("Building")).North_Axis = 25
    rig = Rig(model, epw=epw, zone=zone, resize=str(source).startswith("doe:"))
    usual = rig.office_operation(seed, lighting=0.34, equipment=0.33, hvac=0.45)
    later = pd.Series(rig.days["date"] >= START)
    operations = [
        scaled(usual, dict(zip(DRIVERS, each, strict=True)), rig.wiring.installed_kw).where(later, usual, axis=0)
        for each in FACTORS
    ]
    runs = rig.energy(map(rig.driven.text, operations), len(operations))
    return [run.join(operation["hvac_in_use"]) for run, operation in zip(runs, operations, strict=True)]


def coverage(name: str, work: Path) -> pd.DataFrame:
    usual, *runs = true_runs(name)
    study = study_of(work / name, usual, *TWINS[name])
    scenarios = [hybrid.Scenario(start=START, scale=dict(zip(DRIVERS, each, strict=True))) for each in FACTORS[1:]]
    hybrid.run(study)
    rows = {}
    for factors, run, answer in zip(FACTORS[1:], runs, hybrid.answer(study, scenarios), strict=True):
        true = run[answer.applies]
        bounds, row = hybrid.predict(study, drivers=true, interval=True), {}
        for fuel in ("electricity", "gas"):
            column = f"{fuel}_kwh"
            change, (low, high) = (run - usual)[column].sum(), answer.interval[column]
            row |= {
                f"{fuel} hours": 100 * true[column].between(bounds[f"{fuel}_low"], bounds[f"{fuel}_high"]).mean(),
                f"{fuel} change %": 100 * change / usual[column][answer.applies].sum(),
                f"{fuel} change off %": 100 * (answer.change[column] / change - 1),
                f"{fuel} change held": 100.0 * (low <= change <= high),
            }
        rows[name, str(factors)] = row
    return pd.DataFrame(rows).T


if __name__ == "__main__":
    table = pd.concat(coverage(name, Path(sys.argv[1])) for name in sys.argv[2:] or TWINS)
    print(table.round(1).to_string(), table.filter(regex="hours|held").mean().round(1).to_string(), sep="\n")
