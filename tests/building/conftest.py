import re
from pathlib import Path

import pandas as pd
import pytest

from hybrid.building.loading import load
from hybrid.building.outputs import end_uses
from tools.rig import Rig

CASES = Path(__file__).parent / "cases"


class Shop(Rig):
    """A case's one-zone model, open from 8:00 to 18:00 on weekdays, less the lines that match and with more."""

    def __init__(self, case, first, last=None, *, without="^$", more="", edit=lambda model: None):
        text = re.sub(rf"(?m)^({without}).*", "", (CASES / f"{case}.idf").read_text())
        model = load(CASES / f"{case}.idf", text=text + more)
        next(model.objects("SimulationControl")).Do_System_Sizing_Calculation = "Yes" if "System:" in more else "No"
        edit(model)
        super().__init__(model, first, last or first)

    def used(self, share=1.0, hours=(10, 19)):
        """Steady loads, and a share of the area in use in these hours."""
        in_use = share * self.days["hour"].between(*hours)
        return pd.DataFrame({"lighting_kwh": 0.5, "equipment_kwh": 0.5, "hvac_in_use": in_use, "occupancy": in_use})

    def watch(self, operation, *variables, **wiring):
        """Energy, and each variable summed over its keys, by civil hour. The plant must keep its sizes."""
        driven = self.rewired(**wiring)
        run = self.simulate(driven.text(operation) + "".join(f"Output:Variable,*,{name},Hourly;" for name in variables))
        assert run.sizes() == self.before.sizes()
        assert run.severe == self.before.severe
        watched = {name: run.hourly.filter(regex=f",{name.upper()}$").sum(axis=1).to_numpy() for name in variables}
        return end_uses(run.hourly, self.hours).assign(**watched).set_axis(self.days["hour"])


@pytest.fixture(scope="session")
def shop():
    return Shop
