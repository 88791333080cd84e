"""Which thermostats, fans and units serve one zone alone, so that whole zones can be switched."""

from collections import defaultdict

import numpy as np
import pandas as pd
from eppy.bunch_subclass import EpBunch
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hybrid.building.model import Model, name_of, values_of

AIR_SIDE = (
    *("ZoneHVAC:*", "AirLoopHVAC*", "AirTerminal:*", "Fan:*", "Coil:*", "CoilSystem:*", "Controller:OutdoorAir"),
    *("OutdoorAir:Mixer", "HeatExchanger:AirToAir:*", "Humidifier:*", "AvailabilityManager*", "NodeList"),
)
GOLDEN = 0.6180339887
"""The golden ratio's fractional part. Its multiples spread evenly over 0 to 1."""
CONTROL_SLOTS = (1, 2, 3, 4)
"""A `ZoneControl:Thermostat` names up to four set point objects."""


def own_units(model: Model) -> dict[int, str]:
    """By `id`, the air-side objects that are joined to one zone only, by nodes or by name, and that zone."""
    owners: dict[int, str] = {}
    for system in _air_systems(model):
        zones = [item.Zone_Name for item in system if item.key.upper() == "ZONEHVAC:EQUIPMENTCONNECTIONS"]
        owners |= {id(item): str(zones[0]).upper() for item in system if len(zones) == 1}
    return owners


def separate_thermostats(model: Model) -> dict[int, str]:
    """Give every zone a thermostat and set points of its own. Returns the zone of each set point object, by `id`."""
    lists = {name_of(item): values_of(item, "Zone_") for item in model.objects("ZoneList")}
    setpoints = {(item.key.upper(), name_of(item)): item for item in model.objects("ThermostatSetpoint:*")}
    owners = {}
    for control in model.objects("ZoneControl:Thermostat"):
        zones = lists.get(name_of(control, "Zone_or_ZoneList_Name"), values_of(control, "Zone_or_ZoneList_Name"))
        for zone in zones:
            own = control if len(zones) == 1 else _copy(model, control, f"{zone} {control.Name}")
            own.Zone_or_ZoneList_Name = zone
            for slot in CONTROL_SLOTS:
                kind, name = f"Control_{slot}_Object_Type", f"Control_{slot}_Name"
                if setpoint := setpoints.get((name_of(own, kind), name_of(own, name))):
                    own[name] = f"{zone} {setpoint.Name}"
                    owners[id(_copy(model, setpoint, own[name]))] = str(zone).upper()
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
    outside = {str(node).upper() for item in model.objects("OutdoorAir:Node*") for node in values_of(item)}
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
