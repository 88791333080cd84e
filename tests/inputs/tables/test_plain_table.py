import gzip
import zipfile

import pandas as pd
import pytest

from hybrid.core.errors import InputError
from hybrid.inputs.tables.numbers import Numbers
from hybrid.inputs.tables.table import read_plain_table
from hybrid.portfolio.inputs.columns import Columns

CLEAN = "name,load,cop\nA,0.25,3.5\nB,0.5,4.25\nC,1,5\n"
SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "title": "Chillers, plant room\n\n" + CLEAN,
    "padded title": "Chillers,,\nSite:,North,\n,,\n" + CLEAN,
    "title as wide as the table": "Chillers, plant room, 2020\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "total and footer": CLEAN + "Total,1.75,\n\nSource: the maker\n",
    "fenced": f"```csv\n{CLEAN}```\n",
    "a row without units": CLEAN.replace("cop\n", "cop\n,-,-\n"),
    "repeated header": CLEAN.replace("C,", "name,load,cop\nC,"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
}


def as_lists(table):
    numbers = Numbers(table, ["load", "cop"])
    return [list(table.cells["name"]), *(list(numbers.read(table.cells[name])) for name in numbers.names)]


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, way):
    (path := tmp_path / "table.csv").write_text(SAVED[way])
    assert as_lists(read_plain_table(path)) == [["A", "B", "C"], [0.25, 0.5, 1], [3.5, 4.25, 5]]


def test_a_first_row_without_figures_is_data(tmp_path):
    (path := tmp_path / "table.csv").write_text("name,load\nA,n/a\nB,1\nC,2\n")
    assert list(read_plain_table(path).cells["name"]) == ["A", "B", "C"]


def test_a_row_of_units_joins_the_headings(tmp_path):
    (path := tmp_path / "table.csv").write_text("name,load,power\n,kW,kW\nA,1,2\nB,3,4\n")
    assert list(read_plain_table(path).cells) == ["name", "load kW", "power kW"]


def test_a_zip_archive_of_one_table_is_that_table(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "table.zip", "w") as archive:
        archive.writestr("table.csv", CLEAN)
    assert as_lists(read_plain_table(path))[2] == [3.5, 4.25, 5]
    (path := tmp_path / "table.csv.gz").write_bytes(gzip.compress(CLEAN.encode())[:-9])
    with pytest.raises(InputError, match="cannot be unpacked"):
        read_plain_table(path)


def test_parquet_is_a_table(tmp_path):
    pd.DataFrame({"name": ["A", "B"], "load": [1.0, 2.5], "cop": [3, 4]}).to_parquet(path := tmp_path / "t.parquet")
    assert as_lists(read_plain_table(path)) == [["A", "B"], [1, 2.5], [3, 4]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "is empty"), ("1,2\n3,4\n", "no header"), ("a,b\n", "no header"), (CLEAN + "D,1,200,4\n", "line 5")],
)
def test_what_is_no_table_is_refused(tmp_path, text, cause):
    (path := tmp_path / "table.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_plain_table(path)


def test_digits_of_another_script_are_refused_by_line(tmp_path):
    (path := tmp_path / "t.csv").write_text("id,area\na,12\nb,\uff14\uff18\nc,\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"line 3, column area.*number"):
        Columns.read(path).numbers("area")
