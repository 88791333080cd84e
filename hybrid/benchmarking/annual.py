"""The table of buildings and their year's energy that `peers` and `stock` start from."""

from collections.abc import Mapping, Sequence

from hybrid.errors import InputError
from hybrid.inputs import cbecs
from hybrid.inputs.buildings import Buildings, read_buildings, with_eui
from hybrid.inputs.columns import Columns
from hybrid.inputs.portfolio_settings import AnnualSettings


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
