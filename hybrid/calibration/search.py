"""Bounded Gauss-Newton within a budget of simulations.

One round of parallel finite differences gives a `LinearisedModel`. Each later round simulates that model's optimum
and a shorter step, and updates it with both.

Parameters can offset each other almost exactly: a larger plant with more outdoor air, better burners and weaker fans
uses the same energy. So those that are least known are fitted first, and the others join them with the next round of
differences.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from hybrid.calibration.linearised import LinearisedModel
from hybrid.calibration.misfit import Misfit
from hybrid.calibration.priors import Estimate, Prior

T = TypeVar("T")
# Distances are scores: standard deviations of the prior.
NUDGE, FIRST_RADIUS, SHORT_STEP = 0.5, 2.0, 0.4
SLOPE_ERROR = 0.1
"""The slopes' relative error. Parameters that offset each other more closely than this cannot be told apart."""
SETTLED = 0.5
"""A search that has moved no parameter further than this needs no new slopes."""
WORTH_A_RUN = 1.0
"""The fall in cost that the tangent must promise. A change of 1 is one standard error."""
NOISE = 0.3
"""If the tangent is wrong about a step this short, what is left to gain is the engine's numerical noise."""
ROUNDS = 3
RESERVE = 4
"""Simulations that finite differences leave for steps."""


@dataclass(frozen=True)
class Trial(Generic[T]):
    scores: np.ndarray
    energy: np.ndarray
    run: T


class Simulator(Protocol[T]):
    @property
    def left(self) -> int:
        """The simulations that the budget still has."""

    def many(self, points: list[np.ndarray], near: Trial[T]) -> list[Trial[T] | None]:
        """Runs that differ from `near` in their parameters alone; None for one that fails."""

    def settled(self, trial: Trial[T]) -> Trial[T]:
        """The same parameters, with all else that follows from this run brought up to date."""


class Search(Generic[T]):
    def __init__(self, priors: Sequence[Prior], misfit: Misfit, start: Trial[T], simulator: Simulator[T]) -> None:
        self.best, self._priors, self._misfit, self._simulator = start, priors, misfit, simulator
        self._low, self._high = np.array([(each.score(each.low), each.score(each.high)) for each in priors]).T
        self._tangent = LinearisedModel(priors, start.scores, start.energy)
        self._radius = FIRST_RADIUS

    def run(self) -> None:
        early = np.array([not prior.waits for prior in self._priors])
        left = self._simulator.left
        self._differentiate(
            np.flatnonzero(self._tangent.simulated & early)[: max(0, left - min(RESERVE, 1 + left // 3))], NUDGE
        )
        start = self.best.scores
        converged = self._descend(ROUNDS, early)
        unknown = self._tangent.simulated & ~early
        while unknown.any() or not converged or np.abs(self.best.scores - start).max() > SETTLED:
            if self._simulator.left <= RESERVE + 2 or not self._tangent.simulated.any():
                break
            self.best = self._simulator.settled(self.best)
            self._tangent.move_to(self.best.scores, self.best.energy)
            # Slopes are renewed for the parameters that the data bear on most, if the search has moved far.
            stale = self._tangent.simulated & (np.abs(self.best.scores - start).max() > SETTLED or not converged)
            order = np.argsort(np.where(unknown, -1, np.diag(self._covariance())), kind="stable")
            self._differentiate(order[(unknown | stale)[order]][: self._simulator.left - RESERVE], NUDGE / 2)
            start, self._radius, unknown = self.best.scores, FIRST_RADIUS / 2, unknown & False
            converged = self._descend(ROUNDS)
        if not converged:
            self._descend(self._simulator.left)

    def findings(self) -> tuple[dict[str, Estimate], np.ndarray]:
        """The estimates, and the standard error of each end use's total, both by Laplace's approximation."""
        here, steps, covariance = self.best.scores, self._inward(self.best.scores, 0.05), self._covariance()
        totals = np.array([self._tangent.energy(point).sum(axis=0) for point in (here, *(here + np.diag(steps)))])
        slopes = (totals[1:] - totals[0]) / steps[:, None]
        found = zip(self._priors, here, np.sqrt(np.diag(covariance)), strict=True)
        estimates = {prior.name: prior.estimate(score, error) for prior, score, error in found}
        return estimates, np.sqrt(np.diag(slopes.T @ covariance @ slopes))

    def _differentiate(self, numbers: np.ndarray, nudge: float) -> None:
        here = self.best.scores
        trials = self._simulator.many(list(here + np.diag(self._inward(here, nudge))[numbers]), self.best)
        self._tangent.update([(trial.scores, trial.energy) for trial in trials if trial], damping=1e-4)

    def _descend(self, rounds: int, free: np.ndarray | bool = True) -> bool:
        """Whether it ended because no step was worth a run."""
        for _ in range(rounds):
            here, far = self.best, self._optimum(self._radius * free)
            if self._cost(here.scores, here.energy) - self._cost(far, self._tangent.energy(far)) < WORTH_A_RUN:
                return True
            if not self._simulator.left:
                break
            length = np.abs(far - here.scores).max()
            points = [far, self._optimum(SHORT_STEP * length * free)][: self._simulator.left]
            trials = self._simulator.many(points, here)
            done = [trial for trial in trials if trial]
            self.best = min([here, *done], key=lambda trial: self._cost(trial.scores, trial.energy))
            self._tangent.move_to(self.best.scores, self.best.energy)
            others = [(trial.scores, trial.energy) for trial in (here, *done) if trial is not self.best]
            self._tangent.update(others, damping=NOISE / 2)
            if self.best is not trials[0] and length < NOISE:
                return True
            if self.best is not trials[0]:
                self._radius = length * (SHORT_STEP**2 if self.best is here else 1.5 * SHORT_STEP)
        return False

    def _optimum(self, radius: np.ndarray | float) -> np.ndarray:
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

    def _covariance(self) -> np.ndarray:
        prior = np.eye(len(self._priors))
        data = self._normal_equations(self.best.scores, cautious=True)[0] - prior
        sizes = np.sqrt(np.diag(data).clip(min=1e-12))
        strengths, axes = np.linalg.eigh(data / np.outer(sizes, sizes))
        sure = (axes * (strengths - SLOPE_ERROR**2).clip(min=0)) @ axes.T * np.outer(sizes, sizes)
        return np.linalg.inv(sure + prior)

    def _inward(self, scores: np.ndarray, length: float) -> np.ndarray:
        """For each parameter, a step that stays within its bounds."""
        up, down = np.minimum(self._high - scores, length), np.minimum(scores - self._low, length)
        return np.where(up >= down, up, -down)

    def _cost(self, scores: np.ndarray, energy: np.ndarray) -> float:
        return self._misfit.cost(energy) + float(scores @ scores)
