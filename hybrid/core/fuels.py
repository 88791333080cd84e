"""The one table of fuels. Readers, outputs, calibration, the predictor, tariffs, reports and batches all go by it.

Heat contents are gross (higher heating values), as EnergyPlus's efficiencies are. Unless another source is named,
they are the defaults of the US EPA's Emission Factors Hub, table 1.
"""

import re
from dataclasses import dataclass
from typing import Literal

from hybrid.core.units import (
    ENERGY_KWH,
    KG_PER_LB,
    KWH_PER_BTU,
    LIQUID_LITRES,
    M3_PER_FT3,
    MASS_KG,
    POWER_KW,
    VOLUME_M3,
)


@dataclass(frozen=True, kw_only=True)
class HeatContent:
    """The energy in an amount of one grade of a fuel."""

    words: str = ""
    """A pattern for the grade's name in a heading. Without one, it is the fuel's usual grade."""
    kwh_per_m3: float | None = None
    kwh_per_litre: float | None = None
    kwh_per_kg: float | None = None

    def kwh_per(self, unit: str) -> float | None:
        kinds = ((VOLUME_M3, self.kwh_per_m3), (LIQUID_LITRES, self.kwh_per_litre), (MASS_KG, self.kwh_per_kg))
        return next((sizes[unit] * kwh for sizes, kwh in kinds if unit in sizes and kwh), None)


def _liquid(*, kbtu_per_gallon: float, kg_per_litre: float, words: str = "") -> HeatContent:
    kwh = 1e3 * kbtu_per_gallon * KWH_PER_BTU / LIQUID_LITRES["US gallon"]
    return HeatContent(words=words, kwh_per_m3=1000 * kwh, kwh_per_litre=kwh, kwh_per_kg=kwh / kg_per_litre)


def _solid(*, mmbtu_per_short_ton: float, words: str) -> HeatContent:
    return HeatContent(words=words, kwh_per_kg=1e6 * mmbtu_per_short_ton * KWH_PER_BTU / MASS_KG["short ton"])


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
    words: str
    """A pattern for its names in a heading, in small letters with _ between words."""
    units: tuple[str, ...]
    """The units that it is usually metered or sold in."""
    implied_by: tuple[str, ...] = ()
    """Units that stand for this fuel under a heading that names none."""
    heat_contents: tuple[HeatContent, ...] = ()
    """The first whose words are in the heading counts."""
    stored: bool = False
    """Whether it is delivered to a tank or store, and used later."""
    commodities: tuple[int, ...] = ()
    """Its codes in Green Button's `CommodityKind`."""

    @property
    def column(self) -> str:
        return f"{self.name}_kwh"

    def kwh_per(self, unit: str, heading: str = "") -> float | None:
        """The kWh in one of a unit of energy, volume or mass, or None if there is no usual figure.

        `heading` may name a grade, and is written like `words`.
        """
        if unit in ENERGY_KWH:
            return ENERGY_KWH[unit]
        grades = (each for each in self.heat_contents if not each.words or has_words(heading, each.words))
        return next(grades, HeatContent()).kwh_per(unit)


def has_words(name: str, pattern: str) -> bool:
    """Whether the pattern matches whole words in a name such as heating_oil_litres."""
    return bool(re.search(rf"(?:^|_)(?:{pattern})(?:_|$)", name))


GAS_KWH_PER_M3 = 1026 * KWH_PER_BTU / M3_PER_FT3
ELECTRICITY = Fuel(
    name="electricity",
    label="Electricity",
    resources=("Electricity",),
    words=r"electri[cs]\w*|électricité|elec|elektri\w+|strom\w*",
    units=("kWh", "MWh", "Wh", "kBtu", "GJ"),
    implied_by=("Wh", "kWh", "MWh", "GWh", "W", "kW", "MW"),
    commodities=(1, 2),
)
FUELS = {
    fuel.column: fuel
    for fuel in (
        ELECTRICITY,
        Fuel(
            name="gas",
            label="Gas",
            resources=("NaturalGas",),
            burned=True,
            words=r"(?<!lp_)(?<!petroleum_)(?<!propane_)(?:natural|nat|erd)?ga[sz](?:verbrauch)?(?!_oil)",
            units=("kWh", "m3", "therm", "ccf", "GJ", "MMBtu", "kcf", "MWh", "kBtu", "MJ", "cf"),
            implied_by=("therm", "dekatherm", "m3", "cf", "ccf", "kcf", "Mcf"),
            heat_contents=(HeatContent(kwh_per_m3=GAS_KWH_PER_M3),),
            commodities=(7,),
        ),
        Fuel(
            name="oil",
            label="Oil",
            resources=("FuelOilNo2", "FuelOilNo1", "Diesel"),
            burned=True,
            words=r"(?:fuel|gas)?oil|diesel|keros[ei]ne|heiz(?:ö|oe)l|fioul|mazout|gas[oó]leo",
            units=("kWh", "litre", "US gallon", "imperial gallon", "MMBtu", "GJ", "kg", "tonne", "kBtu"),
            # Densities are round figures within each grade's range at 15 C.
            heat_contents=(
                _liquid(words=r"keros[ei]ne|burning_oil", kbtu_per_gallon=135, kg_per_litre=0.80),
                _liquid(words=r"oil_no_?1", kbtu_per_gallon=139, kg_per_litre=0.83),
                _liquid(words=r"oil_(?:no_?)?4|4_(?:fuel_)?oil", kbtu_per_gallon=146, kg_per_litre=0.92),
                _liquid(
                    words=r"oil_(?:no_?)?[56]|6_(?:fuel_)?oil|heavy|residual", kbtu_per_gallon=150, kg_per_litre=0.98
                ),
                _liquid(kbtu_per_gallon=138, kg_per_litre=0.85),
            ),
            stored=True,
        ),
        Fuel(
            name="propane",
            label="Propane",
            resources=("Propane",),
            burned=True,
            words=r"propan[eo]?|lpg|(?:lp|petroleum)_gas|fl(?:ü|ue)ssiggas",
            units=("kWh", "litre", "US gallon", "kg", "imperial gallon", "m3", "ccf", "tonne", "MMBtu", "GJ"),
            heat_contents=(
                HeatContent(
                    kwh_per_m3=2516 * KWH_PER_BTU / M3_PER_FT3,  # A meter in m3 or cubic feet measures the vapour.
                    kwh_per_litre=91e3 * KWH_PER_BTU / LIQUID_LITRES["US gallon"],
                    kwh_per_kg=2220 / 44.1 / 3.6,  # Its heat of combustion in kJ/mol, over its molar mass.
                ),
            ),
            stored=True,
            commodities=(8,),
        ),
        Fuel(
            name="district_heat",
            label="District heat",
            resources=("DistrictHeatingWater", "DistrictHeatingSteam", "DistrictHeating", "Steam"),
            words=r"district_?(?:heat(?:ing)?|hot_water)|heating_hot_water|hhw|l[tp]hw|steam"
            r"|heat(?!_(?:pumps?|recovery|reject\w*|trac\w+))|(?:fern|nah)?w(?:ä|ae)rme(?:menge)?|chaleur|fjernvarme",
            units=("kWh", "MWh", "GJ", "MMBtu", "klb", "lb", "therm", "kBtu", "tonne", "kg", "Gcal"),
            # Steam, at the 1,194 Btu a pound of ENERGY STAR Portfolio Manager's thermal conversions.
            heat_contents=(
                HeatContent(words=r"water|hhw|l[tp]hw"),
                HeatContent(kwh_per_kg=1194 * KWH_PER_BTU / KG_PER_LB),
            ),
            commodities=(10, 12),
        ),
        Fuel(
            name="district_cooling",
            label="District cooling",
            resources=("DistrictCooling",),
            serves="cooling",
            words=r"district_?cool(?:ing)?|(?:chilled_?water|chw)(?!_pumps?)|coolth|cooling_meter|(?:fern)?k(?:ä|ae)lte",
            units=("kWh", "ton-hour", "MWh", "MMBtu", "GJ", "kBtu"),
            implied_by=("ton-hour", "refrigeration ton"),
            commodities=(13,),
        ),
        Fuel(
            name="other_fuel",
            label="Other fuel",
            resources=("OtherFuel1", "OtherFuel2", "Coal", "Gasoline"),
            burned=True,
            words=r"other_fuel|coal|anthracite|biomass|(?:holz)?pellets?|wood_?(?:chips?|logs|fuel)|firewood|wood$"
            r"|gasoline|petrol",
            units=("kWh", "MWh", "GJ", "MMBtu", "kBtu", "tonne", "short ton", "kg"),
            # Chips and logs have no usual figure, as their moisture can halve it.
            heat_contents=(
                _solid(words=r"anthracite", mmbtu_per_short_ton=25.09),
                _solid(words=r"coal", mmbtu_per_short_ton=24.93),
                _solid(words=r"(?:holz)?pellets?", mmbtu_per_short_ton=17.48 * 0.92),  # Dry wood, with 8% moisture.
                _liquid(words=r"gasoline|petrol", kbtu_per_gallon=125, kg_per_litre=0.74),
            ),
            stored=True,
        ),
    )
}
"""By each fuel's column."""
THERMAL_FUELS = {column: fuel for column, fuel in FUELS.items() if fuel is not ELECTRICITY}
"""All but electricity."""


def other_units(column: str, unit: str) -> dict[str, float]:
    """For a meter that was read in `unit`: its fuel's other usual units, each with the factor it would put on the kWh.

    The commonest come first. Any column that is not a fuel's is one of electricity.
    """
    fuel = FUELS.get(column, ELECTRICITY)
    if unit in POWER_KW:
        usual = [name for name in POWER_KW if name in ELECTRICITY.implied_by or fuel is not ELECTRICITY]
        return {name: POWER_KW[name] / POWER_KW[unit] for name in usual if name != unit}
    sizes = {name: fuel.kwh_per(name) for name in (*fuel.units, "Wh", "MWh")}
    own = fuel.kwh_per(unit)
    return {name: kwh / own for name, kwh in sizes.items() if own and kwh and name != unit}
