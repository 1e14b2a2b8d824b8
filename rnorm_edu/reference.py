"""Chapter 3 in plain cvxpy, for tiny problems. It shares no code with ``solve``, and is there to be read."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import cvxpy as cp
import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import orth
from scipy.optimize import milp

from ._arrays.inputs import Array, as_data, as_nonnegative, as_points
from .network import Network

#: A cone program takes about a minute at this many patterns.
MAX_PATTERNS = 5_000
#: The relative error allowed to a program's answer, and the relative size of a direction that is rounding.
TOLERANCE, FLAT = 1e-5, 1e-9
#: Redundant neurons make Clarabel's steps singular unless it damps them more. The backend that cvxpy would
#: choose takes gigabytes to write these programs down.
SOLVER: Any = {"solver": "CLARABEL", "static_regularization_constant": 5e-7, "canon_backend": "SCIPY"}


class Round(NamedTuple):
    """One round of :func:`column_generation`. The least norm lies between ``lower`` and ``upper``."""

    network: Network  #: The cheapest fit from the pool. Its weights and biases are the whole pool.
    dual: Array  #: The dual λ of that fit.
    neuron: Network  #: The unit neuron that joins the pool next.
    correlation: float  #: Its correlation M(λ).
    lower: float  #: What the dual proves, by Result 3.1.
    upper: float  #: The norm of the fit.


def column_generation(
    X: ArrayLike, y: ArrayLike, weights: ArrayLike, biases: ArrayLike, eps: float = 0.0
) -> Iterator[Round]:
    """Fit, price, add: grow a pool that can fit the data, until no neuron earns more than it costs.

    :Returns: An iterator with a :class:`Round` for each fit. The last has its bounds within 0.001%.
    :References: Results 3.1 and 3.2.

    >>> [round(step.upper, 3) for step in column_generation(*rn.parity_dataset(2), [[1, 2]], [0])]
    [4.472, 2.828]
    """
    X, y = as_data(X, y)
    patterns = activation_patterns(X)
    while True:
        network, dual = fit_neurons(X, y, weights, biases, eps)
        neuron, correlation = strongest_neuron(X, dual, patterns=patterns)
        score = max(dual @ y - eps * np.abs(dual).sum(), 0)
        yield Round(network, dual, neuron, correlation, float(score / max(correlation, 1)), network.rnorm())
        if correlation <= 1 + TOLERANCE:
            return
        weights, biases = np.r_[network.weights, neuron.weights], np.r_[network.biases, neuron.biases]


def fit_neurons(
    X: ArrayLike, y: ArrayLike, weights: ArrayLike, biases: ArrayLike, eps: float = 0.0
) -> tuple[Network, Array]:
    r"""The linear program: minimise :math:`\sum_j |a_j| \|w_j\|` over the fits by the given neurons.

    :Returns: The network, with every neuron of the pool, and the dual that proves it the pool's best.
    :References: Chapter 3, and Theorem 26.

    >>> net, dual = fit_neurons([-1, 0, 1], [1, 0, 1], weights=[[1]], biases=[0])
    >>> round(net.rnorm(), 6), dual.round(6)
    (2.0, array([ 1., -2.,  1.]))
    """
    X, y = as_data(X, y)
    pool, units = Network(weights, biases, np.zeros(np.size(biases))), _Units(X, y)
    if pool.dim != X.shape[1]:
        raise ValueError(f"weights has {pool.dim} columns, but X has {X.shape[1]}.")
    price = np.linalg.norm(pool.weights, axis=1) * units.length
    price[price == 0] = 1  # a neuron with no weights is a constant, and goes unused
    A = np.maximum(X @ pool.weights.T + pool.biases, 0) / price
    a: Any = cp.Variable(pool.width) if pool.width else cp.Constant(0)
    affine, dual = units.fit(A @ a if pool.width else a, eps, cp.norm1(a), [], "This pool")
    return Network(pool.weights, pool.biases, units.height * a.value / price) + affine, dual


def strongest_neuron(X: ArrayLike, dual: ArrayLike, patterns: Array | None = None) -> tuple[Network, float]:
    r"""Pricing: :math:`M = \max |\sum_i \lambda_i \mathrm{ReLU}(w \cdot x_i + b)|` over all unit neurons.

    :Returns: The best neuron, whose coefficient is the sign of its sum, and :math:`M`. The part of
        ``dual`` that an affine function can see is removed first.
    :References: Result 3.1.

    >>> round(strongest_neuron(*rn.parity_dataset(2))[1], 4)
    1.4142
    """
    X, dual = as_data(X, dual)
    units = _Units(X, dual)
    neurons, signs, values, keep_patterns = _neuron_for_each(units, patterns)
    sums = units.labels @ values  # within its pattern, a neuron's sum is linear in (w, b)
    cp.Problem(cp.Maximize(cp.sum(sums)), [keep_patterns, cp.norm(neurons[:-1], axis=0) <= 1]).solve(**SOLVER)
    best = sums.value.argmax()
    w, b = units.undo(neurons.value[:, best])
    length = np.linalg.norm(w) or 1
    neuron = Network([w / length], [b / length], [signs[best]])
    return neuron, abs(float(units.height * units.labels @ neuron(X)))


def solve_all_patterns(
    X: ArrayLike, y: ArrayLike, eps: float = 0.0, *, patterns: Array | None = None
) -> Network:
    """The fit of least R-norm, as one cone program with two neurons for each activation pattern.

    :Returns: One neuron of each sign for each of ``patterns`` (by default, all). Most are nearly zero.
    :References: Chapter 3, after Pilanci and Ergen (2020).

    >>> round(solve_all_patterns(*rn.parity_dataset(2)).rnorm(), 4)
    2.8284
    """
    units = _Units(*as_data(X, y))
    neurons, signs, values, keep_patterns = _neuron_for_each(units, patterns)
    cost = cp.sum(cp.norm(neurons[:-1], axis=0))
    affine, _ = units.fit(cp.sum(values, axis=1), eps, cost, [keep_patterns], "With (nearly) equal rows, one")
    W, b = units.undo(neurons.value)
    return Network(W.T, b, units.height * signs) + affine


def activation_patterns(X: ArrayLike) -> Array:
    """Every way that a hyperplane can split the rows of ``X``, with the first row on the off side.

    :Returns: A boolean array with a row for each pattern, true at the points where the neuron is on.

    >>> 2 * len(activation_patterns(rn.cube(2)))  # all 16 labellings of the square but the two XORs
    14
    """
    X = as_points(X)
    lifted = orth(_Units(X, np.zeros(len(X))).lifted, FLAT)  # an affine map changes no pattern
    # Each pattern of signs on the rows so far is kept with a neuron that shows it, one row at a time.
    found = [([-1], -lifted[0] * len(lifted) ** 2)]
    for count in range(2, len(lifted) + 1):
        longer = []
        for (signs, neuron), sign in itertools.product(found, (-1, 1)):
            sided = lifted[:count] * np.array([*signs, sign])[:, None]
            if sided[-1] @ neuron < TOLERANCE:
                neuron = milp(0 * neuron, constraints=(sided, 1, np.inf), bounds=(-np.inf, np.inf)).x
            if neuron is not None:
                longer.append(([*signs, sign], neuron))
        found = longer
        if len(found) > MAX_PATTERNS:
            raise ValueError(f"These points have more than {MAX_PATTERNS:,} patterns. Use rn.solve.")
    return np.array([signs for signs, _ in found]) > 0


class _Units:
    """The data as cvxpy's tolerances assume it: rows [x, 1] and labels of size 1, with no affine trend."""

    def __init__(self, X: Array, y: Array) -> None:
        self.centre, self.length = X.mean(axis=0), np.ptp(X, axis=0).max() or 1
        self.lifted = np.c_[(X - self.centre) / self.length, np.ones(len(X))]
        self.trend = np.linalg.lstsq(self.lifted, y, FLAT)[0]
        rest = y - self.lifted @ self.trend
        self.height = max(np.abs(rest).max(), TOLERANCE * np.abs(y).max()) or 1
        self.labels = rest / self.height

    def undo(self, planes: Array) -> tuple[Array, Any]:
        """The w and b, for the points as they were given, of a column [w, b] or of several."""
        w = planes[:-1] / self.length
        return w, planes[-1] - self.centre @ w

    def fit(self, values: Any, eps: float, cost: Any, rules: list, who: str) -> tuple[Network, Array]:
        """Minimise ``cost`` while ``values`` plus an affine part fits. Returns that part, and the dual."""
        eps = min(as_nonnegative(eps, "eps") / self.height, 2)  # at 1 the fit already costs nothing
        affine, miss = cp.Variable(len(self.trend)), cp.Variable(len(self.labels))
        fits = values + self.lifted @ affine + eps * miss == self.labels
        cp.Problem(cp.Minimize(cost), [fits, cp.abs(miss) <= 1, *rules]).solve(**SOLVER)
        if affine.value is None or np.max(fits.residual) > TOLERANCE:
            raise ValueError(f"{who} cannot fit these labels. Raise eps.")
        v, c = self.undo(self.trend + self.height * np.array(affine.value))
        return Network(np.empty((0, len(v))), [], [], v, c), -fits.dual_value / self.length


def _neuron_for_each(units: _Units, patterns: Array | None) -> tuple[Any, Array, Any, cp.Constraint]:
    """A column for each pattern and sign: [w, b], the sign, the values, and what keeps the pattern."""
    on = np.tile((activation_patterns(units.lifted) if patterns is None else patterns).T, 2)
    neurons = cp.Variable((units.lifted.shape[1], on.shape[1]))
    signs = np.repeat([1, -1], on.shape[1] // 2)
    heights = units.lifted @ neurons
    return neurons, signs, cp.multiply(on * signs, heights), cp.multiply(2 * on - 1, heights) >= 0
