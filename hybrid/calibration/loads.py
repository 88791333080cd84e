"""Installed lighting and equipment power, and the use of those that have no sub-meter."""

import pandas as pd

from hybrid.building.survey import Survey
from hybrid.calibration.bills import fitting_bills, over_bills
from hybrid.errors import InputError
from hybrid.events import Note
from hybrid.site_data import Site
from hybrid.study import StudySettings

LOADS = ("lighting", "equipment")


def calibrate_loads(
    site: Site, survey: Survey, before: pd.DataFrame, held_out: pd.Series, settings: StudySettings
) -> tuple[dict[str, float], pd.DataFrame, list[Note]]:
    """Installed kW by load, the hourly kWh to assume where there is no sub-meter, and what was changed."""
    installed_kw, assumed, notes = {}, before[[f"{load}_kwh" for load in LOADS]], []
    unmetered = [load for load in LOADS if f"{load}_kwh" not in site.readings]
    ratio = _main_meter_ratio(site, before, held_out) if unmetered else None
    for load in LOADS:
        column, own_kw, stated_kw = f"{load}_kwh", survey.installed(load), getattr(settings.installed, f"{load}_kw")
        peak_kw = 0.0 if load in unmetered else float(site.readings[column].max())
        if not own_kw and (stated_kw or peak_kw):
            raise InputError(f"{settings.model}: the model has no installed {load} power to calibrate. Give it some.")
        factor = ratio if load in unmetered and ratio else (stated_kw or own_kw) / (own_kw or 1)
        kw = stated_kw or own_kw * factor
        if peak_kw > kw:
            text = f"Installed {load} power rose from {kw:.1f} to {peak_kw:.1f} kW, the meter's peak."
            notes.append(Note("installed_power_raised", text))
        installed_kw[load] = max(kw, peak_kw)
        assumed[column] = (assumed[column] * factor).clip(upper=installed_kw[load])
    if unmetered:
        basis = f"the model's own, times {ratio:.2f} to suit the main meter" if ratio else "the model's own"
        text = f"There is no sub-meter for {' or '.join(unmetered)}. Their use is {basis}; savings rest on that."
        notes.append(Note("loads_assumed", text))
    return installed_kw, assumed, notes


def _main_meter_ratio(site: Site, before: pd.DataFrame, held_out: pd.Series) -> float | None:
    """Metered over modelled electricity, without the parts that have meters of their own.

    Loads that nothing meters keep the share of it that they have in the model. Otherwise a model of twice
    the building's size would promise twice the saving.
    """
    parts = [name for name in ("lighting_kwh", "equipment_kwh", "hvac_kwh") if name in site.readings]
    modelled = before["electricity_kwh"] - before[parts].sum(axis=1)
    if "electricity_kwh" in site.readings:
        rest = (site.readings["electricity_kwh"] - site.readings[parts].sum(axis=1, skipna=False))[~held_out].dropna()
        measured, simulated = rest.sum(), modelled[rest.index].sum()
    elif len(bills := fitting_bills(site.bills[site.bills["use"] == "electricity_kwh"])):
        known = site.readings[parts].fillna(site.readings[parts].mean()).sum(axis=1)
        measured, simulated = bills["kwh"].sum() - over_bills(known, bills).sum(), over_bills(modelled, bills).sum()
    else:
        return None
    return float(measured / simulated) if measured > 0 and simulated > 0 else None
