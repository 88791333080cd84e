"""EnergyPlus's own account of a run's energy, from its tabular report, to hold the product's figures against."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from hybrid.building.model import Model
from hybrid.core.errors import SimulationError
from hybrid.engine.log import error_lines, read_log, read_output_text
from hybrid.simulation.output import Output, read_output


@dataclass(frozen=True, kw_only=True)
class SiteEnergy:
    total_kwh: float
    net_kwh: float
    """Less the electricity that is generated on the site."""
    output: Output
    """Whatever else the model reports."""


def site_energy(model: Model, weather: str) -> SiteEnergy:
    """Run a copy of the model with its annual building utility performance summary, which covers any run period."""
    model = model.copy()
    model.remove("Output:Table:*", "OutputControl:Table:Style", "OutputControl:Files")
    model.add("Output:Table:SummaryReports").obj[1:] = ["AnnualBuildingUtilityPerformanceSummary"]
    model.add("OutputControl:Table:Style", Column_Separator="Comma", Unit_Conversion="JtoKWH")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, content in {"in.idf": model.text().encode(), "in.epw": weather.encode(), **model.files}.items():
            (folder / file).write_bytes(content)
        if model.engine.execute(["-w", "in.epw", "in.idf"], folder, 3600) != 0:
            raise SimulationError("\n".join(error_lines(read_log(folder))))
        figures = dict(re.findall(r"(?m)^,(Total|Net) Site Energy,([^,]+)", read_output_text(folder / "eplustbl.csv")))
        return SiteEnergy(total_kwh=float(figures["Total"]), net_kwh=float(figures["Net"]), output=read_output(folder))
