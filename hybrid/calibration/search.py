"""Bounded Gauss-Newton within a budget of simulations.

One round of parallel finite differences gives a `LinearisedModel`. Each later round simulates that model's optimum
and a shorter step, and updates it with both. These trials run a sample of the days. A run of the whole period anchors
them halfway, and another ends the search.

Parameters can offset each other almost exactly: a larger plant with more outdoor air, better burners and weaker fans
uses the same energy. So those that are least known are fitted first, and the others join them with the next round of
differences.
"""

from collections.abc import Mapping, Sequence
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
"""Trials that finite differences leave for steps."""
MOST_RENEWED = 10
"""Slopes that are measured again after a long move: those of the parameters that the data bear on most."""
WORTH_A_WHOLE_RUN = 0.05
"""The share by which the errors must be expected to fall, for the search to go on after a run of the whole period."""


@dataclass(frozen=True)
class Trial(Generic[T]):
    z_scores: np.ndarray
    energy: np.ndarray
    run: T


class TrialRunner(Protocol[T]):
    def left(self, *, whole_runs: int) -> int:
        """The trials that the budget still has, beside this many anchors."""

    def sampled(self, points: list[np.ndarray], near: Trial[T]) -> list[Trial[T] | None]:
        """Trials that differ from `near` in their parameters alone; None for one that fails."""

    def nudged(self, points: list[np.ndarray], near: Trial[T]) -> list[Trial[T] | None]:
        """The same, if only their differences from `near` count. They may take one more trial."""

    def anchored(self, trial: Trial[T], points: list[np.ndarray]) -> tuple[Trial[T], list[Trial[T] | None]]:
        """This trial's parameters run for the whole period and, at the same time, trials nudged from them."""


class Search(Generic[T]):
    def __init__(self, priors: Sequence[Prior], misfit: Misfit, start: Trial[T], runner: TrialRunner[T]) -> None:
        self.best, self._priors, self._misfit, self._runner = start, priors, misfit, runner
        self._low, self._high = np.array([(each.z_score(each.low), each.z_score(each.high)) for each in priors]).T
        self._linearised = LinearisedModel(priors, misfit.uses, start.z_scores, start.energy)
        self._radius = FIRST_RADIUS
        self._unknown = self._linearised.simulated.copy()
        """The parameters whose slopes have not been measured."""

    def run(self) -> None:
        """From the priors' centres. It ends on a run of the whole period."""
        early = np.array([not prior.waits for prior in self._priors])
        whole_runs = 2 if self._runner.left(whole_runs=2) >= early.sum() + RESERVE else 1
        self._differentiate(np.flatnonzero(self._unknown & early), whole_runs)
        start = self.best.z_scores
        self._descend(ROUNDS, whole_runs, early)
        if whole_runs == 2:
            self._anchor(self._slopes_to_renew(start))
            if not early.all():  # The anchor's correction goes to the least known parameters first.
                self._descend(1, 1, early)
        self._finish()

    def resume(self, slopes: Mapping[str, np.ndarray]) -> None:
        """From where an earlier search ended, with its slopes and its anchor."""
        for number, prior in enumerate(self._priors):
            if self._unknown[number] and prior.name in slopes:
                self._linearised.slopes[number], self._unknown[number] = slopes[prior.name], False
        self._differentiate(np.flatnonzero(self._unknown), 1)
        self._radius = FIRST_RADIUS / 2
        self._finish()

    def _finish(self) -> None:
        """Descend and run the whole period, and again if that run shows much more to gain."""
        start = self.best.z_scores
        self._descend(ROUNDS, 1)
        self._anchor()
        while self._runner.left(whole_runs=1) >= RESERVE:
            whole, far = self.best, self._optimum(self._radius)
            if self._misfit.relative_gain(self._promise(far), whole.energy) < WORTH_A_WHOLE_RUN:
                return
            self._differentiate(self._slopes_to_renew(start), 1, NUDGE / 2)
            start = whole.z_scores
            self._descend(ROUNDS, 1)
            if self.best is whole:
                return
            self._anchor()
            gain = self._cost(whole.z_scores, whole.energy) - self._cost(self.best.z_scores, self.best.energy)
            if gain < 0:
                self.best = whole
                self._linearised.move_to(whole.z_scores, whole.energy)
            if self._misfit.relative_gain(gain, whole.energy) < WORTH_A_WHOLE_RUN:
                return

    def slopes(self) -> dict[str, np.ndarray]:
        """By the name of each parameter whose slopes are known."""
        return {prior.name: self._linearised.slopes[n] for n, prior in enumerate(self._priors) if not self._unknown[n]}

    def findings(self) -> tuple[dict[str, Estimate], np.ndarray]:
        """The estimates, and the standard error of each end use's total, both by Laplace's approximation."""
        here, steps, covariance = self.best.z_scores, self._inward(self.best.z_scores, 0.05), self._covariance()
        totals = np.array([self._linearised.energy(point).sum(axis=0) for point in (here, *(here + np.diag(steps)))])
        slopes = (totals[1:] - totals[0]) / steps[:, None]
        found = zip(self._priors, here, np.sqrt(np.diag(covariance)), strict=True)
        estimates = {prior.name: prior.estimate(z_score, error) for prior, z_score, error in found}
        return estimates, np.sqrt(np.diag(slopes.T @ covariance @ slopes))

    def _slopes_to_renew(self, start: np.ndarray) -> np.ndarray:
        """Those that are unknown and, if the search has moved far since `start`, those that matter most."""
        unknown, known = np.flatnonzero(self._unknown), self._linearised.simulated & ~self._unknown
        if np.abs(self.best.z_scores - start).max() <= SETTLED:
            return unknown
        order = np.argsort(np.diag(self._covariance()), kind="stable")
        return np.concatenate([unknown, order[known[order]][:MOST_RENEWED]])

    def _nudged(self, numbers: np.ndarray, whole_runs: int, nudge: float) -> list[np.ndarray]:
        """A point for each of these parameters, as far as the budget goes. Their slopes then count as known."""
        left, here = self._runner.left(whole_runs=whole_runs), self.best.z_scores
        numbers = numbers[: max(0, left - min(RESERVE, 1 + left // 3))]
        self._unknown[numbers] = False
        return list(here + np.diag(self._inward(here, nudge))[numbers])

    def _differentiate(self, numbers: np.ndarray, whole_runs: int, nudge: float = NUDGE) -> None:
        self._learn_slopes(self._runner.nudged(self._nudged(numbers, whole_runs, nudge), self.best))

    def _anchor(self, renewed: np.ndarray | None = None) -> None:
        points = [] if renewed is None else self._nudged(renewed, 2, NUDGE / 2)
        self.best, trials = self._runner.anchored(self.best, points)
        self._linearised.move_to(self.best.z_scores, self.best.energy)
        self._learn_slopes(trials)
        self._radius = FIRST_RADIUS / 2

    def _learn_slopes(self, trials: list[Trial[T] | None]) -> None:
        self._linearised.update([(trial.z_scores, trial.energy) for trial in trials if trial], damping=1e-4)

    def _descend(self, rounds: int, whole_runs: int, free: np.ndarray | bool = True) -> None:
        """Until no step is worth a trial. The budget keeps room for `whole_runs`."""
        for _ in range(rounds):
            here, far = self.best, self._optimum(self._radius * free)
            if (left := self._runner.left(whole_runs=whole_runs)) < 1 or self._promise(far) < WORTH_A_RUN:
                return
            length = np.abs(far - here.z_scores).max()
            trials = self._runner.sampled([far, self._optimum(SHORT_STEP * length * free)][:left], here)
            done = [trial for trial in trials if trial]
            self.best = min([here, *done], key=lambda trial: self._cost(trial.z_scores, trial.energy))
            self._linearised.move_to(self.best.z_scores, self.best.energy)
            others = [(trial.z_scores, trial.energy) for trial in (here, *done) if trial is not self.best]
            self._linearised.update(others, damping=NOISE / 2)
            if self.best is not trials[0] and length < NOISE:
                return
            if self.best is not trials[0]:
                self._radius = length * (SHORT_STEP**2 if self.best is here else 1.5 * SHORT_STEP)

    def _promise(self, z_scores: np.ndarray) -> float:
        """The fall in cost that the linearised model expects there."""
        here = self.best
        return self._cost(here.z_scores, here.energy) - self._cost(z_scores, self._linearised.energy(z_scores))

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
        slopes = np.array([residuals(each) - here for each in self._linearised.nudged(z_scores, steps)])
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
