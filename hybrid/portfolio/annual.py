"""The table of buildings and their year's energy that `peers` and `stock` start from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hybrid.core.errors import InputError, some
from hybrid.portfolio.inputs import cbecs
from hybrid.portfolio.inputs.buildings import WEIGHT, Buildings, read_buildings
from hybrid.portfolio.inputs.columns import Columns
from hybrid.portfolio.inputs.energy import with_eui
from hybrid.portfolio.inputs.settings import AnnualSettings


def read_annual(
    settings: AnnualSettings, roles: Mapping[str, str | None], traits: Sequence[str], *, needs_energy: bool = True
) -> tuple[Buildings, Columns]:
    if settings.buildings is None:
        raise InputError("Give a table of buildings.")
    columns = Columns.read(settings.buildings, settings.sheet, settings.decimal)
    if settings.preset:
        columns = cbecs.decoded(columns, settings.preset, [*traits, *settings.where, *settings.energy])
    buildings, columns = read_buildings(columns, settings, {**roles, WEIGHT: settings.weight})
    buildings = with_eui(_with_weights(buildings), columns, settings, needed=needs_energy)
    if settings.preset and cbecs.WHOLE_ENERGY in settings.energy:
        buildings = buildings.noting(cbecs.INCOMPLETE)
    return replace(buildings, fuels=settings.fuels or buildings.fuels), columns


def _with_weights(buildings: Buildings) -> Buildings:
    """A row without a weight stands for one building. One of weight 0 is ranked, but moves no line."""
    weights = buildings.facts[WEIGHT].fillna(1)
    if (wrong := weights < 0).any():
        raise InputError(f"{buildings.path}: {some(wrong.index[wrong])} have a negative weight.")
    facts = buildings.facts.assign(**{WEIGHT: weights}, counts=buildings.facts["counts"] & (weights > 0))
    return replace(buildings, facts=facts)
