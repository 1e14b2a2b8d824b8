"""A problem in the user's units: run the right method, and check its answer against the data."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from .._arrays.inputs import ROUNDING, Array, Seed, as_nonnegative, as_seed
from ..network import Network
from .affine import affine_errors
from .certificate import PROVED, Proof
from .frame import Frame, standardise
from .pricing import unit
from .pricing.line import solve_line
from .problem import Problem
from .rows import minimise_by_rows
from .runtime import Clock, one_thread, progress_line
from .search import Run
from .solution import Solution, Status

#: A fit may miss its gate by this fraction of the labels' range.
FIT = 1e-6
#: Rounding may add to that, but never more than this fraction of the range.
MOST_ROUNDING = 1e-3
#: A network this far below a proved bound fits only by grace of those tolerances.
TOO_CHEAP = 0.99


@dataclass(frozen=True)
class Task:
    """Checked data, and at most one of the three ways to miss it."""

    X: Array
    y: Array
    eps: float = 0.0
    decay: float = 0.0
    margin: bool = False

    def solve(
        self, time_limit: float | None, seed: Seed, gap: float | None, start: Network | None, progress: bool
    ) -> Solution:
        unlimited = time_limit is None or (isinstance(time_limit, float) and time_limit == math.inf)
        wait = math.inf if unlimited else as_nonnegative(time_limit, "time_limit")
        clock = Clock(time.perf_counter() + wait)
        if gap is not None and as_nonnegative(gap, "gap") > 1:
            raise ValueError(f"gap is a share of the cost, from 0 to 1, not {gap!r}. For 1%, pass 0.01.")
        start = self._as_start(start)
        with one_thread(), progress_line(progress) as line:
            frame, problem = standardise(self.X, self.y, self.eps, self.decay, self.margin)

            def report(upper: float, lower: float) -> None:
                proved = f", at least {lower * frame.cost_unit:.5g}" if lower > problem.floor else ""
                line.set_postfix_str(f"cost about {upper * frame.cost_unit:.5g}{proved}", False)
                line.update()

            run = Run(problem, as_seed(seed), clock, report)
            found, late = self._minimise(run, frame, start, gap)
            network = frame.user_network(found)
            if self.margin and 0 < (least := (self.y * network(self.X)).min()) < 1:
                network = network / least
            lower = max(run.proof.lower, 0) * frame.cost_unit
            rivals = [network] if start is None else [network, start]
            fitting = [(self.cost(net), net) for net in rivals if self._fits(net)]
            fitting = [(cost, net) for cost, net in fitting if cost >= TOO_CHEAP * lower]
            if not fitting:
                raise self._too_steep(frame, problem)
            upper, network = min(fitting, key=lambda pair: pair[0])
            residual = float(self.misses(network).max())
        if self.decay and upper - lower <= np.square(self._rounding(network)).mean():
            upper = lower  # the labels are affine, and what is left of them is rounding
        lower = min(lower, upper)
        status = _status(upper - lower, upper, gap, late)
        flat = self.X.shape[1] - frame.basis.shape[1] if len(problem.X) > self.X.shape[1] else 0
        dual = frame.user_dual(run.proof.dual, self.y)
        return Solution(network, upper, lower, dual, status, residual, self.decay, gap, flat)

    def _minimise(
        self, run: Run, frame: Frame, start: Network | None, gap: float | None
    ) -> tuple[Network, bool]:
        """The network in standard position, and whether time ran out. The proof is left in the run."""
        problem = run.problem
        n, d = problem.X.shape
        if n == 1:
            return Network(np.empty((0, d)), [], [], constant=problem.y[0]), False
        no_neurons = np.empty((0, d + 1))
        least_squares = problem.complete(no_neurons, np.empty(0), problem.target)
        noise = self._rounding(frame.user_network(least_squares)).max() / frame.height
        errors = problem.target if n <= d + 1 else affine_errors(problem, noise)
        if errors is not None:
            return problem.complete(no_neurons, np.empty(0), errors), False
        if d == 1 and not (self.decay or self.margin):
            network, dual, value = solve_line(problem)
            run.proof = Proof(value, dual)
            return network, False
        neurons = no_neurons if start is None else unit(frame.neurons_of(start))
        inputs = neurons @ problem.lifted.T
        bends = (inputs.min(axis=1) < 0) & (inputs.max(axis=1) > 0)
        return minimise_by_rows(run, neurons[bends], gap)

    def _as_start(self, start: Network | None) -> Network | None:
        """The start's function on the data, with one neuron for each kink."""
        if start is None:
            return None
        if not isinstance(start, Network):
            raise ValueError(
                f"start must be a Network, not {type(start).__name__}. Pass solution.network, or import "
                "a model with Network.from_sklearn or Network.from_torch."
            )
        if start.dim != self.X.shape[1]:
            raise ValueError(f"start takes {start.dim} coordinates, but X has {self.X.shape[1]} columns.")
        radius = max(start.radius, float(np.linalg.norm(self.X, axis=1).max()))
        return replace(replace(start, radius=radius).simplified(), radius=math.inf)

    def misses(self, net: Network) -> Array:
        values = net(self.X)
        return np.maximum(1 - self.y * values, 0) if self.margin else np.abs(values - self.y)

    def cost(self, net: Network) -> float:
        if self.decay:
            return float(np.square(self.misses(net)).mean()) / 2 + self.decay * net.rnorm()
        return net.rnorm()

    def _fits(self, net: Network) -> bool:
        allowed = self.eps + FIT * np.ptp(self.y) + self._rounding(net)
        return self.decay > 0 or bool((self.misses(net) <= allowed).all())

    def _rounding(self, net: Network) -> Array:
        """How far floating point alone may put ``net`` from each label."""
        size = np.abs(net.coefficients)
        terms = np.abs(self.X) @ (size @ np.abs(net.weights) + np.abs(net.linear)) + size @ np.abs(net.biases)
        in_the_sum = np.minimum(ROUNDING * (terms + abs(net.constant)), MOST_ROUNDING * np.ptp(self.y))
        return in_the_sum + ROUNDING * np.abs(self.y)

    def _too_steep(self, frame: Frame, problem: Problem) -> ValueError:
        from scipy.spatial import KDTree

        distance, neighbour = (column[:, 0] for column in KDTree(problem.X).query(problem.X, k=[2]))
        steepest = (np.abs(problem.y - problem.y[neighbour]) / distance).argmax()
        i, j = sorted((frame.group == point).argmax() for point in (steepest, neighbour[steepest]))
        return ValueError(
            f"No network fits this data in floating point. The steepest step is between rows {i} and {j} "
            f"(counting from 0): {np.linalg.norm(self.X[i] - self.X[j]):.3g} apart, with labels "
            f"{self.y[i]:.12g} and {self.y[j]:.12g}. Merge such rows, raise eps, or subtract any large "
            "offset from X."
        )


def _status(difference: float, upper: float, gap: float | None, late: bool) -> Status:
    if difference <= PROVED * upper:
        return "optimal"
    if late:
        return "time_limit"
    return "within_gap" if gap is not None and difference <= gap * upper else "stalled"
