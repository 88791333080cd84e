"""A stand-in for EnergyPlus near one run: each end use, hour by hour, as a linear function of the parameters."""

from collections.abc import Sequence

import numpy as np

from hybrid.calibration.misfit import USES
from hybrid.calibration.priors import Prior
from hybrid.parameters import PARAMETERS


def is_known(prior: Prior) -> bool:
    """Whether its effect needs no simulation to find."""
    return prior.name == "base_load" or PARAMETERS[prior.name].scales is not None


class Tangent:
    """Parameters come as scores, and energy as an array of hours by `USES`."""

    def __init__(self, priors: Sequence[Prior], scores: np.ndarray, energy: np.ndarray) -> None:
        self._priors = priors
        self._slopes = np.zeros((len(priors), *energy.shape))
        self._learnt = np.zeros(len(priors), dtype=bool)
        for number, prior in enumerate(priors):
            if prior.name == "base_load":
                self._slopes[number, :, USES.index("other_electricity_kwh")] = 1
        self.move_to(scores, energy)

    def move_to(self, scores: np.ndarray, energy: np.ndarray) -> None:
        self._values = self._values_at(scores)
        self._energy = energy / self._factors(self._values)

    def energy(self, scores: np.ndarray) -> np.ndarray:
        values = self._values_at(scores)
        return self._linear(values).clip(min=0) * self._factors(values)

    def set_slope(self, number: int, scores: np.ndarray, energy: np.ndarray) -> None:
        """From a run that differs in this parameter alone."""
        values = self._values_at(scores)
        self._slopes[number] = (energy / self._factors(values) - self._energy) / (values - self._values)[number]
        self._learnt[number] = True

    def update(self, scores: np.ndarray, energy: np.ndarray) -> None:
        """Broyden's update: the least change to the slopes with which they pass through one more run."""
        values = self._values_at(scores)
        step = values - self._values
        sizes = np.array(
            [prior.spread * (value if prior.is_factor else 1) for prior, value in self._with(self._values)]
        )
        weights = self._learnt * step / sizes**2
        if weights @ step > 0.1:  # A shorter step shows only the engine's noise.
            miss = energy / self._factors(values) - self._linear(values)
            self._slopes += np.multiply.outer(weights / (weights @ step), miss)

    def _linear(self, values: np.ndarray) -> np.ndarray:
        return self._energy + np.tensordot(values - self._values, self._slopes, 1)

    def _factors(self, values: np.ndarray) -> np.ndarray:
        factors = np.ones(len(USES))
        for prior, value in self._with(values):
            if scales := PARAMETERS[prior.name].scales:
                factors[USES.index(scales[0])] *= value ** scales[1]
        return factors

    def _values_at(self, scores: np.ndarray) -> np.ndarray:
        return np.array([prior.value(score) for prior, score in self._with(scores)])

    def _with(self, numbers: np.ndarray) -> list[tuple[Prior, float]]:
        return list(zip(self._priors, numbers, strict=True))
