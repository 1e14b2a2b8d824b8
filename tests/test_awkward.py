"""Never a false proof: awkward tables, with each dual checked by a search that did not make it."""

import numpy as np
import pytest
from sklearn.datasets import load_wine
from tables import AWKWARD, awkward, checked, noise, planted, strongest_of

import rnorm_edu as rn
from rnorm_edu.solver import stages
from rnorm_edu.solver.pricing import Query
from rnorm_edu.solver.pricing.boxes import search_boxes
from rnorm_edu.solver.pricing.faces import Faces
from rnorm_edu.solver.runtime import Clock

#: A fit may miss its labels by 1e-6 of their range, and so be a little cheaper than an exact one.
GRACE = 1 + 2e-6


def by_boxes(X, dual):
    return search_boxes(X, 2e7, Query(dual, accuracy=1e-6)).neurons


def by_faces(X, dual):
    return Faces(X, Clock())(Query(dual)).neurons


def assert_the_dual_proves_the_bound(solution, X, y, search):
    X = X - X[0]
    dual = solution.dual
    assert np.abs(dual @ np.c_[X, np.ones(len(X))]).max() <= 1e-12 * np.abs(dual).sum() * np.abs(X).max()
    assert dual @ y >= solution.lower / GRACE
    assert 0.8 < strongest_of(search(X, dual), X, dual) <= GRACE


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("n, d, search", [(16, 2, by_faces), (13, 3, by_boxes), (10, 4, by_boxes)])
def test_both_row_orders_prove_the_same_optimum(kind, n, d, search):
    X = awkward(kind, n, d, seed=0)
    y = noise(len(X), 1)[1]
    first, second = rn.solve(X, y), rn.solve(X[::-1], y[::-1])
    assert max(first.lower, second.lower) <= min(first.upper, second.upper) * GRACE
    assert max(first.gap, second.gap) < 1e-3
    if not first.flat_directions:
        assert_the_dual_proves_the_bound(first, X, y, search)


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("d, width", [(2, 3), (3, 2)])
def test_no_bound_is_above_a_planted_network(kind, d, width):
    X = awkward(kind, 14, d, seed=1)
    y, norm = planted(X, width, seed=1)
    solution = rn.solve(X, y)
    assert solution.lower <= norm * GRACE
    assert solution.upper <= norm * 1.001


@pytest.mark.parametrize("kind", AWKWARD)
def test_the_faces_confirm_a_dual_from_boxes(kind, monkeypatch):
    X = awkward(kind, 12, 3, seed=2)
    y = noise(len(X), 1)[1]
    best = rn.solve(X, y).upper
    monkeypatch.setattr(stages, "faces_in_reach", lambda n, d: False)
    monkeypatch.setattr("rnorm_edu.solver.bounding.DEFAULT_WORK", 1e8)
    monkeypatch.setattr("rnorm_edu.solver.bounding.TRIAL_WORK", 1e7)
    solution = rn.solve(X, y)
    assert solution.lower <= best * GRACE
    assert strongest_of(by_faces(X - X[0], solution.dual), X - X[0], solution.dual) <= GRACE


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_far_apart_lattices_hide_no_neuron(seed):
    rng = np.random.default_rng(seed)
    X = rng.permutation(np.unique(rng.integers(0, 4, (24, 3)) + 1e4 * rng.integers(0, 2, (24, 1)), axis=0))
    y = rng.normal(size=len(X))
    first, second = rn.solve(X, y), rn.solve(X[::-1], y[::-1])
    assert first.status == second.status == "optimal"
    assert max(first.lower, second.lower) <= min(first.upper, second.upper) * GRACE
    assert seed != 2 or first.lower <= 18.51545
    assert_the_dual_proves_the_bound(first, X, y, by_boxes)


@pytest.mark.parametrize("decimals", [4, 6])
def test_rounded_shares_are_fitted(decimals):
    X = np.random.default_rng(0).dirichlet([1, 1, 1], 30).round(decimals)
    assert checked(X, abs(X[:, 0] - 0.3)).upper <= 2 * GRACE


def test_a_gate_that_just_excludes_every_plane_needs_neurons():
    X, y = np.r_[rn.cube(2), [[0, 0]]], np.array([0, 0, 0, 0, 1])
    assert checked(X, y, eps=0.49).upper == pytest.approx(0.02 * checked(X, y).upper, rel=1e-4)


def test_one_neuron_is_found_beside_a_column_a_thousand_times_wider():
    X = noise(80, 5)[0] * [1000, 1, 1, 1, 1]
    assert checked(X, abs(X[:, 1])).upper <= 2 * 1.01


def test_one_neuron_is_found_in_the_raw_wine_data():
    X = load_wine().data[:, [0, 1, 2, 3, 4, 6, 9, 12]]
    assert checked(X, np.maximum(X[:, 0] - np.median(X[:, 0]), 0)).upper <= 1.01


def test_three_planted_neurons_are_proved_optimal():
    X = noise(100, 3)[0]
    y, norm = planted(X, 3, seed=0)
    solution = checked(X, y)
    assert solution.status == "optimal"
    assert solution.upper <= norm * 1.00001


@pytest.mark.parametrize("side", [9, 17])
def test_grids_in_the_plane_are_proved(side):
    ticks = np.linspace(-1, 1, side)
    X = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    pyramid, bump = np.maximum(1 - 2 * np.abs(X).sum(axis=1), 0), np.exp(-4 * (X**2).sum(axis=1))
    assert checked(X, pyramid if side == 9 else bump).status == "optimal"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "kind, n, d, seed, margin",
    [
        ("near-duplicates", 15, 3, 119, False),
        ("near-duplicates", 7, 3, 149, True),
        ("percentages", 11, 3, 165, True),
        ("near-duplicates", 9, 3, 479, True),
        ("far-apart lattices", 9, 4, 682, True),
    ],
)
def test_gates_and_margins_survive_badly_conditioned_masters(kind, n, d, seed, margin):
    X = awkward(kind, n, d, seed)
    rng = np.random.default_rng(seed)
    rng.integers(4, size=3)
    y = rng.normal(size=len(X))
    for rows in slice(None), slice(None, None, -1):
        solution = rn.solve_margin(X[rows], np.sign(y[rows])) if margin else rn.solve(X[rows], y[rows], 0.2)
        assert solution.gap < 1e-3
