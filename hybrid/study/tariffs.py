"""Energy as money and carbon."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self

import pandas as pd
from pydantic import Field, NonNegativeFloat, create_model, model_validator

from hybrid.core.columns import ENERGY, EXPORT, GRID, IMPORT, SUB_METERS, fuels_in
from hybrid.core.errors import InputError
from hybrid.core.fuels import FUELS, THERMAL_FUELS, Fuel, other_units
from hybrid.inputs.settings import Settings
from hybrid.inputs.when import When

LIKELY_PRICE_RATIOS = (1 / 40, 2.5)
"""A fuel's price over that of electricity. It is usually 0.2 to 0.5, and a price for a therm, a cubic metre or a litre
is 7 to 30 times one for a kWh."""
MOST_BURNED_RATIO = 1.5
"""The upper limit for a fuel that the building burns. Few would burn one that costs more than electric heat does."""
MOST_PERIOD_RATIO = 15
"""Between a period's price and the usual one, either way. Critical peak prices reach about ten times the usual."""
MOST_EXPORT_RATIO = 8
"""The price of export over the highest of import. Generous feed-in tariffs stay below it, and cents go above it."""
MOST_KG_PER_KWH = {True: 0.6, False: 1.5}
"""By whether the building burns the fuel. Coal emits about 0.35 kg, and gas 2 kg for a cubic metre."""


class TariffPeriod(When):
    months: tuple[Annotated[int, Field(ge=1, le=12)], ...] = tuple(range(1, 13))
    electricity: float | None = None
    export: float | None = None
    demand_per_kw: NonNegativeFloat = 0

    def chosen(self, days: pd.DataFrame) -> pd.Series:
        return super().chosen(days) & days["date"].dt.month.isin(self.months)


_fuel_keys: dict[str, Any] = {fuel.name: (NonNegativeFloat | None, None) for fuel in THERMAL_FUELS.values()}


class _ByFuel(create_model("FuelKeys", __base__=Settings, **_fuel_keys)):  # type: ignore[misc]
    """A key for each fuel but electricity."""

    def stated(self) -> dict[Fuel, float]:
        values = {fuel: getattr(self, fuel.name) for fuel in THERMAL_FUELS.values()}
        return {fuel: value for fuel, value in values.items() if value is not None}

    def lacking(self, energy: pd.DataFrame) -> list[Fuel]:
        """The fuels in use that have no rate here."""
        used = (fuel for column, fuel in THERMAL_FUELS.items() if column in energy and energy[column].any())
        return [fuel for fuel in used if fuel not in self.stated()]


class Tariff(_ByFuel):
    """Prices are for a kWh. A demand charge is for each kW of a month's highest hour."""

    currency: str = Field(default="", max_length=10)
    electricity: NonNegativeFloat
    export: float = 0
    standing_per_day: NonNegativeFloat = 0
    demand_per_kw: NonNegativeFloat = 0
    periods: tuple[TariffPeriod, ...] = ()
    unusual_prices: bool = False

    def _usual_price(self) -> float:
        return self.electricity or max([0, *(period.electricity or 0 for period in self.periods)])

    @model_validator(mode="after")
    def _periods_in_the_same_money(self) -> Self:
        usual = self._usual_price()
        for price in (period.electricity or 0 for period in self.periods if not self.unusual_prices):
            if price > 0 and max(price / usual, usual / price) > MOST_PERIOD_RATIO:
                raise ValueError(
                    f"a period has electricity = {price:g}, beside {usual:g} at other times. Check that both are for "
                    "a kWh, and not one of them in cents. If it is right, set unusual_prices = true."
                )
        return self

    @model_validator(mode="after")
    def _of_a_kwh(self) -> Self:
        """No currency is known, so each price is held against that of electricity."""
        electricity = self._usual_price()
        least, most = LIKELY_PRICE_RATIOS
        for fuel, price in self.stated().items() if electricity and not self.unusual_prices else ():
            low, high = electricity * least, electricity * (MOST_BURNED_RATIO if fuel.burned else most)
            if price > high:
                per_kwh = {unit: price / kwh for unit, kwh in other_units(fuel.column, "kWh").items()}
                likely = [unit for unit in per_kwh if low < per_kwh[unit] < high][:2]
                advice = (
                    "; ".join(f"if it is for one {unit}, write {per_kwh[unit]:.3g}" for unit in likely) or "convert it"
                )
            elif 0 < price < low:
                advice = "check that both are in the same money, and not one of them in cents"
            else:
                continue
            raise ValueError(
                f"{fuel.name} = {price:g} is {price / electricity:.2g} times the price of electricity. Prices are for "
                f"a kWh: {advice}. If it is right, set unusual_prices = true."
            )
        return self

    @model_validator(mode="after")
    def _export_in_the_same_money(self) -> Self:
        bought = max([self.electricity, *(period.electricity or 0 for period in self.periods)])
        sold = max([self.export, *(period.export or 0 for period in self.periods)])
        if sold > MOST_EXPORT_RATIO * bought > 0 and not self.unusual_prices:
            raise ValueError(
                f"export = {sold:g} is {sold / bought:.0f} times the price of electricity. Check that both are for a "
                "kWh, and not one of them in cents. If it is right, set unusual_prices = true."
            )
        return self


class Carbon(_ByFuel):
    """In kg of CO2e for a kWh. The bounds catch grams, and factors for a therm, a cubic metre or a litre."""

    electricity: float = Field(ge=0, le=3)
    export: float | None = Field(default=None, ge=0, le=3)
    """What an exported kWh saves. By default, as much as an imported one emits."""

    @model_validator(mode="after")
    def _of_a_kwh(self) -> Self:
        for fuel, factor in self.stated().items():
            if factor > MOST_KG_PER_KWH[fuel.burned]:
                raise ValueError(f"{fuel.name} = {factor:g} is more than any fuel emits. Give kg of CO2e for a kWh.")
        return self


@dataclass(frozen=True)
class Accounts:
    days: pd.DataFrame
    """The civil `date` and `hour` of every hour of the period."""
    tariff: Tariff | None
    carbon: Carbon | None
    columns: tuple[str, ...] = ("electricity_kwh", "gas_kwh")
    """Those of the study's energy tables."""

    @cached_property
    def rates(self) -> dict[str, pd.DataFrame]:
        """For each of the study's figures that is in proportion to energy, what a kWh adds to it in each hour."""
        return self.rates_of(self.columns)

    def rates_of(self, columns: Any) -> dict[str, pd.DataFrame]:
        """The same for an energy table with these columns. Each rate has a column for those that add to its figure."""
        own = [name for name in (*FUELS, IMPORT, EXPORT) if name in columns]
        rates = {name: pd.DataFrame({name: 1.0}, self.days.index) for name in own}
        for figure, (bought, sold, by_fuel) in self._unit_rates.items():
            electricity = {IMPORT: bought, EXPORT: -sold} if IMPORT in own else {"electricity_kwh": bought}
            fuels = {name: by_fuel.get(FUELS[name], 0.0) for name in own if name in THERMAL_FUELS}
            rates[figure] = pd.DataFrame(electricity | fuels, self.days.index)
        return rates

    def by_month(self, energy: pd.DataFrame, demand_kw: pd.DataFrame | None = None) -> pd.DataFrame:
        """End uses, `peak_kw`, and `cost` and `co2e_kg` if the study has their rates, over the hours of `energy`.

        Peaks are of the electricity that is bought. `demand_kw` has a column for each equally likely course of it,
        and a peak is then the mean of theirs. A part of a month bears that part of its demand charge.
        """
        hours, own_use = energy.index, energy["electricity_kwh"]
        if demand_kw is None:
            demand_kw = energy.get(IMPORT, own_use).to_frame()

        def peaks(chosen: pd.Series) -> pd.Series:
            return demand_kw.where(chosen[hours], 0, axis=0).resample("MS").max().mean(axis=1)

        table = energy[[name for name in (*ENERGY, *GRID) if name in energy]]
        table["other_kwh"] = own_use - energy[list(SUB_METERS)].sum(axis=1)
        months = table.resample("MS").sum().assign(peak_kw=peaks(pd.Series(True, hours)))
        rates = self.rates_of([*fuels_in(energy), *energy.filter(GRID)])
        for figure in self._unit_rates:
            months[figure] = (energy[rates[figure].columns] * rates[figure].loc[hours]).sum(axis=1).resample("MS").sum()
        if self.tariff:
            count = own_use.resample("MS").size()
            demand = self.tariff.demand_per_kw * months["peak_kw"]
            demand += sum(rate * peaks(chosen) for rate, chosen in self._timed_demand_charges)
            months["cost"] += (self.tariff.standing_per_day + demand / count.index.days_in_month) * count / 24
        return months

    def check_new_fuels(self, name: str, scenario: pd.DataFrame, usual: pd.DataFrame) -> None:
        """A fuel that a scenario brings in needs a rate, or all that it replaces would show as a saving."""
        for table, rates in (("tariff", self.tariff), ("carbon", self.carbon)):
            if rates and (new := [fuel for fuel in rates.lacking(scenario) if fuel not in rates.lacking(usual)]):
                raise InputError(
                    f'The scenario "{name}" brings in {new[0].label.lower()}, for which [{table}] in study.toml has '
                    f"no figure. Add {new[0].name} there, for a kWh."
                )

    @cached_property
    def _unit_rates(self) -> dict[str, tuple[Any, Any, dict[Fuel, float]]]:
        """By figure: the rate of electricity that is bought, of that which is sold, and of each other fuel."""
        rates: dict[str, tuple[Any, Any, dict[Fuel, float]]] = {}
        if tariff := self.tariff:
            rates["cost"] = self._by_hour(tariff, "electricity"), self._by_hour(tariff, "export"), tariff.stated()
        if carbon := self.carbon:
            saved = carbon.electricity if carbon.export is None else carbon.export
            rates["co2e_kg"] = carbon.electricity, saved, carbon.stated()
        return rates

    def _by_hour(self, tariff: Tariff, key: str) -> pd.Series:
        price = pd.Series(getattr(tariff, key), self.days.index, dtype=float)
        for period in tariff.periods:
            if (own := getattr(period, key)) is not None:
                price = price.mask(period.chosen(self.days), own)
        return price

    @cached_property
    def _timed_demand_charges(self) -> list[tuple[float, pd.Series]]:
        periods = self.tariff.periods if self.tariff else ()
        return [(period.demand_per_kw, period.chosen(self.days)) for period in periods if period.demand_per_kw]


def totals(months: pd.DataFrame) -> dict[str, float]:
    return months.sum().to_dict() | {"peak_kw": float(months["peak_kw"].max())}
