"""Memorise a sample with caps: neurons that fit one group of points and are off at the rest (Lemma 10)."""

import math
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays.gates import distinct_rows
from ._arrays.inputs import Array, as_count, as_data, check_size
from .network import Network

#: A cap may miss by this fraction of its height.
SLACK = 1e-7
#: Points whose width in some direction is below this fraction of their largest are flat there.
FLAT = 1e-12
#: A cap that climbs more than this many heights across the data may cost more than two on half the group.
STEEP = 100
_NO_CAP = {
    "minimum-norm": "It is in the convex hull of the others, or nearly so. Try rn.solve(X, y).",
    "least-squares": 'Another point z has x·z > x·x / 2, or nearly so. Try method="minimum-norm".',
}


def least_squares_cap(X: Array, group: Array, heights: Array) -> Array:
    """The paper's cap: b = -max(heights), and w is shortest with these heights on ``group``.

    :Returns: The neuron, as one array ``[w, b]``.
    """
    return np.r_[np.linalg.lstsq(X[group], heights + heights.max())[0], -heights.max()]


def minimum_norm_cap(X: Array, group: Array, heights: Array) -> Array | None:
    """The cap of least ‖w‖ that has these heights on ``group``, and is off elsewhere.

    :Returns: The neuron, as one array ``[w, b]``, or ``None`` if there is no such cap.
    """
    # With the group's first point as the origin, the bias is its height. What is left, in units of the
    # largest coordinate and height, is Z w = target on the group and Z w <= target elsewhere.
    scale = np.ptp(X, axis=0).max() or 1.0
    Z = (X - X[group[0]]) / scale
    target = np.full(len(X), -heights[0] / heights.max())
    target[group] += heights / heights.max()
    batch = 4 + X.shape[1] // 8

    def with_highest(rows: Array, w: Array) -> Array:
        order = np.argsort(target - Z @ w)
        return np.r_[rows, order[~np.isin(order, rows)][:batch]]

    # Few rows touch the cap. Least squares with a falling penalty guesses which, and saves most of the time.
    rows = group
    for penalty in np.geomspace(1e-2, 1e-5, 12) * X.shape[1]:
        w = Z[rows].T @ np.linalg.solve(Z[rows] @ Z[rows].T + penalty * np.eye(len(rows)), target[rows])
        rows = with_highest(rows, w)
        rows = rows[np.isin(rows, group) | (Z[rows] @ w > target[rows])]
    # Solve the program on those rows, and take in more until the cap is off at all the rest.
    while True:
        rows = with_highest(rows, w)
        w = _shortest(Z[rows], target[rows], equalities=len(group))
        if w is None:
            return None
        if np.delete(Z @ w - target, rows).max(initial=0) <= SLACK / 10:
            w *= heights.max() / scale
            return np.r_[w, heights[0] - w @ X[group[0]]]


def _shortest(Z: Array, target: Array, equalities: int) -> Any:
    """The shortest w with Z w <= target, and equality in the first rows. ``None`` if there is no such w."""
    import cvxpy as cp

    Q, R = np.linalg.qr(Z.T)  # w is in the span of the rows, so w = Q z / unit
    widths = np.abs(np.diag(R))
    unit = widths[widths > FLAT].min(initial=1)  # keeps z near 1 when the columns differ in size
    rows, z = R.T / unit, cp.Variable(len(R))
    rules = [rows[:equalities] @ z == target[:equalities]]
    if len(Z) > equalities:
        rules.append(rows[equalities:] @ z <= target[equalities:])
    with warnings.catch_warnings(action="ignore"), suppress(cp.SolverError):  # cap_network checks the fit
        cp.Problem(cp.Minimize(cp.sum_squares(z)), rules).solve(cp.CLARABEL, tol_infeas_rel=1e-14)
    return None if z.value is None else Q @ z.value / unit


def _cover(X: Array, y: Array, group: Array, cap: Callable) -> tuple[float, list]:
    """The price of caps for ``group``, and each cap with its first row. A lone row may have ``None``."""
    wanted = np.where(np.isin(np.arange(len(X)), group), np.abs(y), 0)
    neuron = cap(X, group, wanted[group])
    values = np.inf if neuron is None else np.maximum(X @ neuron[:-1] + neuron[-1], 0)
    fits = np.abs(values - wanted).max() <= SLACK * wanted.max()
    price = math.hypot(*neuron[:-1]) if fits else math.inf
    whole = price, [(group[0], neuron if fits else None)]
    if len(group) == 1 or price * np.ptp(X, axis=0).max() <= STEEP * wanted.max():
        return whole
    (left_price, left), (right_price, right) = (_cover(X, y, half, cap) for half in np.array_split(group, 2))
    return whole if price < left_price + right_price else (left_price + right_price, left + right)


def cap_network(
    X: ArrayLike, y: ArrayLike, group_size: int | None = None, *, method: str = "minimum-norm"
) -> Network:
    r"""A fit :math:`\sum_j \pm\mathrm{ReLU}(w_j \cdot x + b_j)` with at most one neuron on at each point.

    The distinct points with labels of one sign are cut, in order, into groups of at most ``group_size``.
    Each group gets a cap: a neuron that equals :math:`|y_i|` on it and is off at every other point.
    A group is halved if that fails, or if its cap is very steep and the halves cost less. ``method`` is
    ``"minimum-norm"``, for the cheapest such neuron, or ``"least-squares"``, for the paper's. The default
    size was observed to be cheap for random corners. A ``ValueError`` names any point that has no cap.

    :Returns: A fit checked to 1e-6 of the largest label, on the ball of radius :math:`\sqrt d` or the data's.
    :References: Lemma 10.

    >>> net = rn.cap_network(*rn.parity_dataset(2))
    >>> net.width, round(net.rnorm(), 4)
    (4, 2.8284)
    """
    X, y = as_data(X, y)
    first = distinct_rows(X, y)
    X, y = X[first], y[first]
    n, d = X.shape
    if method not in _NO_CAP:
        raise ValueError(f'method must be "minimum-norm" or "least-squares", not {method!r}.')
    cap = minimum_norm_cap if method == "minimum-norm" else least_squares_cap
    usual = d / (5 * math.log(2 + n / d) if method == "minimum-norm" else 6 * math.log(1 + n))
    size = max(1, round(usual)) if group_size is None else as_count(group_size, "group_size")
    check_size(min(size, n), min(size, n), "A group's table of inner products", "Lower group_size.")
    sides = np.flatnonzero(y > 0), np.flatnonzero(y < 0)
    neurons = []  # rows [w, b, sign]
    for group in (side[i : i + size] for side in sides for i in range(0, len(side), size)):
        for row, neuron in _cover(X, y, group, cap)[1]:
            if neuron is None:
                raise ValueError(f"No cap isolates row {first[row]} (counting from 0). {_NO_CAP[method]}")
            neurons.append(np.r_[neuron, np.sign(y[row])])
    table = np.reshape(neurons, (-1, d + 2))
    radius = max(math.sqrt(d), np.hypot.reduce(X, axis=1, initial=0).max())
    net = Network(table[:, :d], table[:, d], table[:, d + 1], radius=radius)
    if np.abs(net(X) - y).max() > 10 * SLACK * np.abs(y).max():
        raise ValueError("The caps' rounding errors add up to a poor fit. Standardise the columns of X.")
    return net
