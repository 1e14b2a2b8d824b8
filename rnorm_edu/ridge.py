"""Ridge functions, which vary along one direction only, and their norm (Theorem 2)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ._arrays.gates import merge_gates
from ._arrays.grouping import equal_rows
from ._arrays.inputs import ROUNDING, Array, as_data, as_direction, as_nonnegative, as_vector
from .network import Network
from .taut_string import slope_changes, taut_string


def _profile(knots: ArrayLike, values: ArrayLike) -> tuple[Array, Array]:
    z, phi = as_vector(knots, "knots"), as_vector(values, "values")
    if len(z) != len(phi) or len(z) == 0:
        raise ValueError(f"Got {len(z)} knots and {len(phi)} values. Pass one value for each knot.")
    distinct, first, group = np.unique(z, return_index=True, return_inverse=True)
    if (jumps := phi != phi[first][group]).any():
        raise ValueError(f"The knot {z[jumps][0]:g} has two values. A profile cannot jump: keep one.")
    return distinct, phi[first]


def ridge_tv_norm(knots: ArrayLike, values: ArrayLike) -> float:
    r"""The total variation of :math:`\phi'`, where :math:`\phi` joins the given points by lines.

    :Returns: The R-norm of :math:`x \mapsto \phi(w \cdot x)` for every unit :math:`w`. The profile
        goes on straight beyond the outer knots, so only the inner ones cost anything.
    :References: Theorem 2.

    >>> rn.ridge_tv_norm([0, 1, 2, 3, 4], [0, 2, 3, 3, 2])
    3.0
    """
    return float(np.abs(slope_changes(*_profile(knots, values))).sum())


def ridge_network(
    knots: ArrayLike, values: ArrayLike, direction: ArrayLike = (1.0,), radius: float = math.inf
) -> Network:
    r"""The network :math:`x \mapsto \phi(w \cdot x)`, with the profile of :func:`ridge_tv_norm`.

    :Returns: A neuron for each bend. The direction :math:`w` is used as given, so it scales the norm.
    :References: Theorem 2.

    >>> rn.ridge_network([-1, 0, 1], [1, 0, 1], direction=[0.6, 0.8])
    Network(1 neuron in 2 dimensions, R-norm 2)
    """
    z, phi = _profile(knots, values)
    w = as_direction(direction)
    slope = (phi[1] - phi[0]) / (z[1] - z[0]) if len(z) > 1 else 0.0
    jumps = slope_changes(z, phi)
    bends = jumps != 0
    weights = np.tile(w, (bends.sum(), 1))
    return Network(weights, -z[1:-1][bends], jumps[bends], slope * w, phi[0] - slope * z[0], radius)


def ridge_fit(X: ArrayLike, y: ArrayLike, direction: ArrayLike = (1.0,), eps: float = 0.0) -> Network:
    """The ridge function of least R-norm along ``direction`` that is within ``eps`` of every label.

    :Returns: The network. There is none, and ``ValueError`` is raised, if two points project to one
        place and their labels are more than ``2 * eps`` apart.
    :References: Result 2.2.

    >>> rn.ridge_fit(*rn.parity_dataset(4), direction=[1, 1, 1, 1])
    Network(3 neurons in 4 dimensions, R-norm 12)
    """
    points, labels = as_data(X, y)
    w = as_direction(direction, points.shape[1])
    z = points @ w
    first, group = equal_rows(z[:, None], ROUNDING * (np.abs(points) @ np.abs(w))[:, None])
    eps = as_nonnegative(eps, "eps")
    largest, smallest = merge_gates(labels, eps, group, "project to the same place")
    high = labels[smallest] + eps
    low = np.minimum(labels[largest] - eps, high)
    order = np.argsort(z[first])
    knots = z[first][order]
    touched, heights = taut_string(knots, low[order], high[order])
    return ridge_network(knots[touched], heights, w)
