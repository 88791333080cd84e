"""Which thermostats, fans and units serve which zones, so that whole zones can be switched."""

from collections import defaultdict

import numpy as np
import pandas as pd
from eppy.bunch_subclass import EpBunch
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hybrid.building import thermostats
from hybrid.building.model import Model, name_of, values_of

AIR_SIDE = (
    *("ZoneHVAC:*", "AirLoopHVAC*", "AirTerminal:*", "Fan:*", "Coil:*", "CoilSystem:*", "Controller:OutdoorAir"),
    *("OutdoorAir:Mixer", "HeatExchanger:AirToAir:*", "Humidifier:*", "AvailabilityManager*", "NodeList"),
)
GOLDEN = 0.6180339887
"""The golden ratio's fractional part. Its multiples spread evenly over 0 to 1."""
BOTH_SERVICES = ("FAN:", "ZONEHVAC:", "AIRLOOPHVAC:UNITARY", "AVAILABILITYMANAGER:")
ONE_SERVICE = ("BASEBOARD", "RADIANT", "UNITHEATER", "WINDOWAIRCONDITIONER", "COOLINGPANEL")


def members(model: Model, name: str) -> list[str]:
    """The zones of a zone list, or else the one zone of that name."""
    lists = (item for item in model.objects("ZoneList") if name_of(item) == name.upper())
    return next(([str(zone).upper() for zone in values_of(item, "Zone_")] for item in lists), [name.upper()])


def outdoor_nodes(model: Model) -> set[str]:
    lists = {name_of(item): values_of(item, "Node_") for item in model.objects("NodeList")}
    named = (str(node).upper() for item in model.objects("OutdoorAir:Node*") for node in values_of(item))
    return {str(node).upper() for name in named for node in [name, *lists.get(name, [])]}


def zones_of_units(model: Model) -> dict[str, str]:
    """By name, the zone of each piece of zone equipment."""
    lists = {name_of(item): values_of(item, "Zone_Equipment_") for item in model.objects("ZoneHVAC:EquipmentList")}
    return {
        str(unit).upper(): name_of(item, "Zone_Name")
        for item in model.objects("ZoneHVAC:EquipmentConnections")
        for unit in lists.get(name_of(item, "Zone_Conditioning_Equipment_List_Name"), [])
    }


def all_year_units(model: Model) -> set[int]:
    """By `id`, the fans, units and managers of the systems that are all the heating and cooling of their zones.
    No season is a reason to switch them off."""
    found = set()
    for system in _air_systems(model):
        kinds = " ".join(item.key.upper() for item in system)
        both = "IDEALLOADS" in kinds or ("COIL:HEATING" in kinds and "COIL:COOLING" in kinds)
        if both and not any(kind in kinds for kind in ONE_SERVICE):
            units = (item for item in system if item.key.upper().startswith(BOTH_SERVICES))
            found |= {id(item) for item in units if "EXHAUST" not in item.key.upper()}
    return found


def own_units(model: Model) -> dict[int, str]:
    """By `id`, the air-side objects that are joined to one zone only, by nodes or by name, and that zone."""
    owners: dict[int, str] = {}
    for system in _air_systems(model):
        zones = [item.Zone_Name for item in system if item.key.upper() == "ZONEHVAC:EQUIPMENTCONNECTIONS"]
        owners |= {id(item): str(zones[0]).upper() for item in system if len(zones) == 1}
    return owners


def separate_thermostats(model: Model) -> dict[int, str]:
    """Give every zone a thermostat and set points of its own. Returns the zone of each set point object, by `id`."""
    setpoints = thermostats.setpoint_objects(model)
    owners = {}
    for family in thermostats.FAMILIES:
        for control in model.objects(family.control):
            zones = members(model, name_of(control, "Zone_or_ZoneList_Name"))
            for zone in zones:
                own = control if len(zones) == 1 else _copy(model, control, f"{zone} {control.Name}")
                own.Zone_or_ZoneList_Name = zone
                for kind, name in thermostats.slots(own, family):
                    if setpoint := setpoints.get((name_of(own, kind), name_of(own, name))):
                        own[name] = f"{zone} {setpoint.Name}"
                        owners[id(_copy(model, setpoint, own[name]))] = zone
            if len(zones) > 1:
                model.idf.removeidfobject(control)
    for setpoint in setpoints.values() if owners else ():
        model.idf.removeidfobject(setpoint)
    return owners


def in_use(share: pd.Series, dates: pd.Series, areas: dict[str, float], zone: str) -> pd.Series:
    """1 where a zone is on. Zones come on in the model's order, and the one that the share cuts through is on
    for that part of the days, so the area in use is right on average."""
    names, sizes = list(areas), np.array(list(areas.values())) / sum(areas.values())
    number = names.index(zone)
    part = 0.05 + 0.9 * (pd.factorize(dates)[0] * GOLDEN % 1) if number else 0
    return (share > sizes[:number].sum() + part * sizes[number]).astype(float)


def _air_systems(model: Model) -> list[list[EpBunch]]:
    """The air-side objects, in groups that are joined by nodes or by name. The outdoor air joins nothing."""
    items = list(model.objects(*AIR_SIDE))
    outside = outdoor_nodes(model)
    links = pd.Series([list(_links(item) - outside) for item in items], dtype=object).explode().dropna()
    columns, names = pd.factorize(links)
    holds = coo_array((np.ones(len(links)), (links.index, columns)), shape=(len(items), len(names)))
    _, labels = connected_components(holds @ holds.T, directed=False)
    systems = defaultdict(list)
    for label, item in zip(labels, items, strict=True):
        systems[label].append(item)
    return list(systems.values())


def _copy(model: Model, item: EpBunch, name: str) -> EpBunch:
    copy = model.add(item.key)
    copy.obj[1:] = item.obj[1:]
    copy.Name = name
    return copy


def _links(item: EpBunch) -> set[str]:
    """Its name, its air nodes and the components that it names."""
    fields = zip(item.objls[1:], item.obj[1:], strict=False)
    shared = ("Schedule", "Curve", "Water_", "Steam_", "Condenser", "Specification", "Tank", "Table", "Performance")
    return {
        str(value).upper()
        for name, value in fields
        if value and "Name" in name and not any(map(name.__contains__, shared))
    }
