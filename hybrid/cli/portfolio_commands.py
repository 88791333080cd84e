"""The commands for a portfolio of buildings."""

import tomllib
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from hybrid.cli.file_commands import Sheet, Timezone
from hybrid.cli.terminal import reporting
from hybrid.core.errors import InputError, SettingError

app = typer.Typer()

File = Annotated[Path | None, typer.Argument(metavar="FILE", help="The table, or a TOML file of settings.")]
Out = Annotated[Path | None, typer.Option(help="The folder for the results. Default: COMMAND-results.")]
Example = Annotated[Path | None, typer.Option(metavar="DIR", help="Write a generated example there, and run it.")]
Studies = Annotated[
    list[Path] | None, typer.Option("--study", metavar="DIR", help="A finished study. May be repeated.")
]
StudyTraits = Annotated[
    list[str] | None, typer.Option("--study-trait", metavar="NAME=VALUE", help="Of the studies' buildings.")
]
Include = Annotated[bool | None, typer.Option("--include-simulated", help="Let simulated rows shape the result.")]
Set = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any setting of the TOML file.")]
Buildings = Annotated[Path | None, typer.Option(help="A table with a row for each building.")]
Weather = Annotated[Path | None, typer.Option(help="A table of outdoor temperatures.")]
Id = Annotated[str | None, typer.Option("--id", help="The column that names each building.")]
Area = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Of floor areas.")]
AreaUnit = Annotated[str | None, typer.Option(help="m2 or ft2, if the heading does not say.")]
UseType = Annotated[str | None, typer.Option(help="The column of use types.")]
Traits = Annotated[
    list[str] | None, typer.Option("--trait", metavar="COLUMN", help="Describes a building. Repeatable.")
]
Eui = Annotated[str | None, typer.Option(help="The column of a year's energy per floor area.")]
EuiUnit = Annotated[str | None, typer.Option(help="Such as kWh/m2 or kBtu/ft2.")]
Energy = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Of a year's energy. Several are added up.")]
EnergyUnit = Annotated[str | None, typer.Option(help="Such as kWh or kBtu.")]
Preset = Annotated[str | None, typer.Option(help="cbecs or cbecs-campus, for the 2012 microdata file.")]
Saved = Annotated[Path | None, typer.Option(help="Earlier results of this command, to judge these buildings by.")]


def _pairs(texts: list[str] | None) -> dict[str, Any]:
    """KEY=VALUE, in which a value that is not TOML is text, and a dot nests."""
    found: dict[str, Any] = {}
    for text in texts or ():
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(f'"{text}" is not written as KEY=VALUE.')
        try:
            parsed = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            parsed = value
        outer, dot, inner = key.strip().partition(".")
        earlier = found.get(outer)
        found[outer] = (earlier if isinstance(earlier, dict) else {}) | {inner: parsed} if dot else parsed
    return found


def _hint(error: Exception, options: set[str]) -> str:
    if not isinstance(error, SettingError):
        return ""
    name = error.setting
    return "As an option: " + (f"--{name.replace('_', '-')} VALUE" if name in options else f"--set {name}=VALUE")


def _run(command: str, arguments: dict[str, Any]) -> None:
    """`arguments` are the command's own, by name."""
    from hybrid.api import portfolio as calls
    from hybrid.portfolio.examples import write_example
    from hybrid.report.portfolio_words import findings

    source, out, example = (arguments.pop(name) for name in ("source", "out", "example"))
    with reporting(hint=partial(_hint, options=set(arguments))) as progress:
        if example and source:
            raise InputError("Give a file or --example, not both.")
        source = write_example(command, example) if example else source
        out = out or (example or Path()) / f"{command}-results"
        arguments["study_traits"], more = _pairs(arguments["study_traits"]) or None, _pairs(arguments.pop("more"))
        call = getattr(calls, "load_profiles" if command == "profiles" else command)
        if taken := more.keys() & {"out", "progress", "source"}:
            raise InputError(f'"{taken.pop()}" is not a setting.')
        result = call(source or None, out=out, progress=progress, **arguments | more)
    typer.echo("\n".join(findings(command, result)))
    for note in result.notes:
        typer.echo(f"Note: {note.text}")
    typer.echo(f"Report: {out / 'report.html'}")


@app.command()
def profiles(
    source: Annotated[list[Path] | None, typer.Argument(metavar="FILE...", help="Meter files, or a TOML file.")] = None,
    out: Out = None,
    example: Example = None,
    timezone: Timezone = None,
    unit: Annotated[str | None, typer.Option(help="Of the readings, such as kWh or kW.")] = None,
    use: Annotated[str | None, typer.Option(help="What every column measures, such as electricity.")] = None,
    sheet: Sheet = None,
    buildings: Buildings = None,
    id: Id = None,
    area: Area = None,
    area_unit: AreaUnit = None,
    use_type: UseType = None,
    traits: Traits = None,
    weather: Weather = None,
    distance: Annotated[str | None, typer.Option(help="dtw (the default), euclidean or dtw-pca.")] = None,
    network: Annotated[bool | None, typer.Option(help="Whether to compare schedule inputs in a network.")] = None,
    studies: Studies = None,
    study_traits: StudyTraits = None,
    include_simulated: Include = None,
    more: Set = None,
) -> None:
    """Find the patterns of hourly loads, and make schedules of them."""
    _run("profiles", dict(locals()))


@app.command()
def levels(
    source: File = None,
    out: Out = None,
    example: Example = None,
    sheet: Sheet = None,
    buildings: Buildings = None,
    id: Id = None,
    area: Area = None,
    area_unit: AreaUnit = None,
    month: Annotated[str | None, typer.Option(help="The column of months, or of each bill's last day.")] = None,
    electricity: Annotated[str | None, typer.Option(help="Its column, or its label in a column of fuels.")] = None,
    gas: Annotated[str | None, typer.Option(help="The same, for gas or the only heating fuel.")] = None,
    envelope: Annotated[str | None, typer.Option(help="The column of U-values or years built.")] = None,
    traits: Traits = None,
    weather: Weather = None,
    saved: Saved = None,
    studies: Studies = None,
    study_traits: StudyTraits = None,
    include_simulated: Include = None,
    more: Set = None,
) -> None:
    """Rate buildings as light, mid or heavy users, from monthly use."""
    _run("levels", dict(locals()))


@app.command()
def peers(
    source: File = None,
    out: Out = None,
    example: Example = None,
    preset: Preset = None,
    sheet: Sheet = None,
    id: Id = None,
    area: Area = None,
    area_unit: AreaUnit = None,
    use_type: UseType = None,
    eui: Eui = None,
    eui_unit: EuiUnit = None,
    energy: Energy = None,
    energy_unit: EnergyUnit = None,
    traits: Traits = None,
    k: Annotated[int | None, typer.Option(help="The number of groups, if it is not to be chosen.")] = None,
    saved: Saved = None,
    studies: Studies = None,
    study_traits: StudyTraits = None,
    include_simulated: Include = None,
    more: Set = None,
) -> None:
    """Group like buildings, and rank each among its peers."""
    _run("peers", dict(locals()))


@app.command()
def stock(
    source: File = None,
    out: Out = None,
    example: Example = None,
    preset: Preset = None,
    sheet: Sheet = None,
    id: Id = None,
    area: Area = None,
    area_unit: AreaUnit = None,
    use_type: UseType = None,
    eui: Eui = None,
    eui_unit: EuiUnit = None,
    energy: Energy = None,
    energy_unit: EnergyUnit = None,
    traits: Traits = None,
    climate: Annotated[Path | None, typer.Option(help="Projected degree days or temperatures by place.")] = None,
    repeats: Annotated[int | None, typer.Option(help="Of the 5-fold cross-validation. Default: 2.")] = None,
    studies: Studies = None,
    study_traits: StudyTraits = None,
    include_simulated: Include = None,
    more: Set = None,
) -> None:
    """Model a stock's energy use, and project it in a warmer climate."""
    _run("stock", dict(locals()))
