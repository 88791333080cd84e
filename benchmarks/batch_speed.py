"""The schedule combinations three ways, one after another: hybrid, a bare process pool, and an eppy script.

    python benchmarks/batch_speed.py INSTALLATION MODEL [LAST_DAY [LEVEL...]]

INSTALLATION has the EnergyPlus 25.2 executable and its IDD, which eppy needs. The pool and the script are given
ready-made models with the reference model's own reports, and are not charged for making them or reading results.
"""

import datetime as dt
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from eppy.modeleditor import IDF
from eppy.runner.run_functions import runIDFs

from hybrid.building.driven import DrivenModel, Wiring
from hybrid.building.loading import load_any
from hybrid.building.model import parse
from hybrid.building.outputs import end_uses
from hybrid.building.period import set_period
from hybrid.building.survey import read_survey, survey_text
from hybrid.drivers import DRIVERS, scaled
from hybrid.inputs import references
from hybrid.inputs.calendar import Calendar, standard_time
from hybrid.inputs.weather import lay_on, read_epw
from hybrid.simulation.batch import Batch
from hybrid.simulation.output import read_output
from hybrid.simulation.run import Job

ZONE, CORES = "America/Chicago", os.cpu_count()


def main(installation: Path, name: str, last: dt.date, levels: list[float]) -> None:
    weather = lay_on(
        read_epw(references.locate("tmy3:Chicago", Path())), dt.date(2018, 1, 1), last, standard_time(ZONE, 2018)
    )
    hours, model = weather.hourly.index, load_any(name)
    set_period(model, hours, ZONE)
    with Batch(logs=Path("logs")) as batch:
        (first,) = batch.run([Job("survey", survey_text(model), weather.text, len(hours))], count=1, label="")
    survey, days = read_survey(first.hourly, first.design, first.tables, hours), Calendar(ZONE).describe(hours)
    installed = {load: survey.installed(load) for load in ("lighting", "equipment")}
    wiring = Wiring(installed_kw=installed, setback_k={"heating": 5, "cooling": 3}, ventilation="in_use")
    own = end_uses(first.hourly, hours)[["lighting_kwh", "equipment_kwh"]].assign(
        hvac_in_use=DrivenModel(model, survey, days, wiring).own_plant_hours(), occupancy=survey.share("occupancy")
    )
    operations = [scaled(own, dict(zip(DRIVERS, each, strict=True)), installed) for each in product(levels, repeat=3)]

    start = time.perf_counter()
    driven = DrivenModel(model, survey, days, wiring)
    with Batch(logs=Path("logs")) as batch:
        jobs = (Job(str(n), driven.text(each), weather.text, len(hours)) for n, each in enumerate(operations))
        ours = [end_uses(run.hourly, hours) for run in batch.run(jobs, count=len(operations), label="")]
    seconds = time.perf_counter() - start
    print(f"{name}, {len(hours) // 24} days, {len(operations)} runs: hybrid {seconds:.1f} s", flush=True)

    epw = Path("weather.epw").resolve()
    epw.write_text(weather.text, encoding="utf-8")
    paths = [Path(f"{number}.idf").resolve() for number in range(len(operations))]
    for path, operation in zip(paths, operations, strict=True):
        ready = parse(driven.text_to_keep(operation))
        path.write_text(ready.text(), encoding="utf-8")

    def report(label: str, start: float) -> None:
        taken = time.perf_counter() - start
        print(f"  {label}: {taken:.1f} s, {taken / seconds:.2f} times ours", flush=True)
        for number in (0, len(paths) // 2, len(paths) - 1):
            # The model's own reports add stamps for every time step, after which the hourly columns are blank.
            theirs = end_uses(read_output(Path(f"{label} {number}")).hourly.iloc[: len(hours)], hours)
            print(
                f"    run {number + 1}: hours differ by at most {(ours[number] - theirs).abs().max(axis=None):.1g} kWh"
            )

    start = time.perf_counter()
    commands = [[installation / "energyplus", "-w", epw, "-d", f"pool {path.stem}", path] for path in paths]
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(lambda command: subprocess.run(command, check=True, capture_output=True), commands))
    report("pool", start)

    start = time.perf_counter()
    IDF.setiddname(str(installation / "Energy+.idd"))
    options = {"ep_version": "25-2-0", "verbose": "q", "idd": str(installation / "Energy+.idd")}
    folders = {path: str(Path(f"eppy {path.stem}").resolve()) for path in paths}
    runIDFs([(IDF(str(path), str(epw)), options | {"output_directory": folders[path]}) for path in paths], CORES)
    report("eppy", start)


if __name__ == "__main__":
    installation, name, last, *levels = [*sys.argv[1:], "2018-12-31"][: max(3, len(sys.argv) - 1)]
    root = Path(installation).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["HYBRID_CACHE_DIR"] = str(Path(folder, "cache"))
        main(root, name, dt.date.fromisoformat(last), [float(level) for level in levels] or [0.3, 0.6, 0.9])
