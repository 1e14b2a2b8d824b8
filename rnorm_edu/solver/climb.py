"""Pricing by local search: climb a smoothed correlation from many starts at once.

What it finds improves the fit. What it fails to find proves nothing.
"""

import numpy as np

from ..inputs import Array

#: Activations computed at once, to stay in the processor's cache.
BLOCK = 2**17


def unit(neurons: Array) -> Array:
    """Each row ``[w, b]`` scaled so that w has length 1."""
    W = neurons[:, :-1]
    return neurons / np.sqrt(np.einsum("ij,ij->i", W, W) + 1e-30)[:, None]


def random_neurons(X: Array, count: int, rng: np.random.Generator) -> Array:
    """Random directions, with kinks through each of the points in turn."""
    W = rng.normal(size=(count, X.shape[1]))
    return unit(np.c_[W, -np.einsum("ij,ij->i", W, X[np.resize(rng.permutation(len(X)), count)])])


class Climber:
    """Works in single precision, on the points centred and scaled to an average variance of 1."""

    def __init__(self, X: Array, rng: np.random.Generator) -> None:
        self.rng, self.mean, self.scale = rng, X.mean(axis=0), np.sqrt(X.var(axis=0).mean())
        self.lifted = np.c_[(X - self.mean) / self.scale, np.ones(len(X))].astype(np.float32)

    def __call__(self, dual: Array, support: Array, gap: float) -> Array:
        """The neurons reached from those of ``support``, followed by those from new starts.

        The smaller the master's duality ``gap``, the finer the detail that matters.
        """
        rng, points = self.rng, self.lifted[:, :-1]
        n, d = points.shape
        support = np.c_[support[:, :-1], (support[:, -1] + support[:, :-1] @ self.mean) / self.scale]
        count = max(n // 2, 60)
        jolted = rng.choice(support, count) + rng.normal(size=(count, d + 1)) * 0.7 / np.sqrt(d)
        fresh = np.r_[jolted, random_neurons(points, 2 * count // 3, rng)]
        toward_points = np.pad(rng.choice(points, 2 * n // 3), [(0, 0), (0, 1)])
        dual = (dual / np.abs(dual).max()).astype(np.float32)
        # A wide blur sees far and a narrow one sees detail, so the widths vary from round to round.
        near = min(0.4, gap * rng.choice([1, 4, 16, 64])) * np.geomspace(1, 0.03, 13)
        far = np.geomspace(rng.choice([0.2, 0.35, 0.7]), 0.03, 25)
        found = np.r_[self._climb(dual, np.r_[support, toward_points], near), self._climb(dual, fresh, far)]
        found = unit(found.astype(float))
        found[:, -1] = found[:, -1] * self.scale - found[:, :-1] @ self.mean
        return found

    def _climb(self, dual: Array, starts: Array, blurs: Array) -> Array:
        neurons = unit(starts).astype(np.float32)
        columns, terms = np.ascontiguousarray(self.lifted.T), self.lifted * dual[:, None]
        for block in np.array_split(neurons, -(-len(neurons) // max(64, BLOCK // len(dual)))):
            uphill, velocity = np.sign(np.abs(block @ columns) @ dual), np.zeros_like(block)
            for blur in blurs.tolist():
                Z = block @ columns
                gradient = Z.clip(-blur, blur, out=Z) @ terms  # of |z|, rounded off within the blur
                W = block[:, :-1]
                gradient[:, :-1] -= np.einsum("ij,ij->i", gradient[:, :-1], W)[:, None] * W
                gradient *= (uphill / np.sqrt(np.einsum("ij,ij->i", gradient, gradient) + 1e-30))[:, None]
                velocity *= 0.6
                velocity += gradient
                block[:] = unit(block + 0.4 * blur * velocity)
        return neurons
