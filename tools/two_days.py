"""A model on one cold and one hot working day at an hourly step: enough to see which way a change moves it."""

import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from hybrid.building.driven import DrivenModel
from hybrid.building.loading import load_any
from hybrid.building.model import Model
from hybrid.inputs.references import Location, locate
from hybrid.inputs.text import read_text
from hybrid.simulation.output import Output
from tools.rig import Rig

FIRST, LAST = "2018-10-16", "2018-10-17"
"""A Tuesday and a Wednesday in term time."""
TAKEN_FROM = {("10", "16"): ("1", "26"), ("10", "17"): ("7", "19")}
"""The days of Chicago's typical year whose weather they get."""


class TwoDays(Rig):
    def __init__(self, source: Location | Model, steps_per_hour: int = 1) -> None:
        model = source if isinstance(source, Model) else load_any(source)
        model.remove("Timestep")
        model.add("Timestep", Number_of_Timesteps_per_Hour=steps_per_hour)
        for building in model.objects("Building"):
            building.Minimum_Number_of_Warmup_Days = building.Maximum_Number_of_Warmup_Days = 1
        with tempfile.TemporaryDirectory() as folder:
            (epw := Path(folder, "two_days.epw")).write_text(_weather_text(), encoding="utf-8")
            super().__init__(model, FIRST, LAST, epw=epw)

    def driven_with(self, tuning: dict[str, float]) -> DrivenModel:
        conditions = self.weather.hourly.join(self.days)
        return DrivenModel(self.model, self.survey, conditions, replace(self.wiring, tuning=tuning))

    def run(self, driven: DrivenModel, outputs: Iterable[str] = ()) -> Output:
        """With half of the area in use on the cold day, and all on the hot. `outputs` are more to report."""
        operation = pd.concat([self.operation(hvac=0.5).loc[FIRST], self.operation(hvac=1).loc[LAST]])
        requests = (
            f"Output:Meter, {name}, Hourly;" if ":" in name else f"Output:Variable, *, {name}, Hourly;"
            for name in outputs
        )
        return self.simulate("\n".join([driven.text(operation), *requests]))


def _weather_text() -> str:
    rows = [line.split(",") for line in read_text(locate("tmy3:Chicago", Path())).splitlines()]
    by_hour = {tuple(row[1:4]): row for row in rows}
    for day, source in TAKEN_FROM.items():
        for hour in map(str, range(1, 25)):
            by_hour[*day, hour][5:] = by_hour[*source, hour][5:]
    return "\n".join(map(",".join, rows)) + "\n"
