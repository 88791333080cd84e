import os

import pytest

import hybrid
from hybrid.core.cache import cached_file


@pytest.fixture(autouse=True)
def _cache_here(tmp_path, monkeypatch):
    monkeypatch.setenv("HYBRID_CACHE_DIR", str(tmp_path))


@pytest.mark.parametrize("name", ["a.idd", "a.idd.sha256"])
@pytest.mark.parametrize("damaged", [b"", b"who", b"whale", b"\xff\0"])
def test_a_damaged_file_is_derived_again_once(tmp_path, name, damaged):
    cached_file("a.idd", lambda: "whole")
    (tmp_path / name).write_bytes(damaged)
    assert cached_file("a.idd", lambda: "whole").read_text() == "whole"
    assert cached_file("a.idd", lambda: "derived in vain").read_text() == "whole"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_its_owner_can_read_an_entry():
    assert cached_file("upgraded.idf", lambda: "a client's model").stat().st_mode & 0o077 == 0


def test_clearing_the_cache_leaves_the_users_files_in_its_folder(tmp_path):
    (tmp_path / "runs/january").mkdir(parents=True)
    for name in ("mine.csv", "0" * 64):
        (tmp_path / "runs" / name).write_text("1")
    assert hybrid.run_cache(clear=True).runs == 0
    assert sorted(path.name for path in (tmp_path / "runs").iterdir()) == ["january", "mine.csv"]
