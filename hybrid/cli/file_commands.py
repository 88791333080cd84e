"""The commands that look at one file."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import hybrid
from hybrid.cli.terminal import reporting
from hybrid.core.errors import SettingError

app = typer.Typer()

Timezone = Annotated[str | None, typer.Option(help="The building's zone, such as America/Chicago.")]
Latitude = Annotated[float | None, typer.Option(help="Of the weather station, in degrees north.")]
Longitude = Annotated[float | None, typer.Option(help="Of the weather station, in degrees east.")]
Base = Annotated[str | None, typer.Option(help="A typical year (an EPW or tmy3:TEXT) for what a station lacks.")]
Sheet = Annotated[str | None, typer.Option(help="A workbook's sheet.")]
Clock = Annotated[str | None, typer.Option(help="Of timestamps without an offset: local, standard or utc.")]
Stamps = Annotated[str | None, typer.Option(help="Whether a timestamp is its interval's start or end.")]
DayFirst = Annotated[bool | None, typer.Option("--day-first/--month-first", help="For dates like 03/04/2024.")]
Decimal = Annotated[str | None, typer.Option(help="The decimal mark: a point or a comma.")]


def _hint(error: Exception) -> str:
    return "This command takes such settings as options: see --help." * isinstance(error, SettingError)


def _given(column: list[str] | None, **options: Any) -> dict[str, Any]:
    columns = dict(each.rpartition("=")[::2] for each in column or ())
    return {name: value for name, value in options.items() if value is not None} | {"columns": columns}


@app.command()
def meters(
    file: Path,
    timezone: Timezone = None,
    csv: Annotated[str | None, typer.Option(help="Write it as a tidy file; - is standard output.")] = None,
    unit: Annotated[str | None, typer.Option(help="Such as kWh, kW, therm or litre.")] = None,
    use: Annotated[str | None, typer.Option(help="Such as electricity, gas, oil, import or lighting.")] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME=USE", help="Read only these. May be repeated.")
    ] = None,
    meter_column: Annotated[str | None, typer.Option(help="The column that names each row's meter.")] = None,
    kwh_per_unit: Annotated[float | None, typer.Option(help="The heat content of a fuel by volume or mass.")] = None,
    negative: Annotated[str | None, typer.Option(help="What negative electricity is: export or missing.")] = None,
    cumulative: Annotated[bool | None, typer.Option(help="Whether the values are a register's.")] = None,
    sheet: Sheet = None,
    clock: Clock = None,
    stamps: Stamps = None,
    day_first: DayFirst = None,
    decimal: Decimal = None,
) -> None:
    """Say how a meter file is read."""
    from hybrid.inputs.meters.account import account

    layout = _given(
        column,
        unit=unit,
        use=use,
        meter_column=meter_column,
        kwh_per_unit=kwh_per_unit,
        negative=negative,
        cumulative=cumulative,
        sheet=sheet,
        clock=clock,
        stamps=stamps,
        day_first=day_first,
        decimal=decimal,
    )
    with reporting(hint=_hint):
        read = hybrid.meters(file, timezone=timezone, csv=None if csv == "-" else csv, **layout)
        if csv == "-":
            read.readings().write(sys.stdout)
    typer.echo("\n".join(account(read)), err=csv == "-")


@app.command()
def weather(
    file: str,
    timezone: Timezone = None,
    epw: Annotated[Path | None, typer.Option("--epw", "--out", help="Write it as an EPW file.")] = None,
    latitude: Latitude = None,
    longitude: Longitude = None,
    elevation: Annotated[float | None, typer.Option(help="In metres.")] = None,
    base: Base = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME=FIELD", help="Such as Temp=dry_bulb_c. May be repeated.")
    ] = None,
    sheet: Sheet = None,
    clock: Clock = None,
    stamps: Stamps = None,
    day_first: DayFirst = None,
    decimal: Decimal = None,
) -> None:
    """Turn station readings into an EPW, or say how an EPW is read."""
    from hybrid.inputs.weather.sources import by_month

    station = _given(column, latitude=latitude, longitude=longitude, elevation_m=elevation)
    station |= _given(column, sheet=sheet, clock=clock, stamps=stamps, day_first=day_first, decimal=decimal)
    with reporting(hint=_hint):
        result = hybrid.weather(file, timezone=timezone, base=base, epw=epw, **station)
    hours, months = result.hourly.index, by_month(result.hourly)
    typer.echo(f"{result.place}: {len(hours):,} hours, {hours[0]:%Y-%m-%d} to {hours[-1]:%Y-%m-%d}, {hours.tz}")
    typer.echo(months.set_axis(months.index.strftime("%Y-%m")).rename_axis(None).round(1).to_string())
    for note in result.notes:
        typer.echo(f"Note: {note.text}")
