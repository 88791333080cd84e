"""Benchmarks that release 0.3.0 fitted to the generated examples, with what that release made of a few buildings."""

from pathlib import Path

import pandas as pd
import pytest

from hybrid.api.portfolio import levels, peers
from hybrid.core.errors import InputError

SAVED = Path(__file__).parent / "saved_by_0_3_0"


def assert_as_stored(found, name):
    stored = pd.read_csv(SAVED / name, dtype={"year": str})
    pd.testing.assert_frame_equal(found.reset_index()[stored.columns], stored, check_dtype=False)


def test_peer_groups_judge_as_they_did_also_when_saved_again(tmp_path):
    assert_as_stored(peers(SAVED / "peers_buildings.csv", saved=SAVED, out=tmp_path).buildings, "peers_ranks.csv")
    assert '"format": 2' in (tmp_path / "peers.json").read_text()
    assert_as_stored(peers(SAVED / "peers_buildings.csv", saved=tmp_path).buildings, "peers_ranks.csv")


def test_a_rule_of_levels_judges_as_it_did():
    assert_as_stored(levels(SAVED / "levels_usage.csv", saved=SAVED).ratings, "levels_ratings.csv")


def test_groups_saved_without_use_types_cannot_rank_by_them():
    with pytest.raises(InputError, match="no use type"):
        peers(SAVED / "peers_buildings.csv", saved=SAVED, rank_by="use type")
