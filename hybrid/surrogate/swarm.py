"""pyswarms' particle swarm, kept from touching the caller's program."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from unittest.mock import patch

import numpy as np

OPTIONS = {"w": 0.6, "c1": 1.4, "c2": 1.6}
_ONE_AT_A_TIME = Lock()


def minimise(
    cost: Callable[[np.ndarray], float],
    bounds: np.ndarray,
    start: np.ndarray,
    *,
    particles: int,
    iterations: int,
    seed: int,
) -> tuple[np.ndarray, list[float]]:
    """The best position between the two rows of `bounds`, and the best cost after each iteration.

    One particle begins at `start`, so the result is never worse than that.
    """
    low, high = bounds
    scatter = np.random.default_rng(seed).normal(0, 0.2, (particles - 1, len(start))) * (high - low)
    positions = np.vstack([start, np.clip(start + scatter, low, high)])
    with _contained(seed):
        from pyswarms.single import GlobalBestPSO

        swarm = GlobalBestPSO(
            particles, len(start), OPTIONS, bounds=(low, high), bh_strategy="nearest", init_pos=positions
        )
        # pyswarms draws first velocities from 0 to 1, which would send every particle the same way.
        swarm.swarm.velocity -= 0.5
        _, best = swarm.optimize(lambda all_: np.array([cost(each) for each in all_]), iterations, verbose=False)
    return best, [float(value) for value in swarm.cost_history]


@contextmanager
def _contained(seed: int) -> Iterator[None]:
    """On import and on use, pyswarms replaces all logging handlers and opens ./report.log, both through
    `dictConfig`. It also draws from NumPy's global generator."""
    with _ONE_AT_A_TIME, patch("logging.config.dictConfig"):
        state = np.random.get_state()
        np.random.seed(seed)
        try:
            yield
        finally:
            np.random.set_state(state)
