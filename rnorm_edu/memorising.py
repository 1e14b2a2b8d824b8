"""Memorise labels on corners of the cube with an average of tilted sawtooths (Result 12b.1)."""

import itertools
import math
from collections import Counter

import numpy as np
from numpy.typing import ArrayLike

from ._arrays.gates import distinct_rows
from ._arrays.inputs import Array, as_count, as_data, check_signs, check_size
from .network import Network

#: The most neurons that are built. Each takes a pass over the sample.
MAX_NEURONS = 200_000
#: Added to the diagonal, so that the linear system can be solved when some of its rows are redundant.
NUDGE = 1e-11
#: How far the fit may be from a label, relative to the largest label.
TOLERANCE = 1e-6


def tilted_sawtooth(K: tuple[int, ...], v: Array, c: float, T: float) -> Network:
    r"""A ridge that is :math:`\chi_K(x) (v \cdot x + c)` at the corners with :math:`|v \cdot x + c| \le T`.

    :Returns: A network with a neuron for each entry of ``K``, which lists coordinates and may repeat them.
    """
    m, d = len(K), len(v)
    direction = T * np.bincount(K, minlength=d) + v
    h = np.arange(m)
    kinks = T * (m - 2 * h - 1)  # halfway between the values that the coordinates in K can add up to
    first_slope = (-1) ** m
    affine_part = first_slope * direction, first_slope * (c + m * T)
    return Network(np.tile(direction, (m, 1)), c - kinks, 2 * (-1) ** h, *affine_part, radius=math.sqrt(d))


def memorising_network(X: ArrayLike, y: ArrayLike, m: int = 1) -> Network:
    r"""An exact fit to any labels on corners. For random corners, its norm grows like :math:`\sqrt{n/d}`.

    It is the polynomial :math:`\sum_i z_i (x_i \cdot x / d)^m (x_i \cdot x + 1) / d` on the sample, as the
    mean of a tilted sawtooth over all lists of ``m`` coordinates. A linear system gives z. For most labels
    n must be below about :math:`d^{m+1}/(m+1)!`, and the cost climbs as n comes near, and with ``m``.

    :Returns: A network on the ball of radius :math:`\sqrt d`, checked to fit to 1e-6 of the largest label.
    :References: Result 12b.1.

    >>> X, y = rn.parity_dataset(64, 500)
    >>> net = rn.memorising_network(X, y)
    >>> net.width, round(net.rnorm()), round(rn.optimal_parity_norm(64))
    (64, 22, 159)
    """
    from scipy.linalg import cho_factor, cho_solve

    X, y = as_data(X, y)
    m = as_count(m, "m")
    check_signs(X, "X")
    first = distinct_rows(X, y)
    X, y = X[first], y[first]
    n, d = X.shape
    if m > d:
        raise ValueError(f"m={m} is more than the dimension, {d}. Any labels can be fitted with m={d}.")
    neurons = m * math.comb(d + m - 1, m)
    if neurons > MAX_NEURONS:
        raise ValueError(f"m={m} needs more than {MAX_NEURONS:,} neurons in {d} dimensions. Lower m.")
    check_size(neurons, d, f"The network for m={m}", "Lower m, or use rn.cap_network.")
    check_size(n, n, f"The linear system for {n:,} points", "Use fewer points.")

    # Step 1: a polynomial that fits. Its 1 / d tells x from -x.
    overlap = X @ X.T / d
    system = overlap**m * (overlap + 1 / d)
    system[np.diag_indices(n)] += NUDGE
    z = cho_solve(cho_factor(system), y)

    sawtooths = []
    for K in itertools.combinations_with_replacement(range(d), m):
        # Step 2: the polynomial is the mean over K of a gate χ_K(x) times an affine function v·x + c.
        orderings = math.factorial(m) / math.prod(map(math.factorial, Counter(K).values()))
        chance = orderings / d**m
        weights = chance * z * X[:, K].prod(axis=1) / d
        v, c = weights @ X, weights.sum()
        # Step 3: on the sample, that product is one tilted sawtooth.
        sawtooths.append(tilted_sawtooth(K, v, c, T=np.abs(X @ v + c).max()))

    network = _total(sawtooths)
    if np.abs(network(X) - y).max() > TOLERANCE * np.abs(y).max():
        raise ValueError(
            f"m={m} is too small: no polynomial of degree {m + 1} was found for these {n:,} points. Raise m."
        )
    return network


def _total(networks: list[Network]) -> Network:
    """The sum, by halves: adding one network at a time would copy the early neurons over and over."""
    half = len(networks) // 2
    return _total(networks[:half]) + _total(networks[half:]) if half else networks[0]
