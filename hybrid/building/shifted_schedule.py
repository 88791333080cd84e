"""A copy of a temperature schedule with a constant added to all its values."""

from hybrid.building.model import Model
from hybrid.core.errors import InputError

WHOLE = ("Schedule:Constant", "Schedule:Compact", "Schedule:Year", "Schedule:File")
WEEKS, DAYS = ("Schedule:Week:*",), ("Schedule:Day:*",)
FIRST_VALUE = {
    "SCHEDULE:CONSTANT": 3,
    "SCHEDULE:COMPACT": 3,
    "SCHEDULE:DAY:HOURLY": 3,
    "SCHEDULE:DAY:INTERVAL": 4,
    "SCHEDULE:DAY:LIST": 5,
}
"""From this field on, every plain number is a value. Dates, times and keywords are not plain numbers."""
PARTS = {
    "SCHEDULE:YEAR": (slice(3, None, 5), WEEKS),
    "SCHEDULE:WEEK:DAILY": (slice(2, None), DAYS),
    "SCHEDULE:WEEK:COMPACT": (slice(3, None, 2), DAYS),
}
"""The fields that name other schedules, and the kinds that those are of."""
LIMITS = 2


def shifted_schedule(model: Model, name: str, shift_k: float, kinds: tuple[str, ...] = WHOLE) -> str:
    """Add the copy to the model and give its name. Whatever else uses the schedule keeps its values."""
    new_name = f"{name} {shift_k:+.2f} K"
    known = {str(item.Name).lower(): item for item in model.objects(*kinds)}
    if new_name.lower() in known:
        return new_name
    source = known.get(str(name).lower())
    if source is None or (kind := source.key.upper()) not in FIRST_VALUE | PARTS:
        raise InputError(
            f'The cold water schedule "{name}" cannot be moved with the weather. Write it as a Schedule:Compact, '
            "or use the correlation of Site:WaterMainsTemperature."
        )
    fields = [source.key, new_name, *source.obj[2:]]
    if kind in PARTS:
        where, part_kinds = PARTS[kind]
        fields[where] = [part and shifted_schedule(model, part, shift_k, part_kinds) for part in fields[where]]
    else:
        fields[FIRST_VALUE[kind] :] = [_plus(field, shift_k) for field in fields[FIRST_VALUE[kind] :]]
    if kinds != WEEKS:
        fields[LIMITS] = ""  # The new values may be outside them.
    model.add(kind).obj[:] = fields
    return new_name


def _plus(field: str | float, shift_k: float) -> str | float:
    try:
        return round(float(field) + shift_k, 2)
    except ValueError:
        return field
