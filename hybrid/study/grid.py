"""The building's own use of electricity, from whichever of its import, export and generation are metered.

Own use = import + generation - export. An import meter that reads zero says only that the building used less than it
made, so without an export meter those hours are gaps in own use.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from hybrid.core.columns import EXPORT, GENERATION, IMPORT, METERED
from hybrid.core.errors import SettingError
from hybrid.core.notes import Note
from hybrid.study.billing import over_bills, spread

OWN_USE = "electricity_kwh"
SUNNY_W_M2 = 300
BASE_LOAD_QUANTILE = 0.05
TRICKLE = 0.05
"""Of the hour's generation."""
LEAST_SUNNY_DAYS, LEAST_SUNNY_SHARE, TIMES_THE_DARK = 5, 0.03, 5
"""Readings that vanish on this many sunny days, in this share of sunny hours, and this much more often than at night,
are the mark of solar panels."""
ZERO_IMPORT = "zero_import"
STATE_THE_ARRAY = "Add the generation meter, or state the panels as kw, tilt and azimuth under [solar]"

MainMeter = Literal["auto", "import", "net", "own_use"]


@dataclass(frozen=True)
class Electricity:
    """A site's readings and bills, with own use wherever it can be known."""

    readings: pd.DataFrame
    bills: pd.DataFrame
    generation: pd.Series | None
    """The best that is known of every hour: the meter's, or else the model's."""
    own_use_is_metered: bool
    """False where it rests on modelled generation, or has gaps wherever the building exports."""
    notes: list[Note]

    def with_notes_of_files(self, notes: list[Note]) -> list[Note]:
        """Its own notes after those from reading the files, less those that no longer hold."""
        outdated = {"import_alone"}
        if any(note.name == ZERO_IMPORT for note in self.notes):
            outdated.add("zero_readings")
        return [note for note in notes if note.name not in outdated] + self.notes


def metered_uses(readings: pd.DataFrame, bills: pd.DataFrame) -> set[str]:
    return {*readings, *bills["use"]}


def without_generation(readings: pd.DataFrame, bills: pd.DataFrame, ghi_w_m2: pd.Series) -> Electricity:
    """Nothing in the study generates, so import is own use. Readings that say otherwise are refused."""
    exported = np.nansum(readings.get(EXPORT, 0)) + bills.loc[bills["use"] == EXPORT, "kwh"].sum()
    main = next((name for name in (OWN_USE, IMPORT) if name in readings), None)
    if exported > 0 and OWN_USE not in metered_uses(readings, bills):
        cause = "The building exports electricity, so its import is not all that it uses."
        raise SettingError(cause, "solar", STATE_THE_ARRAY, "in study.toml")
    if main and (hours := _lost_to_the_sun(readings[main], ghi_w_m2)):
        cause = (
            f"The main meter reads zero in {hours:,} sunny hours and seldom in the dark, so it shows the import of a "
            "building with solar panels, and not all that the building uses."
        )
        raise SettingError(cause, "solar", STATE_THE_ARRAY, "in study.toml")
    if OWN_USE not in metered_uses(readings, bills):
        readings, bills = renamed(readings, bills, IMPORT, OWN_USE)
        if OWN_USE in readings:
            readings = readings.assign(**{OWN_USE: readings[OWN_USE].where(readings[OWN_USE] > 0)})
        bills = bills[(bills["use"] != OWN_USE) | (bills["kwh"] > 0)]
    return Electricity(
        readings.drop(columns=[IMPORT, EXPORT], errors="ignore"),
        bills[~bills["use"].isin([IMPORT, EXPORT])],
        None,
        True,
        [],
    )


def with_generation(
    readings: pd.DataFrame, bills: pd.DataFrame, conditions: pd.DataFrame, model: pd.DataFrame, main_meter: MainMeter
) -> Electricity:
    """`model` is the energy of the model as it stands, which has `generation_kwh` if the model generates."""
    notes, metered = list[Note](), metered_uses(readings, bills)
    # A model's generator may never run in the period. Sunshine gives the shape only of generation that is metered.
    shape = model.get(GENERATION, conditions["ghi_w_m2"] * (GENERATION in metered))
    generation = _generation(readings, bills, shape, conditions["hour"])
    if OWN_USE in metered and IMPORT not in metered:
        if main_meter == "auto":
            is_import = EXPORT in metered or _reads_import(readings, conditions, generation, model["hvac_kwh"])
            main_meter, other = ("import", "own_use") if is_import else ("own_use", "import")
            shows = "what is bought" if is_import else "all that is used"
            text = f"The building generates electricity, and its main meter is taken to show {shows}."
            notes.append(Note("main_meter", f'{text} If it does not, set main_meter = "{other}".'))
        if main_meter != "own_use":
            readings, bills = renamed(readings, bills, OWN_USE, IMPORT)
            if IMPORT in readings:
                bought = _with_zeros(readings[IMPORT], generation)
                if zeros := bought.count() - readings[IMPORT].count():
                    text = (
                        f"The main meter is zero or blank in {zeros:,} hours of generation, which count as hours "
                        f"without import. That leaves {bought.isna().sum():,} hours without a reading."
                    )
                    notes.append(Note(ZERO_IMPORT, text))
                readings = readings.assign(**{IMPORT: bought})
    if GENERATION not in metered:
        notes.append(Note("generation_modelled", "Generation is not metered. It is the model's, and is unchecked."))

    if main_meter == "net" or _are_net(bills):
        bills = _net_as_own_use(bills, generation)
    own_use_is_metered = OWN_USE in metered_uses(readings, bills)
    if IMPORT in readings and not own_use_is_metered:
        made = readings.get(GENERATION, generation)
        if EXPORT in readings:
            own_use = readings[IMPORT] + made - readings[EXPORT]
        else:
            own_use = (readings[IMPORT] + made).mask(_exports(readings[IMPORT], made))
        readings = readings.assign(**{OWN_USE: own_use.where(own_use > 0)})
        own_use_is_metered = {GENERATION, EXPORT} <= set(readings)
    return Electricity(
        readings[[name for name in METERED if name in readings]], bills, generation, own_use_is_metered, notes
    )


def with_exporting_hours(readings: pd.DataFrame, days: pd.DataFrame, generation: pd.Series | None) -> pd.DataFrame:
    """For finding typical days: where the building exports, own use is the usual for that hour, and no more than
    was made. An hour that always exports, such as a Sunday's noon, lies between the hours around it."""
    if generation is None or IMPORT not in readings:
        return readings
    exporting = _exports(readings[IMPORT], generation)
    by_hour = readings[OWN_USE].groupby([days["hour"], days["day_type"]]).mean().unstack().interpolate().stack()
    usual = by_hour.reindex(pd.MultiIndex.from_frame(days[["hour", "day_type"]])).set_axis(days.index)
    return readings.assign(**{OWN_USE: readings[OWN_USE].fillna(usual.clip(upper=generation)[exporting])})


def renamed(readings: pd.DataFrame, bills: pd.DataFrame, old: str, new: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    return readings.rename(columns={old: new}), bills.assign(use=bills["use"].replace({old: new}))


def _are_net(bills: pd.DataFrame) -> bool:
    """A net bill is read as either import or export, so no such bill has both."""
    flows = bills[bills["use"].isin([IMPORT, EXPORT]) & (bills["kwh"] > 0)]
    return set(flows["use"]) == {IMPORT, EXPORT} and not flows.duplicated(["start", "end"]).any()


def _net_as_own_use(bills: pd.DataFrame, generation: pd.Series) -> pd.DataFrame:
    is_flow = bills["use"].isin([IMPORT, EXPORT])
    flows = bills[is_flow].assign(kwh=lambda each: each["kwh"].mask(each["use"] == EXPORT, -each["kwh"]))
    net = flows.groupby(["start", "end"], as_index=False)["kwh"].sum()
    own_use = net.assign(use=OWN_USE, kwh=net["kwh"] + over_bills(generation, net).to_numpy()) if len(net) else net
    return pd.concat([own_use, bills[~is_flow]], ignore_index=True)


def _exports(bought: pd.Series, generation: pd.Series) -> pd.Series:
    """An hour with a mere trickle of import, as under a passing cloud, has export for the rest of it."""
    return bought <= TRICKLE * generation


def _with_zeros(bought: pd.Series, generation: pd.Series) -> pd.Series:
    """A meter that was read as own use had its zeros taken for gaps. They are zeros again where the day has readings
    and the building made over half of its base load."""
    day_is_read = bought.notna().groupby(bought.index.date).transform("any")
    base_load = (bought + generation).quantile(BASE_LOAD_QUANTILE)
    return bought.mask(bought.isna() & day_is_read & (generation > base_load / 2), 0)


def _lost_to_the_sun(kwh: pd.Series, ghi_w_m2: pd.Series) -> int:
    """The sunny hours with no reading or next to none, if they are too many to be chance. Lost days do not count."""
    lost = ~(kwh > TRICKLE * kwh.median())
    on_days_with_readings = ~lost.groupby(kwh.index.date).transform("all")
    sunny, dark = (lost[on_days_with_readings & hours] for hours in (ghi_w_m2 > SUNNY_W_M2, ghi_w_m2 == 0))
    days = len(set(sunny.index[sunny].date))
    is_solar = days >= LEAST_SUNNY_DAYS and sunny.mean() > max(LEAST_SUNNY_SHARE, TIMES_THE_DARK * dark.mean())
    return int(sunny.sum()) if is_solar else 0


def _reads_import(readings: pd.DataFrame, conditions: pd.DataFrame, generation: pd.Series, plant: pd.Series) -> bool:
    """Whether a main meter falls when the building generates. A utility's meter does, so that stands unless disproved.

    Departures from the usual value for the month, type of day and hour are regressed on those of generation and of
    the model's plant, which takes up the cooling that comes with sunshine. Import has a slope of -1, and own use of 0.
    """
    if OWN_USE not in readings or _lost_to_the_sun(readings[OWN_USE], conditions["ghi_w_m2"]):
        return True
    hours = pd.DataFrame({"generation": generation, "plant": plant, "meter": readings[OWN_USE]}).dropna()
    slots = [hours.index.month, conditions["day_type"][hours.index], conditions["hour"][hours.index]]
    departures = hours - hours.groupby(slots).transform("mean")
    by_day = departures.resample("D").sum()  # The hours of one day are not independent.
    x, y = by_day[["generation", "plant"]].to_numpy(), by_day["meter"].to_numpy()
    inverse = np.linalg.pinv(x.T @ x)
    slopes = inverse @ x.T @ y
    standard_error = np.sqrt(np.mean((y - x @ slopes) ** 2) * inverse[0, 0])
    return not slopes[0] > max(-0.5, -1 + 2 * standard_error)


def _generation(readings: pd.DataFrame, bills: pd.DataFrame, shape: pd.Series, hour: pd.Series) -> pd.Series:
    """The meter's hours, with its gaps filled from `shape`: the model's generation, or else the sunshine."""
    if GENERATION in readings:
        metered = readings[GENERATION]
    elif (own := bills[bills["use"] == GENERATION]).empty:
        return shape
    else:
        metered = spread(own, shape)
    known = pd.DataFrame({"shape": shape, "metered": metered}).dropna()
    filled = pd.Series(0.0, shape.index)
    for each, rows in known.groupby(hour):
        # A line for each hour of the day allows for the panels' direction, and for a generator that runs at night.
        slope, constant = np.linalg.lstsq(rows[["shape"]].assign(one=1), rows["metered"])[0]
        filled[hour == each] = (constant + slope * shape[hour == each]).clip(0, metered.max())
    return metered.fillna(filled)
