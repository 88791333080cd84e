import pandas as pd
import pytest

import hybrid


@pytest.fixture
def table(tmp_path):
    """Write columns of numbers under their headings, an hour apart or as monthly bills, and read the file."""

    def read(columns, freq="h", /, **layout):
        rows = pd.DataFrame(columns)
        times = pd.date_range("2023-01-01", periods=len(rows), freq=freq)
        dates = {"start": times.date, "end": (times + pd.offsets.MonthEnd()).date} if freq == "MS" else {"Time": times}
        pd.DataFrame(dates).join(rows).to_csv(tmp_path / "m.csv", index=False)
        return hybrid.meters(tmp_path / "m.csv", timezone="America/Chicago", **layout).readings()

    return read


@pytest.fixture
def billed(table):
    """Monthly bills from January 2023, as each use's kWh."""

    def read(columns, /, **layout):
        return table(columns, "MS", **layout).bills.groupby("use")["kwh"].agg(list).to_dict()

    return read


@pytest.fixture
def lines(tmp_path):
    def read(*lines, timezone="America/Chicago", **layout):
        (tmp_path / "m.csv").write_text("\n".join(lines), encoding="utf-8")
        return hybrid.meters(tmp_path / "m.csv", timezone=timezone, **layout).readings()

    return read
