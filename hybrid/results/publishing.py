"""The one way to replace a folder of results. No file of the user's is lost, and a full disk changes nothing."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from hybrid.core.errors import InputError
from hybrid.core.writing import check_replaceable, set_aside, writing_all


def publish(
    folder: Path, contents: Mapping[str, bytes], *, outdated: Iterable[str], is_ours: Callable[[str], bool]
) -> None:
    """Put new files in the folder, and remove those that they make outdated.

    Every file is written beside its place before the first one takes that place.

    Parameters
    ----------
    contents
        The new files, by their paths within the folder. They take their places in this order, so the record that
        lists the others should come last.
    outdated
        Earlier results that should go. A name that leads out of the folder is ignored.
    is_ours
        Whether the file of this name is still as the product wrote it. Any other file stays: under a new name if it
        is in the way, and otherwise where it is.
    """
    if outside := [name for name in contents if not _is_inside(folder, (folder / name).parent)]:
        raise InputError(
            f"{folder / outside[0]}: this result would lie outside {folder}. Remove the link that leads there."
        )
    present = [name for name in contents if (folder / name).is_file()]
    in_the_way = [name for name in present if not is_ours(name) and (folder / name).read_bytes() != contents[name]]
    removable = [name for name in outdated if name not in contents and _holds(folder, name) and is_ours(name)]
    check_replaceable(folder / name for name in (*present, *removable))
    with writing_all(folder, contents):
        for name in in_the_way:
            set_aside(folder / name)
    for name in removable:
        (folder / name).unlink()


def _holds(folder: Path, name: str) -> bool:
    return (folder / name).is_file() and _is_inside(folder, folder / name)


def _is_inside(folder: Path, path: Path) -> bool:
    """Names and links in a folder that someone has sent may lead anywhere."""
    return path.resolve().is_relative_to(folder.resolve())
