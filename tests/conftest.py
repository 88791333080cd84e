import datetime as dt
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import hybrid
from hybrid.building.driven import DrivenModel, Wiring
from hybrid.building.loading import load
from hybrid.building.outputs import end_uses
from hybrid.building.period import set_period
from hybrid.building.survey import read_survey, survey_text
from hybrid.inputs import references
from hybrid.inputs.calendar import Calendar, standard_time
from hybrid.inputs.weather import lay_on, read_epw
from hybrid.simulation.output import Output
from hybrid.simulation.run import Job, run

ROOT = Path(__file__).parents[1]
ZONE = "America/Chicago"


@pytest.fixture(scope="session", autouse=True)
def cache_of_its_own(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYBRID_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    folder = Path(os.environ["HYBRID_CACHE_DIR"])
    shutil.copytree(folder, tmp_path / "cache", ignore=shutil.ignore_patterns("runs"))
    monkeypatch.setenv("HYBRID_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache/runs"


@pytest.fixture(scope="session")
def example_model():
    return ROOT / "idf_templates/fan_coil_office.idf"


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared/data"
    if not folder.is_dir():
        pytest.skip("the reference data sets are not here")
    return folder


def _short_example(folder):
    """The example cut to nine weeks, with its scenarios starting on 15 June."""
    hybrid.init(folder)
    with (folder / "study.toml").open("a") as study:
        study.write("\n[period]\nend = 2018-07-02\n\n[training]\nparticles = 4\niterations = 3\n")
    for path in (folder / "scenarios").iterdir():
        path.write_text(path.read_text().replace("2018-08-22", "2018-06-15"))
    return folder


@pytest.fixture
def new_study(tmp_path):
    """With too few simulations to tune any parameter."""
    folder = _short_example(tmp_path / "study")
    with (folder / "study.toml").open("a") as study:
        study.write("\n[calibration]\nsimulations = 3\n")
    return folder


@pytest.fixture(scope="session")
def outcome(tmp_path_factory):
    return hybrid.run(_short_example(tmp_path_factory.mktemp("run") / "étude 1"))


@pytest.fixture
def finished_study(outcome, tmp_path):
    """A copy of the finished study that a test may change."""
    return shutil.copytree(outcome.study.folder, tmp_path / "study")


@pytest.fixture(scope="session")
def rig():
    """Survey a model for some days, ready to be driven."""

    def build(model, first, last, *, zone=ZONE, epw=None, installed_kw=None):
        model = load(references.locate(str(model), ROOT)) if isinstance(model, str | Path) else model
        first, last = dt.date.fromisoformat(first), dt.date.fromisoformat(last)
        epw = read_epw(epw or references.locate("tmy3:Chicago", ROOT))
        weather = lay_on(epw, first, last, standard_time(zone, first.year))
        hours = weather.hourly.index
        set_period(model, hours, zone)

        def simulate(text):
            output = run(Job("test", text, weather.text, len(hours), model.files, model.engine), 300)
            assert isinstance(output, Output), output.log[-3000:]
            return output

        before = simulate(survey_text(model))
        survey = read_survey(before.hourly, before.design, before.tables, hours)
        installed = installed_kw or {name: survey.installed(name) for name in ("lighting", "equipment")}
        days = Calendar(zone, "US").describe(hours)
        wiring = Wiring(installed_kw=installed, setback_k={"heating": 5, "cooling": 3}, ventilation="in_use")
        driven = DrivenModel(model, survey, days, wiring)

        def operation(seed=0, hvac=0.5):
            rng = np.random.default_rng(seed)
            share = hvac * days["hour"].between(7, 19)
            loads = {f"{name}_kwh": kw * rng.uniform(0.05, 1, len(hours)) for name, kw in installed.items()}
            return pd.DataFrame(loads | {"hvac_in_use": share, "occupancy": share}, index=hours)

        def drive(operation):
            output = simulate(driven.text(operation))
            return end_uses(output.hourly, hours), output

        return SimpleNamespace(**locals())

    return build
