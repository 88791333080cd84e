"""Drive every reference model for two January days, with all of its area in use and with half.

    python -m benchmarks.reference_models [NAME...]

For each: how far its lighting and equipment stray from the hourly values asked for, its outdoor air and its HVAC
energy at half the area as shares of those at the whole, whether its sizes are the same in both, and how far they are
from those of the model as it stands. To save time, every run warms up for only two days.
"""

import sys
from dataclasses import dataclass

import pandas as pd

from hybrid import SimulationError
from hybrid.building.loading import load_any
from hybrid.building.outputs import end_uses
from hybrid.core.fuels import THERMAL_FUELS
from hybrid.inputs import references
from tools.rig import Rig

OUTDOOR_AIR = "Zone Mechanical Ventilation Mass"


@dataclass(frozen=True, kw_only=True)
class Result:
    loads_stray: float
    outdoor_air: float
    energy: float
    same_sizes: bool
    sizes_stray: float


def check(name: str) -> Result:
    model = load_any(f"doe:{name}")
    building = next(model.objects("Building"))
    building.Minimum_Number_of_Warmup_Days = building.Maximum_Number_of_Warmup_Days = 2
    rig = Rig(model, "2018-01-09", "2018-01-10")
    rows, sizes = [], []
    for share in (1, 0.5):
        operation = rig.operation(hvac=share)
        run = rig.simulate(rig.driven.text(operation) + f"Output:Variable,*,{OUTDOOR_AIR},Hourly;")
        energy, loads = end_uses(run.hourly, rig.hours), operation.filter(like="_kwh")
        rows.append(
            {
                "air": run.hourly.filter(like=OUTDOOR_AIR.upper()).sum(axis=None),
                "kwh": energy.filter(["hvac_kwh", *THERMAL_FUELS]).sum(axis=None),
                "stray": (energy[loads.columns] / loads - 1).abs().max(axis=None),
            }
        )
        sizes.append(run.sizes())
    whole, half = rows
    own, driven = (pd.to_numeric(pd.Series(each), errors="coerce") for each in (rig.before.sizes(), run.sizes()))
    return Result(
        loads_stray=max(whole["stray"], half["stray"]),
        outdoor_air=half["air"] / whole["air"],
        energy=half["kwh"] / whole["kwh"],
        same_sizes=all(each == run.sizes() for each in sizes),
        sizes_stray=(driven / own - 1).abs().max(),
    )


if __name__ == "__main__":
    for each in sys.argv[1:] or references.MODELS:
        try:
            found = check(each)
        except SimulationError as error:
            print(f"{each}: {error}", flush=True)
            continue
        print(
            f"{each}: loads within {found.loads_stray:.2%}, outdoor air {found.outdoor_air:.0%}, energy "
            f"{found.energy:.0%}, same sizes: {found.same_sizes}, within {found.sizes_stray:.1%} of the model's own",
            flush=True,
        )
