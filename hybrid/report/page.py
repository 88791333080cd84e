"""The report: one HTML file that works offline."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from hybrid.inputs.climate import by_month
from hybrid.metrics import LIMITS
from hybrid.report import charts, fit_charts, words
from hybrid.report.findings import sentence
from hybrid.report.scenario_words import describe
from hybrid.results.outcome import Comparison, Outcome

MOST_SHOWN = 12
"""Scenarios with a section of their own."""
LEFT_OUT = (
    *("excluded", "outside_period", "meter_dropped", "bills_unused", "bills_without_dates", "columns_ignored"),
    *("zero_readings", "negative_readings", "spike_readings", "duplicates", "register_gaps", "rows_skipped"),
)
"""Notes about readings that were not used."""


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
        "significant": lambda value: f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}",
        "capital": words.capital,
        "name": words.name_of,
        "day": lambda time: f"{time.day} {time:%B %Y}",
    }
    pages.globals |= {"words": words, "plotly": get_plotlyjs}
    return pages


def render(outcome: Comparison) -> str:
    calibrated = isinstance(outcome, Outcome)
    notes = [note for note in outcome.notes if note.name not in ("simulated_readings", "earlier_release")]
    return (
        environment()
        .get_template("report.html")
        .render(
            outcome=outcome,
            calibration=outcome.calibration,
            calibrated=calibrated,
            kind="Energy study" if calibrated else "Model check",
            notes=[note for note in notes if note.name not in LEFT_OUT],
            excluded=[note for note in notes if note.name in LEFT_OUT],
            summary=outcome.summary(),
            measured="Simulated readings" if outcome.study.readings_simulated else "Measured",
            limits=LIMITS,
            by_month=by_month,
            charts=charts,
            fit_charts=fit_charts,
            sentence=sentence,
            describe=describe,
            currency=tariff.currency if (tariff := outcome.study.settings.tariff) else "",
            most_shown=MOST_SHOWN,
        )
    )
