"""A lower bound is true only if no neuron beats the complete search. Brute force looks for one."""

import itertools

import numpy as np
import pytest
from scipy.linalg import null_space

from rnorm_edu.solver.certificate import rounding_margin
from rnorm_edu.solver.faces import Faces
from rnorm_edu.solver.sweep import Sweep


def brute_force(X, dual):
    """The best correlation, over every set of points on the kink and every set that is on."""
    (n, d), best = X.shape, 0
    on = np.array(list(itertools.product([0, 1], repeat=n)))
    for size in range(1, d + 1):
        for through in itertools.combinations(X, size):
            offsets, free = X - through[0], null_space(np.array(through) - through[0])
            W = (on * dual) @ offsets @ free @ free.T
            W = W[np.linalg.norm(W, axis=1) > 1e-6]
            values = np.maximum(W @ offsets.T, 0) @ dual / np.linalg.norm(W, axis=1)
            best = max(best, np.abs(values).max(initial=0))
    return best


@pytest.mark.parametrize("search, d", [(Sweep, 2), (Faces, 2), (Faces, 3), (Faces, 4)])
@pytest.mark.parametrize("spare", [2, 3])
def test_the_bound_is_never_below_the_best_neuron_and_barely_above_it(search, d, spare):
    rng = np.random.default_rng(0)
    for _ in range(12):
        X = rng.normal(size=(d + spare, d))
        dual = null_space(np.c_[X, np.ones(len(X))].T) @ rng.normal(size=spare - 1)
        bound = max(top for _, top in search(X)(dual)) + rounding_margin(X, dual)
        assert -1e-13 < bound - brute_force(X, dual) < 1e-6


@pytest.mark.parametrize("seed", range(10))
def test_the_margin_covers_the_nudge_that_breaks_ties(seed):
    X = np.array([[0.0, 0, 0], [1, 0, 0], [2, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1], [1, 0, 1]])
    search = Faces(X)
    dual = null_space(np.c_[X, np.ones(7)].T) @ np.random.default_rng(seed).normal(size=3)
    best = brute_force(X, dual)
    for scale in 1, 1e4:  # a larger dual needs a smaller nudge
        assert 0 <= max(top for _, top in search(scale * dual)) - scale * best < 1e-6


@pytest.mark.parametrize("n, d", [(6, 2), (5, 3), (7, 3), (7, 4)])
def test_every_face_is_listed_from_some_vertex(n, d):
    """A face is a vector of signs up to negation, and it is a vertex with some of its points moved off."""

    def face(signs, points, sides):
        signs[points] = sides
        return max(tuple(signs), tuple(-signs))

    for seed in range(3):
        search = Faces(np.random.default_rng(seed).normal(size=(n, d)))
        search._prepare(1e-9)
        every, listed = set(), set()
        for V in map(list, itertools.combinations(range(n), d)):
            signs = np.sign(search.lifted @ null_space(search.lifted[V]))[:, 0]
            every |= {
                face(signs, V, sides) for sides in itertools.product([-1, 0, 1], repeat=d) if 0 in sides
            }
        for block in search._vertices():
            for V, on, leaves_on in zip(*block):
                listed |= {face(2.0 * on - 1, V, (2 * leaves_on - 1) * (1 - S)) for S in search.subsets}
        assert listed == every
