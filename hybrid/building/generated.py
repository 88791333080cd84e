"""A core-and-perimeter model from a building's size, and the templates in `idf_templates/generated/`."""

import io
from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from hybrid.building.idd import idd_path
from hybrid.building.loading import load
from hybrid.building.model import Model, parse
from hybrid.building.supply import burn_metered_fuels, use_district_plant
from hybrid.building.tuning import ELECTRIC_SHARE, UNMETERED_SHARE, heating_share
from hybrid.core.errors import InputError
from hybrid.core.fuels import Fuel
from hybrid.inputs.references import example_folder
from hybrid.inputs.settings import Settings
from hybrid.inputs.text import read_text
from hybrid.inputs.weather.epw import Epw

FOLDER = "idf_templates/generated"
STOREY_M, PERIMETER_M, ASPECT = 3.4, 4.5, 1.5
INNER_WALLS = 0.5
"""Their area, with that of furniture, over the floor's."""
IDEAL = "ZoneHVAC:IdealLoadsAirSystem"
UNCOOLED = ("radiators", "electric")
SITE_VALUES = ("latitude", "longitude", "utc_offset_h", "elevation_m")


class Building(Settings):
    floor_area_m2: float = Field(ge=20, le=1_000_000)
    floors: int = Field(ge=1, le=170)
    use: Literal["office", "school", "university", "laboratory", "retail", "warehouse", "residential", "healthcare"] = (
        "office"
    )
    year_built: int = Field(default=1990, ge=1000, le=2100)
    glazing: float = Field(default=0.3, ge=0.01, le=0.9)
    panes: Literal[1, 2, 3] | None = None
    hvac: Literal["mixed", "packaged", "heat_pump", "fan_coil", "vav", "radiators", "electric"] = "mixed"
    cooled: bool | None = None


def templates_in(folder: Path) -> dict[str, Path]:
    return {path.name: path for path in sorted((folder / FOLDER).glob("*.idf"))}


def template_files(study_folder: Path | None = None) -> dict[str, Path]:
    """By name: the study's own copies, or else those that come with the package."""
    return templates_in(example_folder()) | (templates_in(study_folder) if study_folder else {})


def templates_read(building: Building, own: dict[str, Path]) -> dict[str, Path]:
    """Those of a study's own templates that this building can be made from, whatever its meters show."""
    templates = _Templates(template_files() | own)
    site = dict.fromkeys(SITE_VALUES, 0)
    for cooled, has_gas, district in product((False, True), repeat=3) if own else ():
        hvac = _system(building, cooled=cooled, district=district)
        templates.fill(building, hvac=hvac, zones=["Core"], cooled=cooled, has_gas=has_gas, **site)
    return {name: path for name, path in own.items() if name in templates.read}


def generate(building: Building, epw: Epw, templates: dict[str, Path], *, cooled: bool, fuels: Sequence[Fuel]) -> Model:
    """Five zones, each through all the floors: the envelope's areas are exact, and a run takes a few seconds.

    `fuels` are those that have a meter, other than electricity. The plant uses them in place of gas.
    """
    shell = _shell(building)
    text = _Templates(templates).fill(
        building,
        hvac=_system(building, cooled=cooled, district=any(not fuel.burned for fuel in fuels)),
        zones=[zone.Name for zone in shell.objects("Zone")],
        cooled=cooled and building.hvac not in UNCOOLED,
        has_gas=any(fuel.burned for fuel in fuels),
        **{name: getattr(epw, name) for name in SITE_VALUES},
    )
    unexpanded = parse(text)
    use_district_plant(unexpanded, fuels)
    # Only eppy's commented form shows what geomeppy did to a surface.
    model = load(templates["building.idf"], text=unexpanded.text() + "\n" + shell.text(comments=True))
    burn_metered_fuels(model, fuels)
    if heating_share(model, ELECTRIC_SHARE):
        _share_heating(model)
    return model


def _system(building: Building, *, cooled: bool, district: bool) -> str:
    """District heat and cooling come as water, so a system that is not known is then taken to be hydronic."""
    if building.hvac == "mixed" and district:
        return "fan_coil" if cooled else "radiators"
    return building.hvac


class _Templates:
    """Fills in `building.idf` in a sandbox, and remembers which templates that read."""

    def __init__(self, files: dict[str, Path]) -> None:
        from jinja2 import FunctionLoader, StrictUndefined
        from jinja2.sandbox import SandboxedEnvironment

        self.read: set[str] = set()
        self._files = files
        self._environment = SandboxedEnvironment(loader=FunctionLoader(self._text), undefined=StrictUndefined)

    def fill(self, building: Building, **values: Any) -> str:
        from jinja2 import TemplateError

        try:
            return self._environment.get_template("building.idf").render(building.model_dump() | values)
        except TemplateError as error:
            folder = self._files["building.idf"].parent
            raise InputError(f"{folder}: a template cannot be filled in: {error}.") from None

    def _text(self, name: str) -> str | None:
        self.read.add(name)
        return read_text(self._files[name]) if name in self._files else None


@cache
def _geometry_class() -> Any:
    from geomeppy import IDF

    kind: Any = type("Geometry", (IDF,), {"iddname": None})
    kind.setiddname(str(idd_path()))
    return kind


def _shell(building: Building) -> Model:
    plate_m2 = building.floor_area_m2 / building.floors
    width = (plate_m2 / ASPECT) ** 0.5
    length = width * ASPECT
    idf = _geometry_class()(io.StringIO("GlobalGeometryRules, UpperLeftCorner, Counterclockwise, World;"))
    idf.add_block(
        name="Building",
        coordinates=[(length, 0), (length, width), (0, width), (0, 0)],
        height=STOREY_M * building.floors,
        zoning="core/perim",
        perim_depth=min(PERIMETER_M, width / 4),
    )
    idf.intersect_match()
    idf.set_wwr(building.glazing, construction="Window")
    shell = Model(idf)
    shell.remove("GlobalGeometryRules")
    zones = {zone.Name: zone for zone in shell.objects("Zone")}
    for surface in idf.getsurfaces():
        kind, outside = surface.Surface_Type.lower(), surface.Outside_Boundary_Condition.lower() == "outdoors"
        wall = "Outside wall" if outside else "Partition"
        surface.Construction_Name = {"floor": "Ground floor", "roof": "Roof"}.get(kind, wall)
        if kind == "floor":
            zone = zones[surface.Zone_Name]
            zone.Floor_Area = surface.area * building.floors
            zone.Volume = zone.Floor_Area * STOREY_M
            shell.add(
                "InternalMass",
                Name=f"{zone.Name} inner floors and walls",
                Construction_Name="Inner floor",
                Zone_or_ZoneList_Name=zone.Name,
                Surface_Area=2 * surface.area * (building.floors - 1) + INNER_WALLS * zone.Floor_Area,
            )
    return shell


def _share_heating(model: Model) -> None:
    """HVAC templates put a zone's heaters after its unit. Here they take their shares of the load first."""
    for zone in model.objects("ZoneHVAC:EquipmentConnections"):
        lists = model.objects("ZoneHVAC:EquipmentList")
        equipment = next(item for item in lists if item.Name == zone.Zone_Conditioning_Equipment_List_Name)
        unit, heater = equipment.obj[3:5], equipment.obj[9:11]
        heaters = [(heater, ELECTRIC_SHARE)]
        if heating_share(model, UNMETERED_SHARE):
            name, inlet = f"{zone.Zone_Name} unmetered heat", zone.Zone_Air_Inlet_Node_or_NodeList_Name
            model.add(
                IDEAL, Name=name, Zone_Supply_Air_Node_Name=f"{name} inlet", Cooling_Availability_Schedule_Name="Never"
            )
            model.add("NodeList", Name=f"{name} inlets").obj[2:] = [inlet, f"{name} inlet"]
            zone.Zone_Air_Inlet_Node_or_NodeList_Name = f"{name} inlets"
            heaters.append(([IDEAL, name], UNMETERED_SHARE))
        equipment.obj[3:] = [*unit, 1, len(heaters) + 1, "", ""]
        for turn, (item, share) in enumerate(heaters, start=1):
            equipment.obj.extend([*item, turn + 1, turn, "", share])
