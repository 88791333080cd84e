"""The commands. Each is one call to the Python API."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

import hybrid
from hybrid.cli import file_commands
from hybrid.cli.file_commands import Base, Latitude, Longitude, Timezone
from hybrid.cli.terminal import reporting
from hybrid.events import Note

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(file_commands.app)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"hybrid {hybrid.__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Calibrate an EnergyPlus model to meter data, and predict operation the building has never seen."""


@app.command()
def init(
    folder: Folder,
    model: Annotated[
        str | None, typer.Option(help="An IDF or epJSON file, or doe:NAME such as doe:medium_office.")
    ] = None,
    weather: Annotated[str | None, typer.Option(help="An EPW, station readings, or tmy3:TEXT.")] = None,
    meters: Annotated[list[Path] | None, typer.Option(help="A meter file. May be repeated.")] = None,
    timezone: Timezone = None,
    latitude: Latitude = None,
    longitude: Longitude = None,
    base: Base = None,
    energyplus: Annotated[Path | None, typer.Option(help="An installation, for a model of another version.")] = None,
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
        )
    typer.echo(f"Wrote {folder / 'study.toml'}. Next: hybrid run {folder}")


@app.command()
def run(folder: Folder = Path()) -> None:
    """Run every stage and write results/report.html."""
    with reporting() as progress:
        outcome = hybrid.run(folder, progress=progress)
    from hybrid.report import words

    typer.echo(words.verdict(outcome.calibration))
    for name, answer in outcome.scenarios.items():
        typer.echo(f"{name} {words.effect(answer)}.")
    _close(outcome.notes, folder)


@app.command()
def calibrate(folder: Folder = Path()) -> None:
    """Calibrate the model's schedules to the meters."""
    with reporting() as progress:
        calibration = hybrid.calibrate(folder, progress=progress)
    from hybrid.report import words

    typer.echo(words.verdict(calibration))
    _close(calibration.notes, folder)


@app.command()
def augment(folder: Folder = Path()) -> None:
    """Simulate every combination of the drivers' levels."""
    with reporting() as progress:
        augmentation = hybrid.augment(folder, progress=progress)
    typer.echo(f"Simulated {len(augmentation.runs)} combinations; the dataset has {len(augmentation.dataset):,} rows.")
    _close(augmentation.notes, folder)


@app.command()
def train(folder: Folder = Path()) -> None:
    """Train the predictor on real and simulated hours."""
    with reporting() as progress:
        training = hybrid.train(folder, progress=progress)
    for target, errors in training.validation["readings"].items():
        typer.echo(f"{target}: hourly CV(RMSE) {errors.cv_rmse:.1f}% on the held-out weeks' readings.")
    _close((), folder)


@app.command()
def predict(
    csv: Annotated[Path, typer.Option(help="The file to write.")],
    folder: Folder = Path(),
    scenario: Annotated[Path | None, typer.Option(help="A scenario file.")] = None,
    drivers: Annotated[Path | None, typer.Option(help="Hourly lighting_kwh, equipment_kwh and hvac_in_use.")] = None,
) -> None:
    """Predict a scenario, a drivers file or usual operation."""
    with reporting() as progress:
        hourly = hybrid.predict(folder, scenario=scenario, drivers=drivers, csv=csv, progress=progress)
    typer.echo(f"Wrote {len(hourly):,} predicted hours to {csv}.")


def _close(notes: Iterable[Note], folder: Path) -> None:
    for note in notes:
        typer.echo(f"Note: {note.text}")
    typer.echo(f"Report: {folder / 'results' / 'report.html'}")
