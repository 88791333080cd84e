"""Put every reference model through schedule calibration and two short runs.

    python -m benchmarks.reference_models [NAME...]

For each: how far its lighting and equipment stray from the hourly values asked for, whether its sizes are
the same in a quiet and a busy week, and HVAC energy (electricity and gas) in both.
"""

import sys

from hybrid import SimulationError
from hybrid.inputs import references
from tools.rig import Rig


def check(name: str) -> str:
    rig = Rig(f"doe:{name}", "2018-07-01", "2018-07-04")
    operations = [rig.operation(hvac=level) for level in (0.3, 0.9)]
    energy, (quiet, busy) = zip(*map(rig.drive, operations), strict=True)
    loads = operations[0].filter(like="_kwh")
    stray = (energy[0][loads.columns] / loads - 1).abs().max(axis=None)
    hvac = " ".join(f"{each[['hvac_kwh', 'gas_kwh']].sum(axis=None):,.0f}" for each in energy)
    return f"loads within {stray:.3%}, same sizes: {quiet.sizes() == busy.sizes()}, HVAC kWh {hvac}"


if __name__ == "__main__":
    for each in sys.argv[1:] or references.MODELS:
        try:
            print(f"{each}: {check(each)}", flush=True)
        except SimulationError as error:
            print(f"{each}: {error}", flush=True)
