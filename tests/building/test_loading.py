import os
import sys
from pathlib import Path

import pytest

from hybrid import InputError, SimulationError
from hybrid.building.loading import load
from hybrid.building.outputs import end_uses
from hybrid.engine.installation import BUNDLED
from hybrid.inputs import references

pytestmark = pytest.mark.engine
OLDER = os.environ.get("HYBRID_TEST_OLDER_ENGINE")


def follows(building):
    operation = building.operation()
    energy = building.drive(operation)[0]
    return energy["lighting_kwh"].to_numpy() == pytest.approx(operation["lighting_kwh"].to_numpy(), rel=2e-3)


def test_epjson_gives_the_same_as_its_idf(rig, tmp_path):
    idf = references.locate("doe:small_office", tmp_path)
    (tmp_path / "office.idf").write_bytes(idf.read_bytes())
    assert BUNDLED.execute(["--convert-only", "office.idf"], tmp_path, 60) == 0
    one, other = (rig(model, "2018-07-18", "2018-07-19") for model in (idf, tmp_path / "office.epJSON"))
    energy = [end_uses(each.before.hourly, each.hours).sum().tolist() for each in (one, other)]
    assert energy[1] == pytest.approx(energy[0], rel=1e-3)
    assert follows(other)


def test_a_wrong_epjson_gives_the_engines_own_error(tmp_path):
    (tmp_path / "m.epJSON").write_text('{"Timestep": {"T": {"number_of_timesteps_per_hour": "many"}}}')
    with pytest.raises(SimulationError, match="Timestep"):
        load(tmp_path / "m.epJSON")


def test_loads_on_spaces_and_space_lists_are_driven(rig, example_model):
    model = load(example_model)
    zones = [zone.Name for zone in model.objects("Zone")]
    for zone in zones:
        model.add("Space", Name=f"{zone} desks", Zone_Name=zone)
    for surface in model.objects("BuildingSurface:Detailed"):
        surface.Space_Name = f"{surface.Zone_Name} desks"
    model.add("SpaceList", Name="Desks").obj.extend(f"{zone} desks" for zone in zones[:3])
    next(model.objects("Lights")).Zone_or_ZoneList_or_Space_or_SpaceList_Name = "Desks"
    next(model.objects("Zone")).Multiplier = 3
    building = rig(model, "2018-07-18", "2018-07-18")
    assert building.survey.installed("lighting") == pytest.approx(5 * 400 * 9 / 1000)
    assert follows(building)


def test_a_missing_schedule_file_is_named(example_model, tmp_path):
    (tmp_path / "m.idf").write_text(example_model.read_text() + r"Schedule:File,S,,C:\Users\a\loads.csv,1,0;")
    with pytest.raises(InputError, match=r"refers to C:.*loads\.csv"):
        load(tmp_path / "m.idf")
    (tmp_path / "loads.csv").write_text("1\n")
    assert load(tmp_path / "m.idf").files == {"input-1-loads.csv": b"1\n"}
    assert load(tmp_path / "m.idf").copy().sources == [tmp_path / "loads.csv"]


@pytest.mark.skipif(not OLDER, reason="HYBRID_TEST_OLDER_ENGINE names no second EnergyPlus")
def test_a_model_of_another_version_runs_on_its_own_engine(rig, monkeypatch):
    path = Path(OLDER, "pyenergyplus/data/model/RefBldgSmallOfficeNew2004_Chicago.idf")
    assert load(path, energyplus=Path(OLDER)).engine.version < BUNDLED.version
    monkeypatch.setenv("ENERGYPLUS_DIR", OLDER)
    building = rig(path, "2018-07-18", "2018-07-19")
    assert building.model.engine.root == Path(OLDER).resolve()
    assert follows(building)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in programs are scripts")
def test_an_old_model_is_upgraded_as_a_copy_by_each_transition_in_turn(example_model, tmp_path):
    """No package has EnergyPlus's transition programs, so these stand-ins only rewrite the version."""
    updater = tmp_path / "EnergyPlus/PreProcess/IDFVersionUpdater"
    updater.mkdir(parents=True)
    (tmp_path / "EnergyPlus/Energy+.idd").write_text("!IDD_Version 25.2.0\n")
    (tmp_path / "EnergyPlus/energyplus").touch(0o755)
    for old, new in (("24.2", "25.1"), ("25.1", "25.2")):
        program = updater / f"Transition-V{old}-0-to-V{new}-0".replace(".", "-")
        edit = f"path.write_text(path.read_text().replace('Version,{old}', 'Version,{new}'))"
        program.write_text(f"#!{sys.executable}\nimport pathlib, sys\npath = pathlib.Path(sys.argv[1])\n{edit}\n")
        program.chmod(0o755)
    path = tmp_path / "old.idf"
    path.write_text("Version,24.2;Building,Old;")
    model = load(path, energyplus=tmp_path / "EnergyPlus")
    assert (model.upgraded_from, next(model.objects("Version")).Version_Identifier) == ((24, 2), "25.2")
    assert path.read_text() == "Version,24.2;Building,Old;"
    path.write_text("Version,8.7;Building,Older;")
    with pytest.raises(InputError, match=r"EnergyPlus 8\.7, and the built-in engine is 25\.2.*IDFVersionUpdater"):
        load(path, energyplus=tmp_path / "EnergyPlus")


@pytest.mark.skipif(os.name == "nt", reason="the executable is a script")
def test_a_named_installation_runs_through_its_executable(rig, example_model, tmp_path):
    (tmp_path / "Energy+.idd").write_text("!IDD_Version 25.2.0\n")
    (tmp_path / "ExpandObjects").symlink_to(BUNDLED.program("ExpandObjects"))
    (tmp_path / "energyplus").write_text(
        f"#!{sys.executable}\nimport sys\nfrom pyenergyplus.api import EnergyPlusAPI\n"
        f"open({str(tmp_path / 'ran')!r}, 'w')\napi = EnergyPlusAPI()\n"
        "sys.exit(api.runtime.run_energyplus(api.state_manager.new_state(), sys.argv[1:]))\n"
    )
    (tmp_path / "energyplus").chmod(0o755)
    assert follows(rig(load(example_model, energyplus=tmp_path), "2018-07-18", "2018-07-18"))
    assert (tmp_path / "ran").exists()
