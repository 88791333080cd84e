from pathlib import Path

import pytest

from hybrid import InputError
from hybrid.inputs.settings import Settings, read_settings, validated
from hybrid.scenarios.files import read_scenario


class Inner(Settings):
    count: int = 0


class Outer(Settings):
    share: float | None = None
    flag: bool = False
    levels: tuple[float, ...] = ()
    traits: dict[str, float | str] = {}
    tables: dict[str, list[Inner]] = {}


@pytest.mark.parametrize("truth", [True, False])
def test_true_or_false_is_no_number_at_any_depth(truth):
    for place, data in {
        "share": {"share": truth},
        "levels": {"levels": [0.5, truth]},
        "traits": {"traits": {"use": "office", "floors": truth}},
        "tables.a.2.count": {"tables": {"a": [{}, {"count": truth}]}},
    }.items():
        with pytest.raises(InputError, match=f"a.toml: {place}: give a number here"):
            validated(Outer, data, Path("a.toml"))
    assert validated(Outer, {"flag": truth, "share": 1}, Path()) == Outer(flag=truth, share=1.0)


def test_true_is_neither_a_scale_nor_a_format(tmp_path):
    (path := tmp_path / "a.toml").write_text("[scale]\nlighting = true")
    with pytest.raises(InputError, match=r"scale\.lighting: give a number"):
        read_scenario(path)
    path.write_text("format = true")
    with pytest.raises(InputError, match="format: give a number"):
        read_settings(path, Outer, newest_format=1)
