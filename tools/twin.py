"""Simulated twins of the example's office on other supplies, for the tests and the benchmarks."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from hybrid.building.loading import load
from hybrid.building.model import parse
from hybrid.building.solar import SolarArray, add_solar
from hybrid.building.supply import burn_metered_fuels, use_district_plant
from hybrid.building.tuning import tune
from hybrid.core.fuels import FUELS
from hybrid.inputs.meters.readings import write_hourly
from tools.rig import Rig

OFFICE = Path(__file__).parents[1] / "idf_templates/fan_coil_office.idf"
STUDY = """format = 1
model = "office.idf"
weather = "tmy3:Chicago"
timezone = "America/Chicago"
period = {{ start = {first}, end = {last} }}
{more}
[[meters]]
file = "meters.csv"
simulated = true
"""


def twin_study(
    folder: Path,
    first: str,
    last: str,
    *,
    meters: Sequence[str],
    planted: Mapping[str, float],
    fuels: Sequence[str] = ("gas_kwh",),
    solar_kw: float = 0,
    more: str = "",
) -> Path:
    """A study whose readings, with 1% noise, are of its own model with the `planted` factors and other hours of use.

    The true hours are kept in truth.csv. Panels are stated under [solar], and `more` is added to study.toml.
    """
    folder.mkdir(parents=True, exist_ok=True)
    model, supply = parse(OFFICE.read_text(encoding="utf-8")), [FUELS[name] for name in fuels]
    use_district_plant(model, supply)
    model = load(OFFICE, text=model.text())
    burn_metered_fuels(model, supply)
    (folder / "office.idf").write_text(model.text(), encoding="utf-8")

    tune(model, planted)
    if solar_kw:
        add_solar(model, SolarArray(kw=solar_kw), latitude=42)
        more = f"solar.kw = {solar_kw}\n{more}"
    rig = Rig(model, first, last)
    operation = rig.office_operation(1, lighting=0.5, equipment=0.45, hvac=0.8)
    operation = operation.assign(**operation[["hvac_in_use", "occupancy"]].clip(upper=1))
    truth = rig.drive(operation)[0]
    readings = truth * np.random.default_rng(1).normal(1, 0.01, truth.shape)
    write_hourly(truth, folder / "truth.csv")
    write_hourly(readings.join(operation["hvac_in_use"]).reindex(columns=meters, fill_value=0), folder / "meters.csv")
    (folder / "study.toml").write_text(STUDY.format(first=first, last=last, more=more), encoding="utf-8")
    return folder
