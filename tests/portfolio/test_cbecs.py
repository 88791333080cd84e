import re

import numpy as np
import pandas as pd
import pytest

from hybrid.api.portfolio import peers
from hybrid.portfolio.annual import read_annual
from hybrid.portfolio.inputs import cbecs
from hybrid.portfolio.inputs.settings_file import settings_for
from hybrid.portfolio.peers.analysis import PeerSettings
from hybrid.portfolio.peers.lines import Sample


def read(survey, **options):
    settings, _ = settings_for("peers", PeerSettings, "buildings", survey, {"preset": "cbecs"} | options)
    return read_annual(settings, {}, [])


@pytest.fixture(scope="module")
def survey(shared_data):
    return pd.read_csv(shared_data / "cbecs2012/2012_public_use_data_aug2016.zip", usecols=cbecs.COLUMNS)


@pytest.fixture(scope="module")
def codebook(shared_data):
    return pd.read_excel(shared_data / "cbecs2012/2012microdata_codebook.xlsx", engine="calamine", index_col=1)


def test_codes_become_values_and_incomplete_totals_are_not_ranked():
    office = dict.fromkeys(cbecs.COLUMNS, 2) | {"SQFT": 10_000, "MFBTU": 600_000, "FINALWT": 50, "PRAMTC": None}
    changes = [
        {"TVVIDEON": 995, "GLSSPC": None, "NELVTR": None},
        {"PRUSED": 1, "PRAMTC": 1},  # At most 9,145 kBtu, or 1.5%.
        {"PRUSED": 1, "PRAMTC": 2},
        {"PRUSED": 1, "PRAMTC": 9},
        {"CWUSED": 1},
        {"WOUSED": 1},
    ]
    table = pd.DataFrame([office | change | {"PUBID": number} for number, change in enumerate(changes)])
    buildings, columns = read(table)
    assert buildings.facts["counts"].tolist() == [True, True, False, False, False, False]
    assert buildings.facts["weight"].tolist() == [50] * 6
    first = [columns.numbers(name).iloc[0] for name in ("TVVIDEON", "GLSSPC", "NELVTR")]
    np.testing.assert_array_equal(first, [250, np.nan, 0])
    assert read(table, energy="MFBTU")[0].facts["counts"].all()


def test_the_preset_has_114_predictors_and_18_regions_and_no_energy():
    preset = cbecs.PRESETS["stock"]
    names = {*preset["traits"], *preset["operation_traits"], *preset["fuel_traits"]}
    assert (len(names), len(cbecs.REGIONS)) == (114, 18)
    assert not [
        name for name in names if re.search("^Z|^FINALWT|^(MF|EL|NG|FK|DH|WO|PR).*(BTU|CNS|EXPC?|AMTC?)$", name)
    ]


def test_no_predictor_is_consumption_cost_or_a_flag_in_the_codebook(codebook):
    used = f"{cbecs.AUDIT} {cbecs.OPERATION} {cbecs.SOURCES}".split()
    assert not codebook.loc[used, "Label"].str.contains("(?i)consumption|expenditure|imputed|btu|amount$|weight").any()


def test_every_code_that_the_codebook_has_in_place_of_a_number_is_known(codebook):
    codes = codebook["Values/Format codes"].dropna().astype(str).str.replace("[',]", "", regex=True)
    found = codes.str.findall(r"\b(99\d+) *=").explode().dropna().astype(int)
    known = {(name, code) for name, each in cbecs.TOP_CODES.items() for code in each} | set(cbecs.DONT_KNOW.items())
    assert len(found) == 18
    assert set(found.items()) <= known


def test_the_median_office_is_that_of_the_country_not_of_the_sample(survey):
    offices = read(survey[survey["PBA"] == 2], energy="MFBTU")[0].facts.query("counts")
    assert Sample.of(offices).lines()[1] * 0.316998 == pytest.approx(52.5, abs=0.06)


def test_campus_groups_are_far_tighter_than_use_types(survey):
    found = peers(survey[survey["FACACT"] == 1], preset="cbecs-campus", energy="MFBTU")
    index = found.comparison["davies_bouldin"]
    assert (len(found.buildings), index["peer groups"] < 0.4 * index["use type"]) == (240, True)
