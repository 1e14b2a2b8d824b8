"""Networks that pay for their affine part: the V₂ norm (Theorem 27)."""

import math
from dataclasses import replace

import numpy as np

from .network import Network


def v2_network(net: Network, radius: float | None = None) -> Network:
    r"""The same function on the ball of radius :math:`r`, with no affine part and biases up to :math:`2r`.

    The network is simplified, and its affine part :math:`v \cdot x + c` becomes at most two neurons that
    are always on. All directions are unit vectors, so the cost is ``abs(coefficients).sum()``, which is

    .. math:: \|g\|_{\mathcal R} + \max(\|v\|, |c| / 2r).

    The cost is an **upper bound** on the V₂ norm, and ``net.rnorm()`` is a lower bound. The cost is exact
    for an affine function, and never above three times the V₂ norm. If :math:`r \ge 1` and
    :math:`|g| \le K` on the unit ball, it is at most :math:`2\|g\|_{\mathcal R} + K`.

    ``radius`` is by default the network's own, and must be finite.

    >>> ramp = rn.Network([[1]], biases=[0], coefficients=[1], linear=[3], constant=2, radius=1)
    >>> paid = rn.v2_network(ramp)
    >>> paid.coefficients, paid.biases
    (array([ 1.,  2., -1.]), array([0., 2., 2.]))
    """
    if not isinstance(net, Network):
        raise ValueError(f"net must be a Network, not a {type(net).__name__}. Pass the network itself.")
    net = net if radius is None else replace(net, radius=radius)
    if net.radius == math.inf:
        raise ValueError("The V₂ norm needs a bounded domain. Pass a finite radius, such as sqrt(d).")
    net = net.simplified()
    slope, bias = math.hypot(*net.linear), 2 * net.radius
    direction = net.linear / slope if slope else np.eye(1, net.dim)[0]
    # The difference of the two coefficients sets the slope, and their sum sets the constant.
    pair = (net.constant / bias + np.array([slope, -slope])) / 2
    a = np.r_[net.coefficients, pair]
    weights, biases = np.vstack([net.weights, direction, -direction]), np.r_[net.biases, bias, bias]
    return Network(weights[a != 0], biases[a != 0], a[a != 0], radius=net.radius)
