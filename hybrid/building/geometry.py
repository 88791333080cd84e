"""A model's floor area, from its geometry, so that it is known before any simulation."""

from collections import defaultdict

from hybrid.building.fields import Field
from hybrid.building.model import Model

RECTANGULAR_FLOORS = ("Floor:GroundContact", "Floor:Adiabatic", "Floor:Interzone")


def floor_area_m2(model: Model) -> float:
    """Of the zones that count towards the building's, with their multipliers. A zone's stated area comes first."""
    drawn: dict[str, float] = defaultdict(float)
    for surface in model.objects("BuildingSurface:Detailed", "Floor:Detailed"):
        if "Surface_Type" not in surface.fieldnames or surface.Surface_Type.lower() == "floor":
            drawn[str(surface.Zone_Name).upper()] += surface.area
    for surface in model.objects(*RECTANGULAR_FLOORS):
        drawn[str(surface.Zone_Name).upper()] += surface.Length * surface.Width

    lists = {str(item.Name).upper(): item.obj[2:] for item in model.objects("ZoneList")}
    repeats = {
        str(zone).upper(): Field(group, "Zone_List_Multiplier").number or 1
        for group in model.objects("ZoneGroup")
        for zone in lists.get(str(group.Zone_List_Name).upper(), ())
    }
    total = 0.0
    for zone in model.objects("Zone"):
        if str(zone.Part_of_Total_Floor_Area).lower() != "no":
            name = str(zone.Name).upper()
            area = Field(zone, "Floor_Area").number or drawn[name]
            total += area * (Field(zone, "Multiplier").number or 1) * repeats.get(name, 1)
    return total
