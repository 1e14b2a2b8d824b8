"""Pricing by branch and bound (chapter 3): cover the neurons with boxes, and halve any that may hold a peak.

On a box, the input of point i is z + δ with |δ| ≤ ρ. With t = clip(z / ρ, −1, 1),

    t (z + δ)  ≤  |z + δ|  ≤  t (z + δ) + ρ (1 − t²).

So the correlation is linear on the box, but for an error from the few points whose kinks cross it. Nothing
here needs general position, and the bound is true wherever the search stops.
"""

from collections.abc import Callable

import numpy as np

from ..._arrays.inputs import Array
from ..runtime import Clock
from . import BLOCK, Offer, Query, strengths, unit

#: A box costs as much as this many points, besides the points themselves.
OVERHEAD = 100
#: Single precision is used while its rounding is below this share of what is left unproved.
SINGLE_SHARE = 0.15
#: Halvings of each side, after which a box is as small as a rounding error.
MAX_HALVINGS = 45
#: A direction this much thinner than the widest is left out of the boxes, and bounded apart.
FLAT = 1e-10
#: Boxes handled at once.
BATCH = 2**13
#: The strongest centres of each size of box are offered.
KEEP = 300
#: As many boxes as fit in half a gigabyte.
MAX_BEAM = 2**21
#: Past its budget, the beam narrows as this power of the work done.
TAPER = 8


class Relaxation:
    """The bound on boxes, for one dual. A column θ = (u, b) is a neuron on the whitened points."""

    def __init__(self, X: Array, dual: Array) -> None:
        order = np.argsort(-dual)  # the positive entries first
        X, dual = X[order], dual[order]
        self.positive = np.count_nonzero(dual > 0)
        share = np.abs(dual) + np.abs(dual).mean() / 100  # or a weightless point could land far out
        share /= share.sum()
        self.mean = share @ X
        _, spread, axes = np.linalg.svd((X - self.mean) * np.sqrt(share)[:, None], full_matrices=False)
        real = spread > FLAT * spread[0]
        self.axes = axes[real]
        #: The most that the directions left out can add to a strength.
        self.left_out = np.abs(dual) @ np.linalg.norm((X - self.mean) @ axes[~real].T, axis=1) / 2
        #: w = (stretch · u) @ axes
        self.stretch = 1 / spread[real]
        self.lifted = np.c_[(X - self.mean) @ self.axes.T * self.stretch, np.ones(len(X))]
        self.dual = dual / 2
        #: No sum below has terms larger than this, for each unit of each side of θ.
        self.leverage = np.abs(self.dual) @ np.abs(self.lifted)
        self.turning = (np.abs(self.dual) @ np.abs(X - self.mean)).sum() * self.stretch

    def first_boxes(self) -> list[tuple[Array, Array]]:
        """Centres and half-widths. Up to sign and scale, one entry of u is 1 and the rest are within ±1."""
        d = len(self.stretch)
        reach = np.abs(self.lifted[:, :d]).sum(axis=1).max()  # a larger bias misses every point
        return [
            (np.eye(d + 1)[:, [k]], np.r_[np.arange(d) != k, 2.0 ** np.ceil(np.log2(reach))])
            for k in range(d)
        ]

    def neurons(self, centres: Array) -> Array:
        W = (centres[:-1].T * self.stretch) @ self.axes
        return unit(np.c_[W, centres[-1] - W @ self.mean])

    def rounding(self, dtype: type) -> Array:
        """What rounding can hide, for each unit of each side of θ.

        A sum of n products is off by at most n half-ulps of the sum of their sizes, in any order. An error
        of d + 2 half-ulps in z moves the upper line by twice that at most, and whitening rounds as z does.
        """
        n, sides = self.lifted.shape
        whitening = np.r_[self.turning, 0] * sides * np.finfo(float).eps
        return self.leverage * (n / 2 + 2 * sides + 4) * float(np.finfo(dtype).eps) + whitening

    def linearise(self, half: Array, dtype: type) -> Callable[[Array], tuple[Array, Array]]:
        """For these half-widths, the map from centres to the linear part's slopes and its two errors."""
        rho = np.abs(self.lifted) @ half
        scaled = (self.lifted / rho[:, None]).astype(dtype)
        terms = (self.lifted.T * self.dual).astype(dtype, order="C")
        above, below = np.split((np.abs(self.dual) * rho).astype(dtype), [self.positive])
        step = max(BLOCK * 2 // (len(rho) * scaled.itemsize), 64)

        def at(centres: Array) -> tuple[Array, Array]:
            slopes = np.empty_like(centres)
            squares: Array = np.empty((2, centres.shape[1]), dtype)
            table = np.empty((len(rho), step), dtype)
            for i in range(0, centres.shape[1], step):
                part = slice(i, i + step)
                t = np.matmul(scaled, centres[:, part], out=table[:, : centres.shape[1] - i])
                t.clip(-1, 1, out=t)
                slopes[:, part] = terms @ t
                np.square(t, out=t)
                squares[0, part] = above @ t[: self.positive]
                squares[1, part] = below @ t[self.positive :]
            return slopes, np.array([[above.sum()], [below.sum()]]) - squares

        return at

    def assess(
        self, centres: Array, half: Array, level: float, dtype: type, clock: Clock
    ) -> tuple[Array, Array]:
        """For each box, a bound on its strengths above ``level``, and a guess at its centre's strength."""
        linear = self.linearise(half, dtype)
        rounding: Array = self.rounding(dtype).astype(dtype)
        half = half.astype(dtype)
        stretch = np.r_[self.stretch, 0].astype(dtype)[:, None]
        bounds, guesses = [], []
        for i in range(0, centres.shape[1], BATCH):
            clock.check()
            theta: Array = centres[:, i : i + BATCH].astype(dtype)
            slopes, errors = linear(theta)
            middle = np.einsum("ij,ij->j", slopes, theta)
            w = stretch * theta
            length = np.sqrt(np.einsum("ij,ij->j", w, w))
            tangent = w * stretch * (level / length)  # level · ‖w‖ ≥ tangent · θ for every θ
            above = middle + errors[0] + half @ np.abs(slopes - tangent)
            below = errors[1] - middle + half @ np.abs(slopes + tangent)
            size = np.abs(theta)
            excess = np.maximum(above, below) - level * length + rounding @ size + rounding @ half
            nearest = stretch * np.maximum(size - half[:, None], 0)
            shortest = np.sqrt(np.einsum("ij,ij->j", nearest, nearest))
            bounds.append(level + excess / shortest)
            guesses.append(np.abs(middle) / length)
        return np.concatenate(bounds), np.concatenate(guesses)

    def halve(self, centres: Array, half: Array, level: float) -> tuple[Array, Array]:
        """Cut the side that most loosens the bound, by the kinks that it crosses or by the curve of ‖w‖."""
        sample = centres[:, :: max(centres.shape[1] // 64, 1)]
        nearest = self.stretch[:, None] * np.maximum(np.abs(sample[:-1]) - half[:-1, None], 0)
        shortest = np.linalg.norm(nearest, axis=0).mean()
        kinks = self.linearise(half, np.float64)(sample)[1].mean()
        reach = self.stretch * half[:-1]
        curve = level * np.minimum(reach, reach**2 / (2 * shortest))
        side = (kinks * self.leverage * half / (self.leverage @ half) + np.r_[curve, 0]).argmax()
        shift = np.eye(len(half))[side] * half / 2
        return np.concatenate([centres - shift[:, None], centres + shift[:, None]], axis=1), half - shift


def search_boxes(X: Array, budget: float, query: Query, enough: float = 0.0) -> Offer:
    """Drop each box that cannot beat ``level``, and halve the rest, until none is left.

    The level starts at ``enough``. It rises to stay the query's accuracy above the best neuron seen, and
    to leave only as many boxes as a ``budget`` of work can pay for. The last level is the bound.
    """
    if np.count_nonzero(query.dual) < 2:
        return Offer(np.empty((0, X.shape[1] + 1)))
    boxes = Relaxation(X, query.dual)
    lifted = np.c_[X, np.ones(len(X))]
    groups = boxes.first_boxes()
    single_rounding = boxes.rounding(np.float32).sum() / boxes.stretch.min()
    found = []
    level, best, work = enough, 0.0, 0.0
    for _ in range(MAX_HALVINGS * lifted.shape[1]):
        single = single_rounding < SINGLE_SHARE * (level - best)
        dtype = np.float32 if single else np.float64
        bounds, guesses = zip(*(boxes.assess(*group, level, dtype, query.clock) for group in groups))
        for (centres, _), guess in zip(groups, guesses):
            top = np.argpartition(-guess, min(KEEP, len(guess) - 1))[:KEEP]
            found.append(boxes.neurons(centres[:, top]))
            best = max(best, strengths(lifted, query.dual, found[-1]).max())
        every = np.concatenate(bounds)
        price = (len(X) + OVERHEAD) * (1 if single else 2)
        work += len(every) * price
        # The boxes are most numerous for about one halving of each side.
        affordable = min(budget / (2 * price * (lifted.shape[1] + 1)), MAX_BEAM)
        beam = int(affordable / max(work / budget, 1) ** TAPER) + 1
        level = max(level, best * (1 + query.accuracy))
        if len(every) > beam:
            level = max(level, float(np.partition(every, -beam)[-beam]))
        groups = [(centres[:, ~(bound <= level)], half) for (centres, half), bound in zip(groups, bounds)]
        groups = [boxes.halve(centres, half, level) for centres, half in groups if centres.size]
        if not groups:
            break
    return Offer(np.concatenate(found), max(level, float(every.max())) + boxes.left_out, None, work)
