"""A survey that 0.3.0 stored still drives its model."""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from hybrid.building.driven import DrivenModel, Wiring
from hybrid.building.loading import load
from hybrid.building.model import parse
from hybrid.building.survey import Survey
from hybrid.results import records


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with zipfile.ZipFile(Path(__file__).parents[1] / "results/stored/0.3.0.zip") as archive:
        archive.extractall(folder)
    return folder / "study", load(folder / "study/idf_templates/fan_coil_office.idf")


def driven_text(study, model):
    stages = study / "results/stages"
    wiring = Wiring(**json.loads((stages / "calibrate.json").read_bytes())["wiring"])
    days, operation = (pd.read_parquet(stages / f"calibrate.{name}.parquet") for name in ("conditions", "operation"))
    return DrivenModel(model, records.load(Survey, stages.parent, "calibrate.survey"), days, wiring).text(operation)


def test_its_schedules_are_those_that_it_was_calibrated_with(stored):
    study, model = stored
    start = "Schedule:Day:Hourly,hybrid"
    calibrated = (study / "results/calibrated.idf").read_text(encoding="utf-8")
    assert driven_text(study, model).partition(start)[2] == calibrated.partition(start)[2] != ""


def test_what_it_did_not_cover_is_left_as_it_is(stored):
    study, model = stored
    more = """OtherEquipment,Tills,Electricity,Zone,Unknown,EquipmentLevel,3000;
        ThermostatSetpoint:SingleHeatingOrCooling,One,Unknown;
        ZoneControl:Thermostat,Single,Zone,Unknown,ThermostatSetpoint:SingleHeatingOrCooling,One;"""
    driven = parse(driven_text(study, parse(model.text() + more)))
    tills, (*_, control) = next(driven.objects("OtherEquipment")), driven.objects("ZoneControl:Thermostat")
    assert (tills.Schedule_Name, tills.Design_Level) == ("Unknown", 3000)
    assert (control.Control_Type_Schedule_Name, control.Control_1_Name) == ("Unknown", "One")
