"""Averages of truncated ridges that fit a periodic ridge function on the cube (Theorem 37, Lemma 38)."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ._arrays.inputs import Array, Seed, as_positive, as_seed, as_vector, check_size
from .network import Network
from .ridge import ridge_network

#: The chance that the mean of ridges misses any corner.
FAILURE = 1e-12
#: Room for rounding in the tests on phi and v.
SLACK = 1e-9
_SMALLER = "Allow a larger error, or use a smaller dimension or lipschitz."


def _sample(phi: Callable, z: Array, lipschitz: float) -> Array:
    """The values of ``phi`` at ``z``, if they are bounded by 1 and no steeper than stated."""
    if not callable(phi):
        raise ValueError(f"phi must be a function of one number, such as np.cos, not {phi!r}.")
    try:
        raw = np.reshape(phi(z.copy()), z.shape)
    except Exception:  # it takes one number at a time; any other fault is raised again here
        raw = np.array([phi(point) for point in z.tolist()])
    values = as_vector(raw, "The output of phi")
    if abs(values[i := np.abs(values).argmax()]) > 1 + SLACK:
        raise ValueError(f"phi is not bounded by 1: phi({z[i]:.6g}) = {values[i]:.10g}. Scale it down.")
    order = np.argsort(z)
    if (np.abs(np.diff(values[order])) > lipschitz * np.diff(z[order]) + SLACK).any():
        raise ValueError(f"phi is steeper than lipschitz={lipschitz:g}. Pass a larger bound on its slope.")
    return values


def _truncate(phi: Callable, t: float, lipschitz: float, delta: float) -> tuple[Array, Array]:
    """The knots and values of Lemma 38's profile."""
    check_size(8 * t * lipschitz / delta, 8, "The grid for this profile", _SMALLER)
    z = np.linspace(-t, t, 8 * math.ceil(t * lipschitz / delta) + 1)
    values = _sample(phi, z, lipschitz)
    # Every 8th point is the lemma's grid. Between samples phi strays by at most delta / 8,
    # so a coarser grid is safe too if it is within the rest of delta at every sample.
    for stride in (1024, 512, 256, 128, 64, 32, 16, 8):
        keep = np.r_[0 : len(z) - 1 : stride, -1]
        if np.abs(np.interp(z, z[keep], values[keep]) - values).max() <= 7 * delta / 8:
            break
    feet = t + np.array([1, 2]) / lipschitz
    return np.r_[-feet[::-1], z[keep], feet], np.r_[0, 0, values[keep], 0, 0]


def truncated_ridge(phi: Callable, v: ArrayLike, t: float, lipschitz: float, delta: float) -> Network:
    r"""A ridge within ``delta`` of :math:`\phi(v \cdot x)` where :math:`|v \cdot x| \le t`.

    It is within 1 everywhere, and 0 where :math:`|v \cdot x| \ge t + 1/L`.
    ``phi`` is as in :func:`periodic_network`, but need not be periodic.

    :Returns: At most :math:`p + 3` neurons of norm :math:`\le 2L(p + 2)\|v\|`, for p = ⌈tL/delta⌉.
    :References: Lemma 38, where ``delta`` is η.

    >>> rn.truncated_ridge(lambda z: 1 - abs(z), [1], t=1, lipschitz=1, delta=0.125)([-3, 0, 0.5])
    array([0. , 1. , 0.5])
    """
    u = as_vector(v, "v")
    t, lipschitz = as_positive(t, "t"), as_positive(lipschitz, "lipschitz")
    knots, values = _truncate(phi, t, lipschitz, as_positive(delta, "delta", 1))
    check_size(len(knots), max(len(u), 1), "This truncated ridge", _SMALLER)
    return ridge_network(knots, values, u, math.sqrt(len(u)))


def periodic_parameters(v: ArrayLike, period: float, eps: float) -> tuple[float, float, int]:
    r""":Returns: Theorem 37's spread :math:`\sigma`, reach :math:`\tau` and number of ridges :math:`k`."""
    u, rho = np.abs(as_vector(v, "v")), as_positive(period, "period")
    if abs((length := math.hypot(*u)) - 1) > SLACK:
        raise ValueError(f"v has length {length:.10g}, not 1. Divide it by its length, and rescale phi.")
    if u.max() > rho + SLACK:
        raise ValueError(f"v has an entry of size {u.max():g}. Pass a multiple of period that is no less.")
    sigma = math.sqrt(2 * rho * u.sum() - 1)
    log = math.log(6 / as_positive(eps, "eps", 1))
    k = math.floor(9 * (len(u) + 1) * math.log(2) / eps) + 1
    return sigma, sigma * math.sqrt(2 * log) + 4 * rho * log / 3, k


def shifted_directions(v: Array, period: float, k: int, seed: Seed = 0) -> Array:
    """Random directions of mean zero: each entry of ``v`` stays, or moves two periods across 0.

    :Returns: ``k`` of them, as rows.
    """
    check_size(k, len(v), f"A draw of {k:,} directions", _SMALLER)
    moves = as_seed(seed).random((k, len(v))) < np.abs(v) / (2 * period)
    return v - 2 * period * np.sign(v) * moves


def _ridges_needed(d: int, sigma: float, tau: float, period: float, eps: float) -> int:
    """Enough ridges to miss some corner with probability below FAILURE, by the proof's two tail bounds."""
    p = 2 * math.exp(-(tau**2) / (2 * sigma**2 + 4 * period * tau / 3))  # Bernstein: x leaves one window
    share = 2 * eps / 3  # Chernoff: it leaves this share of k windows with probability exp(-k divergence)
    divergence = share * math.log(share / p) + (1 - share) * (math.log1p(-share) - math.log1p(-p))
    return math.ceil((d * math.log(2) - math.log(FAILURE)) / divergence)


def periodic_network(
    phi: Callable, v: ArrayLike, period: float, lipschitz: float, eps: float, seed: Seed = 0
) -> Network:
    r"""A mean of truncated ridges within ``eps`` of :math:`\phi(v \cdot x)` on the whole cube.

    ``phi`` takes an array or one number. It must have the stated period and Lipschitz constant, and
    values in [-1, 1]. That is tested at a few thousand points, between which a narrow spike could hide.
    ``v`` is a unit vector with no entry larger in size than ``period``.

    :Returns: A wide network: over 200,000 neurons for a cosine of period 1 at d = 100 and eps = 0.25.
        The chance that it misses any corner is below 1e-12.
    :References: Theorem 37.

    >>> net = rn.periodic_network(lambda z: np.cos(2 * np.pi * z), [0.6, 0.8], 1, 2 * np.pi, eps=0.1)
    >>> bool(abs(net([1, 1]) - np.cos(2 * np.pi * 1.4)) <= 0.1)
    True
    """
    sigma, tau, _ = periodic_parameters(v, period, eps)
    v, lipschitz = as_vector(v, "v"), as_positive(lipschitz, "lipschitz")
    d = len(v)
    reach = max(tau, np.abs(v).sum())
    z = np.random.default_rng(0).uniform(-reach, reach, 4096)  # a regular grid could alias with phi
    here, there = _sample(phi, np.r_[z, z % period], lipschitz).reshape(2, -1)
    if (gap := np.abs(here - there)).max() > SLACK:
        where = f"{z[gap.argmax()]:.6g} and {z[gap.argmax()] % period:.6g}"
        raise ValueError(f"phi does not have period {period:g}: it differs by {gap.max():.3g} at {where}.")
    line = ridge_network(*_truncate(phi, tau, lipschitz, eps / 3))
    k = _ridges_needed(d, sigma, tau, period, eps)
    distinct = min(k, 2 ** int(np.count_nonzero(v)))
    check_size(distinct * line.width, d, f"A mean of {distinct:,} ridges of width {line.width:,}", _SMALLER)
    U, counts = np.unique(shifted_directions(v, period, k, seed), axis=0, return_counts=True)
    weights, biases = np.repeat(U, line.width, axis=0), np.tile(line.biases, len(U))
    return Network(weights, biases, np.outer(counts / k, line.coefficients).ravel(), radius=math.sqrt(d))
