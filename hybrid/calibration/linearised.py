"""A stand-in for EnergyPlus near one run: each end use, hour by hour, as a linear function of the parameters."""

from collections.abc import Iterator, Sequence

import numpy as np

from hybrid.building.parameters import BASE_LOADS, PARAMETERS
from hybrid.calibration.priors import Prior


class LinearisedModel:
    """Parameters come as z-scores, and energy as an array of hours by end use."""

    def __init__(self, priors: Sequence[Prior], uses: list[str], z_scores: np.ndarray, energy: np.ndarray) -> None:
        self._priors, self._uses = priors, uses
        self.slopes = np.zeros((len(priors), *energy.shape))
        self.simulated = np.array([not (each.name in BASE_LOADS or PARAMETERS[each.name].scales) for each in priors])
        """The parameters whose effect takes a simulation to find."""
        for number, prior in enumerate(priors):
            if prior.name in BASE_LOADS:
                self.slopes[number, :, uses.index(f"other_{BASE_LOADS[prior.name]}_kwh")] = 1
        self.move_to(z_scores, energy)

    def move_to(self, z_scores: np.ndarray, energy: np.ndarray) -> None:
        self._values = self._values_at(z_scores)
        self._energy = energy / self._factors(self._values)

    def energy(self, z_scores: np.ndarray) -> np.ndarray:
        values = self._values_at(z_scores)
        return self._linear(values).clip(min=0) * self._factors(values)

    def nudged(self, z_scores: np.ndarray, steps: np.ndarray) -> Iterator[np.ndarray]:
        """The energy with each parameter in turn moved by its step."""
        values, moved = self._values_at(z_scores), self._values_at(z_scores + steps)
        linear = self._linear(values)
        for number, at in enumerate(values + np.diag(moved - values)):
            yield (linear + (at - values)[number] * self.slopes[number]).clip(min=0) * self._factors(at)

    def update(self, runs: Sequence[tuple[np.ndarray, np.ndarray]], *, damping: float) -> None:
        """The least change to the slopes with which they pass through these runs: Broyden's update, for several.

        Steps shorter than `damping` count for little.
        """
        if not runs:
            return
        values = np.array([self._values_at(z_scores) for z_scores, _ in runs])
        sizes = np.array(
            [prior.spread * (value if prior.is_factor else 1) for prior, value in self._with(self._values)]
        )
        steps = self.simulated * (values - self._values) / sizes
        misses = [energy / self._factors(at) - self._linear(at) for at, (_, energy) in zip(values, runs, strict=True)]
        weights = np.linalg.solve(steps @ steps.T + damping**2 * np.eye(len(runs)), steps) / sizes
        self.slopes += np.tensordot(weights.T, misses, 1)

    def _linear(self, values: np.ndarray) -> np.ndarray:
        return self._energy + np.tensordot(values - self._values, self.slopes, 1)

    def _factors(self, values: np.ndarray) -> np.ndarray:
        factors = np.ones(len(self._uses))
        for prior, value in self._with(values):
            parameter = PARAMETERS[prior.name]
            for use in set(parameter.scales) & set(self._uses):
                factors[self._uses.index(use)] *= value**parameter.power
        return factors

    def _values_at(self, z_scores: np.ndarray) -> np.ndarray:
        return np.array([prior.value(z_score) for prior, z_score in self._with(z_scores)])

    def _with(self, numbers: np.ndarray) -> list[tuple[Prior, float]]:
        return list(zip(self._priors, numbers, strict=True))
