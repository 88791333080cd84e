"""What a run leaves behind, read from EnergyPlus's .eso, .eio and .err files."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hybrid.engine.log import read_log, read_output_text, severe_errors, warning_counts

STAMP = ["environment", "month", "day", "dst", "hour", "day_type"]
KEPT_TABLES = (
    "Zone Information",
    "Internal Gains Nominal",
    "Component Sizing Information",
    "Schedule",
    "Schedule - Hourly",
    "Schedule:Week:Daily",
)
END = b"End of Data"


@dataclass(frozen=True)
class Output:
    hourly: pd.DataFrame
    """The weather run: `STAMP`, then a column per meter ("NAME") or variable ("KEY,NAME"), in capitals."""
    design: pd.DataFrame
    """The same for sizing periods, if they were simulated."""
    tables: dict[str, list[list[str]]]
    """Rows of the .eio file, of the kinds in `KEPT_TABLES`."""
    severe: list[str]
    warnings: dict[str, int]

    def sizes(self) -> dict[str, str]:
        """Every flow rate and capacity that EnergyPlus sized, as it prints them."""
        return {", ".join(row[:-1]): row[-1] for row in self.tables.get("Component Sizing Information", [])}


def is_whole(folder: Path) -> bool:
    """EnergyPlus reports success even if it could not write."""
    files = (folder / "eplusout.eso", folder / "eplusout.eio")
    return all(file.exists() and END in file.read_bytes()[-100:] for file in files)


def read_output(folder: Path) -> Output:
    values = _read_eso(read_output_text(folder / "eplusout.eso"))
    last = values["environment"] == values["environment"].max()
    tables = defaultdict(list)
    for line in read_output_text(folder / "eplusout.eio").splitlines():
        kind, _, cells = line.strip().partition(",")
        if kind.endswith(KEPT_TABLES):
            tables[kind].append([cell.strip() for cell in cells.split(",")])
    log = read_log(folder)
    return Output(values[last], values[~last], dict(tables), severe_errors(log), warning_counts(log))


def _read_eso(text: str) -> pd.DataFrame:
    dictionary, _, data = text.partition("End of Data Dictionary")
    names = {code: name.upper() for code, name in re.findall(r"^(\d+),1,(.*) \[.*\] !Hourly", dictionary, re.MULTILINE)}
    columns: dict[str, list[str]] = {code: [] for code in names}
    stamps, environment = [], 0
    for line in data.splitlines():
        code, _, rest = line.partition(",")
        if code in columns:
            columns[code].append(rest)
        elif code == "1":
            environment += 1
        elif code == "2":
            _, month, day, dst, hour, _, _, day_type = rest.split(",")
            stamps.append((environment, int(month), int(day), int(dst), int(hour) - 1, day_type))
    values = pd.DataFrame({names[code]: list(map(float, cells)) for code, cells in columns.items()})
    return pd.concat([pd.DataFrame(stamps, columns=STAMP), values], axis=1)
