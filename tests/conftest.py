import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from threadpoolctl import threadpool_limits

import hybrid
from tools.rig import Rig

ROOT = Path(__file__).parents[1]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that uses one of these fixtures runs EnergyPlus."""
    for item in items:
        if {"outcome", "new_study", "rig"} & set(item.fixturenames):
            item.add_marker("engine")


@pytest.fixture(scope="session")
def common_folder(tmp_path_factory):
    """One for all the processes of a test run."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session", autouse=True)
def one_thread_for_each_process():
    """The processes fill the cores, so idle threads of the numerical libraries would only spin."""
    with pytest.MonkeyPatch.context() as patch, threadpool_limits(1):
        for library in ("OMP", "OPENBLAS"):  # For those that are loaded later.
            patch.setenv(f"{library}_NUM_THREADS", "1")
        yield


@pytest.fixture(scope="session", autouse=True)
def cache_of_its_own(tmp_path_factory, common_folder):
    """HYBRID_TEST_CACHE_DIR keeps the runs from one test run to the next."""
    with pytest.MonkeyPatch.context() as patch:
        folder = os.environ.get("HYBRID_TEST_CACHE_DIR") or common_folder / "cache"
        Path(folder).mkdir(exist_ok=True)
        patch.setenv("HYBRID_CACHE_DIR", str(folder))
        patch.setenv("HYBRID_CONFIG_DIR", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    folder = Path(os.environ["HYBRID_CACHE_DIR"])
    shutil.copytree(folder, tmp_path / "cache", ignore=shutil.ignore_patterns("runs", "*.partial"))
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
def outcome(tmp_path_factory, common_folder):
    """One process runs the study, and each opens a copy."""
    first = common_folder / "first" / "étude 1"
    with FileLock(common_folder / "study.lock"):
        if not first.exists():
            hybrid.run(_short_example(first))
    return hybrid.run(shutil.copytree(first, tmp_path_factory.mktemp("run") / first.name))


@pytest.fixture
def finished_study(outcome, tmp_path):
    """A copy of the finished study that a test may change."""
    return shutil.copytree(outcome.study.folder, tmp_path / "study")


@pytest.fixture(scope="session")
def rig():
    """Survey a model for some days, ready to be driven."""
    return Rig
