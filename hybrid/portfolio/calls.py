"""One call for each command. `source` is the main table or a TOML file, whose settings the keywords override.

With `out`, a call also writes its report and CSV files to that folder.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import pandas as pd

from hybrid.benchmarking.saved import as_json
from hybrid.events import Progress, silent
from hybrid.inputs.portfolio_settings import PortfolioSettings
from hybrid.inputs.references import Location
from hybrid.inputs.studies import StudyResults, read_studies
from hybrid.portfolio import folder
from hybrid.portfolio.settings_file import own_wording, settings_for
from hybrid.spreadsheet import as_csv

if TYPE_CHECKING:
    from hybrid.benchmarking.levels.analysis import Levels
    from hybrid.benchmarking.peers.analysis import Peers
    from hybrid.benchmarking.stock.analysis import Stock
    from hybrid.profiles.analysis import Profiles

Table: TypeAlias = Location | pd.DataFrame
S = TypeVar("S", bound=PortfolioSettings)
R = TypeVar("R", "Profiles", "Levels", "Peers", "Stock")


def load_profiles(
    source: Table | pd.Series | Sequence[Location] | None = None,
    *,
    out: Location | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> "Profiles":
    """Cluster hourly loads: meter files, or a table with the hours as its index and a column per building."""
    from hybrid.profiles.analysis import analyse
    from hybrid.profiles.loads import read_loads
    from hybrid.profiles.settings import ProfileSettings

    def run(chosen: ProfileSettings, studies: Sequence[StudyResults], progress: Progress) -> "Profiles":
        loads, buildings, notes = read_loads(chosen, studies)
        return analyse(loads, buildings, chosen, notes, progress)

    def files(result: "Profiles") -> dict[str, str]:
        return {f"schedules/{name}.idf": text for name, text in result.schedules().items()}

    return _call("profiles", ProfileSettings, "meters", source, settings, run, files, out, progress)


def levels(
    source: Table | None = None, *, out: Location | None = None, progress: Progress = silent, **settings: Any
) -> "Levels":
    """Rate buildings as light, mid or heavy users from a table of their monthly use."""
    from hybrid.benchmarking.levels.analysis import analyse
    from hybrid.benchmarking.levels.settings import LevelSettings

    def files(result: "Levels") -> dict[str, str]:
        return {"levels.json": as_json(result.rule, "levels")}

    return _call("levels", LevelSettings, "usage", source, settings, analyse, files, out, progress)


def peers(
    source: Table | None = None, *, out: Location | None = None, progress: Progress = silent, **settings: Any
) -> "Peers":
    """Group a table of buildings by their traits, and rank each among its peers."""
    from hybrid.benchmarking.peers.analysis import PeerSettings, analyse

    def files(result: "Peers") -> dict[str, str]:
        return {"peers.json": as_json(result.model, "peers")}

    return _call("peers", PeerSettings, "buildings", source, settings, analyse, files, out, progress)


def stock(
    source: Table | None = None, *, out: Location | None = None, progress: Progress = silent, **settings: Any
) -> "Stock":
    """Model the energy use of a table of buildings and, given a `climate`, project it."""
    from hybrid.benchmarking.stock.analysis import analyse
    from hybrid.benchmarking.stock.settings import StockSettings

    return _call("stock", StockSettings, "buildings", source, settings, analyse, lambda _: {}, out, progress)


def _call(
    command: str,
    kind: type[S],
    key: str,
    source: Any,
    options: Mapping[str, Any],
    analyse: Callable[[S, Sequence[StudyResults], Progress], R],
    files: Callable[[R], dict[str, str]],
    out: Location | None,
    progress: Progress,
) -> R:
    with own_wording():
        settings, inputs = settings_for(command, kind, key, source, options)
        if out is not None:
            folder.earlier_files(Path(out), command)  # Refuse before the work, not after it.
        result = analyse(settings, read_studies(settings), progress)
        if out is not None:
            from hybrid.report.portfolio import render

            tables = result.tables().items()
            texts = {f"{name}.csv": as_csv(table.reset_index(allow_duplicates=True)) for name, table in tables}
            about = {"name": result.name, "simulated": settings.simulated}
            summary = about | result.summary() | {"notes": list(map(asdict, result.notes))}
            page = render(command, result, simulated=settings.simulated)
            folder.write(Path(out), command, texts | files(result) | {"report.html": page}, summary, inputs)
    return result
