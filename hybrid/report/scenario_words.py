"""What a scenario assumes, in sentences."""

from collections.abc import Iterator

from hybrid.building.parameters import PARAMETERS
from hybrid.inputs.calendar import WEEKDAYS
from hybrid.report.words import capital, file_name, listed, name_of, number, setting
from hybrid.scenarios.files import Scenario


def describe(scenario: Scenario, installed_kw: dict[str, float]) -> Iterator[str]:
    def named(driver: str) -> str:
        return capital(name_of("hvac_in_use" if driver == "hvac" else driver))

    if scenario.drivers:
        yield f"Operation as in {file_name(scenario.drivers)}."
    for hours, verb, more, less in (
        (scenario.open_earlier_h, "start", "earlier", "later"),
        (scenario.close_later_h, "end", "later", "earlier"),
    ):
        if hours:
            yield f"Working days {verb} {abs(hours)} h {more if hours > 0 else less}."
    if scenario.closed:
        yield f"Closed on {listed(f'{day}s' for day in scenario.closed)}."
    for driver, factor in scenario.scale.model_dump(exclude_none=True).items():
        yield f"{named(driver)} at {100 * factor:g}% of usual."
    levels = scenario.level.model_dump(exclude_none=True)
    for driver, level in levels.items():
        of = f" of the {number(installed_kw[driver], 1)} kW taken as installed" if driver in installed_kw else ""
        yield f"{named(driver)} peaks at {100 * level:g}%{of}."
    if levels.keys() & installed_kw.keys():
        yield "The answer rests on that installed power, which meters cannot confirm."
    if scenario.weekdays != WEEKDAYS:
        yield f"Only on {listed(f'{day}s' for day in scenario.weekdays)}."
    if scenario.hours != (0, 24):
        yield "Only from {}:00 to {}:00.".format(*scenario.hours)
    if scenario.weather:
        yield f"The weather of {file_name(scenario.weather)}."
    if any(scenario.warming):
        ends = dict.fromkeys(number(each(scenario.warming), 1, signed=True) for each in (min, max))
        yield f"Temperatures change by {' to '.join(ends)} K."
    for name, value in scenario.retrofit.items():
        known = PARAMETERS.get(name)
        yield (
            f"{known.label} {setting(value, known.unit)}."
            if known and not isinstance(value, str)
            else f"{name}: {value}."
        )
