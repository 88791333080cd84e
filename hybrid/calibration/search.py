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
# Distances are z-scores: standard deviations of the prior.
NUDGE, FIRST_RADIUS, SHORT_STEP = 0.5, 2.0, 0.4
SLOPE_ERROR = 0.1
"""The slopes' relative error. Parameters that offset each other more closely than this cannot be told apart."""
SETTLED = 0.5
"""A search that has moved no parameter further than this needs no new slopes."""
WORTH_A_RUN = 1.0
"""The fall in cost that the linearised model must promise. A change of 1 is one standard error."""
NOISE = 0.3
"""If the linearised model is wrong about a step this short, only the engine's numerical noise is left to gain."""
ROUNDS = 3
RESERVE = 4
"""Simulations that finite differences leave for steps."""


@dataclass(frozen=True)
class Trial(Generic[T]):
    z_scores: np.ndarray
    energy: np.ndarray
    run: T


class TrialRunner(Protocol[T]):
    @property
    def left(self) -> int:
        """The simulations that the budget still has."""

    def many(self, points: list[np.ndarray], near: Trial[T]) -> list[Trial[T] | None]:
        """Runs that differ from `near` in their parameters alone; None for one that fails."""

    def settled(self, trial: Trial[T]) -> Trial[T]:
        """The same parameters, with all else that follows from this run brought up to date."""


class Search(Generic[T]):
    def __init__(self, priors: Sequence[Prior], misfit: Misfit, start: Trial[T], runner: TrialRunner[T]) -> None:
        self.best, self._priors, self._misfit, self._runner = start, priors, misfit, runner
        self._low, self._high = np.array([(each.z_score(each.low), each.z_score(each.high)) for each in priors]).T
        self._linearised = LinearisedModel(priors, misfit.uses, start.z_scores, start.energy)
        self._radius = FIRST_RADIUS

    def run(self) -> None:
        early = np.array([not prior.waits for prior in self._priors])
        left = self._runner.left
        self._differentiate(
            np.flatnonzero(self._linearised.simulated & early)[: max(0, left - min(RESERVE, 1 + left // 3))], NUDGE
        )
        start = self.best.z_scores
        converged = self._descend(ROUNDS, early)
        unknown = self._linearised.simulated & ~early
        while unknown.any() or not converged or np.abs(self.best.z_scores - start).max() > SETTLED:
            if self._runner.left <= RESERVE + 2 or not self._linearised.simulated.any():
                break
            self.best = self._runner.settled(self.best)
            self._linearised.move_to(self.best.z_scores, self.best.energy)
            # Slopes are renewed for the parameters that the data bear on most, if the search has moved far.
            stale = self._linearised.simulated & (np.abs(self.best.z_scores - start).max() > SETTLED or not converged)
            order = np.argsort(np.where(unknown, -1, np.diag(self._covariance())), kind="stable")
            self._differentiate(order[(unknown | stale)[order]][: self._runner.left - RESERVE], NUDGE / 2)
            start, self._radius, unknown = self.best.z_scores, FIRST_RADIUS / 2, unknown & False
            converged = self._descend(ROUNDS)
        if not converged:
            self._descend(self._runner.left)

    def findings(self) -> tuple[dict[str, Estimate], np.ndarray]:
        """The estimates, and the standard error of each end use's total, both by Laplace's approximation."""
        here, steps, covariance = self.best.z_scores, self._inward(self.best.z_scores, 0.05), self._covariance()
        totals = np.array([self._linearised.energy(point).sum(axis=0) for point in (here, *(here + np.diag(steps)))])
        slopes = (totals[1:] - totals[0]) / steps[:, None]
        found = zip(self._priors, here, np.sqrt(np.diag(covariance)), strict=True)
        estimates = {prior.name: prior.estimate(z_score, error) for prior, z_score, error in found}
        return estimates, np.sqrt(np.diag(slopes.T @ covariance @ slopes))

    def _differentiate(self, numbers: np.ndarray, nudge: float) -> None:
        here = self.best.z_scores
        trials = self._runner.many(list(here + np.diag(self._inward(here, nudge))[numbers]), self.best)
        self._linearised.update([(trial.z_scores, trial.energy) for trial in trials if trial], damping=1e-4)

    def _descend(self, rounds: int, free: np.ndarray | bool = True) -> bool:
        """Whether it ended because no step was worth a run."""
        for _ in range(rounds):
            here, far = self.best, self._optimum(self._radius * free)
            if self._cost(here.z_scores, here.energy) - self._cost(far, self._linearised.energy(far)) < WORTH_A_RUN:
                return True
            if not self._runner.left:
                break
            length = np.abs(far - here.z_scores).max()
            points = [far, self._optimum(SHORT_STEP * length * free)][: self._runner.left]
            trials = self._runner.many(points, here)
            done = [trial for trial in trials if trial]
            self.best = min([here, *done], key=lambda trial: self._cost(trial.z_scores, trial.energy))
            self._linearised.move_to(self.best.z_scores, self.best.energy)
            others = [(trial.z_scores, trial.energy) for trial in (here, *done) if trial is not self.best]
            self._linearised.update(others, damping=NOISE / 2)
            if self.best is not trials[0] and length < NOISE:
                return True
            if self.best is not trials[0]:
                self._radius = length * (SHORT_STEP**2 if self.best is here else 1.5 * SHORT_STEP)
        return False

    def _optimum(self, radius: np.ndarray | float) -> np.ndarray:
        """The linearised model's optimum, within the bounds and this distance of the best run."""
        from scipy.optimize import lsq_linear

        z_scores = self.best.z_scores
        low, high = np.maximum(self._low, z_scores - radius), np.minimum(self._high, z_scores + radius)
        cost = self._cost(z_scores, self._linearised.energy(z_scores))
        for _ in range(8):
            information, gradient = self._normal_equations(z_scores)
            root = np.linalg.cholesky(information)
            bounds = low - z_scores, np.maximum(high - z_scores, low - z_scores + 1e-9)
            step = lsq_linear(root.T, -np.linalg.solve(root, gradient), bounds, method="bvls").x
            tried = [
                (self._cost(each, self._linearised.energy(each)), each) for each in z_scores + np.outer([1, 0.3], step)
            ]
            new_cost, point = min(tried, key=lambda pair: pair[0])
            if new_cost > cost - 0.05:
                break
            cost, z_scores = new_cost, point
        return z_scores

    def _normal_equations(self, z_scores: np.ndarray, *, cautious: bool = False) -> tuple[np.ndarray, np.ndarray]:
        energy = self._linearised.energy(z_scores)
        residuals, steps = self._misfit.weighted(energy, cautious=cautious), self._inward(z_scores, 0.05)
        here = residuals(energy)
        slopes = np.array([residuals(self._linearised.energy(z_scores + step)) - here for step in np.diag(steps)])
        slopes /= steps[:, None]
        return slopes @ slopes.T + np.eye(len(z_scores)), slopes @ here + z_scores

    def _covariance(self) -> np.ndarray:
        prior = np.eye(len(self._priors))
        data = self._normal_equations(self.best.z_scores, cautious=True)[0] - prior
        sizes = np.sqrt(np.diag(data).clip(min=1e-12))
        strengths, axes = np.linalg.eigh(data / np.outer(sizes, sizes))
        sure = (axes * (strengths - SLOPE_ERROR**2).clip(min=0)) @ axes.T * np.outer(sizes, sizes)
        return np.linalg.inv(sure + prior)

    def _inward(self, z_scores: np.ndarray, length: float) -> np.ndarray:
        """For each parameter, a step that stays within its bounds."""
        up, down = np.minimum(self._high - z_scores, length), np.minimum(z_scores - self._low, length)
        return np.where(up >= down, up, -down)

    def _cost(self, z_scores: np.ndarray, energy: np.ndarray) -> float:
        return self._misfit.cost(energy) + float(z_scores @ z_scores)
