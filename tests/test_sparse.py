"""Thinning a network keeps its values at the points, and never raises its cost."""

import numpy as np
import pytest

from rnorm_edu.solver.frame import standardise
from rnorm_edu.solver.master import Fit, Master
from rnorm_edu.solver.pricing import random_neurons
from rnorm_edu.solver.runtime import Clock
from rnorm_edu.solver.sparse import _mend, _pivot_out, merge_alike, sparsify, sparsify_in_haste, to_vertex


def a_pool(eps=0.0, seed=0):
    rng = np.random.default_rng(seed)
    _, problem = standardise(rng.normal(size=(15, 2)), rng.normal(size=15), eps)
    neurons = random_neurons(problem.X, 60, rng)
    return problem, neurons, problem.features(neurons)


@pytest.mark.parametrize("seed", range(5))
def test_a_vertex_has_the_same_values_no_more_cost_and_few_neurons(seed):
    problem, _, A = a_pool(seed=seed)
    a = np.random.default_rng(seed).normal(size=60)
    sparse = to_vertex(problem, A, a)
    assert A @ sparse == pytest.approx(A @ a, abs=1e-9)
    assert np.abs(sparse).sum() <= np.abs(a).sum()
    assert np.count_nonzero(sparse) <= 15 - 3
    assert (sparse * a >= -1e-12).all()


@pytest.mark.parametrize("light, leaves", [(1e-15, 1), (1e-6, 0)])
def test_a_neuron_does_not_leave_the_basis_for_a_weight_of_rounding_size(light, leaves):
    basis = np.array([0, 1])
    _pivot_out(np.array([[1e3], [1]]), basis, np.ones(2), np.array([2]), cost=np.array([light, 2, 1]))
    assert basis[leaves] == 2 and basis[1 - leaves] == 1 - leaves


@pytest.mark.parametrize("width", [1e-6, 1])
@pytest.mark.parametrize("weight", [1.0, 1e18])
def test_a_hasty_finish_adds_neurons_until_a_pool_of_copies_can_fit(width, weight):
    rng = np.random.default_rng(0)
    _, problem = standardise(rng.normal(size=(60, 2)) * [1, width], rng.normal(size=60))
    neurons = np.tile(random_neurons(problem.X, 10, rng), (8, 1))
    net = sparsify_in_haste(problem, neurons, weight * rng.normal(size=80), np.zeros(60), rng)
    assert net(problem.X) == pytest.approx(problem.y, abs=1e-6)


def test_a_hasty_finish_stays_wide_if_thinning_spoils_the_fit(monkeypatch):
    monkeypatch.setattr("rnorm_edu.solver.sparse.to_vertex", lambda problem, A, a: 1.001 * a)
    problem, neurons, _ = a_pool()
    net = sparsify_in_haste(problem, neurons, np.ones(60), np.zeros(15), np.random.default_rng(0))
    assert net(problem.X) == pytest.approx(problem.y, abs=1e-9)


@pytest.mark.parametrize("side", [1, -1])
def test_neurons_merge_only_if_they_split_the_points_alike_and_share_a_sign(side):
    X = np.array([[0.0, 0], [2, 0], [4, 0], [4, 1]])
    neurons = np.array([[0.8, 0.6, -1], side * np.array([0.8, -0.6, -1]), [1, 0, -3], [1, 0, -1]])
    merged, a = merge_alike(X, neurons, np.array([1.0, 1, 5, -7]))
    assert merged * np.sign(merged[:, :1]) == pytest.approx(np.array([[1, 0, -1.25], [1, 0, -3], [1, 0, -1]]))
    assert a == pytest.approx([1.6, 5, -7])


@pytest.mark.parametrize("eps", [0, 0.3])
def test_the_sparse_network_passes_every_gate_at_the_masters_cost(eps):
    problem, neurons, A = a_pool(eps)
    fit = Master(problem, A, 5e-8).solve(None, Clock())
    net = sparsify(problem, neurons, A, fit)
    assert (np.abs(net(problem.X) - problem.y) <= problem.slack + 1e-7).all()
    assert net.rnorm() <= fit.cost * (1 + 1e-6)


def test_a_tiny_neuron_stays_if_the_fit_needs_it():
    x, neurons, a = np.linspace(-1, 1, 5), np.array([[1, 0.5], [1, -0.5]]), np.array([1, 8e-6])
    frame, problem = standardise(x[:, None], np.maximum(x[:, None] + neurons[:, 1], 0) @ a)
    fit = Fit(a / frame.height, np.zeros(5), np.zeros(5), a.sum() / frame.height, misfit=0, gap=1e-3)
    net = sparsify(problem, neurons, problem.features(neurons), fit)
    assert net.coefficients * frame.height == pytest.approx(a)


@pytest.mark.parametrize("eps", [0, 0.3])
@pytest.mark.parametrize("width", [60, 3, 0])
def test_a_hasty_finish_passes_every_gate_however_few_neurons_it_is_given(eps, width):
    rng = np.random.default_rng(1)
    problem, neurons, A = a_pool(eps)
    fit = Master(problem, A, 0.1).solve(None, Clock(deadline=0))
    net = sparsify_in_haste(problem, neurons[:width], fit.coefficients[:width], fit.errors, rng)
    assert (np.abs(net(problem.X) - problem.y) <= problem.slack + 1e-9).all()
    assert net.width <= 15 - 3


@pytest.mark.parametrize("eps", [0, 0.3])
def test_mending_closes_a_small_miss_and_hardly_moves_the_weights(eps):
    problem, _, A = a_pool(eps)
    fit = Master(problem, A, 1e-9).solve(None, Clock())
    used = np.abs(fit.coefficients) > 1e-5
    off = fit.coefficients[used] + 1e-5 * np.random.default_rng(0).normal(size=used.sum())
    a, errors = _mend(problem, A[:, used], off, fit.errors, dust=1e-4)
    assert problem.without_affine(problem.y - A[:, used] @ a - errors) == pytest.approx(0, abs=1e-12)
    assert problem.overshoot(errors).max() < 1e-8
    assert a == pytest.approx(fit.coefficients[used], abs=1e-4)


def test_mending_buys_no_tiny_gain_with_huge_weights():
    problem, _, A = a_pool()
    twins = np.c_[A[:, 0], A[:, 0] + 1e-9 * problem.target]
    assert np.abs(_mend(problem, twins, np.zeros(2), problem.target * (1 - 1e-8), dust=1e-6)[0]).max() < 1e-3


@pytest.mark.parametrize("miss, refused", [(1e-7, False), (1e-5, True)])
def test_a_pool_that_cannot_fit_gives_no_network(miss, refused):
    x, neurons = np.linspace(-1, 1, 5), np.array([[1.0, 0]])
    problem = standardise(x[:, None], 4 * np.abs(x) + miss * np.array([1, -2, 0, 2, -1]))[1]
    A = problem.features(neurons)
    a = np.linalg.lstsq(A, problem.target)[0]
    fit = Fit(a, np.zeros(5), np.zeros(5), a.sum(), misfit=0, gap=0)
    assert (sparsify(problem, neurons, A, fit) is None) == refused


@pytest.mark.parametrize("kind", [{}, {"eps": 0.3}, {"decay": 0.003}], ids=["exact", "gates", "decay"])
def test_a_hasty_finish_of_a_finished_fit_loses_nothing(kind):
    rng = np.random.default_rng(0)
    problem = standardise(rng.normal(size=(15, 2)), rng.normal(size=15), **kind)[1]
    neurons = random_neurons(problem.X, 60, rng)
    fit = Master(problem, problem.features(neurons), 1e-8).solve(None, Clock())
    net = sparsify_in_haste(problem, neurons, fit.coefficients, fit.errors, rng)
    assert net.rnorm() + problem.loss(problem.y - net(problem.X)) <= fit.cost * (1 + 1e-5)


def test_under_decay_a_hasty_finish_has_the_best_affine_part_for_its_neurons():
    rng = np.random.default_rng(0)
    problem = standardise(rng.normal(size=(15, 2)), rng.normal(size=15), decay=0.01)[1]
    neurons, a = random_neurons(problem.X, 3, rng), np.array([1.0, -2, 3])
    net = sparsify_in_haste(problem, neurons, a, np.zeros(15), rng)
    assert problem.y - net(problem.X) == pytest.approx(problem.target - problem.features(neurons) @ a)


def test_a_margins_fit_gets_the_tamest_affine_part_that_clears_it():
    x, neurons = np.array([[-1.0], [0], [1]]), np.array([[1.0, 0]])
    problem = standardise(x, np.array([1.0, -1, 1]), margin=True)[1]
    A, a = problem.features(neurons), np.array([20.0])
    errors = problem.target - A @ a + 3 * x[:, 0] * problem.y[0] / 2  # tilted, and still beyond the margin
    net = sparsify(problem, neurons, A, Fit(a, errors, np.zeros(3), 20, misfit=0, gap=0))
    assert net(x)[0] == pytest.approx(net(x)[2])
