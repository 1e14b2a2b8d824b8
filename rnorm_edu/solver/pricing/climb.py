"""Pricing by local search: climb a smoothed correlation from many starts at once.

What it finds improves the fit. What it fails to find proves nothing.

Each neuron measures its steps by its own *spacing*, the spread of its inputs over the points. A step along an
axis then moves the inputs by a share of that, or turns the neuron by a small angle, whichever is less. So
columns of very different sizes are climbed as well as even ones. Some climbs take their measure from the
points nearest the kink alone, and turn about those, which copes with outliers and clusters.
"""

import numpy as np

from ..._arrays.inputs import Array
from . import Offer, Query, blocks, dot, unit

#: A blur rounds off |z| within this share of the spacing. A wide one sees far and a narrow one sees detail,
#: so each round draws its first blur, which then shrinks over a number of steps.
FAR_BLURS = 0.2, 0.35, 0.7
LAST_FAR_BLUR = 0.03
FAR_STEPS = 25
#: The fit's own neurons start from one of these multiples of the accuracy asked for, and end 30 times finer.
NEAR_BLURS = 1, 4, 16, 64
WIDEST_NEAR_BLUR = 0.4
NEAR_SHRINKAGE = np.geomspace(1, 1 / 30, 13)
#: New starts: jolted copies of the fit's neurons, this many for each, and one random neuron for every few.
COPIES, LEAST_COPIES = 1.5, 80
COPIES_PER_RANDOM = 6
#: For each of the fit's neurons, this many more start out facing a data point.
FACING = 0.4
#: A jolt turns a neuron by about this angle, which takes it off its peak but not far.
JOLT = 0.7
#: The share of near and of far climbs that are local, whose spacing is this many times the nearest points'.
NEAR_LOCAL, FAR_LOCAL, LOCAL_SPACING = 0.5, 0.15, 5
#: A step is this share of the blur, and keeps this share of the last step.
STRIDE, MOMENTUM = 0.4, 0.6
TINY = 1e-30


class Climber:
    """Works in single precision, on the points centred and turned to their principal axes."""

    def __init__(self, X: Array, rng: np.random.Generator) -> None:
        self.rng = rng
        self.mean = X.mean(axis=0)
        self.axes = np.linalg.svd(X - self.mean, full_matrices=False).Vh
        self.lifted = np.c_[(X - self.mean) @ self.axes.T, np.ones(len(X))].astype(np.float32)
        self.spread = self.lifted[:, :-1].std(axis=0) + np.float32(TINY**0.5)

    def __call__(self, query: Query) -> Offer:
        """The neurons reached from those of the fit, and from new starts."""
        W, b = query.neurons[:, :-1], query.neurons[:, -1]
        own = np.column_stack([W @ self.axes.T, b + W @ self.mean])
        count = max(int(COPIES * len(own)), LEAST_COPIES)
        fresh = np.concatenate([self._jolted(own, count), self._random(count // COPIES_PER_RANDOM)])
        # A neuron that faces a data point suits data with a symmetry, which random directions never hit.
        facing = self.rng.choice(self.lifted, int(FACING * len(own))) * np.r_[np.ones(len(self.spread)), 0]
        own = np.concatenate([own, facing[facing.any(axis=1)]])
        near = min(query.accuracy * self.rng.choice(NEAR_BLURS), WIDEST_NEAR_BLUR) * NEAR_SHRINKAGE
        far = np.geomspace(self.rng.choice(FAR_BLURS), LAST_FAR_BLUR, FAR_STEPS)
        dual = (query.dual / (np.abs(query.dual).max() + TINY)).astype(np.float32)
        from_own = self._climb(dual, own, near, local=self.rng.random() < NEAR_LOCAL)
        from_fresh = self._climb(dual, fresh, far, local=self.rng.random() < FAR_LOCAL)
        found = np.concatenate([from_own, from_fresh], dtype=float)
        W = found[:, :-1] @ self.axes
        return Offer(unit(np.column_stack([W, found[:, -1] - W @ self.mean])))

    def _scales(self, neurons: Array) -> tuple[Array, Array]:
        """Each neuron's spacing, and the size of a unit step in each entry of [w, b]."""
        stretched = neurons[:, :-1] * self.spread
        spacing = np.sqrt(dot(stretched, stretched) + TINY)
        return spacing, np.hstack([np.minimum(spacing / self.spread, 1), spacing])

    def _local_scales(self, distances: Array) -> tuple[Array, Array, Array]:
        """The same from the points nearest each kink, and their centre."""
        count = self.lifted.shape[1]
        nearest = np.argpartition(distances, count, axis=1)
        points = self.lifted[nearest[:, :count], :-1]
        spacing = LOCAL_SPACING * np.take_along_axis(distances, nearest[:, count, None], axis=1)
        spacing += np.finfo(np.float32).eps * self.spread.max()
        turns = spacing / np.maximum(points.std(axis=1), spacing)
        return spacing, np.hstack([turns, spacing]), points.mean(axis=1)

    def _jolted(self, neurons: Array, count: int) -> Array:
        copies = self.rng.choice(neurons, count)
        jolts = self.rng.normal(size=copies.shape) * self._scales(copies)[1]
        return copies + jolts * JOLT / len(self.spread) ** 0.5

    def _random(self, count: int) -> Array:
        """Kinks through random points, with spacings of every size that the axes have."""
        spacing = self.rng.choice(self.spread, (count, 1))
        W = self.rng.normal(size=(count, len(self.spread))) * np.minimum(spacing / self.spread, 1)
        return np.column_stack([W, -dot(W, self.rng.choice(self.lifted[:, :-1], count))])

    def _climb(self, dual: Array, starts: Array, blurs: Array, local: bool) -> Array:
        neurons = unit(starts).astype(np.float32)
        columns = np.ascontiguousarray(self.lifted.T)
        terms = self.lifted * dual[:, None]
        for block in blocks(neurons, len(dual)):
            inputs = block @ columns
            uphill = np.sign(np.abs(inputs) @ dual)[:, None]
            spacing, scales = self._scales(block)
            if local:
                spacing, scales, pivot = self._local_scales(np.abs(inputs))
            velocity = np.zeros_like(block)
            for blur in blurs.tolist():
                np.matmul(block / spacing, columns, out=inputs)
                step = inputs.clip(-blur, blur, out=inputs) @ terms  # the gradient of the blurred |z|
                step[:, :-1] -= dot(step, block) * block[:, :-1]  # growing w gains nothing
                if local:
                    step[:, :-1] -= step[:, -1:] * pivot
                step *= scales
                velocity *= MOMENTUM
                velocity += step * (uphill / np.sqrt(dot(step, step) + TINY))
                move = STRIDE * blur * scales * velocity
                if local:
                    move[:, -1:] -= dot(move[:, :-1], pivot)
                block[:] = unit(block + move)
        return neurons
