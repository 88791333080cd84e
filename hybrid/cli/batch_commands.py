"""The commands for plain batches and their cache."""

from pathlib import Path
from typing import Annotated

import typer

import hybrid
from hybrid.cli.terminal import reporting

app = typer.Typer()

Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="An existing Dask cluster, such as tcp://host:8786.")
]


@app.command()
def simulate(
    models: Annotated[list[str], typer.Argument(metavar="MODEL...", help="IDF or epJSON files, or doe:NAME.")],
    weather: Annotated[list[str], typer.Option(metavar="FILE", help="An EPW or tmy3:TEXT. May be repeated.")],
    sweep: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="FIELD=VALUES",
            help="Type.Name.Field=A,B,C, or =LOW:HIGH with --samples. x0.8 is a factor. May be repeated.",
        ),
    ] = None,
    samples: Annotated[int | None, typer.Option(help="A Latin hypercube of this size, in place of a grid.")] = None,
    seed: Annotated[int, typer.Option(help="Of the hypercube.")] = 0,
    by: Annotated[str, typer.Option(help="A row for each run, month or hour.")] = "run",
    start: Annotated[str | None, typer.Option(metavar="MM-DD", help="In place of the model's run period.")] = None,
    end: Annotated[str | None, typer.Option(metavar="MM-DD", help="Likewise.")] = None,
    csv: Annotated[Path | None, typer.Option(help="The file to write; by default, standard output.")] = None,
    workers: Annotated[int | None, typer.Option(help="Runs at a time; by default, by cores and memory.")] = None,
    time_limit: Annotated[float, typer.Option(help="For one run, in seconds.")] = 3600,
    scheduler: Scheduler = None,
    energyplus: Annotated[Path | None, typer.Option(help="An installation, for models of another version.")] = None,
) -> None:
    """Run a batch of models, weather files and sweeps into one table."""
    from hybrid.api.batch import parse_sweep, write_table

    with reporting() as progress:
        write_table(
            csv,
            models,
            weather,
            sweep=parse_sweep(sweep or []),
            samples=samples,
            seed=seed,
            by=by,
            start=start,
            end=end,
            workers=workers,
            time_limit_s=time_limit,
            scheduler=scheduler,
            energyplus=energyplus,
            progress=progress,
        )


@app.command()
def cache(clear: Annotated[bool, typer.Option("--clear", help="Remove every run from it.")] = False) -> None:
    """Say where finished runs are kept, and how much room they take."""
    with reporting():
        use = hybrid.run_cache(clear=clear)
    typer.echo(f"{use.folder}: {use.runs:,} runs, {use.megabytes:,.0f} of at most {use.limit_megabytes:,.0f} MB.")
