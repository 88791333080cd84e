import os
import shutil
from pathlib import Path

import pytest

import hybrid
from tools.rig import Rig

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session", autouse=True)
def cache_of_its_own(tmp_path_factory):
    """HYBRID_TEST_CACHE_DIR keeps the runs from one test run to the next."""
    with pytest.MonkeyPatch.context() as patch:
        folder = os.environ.get("HYBRID_TEST_CACHE_DIR") or tmp_path_factory.mktemp("cache")
        patch.setenv("HYBRID_CACHE_DIR", str(folder))
        patch.setenv("HYBRID_CONFIG_DIR", str(tmp_path_factory.mktemp("config")))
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
    return Rig
