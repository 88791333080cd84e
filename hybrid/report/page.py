"""The report: one HTML file that works offline."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from hybrid.inputs.climate import by_month
from hybrid.metrics import LIMITS
from hybrid.report import charts, words
from hybrid.results.outcome import Outcome


def environment() -> Environment:
    """For every page that extends base.html."""
    pages = Environment(
        loader=PackageLoader("hybrid.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {
        "number": words.number,
        "capital": words.capital,
        "name": words.name_of,
        "day": lambda time: f"{time.day} {time:%B %Y}",
    }
    pages.globals |= {"words": words, "plotly": get_plotlyjs}
    return pages


def render(outcome: Outcome) -> str:
    return (
        environment()
        .get_template("report.html")
        .render(
            outcome=outcome,
            calibration=outcome.calibration,
            summary=outcome.summary(),
            measured="Simulated readings" if outcome.study.readings_simulated else "Measured",
            limits=LIMITS,
            by_month=by_month,
            charts=charts,
        )
    )
