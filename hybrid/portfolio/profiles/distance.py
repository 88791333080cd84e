"""Distances between profiles, many pairs at a time."""

import numpy as np

PAIRS = 40_000
"""So many pairs at once stay in the processor's cache."""


def distances(rows: np.ndarray, others: np.ndarray, band: int) -> np.ndarray:
    """Dynamic time warping in which a step moves by at most `band`. A band of 0 gives the Euclidean distance."""
    if len(others) < len(rows):
        return distances(others, rows, band).T
    found = np.empty((len(rows), len(others)), np.float32)
    for left in range(0, len(others), PAIRS):
        across = np.ascontiguousarray(others[left : left + PAIRS].T, np.float32)[:, None, :]
        step = PAIRS // across.shape[2]
        for top in range(0, len(rows), step):
            down = np.ascontiguousarray(rows[top : top + step].T, np.float32)[:, :, None]
            found[top : top + step, left : left + PAIRS] = _warp(down, across, band)
    return found


def pairwise(rows: np.ndarray, band: int) -> np.ndarray:
    """`distances` among the rows, each pair computed once."""
    found, step = np.empty((len(rows), len(rows)), np.float32), 200
    for top in range(0, len(rows), step):
        block = distances(rows[top : top + step], rows[top:], band)
        found[top : top + step, top:], found[top:, top : top + step] = block, block.T
    return found


def _warp(down: np.ndarray, across: np.ndarray, band: int) -> np.ndarray:
    """The usual recurrence, in which each cell of the warping matrix is an array of pairs."""
    length = len(down)
    above: dict[int, np.ndarray] = {-1: np.zeros(1, np.float32)}
    for i in range(length):
        row: dict[int, np.ndarray] = {}
        for j in range(max(0, i - band), min(length, i + band + 1)):
            best, *others = (cell for cell in (above.get(j), above.get(j - 1), row.get(j - 1)) if cell is not None)
            for other in others:
                best = np.minimum(best, other)
            cost = down[i] - across[j]
            cost *= cost
            cost += best
            row[j] = cost
        above = row
    return np.sqrt(above[length - 1])
