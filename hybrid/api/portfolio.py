"""One call for each command. `source` is the main table or a TOML file, whose settings the keywords override.

With `out`, a call also writes its report and CSV files to that folder.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import pandas as pd

from hybrid.core.progress import Progress, silent
from hybrid.core.spreadsheet import as_csv
from hybrid.inputs.references import Location
from hybrid.portfolio.inputs.settings import PortfolioSettings
from hybrid.portfolio.inputs.settings_file import own_wording, settings_for
from hybrid.portfolio.inputs.studies import StudyResults, read_studies
from hybrid.portfolio.saved import as_json
from hybrid.results import portfolio_folder as folder

if TYPE_CHECKING:
    from hybrid.portfolio.levels.analysis import Levels
    from hybrid.portfolio.peers.analysis import Peers
    from hybrid.portfolio.profiles.analysis import Profiles
    from hybrid.portfolio.stock.analysis import Stock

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
    from hybrid.portfolio.profiles.analysis import analyse
    from hybrid.portfolio.profiles.loads import read_loads
    from hybrid.portfolio.profiles.settings import ProfileSettings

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
    from hybrid.portfolio.levels.analysis import analyse
    from hybrid.portfolio.levels.settings import LevelSettings

    def files(result: "Levels") -> dict[str, str]:
        return {"levels.json": as_json(result.rule, "levels")}

    return _call("levels", LevelSettings, "usage", source, settings, analyse, files, out, progress)


def peers(
    source: Table | None = None, *, out: Location | None = None, progress: Progress = silent, **settings: Any
) -> "Peers":
    """Group a table of buildings by their traits, and rank each among its peers."""
    from hybrid.portfolio.peers.analysis import PeerSettings, analyse

    def files(result: "Peers") -> dict[str, str]:
        return {"peers.json": as_json(result.model, "peers")}

    return _call("peers", PeerSettings, "buildings", source, settings, analyse, files, out, progress)


def stock(
    source: Table | None = None, *, out: Location | None = None, progress: Progress = silent, **settings: Any
) -> "Stock":
    """Model the energy use of a table of buildings and, given a `climate`, project it."""
    from hybrid.portfolio.stock.analysis import analyse
    from hybrid.portfolio.stock.settings import StockSettings

    return _call("stock", StockSettings, "buildings", source, settings, analyse, lambda _: {}, out, progress)


def _refuse_stale(path: Path) -> None:
    """`path` is a study or its results. Results that were copied away from their study have no inputs to go by."""
    from hybrid.workflow.freshness import check_up_to_date

    study = path.resolve().parent if (path / "usual.csv").exists() and path.resolve().name == "results" else path
    if (study / "study.toml").exists():
        check_up_to_date(study)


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
        for study in settings.studies:
            _refuse_stale(study.folder)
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
