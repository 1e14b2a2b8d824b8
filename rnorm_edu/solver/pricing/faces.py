"""Exact pricing for few points: visit every face of their arrangement.

A face is a way for a hyperplane to sit among the points: through a set S of them, with each of the
others on a given side. On a face the correlation is ``g @ w`` for a fixed ``g``, so it peaks only
where ``w`` is the part of ``g`` perpendicular to S. Trying that neuron for every face finds the best.

Faces are listed from their vertices. That needs general position, so the points are nudged, and the most
that the nudge can change is added to the bound.
"""

import itertools
import math

import numpy as np

from ..._arrays.inputs import ROUNDING, Array
from ..runtime import Clock
from . import Offer, Query, summing_error
from .vertices import BITS, Vertices, as_integers, exact_copy, list_vertices

#: A dual's entry is about 1 / (distance to the nearest point). Such nudges cost about this much.
NUDGE_COST = 1e-7
#: Smaller nudges, relative to the columns, would leave too many signs to the integers.
LEAST_NUDGE = 3e-14
#: A direction that rounding may have turned by more than this is computed again, in integers.
MOST_DRIFT = 1e-9
#: Faces handled at once.
BLOCK = 2**16
#: The work of a pass that takes about a second, and whose table takes 70 MB.
MOST_WORK = 7e7
#: One vertex in this many, and no fewer than this, is worth another look with the next dual.
KEPT_ONE_IN = 30
LEAST_KEPT = 200
TINY = float(np.finfo(float).tiny)


def faces_in_reach(n: int, d: int) -> bool:
    """A vertex costs a look at every point, or at its 2ᵈ faces, which are ten times dearer."""
    return d <= 8 and math.comb(n, d) * max(n, 10 * 2**d) <= MOST_WORK


class Faces:
    """The vertices of the arrangement of the nudged points."""

    def __init__(self, X: Array, clock: Clock) -> None:
        n, d = X.shape
        nearest = np.sort(np.linalg.norm(X[:, None] - X, axis=2))[:, 1:2]
        size = np.maximum(NUDGE_COST * nearest / n, LEAST_NUDGE * np.abs(X).max(axis=0))
        self.points = X + size * np.random.default_rng(0).uniform(-1, 1, X.shape)
        self.nudges = np.linalg.norm(self.points - X, axis=1)
        self.lifted = np.column_stack([self.points, np.ones(n)])
        self.exact = exact_copy(self.lifted)
        self.diameter = np.linalg.norm(np.ptp(X, axis=0))
        # The choices of S among a vertex's d points, largest first: as masks, and as lists of members.
        self.subsets = np.array(sorted(itertools.product([0.0, 1.0], repeat=d), key=sum)[:0:-1])
        members = np.argsort(-self.subsets, axis=1, kind="stable")
        self.members = np.where(np.sort(self.subsets)[:, ::-1], members, members[:, :1]).T
        self.blocks = []
        unseen = itertools.combinations(range(n), d)
        while through := list(itertools.islice(unseen, BLOCK >> d)):
            clock.check()
            self.blocks.append(list_vertices(self.lifted, self.exact, np.array(through)))

    def __call__(self, query: Query) -> Offer:
        """Every neuron at which the correlation peaks."""
        found, kept, top = [], [], 0.0
        for block in self.blocks:
            query.clock.check()
            neurons, values, promising = self._peaks(query.dual, block)
            found.append(neurons)
            kept.append([part.take(promising, axis=1) for part in block])
            top = max(top, values.max(initial=0.0))
        shortlist = Vertices(*map(np.hstack, zip(*kept)))
        # A nudge moves a unit neuron's input by no more than its own length.
        nudged = np.abs(query.dual) @ self.nudges / 2
        bound = top * (1 + MOST_DRIFT) + nudged + 2 * summing_error(self.points, query.dual)
        return Offer(np.concatenate(found), bound, lambda later: Offer(self._peaks(later.dual, shortlist)[0]))

    def _peaks(self, dual: Array, vertices: Vertices) -> tuple[Array, Array, Array]:
        """The neurons that peak on these vertices' faces, their strengths, and the most promising vertices.

        Each face is a column. One is ruled out only if it is clear, despite rounding, that its neuron lies
        outside it. So the face of the highest peak never is.
        """
        S, owner, g = self._candidates(dual, vertices)
        own = vertices.through.take(owner, axis=1)
        through = np.take_along_axis(own, self.members.take(S, axis=1), axis=0)
        corners = self.lifted.T[:-1].take(through, axis=1)
        slope = g[:-1] - g[-1] * corners[:, 0]
        w, drift = _perpendicular(slope, corners, self.subsets.sum(axis=1)[S])
        noise = summing_error(self.points, dual)
        neurons, values = _unit_neurons(w, corners[:, 0])
        # Most neurons leave their face at one of the vertex's own points, which is quick to see.
        own_inputs = (self.lifted.T.take(own, axis=1) * neurons[:, None]).sum(axis=0)
        own_sides = np.take_along_axis(vertices.sides, vertices.through, axis=0).take(owner, axis=1)
        left = np.flatnonzero(self._inside(own_inputs * own_sides, (drift + noise) / values))

        inputs = self.lifted @ neurons.take(left, axis=1)
        promise = np.abs(dual @ np.abs(inputs))
        count = max(vertices.through.shape[1] // KEPT_ONE_IN, LEAST_KEPT)
        promising = owner[left[np.argsort(-promise)[:count]]]
        inputs *= vertices.sides.take(owner[left], axis=1)
        left = left[self._inside(inputs, (drift[left] + noise) / values[left])]

        if (doubt := left[drift[left] > MOST_DRIFT * values[left]]).size:
            w = _exactly_perpendicular(slope[:, doubt], self.exact.T[:-1, through[:, doubt]])
            neurons[:, doubt], values[doubt] = _unit_neurons(w, corners[:, 0, doubt])
            inputs = self.lifted @ neurons[:, doubt] * vertices.sides[:, owner[doubt]]
            values[doubt] *= self._inside(inputs, noise / values[doubt])
        left = left[values[left] > noise + 2 * math.sqrt(TINY)]
        return neurons.T[left], values[left], np.unique(promising)

    def _candidates(self, dual: Array, vertices: Vertices) -> tuple[Array, Array, Array]:
        """The set S, the vertex and the gradient g of each face on which the correlation could peak.

        At a peak the kinks on the hyperplane all bend one way, and moving the bias does not help.
        """
        g = (self.lifted.T * dual / 2) @ vertices.sides
        own = dual[vertices.through]
        leaving = own * np.take_along_axis(vertices.sides, vertices.through, axis=0)
        size = self.subsets @ np.abs(own)
        rounding = len(dual) * ROUNDING * np.abs(dual).sum()
        one_way = np.abs(self.subsets @ own) >= size - rounding
        level = np.abs(2 * g[-1] - self.subsets @ leaving) <= size + rounding
        S, owner = np.divmod(np.flatnonzero(one_way & level), own.shape[1])
        return S, owner, g.take(owner, axis=1)

    def _inside(self, sided: Array, angle: Array) -> Array:
        """Whether each neuron, or its opposite, could be in its face, if it may be turned by this angle."""
        return np.minimum(-sided.min(axis=0), sided.max(axis=0)) <= 2 * angle * self.diameter


def _unit_neurons(w: Array, anchors: Array) -> tuple[Array, Array]:
    """The columns [w, b] with kinks through the anchors, scaled by the lengths of w, and those lengths."""
    length = np.sqrt((w * w).sum(axis=0) + TINY)
    return np.vstack([w, -(w * anchors).sum(axis=0)]) / length, length


def _perpendicular(w: Array, corners: Array, counts: Array) -> tuple[Array, Array]:
    """The part of each w perpendicular to the edges among its first ``counts`` corners, and its error.

    This is Gram-Schmidt. An edge that is nearly a mix of earlier ones magnifies rounding, theirs included.
    """
    vectors = np.concatenate([corners[:, 1:] - corners[:, :1], w[:, None]], axis=1)
    lengths = np.sqrt((vectors * vectors).sum(axis=0))
    drift = np.full(len(counts), ROUNDING)
    for k in range(vectors.shape[1] - 1):
        live = np.count_nonzero(counts > k + 1)
        edge, rest = vectors[:, k : k + 1, :live], vectors[:, k + 1 :, :live]
        square = (edge * edge).sum(axis=0) + TINY
        rest -= (rest * edge).sum(axis=0) / square * edge
        drift[:live] *= 1 + lengths[k, :live] / np.sqrt(square[0] + (ROUNDING * lengths[k, :live]) ** 2)
    return vectors[:, -1], drift * lengths[-1]


def _exactly_perpendicular(w: Array, corners: Array) -> Array:
    """The same part of w, from corners that are integers. Those not in S repeat the first."""
    vectors = np.concatenate([corners[:, 1:] - corners[:, :1], as_integers(w)[:, None]], axis=1)
    while vectors.shape[1] > 1:
        edge, rest = vectors[:, :1], vectors[:, 1:]
        vectors = rest - (rest * edge).sum(axis=0) * edge // np.maximum((edge * edge).sum(axis=0), 1)
    return (vectors[:, 0] / 2**BITS).astype(float)
