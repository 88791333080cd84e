import datetime as dt
from pathlib import Path

import pandas as pd
import pytest

from hybrid.building.climate import in_weather
from hybrid.building.model import parse
from hybrid.building.period import set_period
from hybrid.inputs import references
from hybrid.inputs.weather.epw import lay_on, read_epw
from hybrid.inputs.weather.warming import warmed
from hybrid.simulation.run import Failure, Job, run

EMPTY_SITE = """
Version, 25.2; Timestep, 4; Building, Site; GlobalGeometryRules, UpperLeftCorner, Counterclockwise, World;
"""


@pytest.fixture(scope="session")
def engine_sees():
    """The hourly values of some of EnergyPlus's variables, less the word "Site", for a model and the text of an EPW."""

    def engine_sees(model, epw_text, variables):
        names = {name: name if name.startswith("Zone") else f"Site {name}" for name in variables}
        requests = "".join(f"Output:Variable, *, {name}, Hourly;" for name in names.values())
        output = run(Job("site", model.text() + requests, epw_text, None), 300)
        assert not isinstance(output, Failure), output.log
        return pd.DataFrame({name: output.hourly.filter(like=full.upper()).iloc[:, 0] for name, full in names.items()})

    return engine_sees


@pytest.fixture
def empty_site():
    """A model without a building, which runs a year in well under a second, with some more objects."""
    return lambda objects="": parse(EMPTY_SITE + objects)


@pytest.fixture
def site_weather(engine_sees, empty_site):
    """The same on a study's dates."""

    def site_weather(first, last, variables, *, epw="tmy3:Chicago", objects="", warming=None):
        file, model = read_epw(references.locate(str(epw), Path())), empty_site(objects)
        clock = dt.timezone(dt.timedelta(hours=file.utc_offset_h))
        usual = lay_on(file, dt.date.fromisoformat(first), dt.date.fromisoformat(last), clock)
        weather = warmed(usual, warming) if warming else usual
        set_period(model, usual.hourly.index, "UTC")
        return engine_sees(in_weather(model, weather, usual=usual), weather.text, variables)

    return site_weather


@pytest.fixture
def chicago_with(tmp_path):
    """Chicago's typical year with only some months, with some fields replaced, or without its ground temperatures."""

    def chicago_with(months=range(1, 13), fields=None, ground=True):
        lines = references.locate("tmy3:Chicago", Path()).read_text().splitlines()
        rows = [row for month in months for row in lines[8:] if row.startswith(f",{month},", 4)]
        rows = [[str((fields or {}).get(at, cell)) for at, cell in enumerate(row.split(","))] for row in rows]
        lines[3] = lines[3] if ground else "GROUND TEMPERATURES,0"
        lines[7] = f"DATA PERIODS,1,1,Data,Sunday,{rows[0][1]}/1,{rows[-1][1]}/{rows[-1][2]}"
        (tmp_path / "part.epw").write_text("\n".join([*lines[:8], *map(",".join, rows), ""]))
        return tmp_path / "part.epw"

    return chicago_with
