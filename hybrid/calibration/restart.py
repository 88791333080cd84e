"""What a search leaves behind, so that the next one on the same model can start where it ended."""

import zipfile
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np

FILE_NAME = "stages/calibrate.restart-1.npz"
"""The number is its format. One that is missing or unreadable only costs time."""


@dataclass(frozen=True)
class Restart:
    model: np.ndarray
    """A hash of the model, its weather and all else that its slopes rest on."""
    fitted_hours: np.ndarray
    """Whether each hour was fitted to. None of them may be held out in a search that starts from here."""
    first_days: np.ndarray
    """Of the sample's blocks."""
    switching: np.ndarray
    coarse: np.ndarray
    names: np.ndarray
    values: np.ndarray
    slopes: np.ndarray
    """By parameter, hour of the sample and end use."""
    anchor_whole: np.ndarray
    anchor_sampled: np.ndarray

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).parent.mkdir(exist_ok=True)
        np.savez(folder / FILE_NAME, allow_pickle=False, **vars(self))

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        try:
            with np.load(folder / FILE_NAME, allow_pickle=False) as arrays:
                return cls(*(arrays[field.name] for field in fields(cls)))
        except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
            return None
