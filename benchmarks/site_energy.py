"""For every reference model, the sum of its fuels against EnergyPlus's own total site energy, on two days of April.

python -m benchmarks.site_energy [NAME...]
"""

import datetime as dt
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hybrid.building.loading import load_any
from hybrid.building.outputs import end_uses, report_only
from hybrid.building.period import set_period
from hybrid.core.columns import fuels_in
from hybrid.inputs import references
from hybrid.inputs.calendar import standard_time
from hybrid.inputs.weather.epw import lay_on, read_epw
from tools.site_energy import site_energy

ZONE = "America/Chicago"


def main(names: list[str]) -> None:
    year = read_epw(references.locate("tmy3:Chicago", Path()))
    weather = lay_on(year, dt.date(2018, 4, 17), dt.date(2018, 4, 18), standard_time(ZONE, 2018))
    hours, models = weather.hourly.index, [load_any(f"doe:{name}") for name in names]
    for model in models:
        set_period(model, hours, ZONE)
        report_only(model)
        building = next(model.objects("Building"))
        building.Minimum_Number_of_Warmup_Days = building.Maximum_Number_of_Warmup_Days = 1
    with ThreadPoolExecutor(2) as pool:
        for name, own in zip(names, pool.map(lambda model: site_energy(model, weather.text), models), strict=True):
            energy = end_uses(own.output.hourly, hours)
            print(f"{name}: {energy[fuels_in(energy)].sum(axis=None) / own.total_kwh - 1:+.5%}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(references.MODELS))
