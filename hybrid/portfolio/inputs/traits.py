"""Which columns describe a building, and which only restate its energy use."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError, some
from hybrid.core.notes import Note
from hybrid.core.units import AMOUNTS, ENERGY_KWH, VOLUME_M3, unit_in
from hybrid.inputs.tables.table import is_named, plain_name
from hybrid.portfolio.inputs.buildings import AREA, EUI, Buildings
from hybrid.portfolio.inputs.columns import Columns
from hybrid.portfolio.inputs.headings import amount_in

ENERGY = r"(?:.*_)?(?:eui|consumption|costs?|spend|expenditures?|bills?|emissions?|ghg|co2e?|carbon|imputed)(?:_.*)?"
MAYBE_ENERGY = (
    r"(?:.*_)?(?:energy|usage|electricity|elec|gas|fuel|steam|demand|peak|kw|score|rating|usd|eur|gbp)(?:_.*)?"
)
CODE = r"(?:.*_)?(?:id|zip|postcode|postal_code|code|phone|index|row|bbl|bin)(?:_.*)?|column_\d+"
MOST_TRAITS, MOST_CATEGORIES = 500, 60
TWIN = 0.97
"""A column whose ranks agree this well with the energy's is that energy under another name."""
REASONS = {
    "traits_of_energy": "These columns state or follow from energy use, and are not used as traits",
    "text_traits": "These columns hold text or codes, and are not used as traits",
    "constant_traits": "These columns are the same for every building, and are not used",
    "sparse_traits": "These columns are empty for most buildings, and are not used",
}


def with_traits(
    buildings: Buildings,
    columns: Columns,
    names: Sequence[str] | None,
    *,
    categories: Collection[str] | None = None,
    screened: bool = True,
) -> Buildings:
    """Add the named columns, or all that can be traits. Text is allowed only where `categories` is given.

    The floor area is always called `floor_area_m2`. `screened` leaves out what cannot tell buildings apart.
    """
    roles = {heading: role for role, heading in buildings.headings.items()}
    taken = {name for name, role in roles.items() if role not in (AREA, "hdd", "cdd")} | set(
        buildings.areas.columns[1:]
    )
    wanted = [name for name in columns.table.cells if name not in taken] if names is None else names
    if len(wanted) > MOST_TRAITS:
        raise InputError(f"{columns.path}: there are more traits than the limit of {MOST_TRAITS}. Name those to use.")
    labelled = {columns.heading(name) for name in categories or ()}
    traits, left_out = {}, {reason: list[str]() for reason in REASONS}
    for given in wanted:
        name = buildings.headings.get(AREA, given) if given == AREA else given
        name = columns.heading(name)
        is_text = name in labelled or not columns.is_numeric(name)
        if roles.get(name) == AREA:
            traits[AREA] = buildings.facts[AREA]
        elif roles.get(name, "").startswith("energy") or is_named(name, ENERGY) or _has_unit_of_energy(name):
            if names is not None:
                raise InputError(f'{columns.path}: "{name}" states energy use, so it cannot also explain it.')
            left_out["traits_of_energy"].append(name)
        elif is_text and categories is None and names is not None:
            raise InputError(f'{columns.path}: "{name}" holds text, and a trait here must be a number or yes and no.')
        elif names is None and (is_named(name, CODE) or (is_text and categories is None)):
            left_out["text_traits"].append(name)
        else:
            values = (columns.labels if is_text else columns.numbers)(name).set_axis(buildings.facts.index)
            if screened and (reason := _unfit(values, buildings.facts, chosen=names is not None or name in roles)):
                left_out[reason].append(name)
            else:
                traits[given if not screened else name] = values
    if screened and AREA in traits and (reason := _unfit(traits[AREA], buildings.facts, chosen=True)):
        left_out[reason].append(buildings.headings[AREA])
        del traits[AREA]
    notes = [Note(reason, f"{REASONS[reason]}: {some(found)}.") for reason, found in left_out.items() if found]
    return replace(buildings, traits=pd.DataFrame(traits, buildings.facts.index)).noting(*notes)


def _has_unit_of_energy(heading: str) -> bool:
    """Also in a ratio, such as kWh per pupil. A mass or a liquid is energy only under a fuel's name."""
    amount = amount_in(heading)
    return bool(amount.fuel and amount.meaning.unit in AMOUNTS) or any(
        unit_in(word) in (*ENERGY_KWH, *VOLUME_M3) for word in plain_name(heading).split("_")
    )


def _unfit(values: pd.Series, facts: pd.DataFrame, *, chosen: bool) -> str | None:
    values = values[facts["counts"]]
    distinct = values.nunique()
    if values.count() < len(values) * (0.1 if chosen else 0.5):
        return "sparse_traits"
    if distinct < 2:
        return "constant_traits"
    if values.dtype != float:
        return "text_traits" if distinct > (200 if chosen else min(MOST_CATEGORIES, len(values) / 3)) else None
    if not chosen and distinct > 2 and (is_named(str(values.name), MAYBE_ENERGY) or _is_twin(values, facts)):
        return "traits_of_energy"
    return None


def _is_twin(values: pd.Series, facts: pd.DataFrame) -> bool:
    """Whether the column, as it is or per area, ranks the buildings as their energy per area does."""
    if EUI not in facts:
        return False
    table = pd.DataFrame({"eui": facts[EUI], "own": values, "per_area": values / facts[AREA]})
    return bool(np.nanmax([0, *table.corr("spearman", min_periods=10)["eui"].abs().iloc[1:]]) > TWIN)
