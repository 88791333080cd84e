"""Put every reference model through schedule calibration and two short runs.

    python benchmarks/reference_models.py [NAME...]

For each: how far its lighting and equipment stray from the hourly values asked for, whether its sizes are
the same in a quiet and a busy week, and HVAC energy (electricity and gas) in both.
"""

import datetime as dt
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from hybrid import SimulationError
from hybrid.building.driven import DrivenModel, Wiring
from hybrid.building.loading import load
from hybrid.building.outputs import end_uses
from hybrid.building.period import set_period
from hybrid.building.survey import read_survey, survey_text
from hybrid.inputs import references
from hybrid.inputs.calendar import Calendar, standard_time
from hybrid.inputs.weather import lay_on, read_epw
from hybrid.simulation.batch import Batch
from hybrid.simulation.run import Job

ZONE = "America/Chicago"
EPW = read_epw(references.locate("tmy3:Chicago", Path()))
WEATHER = lay_on(EPW, dt.date(2018, 7, 1), dt.date(2018, 7, 4), standard_time(ZONE, 2018))
HOURS = WEATHER.hourly.index
DAYS = Calendar(ZONE, "US").describe(HOURS)


def check(name: str) -> str:
    model = load(references.locate(f"doe:{name}", Path()))
    set_period(model, HOURS, ZONE)

    def simulate(*texts: str) -> list:
        jobs = [Job(name, text, WEATHER.text, len(HOURS)) for text in texts]
        with Batch(logs=Path("logs")) as batch:
            return batch.run(jobs, count=len(jobs), label="")

    (first,) = simulate(survey_text(model))
    survey = read_survey(first.hourly, first.design, first.tables, HOURS)
    installed = {load: survey.installed(load) for load in ("lighting", "equipment")}
    wiring = Wiring(installed_kw=installed, setback_k={"heating": 5, "cooling": 3}, ventilation="in_use")
    driven = DrivenModel(model, survey, DAYS, wiring)
    rng = np.random.default_rng(0)
    loads = pd.DataFrame(
        {f"{load}_kwh": kw * rng.uniform(0.1, 0.9, len(HOURS)) for load, kw in installed.items()}, HOURS
    )
    shares = [level * DAYS["hour"].between(7, 19) for level in (0.3, 0.9)]
    quiet, busy = simulate(*(driven.text(loads.assign(hvac_in_use=share, occupancy=share)) for share in shares))
    energy = [end_uses(run.hourly, HOURS) for run in (quiet, busy)]
    stray = (energy[0][loads.columns] / loads - 1).abs().max(axis=None)
    hvac = " ".join(f"{each[['hvac_kwh', 'gas_kwh']].sum(axis=None):,.0f}" for each in energy)
    return f"loads within {stray:.3%}, same sizes: {quiet.sizes() == busy.sizes()}, HVAC kWh {hvac}"


if __name__ == "__main__":
    for each in sys.argv[1:] or references.MODELS:
        try:
            print(f"{each}: {check(each)}", flush=True)
        except SimulationError as error:
            print(f"{each}: {error}", flush=True)
