"""The master problem: the cheapest fit by a given pool of neurons.

    minimise |a|₁ + loss(e)  subject to  A a + (affine) + e = y,  walls · e ≤ slack

The method is Mehrotra's predictor-corrector. Unlike a general solver, it restarts from the last round's
dual, takes gates at no extra cost, and can stop at any step.

The unknowns x ≥ 0 are the positive parts of a, their negative parts, and the room between e and each wall.
Their multipliers z ≥ 0 are 1 − Aᵀλ, 1 + Aᵀλ, and the walls' forces. A solution has x z = 0 throughout.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._arrays.inputs import ROUNDING, Array
from .newton import Solver, by_neurons, by_points
from .problem import Problem
from .runtime import Clock

MAX_STEPS = 80
#: Once x z is small, rounding has won if this many steps each leave this share of the way to go.
IDLE_STEPS, LEAST_GAIN = 3, 0.9
#: Down to this duality gap, single precision is enough.
ROUGH_GAP = 1e-4
#: On fewer points, single precision saves nothing.
SINGLE_POINTS = 60
#: A fit within a duality gap may miss the labels, whose size is 1, by this many times that gap.
MISFIT_PER_GAP = 2
#: The share of the way to the boundary that a step may go.
STRIDE = 0.99
#: Steps aim no lower than this share of the gap asked for, which leaves the dual central.
AIM = 0.3
#: A restart backs away from the boundary by this share of the new neurons' excess.
BACK_OFF = 0.3
#: A restart that ends this many times too far from its goal has jammed against the boundary.
JAMMED = 1000
#: This many random moves measure a leverage to about a third, which is enough for ranking.
WOBBLES = 16
#: Beyond a margin, a fit is not pushed further than this many times its norm.
ROOM = 100
#: Keeps a shut gate or a cost from being exactly zero.
TINY = 1e-11


class Fit(NamedTuple):
    """A solution of the master problem, to some accuracy."""

    coefficients: Array
    errors: Array
    dual: Array
    cost: float  # |a|₁ + loss(e)
    misfit: float  # the largest entry of A a + (affine) + e − y
    gap: float  # the relative duality gap


class Point(NamedTuple):
    """An iterate, or a step from one."""

    x: Array
    z: Array
    dual: Array


class Master:
    """The problem for one pool, whose values at the points are the columns of A."""

    def __init__(self, problem: Problem, A: Array, gap: float) -> None:
        self.problem = problem
        self.A = A
        self.gap = gap
        n, self.m = A.shape
        self.slack = np.maximum(problem.slack, TINY)
        rough = gap >= ROUGH_GAP
        self.few_neurons = self.m < n and (problem.soft or (rough and len(problem.walls) > 0))
        self.rounded = A.astype(np.float32) if rough and n > SINGLE_POINTS and not self.few_neurons else A
        self.regression = None
        if self.few_neurons and problem.soft:  # its Gram matrix then serves for every step
            self.regression = by_neurons(A, problem.affine, problem.give)

    @np.errstate(over="ignore", invalid="ignore", divide="ignore")  # a run that diverges ends at its best
    def solve(self, start: Fit | None, clock: Clock) -> Fit:
        """Reach the duality gap, or stop when it is late. A looser fit has a more central dual."""
        point = self._first_point(start)
        fit, residual = self._read(point)
        fits: list[Fit] = []
        distances: list[float] = []  # from the goal, which is reached at 1
        idle = 0
        while len(fits) < MAX_STEPS:
            point = self._advance(point, fit, residual)
            fit, residual = self._read(point)
            fits.append(fit)
            distances.append(max(fit.gap, (fit.misfit - ROUNDING * fit.cost) / MISFIT_PER_GAP) / self.gap)
            no_gain = len(fits) > 1 and distances[-1] > LEAST_GAIN * distances[-2]
            idle = idle + 1 if no_gain and point.x @ point.z < self.gap * fit.cost else 0
            if not 1 < distances[-1] < np.inf or idle == IDLE_STEPS or clock.late():
                break
        best = np.nan_to_num(distances, nan=np.inf).argmin()
        if start is not None and not distances[best] < JAMMED and not clock.late():
            return self.solve(None, clock)
        return fits[best]

    def wobble(self, rng: np.random.Generator) -> tuple[Array, Array]:
        """Random moves of the dual, as large as the pool allows, and how firmly each neuron resists them.

        That leverage runs from 0, where others do the neuron's job, to 1, where it is the only one to. It
        is the squared length of a row of the projection that the last step made.
        """
        root = np.sqrt(self.weights)[:, None]
        wobbles = self.solver(self.A @ (root * rng.standard_normal((self.m, WOBBLES))))
        return wobbles, np.square(root * (self.A.T @ wobbles)).mean(axis=1)

    def _coefficients(self, x: Array) -> Array:
        return x[: self.m] - x[self.m : 2 * self.m]

    def _at_walls(self, x: Array) -> Array:
        return x[2 * self.m :].reshape(self.problem.walls.shape)

    def _first_point(self, start: Fit | None) -> Point:
        """Shrink the old dual until it is strictly feasible for the new neurons, and centre around it."""
        walls = self.problem.walls
        dual, a, mu = np.zeros(len(self.A)), np.zeros(self.m), 1.0
        if start is not None:
            top = max(np.abs(start.dual @ self.A).max(), 1)
            shrink = 1 / (top * (1 + BACK_OFF * max(top - 1, min(start.gap, 1), self.gap)))
            dual = shrink * start.dual
            a = start.coefficients
            mu = (np.abs(a).sum() + TINY) * (1 - shrink) / (self.m + walls.size / 2)
        correlations = dual @ self.A
        z = np.concatenate([1 - correlations, 1 + correlations])
        x = np.maximum(mu / z, np.concatenate([a, -a]))
        forces = np.maximum(walls * dual, 0)
        if len(walls) == 1:  # beyond a margin there is any amount of room, which must not build up
            forces = np.maximum(forces, mu / (1 + (np.abs(start.errors).clip(0, start.cost) if start else 0)))
        if len(walls) == 2:  # equal forces from both walls, such that the rooms mu / force fill the gate
            pressure = self.slack * np.abs(dual)
            forces += (mu + mu**2 / (np.hypot(mu, pressure) + pressure)) / (2 * self.slack)
        return Point(np.concatenate([x, mu / forces.ravel()]), np.concatenate([z, forces.ravel()]), dual)

    def _read(self, point: Point) -> tuple[Fit, Array]:
        """The fit at this point, and what it leaves of the labels."""
        problem = self.problem
        a = self._coefficients(point.x)
        errors = problem.give * point.dual
        if len(problem.walls):
            errors = (problem.walls * (self.slack - self._at_walls(point.x))).sum(axis=0) / len(problem.walls)
        residual = problem.without_affine(problem.target - errors - self.A @ a)
        cost = float(np.abs(a).sum()) + problem.loss(errors) + TINY
        gap = (point.x @ point.z + abs(point.dual @ residual)) / cost
        return Fit(a, errors, point.dual, cost, float(np.abs(residual).max()), gap), residual

    def _advance(self, point: Point, fit: Fit, residual: Array) -> Point:
        """Predict with a step toward x z = 0. The less that gains, the more central the real step."""
        x, z, _ = point
        newton = self._newton(point, residual)
        guess = newton(-x)
        trial = self._move(point, guess)
        mu = max((trial.x @ trial.z) ** 2 / (x @ z), AIM * self.gap * fit.cost) / len(x)
        wish = (mu - guess.x * guess.z) / z - x
        return self._move(point, newton(wish))

    def _newton(self, point: Point, residual: Array) -> Callable[[Array], Point]:
        """The step that removes the residual and has dx + (x / z) dz = wish, as a function of the wish.

        Eliminating dx and dz leaves one equation for each entry of the dual.
        """
        A, walls = self.A, self.problem.walls
        ratio = point.x / point.z
        self.weights = ratio[: self.m] + ratio[self.m : 2 * self.m]
        give = self.problem.give
        if len(walls):
            stiffness = 1 / self._at_walls(ratio)
            give = 1 / stiffness.sum(axis=0)
            unbalanced = point.dual - (walls * self._at_walls(point.z)).sum(axis=0)
        if len(walls) == 1:  # a faint pull toward the margin, or the rooms could grow without end
            size = 1 + point.x[: 2 * self.m].sum()
            unbalanced += walls[0] * np.mean(point.x * point.z) / (ROOM * size)
        self.solver = self._factorise(give)

        def step(wish: Array) -> Point:
            rest = residual - A @ self._coefficients(wish)
            if len(walls):
                drift = give * (unbalanced - (walls * self._at_walls(wish) * stiffness).sum(axis=0))
                rest -= drift
            dual = self.solver(rest)
            correlations = dual @ A
            dz = np.concatenate([-correlations, correlations])
            dx = wish[: len(dz)] - ratio[: len(dz)] * dz
            if not len(walls):
                return Point(dx, dz, dual)
            rooms = -walls * (give * dual + drift)
            forces = (self._at_walls(wish) - rooms) * stiffness
            return Point(np.concatenate([dx, rooms.ravel()]), np.concatenate([dz, forces.ravel()]), dual)

        return step

    def _factorise(self, give: Array) -> Solver:
        Q = self.problem.affine
        if self.few_neurons:
            return (self.regression or by_neurons(self.A, Q, give))(self.weights)
        while (solver := by_points(self.rounded, self.weights, give, Q)) is None:
            self.rounded = self.A
        return solver

    def _move(self, point: Point, step: Point) -> Point:
        """As much of the step as keeps x and z positive."""
        primal = 1 / max(1, -(step.x / point.x).min() / STRIDE)
        dual = 1 / max(1, -(step.z / point.z).min() / STRIDE)
        if self.problem.soft:  # the errors are tied to the dual, so both sides must move alike
            primal = dual = min(primal, dual)
        return Point(point.x + primal * step.x, point.z + dual * step.z, point.dual + dual * step.dual)
