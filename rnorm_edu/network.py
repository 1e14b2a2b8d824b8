"""Two-layer ReLU networks and their exact R-norm (Lemma 1)."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, replace
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays.grouping import equal_planes, lengths
from ._arrays.inputs import ROUNDING, Array, as_floats, as_vector
from .interop import importers, storage

#: Points and neurons are taken this many at a time. That bounds the memory, and stays in the cache.
BLOCK = 256


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Network:
    r"""The function :math:`g(x) = \sum_j a_j \,\mathrm{ReLU}(w_j \cdot x + b_j) + v \cdot x + c`.

    A network is immutable. Networks add, subtract and scale, and a sum lives on the smaller domain.

    Parameters
    ----------
    weights, biases, coefficients : (m, d), (m,) and (m,) arrays
        The rows :math:`w_j`, of any length, the :math:`b_j` and the :math:`a_j`.
    linear, constant : (d,) array and float
        The affine part :math:`v` and :math:`c`, zero by default. It costs nothing.
    radius : float
        The domain is the ball of this radius around the origin. It matters to the norm alone.

    Examples
    --------
    >>> absolute = rn.Network([[1], [-1]], biases=[0, 0], coefficients=[1, 1])
    >>> absolute([-2, 3]), 3 * absolute
    (array([2., 3.]), Network(2 neurons in 1 dimension, R-norm 6))
    """

    weights: Array
    biases: Array
    coefficients: Array
    linear: Array
    constant: float
    radius: float

    __array_ufunc__ = None  # a numpy scalar times a network then reaches __rmul__

    def __init__(
        self,
        weights: ArrayLike,
        biases: ArrayLike,
        coefficients: ArrayLike,
        linear: ArrayLike | None = None,
        constant: float = 0.0,
        radius: float = math.inf,
    ) -> None:
        W = as_floats(weights, "weights")
        if W.ndim != 2 or W.shape[1] == 0:
            raise ValueError(f"weights has shape {W.shape}. Pass an (m, d) array: a row for each neuron.")
        m, d = W.shape
        if not isinstance(radius, Real) or not radius > 0:
            raise ValueError(f"radius must be a positive number or infinity, not {radius!r}.")
        vars(self).update(
            weights=np.frombuffer(W.tobytes()).reshape(m, d),  # a view of bytes cannot be made writeable
            biases=_frozen(biases, "biases", m),
            coefficients=_frozen(coefficients, "coefficients", m),
            linear=_frozen(np.zeros(d) if linear is None else linear, "linear", d),
            constant=_frozen(constant, "constant", 1).item(),
            radius=float(radius),
        )

    @property
    def width(self) -> int:
        """The number of neurons, as stored."""
        return self.weights.shape[0]

    @property
    def dim(self) -> int:
        """The dimension of the input."""
        return self.weights.shape[1]

    def __call__(self, X: ArrayLike) -> Array:
        """:Returns: The value at each row of ``X``. A flat ``X`` is one point, or many in one dimension."""
        points = as_floats(X, "X")
        if self.dim == 1 and points.ndim < 2:
            points = points[..., None]
        if points.shape[-1:] != (self.dim,):
            raise ValueError(f"X has shape {points.shape}, but each point needs {self.dim} coordinates.")
        rows = points.reshape(-1, self.dim)
        values = _relu_sum(rows, self.weights, self.biases, self.coefficients) + rows @ self.linear
        return (values + self.constant).reshape(points.shape[:-1])[()]

    def simplified(self) -> Network:
        """The same function on the domain, with one unit neuron for each hyperplane where it bends.

        :Returns: A network in which neurons on one hyperplane (up to rounding) have merged, and those
            that miss the open ball have joined the affine part.

        >>> rn.Network([[2], [-1]], biases=[0, 0], coefficients=[1, -2]).simplified().width
        0
        """
        # Step 1: a neuron that misses the ball is always on or always off. The rest get unit weights.
        planes = np.c_[self.weights, self.biases]
        length = lengths(self.weights)
        with np.errstate(all="ignore"):
            bends = np.abs(self.biases) / length < self.radius * (1 - ROUNDING)
            a = self.coefficients[bends] * length[bends]
            if not np.isfinite(np.abs(a).sum()):
                raise ValueError("The neurons' sizes |a| ‖w‖ overflow a float. Scale the network down.")
        always_on = ~bends & (self.biases > 0)
        affine = np.r_[self.linear, self.constant] + self.coefficients[always_on] @ planes[always_on]
        planes = planes[bends] / length[bends, None]

        # Step 2: turn the neurons on one hyperplane the same way, by ReLU(z) = ReLU(-z) + z.
        first, group = equal_planes(planes, self.radius)
        opposite = np.vecdot(planes[:, :-1], planes[first[group], :-1]) < 0
        affine += a[opposite] @ planes[opposite]

        # Step 3: add up their coefficients, and drop those that cancel.
        total = np.bincount(group, a)
        keep = np.abs(total) > ROUNDING * np.bincount(group, np.abs(a))
        planes = planes[first[keep]]
        return Network(planes[:, :-1], planes[:, -1], total[keep], affine[:-1], affine[-1], self.radius)

    def rnorm(self) -> float:
        r"""The exact R-norm on the domain.

        :Returns: :math:`\sum_j |a_j|` of the :meth:`simplified` network.
        :References: Lemma 1.

        >>> rn.Network([[3, 4], [0, 1]], biases=[0, 7], coefficients=[2, 1], radius=1).rnorm()
        10.0
        """
        return float(np.abs(self.simplified().coefficients).sum())

    @classmethod
    def from_sklearn(cls, model: Any, radius: float = math.inf) -> Network:
        """The function of a fitted ``MLPRegressor`` with one hidden ReLU layer and one output.

        :Returns: A network checked against ``model.predict``. Any other model raises ``ValueError``.
        """
        return replace(cls(*importers.sklearn_arrays(model)), radius=radius)

    @classmethod
    def from_torch(cls, model: Any, radius: float = math.inf) -> Network:
        """The function of a torch module: Linear, ReLU, Linear to one output, and perhaps a linear skip.

        :Returns: A network checked against the model in evaluation mode. Any other raises ``ValueError``.
        """
        return replace(cls(*importers.torch_arrays(model)), radius=radius)

    def save(self, path: Any) -> None:
        """Write an .npz archive to a binary file, or at exactly ``path``, where a failure changes nothing.

        >>> rn.Network([[3, 4]], biases=[0], coefficients=[2]).save("net.npz")
        >>> rn.Network.load("net.npz")
        Network(1 neuron in 2 dimensions, R-norm 10)
        """
        storage.write(path, vars(self))

    @classmethod
    def load(cls, path: Any) -> Network:
        """:Returns: What :meth:`save` wrote. A damaged, foreign or newer file raises ``ValueError``."""
        return storage.read(path, cls, [field.name for field in fields(cls)])

    def __add__(self, other: Network) -> Network:
        if not isinstance(other, Network):
            return NotImplemented
        if self.dim != other.dim:
            raise ValueError(f"Networks in {self.dim} and {other.dim} dimensions do not add.")
        return Network(
            np.r_[self.weights, other.weights],
            np.r_[self.biases, other.biases],
            np.r_[self.coefficients, other.coefficients],
            self.linear + other.linear,
            self.constant + other.constant,
            min(self.radius, other.radius),
        )

    def __radd__(self, other: int) -> Network:
        return self if isinstance(other, int) and other == 0 else NotImplemented  # sum() starts at 0

    def __mul__(self, factor: float) -> Network:
        if not isinstance(factor, Real):
            return NotImplemented
        a, v, c = factor * self.coefficients, factor * self.linear, factor * self.constant
        return replace(self, coefficients=a, linear=v, constant=c)

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> Network:
        return self * (1 / divisor)

    def __neg__(self) -> Network:
        return self * -1

    def __sub__(self, other: Network) -> Network:
        return self + -other

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Network, tuple(vars(self).values())

    def __repr__(self) -> str:
        neurons = f"{self.width:,} neuron{'s' * (self.width != 1)}"
        domain = f", radius {self.radius:.6g}" if self.radius < math.inf else ""
        space = f"{self.dim} dimension{'s' * (self.dim != 1)}"
        return f"Network({neurons} in {space}{domain}, R-norm {self.rnorm():.6g})"


def _frozen(values: ArrayLike, name: str, size: int) -> Array:
    vector = as_vector(values, name)
    if len(vector) != size:
        raise ValueError(f"{name} has length {len(vector)}, but these weights need {size}.")
    return np.frombuffer(vector.tobytes())


def _relu_sum(X: Array, W: Array, b: Array, a: Array) -> Array:
    """The sum of a ReLU(w·x + b) at each row of X, without the whole n × m table."""
    if min(len(X), len(W)) > BLOCK and (W[0] == W).all():
        # Along a ridge the neurons switch on in order, so the slopes and the values are running sums.
        z, order = X @ W[0], np.argsort(-b)
        kinks = np.r_[-b[order], max(z.max(), -b.min())]
        return np.interp(z, kinks, np.r_[0, np.cumsum(np.cumsum(a[order]) * np.diff(kinks))])
    total = np.zeros(len(X))
    for i, j in product(range(0, len(X), BLOCK), range(0, len(W), BLOCK)):
        points, neurons = slice(i, i + BLOCK), slice(j, j + BLOCK)
        total[points] += np.maximum(X[points] @ W[neurons].T + b[neurons], 0) @ a[neurons]
    return total
