"""Which thermostats, fans and units serve one zone alone, so that whole zones can be switched."""

from collections import defaultdict

import numpy as np
import pandas as pd
from eppy.bunch_subclass import EpBunch

from hybrid.building.model import Model

AIR_SIDE = (
    *("ZoneHVAC:*", "AirLoopHVAC*", "AirTerminal:*", "Fan:*", "Coil:*", "CoilSystem:*", "Controller:OutdoorAir"),
    *("OutdoorAir:Mixer", "HeatExchanger:AirToAir:*", "Humidifier:*", "AvailabilityManager*", "NodeList"),
)
GOLDEN = 0.6180339887


def own_units(model: Model) -> dict[int, str]:
    """By `id`, the air-side objects that are joined to one zone only, by nodes or by name, and that zone."""
    items = list(model.objects(*AIR_SIDE))
    outside = {str(node).upper() for item in model.objects("OutdoorAir:Node*") for node in item.obj[1:]}
    holders: dict[str, list[int]] = defaultdict(list)
    links = [_links(item) - outside for item in items]
    for number, names in enumerate(links):
        for name in names:
            holders[name].append(number)
    owners: dict[int, str] = {}
    seen: set[int] = set()
    for first in range(len(items)):
        group, waiting = [], [first]
        while waiting:
            if (number := waiting.pop()) not in seen:
                seen.add(number)
                group.append(items[number])
                waiting += [other for name in links[number] for other in holders[name]]
        zones = [item.Zone_Name for item in group if item.key.upper() == "ZONEHVAC:EQUIPMENTCONNECTIONS"]
        owners |= {id(item): str(zones[0]).upper() for item in group if len(zones) == 1}
    return owners


def separate_thermostats(model: Model) -> dict[int, str]:
    """Give every zone a thermostat and set points of its own. Returns the zone of each set point object, by `id`."""
    lists = {str(item.Name).upper(): item.obj[2:] for item in model.objects("ZoneList")}
    setpoints = {(item.key.upper(), str(item.Name).upper()): item for item in model.objects("ThermostatSetpoint:*")}
    owners = {}
    for control in model.objects("ZoneControl:Thermostat"):
        zones = [zone for zone in lists.get(str(control.obj[2]).upper(), control.obj[2:3]) if zone]
        for zone in zones:
            own = control if len(zones) == 1 else _copy(model, control, f"{zone} {control.Name}")
            own.obj[2] = zone
            for at in range(4, min(len(own.obj) - 1, 12), 2):
                if setpoint := setpoints.get((str(own.obj[at]).upper(), str(own.obj[at + 1]).upper())):
                    own.obj[at + 1] = f"{zone} {setpoint.Name}"
                    owners[id(_copy(model, setpoint, own.obj[at + 1]))] = str(zone).upper()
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


def _copy(model: Model, item: EpBunch, name: str) -> EpBunch:
    copy = model.add(item.key)
    copy.obj[1:] = [name, *item.obj[2:]]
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
