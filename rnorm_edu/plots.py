"""Pictures of any network. Each draws on ``ax``, or on a new pyplot figure, and returns the axes."""

from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from ._arrays.inputs import Array, as_data, as_direction, as_floats, as_nonnegative, as_points
from .directions import bends_of
from .network import Network
from .style import DATA, OPTIMAL, SIGNED

PIXELS = 200  #: Along each side of a surface.
CROWD = 100  #: More points than this get smaller dots.
MARGIN = 0.15  #: The room around what is shown, as a share of its width.
BIN = 3  #: In degrees.


def plot_surface(
    net: Network,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    ax: Axes | None = None,
    *,
    limits: ArrayLike | None = None,
    centre: float | None = None,
    vmax: float | None = None,
    amax: float | None = None,
    color: str = DATA,
    colorbar: bool = False,
) -> Axes:
    """A network on the plane: its values, the lines where it bends in its domain, and the data.

    ``limits`` is ``(low, high)``, or such a pair for each axis. Values and labels are white at ``centre``
    (0, or the middle of labels of one sign if no ``vmax`` is given), and full at ``vmax`` from it. A line
    is widest when its :math:`|a|` is ``amax``, and ``color="none"`` hides it. Named columns label the axes.

    :Returns: The axes: ``ax``, or those of a new figure.

    >>> ax = rn.plot_surface(rn.optimal_parity_network(2), *rn.parity_dataset(2), limits=(-2, 2))
    """
    bends = bends_of(net)
    if net.dim != 2:
        raise ValueError(f"plot_surface needs 2 dimensions, not {net.dim}. Try plot_profile.")
    points, labels = _data(net, X, y)
    W, b, size = bends.weights, bends.biases, np.abs(bends.coefficients)
    box = _window(limits, points, np.outer(np.r_[b, -b], [1, 1]), net.radius)
    pixels = (np.linspace(low, high, 2 * PIXELS + 1)[1::2] for low, high in box)  # their centres
    values = net(np.stack(np.meshgrid(*pixels), axis=-1))
    shades = _shades(values, labels, centre, vmax)
    ax = _axes(ax)
    aspect = "equal" if np.ptp(box, axis=1).max() < 3 * np.ptp(box, axis=1).min() else "auto"
    image = ax.imshow(values, origin="lower", extent=tuple(box.flat), interpolation="nearest", **shades)
    feet = box.mean(axis=1) - (W @ box.mean(axis=1) + b)[:, None] * W  # nearest to the window's centre
    along = np.ptp(box, axis=1).sum() * W[:, ::-1] * [-1, 1]
    amax = as_nonnegative(amax or size.max(initial=size.sum() / 4), "amax")  # so a crowd of lines is thin
    widths = 2.5 * np.sqrt(np.minimum(size / amax, 1))
    ends = list(np.stack([feet - along, feet + along], axis=1))
    ax.add_collection(LineCollection(ends, linewidths=widths, colors=color), autolim=False)
    fill = {"color": "white"} if labels is None else {"c": labels, **shades}
    area = 36 if len(points) <= CROWD else 14
    ax.scatter(points[:, 0], points[:, 1], area, edgecolor=DATA, zorder=3, **fill)
    across, up = _names(X, "$x_1$", "$x_2$")
    ax.set(xlim=box[0], ylim=box[1], aspect=aspect, xlabel=across, ylabel=up)
    if colorbar:
        ax.figure.colorbar(image, ax=ax, label=_names(y, "$g(x)$")[0])
    return ax


def plot_profile(
    net: Network,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    ax: Axes | None = None,
    *,
    direction: ArrayLike | None = None,
    limits: ArrayLike | None = None,
    **style: Any,
) -> Axes:
    r"""A network along a line, against :math:`u \cdot x`, with the data projected onto that line.

    :Returns: The axes. The line passes through the mean of ``X``, or the origin, so data that the network
        fits can lie off the curve. By default :math:`u` is the direction of the largest neuron, or else of
        the slope. ``limits`` is ``(low, high)``, and ``style`` goes to ``ax.plot``.
    """
    u = _unit(bends_of(net), direction)
    points, labels = _data(net, X, y)
    centre = points.sum(axis=0) / max(len(points), 1)
    base = centre - (centre @ u) * u
    bends = bends_of(net, np.inf)  # the picture may reach beyond the domain
    crosses = np.abs(bends.weights @ u) > 1e-12
    kinks = -(bends.weights @ base + bends.biases)[crosses] / (bends.weights @ u)[crosses]
    low, high = _window(limits, points @ u[:, None], kinks[:, None], net.radius)[0]
    z = np.unique(np.clip(np.r_[low, kinks, high], low, high))  # the network is straight between these
    ax = _axes(ax)
    ax.plot(z, net(base + np.outer(z, u)), **{"color": OPTIMAL, **style})
    if labels is not None:
        ax.plot(points @ u, labels, "o", color=DATA, markersize=5 if len(points) <= CROWD else 2)
    default = "$x$" if u.tolist() == [1] else r"$u\cdot x$"
    across = _names(X, *[default] * net.dim)[u.argmax()] if u.max() == 1 else default
    ax.set(xlim=(low, high), xlabel=across, ylabel=_names(y, "$g(x)$")[0])
    return ax


def plot_directions(
    net: Network, ax: Axes | None = None, *, direction: ArrayLike | None = None, **style: Any
) -> Axes:
    """The share of the R-norm at each angle, in bins of 3°. A ridge function is a single bar.

    :Returns: The axes. In the plane the angle turns anticlockwise from ``direction`` (by default the first
        axis) up to 180°. Elsewhere it is the angle with ``direction`` (by default the largest neuron), up
        to 90°. Opposite directions count as one. ``style`` goes to ``ax.bar``.
    """
    bends = bends_of(net)
    plane = net.dim == 2
    u = _unit(bends, (1, 0) if plane and direction is None else direction)
    W, size = bends.weights, np.abs(bends.coefficients)
    angles = np.arctan2(W @ [-u[1], u[0]], W @ u) if plane else np.arccos(np.minimum(np.abs(W @ u), 1))
    shares = np.bincount(np.rint(np.degrees(angles) / BIN).astype(int) % (180 // BIN), size / size.sum())
    ax = _axes(ax)
    ax.bar(BIN * np.flatnonzero(shares), shares[shares > 0], **{"width": 2.6, "color": OPTIMAL, **style})
    if bends.width == 0:
        ax.text(0.5, 0.5, "affine: the norm is zero", ha="center", transform=ax.transAxes)
        ax.set_ylim(0, 1)
    default, top = ("the $x_1$ axis", 180) if plane else ("the largest neuron", 90)
    ax.set(xlim=(-BIN, top + BIN), xticks=np.linspace(0, top, 7), ylabel="share of the norm")
    ax.set_xlabel(f"degrees from {default if direction is None else 'the given direction'}")
    return ax


def _axes(ax: Axes | None) -> Axes:
    if not isinstance(ax, Axes | None):
        raise ValueError(f"ax must be one matplotlib Axes, not {type(ax).__name__}. Or leave it out.")
    return ax or pyplot.subplots(layout="constrained")[1]


def _names(table: Any, *defaults: str) -> list[str]:
    """The names of a pandas object's columns, if they are text."""
    names = list(getattr(table, "columns", [getattr(table, "name", None)]))
    return [n.replace("$", r"\$") for n in names] if all(isinstance(n, str) for n in names) else [*defaults]


def _shades(values: Array, labels: Array | None, centre: float | None, vmax: float | None) -> dict[str, Any]:
    if centre is None:
        low, high = (0, 0) if labels is None or vmax else (labels.min(), labels.max())
        centre = 0 if low < 0 < high else (low + high) / 2
    middle = as_floats(centre, "centre").item()
    reach = as_nonnegative(vmax or np.abs((values if labels is None else labels) - middle).max() or 1, "vmax")
    return {"cmap": SIGNED, "vmin": middle - reach, "vmax": middle + reach}


def _data(net: Network, X: ArrayLike | None, y: ArrayLike | None) -> tuple[Array, Array | None]:
    if X is None and y is not None:
        raise ValueError("y was given without X. Pass the points as well as their labels.")
    points = np.empty((0, net.dim)) if X is None else as_points(X)
    if points.shape[1] != net.dim:
        raise ValueError(f"X has {points.shape[1]} columns, but the network needs {net.dim}.")
    return points, None if y is None else as_data(points, y)[1]


def _window(limits: ArrayLike | None, points: Array, kinks: Array, radius: float) -> Array:
    """A row (low, high) for each axis: the limits, or else a box around the points, domain or kinks."""
    if limits is None:
        if len(points) == 0:
            ball = np.outer([-1, 1], np.ones(points.shape[1]))
            points = radius * ball if radius < np.inf else kinks if len(kinks) else ball
        spans = np.ptp(points, axis=0)
        margin = np.where(spans > 1e-9 * np.abs(points).max(), MARGIN * spans, spans.max() / 2 or 1.0)
        return np.c_[points.min(axis=0) - margin, points.max(axis=0) + margin]
    box = as_floats(limits, "limits")
    if box.shape not in [(2,), (points.shape[1], 2)] or (np.diff(box) <= 0).any():
        raise ValueError(f"limits must be (low, high), or one such pair for each axis, not {limits!r}.")
    return np.broadcast_to(box, (points.shape[1], 2))


def _unit(bends: Network, direction: ArrayLike | None) -> Array:
    if direction is None:
        u = bends.weights[np.abs(bends.coefficients).argmax()] if bends.width else bends.linear
        direction = u / u[np.abs(u).argmax()] if u.any() else np.eye(1, bends.dim)[0]
    u = as_direction(direction, bends.dim)
    return u / np.linalg.norm(u)
