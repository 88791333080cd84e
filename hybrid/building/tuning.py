"""Write the physical parameters into a model, and refuse a value that its fields cannot take."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import ceil, floor, inf

from eppy.bunch_subclass import EpBunch

from hybrid.building import envelope
from hybrid.building.fields import Field, described, label_of
from hybrid.building.model import Model
from hybrid.building.parameters import BASE_LOADS, PARAMETERS
from hybrid.building.targets import ACTUATORS, out_of_reach
from hybrid.building.targets import TARGETS as TARGETS
from hybrid.core.errors import InputError, some
from hybrid.core.fuels import FUELS

ELECTRIC_SHARE, UNMETERED_SHARE = "hybrid electric heating share", "hybrid unmetered heating share"
ROUNDING = 1e-4
"""A factor that was rounded to five digits may lie this share past its limit."""


@dataclass(frozen=True)
class Edit:
    """`count` objects of a type had this field changed alike."""

    parameter: str
    kind: str
    field: str
    before: float
    after: float
    count: int
    first: str


@dataclass(frozen=True)
class _Limit:
    """The factor that takes one field to the value at which it has to stop."""

    factor: float
    field: Field
    value: float


def factor_range(model: Model, parameter: str) -> tuple[float, float] | None:
    """The least and the largest factor that the model's fields allow, or None if the parameter cannot be tuned.

    It cannot if the model has nothing for it to change. Nor can one that is taken to scale a whole end use, if
    some of that use is out of its reach.
    """
    if not _acts(model, parameter) or (PARAMETERS[parameter].scales and out_of_reach(model, parameter)):
        return None
    lower, upper = _limits(model, parameter)
    return lower.factor if lower else 0, upper.factor if upper else inf


def largest_factor(model: Model, parameter: str) -> float | None:
    """The upper end of `factor_range`."""
    return (limits := factor_range(model, parameter)) and limits[1]


def check_reach(model: Model, parameter: str) -> None:
    """For a change to the building, which has to act on all that its name promises."""
    if missed := out_of_reach(model, parameter):
        raise InputError(
            f"{parameter} cannot change {some(missed, 2)}. Change the fields that you mean as Type.Name.Field."
        )
    if not _acts(model, parameter):
        raise InputError(f"{parameter}: the model has no field for this parameter.")


def check_factor(model: Model, parameter: str, factor: float) -> None:
    """Refuse a factor that would take a field past its limit."""
    lower, upper = _limits(model, parameter)
    if upper and factor > upper.factor * (1 + ROUNDING):
        limit, way_out = upper, f"The largest factor is {floor(1000 * upper.factor + 1e-6) / 1000:g}"
    elif lower and factor < lower.factor * (1 - ROUNDING):
        limit, way_out = lower, f"The least factor is {ceil(1000 * lower.factor - 1e-6) / 1000:g}"
    else:
        return
    field = limit.field
    raise InputError(
        f"{parameter} = {factor:g} cannot be made. {field.name.replace('_', ' ')} of {described(field.item)} is "
        f"{field.number or 0:.4g} now, and cannot go past {limit.value:.4g}. {way_out}."
    )


def heating_share(model: Model, name: str) -> Field | None:
    """`ELECTRIC_SHARE` or `UNMETERED_SHARE`, which a generated model has if its system is not known."""
    schedules = model.objects("Schedule:Constant")
    return next((Field(item, "Hourly_Value") for item in schedules if item.Name == name), None)


def tune(model: Model, values: Mapping[str, float]) -> list[Edit]:
    """Write into the model those of the parameters that are fields of it, and say what changed."""
    changed: dict[tuple[str, str, str, float, float], list[str]] = defaultdict(list)
    for name, value in values.items():
        for field, after in _new_values(model, name, value):
            if (before := field.number or 0) != after:
                field.set(after)
                changed[name, field.item.key, field.name, before, after].append(label_of(field.item))
        if name in ACTUATORS and value != 1:
            for actuator in ACTUATORS[name].scale(model, value):
                changed[name, actuator.key, "Factor_on_Value", 1, value].append(label_of(actuator))
    return [Edit(*key, count=len(names), first=names[0]) for key, names in changed.items()]


def _new_values(model: Model, name: str, value: float) -> list[tuple[Field, float]]:
    if name in TARGETS and value != 1:
        check_factor(model, name, value)
        factors = [
            (field, 1 / value if each.inverse else value) for each in TARGETS[name] for field in each.fields(model)
        ]
        layers = envelope.scale(model, value) if name == "envelope_conductance" else []
        return [(field, (field.number or 0) * factor) for field, factor in factors] + layers
    if name == "electric_heating_share" and (share := heating_share(model, ELECTRIC_SHARE)):
        return [(share, value)]
    if name == "gas_heating_share" and (share := heating_share(model, UNMETERED_SHARE)):
        return [(share, 1 - value)]
    if name == "equipment_heat" and value != 1:
        check_factor(model, name, value)
        return list(_equipment_fractions(model, value))
    if name in BASE_LOADS and value:
        return [(_add_base_load(model, name), 1000 * value)]
    return []


def _acts(model: Model, parameter: str) -> bool:
    return (
        any(any(target.fields(model)) for target in TARGETS[parameter])
        or (parameter in ACTUATORS and bool(ACTUATORS[parameter].scalable(model)))
        or (parameter == "envelope_conductance" and envelope.has_layers(model))
    )


def _limits(model: Model, parameter: str) -> tuple[_Limit | None, _Limit | None]:
    """The nearest below a factor of 1, and the nearest above. A field that is past its limit may stay there."""
    lower, upper = list[_Limit](), list[_Limit]()
    for target in TARGETS.get(parameter, ()):
        for field in target.fields(model):
            own, (least, most) = field.number or 1, target.limits(field.item)
            below, above = (upper, lower) if target.inverse else (lower, upper)
            for limits, value in ((below, min(least, own)), (above, max(most, own))):
                if 0 < value < inf:
                    limits.append(_Limit(own / value if target.inverse else value / own, field, value))
    if parameter == "equipment_heat":
        lost = (Field(item, "Fraction_Lost") for item in _equipment(model))
        upper += [_Limit(1 / (1 - (field.number or 0)), field, 0) for field in lost if field.number != 1]
    return (
        max(lower, key=lambda limit: limit.factor, default=None),
        min(upper, key=lambda limit: limit.factor, default=None),
    )


def _equipment(model: Model) -> list[EpBunch]:
    others = (item for item in model.objects("OtherEquipment") if item.Fuel_Type.lower() == "electricity")
    return [*model.objects("ElectricEquipment"), *others]


def _equipment_fractions(model: Model, factor: float) -> Iterator[tuple[Field, float]]:
    for item in _equipment(model):
        lost, *kept = (Field(item, f"Fraction_{part}") for part in ("Lost", "Radiant", "Latent"))
        yield lost, 1 - (1 - (lost.number or 0)) * factor
        yield from ((field, (field.number or 0) * factor) for field in kept)


def _add_base_load(model: Model, parameter: str) -> Field:
    """A constant load outside the zones. Returns the field for its power in W."""
    label, in_use = f"hybrid {parameter}", _resources_in_use(model)
    model.add("ScheduleTypeLimits", Name=label)
    model.add("Schedule:Constant", Name=label, Schedule_Type_Limits_Name=label, Hourly_Value=1)
    load = model.add("Exterior:FuelEquipment", Name=label, Schedule_Name=label)
    load.key = "Exterior:FuelEquipment"
    # Of the fuel's names that this version of EnergyPlus knows, it takes the one that the model has already.
    resource = Field(load, "Fuel_Use_Type")
    known = [name for name in FUELS[f"{BASE_LOADS[parameter]}_kwh"].resources if name in resource.info["key"]]
    resource.set(next((name for name in known if name.lower() in in_use), known[0]))
    return Field(load, "Design_Level")


def _resources_in_use(model: Model) -> set[str]:
    # District plant has no field for its fuel. Its type says it: DistrictHeating:Steam uses DistrictHeatingSteam.
    return {item.key.replace(":", "").lower() for item in model.objects("District*")} | {
        str(value).lower()
        for item in model.objects("*")
        if not item.key.lower().startswith("meter:")
        for name, value in zip(item.objls, item.obj, strict=False)
        if name.endswith(("Fuel_Type", "Fuel_Use_Type"))
    }
