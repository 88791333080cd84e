"""Keep an output option of a study's command from replacing anything that the study reads or has stored."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from hybrid.building.generated import template_files
from hybrid.inputs.references import Location
from hybrid.inputs.text import read_text
from hybrid.results.protection import check_output
from hybrid.scenarios.files import Scenario, read_scenario
from hybrid.study.settings import FILE_NAME
from hybrid.workflow.stages import Work


def check_study_output(
    output: Location | None, work: Work, *given: object, scenario: Location | Scenario | None = None
) -> None:
    """`scenario` and `given` are the command's own inputs. Those that are not files are passed over."""
    if output is not None and Path(output).exists():
        named = [Path(each) for each in (scenario, *given) if isinstance(each, str | PathLike)]
        check_output(Path(output), [*named, *_files_read(work, scenario, Path(output))])


def _files_read(work: Work, scenario: Location | Scenario | None, output: Path) -> Iterator[Path]:
    study = work.study
    yield from (study.folder / FILE_NAME, *study.inputs, *(study.folder / "scenarios").glob("*.toml"))
    if study.settings.portfolio:
        yield study.folder / study.settings.portfolio.peers
    if work.stored.model:
        yield from work.stored.model.sources
    elif any(output.resolve().name in read_text(path) for path in template_files(study.folder).values()):
        yield output  # A template of the generated model refers to it.
    for each in (*work.stored.scenarios.values(), scenario):
        if each is not None:
            yield from (each if isinstance(each, Scenario) else read_scenario(Path(each))).files
