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
    turn = _Turn(seed)

    def costs(positions: np.ndarray) -> np.ndarray:
        with turn.handed_back():
            return np.array([cost(each) for each in positions])

    with turn:
        from pyswarms.single import GlobalBestPSO

        swarm = GlobalBestPSO(
            particles, len(start), OPTIONS, bounds=(low, high), bh_strategy="nearest", init_pos=positions
        )
        # pyswarms draws first velocities from 0 to 1, which would send every particle the same way.
        swarm.swarm.velocity -= 0.5
        _, best = swarm.optimize(costs, iterations, verbose=False)
    return best, [float(value) for value in swarm.cost_history]


class _Turn:
    """One swarm's turn at what pyswarms shares with the whole program.

    On import and on use, it replaces all logging handlers and opens ./report.log, both through `dictConfig`. It also
    draws from NumPy's global generator, whose state each swarm therefore keeps for itself between turns.
    """

    def __init__(self, seed: int) -> None:
        self._state, self._logging = np.random.RandomState(seed).get_state(), patch("logging.config.dictConfig")

    def __enter__(self) -> None:
        _ONE_AT_A_TIME.acquire()
        self._logging.start()
        self._swap_generator()

    def __exit__(self, *_: object) -> None:
        self._swap_generator()
        self._logging.stop()
        _ONE_AT_A_TIME.release()

    @contextmanager
    def handed_back(self) -> Iterator[None]:
        """Other swarms move while this one's costs are worked out, which is nearly all of its time."""
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def _swap_generator(self) -> None:
        state, self._state = self._state, np.random.get_state()
        np.random.set_state(state)
