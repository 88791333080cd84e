import pytest

import hybrid

READINGS = "Start,End,Gas (kWh)\n2023-01-01,2023-01-31,5\n2023-02-01,2023-02-28,6\n"


@pytest.mark.parametrize(
    "files",
    [
        {"study.toml": '[[meters]]\nfile = "data/own.csv"'},
        {"study.toml": 'meters = "data/own.csv"\nhalf written'},
        {"study.toml": "", "scenarios/late.toml": 'drivers = "../data/own.csv"'},
        {"study.toml": 'model = "office.idf"', "office.idf": "Schedule:File, Lights, , data/own.csv, 1, 0;"},
    ],
)
def test_an_output_does_not_replace_an_input_of_the_study_that_it_lies_in(tmp_path, files):
    for name, text in (files | {"data/own.csv": "kept", "data/spare.csv": "spare", "../raw.csv": READINGS}).items():
        (tmp_path / "study" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "study" / name).write_text(text)
    own, spare = tmp_path / "study/data/own.csv", tmp_path / "study/data/spare.csv"
    with pytest.raises(hybrid.InputError, match="inputs of the study"):
        hybrid.meters(tmp_path / "raw.csv", csv=own)
    hybrid.meters(tmp_path / "raw.csv", csv=spare)
    assert own.read_text() == "kept"
    assert "gas_kwh" in spare.read_text()
