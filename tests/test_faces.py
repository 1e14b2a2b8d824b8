"""A lower bound is true only if no neuron beats the complete search. Brute force looks for one."""

import itertools

import numpy as np
import pytest
from scipy.linalg import null_space
from tables import a_dual, lift, noise, strongest_of

from rnorm_edu.solver.pricing import BLOCK, Query, blocks, faces, reach
from rnorm_edu.solver.pricing.faces import Faces
from rnorm_edu.solver.pricing.line import price_line
from rnorm_edu.solver.pricing.plane import Sweep
from rnorm_edu.solver.pricing.vertices import _determinants, exact_copy, list_vertices
from rnorm_edu.solver.runtime import Clock, OutOfTime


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
    for seed in range(12):
        X = noise(d + spare, d, seed)[0]
        dual = a_dual(X, seed)
        offer = search(X, Clock())(Query(dual))
        best = brute_force(X, dual)
        assert 0 <= offer.bound - best < 1e-6
        assert strongest_of(offer.neurons, X, dual) == pytest.approx(best, rel=1e-5)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("cost", [faces.NUDGE_COST, 0.01])
def test_the_margin_covers_the_nudge_that_breaks_ties(seed, cost, monkeypatch):
    monkeypatch.setattr(faces, "NUDGE_COST", cost)
    X = np.array([[0.0, 0, 0], [1, 0, 0], [2, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1], [1, 0, 1]])
    search = Faces(X, Clock())
    dual = a_dual(X, seed)
    best = brute_force(X, dual)
    for scale in 1, 1e4:
        assert 0 <= search(Query(scale * dual)).bound / scale - best < 10 * cost


@pytest.mark.parametrize("seed", range(30))
def test_the_two_searches_agree_in_the_plane(seed, monkeypatch):
    monkeypatch.setattr(faces, "BLOCK", 200)
    X = np.unique(noise(25 if seed else 200, 2, seed)[0].round(2 - seed % 3), axis=0)
    query = Query(a_dual(X, seed))
    assert Sweep(X, Clock())(query).bound == pytest.approx(Faces(X, Clock())(query).bound, rel=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_running_sums_find_the_best_kink_on_a_line(seed):
    X = noise(12, 1, seed)[0]
    dual = a_dual(X, seed)
    offer = price_line(X, Query(dual))
    best = np.abs(dual @ np.maximum(X - X.T, 0)).max()
    assert 0 <= offer.bound - best < 1e-12
    assert strongest_of(offer.neurons, X, dual) == pytest.approx(best)


def test_the_nearby_search_finds_the_peak_of_a_dual_that_moved_a_little():
    X = noise(20, 3)[0]
    search = Faces(X, Clock())
    moved = a_dual(X) + 0.01 * a_dual(X, 1)
    offer = search(Query(a_dual(X))).nearby(Query(moved))
    assert offer.bound == np.inf
    assert strongest_of(offer.neurons, X, moved) == pytest.approx(search(Query(moved)).bound, rel=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_signs_too_small_for_floating_point_are_those_of_the_integers(seed):
    rng = np.random.default_rng(seed)
    lifted = lift(rng.integers(0, 3, (9, 3)) * (1 + 1e-15 * rng.normal(size=(9, 3))))
    exact = exact_copy(lifted)
    vertices = list_vertices(lifted, exact, np.array(list(itertools.combinations(range(9), 3))))
    for through, sides in zip(vertices.through.T, vertices.sides.T):
        a, b, c = exact[through]
        off = np.setdiff1d(range(9), through)
        truth = [1 if determinant([a, b, c, exact[j]]) > 0 else -1 for j in off]
        assert abs(sides[off] @ truth) == len(off)


def determinant(rows):
    """By expansion along the first row, in Python's integers."""
    if not rows:
        return 1
    minors = ([[*row[:k], *row[k + 1 :]] for row in rows[1:]] for k in range(len(rows)))
    return sum((-1) ** k * rows[0][k] * determinant(minor) for k, minor in enumerate(minors))


@pytest.mark.parametrize("n, d", [(6, 2), (5, 3), (7, 3), (7, 4)])
def test_every_face_is_listed_from_some_vertex(n, d):
    """A face is a vector of signs up to negation, and it is a vertex with some of its points moved off."""

    def face(signs, points, sides):
        signs[points] = sides
        return max(tuple(signs), tuple(-signs))

    for seed in range(3):
        search = Faces(np.random.default_rng(seed).normal(size=(n, d)), Clock())
        every, listed = set(), set()
        for V in map(list, itertools.combinations(range(n), d)):
            signs = np.sign(search.lifted @ null_space(search.lifted[V]))[:, 0]
            every |= {
                face(signs, V, sides) for sides in itertools.product([-1, 0, 1], repeat=d) if 0 in sides
            }
        for block in search.blocks:
            for V, sides in zip(block.through.T, block.sides.T):
                listed |= {face(1.0 * sides, V, sides[V] * (1 - S)) for S in search.subsets}
        assert listed == every


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_determinants_of_integers_are_exact(size):
    matrices = np.random.default_rng(size).integers(-(2**60), 2**60, (3, size, size)).astype(object)
    assert _determinants(matrices).tolist() == [determinant(matrix.tolist()) for matrix in matrices]


@pytest.mark.parametrize("d", [2, 3, 4])
def test_only_neurons_at_which_the_correlation_peaks_are_offered(d):
    X = noise(9, d)[0]
    dual, rng = a_dual(X), np.random.default_rng(0)
    neurons = Faces(X, Clock())(Query(dual)).neurons
    for neuron in neurons:  # no turn that keeps its kink on the same points gains anything
        free = null_space(lift(X)[np.abs(lift(X) @ neuron) < 1e-6])
        turned = neuron + 1e-4 * rng.normal(size=(20, free.shape[1])) @ free.T
        assert strongest_of(turned, X, dual) <= strongest_of(neuron[None], X, dual) + 1e-9
    assert len(np.unique(np.abs(neurons).round(5), axis=0)) > len(neurons) / 3


def test_points_in_general_position_need_no_integers(monkeypatch):
    monkeypatch.delattr("rnorm_edu.solver.pricing.vertices._determinants")
    monkeypatch.delattr(faces, "_exactly_perpendicular")
    X = noise(12, 3)[0]
    assert Faces(X, Clock())(Query(a_dual(X))).bound < np.inf


def test_on_a_line_only_the_peaks_are_offered():
    x = np.arange(7.0)
    dual = np.diff([0, 0, 1, 3, 2, -4, -1, 0, 0], 2)  # the correlation at each point, between zeros
    assert price_line(x[:, None], Query(dual)).neurons.tolist() == [[1, -2], [1, -4]]


@pytest.mark.parametrize("search", [Sweep, Faces])
def test_a_late_search_lists_nothing(search):
    with pytest.raises(OutOfTime):
        search(noise(9, 2)[0], Clock(deadline=0))


def test_a_late_pass_over_the_faces_stops():
    X = noise(9, 3)[0]
    with pytest.raises(OutOfTime):
        Faces(X, Clock())(Query(a_dual(X), clock=Clock(deadline=0)))


def test_the_faces_are_in_reach_while_their_work_is(monkeypatch):
    for n, d, work in (100, 3, 161_700 * 100), (12, 5, 792 * 320), (10, 8, 45 * 2560):
        for allowed in work, work - 1:
            monkeypatch.setattr(faces, "MOST_WORK", allowed)
            assert faces.faces_in_reach(n, d) == (allowed == work)
    assert not faces.faces_in_reach(9, 9)


def test_beyond_the_faces_fewer_rows_are_in_reach_in_more_dimensions():
    rows = np.array([reach.rows_in_reach(d) for d in range(3, 40)])
    assert (np.diff(rows) <= 0).all() and rows[-1] == 0
    assert (rows - np.arange(3, 40))[rows > 0].min() == reach.SPARE_ROWS
    assert rows[0] == reach.BOX_ROWS[3] < reach.rows_in_reach(3, patient=True)


def test_blocks_hold_every_row_once_and_fit_in_the_cache():
    rows = np.arange(5000)
    pieces = blocks(rows, 100)
    assert np.array_equal(np.concatenate(pieces), rows)
    assert BLOCK / 2 < 100 * len(pieces[0]) <= BLOCK
    assert len(blocks(rows[:0], 100)) == 1


@pytest.mark.parametrize("apart", [1, 1e-4, 1e-7])
def test_the_nudges_cost_a_proof_little_even_between_close_points(apart):
    X = noise(8, 3)[0]
    X[1] = X[0] + [apart, 0, 0]
    step = np.r_[1, -1, np.zeros(6)] / apart
    dual = step - lift(X) @ np.linalg.lstsq(lift(X), step)[0]
    offer = Faces(X, Clock())(Query(dual))
    assert offer.bound < strongest_of(offer.neurons, X, dual) * (1 + 5e-6)
