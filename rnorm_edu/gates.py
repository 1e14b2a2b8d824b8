"""The interval, or gate, that a fit must pass through at each distinct point."""

import numpy as np

from .inputs import ROUNDING, Array


def merge_gates(y: Array, eps: float, group: Array, relation: str) -> tuple[Array, Array, Array, Array]:
    """For each group of rows, the values within ``eps`` of all its labels.

    Returns the gates' bottoms and tops, and the rows that set each. ``relation`` says, for the
    error message, what the rows of a group have in common.
    """
    order = np.lexsort((y, group))
    ends = np.flatnonzero(np.r_[np.diff(group[order]) != 0, True])
    largest, smallest = order[ends], order[np.r_[0, ends[:-1] + 1]]
    spread = y[largest] - y[smallest]
    if (spread > 2 * eps + 4 * ROUNDING * np.abs(y).max()).any():
        i, j = sorted((smallest[spread.argmax()], largest[spread.argmax()]))
        raise ValueError(
            f"Rows {i} and {j} (counting from 0) {relation}, but have the labels {y[i]:.12g} and "
            f"{y[j]:.12g}. Average such labels, or use eps={spread.max() / 2:.15g}, the smallest "
            "that works."
        )
    low, high = y[largest] - eps, y[smallest] + eps
    return np.minimum(low, high), high, largest, smallest
