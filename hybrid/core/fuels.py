"""The one table of fuels. Readers, outputs, calibration, the predictor, tariffs, reports and batches all go by it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Fuel:
    name: str
    """Its key in a tariff, in carbon factors and in a meter's `use`."""
    label: str
    resources: tuple[str, ...]
    """EnergyPlus's names for it. Releases before 23.2 had `DistrictHeating` and `Steam`."""
    serves: Literal["heating", "cooling"] = "heating"
    """The plant's main use of it."""
    burned: bool = False
    """Whether the building burns it, so that its use depends on the efficiency of burners."""

    @property
    def column(self) -> str:
        return f"{self.name}_kwh"


ELECTRICITY = Fuel(name="electricity", label="Electricity", resources=("Electricity",))
FUELS = {
    fuel.column: fuel
    for fuel in (
        ELECTRICITY,
        Fuel(name="gas", label="Gas", resources=("NaturalGas",), burned=True),
        Fuel(name="oil", label="Oil", resources=("FuelOilNo2", "FuelOilNo1", "Diesel"), burned=True),
        Fuel(name="propane", label="Propane", resources=("Propane",), burned=True),
        Fuel(
            name="district_heat",
            label="District heat",
            resources=("DistrictHeatingWater", "DistrictHeatingSteam", "DistrictHeating", "Steam"),
        ),
        Fuel(name="district_cooling", label="District cooling", resources=("DistrictCooling",), serves="cooling"),
        Fuel(
            name="other_fuel",
            label="Other fuel",
            resources=("OtherFuel1", "OtherFuel2", "Coal", "Gasoline"),
            burned=True,
        ),
    )
}
"""By each fuel's column."""
THERMAL_FUELS = {column: fuel for column, fuel in FUELS.items() if fuel is not ELECTRICITY}
"""All but electricity."""
