"""The puzzles of Beat the solver: points in the unit disc, with the solver's answer and its dual."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arrays.inputs import Array
from ..datasets import parity_dataset
from ..network import Network
from ..solver.api import solve

MOST_POINTS = 16
SPREAD = 0.7  #: The distance of the farthest point from the disc's centre.


def ring(n: int) -> tuple[Array, Array]:
    """Points on the unit circle, with labels that alternate."""
    angles = 2 * np.pi * np.arange(n) / n
    return np.c_[np.cos(angles), np.sin(angles)], (-1.0) ** np.arange(n)


EXAMPLES = {
    "Square": parity_dataset(2),
    "Peak": (np.r_[ring(4)[0], [[0, 0]]], np.array([-1, -1, -1, -1, 1])),
    "Ring of 6": ring(6),
    "Ring of 8": ring(8),
}


def puzzle(name: str, X: Array, y: Array) -> dict[str, Any]:
    """The data moved into the disc, and solved. A length there is ``scale`` times as long in the data."""
    centred = X - (X.min(axis=0) + X.max(axis=0)) / 2
    scale = float(np.linalg.norm(centred, axis=1).max()) / SPREAD
    question = {"points": (centred / scale).tolist(), "labels": y.tolist(), "scale": scale}
    return {"name": name, **question, **solved(centred / scale, y, scale)}


def solved(points: ArrayLike, labels: ArrayLike, scale: float) -> dict[str, Any]:
    """The optimum, its kinks, a dual whose best correlation is 1, and a ridge's kinks to start from."""
    solution = solve(points, labels, progress=False)
    dual = solution.dual * solution.lower / (solution.dual @ np.asarray(labels) or 1)
    return {
        "upper": solution.upper / scale,
        "proved": solution.status == "optimal",
        "dual": dual.tolist(),
        "answer": _kinks(solution.network.simplified()),
        "start": _parallel_kinks(np.unique(points, axis=0)),
    }


def reply(question: dict[str, Any]) -> dict[str, Any]:
    """What the kernel tells a reader who has changed the points."""
    try:
        answer = solved(question["points"], question["labels"], question["scale"])
    except ValueError as error:
        return {"view": question["view"], "error": str(error)}
    return {"view": question["view"], "solved": answer}


def _kinks(net: Network) -> list[dict[str, float]]:
    return [{"angle": np.arctan2(w[1], w[0]), "offset": -b} for w, b in zip(net.weights, net.biases)]


def _parallel_kinks(points: Array) -> list[dict[str, float]]:
    """A kink through each inner point, across the direction that keeps the points farthest apart."""
    angles = np.radians(np.arange(180))
    places = np.sort(points @ [np.cos(angles), np.sin(angles)], axis=0)
    least_gaps = np.diff(places, axis=0).min(axis=0, initial=np.inf)
    best = least_gaps.round(9).argmax()  # the first of those that tie
    return [{"angle": angles[best], "offset": place} for place in np.unique(places[:, best])[1:-1]]
