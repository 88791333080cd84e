"""The main job on real readings: the south wing of Building 59 (Luo et al. 2022, doi:10.1038/s41597-022-01257-x).

    python benchmarks/building59.py ELE_CSV STUDY_FOLDER

The model is a reference office and the weather a typical year, so neither is the building's own.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd

import hybrid
from hybrid.report.words import verdict

COLUMNS = {"lig_S": "lighting_kwh", "mels_S": "equipment_kwh", "hvac_S": "hvac_kwh"}


def tidy(source: Path) -> pd.DataFrame:
    """Half-hourly kW as kWh. A zero on the HVAC meter is a dropout."""
    kwh = pd.read_csv(source, index_col=0)[list(COLUMNS)].rename(columns=COLUMNS).rename_axis("timestamp") / 2
    kwh["hvac_kwh"] = kwh["hvac_kwh"].mask(kwh["hvac_kwh"] == 0)
    return kwh.assign(electricity_kwh=kwh.sum(axis=1, skipna=False))


def main(source: Path, study: Path) -> None:
    if not study.exists():
        with tempfile.TemporaryDirectory() as folder:
            tidy(source).to_csv(meters := Path(folder, "south_wing.csv"))
            hybrid.init(
                study, model="doe:small_office", weather="tmy3:San.Francisco", meters=meters, timezone="US/Pacific"
            )
    outcome = hybrid.run(study)
    print(verdict(outcome.calibration), outcome.seconds)
    for name, meter in outcome.calibration.meters.items():
        print(name, meter)
    print(outcome.calibration.coverage, outcome.training.validation, sep="\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
