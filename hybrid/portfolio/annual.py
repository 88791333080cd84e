"""The table of buildings and their year's energy that `peers` and `stock` start from."""

from collections.abc import Mapping, Sequence

from hybrid.core.errors import InputError
from hybrid.portfolio.inputs import cbecs
from hybrid.portfolio.inputs.buildings import Buildings, read_buildings, with_eui
from hybrid.portfolio.inputs.columns import Columns
from hybrid.portfolio.inputs.settings import AnnualSettings


def read_annual(
    settings: AnnualSettings, roles: Mapping[str, str | None], traits: Sequence[str], *, needs_energy: bool = True
) -> tuple[Buildings, Columns]:
    if settings.buildings is None:
        raise InputError("Give a table of buildings.")
    columns = Columns.read(settings.buildings, settings.sheet, settings.decimal)
    if settings.preset:
        columns = cbecs.decoded(columns, settings.preset, [*traits, *settings.where, *settings.energy])
    buildings, columns = read_buildings(columns, settings, roles)
    return with_eui(buildings, columns, settings, needed=needs_energy), columns
