"""The complete searches, against a cone program for each activation pattern."""

import itertools

import cvxpy as cp
import numpy as np
import pytest

import rnorm_edu as rn
from rnorm_edu.reference import activation_patterns
from rnorm_edu.solver import faces, sweep
from rnorm_edu.solver.certificate import spectral_bound


def a_dual(X, seed):
    lifted, raw = np.c_[X, np.ones(len(X))], np.random.default_rng([seed, 1]).normal(size=len(X))
    return raw - lifted @ np.linalg.lstsq(lifted, raw)[0]


def largest_correlation(X, dual):
    on, lifted = activation_patterns(X).T, np.c_[X, np.ones(len(X))]
    best = 0
    for sign in 1, -1:
        neurons = cp.Variable((lifted.shape[1], on.shape[1]))
        correlations = sign * dual @ cp.multiply(on, lifted @ neurons)
        allowed = [cp.multiply(2 * on - 1, lifted @ neurons) >= 0, cp.norm(neurons[:-1], axis=0) <= 1]
        cp.Problem(cp.Maximize(cp.sum(correlations)), allowed).solve(solver=cp.CLARABEL)
        best = max(best, correlations.value.max())
    return best


RNG = np.random.default_rng(0)
SHAPES = {
    "line": RNG.normal(size=(9, 1)),
    "plane": RNG.normal(size=(11, 2)),
    "grid": np.array(list(itertools.product(range(3), range(4))), dtype=float),
    "circle": np.c_[np.cos(np.arange(8) * np.pi / 4), np.sin(np.arange(8) * np.pi / 4)].round(4),
    "space": RNG.normal(size=(9, 3)),
    "cube and centre": np.r_[rn.cube(3), [[0, 0, 0]]],
    "four dimensions": RNG.normal(size=(8, 4)),
    "barely more points than dimensions": RNG.normal(size=(7, 5)),
}


@pytest.mark.parametrize("X", SHAPES.values(), ids=SHAPES)
def test_the_search_finds_the_largest_correlation(X):
    for seed in range(2):
        dual = a_dual(X, seed)
        certificate, truth = rn.check_dual(X, dual, dual), largest_correlation(X, dual)
        assert truth > 0.1
        assert certificate.correlation == pytest.approx(truth, rel=1e-5)
        assert abs(dual @ certificate.neuron(X)) == pytest.approx(truth, rel=1e-5)
        assert abs(dual @ certificate.neuron(X)) <= certificate.correlation
        assert certificate.lower == pytest.approx(dual @ dual / truth, rel=1e-5)
        assert truth <= spectral_bound(X, dual) * (1 + 1e-6)


@pytest.mark.parametrize("seed", range(30))
def test_the_two_searches_agree_in_the_plane(seed, monkeypatch):
    monkeypatch.setattr(sweep, "BLOCK", 100)
    monkeypatch.setattr(faces, "BLOCK", 200)
    X = np.unique(np.random.default_rng(seed).normal(size=(25, 2)).round(seed % 3), axis=0)
    dual = a_dual(X, seed)
    swept, listed = (max(top for _, top in search(X)(dual)) for search in (sweep.Sweep, faces.Faces))
    assert swept <= listed <= swept * (1 + 1e-6)


@pytest.mark.parametrize("seed", range(30))
def test_the_order_of_the_rows_hides_no_face(seed):
    rng = np.random.default_rng(seed)
    d = 3 + seed % 3
    X = np.unique(rng.normal(size=(d + 2 + seed % 7, d)).round(2 * (seed % 2)), axis=0)
    dual = a_dual(X, seed)
    orders = [rng.permutation(len(X)) for _ in range(6)]
    found = [rn.check_dual(X[order], dual[order], dual[order]).correlation for order in orders]
    assert found == pytest.approx([found[0]] * 6, rel=1e-5)


def test_an_affine_part_proves_nothing():
    X, y = rn.parity_dataset(3)
    assert rn.check_dual(X, y, 5 + X[:, 0]).lower == 0
    assert rn.check_dual(X, y + X[:, 0], y + 9 * X[:, 0]).lower == pytest.approx(4 * 3**0.5, rel=1e-5)
    assert rn.check_dual(X, y, -y).lower == 0


def test_beyond_a_complete_search_the_bound_is_loose_but_true():
    X, y = rn.parity_dataset(8)
    certificate = rn.check_dual(X, y, y, eps=0.25)
    assert certificate.neuron is None
    assert certificate.lower == pytest.approx(1.5)


def test_a_dual_of_the_wrong_length_is_refused():
    with pytest.raises(ValueError, match="2 entries for 3 rows"):
        rn.check_dual([0, 1, 2], [0, 1, 0], [1, 2])
