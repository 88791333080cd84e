"""The walls, roofs and floors through which conditioned space loses heat, and how to change their conductance."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from eppy.bunch_subclass import EpBunch

from hybrid.building.actuators import Actuators
from hybrid.building.fields import COPY_MARK, Field
from hybrid.building.model import Model, name_of

SURFACES = ("BuildingSurface:Detailed", "Wall:*", "RoofCeiling:*", "Roof", "Ceiling:*", "Floor:*")
OPENINGS = ("FenestrationSurface:Detailed", "Window", "GlazedDoor")
OPEN_AIR = ("outdoors", "othersideconditionsmodel")
"""The second is a wall behind a vented cladding or a collector."""
MATERIALS = ("Material", "Material:NoMass", "Material:AirGap", "Material:RoofVegetation")
INSULATING_W_MK, INSULATING_KG_M3 = 0.1, 300
"""Insulation conducts less than the first or is lighter than the second. Timber and plaster lie above both."""
NEGLIGIBLE_M2K_W = 0.05
"""A layer that resists less, such as a membrane, is no insulation whatever it is made of."""
FINISHES_M2K_W = 0.5
"""A carpet or a ceiling tile has about half of this resistance, and 20 mm of mineral wool has all of it."""
INSIDE_FILM_M2K_W, OUTSIDE_FILM_M2K_W = 0.13, 0.04
"""The surface resistances of a wall, from ISO 6946."""
ADDED_W_MK = 0.04
ADDED = {"Conductivity": ADDED_W_MK, "Density": 30, "Specific_Heat": 1000}
"""Round values for mineral wool, which is what a surface without insulation is given."""


@dataclass(frozen=True)
class _Layers:
    """Those of one construction, from the outside in."""

    construction: EpBunch
    materials: dict[str, EpBunch]
    """By the construction's field that names each."""

    @property
    def resistance(self) -> float:
        return sum(map(_resistance, self.materials.values()))

    @property
    def insulation(self) -> float:
        return sum(_resistance(material) for material in self.materials.values() if _insulates(material))

    @property
    def is_bare(self) -> bool:
        """Whether most of its resistance is that of its structure."""
        return self.insulation <= self.resistance / 2


@dataclass(frozen=True)
class _Part:
    """The envelope's surfaces of one construction that face the same way."""

    layers: _Layers
    surfaces: list[EpBunch]
    faces_out: bool
    """False for the far side of a surface between zones, such as an attic's floor."""
    films_m2k_w: float


def has_layers(model: Model) -> bool:
    return bool(_parts(model))


def scale(model: Model, factor: float) -> list[tuple[Field, float]]:
    """The fields, and their new values, that multiply the conductance of the envelope's insulation by `factor`.

    A construction without insulation is given enough to multiply its U-value by a factor below 1. With a factor
    above 1, its own layers conduct more. Whatever the envelope shares with other surfaces is copied first.
    """
    changes, slots = [], []
    for part in _parts(model):
        construction, layers = _own_construction(model, part), part.layers
        if layers.is_bare and factor < 1 and len(layers.materials) < len(_layer_fields(construction)):
            added_m2k_w = (layers.resistance + part.films_m2k_w) * (1 / factor - 1)
            changes.append((Field(_add_layer(model, construction, part), "Thickness"), added_m2k_w * ADDED_W_MK))
        else:
            scaled = [name for name, material in layers.materials.items() if layers.is_bare or _insulates(material)]
            slots += [Field(construction, name) for name in scaled]
    slots += [slot for slot in _slots(model, "Foundation:Kiva") if "Insulation" in slot.name]
    for material in _own_materials(model, slots):
        if name := _conductivity_field(material):
            changes.append((Field(material, name), material[name] * factor))
        elif material.Thermal_Resistance >= NEGLIGIBLE_M2K_W:
            changes.append((Field(material, "Thermal_Resistance"), material.Thermal_Resistance / factor))
    return changes


def in_use(model: Model, items: list[EpBunch]) -> list[EpBunch]:
    """Those of these constructions or materials that some surface has."""
    names = {name_of(user, "Construction_Name") for user in _construction_users(model)}
    names |= {name_of(slot.item, slot.name) for slot in _slots(model, "Construction") if name_of(slot.item) in names}
    return [item for item in items if name_of(item) in names]


def detailed_glazing(model: Model) -> list[EpBunch]:
    """The constructions of outside windows that state their panes, and so have no U-value or solar gain to change."""
    panes = {name_of(item) for item in model.objects("WindowMaterial:Glazing*")}
    layered = [slot.item for slot in _slots(model, "Construction") if name_of(slot.item, slot.name) in panes]
    detailed = _by_name([*layered, *model.objects("Construction:Window*", "Construction:ComplexFenestrationState")])
    outside = {name_of(each) for each in model.objects(*SURFACES) if _boundary(each) == "outdoors"}
    used = {
        name_of(each, "Construction_Name")
        for each in model.objects(*OPENINGS)
        if name_of(each, "Building_Surface_Name") in outside
    }
    return [construction for name, construction in detailed.items() if name in used]


def switches(model: Model) -> list[EpBunch]:
    """The objects that give a wall, roof or floor another construction during a run."""
    surfaces = {name_of(each) for each in model.objects(*SURFACES)}
    actuators = Actuators(controls="Surface: Construction State").of(model)
    return [item for item in actuators if name_of(item, "Actuated_Component_Unique_Name") in surfaces]


def _parts(model: Model) -> list[_Part]:
    """The surfaces from conditioned space to the outside, and the insulated ones of the spaces in between.

    An attic or cellar with no insulation on its outer surfaces is outside the envelope, so the surfaces that part
    it from conditioned space count even if they are bare. Bare surfaces on the ground do not: most of their
    resistance is the soil's, which their construction does not show.
    """
    constructions, conditioned = _layered_constructions(model), _conditioned_zones(model)
    sides = [
        (*each, constructions[key])
        for each in _sides(model)
        if (key := name_of(each[0], "Construction_Name")) in constructions
    ]
    exposed = {zone for _, zone, other, _ in sides if other is None}
    sheltered = {zone for _, zone, other, layers in sides if other is None and layers.insulation >= FINISHES_M2K_W}
    groups: dict[tuple[str, bool, float], list[EpBunch]] = defaultdict(list)
    for surface, zone, other, layers in sides:
        insulated = layers.insulation >= FINISHES_M2K_W
        if other is None:
            counts = insulated or (zone in conditioned and _boundary(surface) in OPEN_AIR)
        else:
            buffers = {zone, other} - conditioned
            counts = len(buffers) == 1 and zone != other and (insulated or buffers <= exposed - sheltered)
        if counts:
            # Only a layer that is added depends on what lies behind the surface.
            between = other is not None and layers.is_bare
            films = INSIDE_FILM_M2K_W + (INSIDE_FILM_M2K_W if between else OUTSIDE_FILM_M2K_W)
            groups[name_of(surface, "Construction_Name"), zone in conditioned or not between, films].append(surface)
    return [
        _Part(constructions[name], surfaces, faces_out, films) for (name, faces_out, films), surfaces in groups.items()
    ]


def _sides(model: Model) -> Iterator[tuple[EpBunch, str, str | None]]:
    """Each surface that heat crosses, its zone, and the zone behind it: None for the open air or the ground."""
    surfaces, spaces = _by_name(list(model.objects(*SURFACES))), _by_name(list(model.objects("Space")))
    for surface in surfaces.values():
        boundary, other = _boundary(surface), None
        if boundary in ("surface", "zone", "space"):
            other = name_of(surface, "Outside_Boundary_Condition_Object")
            if behind := {"surface": surfaces, "space": spaces}.get(boundary, {}).get(other):
                other = name_of(behind, "Zone_Name")
        if boundary != "adiabatic":
            yield surface, name_of(surface, "Zone_Name"), other


def _boundary(surface: EpBunch) -> str:
    if "Outside_Boundary_Condition" in surface.objls:
        return str(surface.Outside_Boundary_Condition).lower()
    # The simple kinds of surface say it in their type's name.
    kinds = {"interzone": "surface", "adiabatic": "adiabatic", "underground": "ground", "groundcontact": "ground"}
    return kinds.get(surface.key.lower().partition(":")[2], "outdoors")


def _conditioned_zones(model: Model) -> set[str]:
    """With the plenums that their air passes through. In a model without HVAC, all zones."""
    served = model.objects("ZoneHVAC:EquipmentConnections", "AirLoopHVAC:ReturnPlenum", "AirLoopHVAC:SupplyPlenum")
    return {name_of(item, "Zone_Name") for item in served} or {name_of(zone) for zone in model.objects("Zone")}


def _layered_constructions(model: Model) -> dict[str, _Layers]:
    """The opaque ones, by name."""
    materials, found = _by_name(list(model.objects(*MATERIALS))), {}
    for construction in model.objects("Construction"):
        names = {
            field: name_of(construction, field) for field in _layer_fields(construction) if construction[field] != ""
        }
        if names and set(names.values()) <= materials.keys():
            found[name_of(construction)] = _Layers(
                construction, {field: materials[name] for field, name in names.items()}
            )
    return found


def _conductivity_field(material: EpBunch) -> str | None:
    return next((name for name in ("Conductivity", "Conductivity_of_Dry_Soil") if name in material.objls), None)


def _resistance(material: EpBunch) -> float:
    """In m2K/W."""
    if name := _conductivity_field(material):
        return (Field(material, "Thickness").number or 0) / (Field(material, name).number or 1)
    return Field(material, "Thermal_Resistance").number or 0


def _insulates(material: EpBunch) -> bool:
    """Density counts too, as it stays the same in a model whose conductivities have been calibrated."""
    kind = material.key.lower()
    if kind == "material":
        light = material.Conductivity < INSULATING_W_MK or material.Density < INSULATING_KG_M3
        return light and _resistance(material) >= NEGLIGIBLE_M2K_W
    return kind == "material:nomass" and _resistance(material) >= NEGLIGIBLE_M2K_W


def _own_construction(model: Model, part: _Part) -> EpBunch:
    """The part's construction, or a copy if other surfaces have it too."""
    construction = part.layers.construction
    users = sum(name_of(user, "Construction_Name") == name_of(construction) for user in _construction_users(model))
    if users > len(part.surfaces):
        construction = _copy(model, construction, properties="ConstructionProperty:*", link="Construction_Name")
        for surface in part.surfaces:
            surface.Construction_Name = construction.Name
    return construction


def _own_materials(model: Model, slots: list[Field]) -> list[EpBunch]:
    """The materials that these fields name, or copies of those that are also in use elsewhere."""
    own = {(id(slot.item), slot.name) for slot in slots}
    used = {id(item) for item in in_use(model, list(model.objects("Construction")))}
    elsewhere = {
        name_of(slot.item, slot.name)
        for slot in _slots(model, "Construction")
        if id(slot.item) in used and (id(slot.item), slot.name) not in own
    }
    materials, found = _by_name(list(model.objects(*MATERIALS))), dict[str, EpBunch]()
    for slot in slots:
        if (name := name_of(slot.item, slot.name)) not in found:
            shared = name in elsewhere
            found[name] = _copy(model, materials[name], properties="MaterialProperty:*") if shared else materials[name]
        slot.set(str(found[name].Name))
    return list(found.values())


def _add_layer(model: Model, construction: EpBunch, part: _Part) -> EpBunch:
    """On the side away from conditioned space, so the structure's mass stays inside. It looks like what it covers."""
    materials = list(part.layers.materials.values())
    covered = materials[0 if part.faces_out else -1]
    looks = {name: covered[name] for name in covered.objls if name.endswith(("Roughness", "Absorptance"))}
    name = _free_name(model, "Material", f"{construction.Name} added insulation")
    added = model.add("Material", Name=name, **{"Roughness": "MediumRough"} | looks | ADDED)
    names = [material.Name for material in materials]
    for field, layer in zip(
        _layer_fields(construction), [name, *names] if part.faces_out else [*names, name], strict=False
    ):
        construction[field] = layer
    for source in model.objects("ConstructionProperty:InternalHeatSource"):
        if part.faces_out and name_of(source, "Construction_Name") == name_of(construction):
            for field in (each for each in source.objls if each.endswith("After_Layer_Number")):
                source[field] = int(source[field]) + 1
    return added


def _copy(model: Model, item: EpBunch, *, properties: str, link: str | None = None) -> EpBunch:
    """With the `properties` objects that name it in their field `link`, or else in their first."""
    copy = model.idf.copyidfobject(item)
    copy.Name = _free_name(model, item.key, str(item.Name), first=1)
    for each in model.objects(properties):
        if name_of(each, field := link or each.objls[1]) == name_of(item):
            twin = model.idf.copyidfobject(each)
            twin[each.objls[1]] = _free_name(model, each.key, str(each[each.objls[1]]), first=1)
            twin[field] = copy.Name
    return copy


def _free_name(model: Model, kind: str, name: str, first: int = 0) -> str:
    taken = {name_of(item, item.objls[1]) for item in model.objects(kind)}
    names = (name + COPY_MARK.format(number) if number else name for number in count(first))
    return next(each for each in names if each.upper() not in taken)


def _construction_users(model: Model) -> Iterator[EpBunch]:
    return model.objects(*SURFACES, *OPENINGS, "Door", "Door:*", "Window:*", "GlazedDoor:*", "InternalMass")


def _layer_fields(item: EpBunch) -> list[str]:
    """The fields that name materials."""
    return [name for name in item.objls if "Layer" in name or name.endswith("Material_Name")]


def _slots(model: Model, kind: str) -> list[Field]:
    return [Field(item, name) for item in model.objects(kind) for name in _layer_fields(item) if item[name] != ""]


def _by_name(items: list[EpBunch]) -> dict[str, EpBunch]:
    return {name_of(item): item for item in items}
