"""Where a model goes wrong, and what that usually means, in plain words."""

from hybrid.calibration.diagnosis import Finding
from hybrid.core.fuels import THERMAL_FUELS
from hybrid.report.words import capital, name_of, number

WHERE = {
    "always": "at all times",
    "nights": "at night",
    "days_off": "on days off",
    "holidays": "on holidays",
    "mornings": "in the early morning",
    "daytime": "in working hours",
    "evenings": "in the evening",
    "winter": "in cold weather",
    "summer": "in warm weather",
}
# For each place: the usual cause when the model uses too little, and when it uses too much.
PLANT = {
    "always": (
        "the plant is less efficient than modelled, or the meter serves more than the model has",
        "the plant is more efficient than modelled, or part of the building is not on this meter or not conditioned",
    ),
    "nights": ("the plant runs on out of hours, or is hardly set back", "the plant is off at night, not just set back"),
    "days_off": ("the plant runs when the building is closed", "the plant is off when the building is closed"),
    "holidays": ("the plant runs on holidays", "the plant is off on holidays, which the model does not know"),
    "mornings": ("the plant starts earlier than modelled", "the plant starts later, or warms up more slowly"),
    "daytime": ("there is more outdoor air or reheat than modelled", "there is less outdoor air, or more free heat"),
    "evenings": ("the plant stops later than modelled", "the plant stops earlier than modelled"),
}
ELECTRICITY = {
    "always": (
        "the meter serves loads or floor area that the model lacks",
        "the model has more floor area or installed power than is in use",
    ),
    "nights": (
        "equipment, lights or fans stay on out of hours, or there is storage heating",
        "more is switched off at night than modelled",
    ),
    "days_off": ("the building is used on those days", "more is switched off on those days than modelled"),
    "holidays": (
        "the building works on holidays",
        "the building closes on holidays, which the model does not know",
    ),
    "mornings": ("the day starts earlier than modelled", "the day starts later than modelled"),
    "daytime": ("there is more lighting or equipment than modelled", "the building is less used than modelled"),
    "evenings": ("the building stays open later, or is cleaned then", "the day ends earlier than modelled"),
    "winter": (
        "there is electric heating, or more lighting on dark days",
        "less of the heating is electric than modelled, or use fell in those months",
    ),
    "summer": (
        "there is more cooling than modelled, or it is less efficient",
        "less of the building is cooled than modelled, or it empties in summer",
    ),
}
CAUSES = {
    "electricity": ELECTRICITY,
    # What is bought is also wrong wherever generation is, and that is in daylight.
    "import": ELECTRICITY
    | {
        "daytime": (
            "less is generated than modelled, or there is more lighting or equipment",
            "more is generated than modelled, or the building is less used",
        ),
        "days_off": (
            "the building is used on those days, or less is generated than modelled",
            "more is switched off on those days, or more is generated than modelled",
        ),
        "summer": (
            "less is generated than modelled, or there is more cooling",
            "more is generated than modelled, or less of the building is cooled",
        ),
    },
    "lighting": ELECTRICITY
    | {
        "nights": ("lights stay on out of hours, or outdoor lights are on this meter", "more lights are off at night"),
        "daytime": (
            "more lighting is installed or on than modelled",
            "less lighting is installed, or daylight replaces it",
        ),
        "winter": ("lights are on for longer on dark days", "the building was less used in those months"),
        "summer": (
            "daylight saves less than modelled",
            "daylight replaces the lights, or the building empties in summer",
        ),
    },
    "equipment": ELECTRICITY
    | {
        "nights": ("equipment stays on out of hours", "more is switched off at night than modelled"),
        "daytime": ("there is more equipment than modelled", "the building is less used than modelled"),
        "winter": ("there are plug-in heaters", "the building was less used in those months"),
        "summer": ("there are plug-in fans or coolers", "the building empties in summer"),
    },
    "hvac": PLANT
    | {
        "winter": ("there is more electric heating or pumping than modelled", "less of the heating is electric"),
        "summer": ("cooling is less efficient, or the set point lower", "less of the building is cooled than modelled"),
    },
    "cooling": PLANT
    | {
        "winter": ("servers or inner rooms are cooled all year", "cooling is off in winter, or outdoor air does it"),
        "summer": (
            "there is more sun or outdoor air, or a lower set point",
            "less of the building is cooled than modelled",
        ),
    },
    "heating": PLANT
    | {
        "winter": (
            "the building leaks more air or heat, or is kept warmer",
            "the building is tighter or kept cooler, or has another source of heat",
        ),
        "summer": (
            "hot water, a kitchen or standing losses take more than modelled, or heating stays on",
            "heating is switched off for the summer, or hot water is made in another way",
        ),
    },
}


def sentence(finding: Finding) -> str:
    name = capital(name_of(finding.meter))
    if finding.where == "scatter":
        return (
            f"{name}: no time of day or season stands out; the errors are scattered. That usually means irregular "
            "use, plant that is switched by hand, one-off events or faults in the readings."
        )
    too_much = finding.simulated_kw > finding.measured_kw
    digits = 0 if finding.measured_kw >= 20 else 1 if finding.measured_kw >= 2 else 2
    fuel = THERMAL_FUELS.get(f"{finding.meter}_kwh")
    cause = CAUSES.get(fuel.serves if fuel else finding.meter, ELECTRICITY)[finding.where][too_much]
    verb = "buys" if finding.meter == "import" else "uses"
    return (
        f"{name}: the model {verb} too {'much' if too_much else 'little'} {WHERE[finding.where]} "
        f"({number(finding.simulated_kw, digits)} kW on average, against {number(finding.measured_kw, digits)} kW). "
        f"That usually means that {cause}."
    )
