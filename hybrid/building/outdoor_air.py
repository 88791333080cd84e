"""Outdoor air that no single schedule sets: that of design specifications, and of zone units with a fixed flow."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from eppy.bunch_subclass import EpBunch

from hybrid.building import erl, zones
from hybrid.building.fields import Field
from hybrid.building.model import Model, name_of, values_of
from hybrid.building.survey import Survey

SPECIFICATION = "DesignSpecification:OutdoorAir"
MIXING_UNITS = (
    *("ZoneHVAC:PackagedTerminal*", "ZoneHVAC:WaterToAirHeatPump", "ZoneHVAC:WindowAirConditioner"),
    "ZoneHVAC:TerminalUnit:VariableRefrigerantFlow",
)
SECONDS_PER_HOUR = 3600


@dataclass(frozen=True)
class DemandControl:
    """How a specification's flow already follows the people present."""

    people: float
    """The part for people, as a share of the parts for people and for the area together."""
    greater: bool = False
    """Whether the flow is the greater of the two parts, and not their sum."""

    def factor(self, served: pd.Series, occupancy: pd.Series) -> pd.Series:
        """The schedule value that scales the part for the area by `served`, and leaves the part for people."""
        combine = np.maximum if self.greater else np.add
        for_people, for_area = self.people * occupancy, 1 - self.people
        return (combine(for_people, for_area * served) / combine(for_people, for_area)).fillna(served)


def specifications(model: Model, survey: Survey) -> dict[int, DemandControl | None]:
    """By `id`, the design specifications that set a flow during the run, with their `DemandControl` if it counts the
    people present. The others only size the plant."""
    named = {name_of(item): item for item in model.objects(SPECIFICATION)}
    members = {name: [name] for name in named}
    for item in model.objects(f"{SPECIFICATION}:SpaceList"):
        members[name_of(item)] = [str(name).upper() for name in values_of(item, "Space_Design_Specification")]
    follows_people: dict[str, bool] = defaultdict(bool)
    served: dict[str, set[str]] = defaultdict(set)
    for name, zone_names, by_people in _consumers(model):
        for member in members.get(name, []):
            follows_people[member] |= by_people
            served[member].update(zone_names)
    return {
        id(named[name]): _demand(named[name], served[name], survey) if by_people else None
        for name, by_people in follows_people.items()
        if name in named
    }


def transfer_air(model: Model) -> set[int]:
    """By `id`, the mixing that makes up for a zone's exhaust, as from a dining room to its kitchen."""
    zone_of = zones.zones_of_units(model)
    exhausted = {zone_of.get(name_of(fan)) for fan in model.objects("Fan:ZoneExhaust")}
    mixing = model.objects("ZoneMixing")
    return {id(item) for item in mixing if any(str(zone).upper() in exhausted for zone in values_of(item, "Zone_"))}


def drive_zone_units(model: Model, served: Callable[[str], str]) -> None:
    """Scale the fixed outdoor air flows of zone units. `served` names the schedule of the share for a zone."""
    zone_of = zones.zones_of_units(model)
    mixers = {name_of(item): item for item in model.objects("OutdoorAir:Mixer")}
    outside = zones.outdoor_nodes(model)
    flowing = {name_of(item) for item in model.objects(SPECIFICATION) if _has_flow(item)}
    sized = _sizing_specifications(model)
    for unit in model.objects(*MIXING_UNITS):
        field = next(field for field in unit.fieldnames if field.endswith(("Mixer_Name", "Mixer_Object_Name")))
        mixer, zone = mixers.get(name_of(unit, field)), zone_of.get(name_of(unit), "")
        flows = [unit[field] for field in unit.fieldnames if "Outdoor_Air_Flow_Rate" in field]
        ventilates = any(sized.get(zone) in flowing if str(flow).upper() == "AUTOSIZE" else flow for flow in flows)
        if mixer and zone and ventilates and name_of(mixer, "Outdoor_Air_Stream_Node_Name") in outside:
            _dilute(model, mixer, zone, served(zone))
    for unit in model.objects("ZoneHVAC:EnergyRecoveryVentilator"):
        if zone := zone_of.get(name_of(unit), ""):
            _cycle(model, unit, served(zone))


def _sizing_specifications(model: Model) -> dict[str, str]:
    """By zone, the name of the specification that it is sized for."""
    return {
        zone: name_of(item, "Design_Specification_Outdoor_Air_Object_Name")
        for item in model.objects("Sizing:Zone")
        for zone in zones.members(model, name_of(item, "Zone_or_ZoneList_Name"))
    }


def _has_flow(specification: EpBunch) -> bool:
    fields = (name for name in specification.fieldnames if name.startswith("Outdoor_Air_Flow"))
    return any(Field(specification, name).number for name in fields)


def _consumers(model: Model) -> Iterator[tuple[str, list[str], bool]]:
    """The name of each specification in use, the zones that it is for, and whether the flow follows their people."""
    sized = _sizing_specifications(model)
    for item in model.objects("Controller:MechanicalVentilation"):
        by_people = name_of(item, "Demand_Controlled_Ventilation") == "YES"
        fields = zip(item.objls, (str(value).upper() for value in [*item.obj, ""]), strict=False)
        for (field, place), (_, name) in pairwise(fields):
            if field.startswith("Zone_or_ZoneList") and place:
                yield from ((name or sized.get(zone, ""), [zone], by_people) for zone in zones.members(model, place))
    for item in model.objects("ZoneHVAC:*", "AirTerminal:*"):
        for field in (name for name in item.fieldnames if name.startswith("Design_Specification_Outdoor_Air")):
            name = name_of(item, field)
            yield name, [zone for zone, own in sized.items() if own == name], _follows_people(item)


def _follows_people(consumer: EpBunch) -> bool:
    if "Demand_Controlled_Ventilation_Type" in consumer.fieldnames:
        return name_of(consumer, "Demand_Controlled_Ventilation_Type") == "OCCUPANCYSCHEDULE"
    if "Per_Person_Ventilation_Rate_Mode" in consumer.fieldnames:
        return name_of(consumer, "Per_Person_Ventilation_Rate_Mode") != "DESIGNOCCUPANCY"
    # A VAV terminal counts people as its air loop's controller does.
    return consumer.key.upper().startswith("ZONEHVAC:")


def _demand(specification: EpBunch, zone_names: set[str], survey: Survey) -> DemandControl:
    method = name_of(specification, "Outdoor_Air_Method") or "FLOW/PERSON"
    if method not in ("SUM", "MAXIMUM"):
        return DemandControl(people=float(method == "FLOW/PERSON"))
    names = [zone for zone in survey.zone_people if zone in zone_names] or list(survey.zone_people)

    def flow(field: str, amounts: dict[str, float]) -> float:
        rate = Field(specification, f"Outdoor_Air_Flow_{field}").number or 0
        return rate * sum(amounts[zone] for zone in names)

    for_people = flow("per_Person", survey.zone_people)
    others = [
        flow("per_Zone_Floor_Area", survey.zone_areas_m2),
        flow("per_Zone", dict.fromkeys(names, 1)),
        flow("Air_Changes_per_Hour", survey.zone_volumes_m3) / SECONDS_PER_HOUR,
    ]
    for_area = sum(others) if method == "SUM" else max(others)
    # Rounding lets specifications that are alike share one schedule.
    return DemandControl(people=round(for_people / (for_people + for_area or 1), 2), greater=method == "MAXIMUM")


def _dilute(model: Model, mixer: EpBunch, zone: str, served: str) -> None:
    """The engine has no way to vary such a unit's outdoor air flow. So the unit draws outdoor air for the share that
    is served and room air for the rest, which puts the same load on its coils as the smaller flow would."""
    node = mixer.Outdoor_Air_Stream_Node_Name = f"hybrid {mixer.Name} inlet"
    model.add("OutdoorAir:Node", Name=node)
    share, outdoor_c, outdoor_w, pressure, room_c, room_w = (
        erl.add_sensor(model, key, variable).Name
        for key, variable in (
            (served, "Schedule Value"),
            ("Environment", "Site Outdoor Air Drybulb Temperature"),
            ("Environment", "Site Outdoor Air Humidity Ratio"),
            ("Environment", "Site Outdoor Air Barometric Pressure"),
            (zone, "Zone Mean Air Temperature"),
            (zone, "Zone Mean Air Humidity Ratio"),
        )
    )
    dry_bulb, wet_bulb = (
        erl.add_actuator(model, node, kind="Outdoor Air System Node", control=f"{bulb} Temperature").Name
        for bulb in ("Drybulb", "Wetbulb")
    )
    lines = [
        f"IF {share} < 1",
        f"SET {dry_bulb} = {room_c} + {share} * ({outdoor_c} - {room_c})",
        f"SET humidity = {room_w} + {share} * ({outdoor_w} - {room_w})",
        f"SET {wet_bulb} = @TwbFnTdbWPb {dry_bulb} humidity {pressure}",
        "ELSE",
        f"SET {dry_bulb} = Null",
        f"SET {wet_bulb} = Null",
        "ENDIF",
    ]
    erl.add_program(model, lines, calling_point="BeginZoneTimestepAfterInitHeatBalance")


def _cycle(model: Model, ventilator: EpBunch, served: str) -> None:
    """A stand-alone ventilator has one speed, so it runs in that share of the time steps."""
    switch = model.add("Schedule:Constant", Name=f"hybrid {ventilator.Name} running", Hourly_Value=1).Name
    running = erl.add_actuator(model, switch, kind="Schedule:Constant", control="Schedule Value").Name
    share = erl.add_sensor(model, served, "Schedule Value").Name
    own = ventilator.Availability_Schedule_Name
    available = erl.add_sensor(model, own, "Schedule Value").Name if own else "1"
    ventilator.Availability_Schedule_Name = switch
    erl.add_variable(model, owed := f"{running}_owed")
    erl.add_program(model, [f"SET {owed} = 0"], calling_point="BeginNewEnvironment")
    lines = [
        f"SET {running} = 0",
        f"SET {owed} = {owed} + {share}",
        f"IF {owed} >= 0.5",
        f"SET {running} = {available}",
        f"SET {owed} = {owed} - 1",
        "ENDIF",
    ]
    erl.add_program(model, lines)
