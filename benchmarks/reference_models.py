"""Check every reference model on short runs.

    python -m benchmarks.reference_models [--only driving|fuels] [NAME...]

driving: how far its lighting and equipment stray from the hourly values asked for, whether its sizes are the same in a
quiet and a busy week, and HVAC energy (electricity and gas) in both.
fuels: on two days in winter and two in summer, how far the fuels that a batch reports are from the total site energy in
EnergyPlus's own tabular report of the same run.
"""

import argparse

import pandas as pd

from hybrid import SimulationError
from hybrid.api.batch_plan import Plan
from hybrid.building.model import parse
from hybrid.building.outputs import end_uses
from hybrid.core.columns import fuels_in
from hybrid.inputs import references
from tools.rig import Rig
from tools.site_energy import site_energy

SEASONS = {"winter": ("01-16", "01-17"), "summer": ("07-17", "07-18")}


def driving(name: str) -> str:
    rig = Rig(f"doe:{name}", "2018-07-01", "2018-07-04")
    operations = [rig.operation(hvac=level) for level in (0.3, 0.9)]
    energy, (quiet, busy) = zip(*map(rig.drive, operations), strict=True)
    loads = operations[0].filter(like="_kwh")
    stray = (energy[0][loads.columns] / loads - 1).abs().max(axis=None)
    hvac = " ".join(f"{each[['hvac_kwh', 'gas_kwh']].sum(axis=None):,.0f}" for each in energy)
    return f"loads within {stray:.3%}, same sizes: {quiet.sizes() == busy.sizes()}, HVAC kWh {hvac}"


def fuels(name: str) -> str:
    return "; ".join(f"{season} {_against_site_energy(name, *dates)}" for season, dates in SEASONS.items())


def _against_site_energy(name: str, start: str, end: str) -> str:
    options = {"sweep": {}, "samples": None, "seed": 0, "by": "run", "energyplus": None}
    job = Plan([f"doe:{name}"], ["tmy3:Chicago"], start=start, end=end, **options).job(0)
    model = parse(job.model, job.engine, dict(job.files))
    # Warming up takes most of so short a run, and both accounts leave those days out.
    building = next(model.objects("Building"))
    building.Minimum_Number_of_Warmup_Days = building.Maximum_Number_of_Warmup_Days = 1
    own = site_energy(model, job.weather)
    energy = end_uses(own.output.hourly, pd.date_range(f"2017-{start}", periods=48, freq="h"))
    totals = energy[fuels_in(energy)].sum()
    return f"{totals.sum() / own.total_kwh - 1:+.5%} of {own.total_kwh:,.0f} kWh ({', '.join(energy.columns[4:])})"


if __name__ == "__main__":
    checks = {"driving": driving, "fuels": fuels}
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", default=list(references.MODELS))
    parser.add_argument("--only", choices=checks)
    arguments = parser.parse_args()
    for each in arguments.names:
        for check in [checks[arguments.only]] if arguments.only else checks.values():
            try:
                print(f"{each}: {check(each)}", flush=True)
            except SimulationError as error:
                print(f"{each}: {error}", flush=True)
