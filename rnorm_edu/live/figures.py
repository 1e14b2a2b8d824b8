"""The four figures: what each accepts, what its script is told, and its still."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from .._arrays.inputs import Array, as_count, as_data, as_positive, check_signs
from ..averaging import neuron_correlation
from ..closed_forms import optimal_parity_norm, ridge_parity_norm
from ..datasets import parity_dataset
from ..plots import plot_surface
from ..ridge import ridge_fit, ridge_tv_norm
from ..solver.api import solve
from ..style import BOUND, DATA, FAINT, OPTIMAL, RIDGE, SAMPLED, dots, panels
from ..taut_string import taut_string
from .embed import embed
from .puzzles import EXAMPLES, MOST_POINTS, puzzle, reply

MOST_GATES = 30
MOST_DIMENSIONS = 8
MOST_SAMPLES = 1024
MOST_ENTRIES = 140_000  #: A sample of corners with this many entries adds 350 kB to a page.
BIAS = -0.3  #: Where the plane that cuts the cube starts.


def _require(condition: object, message: str) -> None:
    if not condition:
        raise ValueError(message)


def beat_the_solver(X: ArrayLike | None = None, y: ArrayLike | None = None, caption: str = "") -> None:
    """Let the reader place kinks among points in the plane, and compare the price with :func:`solve`'s.

    The data, if given, is the first puzzle. With a kernel the reader can also edit the points.
    """
    examples = EXAMPLES
    if X is not None or y is not None:
        _require(X is not None and y is not None, "Pass both X and y, or neither.")
        points, labels = as_data(X, y)  # type: ignore[arg-type]
        n, d = points.shape
        _require(d == 2, f"This figure draws points in the plane, but X has {d} columns.")
        _require(4 <= n <= MOST_POINTS, f"This figure takes 4 to {MOST_POINTS} points, not {n}.")
        _require(np.linalg.matrix_rank(points - points[0]) == 2, "The points lie on a line. Move one off it.")
        examples = {"Your data": (points, labels), **EXAMPLES}
    puzzles = [puzzle(name, *data) for name, data in examples.items()]

    def still() -> Figure:
        X, y = examples.get("Your data", EXAMPLES["Ring of 8"])
        angle = puzzle("", X, y)["start"][0]["angle"]
        ridge = ridge_fit(X, y, [np.cos(angle), np.sin(angle)])
        best = solve(X, y, progress=False).network
        fig, axes = panels(1, 2, height=3)
        for ax, net, name, colour in zip(axes, [ridge, best], ["A ridge", "The solver"], [DATA, OPTIMAL]):
            plot_surface(net, X, ax=ax, color=colour, vmax=3 * np.abs(y).max() or 1)
            dots(ax, X[:, 0], X[:, 1], y)
            ax.set(title=f"{name}: price {net.rnorm():.2f}", xticks=[], yticks=[], xlabel="", ylabel="")
        return fig

    alt = "Points in the plane, fitted with parallel kinks, and fitted with the solver's kinks."
    embed("solver", {"puzzles": puzzles, "mostPoints": MOST_POINTS}, still, alt, caption, reply)


def pull_the_string(x: ArrayLike, y: ArrayLike, eps: float, caption: str = "") -> None:
    """Let the reader drag a profile through the gates ``y ± eps``, and watch its jumps in slope add up."""
    points, labels = as_data(x, y)
    _require(points.shape[1] == 1, f"This figure draws a line, but x has {points.shape[1]} columns.")
    _require(3 <= len(labels) <= MOST_GATES, f"This figure takes 3 to {MOST_GATES} gates, not {len(labels)}.")
    z, order = np.unique(points, return_index=True)
    _require(len(z) == len(labels), "Two gates have the same x. Keep one of them.")
    eps = as_positive(eps, "eps")
    labels = labels[order]
    string = ridge_fit(z, labels, eps=eps)
    touched, heights = taut_string(z, labels - eps, labels + eps)
    presses = np.zeros(len(z))  # the signs of the dual: 1 at the top of a gate, and -1 at the bottom
    presses[touched] = np.sign(heights - labels[touched]) * bool(string.width)

    def still() -> Figure:
        fig, ax = panels(height=3)
        ax.vlines(z, labels - eps, labels + eps, color="0.85", linewidth=6)
        ax.plot(z, labels, ".--", color=DATA, lw=1, label=f"joined dots: {ridge_tv_norm(z, labels):.2f}")
        ax.plot(z, string(z), color=RIDGE, label=f"taut string: {string.rnorm():.2f}")
        ax.set(xlabel="$z$", ylabel="profile $\\phi$")
        fig.legend(loc="outside upper center", ncols=2)
        return fig

    lists = {"x": z.tolist(), "y": labels.tolist(), "taut": string(z).tolist(), "presses": presses.tolist()}
    alt = "A row of gates, with a profile through their middles and a taut string that costs less."
    embed("string", {**lists, "eps": eps, "least": string.rnorm()}, still, alt, caption)


def turn_the_cube(d: int = 3, view: str = "ridge", caption: str = "") -> None:
    """Let the reader turn the cube, labelled by parity, against a direction w.

    The view ``"ridge"`` prices the ridge along w. The view ``"cuts"`` adds a plane, and shows the edges
    that it cuts and its neuron's correlation with parity.
    """
    d = as_count(d, "d", least=2)
    _require(d <= MOST_DIMENSIONS, f"This figure draws at most {MOST_DIMENSIONS} dimensions, not {d}.")
    _require(view in ("ridge", "cuts"), f'view must be "ridge" or "cuts", not {view!r}.')
    X, y = parity_dataset(d)
    # A start in general position, with the cube's axes fanned out to the right.
    w = np.exp(np.sqrt(np.arange(d)) * 0.9 / d)
    w /= np.linalg.norm(w)
    up = np.linspace(-1, 1, d) - w * (w @ np.linspace(-1, 1, d))
    up /= np.linalg.norm(up)

    def still() -> Figure:
        fig, (top, bottom) = panels(2, height=4.4, sharex=True, height_ratios=[2, 1])
        shadow, z = X @ np.c_[w, up], np.sort(X @ w)
        edges = shadow[np.argwhere(np.triu(np.equal(X @ X.T, d - 2)))]  # corners that differ in one place
        cut = (view == "cuts") & ((edges[:, :, 0] + BIAS).prod(axis=1) < 0)
        top.add_collection(LineCollection(edges, colors=np.where(cut, BOUND, FAINT), lw=(3 + 6 * cut) / d))
        dots(top, shadow[:, 0], shadow[:, 1], y, size=300 / d**2)
        if view == "ridge":
            ridge = ridge_fit(X, y, w)
            top.set_title(f"price {ridge.rnorm():.2f}; on a diagonal, {ridge_parity_norm(d):.2f}")
            bottom.plot(z, ridge(np.outer(z, w)), color=RIDGE)
            dots(bottom, X @ w, y, y, size=300 / d**2)
        else:
            top.set_title(f"{cut.sum()} edges cut; correlation {neuron_correlation(w, BIAS):.3f}")
            bottom.plot(z, neuron_correlation(w, -z), color=DATA)
            bottom.hlines([-1 / d, 1 / d], z[0], z[-1], color=BOUND)
            top.axvline(-BIAS, color=DATA)
            bottom.axvline(-BIAS, color=DATA)
        top.set_axis_off()
        bottom.set(xlabel="$w\\cdot x$", ylabel="label" if view == "ridge" else "$C(w,b)$")
        return fig

    data = {"view": view, "corners": X.tolist(), "labels": y.tolist()}
    start = {"w": w.tolist(), "up": up.tolist(), "b": BIAS}
    optima = {"least": ridge_parity_norm(d), "best": 1 / optimal_parity_norm(d)}
    below = "its projected labels" if view == "ridge" else "the correlation for each place of a cutting plane"
    alt = f"The cube in {d} dimensions, seen from the side of a direction, and below it {below}."
    embed("cube", {**data, "start": start, **optima}, still, alt, caption)


def _globe(n: int = 40) -> tuple[Array, Array]:
    """A spiral of points on the sphere of radius √3 in three dimensions, with every third labelled -1."""
    height = 1 - (2 * np.arange(n) + 1) / n
    golden_angle = np.pi * (3 - np.sqrt(5))
    around = np.sqrt(1 - height**2) * np.exp(1j * golden_angle * np.arange(n))
    return np.sqrt(3) * np.c_[height, around.real, around.imag], np.where(np.arange(n) % 3 == 2, -1, 1)


def _sample(name: str, X: Array, y: Array, size: int) -> dict:
    compact = X.astype(int) if (X.round() == X).all() else X
    order = np.flatnonzero(y > 0).tolist()
    return {"name": name, "points": compact.tolist(), "labels": y.tolist(), "order": order, "size": size}


def cut_a_cap(X: ArrayLike, y: ArrayLike, size: int = 4, caption: str = "") -> None:
    """Let the reader cut a group of points off a sphere: first in three dimensions, and then from the data.

    At the start the group is the first ``size`` rows that are labelled +1.
    """
    points, labels = as_data(X, y)
    n, d = points.shape
    lengths, size = np.linalg.norm(points, axis=1), as_count(size, "size")
    _require(d >= 3, f"This figure needs at least 3 dimensions, not {d}.")
    small = n <= MOST_SAMPLES and points.size <= MOST_ENTRIES
    _require(small, f"This figure takes at most {MOST_SAMPLES} rows and {MOST_ENTRIES:,} entries. Slice X.")
    _require(np.ptp(lengths) < 1e-6 * lengths[0], "The rows of X must lie on a sphere. Rescale them.")
    check_signs(labels, "y")
    group = points[labels > 0][:size]
    _require(len(group) == size, f"size is {size}, but only {len(group)} rows are labelled +1.")
    level = np.allclose(group @ np.linalg.lstsq(group, np.ones(size))[0], 1)
    _require(level, f"No cap has the first {size} rows labelled +1 at one height. Lower size.")
    samples = [_sample("3 dimensions", *_globe(), 1), _sample(f"The sample, d = {d}", points, labels, size)]

    def still() -> Figure:
        fig, axes = panels(1, 2, height=3)
        for ax, sample in zip(axes, samples):
            X, y, r = np.array(sample["points"]), sample["labels"], sample["size"]
            members = sample["order"][:r]
            u = np.linalg.lstsq(X[members], np.ones(r))[0]
            radius = np.linalg.norm(X[0])
            aside = np.sin(np.arange(len(u)) + 1)  # any second direction
            shadow = X @ np.linalg.qr(np.c_[u, aside])[0] / radius
            shadow *= np.sign(shadow[members[0], 0])
            plane = np.delete(shadow[:, 0], members).max(initial=0)  # the deepest cut that spares the others
            depth = radius * (shadow[members[0], 0] - plane)
            ax.add_patch(disc := Circle((0, 0), 1, fill=False, color=FAINT))
            ax.axvspan(plane, 1, color=SAMPLED, alpha=0.25).set_clip_path(disc)
            ax.axvline(plane, color=DATA, linewidth=1)
            dots(ax, shadow[:, 0], shadow[:, 1], y, size=25 if len(X) <= 100 else 4)
            price = f"price {1 / (depth * r):.2f} a label" if depth > 1e-9 else "no cap fits"
            ax.set(title=f"$d={len(u)}$: {price}", aspect=1)
            ax.set_axis_off()
        return fig

    alt = f"A plane cuts a cap off a sphere of points, in 3 dimensions and in {d}."
    embed("cap", {"samples": samples}, still, alt, caption)
