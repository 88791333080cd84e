"""Replace results only when a whole command has succeeded.

Each stage writes into a folder of its own under `.hybrid/`, where finished work survives a later failure.
`publish` then moves the files into `results/`. A manifest lists each stage's files with their hashes, so
a file that was edited, damaged or left half-moved makes its stage run again.
"""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter

from filelock import FileLock, Timeout
from pydantic import BaseModel

from hybrid import __version__
from hybrid.core.cache import fingerprint
from hybrid.core.errors import InputError
from hybrid.core.writing import blaming, write_whole
from hybrid.results.publishing import publish

FORMAT, OLDEST_FORMAT = 4, 3
MANIFEST = "stages/manifest.json"


class Entry(BaseModel):
    key: str
    """A hash of all that went into the stage."""
    seconds: float
    files: dict[str, str]
    release: str


class Manifest(BaseModel):
    format: int = FORMAT
    stages: dict[str, Entry] = {}


class Store:
    def __init__(self, study_folder: Path) -> None:
        self.results, self._drafts = study_folder / "results", study_folder / ".hybrid"
        self._published = Manifest()
        self._current: dict[str, tuple[Path, Entry]] = {}
        self.fresh = False

    @contextmanager
    def locked(self, new_keys: Callable[[], dict[str, str]] = dict, *, fresh: bool = False) -> Iterator[None]:
        """`new_keys` is as for `open`. With `fresh`, nothing stored is found."""
        self._check_links()
        self._drafts.mkdir(exist_ok=True)
        try:
            with FileLock(self._drafts / "lock", timeout=0):
                self.open(new_keys)
                self.fresh = fresh
                yield
        except Timeout:
            raise InputError(f"{self.results.parent}: another command is working on this study. Wait for it.") from None

    def _check_links(self) -> None:
        """A study that someone has sent must not lead a command to change files elsewhere."""
        if self._drafts.is_symlink():
            raise InputError(f"{self._drafts}: this is a link, and must be a folder of its own. Remove the link.")
        if self.results.is_symlink() and not (self.results / MANIFEST).exists() and any(self.results.glob("*")):
            raise InputError(f"{self.results}: this links to a folder that holds other files. Remove the link.")

    def open(self, new_keys: Callable[[], dict[str, str]]) -> None:
        """Read what `results/` holds. `new_keys` maps the keys of an earlier format to the present ones."""
        self._published = _read_manifest(self.results)
        if self._published.format < FORMAT:
            keys = new_keys()
            for entry in self._published.stages.values():
                entry.key = keys.get(entry.key, entry.key)

    def release_of(self, stage: str) -> str | None:
        return self._published.stages[stage].release if self.lists(stage) else None

    def key_of(self, stage: str) -> str:
        return self._published.stages[stage].key if self.lists(stage) else ""

    def lists(self, stage: str, key: str | None = None) -> bool:
        """Whether `results/` has this stage, for these inputs or for any."""
        entry = self._published.stages.get(stage)
        return entry is not None and key in (None, entry.key)

    def find(self, stage: str, key: str, *, any_release: bool = True) -> Path | None:
        """The folder that holds this stage's whole result for these inputs, if one does. Ask in the stages' order."""
        if stage in self._current and self._current[stage][1].key == key:
            return self._current[stage][0]
        draft = self._drafts / stage
        # An earlier release's result does not follow from a stage that this one has made anew.
        renewed = not any_release or any(entry.release == __version__ for _, entry in self._current.values())
        for folder, manifest in () if self.fresh else ((self.results, self._published), (draft, _read_manifest(draft))):
            entry = manifest.stages.get(stage)
            if entry is None or entry.key != key or (renewed and entry.release != __version__):
                continue
            if all(_hash(folder / name) == each for name, each in entry.files.items()):
                self._current[stage] = folder, entry
                return folder
        return None

    def earlier_release(self) -> str | None:
        """The release that made the calibration, if it is not this one."""
        found = self._current.get("calibrate")
        return found[1].release if found and found[1].release != __version__ else None

    def make(self, stage: str, key: str, write: Callable[[Path], None]) -> Path:
        draft = self._drafts / stage
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        start = perf_counter()
        with blaming(draft):
            write(draft)
        files = {path.relative_to(draft).as_posix(): _hash(path) for path in draft.rglob("*") if path.is_file()}
        entry = Entry(key=key, seconds=perf_counter() - start, files=files, release=__version__)
        _write_manifest(draft, Manifest(stages={stage: entry}))
        self._current[stage] = draft, entry
        return draft

    def seconds(self) -> dict[str, float]:
        """How long each stage took when it last ran."""
        return {stage: round(entry.seconds, 2) for stage, (_, entry) in self._current.items()}

    def publish(self, *, keep_others: bool = False) -> None:
        """Make `results/` hold the stages found or made. Outdated files go; files of the user's own stay."""
        current = {stage: entry for stage, (_, entry) in self._current.items()}
        written = {name for entry in current.values() for name in entry.files}
        others = {stage: entry for stage, entry in self._published.stages.items() if written.isdisjoint(entry.files)}
        manifest = Manifest(stages=(others if keep_others else {}) | current)
        if keep_others:
            manifest.format = self._published.format  # Stages of other inputs still have their old keys.
        contents = {
            name: (folder / name).read_bytes()
            for folder, entry in self._current.values()
            if folder != self.results
            for name in entry.files
        }
        if manifest != self._published:
            contents[MANIFEST] = manifest.model_dump_json(indent=1).encode()  # Last, so that it is replaced last.
        ours = {name: digest for entry in self._published.stages.values() for name, digest in entry.files.items()}
        publish(
            self.results,
            contents,
            outdated=ours.keys() - {name for entry in manifest.stages.values() for name in entry.files},
            is_ours=lambda name: name.startswith("stages/") or _hash(self.results / name) == ours.get(name),
        )
        for stage in self._current:
            shutil.rmtree(self._drafts / stage, ignore_errors=True)


def _hash(path: Path) -> str:
    return fingerprint(path.read_bytes()) if path.is_file() else ""


def _read_manifest(folder: Path) -> Manifest:
    try:
        data = json.loads((folder / MANIFEST).read_bytes())
        if data["format"] <= FORMAT:
            return Manifest.model_validate(data) if data["format"] >= OLDEST_FORMAT else Manifest()
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return Manifest()
    raise InputError(f"{folder}: these results were written by a newer release. Upgrade hybrid.")


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).parent.mkdir(parents=True, exist_ok=True)
    write_whole(folder / MANIFEST, manifest.model_dump_json(indent=1).encode())
