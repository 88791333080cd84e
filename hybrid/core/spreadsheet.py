"""Tables as CSV text that a spreadsheet can open safely."""

from typing import Any

import pandas as pd

FORMULA = r"^(?=[=+@\t\r]|-(?![\d.]+$))"


def as_csv(table: pd.DataFrame, *, header: bool = True) -> str:
    """Without the index. Text that would run as a formula gets an apostrophe, and a list is joined with spaces."""
    columns = []
    for _, column in table.items():
        if column.dtype.kind == "O":
            codes, distinct = pd.factorize(column.map(_joined) if column.dtype == object else column)
            column = pd.Series(_safe([*distinct, ""])[codes], table.index)
        columns.append(column)
    return pd.concat(columns, axis=1).to_csv(
        index=False, header=header and list(_safe(table.columns)), float_format="%.9g", lineterminator="\n"
    )


def _safe(cells: Any) -> pd.Index:
    return pd.Index(list(map(str, cells)), dtype=object).str.replace(FORMULA, "'", regex=True)


def _joined(cell: Any) -> Any:
    return " ".join(map(str, cell)) if isinstance(cell, list) else cell
