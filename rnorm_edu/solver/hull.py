"""Tell the directions in which points really spread from those that only rounding made.

The affine part is free, so a fit would use a false direction, with huge weights, to shave its norm.
"""

import numpy as np

from .._arrays.inputs import DOUBLE_NOISE, Array

SINGLE_NOISE = float(np.finfo(np.float32).eps)
#: A scaler hides the offset that set a column's rounding. Kelvin, at 300 with a spread of 3, is this far off.
HIDDEN_OFFSET = 100
#: Single precision is never blamed for more than this share of a column's own spread.
MOST_BLAME = 1e-3


def hull(X: Array) -> Array:
    """Orthonormal columns that span the real directions. They are the axes if all are real."""
    centred = X - X[0]  # exact where the offset is large
    centred -= centred.mean(axis=0)
    noise = _noise(X, centred)
    U, spread, _ = np.linalg.svd(centred / np.where(noise > 0, noise, 1), full_matrices=False)
    rank = int((spread > np.sqrt(X.size)).sum())
    if rank == 0:
        return np.eye(X.shape[1], 1)  # one point lies on any line
    return np.eye(rank) if rank == X.shape[1] else np.linalg.qr(centred.T @ U[:, :rank]).Q


def _noise(X: Array, centred: Array) -> Array:
    """Each column's rounding error. Its values tell, since a table may mix types or have been converted."""
    size = np.abs(X).max(axis=0)
    spread = np.abs(centred).max(axis=0)
    with np.errstate(over="ignore"):
        single = (X.astype(np.float32) == X).all(axis=0)
    # Whole numbers are exact, up to the size at which their type has no others.
    exact = (X.round() == X).all(axis=0) & (size < np.where(single, 2.0**24, 2.0**53))
    standardised = np.abs(X.mean(axis=0)) < HIDDEN_OFFSET * SINGLE_NOISE * spread
    scaled = standardised | np.isclose(np.ptp(X, axis=0), 1)
    hidden_size = np.where(scaled, HIDDEN_OFFSET * spread / 2, size)
    coarse = np.minimum(SINGLE_NOISE * hidden_size, MOST_BLAME * spread)
    return np.where(exact, DOUBLE_NOISE * spread, np.maximum(DOUBLE_NOISE * size, single * coarse))
