"""The complete searches, against a cone program for each activation pattern."""

import itertools

import cvxpy as cp
import numpy as np
import pytest
from tables import a_dual, noise

import rnorm_edu as rn
from rnorm_edu.reference import activation_patterns
from rnorm_edu.solver import certificate as proofs
from rnorm_edu.solver.certificate import admissible, prove, spectral_bound
from rnorm_edu.solver.frame import standardise
from rnorm_edu.solver.pricing import Offer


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


def test_beyond_every_search_the_bound_is_loose_but_true():
    X, y = rn.parity_dataset(8)
    certificate = rn.check_dual(X, y, y, eps=0.25)
    assert certificate.neuron is None
    assert certificate.lower == pytest.approx(1.5)


def test_a_dual_of_the_wrong_length_is_refused():
    with pytest.raises(ValueError, match="2 entries for 3 rows"):
        rn.check_dual([0, 1, 2], [0, 1, 0], [1, 2])


@pytest.mark.parametrize("size", [1e-3, 1e-9])
def test_a_dual_with_a_stray_affine_part_proves_no_more_than_the_optimum(size):
    X, y = rn.parity_dataset(2)
    _, problem = standardise(X, y + 1000 * X[:, 0])
    dual = problem.target + size * problem.X[:, 0]
    assert 0 < prove(problem, dual, 2**0.5).lower < 8**0.5 * (1 - size)


def test_under_decay_the_best_multiple_of_the_dual_is_used():
    for decay, least in (0.05, 0.0775), (1, 1 / 9):  # Exercise 16.1
        for size in 1e-3, 1e3:
            certificate = rn.check_dual([-1, 0, 1], [1, 0, 1], size * np.array([1, -2, 1]), decay=decay)
            assert certificate.lower == pytest.approx(least)


def test_a_margin_takes_no_credit_for_entries_that_pull():
    x, y = np.arange(-2.0, 3), np.array([1, 1, -1, 1, 1])  # the least norm is 4
    assert rn.check_dual(x, y, [0, 1, -2, 1, 0], margin=True).lower == pytest.approx(4)
    pulling = [-1, 3, -4, 3, -1]
    assert rn.check_dual(x, y, pulling).lower > 4
    assert rn.check_dual(x, y, pulling, margin=True).lower <= 4


@pytest.mark.parametrize("seed", range(8))
def test_no_dual_proves_anything_about_classes_that_a_line_separates(seed):
    X, dual = noise(8, 2, seed)
    y = np.sign(X[:, 0] - np.median(X[:, 0]))
    assert rn.check_dual(X, y, dual, margin=True).lower < 1e-9
    assert rn.check_dual(X, y, np.abs(dual) * y, margin=True).lower < 1e-9


def test_an_admissible_dual_for_a_margin_keeps_the_labels_signs():
    X, y = noise(30, 2)
    _, problem = standardise(X, np.sign(y), margin=True)
    dual = admissible(problem, problem.y + 0.8 * noise(30, 2, 1)[1])
    assert (dual * problem.y >= 0).all()
    assert np.abs(dual @ problem.lifted).max() < 1e-12


def test_the_spectral_bound_on_three_points_is_the_weighted_one_by_hand():
    assert spectral_bound(np.array([[4.0], [5], [6]]), np.array([1, -2, 1])) == pytest.approx(2**0.5)


def test_the_spectral_bound_on_parity_is_half_the_number_of_points_wherever_they_lie():
    X, dual = rn.parity_dataset(4)
    assert spectral_bound(X + 9, dual) == pytest.approx(4 * 4 / 2)


@pytest.mark.parametrize("size", [1e-200, 1e-9, 1e9, 1e200])
@pytest.mark.parametrize("d", [3, 8])
def test_the_size_of_a_dual_scales_its_correlation_and_not_its_bound(size, d):
    X, y = rn.parity_dataset(d)
    plain, scaled = rn.check_dual(X, y, y), rn.check_dual(8 * X, y, size * y)
    assert scaled.correlation / size == pytest.approx(8 * plain.correlation, rel=1e-5)
    assert scaled.lower == pytest.approx(plain.lower / 8, rel=1e-5)


def test_a_dual_that_is_all_affine_proves_only_the_spread_at_equal_rows():
    certificate = rn.check_dual([0, 0, 1, 2], [10, 30, 0, 0], [0.05, 0.05, 0.2, 0.3], decay=0.1)
    assert (certificate.lower, certificate.correlation, certificate.neuron) == (pytest.approx(25), 0, None)


def test_a_dual_on_few_rows_of_a_large_table_is_checked_on_those_alone():
    X, dual = noise(3000, 4)[0], np.zeros(3000)
    dual[::400] = a_dual(X[::400])
    alone = rn.check_dual(X[::400], dual[::400], dual[::400])
    assert rn.check_dual(X, dual, dual).lower == pytest.approx(alone.lower, rel=1e-5)


@pytest.mark.parametrize(
    "found, bound, patient", [(0.9, 1.1, True), (1.05, 1.1, False), (0.8, 0.9, False), (0.9, np.inf, True)]
)
def test_a_check_is_patient_only_if_no_neuron_may_be_above_1(found, bound, patient, monkeypatch):
    X, budgets = noise(40, 6)[0], []
    dual, neuron = a_dual(X), np.eye(1, 7)
    dual *= found / abs(dual @ np.maximum(X[:, 0], 0))

    def bound_all(X, budget, query, enough=0):
        budgets.append((budget, enough))
        return Offer(neuron, bound)

    monkeypatch.setattr(proofs, "bound_all", bound_all)
    assert proofs._strongest(X, dual).bound == min(bound, spectral_bound(X, dual))
    assert budgets == [(proofs.CHECK_WORK, 0)] + [(proofs.PATIENT_WORK, 1)] * patient


@pytest.mark.parametrize("dual", [[-1, 3, -4, 3, -1], [0, 1, -2, 1.001, 0]], ids=["pulls", "affine part"])
def test_a_margins_dual_that_is_not_admissible_proves_nothing(dual):
    problem = standardise(np.arange(-2.0, 3)[:, None], np.array([1.0, 1, -1, 1, 1]), margin=True)[1]
    proof = prove(problem, np.array(dual, dtype=float), 1)
    assert proof.lower == 0 and not proof.dual.any()
