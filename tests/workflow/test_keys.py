import pytest

import hybrid
from hybrid.study.settings import read_study
from hybrid.workflow import format_3
from hybrid.workflow.keys import Keys, Snapshot

STUDY = """
weather = ["a.epw", "b.epw"]
typical_weather = "a.epw"
timezone = "europe/london"
holidays = "GB"
closed = [2019-12-27]
vacations = [{ start = 2019-07-20, end = 2019-09-01 }]
exclude = [{ start = 2019-03-04, end = 2019-03-17, meters = ["hvac"], reason = "Kühlung" }]
period = { end = 2019-11-30 }
building = { floor_area_m2 = 900, floors = 2, hvac = "radiators" }
station = { latitude = 52.2, longitude = 0.1, clock = "utc", columns = { T = "dry_bulb_c" } }
installed = { lighting_kw = 9 }
hvac = { ventilation = "full" }
calibration = { simulations = 9 }
parameters = { infiltration = 1.2, gas_heating_share = { low = 0.5 } }
curves = [{ file = "pump.csv", pump = "*" }]
augmentation = { warming = [2] }

[[meters]]
file = "meters.csv"
simulated = true
unit = "m3"
use = "gas"
gas_kwh_per_m3 = 11.1
day_first = true
spikes = "keep"

[[meters]]
file = "meters.csv"
columns = { Import = "electricity", Export = { use = "electricity", factor = -1, unit = "kW" } }
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "study.toml").write_text(STUDY, encoding="utf-8")
    for name in ("a.epw", "b.epw", "meters.csv", "pump.csv"):
        (tmp_path / name).write_text(name)
    (tmp_path / "idf_templates/generated").mkdir(parents=True)
    (tmp_path / "idf_templates/generated/boiler.idf").write_text("! My boiler")
    return tmp_path


def keys(folder):
    study = read_study(folder)
    found = Keys(study, None, Snapshot(study.inputs))
    return {"check": found.check} | found.of_stages(quick=False)


ALL = ["check", "calibrate", "augment", "train"]


@pytest.mark.parametrize(
    ("file", "old", "new", "stale"),
    [
        ("meters.csv", "meters", "other", ALL),
        ("pump.csv", "pump", "other", ALL[1:]),
        ("idf_templates/generated/boiler.idf", "My", "Another", ALL),
        ("idf_templates/generated/vav.idf", "", "! A template that this building does not use", []),
        ("idf_templates/generated/new.idf", "", "! Likewise", []),
        ("study.toml", "simulations = 9", "simulations = 8", ALL[1:]),
        ("study.toml", "simulated = true", "", ["check", "augment", "train"]),
        ("study.toml", "warming = [2]", "", ALL[2:]),
        ("study.toml", "augmentation =", "training.seed = 1\naugmentation =", ALL[3:]),
        ("study.toml", "augmentation =", "carbon.electricity = 0.2\nsimulation.workers = 1\naugmentation =", []),
    ],
)
def test_a_change_makes_only_the_stages_that_read_it_stale(folder, file, old, new, stale):
    before, path = keys(folder), folder / file
    path.write_text(path.read_text(encoding="utf-8").replace(old, new) if old else new, encoding="utf-8")
    assert [stage for stage, key in keys(folder).items() if key != before[stage]] == stale


def test_a_file_that_is_saved_while_it_is_read_stops_the_command(folder):
    snapshot = Snapshot([folder / "meters.csv"])
    (folder / "meters.csv").write_text("later readings")
    with pytest.raises(hybrid.InputError, match="changed while the command ran"):
        snapshot.confirm()


def test_the_keys_that_release_0_3_0_gave_this_study_are_known(folder):
    study = read_study(folder)
    inputs = Snapshot(study.inputs)
    renamed = format_3.new_keys(study, None, inputs, Keys(study, None, inputs))
    assert renamed["69fbbaace7887b66dc64fa1b65772115e8b2919dcf72a63894d87d8695cf8f5c"] == keys(folder)["train"]
