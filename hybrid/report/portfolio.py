"""The reports of `profiles`, `levels`, `peers` and `stock`."""

from typing import Any

from hybrid.report import benchmark_charts, portfolio_words, profile_charts
from hybrid.report.frame import environment

HELPERS = {"profile_charts": profile_charts, "benchmark_charts": benchmark_charts, "say": portfolio_words}
"""What these pages, and their parts in a study's report, need beside the result."""


def render(command: str, result: Any, *, simulated: bool) -> str:
    page = environment().get_template(f"portfolio/{command}.html")
    return page.render(result=result, command=command, simulated=simulated, **HELPERS)
