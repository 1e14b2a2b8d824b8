"""Learning parity from a sample: by algebra, and by the interpolant of least norm (Theorems 9 and 11)."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._arrays.inputs import Array, Seed, as_count, as_data, as_floats, as_seed, as_vector, check_signs
from .datasets import parity_dataset
from .solver.api import solve

#: The penalty for predicting g where the label is y.
LOSSES: dict[str, Callable[[Array, Array], Array]] = {
    "clipped": lambda g, y: (g.clip(-1, 1) - y) ** 2,
    "squared": lambda g, y: (g - y) ** 2,
    "sign": lambda g, y: (1 - np.sign(g) * y) / 2,
}


def _bits(signs: Array, name: str) -> list[int]:
    """Each row as a whole number, whose bit j is set where entry j is -1."""
    check_signs(signs, name)
    return [int.from_bytes(row.tobytes(), "little") for row in np.packbits(signs < 0, 1, "little")]


def eliminate_mod2(X: ArrayLike, y: ArrayLike) -> list[int]:
    r"""A set :math:`S` with :math:`\prod_{j \in S} x_j = y` on every row, by Gaussian elimination mod 2.

    :Returns: Coordinates, counted from 0, none of whose columns is a product of earlier columns.
    :References: Result 10.1.

    >>> rn.eliminate_mod2(*rn.parity_dataset(50, 70, subset=[3, 14, 15]))
    [3, 14, 15]
    """
    points, labels = as_data(X, y)
    d = points.shape[1]
    pivots: dict[int, tuple[int, int]] = {}  # by leading bit: a sum of columns, and which columns they are
    for j, column in enumerate(_bits(points.T, "X") + _bits(labels[None], "y")):
        used = 1 << j
        while pivot := pivots.get(column.bit_length()):
            column, used = column ^ pivot[0], used ^ pivot[1]
        if column:
            pivots[column.bit_length()] = column, used
    if column:  # the labels came last, and the columns of X did not cancel them
        raise ValueError("No product of columns of X equals y. Check the labels: one wrong sign is enough.")
    return [j for j in range(d) if used >> j & 1]


def unseen_error(
    model: Callable[[Array], ArrayLike],
    X: ArrayLike,
    *,
    subset: Sequence[int] | None = None,
    draws: int = 2**16,
    seed: Seed = 0,
    loss: str = "clipped",
) -> float:
    r"""The mean of :math:`(\mathrm{clip}(g(x)) - \chi(x))^2` over the corners that are not rows of ``X``.

    ``model`` is g, a function of an array of rows. Predicting 0 scores 1, and guessing signs scores 2.
    ``loss="squared"`` leaves out the clipping. ``loss="sign"`` counts wrong signs, and a zero as half wrong.
    With ``subset``, the target is the product of those coordinates.

    :Returns: The exact mean if :math:`2^d \le 2\max(\mathrm{draws}, n)`, else one over ``draws`` corners.
    :References: Chapters 10 and 12b.

    >>> rn.unseen_error(lambda X: X[:, 0], [[1, 1], [-1, 1]])
    4.0
    """
    if not callable(model):
        raise ValueError(f"model must be a function, not {type(model).__name__}. Try solution.network.")
    if loss not in LOSSES:
        raise ValueError(f"loss must be one of {', '.join(map(repr, LOSSES))}, not {loss!r}.")
    points, draws, rng = as_floats(X, "X"), as_count(draws, "draws"), as_seed(seed)
    if points.ndim != 2 or points.shape[1] == 0:
        raise ValueError(f"X has shape {points.shape}. Pass one row for each corner of the sample.")
    (n, d), seen = points.shape, set(_bits(points, "X"))
    if len(seen) == 2**d:
        raise ValueError(f"X holds all {2**d} corners, so none is unseen. Pass a smaller sample.")
    exact = 2**d <= 2 * max(draws, n)
    wanted = 2**d - len(seen) if exact else draws
    total, left = 0.0, wanted
    while left:  # the draws come in blocks, so that memory does not grow with their number
        size = None if exact else min(2 * left, 1 + 2**20 // d)
        corners, labels = parity_dataset(d, size, int(rng.integers(2**63)), subset=subset)
        keep = np.flatnonzero([code not in seen for code in _bits(corners, "X")])[:left]
        values = as_vector(model(corners), "model(X)")
        if len(values) != len(corners):
            raise ValueError(f"model gave {len(values)} values for {len(corners)} rows. Return one for each.")
        total += float(LOSSES[loss](values, labels)[keep].sum())
        left -= len(keep)
    return total / wanted


class Trial(NamedTuple):
    """One point of a learning curve: the fit to ``parity_dataset(d, n, seed)``."""

    d: int  #: The dimension.
    n: int  #: The number of samples drawn.
    seed: int  #: The seed of the sample and of the search.
    seen: int  #: The number of distinct corners in the sample.
    norm: float  #: The fit's R-norm, which is an upper bound on the least norm.
    error: float  #: The fit's :func:`unseen_error`, or NaN if the sample holds every corner.


def _trial(d: int, n: int, seed: int) -> Trial:
    X, y = parity_dataset(d, n, seed)
    fit = solve(X, y, seed=seed, gap=1, progress=False)
    seen = len(set(_bits(X, "X")))
    return Trial(d, n, seed, seen, fit.upper, unseen_error(fit.network, X) if seen < 2**d else math.nan)


def learning_curve(
    d: int, sizes: Iterable[int], seeds: Iterable[int] = (0, 1, 2), *, n_jobs: int | None = None
) -> list[Trial]:
    r"""Minimise :math:`\|g\|_{\mathcal R}` on n random corners labelled by parity, and score the fit.

    :Returns: A :class:`Trial` for each n in ``sizes`` and, within it, each seed. ``n_jobs`` is joblib's.
    :References: Chapter 12b, which shows how the solver can miss the cheapest fit as d grows.

    >>> [(trial.n, trial.error > 1) for trial in rn.learning_curve(8, [20, 30], seeds=[0])]
    [(20, True), (30, True)]
    """
    from joblib import Parallel, delayed

    if not np.iterable(sizes) or not np.iterable(seeds):
        raise ValueError("sizes and seeds must be sequences of whole numbers, such as [10] for one.")
    d = as_count(d, "d")
    sizes = [as_count(n, "Each of the sizes") for n in sizes]
    seeds = [as_count(seed, "Each of the seeds", least=0) for seed in seeds]
    return Parallel(n_jobs)(delayed(_trial)(d, n, seed) for n in sizes for seed in seeds)
