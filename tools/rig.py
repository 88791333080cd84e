"""A model set up to be driven outside any study, for the example, the benchmarks and the tests."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hybrid.building.climate import relocate
from hybrid.building.driven import DrivenModel, Wiring
from hybrid.building.loading import load_any
from hybrid.building.model import Model
from hybrid.building.outputs import end_uses
from hybrid.building.period import set_period
from hybrid.building.survey import read_survey, survey_text
from hybrid.core.errors import SimulationError
from hybrid.inputs.calendar import WORKING, Calendar, standard_time
from hybrid.inputs.references import Location, locate
from hybrid.inputs.weather.epw import lay_on, read_epw
from hybrid.simulation.batch import Batch
from hybrid.simulation.output import Output
from hybrid.simulation.run import Failure, Job, run

LOGS = Path("logs")


class Rig:
    def __init__(
        self,
        model: Location | Model,
        first: str = "2018-01-01",
        last: str = "2018-12-31",
        *,
        epw: Location = "tmy3:Chicago",
        zone: str = "America/Chicago",
        resize: bool = False,
        **wiring: Any,
    ) -> None:
        """Survey the model on these dates. `resize` sizes it for the weather; `wiring` overrides the plain one."""
        self.model = model if isinstance(model, Model) else load_any(model)
        start, end, year = dt.date.fromisoformat(first), dt.date.fromisoformat(last), read_epw(locate(str(epw), Path()))
        self.weather = lay_on(year, start, end, standard_time(zone, start.year))
        self.hours = self.weather.hourly.index
        self.days = Calendar(zone, "US").describe(self.hours)
        if resize:
            relocate(self.model, year)
        set_period(self.model, self.hours, zone)
        self.before = self.simulate(survey_text(self.model))
        self.survey = read_survey(self.before.hourly, self.before.design, self.before.tables, self.hours)
        plain = {
            "installed_kw": {load: self.survey.installed(load) for load in ("lighting", "equipment")},
            "setback_k": {"heating": 5, "cooling": 3},
            "ventilation": "in_use",
        }
        self.wiring = Wiring(**plain | wiring)
        self.driven = DrivenModel(self.model, self.survey, self.days, self.wiring)

    def rewired(self, **wiring: Any) -> DrivenModel:
        return DrivenModel(self.model, self.survey, self.days, replace(self.wiring, **wiring))

    def job(self, text: str) -> Job:
        return Job("rig", text, self.weather.text, len(self.hours), self.model.files, self.model.engine)

    def simulate(self, text: str) -> Output:
        """One run, without the cache or a cluster."""
        output = run(self.job(text), 3600)
        if isinstance(output, Failure):
            raise SimulationError(output.log[-3000:])
        return output

    def drive(self, operation: pd.DataFrame) -> tuple[pd.DataFrame, Output]:
        output = self.simulate(self.driven.text(operation))
        return end_uses(output.hourly, self.hours), output

    def energy(self, texts: Iterable[str], count: int) -> list[pd.DataFrame]:
        """Of many models, as a batch."""
        with Batch(logs=LOGS) as batch:
            return [
                end_uses(each.hourly, self.hours) for each in batch.run(map(self.job, texts), count=count, label="")
            ]

    def operation(self, seed: int = 0, hvac: float = 0.5) -> pd.DataFrame:
        """Loads that jump from hour to hour, and one share of the area in use by day."""
        rng, share = np.random.default_rng(seed), hvac * self.days["hour"].between(7, 19)
        loads = {f"{load}_kwh": kw * rng.uniform(0.05, 1, len(share)) for load, kw in self.wiring.installed_kw.items()}
        return pd.DataFrame(loads | {"hvac_in_use": share, "occupancy": share}, self.hours)

    def office_operation(self, seed: int, *, lighting: float, equipment: float, hvac: float) -> pd.DataFrame:
        """Office hours with daily and hourly scatter. Each argument is that driver's rise on a working day."""
        rng, days, kw = np.random.default_rng(seed), self.days, self.wiring.installed_kw
        shape = np.interp(days["hour"], [6, 9, 11, 12, 14, 17, 21], [0, 0.95, 1, 0.75, 1, 0.85, 0])
        attendance = days["day_type"].map({WORKING: 1, "Saturday": 0.25}).fillna(0)
        activity = shape * attendance * days["date"].map({date: rng.normal(1, 0.08) for date in days["date"].unique()})

        def scatter() -> np.ndarray:
            return rng.normal(1, 0.04, len(days))

        share = hvac * activity * scatter()
        return pd.DataFrame(
            {
                "lighting_kwh": kw["lighting"] * (0.04 + lighting * activity) * scatter(),
                "equipment_kwh": kw["equipment"] * (0.12 + equipment * activity) * scatter(),
                "hvac_in_use": share,
                "occupancy": share,
            }
        )
