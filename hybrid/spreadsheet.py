"""Tables for spreadsheets."""

import pandas as pd


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """For a CSV file: a name that a spreadsheet would run as a formula is marked as text."""

    def safe(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell

    names = table.select_dtypes(exclude=["number", "bool", "datetimetz"]).columns
    return table.assign(**{name: table[name].map(safe) for name in names}).rename(columns=safe)
