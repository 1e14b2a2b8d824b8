"""What is minimised: the sum of the neurons' weights, plus a price on the errors e = y − g(x).

The price is zero inside a gate and infinite outside it, or, for weight decay, Σ e² / (2 · give).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import qr

from .._arrays.inputs import ROUNDING, Array
from ..network import Network


@dataclass(frozen=True)
class Problem:
    """Distinct points, their labels, and how a fit may miss them."""

    X: Array
    y: Array
    #: A row of signs s for each wall s · e ≤ slack. A gate has two walls, and a margin one.
    walls: Array
    slack: Array
    #: Zero except under weight decay, where the optimum has e = give · dual.
    give: Array
    #: The part of the loss that no function avoids, from equal rows with different labels.
    floor: float = 0.0

    @cached_property
    def lifted(self) -> Array:
        """The rows [x, 1], so that a neuron [w, b] has the inputs ``lifted @ neuron``."""
        return np.column_stack([self.X, np.ones(len(self.X))])

    @cached_property
    def affine(self) -> Array:
        """Orthonormal columns that span the affine functions."""
        return np.linalg.qr(self.lifted).Q

    @cached_property
    def triangle(self) -> Array:
        """``lifted`` is ``affine @ triangle``."""
        return np.triu(self.affine.T @ self.lifted)

    @cached_property
    def to_coefficients(self) -> Array:
        """The matrix that turns a mix of those columns into the [v, c] of v · x + c."""
        return np.linalg.inv(self.triangle)

    @cached_property
    def target(self) -> Array:
        """The labels less their affine fit, which changes no norm."""
        rest = self.y - self.lifted @ self.affine_fit(self.y)
        return rest - self.lifted @ self.affine_fit(rest)  # a second pass removes the rounding of the first

    @cached_property
    def target_rounding(self) -> Array:
        """How far the target may be from the labels less some exactly affine function."""
        return ROUNDING * (np.abs(self.y) + np.abs(self.lifted) @ np.abs(self.affine_fit(self.y)))

    @cached_property
    def label_length(self) -> float:
        return float(np.linalg.norm(np.abs(self.target) + self.slack))

    @cached_property
    def diameter(self) -> float:
        return float(np.linalg.norm(np.ptp(self.X, axis=0)))

    @cached_property
    def soft(self) -> bool:
        """Whether errors have a price, and not a limit."""
        return bool(self.give.any())

    def subset(self, rows: Array) -> Self:
        """The easier problem that looks at these rows alone."""
        parts = {name: getattr(self, name)[rows] for name in ("X", "y", "slack", "give")}
        return replace(self, walls=self.walls[:, rows], **parts)

    def heaviest_rows(self, weight: Array, count: int) -> Array:
        """The rows of most weight, and among them enough to span. A rare value may be in no heavy row."""
        spanning = qr(self.affine.T * weight, mode="r", pivoting=True)[1][: self.affine.shape[1]]
        weight = weight.astype(float)
        weight[spanning] = np.inf
        return np.sort(np.argsort(-weight)[:count])

    def affine_fit(self, values: Array) -> Array:
        """The [v, c] of the least-squares fit v · x + c."""
        return np.linalg.solve(self.triangle, values @ self.affine)

    def without_affine(self, values: Array) -> Array:
        """What is left of ``values`` after their least-squares affine fit."""
        return values - self.affine @ (self.affine.T @ values)

    def features(self, neurons: Array) -> Array:
        """A column of values for each neuron, less its affine fit."""
        values = neurons @ self.lifted.T / 2
        np.abs(values, out=values)  # |z| / 2 and ReLU(z) differ by an affine function
        values -= (values @ self.affine) @ self.affine.T
        return values.T

    def loss(self, errors: Array) -> float:
        """The price of errors that stay inside the walls."""
        return self.floor + float(errors @ (errors / self.give)) / 2 if self.soft else 0.0

    def overshoot(self, errors: Array) -> Array:
        """How far each error is beyond what is allowed, or a number at most 0."""
        if self.soft:
            return np.zeros_like(errors)
        return (self.walls * errors).max(axis=0) - self.slack if len(self.walls) else np.abs(errors)

    def complete(self, neurons: Array, coefficients: Array, errors: Array) -> Network:
        """These neurons, plus the affine part that comes closest to leaving these errors."""
        rest = self.y - errors - np.maximum(self.lifted @ neurons.T, 0) @ coefficients
        *linear, constant = self.affine_fit(rest)
        return Network(neurons[:, :-1], neurons[:, -1], coefficients, linear, constant)
