"""Energy as money and carbon."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import pandas as pd
from pydantic import Field, NonNegativeFloat

from hybrid.core.columns import ALWAYS
from hybrid.inputs.meters.layout import FUELS
from hybrid.inputs.settings import Settings
from hybrid.inputs.when import When


class TariffPeriod(When):
    months: tuple[Annotated[int, Field(ge=1, le=12)], ...] = tuple(range(1, 13))
    electricity: float | None = None
    demand_per_kw: NonNegativeFloat = 0

    def chosen(self, days: pd.DataFrame) -> pd.Series:
        return super().chosen(days) & days["date"].dt.month.isin(self.months)


class Tariff(Settings):
    """Prices are for a kWh. A demand charge is for each kW of a month's highest hour."""

    currency: str = Field(default="", max_length=10)
    electricity: NonNegativeFloat
    gas: NonNegativeFloat | None = None
    standing_per_day: NonNegativeFloat = 0
    demand_per_kw: NonNegativeFloat = 0
    periods: tuple[TariffPeriod, ...] = ()


class Carbon(Settings):
    """In kg of CO2e for a kWh. The bound catches grams."""

    electricity: float = Field(ge=0, le=3)
    gas: float | None = Field(default=None, ge=0, le=3)


@dataclass(frozen=True)
class Accounts:
    days: pd.DataFrame
    """The civil `date` and `hour` of every hour of the period."""
    tariff: Tariff | None
    carbon: Carbon | None

    @cached_property
    def rates(self) -> dict[str, pd.DataFrame]:
        """For each figure that is in proportion to energy, what a kWh of each fuel adds to it in each hour."""

        def table(electricity: float | pd.Series, gas: float | None) -> pd.DataFrame:
            return pd.DataFrame(dict(zip(FUELS, (electricity, gas or 0.0), strict=True)), self.days.index)

        rates = {"electricity_kwh": table(1.0, 0), "gas_kwh": table(0.0, 1)}
        if self.tariff:
            price = pd.Series(self.tariff.electricity, self.days.index, dtype=float)
            for period in self.tariff.periods:
                price = (
                    price if period.electricity is None else price.mask(period.chosen(self.days), period.electricity)
                )
            rates["cost"] = table(price, self.tariff.gas)
        if self.carbon:
            rates["co2e_kg"] = table(self.carbon.electricity, self.carbon.gas)
        return rates

    def by_month(self, energy: pd.DataFrame) -> pd.DataFrame:
        """End uses, `peak_kw`, and `cost` and `co2e_kg` if the study has their rates, over the hours of `energy`.

        A part of a month bears that part of its demand charge.
        """
        hours, kw = energy.index, energy["electricity_kwh"]
        table = energy[list(ALWAYS)]
        table["other_kwh"] = kw - energy[["lighting_kwh", "equipment_kwh", "hvac_kwh"]].sum(axis=1)
        for name in self.rates.keys() - set(FUELS):
            table[name] = (energy[FUELS] * self.rates[name].loc[hours]).sum(axis=1)
        months = table.resample("MS").sum().assign(peak_kw=kw.resample("MS").max())
        if self.tariff:
            count = kw.resample("MS").size()
            demand = sum(
                rate * kw.where(chosen[hours], 0).resample("MS").max() for rate, chosen in self._demand_charges
            )
            months["cost"] += (self.tariff.standing_per_day + demand / count.index.days_in_month) * count / 24
        return months[[*ALWAYS, "other_kwh", "peak_kw", *(name for name in self.rates if name not in FUELS)]]

    @cached_property
    def _demand_charges(self) -> list[tuple[float, pd.Series]]:
        assert self.tariff is not None
        timed = [(period.demand_per_kw, period.chosen(self.days)) for period in self.tariff.periods]
        return [(self.tariff.demand_per_kw, pd.Series(True, self.days.index)), *(each for each in timed if each[0])]


def totals(months: pd.DataFrame) -> dict[str, float]:
    return months.sum().to_dict() | {"peak_kw": float(months["peak_kw"].max())}
