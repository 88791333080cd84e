import io

import pytest
from eppy.modeleditor import IDF

import hybrid
from hybrid.building.idd import idd_path
from hybrid.building.loading import load
from hybrid.study.settings import read_study

OWN = {"weather": "tmy3:Chicago", "timezone": "America/Chicago"}


@pytest.fixture
def meters(tmp_path):
    paths = [tmp_path / year / "compteur é.csv" for year in ("a", "b")]
    for path in paths:
        path.parent.mkdir()
        path.write_text(f"timestamp,gas_kwh\n2018-01-01 00:00,{ord(path.parent.name)}\n2018-01-01 01:00,1\n")
    return paths


def test_init_never_overwrites(new_study):
    before = (new_study / "study.toml").read_text()
    with pytest.raises(hybrid.InputError, match="exists already"):
        hybrid.init(new_study)
    assert (new_study / "study.toml").read_text() == before


def test_files_of_the_same_name_are_both_kept(tmp_path, meters):
    study = read_study(hybrid.init(tmp_path / "s", model="doe:small_office", meters=meters, **OWN))
    copies = [(study.folder / meter.file).read_text() for meter in study.settings.meters]
    assert copies == [path.read_text() for path in meters]


def test_a_model_may_be_an_eppy_idf(tmp_path, meters, example_model):
    class Own(IDF):
        iddname = None

    Own.setiddname(str(idd_path()))
    idf = Own(io.StringIO(example_model.read_text()))
    idf.idfobjects["LIGHTS"][0].Watts_per_Floor_Area = 4.5
    study = read_study(hybrid.init(tmp_path / "s", model=idf, meters=meters[0], **OWN))
    assert next(load(study.folder / study.settings.model).objects("Lights")).Watts_per_Floor_Area == 4.5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"timezone": None}, "also needs --timezone"),
        ({"model": "doe:medium_ofice"}, 'Did you mean "medium_office"'),
        ({"weather": "tmy3:CO"}, "Choose one of"),
        ({"meters": "absent.csv"}, "no such file"),
    ],
)
def test_bad_arguments_leave_nothing_behind(tmp_path, meters, change, message):
    with pytest.raises(hybrid.InputError, match=message):
        hybrid.init(tmp_path / "s", **OWN | {"model": "doe:small_office", "meters": meters} | change)
    assert not (tmp_path / "s").exists()


def test_weather_may_be_a_file_for_each_year(tmp_path, meters):
    years = {"weather": ["tmy3:Chicago", "tmy3:Willard"]}
    study = read_study(hybrid.init(tmp_path / "s", model="doe:small_office", meters=meters, **OWN | years))
    assert study.settings.weather == years["weather"]
