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
from .problem import Problem
from .sparse import sparsify
from .sweep import Sweep

#: A fit is optimal once its norm is proved to be within this fraction of the least possible.
PROVED = 1e-5
S = dict(
    keep=2.5, add=0.5, rho=3, rk=2, tf=0.3, stall=1e-3, ekeep=2.5, etf=0.1, v=0, eadd=1, erk=0.01, smooth=0
)


class Search:
    """The pool, its current fit, and the best proved dual so far."""

    def __init__(self, problem: Problem, seed: int, deadline: float) -> None:
        self.problem, self.deadline, self.rng = problem, deadline, np.random.default_rng(seed)
        self.exact, self.climber = exact_pricing(problem.X), Climber(problem.X, self.rng)
        # A complete search that costs more than a few climbs waits until climbing has slowed down.
        n, d = problem.X.shape
        self.climbing = d > 2 and (self.exact is None or n**d > 1e5)
        self.lower, self.dual, self.out_of_time = 0.0, np.zeros(n), False
        self.history: list[float] = []
        self.gap, self.pool = 0.1, random_neurons(problem.X, max(3 * n, 100), self.rng)
        started = time.perf_counter()
        self._refit(self.pool, None)
        self.master_time = time.perf_counter() - started

    def run(self, report: Callable[[float, float], None]) -> Network:
        """Go on until the fit is proved optimal, stops improving or runs out of time."""
        while self.fit.cost > 1e-9 and not self._stalled() and not self._late():
            report(self.fit.cost, self.lower)
            dual = self.problem.without_affine(self.fit.dual)
            heaviest = np.argsort(-np.abs(self.fit.coefficients))
            if self.exact is None or self.climbing:
                found = self.climber(dual, self.pool[heaviest[: len(dual)]])
            else:
                found = self._price_exactly(self.exact, dual)
                if self.lower > (1 - PROVED / 2) * self.fit.cost and self.fit.misfit < PROVED:
                    break
            if not self._late():
                self._renew(dual, heaviest, found)
        return self._finish()

    def _price_exactly(self, pricing: Sweep | Faces, dual: Array) -> Array:
        found, bound = [], 0.0
        for neurons, top in pricing(dual):
            found.append(neurons)
            bound = max(bound, top)
            if self._late():
                break
        else:
            self._certify(dual, bound)
        return np.concatenate(found)

    def _certify(self, dual: Array, bound: float) -> None:
        bound += rounding_margin(self.problem.X, dual)
        if (value := self.problem.dual_value(dual)) > self.lower * bound:
            self.lower, self.dual = value / bound, dual / bound

    def _renew(self, dual: Array, heaviest: Array, found: Array) -> None:
        """Keep the heaviest neurons, add the most correlated new ones, and fit again."""
        n, fit, X = len(dual), self.fit, self.problem.X
        strength = np.concatenate(
            [np.abs(np.abs(U[:, :-1] @ X.T + U[:, -1:]) @ dual) / 2 for U in _blocks(found)]
        )
        if self.climbing:
            keep, add, apart = max(S["keep"] * n, 100), max(S["add"] * n, 50), S["rk"] * self.gap
            weights = np.abs(fit.coefficients[heaviest[:n]])
            promise = max(np.maximum(strength[:n] - 1, 0) @ weights / fit.cost, (strength.max() - 1) / 10)
            self.gap = np.clip(S["tf"] * promise, max(self.gap / 2, 1e-4), 0.1)
            self.climbing = self.exact is None or self.gap > 1e-3
        else:
            keep, add, apart = max(S["ekeep"] * n, 200), max(S["eadd"] * n, 100), S["erk"] * self.gap
            self.gap = np.clip(S["etf"] * (1 - self.lower / fit.cost), PROVED / 50, self.gap)
        # Near-copies of one neuron would crowd the others out of the pool.
        old = heaviest[_distinct(self.pool[heaviest], apart) | (np.arange(len(heaviest)) < n)][: int(keep)]
        found = found[np.argsort(-strength)[: int(8 * add)]]
        new = found[_distinct(found, apart * S["rho"] / S["rk"])][: int(add)]
        start = fit._replace(coefficients=np.r_[fit.coefficients[old], np.zeros(len(new))])
        started, before = time.perf_counter(), self.pool
        self._refit(np.r_[self.pool[old], new], start)
        if self.fit.misfit > 10 * self.gap or self.problem.dual_value(self.fit.dual) > 2 * fit.cost:
            self._refit(np.r_[before, new], None)  # the fit needed a neuron that was dropped
        self.master_time = time.perf_counter() - started
        if S["v"]:
            print(
                len(self.history),
                len(self.pool),
                f"{self.history[-1] * self.problem.height / self.problem.length:.6f} gap {self.gap:.1e} top {strength.max():.6f} {1 - self.lower / self.fit.cost:.1e} mis {self.fit.misfit:.0e} {self.master_time:.3f}",
            )

    def _refit(self, pool: Array, start: Fit | None) -> None:
        self.pool, self.A = pool, self.problem.features(pool)
        self.fit = solve_master(self.problem, self.A, self.gap, start)
        self.history.append(self.fit.cost)

    def _stalled(self) -> bool:
        """Whether the latest rounds, a quarter of them all, gained next to nothing."""
        span = max(12, len(self.history) // 4)
        if len(self.history) <= span:
            return False
        gain = 1 - min(self.history[-span:]) / min(self.history[:-span])
        if self.exact is None:
            return gain < S["stall"] * max(1, (len(self.dual) / 300) ** 2)
        if gain < PROVED / 100 and self.climbing:
            self.climbing, self.history = False, []
            return False
        return gain < PROVED / 100

    def _late(self) -> bool:
        """The last master is tighter than the others, and takes a few times as long."""
        self.out_of_time = time.perf_counter() + 4 * self.master_time > self.deadline
        return self.out_of_time

    def _finish(self) -> Network:
        problem, gap = self.problem, 1e-4 if self.out_of_time else 1e-8
        fit = solve_master(problem, self.A, gap, self.fit, misfit=1e-9)
        if self.lower < 0.5 * fit.cost:
            for dual in problem.without_affine(fit.dual), problem.target:
                self._certify(dual, spectral_bound(problem.X, dual))
        return problem.complete(*sparsify(problem, self.pool, self.A, fit, gap))


def _blocks(rows: Array) -> list[Array]:
    return [rows[i : i + 256] for i in range(0, len(rows), 256)]


def _distinct(neurons: Array, apart: float) -> Array:
    """The mask of neurons whose hyperplane is at an angle above ``apart`` to every earlier one."""
    U = neurons / np.linalg.norm(neurons, axis=1, keepdims=True)
    near = 1 - max(apart**2 / 2, 2e-15)
    first = [(np.abs(V @ U[: 256 * k + 256].T) >= near).argmax(axis=1) for k, V in enumerate(_blocks(U))]
    return np.concatenate(first) == np.arange(len(U))
