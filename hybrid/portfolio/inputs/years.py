"""Years of readings, which need not start in January."""

import pandas as pd


def year_names(months: pd.PeriodIndex) -> pd.Index:
    """Each month's year, such as "2016" or "2015/16". Years start where the most of them are whole."""
    span = pd.period_range(months.min(), months.max())

    def whole(start: int) -> int:
        return int(((span - (start - 1)).year.value_counts() == 12).sum())

    start = max((1, (span[-1] + 1).month), key=whole) if len(span) >= 12 else 1
    start = span[0].month if len(span) < 12 and span[0].year != span[-1].year else start
    years = (months - (start - 1)).year
    return years.map({year: str(year) if start == 1 else f"{year}/{(year + 1) % 100:02}" for year in years.unique()})
