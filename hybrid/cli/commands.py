"""The commands. Each is one call to the Python API."""

import atexit
import gc
import io
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import hybrid
from hybrid.cli import batch_commands, file_commands, portfolio_commands
from hybrid.cli.batch_commands import Scheduler
from hybrid.cli.file_commands import Base, Latitude, Longitude, Timezone
from hybrid.cli.terminal import drop_relative_path_entries, reporting
from hybrid.core.notes import Note

if TYPE_CHECKING:
    from hybrid.calibration.model_fit import ModelFit
    from hybrid.calibration.stage import Calibration

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(batch_commands.app)
app.add_typer(file_commands.app)
app.add_typer(portfolio_commands.app)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]
Quick = Annotated[bool, typer.Option("--quick", help="Four runs of changing levels, in place of the 27.")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Make results anew, even if those stored still hold.")]


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"hybrid {hybrid.__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Calibrate an EnergyPlus model to meter data, and predict operation the building has never seen."""
    drop_relative_path_entries()
    gc.set_threshold(100_000)  # By default, a twelfth of the time goes on looking through models for garbage.
    atexit.register(gc.freeze)  # Nor need Python take them apart before it ends.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Redirected on Windows, it could not write every name.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


@app.command()
def init(
    folder: Folder,
    model: Annotated[
        str | None, typer.Option(help="An IDF or epJSON file, or doe:NAME such as doe:medium_office.")
    ] = None,
    weather: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="An EPW, station readings or tmy3:TEXT. Repeat it for each year."),
    ] = None,
    meters: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A meter file. May be repeated.")] = None,
    timezone: Timezone = None,
    latitude: Latitude = None,
    longitude: Longitude = None,
    base: Base = None,
    energyplus: Annotated[Path | None, typer.Option(help="An installation, for a model of another version.")] = None,
    floor_area: Annotated[float | None, typer.Option(help="In m2. With --floors, a model is generated.")] = None,
    floors: Annotated[int | None, typer.Option(help="Of a generated model.")] = None,
    use: Annotated[str | None, typer.Option(help="Such as office, school, retail or residential.")] = None,
    year_built: Annotated[int | None, typer.Option(help="Or of its last renewal.")] = None,
    glazing: Annotated[float | None, typer.Option(help="The windows' share of the walls, such as 0.3.")] = None,
    hvac: Annotated[
        str | None, typer.Option(help="packaged, heat_pump, fan_coil, vav, radiators or electric; by default mixed.")
    ] = None,
) -> None:
    """Make a study from your files, or a copy of the example."""
    with reporting():
        hybrid.init(
            folder,
            model=model,
            weather=weather,
            meters=meters or (),
            timezone=timezone,
            latitude=latitude,
            longitude=longitude,
            base=base,
            energyplus=energyplus,
            floor_area=floor_area,
            floors=floors,
            use=use,
            year_built=year_built,
            glazing=glazing,
            hvac=hvac,
        )
    argument = f'"{folder}"' if " " in str(folder) else folder
    typer.echo(f"Wrote {folder / 'study.toml'}. Next: hybrid run {argument}")


@app.command()
def run(
    folder: Folder = Path(),
    quick: Quick = False,
    verify: Annotated[bool, typer.Option("--verify", help="Also simulate every scenario, and show the gap.")] = False,
    fresh: Fresh = False,
    scheduler: Scheduler = None,
) -> None:
    """Run every stage and write results/report.html."""
    with reporting() as progress:
        outcome = hybrid.run(folder, quick=quick, verify=verify, fresh=fresh, scheduler=scheduler, progress=progress)
    from hybrid.report import words

    _verdict(outcome.calibration)
    _restart(outcome.calibration)
    for name, answer in outcome.scenarios.items():
        typer.echo(f"{name} {words.effect(answer)}.")
        if answer.verified:
            typer.echo(f"  EnergyPlus gives {words.number(answer.verified['electricity_kwh'], signed=True)} kWh.")
    _close(outcome.notes, folder)


@app.command()
def check(folder: Folder = Path(), scheduler: Scheduler = None) -> None:
    """Judge the model as it stands against the meters. The exit status is 1 if it does not pass."""
    with reporting() as progress:
        checked = hybrid.check(folder, scheduler=scheduler, progress=progress)
    _verdict(checked)
    _close(checked.notes, folder, "check.html")
    raise typer.Exit(0 if checked.passes else 1)


@app.command()
def calibrate(folder: Folder = Path(), fresh: Fresh = False, scheduler: Scheduler = None) -> None:
    """Calibrate the model's schedules and parameters to the meters."""
    with reporting() as progress:
        calibration = hybrid.calibrate(folder, fresh=fresh, scheduler=scheduler, progress=progress)
    _verdict(calibration)
    _restart(calibration)
    _close(calibration.notes, folder)


@app.command()
def augment(folder: Folder = Path(), quick: Quick = False, scheduler: Scheduler = None) -> None:
    """Simulate every combination of the drivers' levels."""
    with reporting() as progress:
        augmentation = hybrid.augment(folder, quick=quick, scheduler=scheduler, progress=progress)
    runs = "runs of changing levels" if augmentation.quick else f"{len(augmentation.runs)} combinations"
    typer.echo(f"Simulated {runs}; the dataset has {len(augmentation.dataset):,} rows.")
    _close(augmentation.notes, folder)


@app.command()
def train(folder: Folder = Path(), quick: Quick = False, scheduler: Scheduler = None) -> None:
    """Train the predictor on real and simulated hours."""
    with reporting() as progress:
        training = hybrid.train(folder, quick=quick, scheduler=scheduler, progress=progress)
    for target, errors in training.validation["readings"].items():
        typer.echo(f"{target}: hourly CV(RMSE) {errors.cv_rmse:.1f}% on the held-out weeks' readings.")
    _close((), folder)


@app.command()
def predict(
    csv: Annotated[Path, typer.Option(help="The file to write.")],
    folder: Folder = Path(),
    scenario: Annotated[Path | None, typer.Option(help="A scenario file.")] = None,
    drivers: Annotated[Path | None, typer.Option(help="Hourly lighting_kwh, equipment_kwh and hvac_in_use.")] = None,
    interval: Annotated[bool, typer.Option("--interval", help="Add each hour's 90% bounds.")] = False,
    scheduler: Scheduler = None,
) -> None:
    """Predict a scenario, a drivers file or usual operation."""
    with reporting() as progress:
        hourly = hybrid.predict(
            folder,
            scenario=scenario,
            drivers=drivers,
            interval=interval,
            csv=csv,
            scheduler=scheduler,
            progress=progress,
        )
    typer.echo(f"Wrote {len(hourly):,} predicted hours to {csv}.")


def _verdict(result: "ModelFit") -> None:
    from hybrid.report import findings, words

    typer.echo("\n  ".join([words.verdict(result), *map(findings.sentence, result.findings)]))


def _restart(calibration: "Calibration") -> None:
    if calibration.restarted:
        typer.echo("The search started from this study's last calibration. With --fresh it does not.")


def _close(notes: Iterable[Note], folder: Path, page: str = "report.html") -> None:
    for note in notes:
        typer.echo(f"Note: {note.text}")
    typer.echo(f"Report: {folder / 'results' / page}")
