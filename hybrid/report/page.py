"""The report: one HTML file that works offline."""

from functools import partial

from hybrid.calibration.verdict import LEAST_MONTHS
from hybrid.core.fuels import FUELS, THERMAL_FUELS
from hybrid.core.metrics import LIMITS
from hybrid.inputs.weather.sources import by_month
from hybrid.report import charts, fit_charts
from hybrid.report.findings import sentence
from hybrid.report.frame import environment
from hybrid.report.portfolio import HELPERS
from hybrid.report.scenario_words import describe
from hybrid.report.words import figure_name
from hybrid.results.outcome import MOST_SHOWN, Comparison, Outcome

LEFT_OUT = (
    *("excluded", "outside_period", "meter_dropped", "bills_unused", "bills_without_dates", "columns_ignored"),
    *("zero_readings", "negative_readings", "spike_readings", "duplicates", "register_gaps", "rows_skipped"),
    *("error_code_readings", "stuck_readings", "blank_readings", "skipped_hour"),
)
"""Notes about readings that were not used."""


def render(outcome: Comparison) -> str:
    calibrated, settings = isinstance(outcome, Outcome), outcome.study.settings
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
            least_months=LEAST_MONTHS,
            fuel_columns=list(FUELS),
            charted=("electricity", "import", "hvac", *(fuel.name for fuel in THERMAL_FUELS.values())),
            by_month=by_month,
            charts=charts,
            fit_charts=fit_charts,
            sentence=sentence,
            describe=describe,
            figure_name=partial(
                figure_name, tariff=settings.tariff, carbon=settings.carbon, energy=outcome.calibration.simulated
            ),
            most_shown=MOST_SHOWN,
            **HELPERS,
        )
    )
