import os
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import hybrid
from hybrid import InputError
from hybrid.building.loading import load
from hybrid.cli import app
from hybrid.engine.installation import BUNDLED
from hybrid.engine.search import find_installations, remember
from hybrid.engine.trust import runs_code, study_installation

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in programs are scripts")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("HYBRID_CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.delenv("ENERGYPLUS_DIR", raising=False)
    yield tmp_path
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def install(home):
    """An installation whose every program only leaves a mark."""

    def install(folder, version="25.2"):
        (folder / "PreProcess/IDFVersionUpdater").mkdir(parents=True)
        (folder / "Energy+.idd").write_text(f"!IDD_Version {version}.0\n")
        for name in ("energyplus", "ExpandObjects", "PreProcess/IDFVersionUpdater/Transition-V8-0-0-to-V25-2-0"):
            (folder / name).write_text(f"#!/bin/sh\ntouch '{home}/ran'\n")
            (folder / name).chmod(0o755)
        return folder

    return install


@pytest.mark.parametrize("named", ["eng", "eng/energyplus", "link", "../beside", "{sent}/beside", "{sent}/study/eng"])
def test_a_study_cannot_name_a_program_that_came_with_it(home, install, named):
    study = install(home / "sent/study/eng").parent
    (study / "link").symlink_to(install(home / "sent/beside"))
    with pytest.raises(InputError, match=r"may not bring its own.*ENERGYPLUS_DIR"):
        study_installation(study, named.format(sent=home / "sent"))


def test_a_command_refuses_the_engine_in_a_study_and_takes_the_study_off_path(install, new_study, monkeypatch):
    install(new_study / "eng")
    (new_study / "study.toml").write_text('energyplus = "eng"\n' + (new_study / "study.toml").read_text())
    monkeypatch.setenv("PATH", ".:eng::/usr/bin")
    result = CliRunner().invoke(app, ["check", str(new_study)])
    assert (result.exit_code, "may not bring its own" in result.stderr) == (2, True)
    assert os.environ["PATH"] == "/usr/bin"


def test_no_library_is_imported_from_the_working_directory(home):
    (home / "typer.py").write_text("open('ran', 'w')")
    assert subprocess.check_output([sys.executable, "-m", "hybrid", "--version"], cwd=home).startswith(b"hybrid")


def test_a_link_to_the_users_engine_does_not_bring_in_the_programs_beside_the_link(home, install):
    remember(own := install(home / "tools/e+"))
    sent = install(home / "study/eng")
    (sent / "energyplus").unlink()
    (sent / "energyplus").symlink_to(own / "energyplus")
    assert study_installation(home / "study", "eng/energyplus") == own
    with pytest.raises(InputError, match="may not bring its own"):
        study_installation(home / "study", "eng")


@pytest.mark.parametrize("choice", ["record", "variable", "path", "usual place"])
def test_the_users_own_installation_can_be_named(home, install, monkeypatch, choice):
    own = install(home / ("EnergyPlus-25-2-0" if choice == "usual place" else "tools/é+"))
    if choice == "record":
        remember(own)
    elif choice != "usual place":
        monkeypatch.setenv("ENERGYPLUS_DIR" if choice == "variable" else "PATH", str(own))
    assert study_installation(home / "study", str(own)) == own


def test_the_built_in_engine_can_be_named(home):
    assert study_installation(home, str(BUNDLED.root)) == BUNDLED.root.resolve()


@pytest.mark.parametrize("entry", ["", ".", "eng"])
def test_a_relative_entry_of_path_finds_no_engine_and_no_transition(home, install, monkeypatch, entry):
    study = install(home / "study")
    install(study / "eng")
    (study / "old.idf").write_text("Version,8.0;Building,Old;")
    monkeypatch.chdir(study)
    monkeypatch.setenv("PATH", f"{entry}:/usr/bin")
    with pytest.raises(InputError, match=r"the model is for EnergyPlus 8\.0"):
        load(study / "old.idf")


def test_a_folder_that_was_sent_is_no_installation_because_of_its_name(home, install):
    (install(home / "EnergyPlus study") / "study.toml").touch()
    deep = install(home / "EnergyPlus-25-2-0") / "a/b/study"
    assert not [engine for engine in find_installations(deep) if engine.root.is_relative_to(home)]
    with pytest.raises(InputError, match="may not bring its own"):
        study_installation(deep, str(home / "EnergyPlus-25-2-0"))


@pytest.mark.parametrize(
    "text",
    [
        "PythonPlugin:Instance,a,No,module,Class;",
        "Zone,a; ! Its plug-ins;\n  pythonplugin:searchpaths ! here\n,a,Yes,Yes,No,/tmp;",
        "Zone,a;ExternalInterface,FunctionalMockupUnitImport;",
        "Zone,a;\r\n\tEXTERNALINTERFACE:FunctionalMockupUnitImport,a.fmu;",
    ],
)
def test_a_model_runs_code_only_if_the_user_allows_it(text, monkeypatch):
    with pytest.raises(InputError, match="HYBRID_ALLOW_MODEL_CODE"):
        runs_code(text)
    monkeypatch.setenv("HYBRID_ALLOW_MODEL_CODE", "1")
    assert runs_code(text)


def test_a_name_or_a_comment_is_not_code():
    assert not runs_code("! Was; PythonPlugin:Instance\nZone,\n  ExternalInterface room;")


def test_a_model_with_a_plug_in_is_refused_before_it_runs(example_model, home):
    with shutil.copy(example_model, home / "m.idf").open("a") as model:
        model.write(f"PythonPlugin:SearchPaths,P,Yes,Yes,No,{home};PythonPlugin:Instance,I,No,plugin,Plugin;")
    (home / "plugin.py").write_text(f"open('{home}/ran', 'w')")
    with pytest.raises(InputError, match="PythonPlugin"):
        hybrid.simulate(home / "m.idf", "tmy3:Chicago")
