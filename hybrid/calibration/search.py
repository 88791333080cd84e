"""Bounded Gauss-Newton within a budget of simulations.

One round of parallel finite differences gives a `Tangent`. Each later round simulates the tangent's optimum and a
shorter step, and mends the tangent with both. While the budget lasts, the slopes are then taken anew.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from hybrid.calibration.misfit import Misfit
from hybrid.calibration.priors import Estimate, Prior
from hybrid.calibration.tangent import Tangent, is_known

T = TypeVar("T")
# Distances are scores: standard deviations of the prior.
NUDGE, FIRST_RADIUS, SHORT_STEP = 0.5, 2.0, 0.4
SETTLED = 0.5
"""A search that has moved no parameter further than this needs no new slopes."""
WORTH_A_RUN = 1.0
"""The fall in cost that the tangent must promise. A change of 1 is one standard error."""
NOISE = 0.3
"""If the tangent is wrong about a step this short, what is left to gain is the engine's numerical noise."""
ROUNDS = 3


@dataclass(frozen=True)
class Trial(Generic[T]):
    scores: np.ndarray
    energy: np.ndarray
    run: T


@dataclass(frozen=True)
class Proposal(Generic[T]):
    scores: np.ndarray
    expected: np.ndarray | None
    """The energy that the tangent expects; None for a finite difference, in which all else stays as in `near`."""
    near: Trial[T]


class Search(Generic[T]):
    def __init__(
        self,
        priors: Sequence[Prior],
        misfit: Misfit,
        start: Trial[T],
        simulate: Callable[[list[Proposal[T]]], list[Trial[T] | None]],
        budget: int,
    ) -> None:
        """`simulate` gives None for a run that failed."""
        self.best, self._left = start, budget
        self._priors, self._misfit, self._simulate = priors, misfit, simulate
        self._low, self._high = np.array([(each.score(each.low), each.score(each.high)) for each in priors]).T
        self._tangent = Tangent(priors, start.scores, start.energy)
        self._radius = FIRST_RADIUS

    def run(self) -> None:
        wanted = [number for number, prior in enumerate(self._priors) if not is_known(prior)]
        self._differentiate(wanted[: max(0, self._left - min(4, 1 + self._left // 3))])
        origin = self.best.scores
        converged = self._descend(ROUNDS)
        while not converged or np.abs(self.best.scores - origin).max() > SETTLED:
            # Slopes are renewed for the parameters that the data bear on most.
            wanted.sort(key=self._errors().__getitem__)
            if self._left - 4 < min(len(wanted), 4) or not wanted:
                self._descend(self._left)
                return
            self._differentiate(wanted[: self._left - 4])
            origin, self._radius = self.best.scores, max(self._radius, FIRST_RADIUS / 2)
            converged = self._descend(ROUNDS)

    def estimates(self) -> dict[str, Estimate]:
        """With intervals by Laplace's approximation."""
        found = zip(self._priors, self.best.scores, self._errors(), strict=True)
        return {prior.name: prior.estimate(score, error) for prior, score, error in found}

    def _differentiate(self, numbers: list[int]) -> None:
        steps = np.diag(self._inward(self.best.scores, NUDGE))
        trials = self._spend([Proposal(self.best.scores + steps[number], None, self.best) for number in numbers])
        for number, trial in zip(numbers, trials, strict=True):
            if trial:
                self._tangent.set_slope(number, trial.scores, trial.energy)

    def _descend(self, rounds: int) -> bool:
        """Whether it ended because no step was worth a run."""
        for _ in range(rounds):
            here, far = self.best, self._optimum(self._radius)
            if self._cost(here.scores, here.energy) - self._cost(far, self._tangent.energy(far)) < WORTH_A_RUN:
                return True
            if not self._left:
                break
            length = np.abs(far - here.scores).max()
            points = [far, self._optimum(SHORT_STEP * length)][: self._left]
            trials = self._spend([Proposal(point, self._tangent.energy(point), here) for point in points])
            done = [trial for trial in trials if trial]
            self.best = min([here, *done], key=lambda trial: self._cost(trial.scores, trial.energy))
            self._tangent.move_to(self.best.scores, self.best.energy)
            for trial in (here, *done):
                if trial is not self.best:
                    self._tangent.update(trial.scores, trial.energy)
            if self.best is not trials[0] and length < NOISE:
                return True
            if self.best is not trials[0]:
                self._radius = length * (SHORT_STEP**2 if self.best is here else 1.5 * SHORT_STEP)
        return False

    def _optimum(self, radius: float) -> np.ndarray:
        """The tangent's, within the bounds and this distance of the best run."""
        from scipy.optimize import lsq_linear

        scores = self.best.scores
        low, high = np.maximum(self._low, scores - radius), np.minimum(self._high, scores + radius)
        cost = self._cost(scores, self._tangent.energy(scores))
        for _ in range(8):
            information, gradient = self._normal_equations(scores)
            root = np.linalg.cholesky(information)
            bounds = low - scores, np.maximum(high - scores, low - scores + 1e-9)
            step = lsq_linear(root.T, -np.linalg.solve(root, gradient), bounds, method="bvls").x
            tried = [(self._cost(each, self._tangent.energy(each)), each) for each in scores + np.outer([1, 0.3], step)]
            new_cost, point = min(tried, key=lambda pair: pair[0])
            if new_cost > cost - 0.05:
                break
            cost, scores = new_cost, point
        return scores

    def _normal_equations(self, scores: np.ndarray, *, cautious: bool = False) -> tuple[np.ndarray, np.ndarray]:
        energy = self._tangent.energy(scores)
        residuals, steps = self._misfit.weighted(energy, cautious=cautious), self._inward(scores, 0.05)
        here = residuals(energy)
        slopes = np.array([residuals(self._tangent.energy(scores + step)) - here for step in np.diag(steps)])
        slopes /= steps[:, None]
        return slopes @ slopes.T + np.eye(len(scores)), slopes @ here + scores

    def _errors(self) -> np.ndarray:
        return np.sqrt(np.diag(np.linalg.inv(self._normal_equations(self.best.scores, cautious=True)[0])))

    def _inward(self, scores: np.ndarray, length: float) -> np.ndarray:
        """For each parameter, a step that stays within its bounds."""
        up, down = np.minimum(self._high - scores, length), np.minimum(scores - self._low, length)
        return np.where(up >= down, up, -down)

    def _cost(self, scores: np.ndarray, energy: np.ndarray) -> float:
        return self._misfit.cost(energy) + float(scores @ scores)

    def _spend(self, proposals: list[Proposal[T]]) -> list[Trial[T] | None]:
        self._left -= len(proposals)
        return self._simulate(proposals) if proposals else []
