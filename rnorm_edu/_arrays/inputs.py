"""Turn what a user passes into finite float arrays, or say what is wrong with it."""

import re
import reprlib
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Seed = int | np.random.Generator | np.random.SeedSequence | None

ULP = float(np.finfo(float).eps)
#: Numbers closer than this, relative to their size, may differ by a few roundings alone.
ROUNDING = 8 * ULP
#: The relative error that doubles are taken to carry, after the arithmetic that made them.
DOUBLE_NOISE = 4 * ROUNDING
#: The most numbers that a data set or a construction may hold: 2 GiB of floats.
MAX_ENTRIES = 2**28


def as_floats(values: Any, name: str) -> Array:
    """Finite floats of the same shape. The result may share memory with ``values``."""
    if hasattr(values, "toarray"):
        raise ValueError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    if hasattr(values, "detach"):  # numpy has no gradients, no devices and no bfloat16
        values = values.detach().cpu().double() if values.is_floating_point() else values.detach().cpu()
    masked = any(map(np.ma.isMaskedArray, values if isinstance(values, list | tuple) else [values]))
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"The rows of {name} differ in length. Give each the same length.") from error
    except (TypeError, RuntimeError) as error:
        raise ValueError(f"{name} cannot be read as one dense array of numbers: {error}") from error
    kinds = [array.dtype, *np.ravel(getattr(values, "dtypes", []))]  # a table may turn its dates into floats
    if any(re.match("date|time|duration|period", str(kind).lower()) for kind in kinds):
        raise ValueError(f"{name} holds dates or durations. Turn them into numbers, such as seconds.")
    if array.dtype.kind not in "biuf":
        array = np.asarray(values, dtype=object)
        for index, entry in np.ndenumerate(array):
            if not isinstance(entry, Real | Decimal | np.bool_) or isinstance(entry, np.timedelta64):
                kind = "the text " if isinstance(entry, str | bytes) else ""
                raise ValueError(f"{name} has {kind}{entry!r}{_place(index)}, which is not a real number.")
    array = np.ma.array(values, float).filled(np.nan) if masked else array.astype(float, copy=False)
    if not np.isfinite(array).all():
        index = tuple(np.argwhere(~np.isfinite(array))[0])
        what = "NaN (a missing value)" if np.isnan(array[index]) else "infinity"
        raise ValueError(f"{name} has {what}{_place(index)}. Fill it in, or drop that row.")
    return array


def _place(index: tuple[int, ...]) -> str:
    parts = [f"{axis} {i}" for axis, i in zip(("row", "column"), index)]
    return f" at {', '.join(parts)} (counting from 0)" if parts else ""


def as_vector(values: ArrayLike, name: str) -> Array:
    """A flat array, from a sequence or a single column."""
    array = as_floats(values, name)
    if array.ndim > 2 or (array.ndim == 2 and array.shape[1] != 1):
        raise ValueError(f"{name} has shape {array.shape}. Pass a flat sequence or a single column.")
    return array.reshape(-1)


def as_points(X: ArrayLike) -> Array:
    """Points as an (n, d) array. A flat ``X`` is n points on a line."""
    points = as_floats(X, "X")
    if points.ndim not in (1, 2):
        raise ValueError(f"X has shape {points.shape}. Pass one row for each point.")
    if points.size == 0:
        raise ValueError(f"X is empty (shape {points.shape}). Pass at least one row and one column.")
    return points.reshape(len(points), -1)


def as_data(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Points as an (n, d) array and labels as an (n,) array."""
    points, labels = as_points(X), as_vector(y, "y")
    if len(points) != len(labels):
        raise ValueError(f"X and y have {len(points)} rows and {len(labels)} labels. Pass one for each row.")
    return points, labels


def as_direction(direction: ArrayLike, d: int | None = None) -> Array:
    """A vector that is not zero, with ``d`` entries if that is given."""
    w = as_vector(direction, "direction")
    if d not in (None, len(w)):
        raise ValueError(f"direction has {len(w)} entries, but the points have {d} coordinates.")
    if not w.any():
        raise ValueError("direction is zero. Pass a vector with an entry that is not zero.")
    return w


def check_signs(signs: Array, name: str) -> None:
    """Refuse any entry but -1 and 1."""
    if (wrong := signs[np.abs(signs) != 1]).size:
        raise ValueError(f"{name} must hold only -1 and 1, not {wrong[0]}. For bits, pass 1 - 2 * {name}.")


def as_count(value: Any, name: str, least: int = 1) -> int:
    """A whole number, no less than ``least``."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not whole or value < least:
        raise ValueError(f"{name} must be a whole number, at least {least}, not {reprlib.repr(value)}.")
    return int(value)


def as_nonnegative(value: Any, name: str) -> float:
    """A finite number, zero or above."""
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be one finite number that is not negative, not {reprlib.repr(value)}.")
    return float(value)


def as_positive(value: Any, name: str, below: float = np.inf) -> float:
    """A number strictly between 0 and ``below``."""
    if not isinstance(value, Real) or not 0 < float(value) < below:
        raise ValueError(f"{name} must be a number above 0 and below {below:g}, not {reprlib.repr(value)}.")
    return float(value)


def as_seed(seed: Seed) -> np.random.Generator:
    """The generator that ``seed`` starts. A generator is passed on as it is."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError) as error:
        raise ValueError(f"seed must be a whole number, at least 0, or a Generator, not {seed!r}.") from error


def check_size(rows: float, columns: int, what: str, instead: str) -> None:
    """Refuse a table that is too large, before it is made. ``instead`` says what to use."""
    most = MAX_ENTRIES // columns
    if rows > most:
        raise ValueError(f"{what} is too large: the limit is 2 GiB, or {most:,} × {columns:,}. {instead}")
