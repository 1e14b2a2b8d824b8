"""Find the rows of a table that are equal up to rounding."""

import numpy as np
from numpy.typing import ArrayLike

from .inputs import ROUNDING, Array


def equal_rows(table: Array, tolerance: ArrayLike) -> tuple[Array, Array]:
    """The first row of each group of equal rows, and each row's group.

    ``tolerance`` broadcasts against ``table``. Groups are split one column at a time, at each
    gap above the tolerance. Rounding to a grid instead would part neighbours across a grid line.
    """
    slack = np.broadcast_to(tolerance, table.shape)
    leader = np.zeros(len(table), dtype=int)
    rows = np.arange(len(table))  # those that still share a group, sorted by group
    for column in range(table.shape[1]):
        values = table[rows, column]
        if (np.abs(values - table[leader[rows], column]) <= slack[rows, column]).all():
            continue
        order = np.lexsort((values, leader[rows]))
        rows, gaps = rows[order], np.diff(values[order]) > slack[rows[order[1:]], column]
        starts = np.flatnonzero(np.r_[True, gaps | (np.diff(leader[rows]) != 0)])
        sizes = np.diff(np.r_[starts, len(rows)])
        leader[rows] = np.repeat(np.minimum.reduceat(rows, starts), sizes)
        rows = rows[np.repeat(sizes > 1, sizes)]
    return np.unique(leader, return_inverse=True)


def lengths(W: Array) -> Array:
    """The length of each row, to a rounding. Scaling by a power of 2 keeps the squares from overflowing."""
    power = np.frexp(np.abs(W).max(axis=1))[1]
    return np.ldexp(np.linalg.norm(np.ldexp(W, -power[:, None]), axis=1), power)


def equal_planes(planes: Array, radius: float) -> tuple[Array, Array]:
    """The same as :func:`equal_rows`, for unit neurons [w, b] that are equal or opposite on a ball."""
    generic = np.random.default_rng(0).normal(size=planes.shape[1] - 1)  # tells w from -w
    side = np.where(planes[:, :-1] @ generic < 0, -1, 1)
    tolerance = np.full(planes.shape, ROUNDING)
    tolerance[:, -1] *= np.abs(planes[:, -1]) if radius == np.inf else radius
    return equal_rows(planes * side[:, None], tolerance)
