"""A real gatehouse from its bills and a generated model: fitted to 2012, with 2013 held out.

    python benchmarks/entrance_building.py DATA_FOLDER STUDY_FOLDER

The bills and weather are NREL's, for its site entrance building in Golden, Colorado.
"""

import sys
from pathlib import Path

import hybrid
from hybrid.core.metrics import fit_of


def main(data: Path, study: Path) -> None:
    if not study.exists():
        first, second = (data / f"SRRL_{year}AMY_60min.epw" for year in (2012, 2013))
        bills = [data / "electric_bills.csv", data / "gas_bills.csv"]
        hybrid.init(study, floor_area=79, floors=1, weather=first, meters=bills, timezone="America/Denver")
        (study / "weather" / second.name).write_bytes(second.read_bytes())
        text = (study / "study.toml").read_text(encoding="utf-8")
        text = text.replace(f'"weather/{first.name}"', f'["weather/{first.name}", "weather/{second.name}"]')
        (study / "study.toml").write_text(text + "\n[calibration]\nheld_out_from = 2013-01-01\n", encoding="utf-8")
    calibration = hybrid.calibrate(study)
    print(f"{calibration.simulations} simulations")
    for use, bills in calibration.billed.items():
        for held_out, own in bills.groupby("held_out"):
            print(use, "2013, held out:" if held_out else "2012:", fit_of(own, "monthly"))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
