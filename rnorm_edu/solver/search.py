"""Column generation: fit with a pool of neurons, and let the fit's dual say which to add."""

import time
from collections.abc import Callable

import numpy as np

from ..inputs import Array
from ..network import Network
from .certificate import exact_pricing, rounding_margin, spectral_bound
from .climb import Climber, random_neurons
from .faces import Faces
from .master import Fit, solve_master
from .pool import renew, strengths
from .problem import Problem
from .sparse import sparsify
from .sweep import Sweep

#: A fit is optimal once its norm is proved to be within this fraction of the least possible.
PROVED = 1e-5
#: The duality gap of the first master, and the most that any has.
LOOSEST = 0.1
#: Climbing follows a running mean of the duals, since each one alone overreacts to the last round.
MEMORY = 0.6


class Search:
    """The pool, its current fit, and the best proved dual so far."""

    def __init__(self, problem: Problem, seed: int, deadline: float) -> None:
        n, d = problem.X.shape
        rng = np.random.default_rng(seed)
        self.problem, self.deadline, self.out_of_time = problem, deadline, False
        self.exact, self.climber = exact_pricing(problem.X), Climber(problem.X, rng)
        # A complete search that costs more than a few climbs waits until climbing has slowed down.
        self.climbing = d > 2 and (self.exact is None or n**d > 1e5)
        # The gain that is not worth waiting for. It grows with n, as the price of a round does.
        self.negligible = float(np.clip(1e-3 * (n / 500) ** 3, 5e-4, 2e-2))
        self.lower, self.dual, self.gap, self.patience = 0.0, np.zeros(n), LOOSEST, 1.0
        self.costs: list[float] = []
        self._refit(random_neurons(problem.X, max(3 * n, 100), rng), None)
        self.mean_dual = self.fit.dual

    def run(self, report: Callable[[float, float], None]) -> Network:
        """Go on until the fit is proved optimal, stops improving or runs out of time."""
        while self.fit.cost > 1e-9 and not self._late():
            report(self.fit.cost, self.lower)
            if self.exact is None or self.climbing:
                if self._gain() < self.negligible and self.gap <= 10 * self.negligible:
                    if self.exact is None:
                        break
                    self.climbing, self.costs = False, self.costs[-1:]
                else:
                    self._climbing_round()
            elif self._gain() < PROVED / 100 or not self._exact_round(self.exact):
                break
        return self._finish()

    def _climbing_round(self) -> None:
        n, a = len(self.dual), np.abs(self.fit.coefficients)
        self.mean_dual = MEMORY * self.mean_dual + (1 - MEMORY) * self.fit.dual
        support = np.argsort(-a)[:n]
        found = self.climber(self.mean_dual, self.pool[support], self.gap)
        strength = strengths(self.problem.X, self.mean_dual, found)
        # Solve the master about as well as the new neurons promise to improve it.
        promise = np.maximum(strength[:n] - 1, 0) @ a[support] / self.fit.cost
        ceiling = np.clip(10 * self._gain(), self.negligible, LOOSEST)
        self.gap = min(max(promise, (strength.max() - 1) / 10, self.gap / 2, 3e-4), ceiling)
        self._add(found, strength, max(n // 2, 50), self.gap)
        if self.exact is not None and self.gap < 3e-3:
            self.climbing, self.costs = False, self.costs[-1:]

    def _exact_round(self, pricing: Sweep | Faces) -> bool:
        """Price every neuron, and return whether there is reason and time to go on."""
        dual, blocks, bound = self.problem.without_affine(self.fit.dual), [], 0.0
        if isinstance(pricing, Faces) and (found := pricing.shortlisted(dual)) is not None:
            # While the faces that did best last time still beat the fit, the rest can wait.
            excess = strengths(self.problem.X, dual, found).max() - 1
            if max(excess, self.gap) > self.patience and self._gain() > PROVED / 10:
                return self._exact_step(dual, found, max(excess, 0) + self.gap)
        for neurons, top in pricing(dual):
            blocks.append(neurons)
            bound = max(bound, top)
            if self._late():
                return False
        self._certify(dual, bound)
        unproved = 1 - self.lower / self.fit.cost
        if unproved < PROVED / 2 and self.fit.misfit < PROVED:
            return False
        self.patience = max(unproved / 100, PROVED / 5)
        return self._exact_step(dual, np.concatenate(blocks), unproved)

    def _exact_step(self, dual: Array, found: Array, unproved: float) -> bool:
        self.gap = max(min(unproved / 10, 0.6 * self.gap), PROVED / 50)
        self._add(found, strengths(self.problem.X, dual, found), max(len(dual), 100), self.gap / 20)
        return True

    def _certify(self, dual: Array, bound: float) -> None:
        bound += rounding_margin(self.problem.X, dual)
        if (value := self.problem.dual_value(dual)) > self.lower * bound:
            self.lower, self.dual = value / bound, dual / bound

    def _add(self, found: Array, strength: Array, count: int, apart: float) -> None:
        if self._late():
            return
        pool, fit = self.pool, self.fit
        old, new = renew(pool, fit.coefficients, found, strength, len(self.dual), count, apart)
        start = fit._replace(coefficients=np.r_[fit.coefficients[old], np.zeros(len(new))])
        self._refit(np.r_[pool[old], new], start)
        if self.fit.misfit > 10 * self.gap or self.problem.dual_value(self.fit.dual) > 2 * fit.cost:
            self._refit(np.r_[pool, new], None)  # the fit needed a neuron that was dropped

    def _refit(self, pool: Array, start: Fit | None) -> None:
        started = time.perf_counter()
        self.pool, self.A = pool, self.problem.features(pool)
        self.fit = solve_master(self.problem, self.A, self.gap, start)
        self.master_time = time.perf_counter() - started
        self.costs.append(self.fit.cost)

    def _gain(self) -> float:
        """The fraction of the cost that the latest rounds, a quarter of them all, have saved."""
        span = max(12, len(self.costs) // 4)
        return 1 - min(self.costs[-span:]) / min(self.costs[:-span]) if len(self.costs) > span else 1.0

    def _late(self) -> bool:
        """Whether only the time for finishing is left, which is that of a few ordinary masters."""
        self.out_of_time = time.perf_counter() + 5 * self.master_time > self.deadline
        return self.out_of_time

    def _finish(self) -> Network:
        problem, gap = self.problem, 1e-3 if self.out_of_time else 1e-8
        fit = solve_master(problem, self.A, gap, self.fit, misfit=1e-9)
        if self.lower < fit.cost / 2:
            for dual in problem.without_affine(fit.dual), problem.target:
                self._certify(dual, spectral_bound(problem.X, dual))
        return problem.complete(*sparsify(problem, self.pool, self.A, fit))
