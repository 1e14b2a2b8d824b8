"""The exact solution on a line: pull a string taut through a gate of half-height eps at each point.

The string bends only where a gate forces it to, so no profile has a smaller total change of slope.
The signs of its bends give the dual that proves it.
"""

from collections import deque

import numpy as np

from .inputs import ULP, Array

Post = tuple[float, float, int]  # the top or the bottom of a gate: position, height, index


def slope_changes(knots: Array, values: Array) -> Array:
    """The jump in slope at each inner knot of a piecewise-linear function."""
    return np.diff(np.diff(values) / np.diff(knots))


def taut_string(x: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """The indices of the gates that the string touches, and its heights there. ``x`` increases.

    Beyond its first and last contact the string goes on straight.
    """
    if len(x) == 1:
        return np.zeros(1, dtype=int), (low + high) / 2
    # Gates a rounding error wider keep the string from bending at points that lie on a line.
    margin = 2 * ULP * np.abs(low + high).max()
    bottom, top = low - margin, high + margin
    # Unless one line passes every gate, the last straight piece does not depend on where the string
    # starts. So one pass finds the right-hand end, and a pass back from there finds the rest.
    (x0, y0, _), (x1, y1, _) = _pull(x, bottom, top, (low[0] + high[0]) / 2)[-2:]
    end = y1 + (y1 - y0) / (x1 - x0) * (x[-1] - x1)
    _, heights, indices = np.array(_pull(-x[::-1], bottom[::-1], top[::-1], end))[::-1].T
    touched = len(x) - 1 - indices.astype(int)
    return touched, np.clip(heights, low[touched], high[touched])


def _slope(p: Post, q: Post) -> float:
    return (q[1] - p[1]) / (q[0] - p[0])


def _pull(x: Array, low: Array, high: Array, start: float) -> list[Post]:
    """The shortest path from height ``start`` at the first gate, leaving the last with the least turn."""
    path: list[Post] = [(float(x[0]), float(start), 0)]
    # The funnel: the shortest paths from the end of `path` to the top and the bottom of the last gate.
    tops: deque[Post] = deque()
    bottoms: deque[Post] = deque()
    for i, (position, bottom, top) in enumerate(zip(x[1:].tolist(), low[1:].tolist(), high[1:].tolist()), 1):
        for height, own, other, sign in (top, tops, bottoms, 1), (bottom, bottoms, tops, -1):
            post = (position, height, i)
            while own:
                before = own[-2] if len(own) > 1 else path[-1]
                if sign * _slope(before, own[-1]) < sign * _slope(before, post):
                    break
                own.pop()
            while not own and other and sign * _slope(path[-1], post) < sign * _slope(path[-1], other[0]):
                path.append(other.popleft())
            own.append(post)
    incoming = _slope(*path[-2:]) if len(path) > 1 else 0.0
    return [*path, min(tops[0], bottoms[0], key=lambda post: abs(_slope(path[-1], post) - incoming))]
