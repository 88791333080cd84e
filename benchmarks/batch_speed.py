"""The schedule combinations three ways, one after another: hybrid, a bare process pool, and an eppy script.

    python -m benchmarks.batch_speed INSTALLATION MODEL [LAST_DAY [LEVEL...]]

INSTALLATION has the EnergyPlus 25.2 executable and its IDD, which eppy needs. The pool and the script are given
ready-made models with the reference model's own reports, and are not charged for making them or reading results.
"""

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

from hybrid.building.driven import DrivenModel
from hybrid.building.model import parse
from hybrid.building.outputs import end_uses
from hybrid.simulation.output import read_output
from hybrid.study.drivers import DRIVERS, scaled
from tools.rig import Rig

CORES = os.cpu_count()


def main(installation: Path, name: str, last: str, levels: list[float]) -> None:
    rig = Rig(name, last=last)
    weather, hours, installed = rig.weather, rig.hours, rig.wiring.installed_kw
    own = end_uses(rig.before.hourly, hours)[["lighting_kwh", "equipment_kwh"]].assign(
        hvac_in_use=rig.driven.own_plant_hours(), occupancy=rig.survey.share("occupancy")
    )
    operations = [scaled(own, dict(zip(DRIVERS, each, strict=True)), installed) for each in product(levels, repeat=3)]

    start = time.perf_counter()
    driven = DrivenModel(rig.model, rig.survey, rig.days, rig.wiring)
    ours = rig.energy(map(driven.text, operations), len(operations))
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
        main(root, name, last, [float(level) for level in levels] or [0.3, 0.6, 0.9])
