"""Solar panels that a study states, added to a model as EnergyPlus's PVWatts generator."""

from pydantic import Field

from hybrid.building.model import Model
from hybrid.inputs.settings import Settings

NAME = "hybrid solar panels"


class SolarArray(Settings):
    """Losses, the inverter and the modules are PVWatts' defaults (Dobos 2014, NREL/TP-6A20-62641)."""

    kw: float = Field(gt=0, le=100_000)
    """The panels' rated direct-current power."""
    tilt: float = Field(default=20, ge=0, le=90)
    azimuth: float | None = Field(default=None, ge=0, le=360)
    """Degrees clockwise from north. By default they face the equator."""
    unusual_size: bool = False
    """Confirms an array that is far larger than the building's roof."""


def generates(model: Model) -> bool:
    return any(model.objects("ElectricLoadCenter:Generators"))


def add_solar(model: Model, array: SolarArray, *, latitude: float) -> None:
    towards_equator = 180 if latitude >= 0 else 0
    model.add(
        "Generator:PVWatts",
        Name=NAME,
        PVWatts_Version="5",
        DC_System_Capacity=1000 * array.kw,
        Module_Type="Standard",
        Array_Type="FixedRoofMounted",
        Array_Geometry_Type="TiltAzimuth",
        Tilt_Angle=array.tilt,
        Azimuth_Angle=towards_equator if array.azimuth is None else array.azimuth % 360,
    )
    model.add(
        "ElectricLoadCenter:Generators",
        Name=NAME,
        Generator_Name_1=NAME,
        Generator_Object_Type_1="Generator:PVWatts",
        Generator_Rated_Electric_Power_Output_1=1000 * array.kw,
    )
    model.add("ElectricLoadCenter:Inverter:PVWatts", Name=NAME)
    model.add(
        "ElectricLoadCenter:Distribution",
        Name=NAME,
        Generator_List_Name=NAME,
        Generator_Operation_Scheme_Type="Baseload",
        Electrical_Buss_Type="DirectCurrentWithInverter",
        Inverter_Name=NAME,
    )
