import pytest

from hybrid import InputError
from hybrid.study.settings import read_study

BASE = 'model = "m.idf"\nweather = "w.epw"\ntimezone = "europe/berlin"\nmeters = "m.csv"\n'


def study(tmp_path, text):
    (tmp_path / "study.toml").write_text(text)
    return read_study(tmp_path)


def test_four_keys_are_enough_and_the_zone_implies_the_holidays(tmp_path):
    read = study(tmp_path, BASE)
    assert (read.calendar.timezone, read.calendar.region) == ("Europe/Berlin", "DE")
    assert read.settings.augmentation.levels == (0.3, 0.6, 0.9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE.replace("weather", "wether"), 'Did you mean "weather"'),
        (BASE + "[augmentation]\nlevls = [0.2, 0.4]", 'augmentation: .*Did you mean "levels"'),
        (BASE + "[augmentation]\nlevels = [30, 60]", "augmentation.levels.1: .*less than or equal to 1"),
        (BASE + "[augmentation]\nlevels = [0.5, 0.5]", "2 to 6 different levels"),
        (BASE.replace("berlin", "berln"), 'Did you mean "Europe/Berlin"'),
        (BASE + 'holidays = "Atlantis"', "no holidays"),
        (BASE + "[period]\nstart = 2018-02-01\nend = 2018-01-01", "before start"),
        (BASE.replace('model = "m.idf"', ""), "give either model"),
        (BASE + "format = 2", "Upgrade hybrid"),
        (BASE + "name = ", "not valid TOML"),
        ("", "empty"),
    ],
)
def test_a_wrong_study_file_says_what_is_wrong(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        study(tmp_path, text)
