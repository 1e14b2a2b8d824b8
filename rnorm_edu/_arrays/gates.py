"""The interval, or gate, that a fit must pass through at each distinct point."""

import numpy as np

from .grouping import equal_rows
from .inputs import DOUBLE_NOISE, Array


def merge_gates(y: Array, eps: float, group: Array, relation: str, remedy: str = "") -> tuple[Array, Array]:
    """For each group, the rows with the largest and the smallest label: they set its gate's bottom and top.

    A gate with no room is an error, for whose message ``relation`` says what a group's rows share.
    """
    order = np.lexsort((y, group))
    ends = np.flatnonzero(np.r_[np.diff(group[order]) != 0, True])
    largest, smallest = order[ends], order[np.r_[0, ends[:-1] + 1]]
    spread = y[largest] - y[smallest]
    if (spread > 2 * eps + DOUBLE_NOISE * np.abs(y).max()).any():
        i, j = sorted((smallest[spread.argmax()], largest[spread.argmax()]))
        remedy = remedy or "Average such labels, or use eps={eps}, the smallest that works."
        raise ValueError(
            f"Rows {i} and {j} (counting from 0) {relation}, but have the labels {y[i]:.12g} and "
            f"{y[j]:.12g}. " + remedy.format(eps=f"{spread.max() / 2:.15g}")
        )
    return largest, smallest


def distinct_rows(X: Array, y: Array) -> Array:
    """The first row at each distinct point. Rows at one point must have one label."""
    first, group = equal_rows(X, 0.0)
    merge_gates(y, 0.0, group, "are the same point", "Average such labels.")
    return first
