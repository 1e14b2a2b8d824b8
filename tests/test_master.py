"""The interior-point method, against HiGHS and against the linear system that it abbreviates."""

import numpy as np
import pytest
from scipy.optimize import linprog

from rnorm_edu.solver import master
from rnorm_edu.solver.climb import random_neurons
from rnorm_edu.solver.problem import standardise


def a_master(n, eps, seed=0):
    rng = np.random.default_rng(seed)
    problem = standardise(rng.normal(size=(n, 3)), rng.normal(size=n), eps)
    return problem, problem.features(random_neurons(problem.X, 4 * n, rng))


def least_cost(problem, A):
    m, table = A.shape[1], np.c_[A, -A, problem.affine, np.eye(len(A))]
    bounds = [(0, None)] * (2 * m) + [(None, None)] * 4 + [(-s, s) for s in problem.slack]
    return linprog(np.arange(table.shape[1]) < 2 * m, A_eq=table, b_eq=problem.y, bounds=bounds).fun


@pytest.fixture
def factorisations(monkeypatch):
    calls, solver = [], master.weighted_solver
    monkeypatch.setattr(master, "weighted_solver", lambda *parts: calls.append(1) or solver(*parts))
    return calls


@pytest.mark.parametrize("eps", [0, 0.3])
@pytest.mark.parametrize("n, gap", [(20, 1e-7), (70, 1e-3)], ids=["double", "single precision"])
def test_the_fit_and_its_dual_both_reach_the_linear_programs_value(n, gap, eps, factorisations):
    problem, A = a_master(n, eps)
    fit, value = master.solve_master(problem, A, gap), pytest.approx(least_cost(problem, A), rel=2 * gap)
    assert fit.cost == value and problem.dual_value(fit.dual) == value
    assert np.abs(fit.dual @ A).max() <= 1 + 1e-6
    assert np.abs(fit.dual @ problem.affine).max() < 1e-6
    assert (np.abs(fit.errors) <= problem.slack + 1e-12).all()
    assert np.abs(problem.without_affine(A @ fit.coefficients + fit.errors - problem.y)).max() < 10 * gap
    assert len(factorisations) <= 20


@pytest.mark.parametrize("eps", [0, 0.3])
def test_a_warm_start_reaches_the_same_value_in_fewer_steps(eps, factorisations):
    problem, A = a_master(30, eps)
    start = master.solve_master(problem, A, 1e-3)
    factorisations.clear()
    cold = master.solve_master(problem, A, 1e-6)
    steps = len(factorisations)
    assert master.solve_master(problem, A, 1e-6, start).cost == pytest.approx(cold.cost, rel=2e-6)
    assert len(factorisations) - steps < steps


@pytest.mark.parametrize("give", [0, 1])
@pytest.mark.parametrize("route", ["Cholesky", "QR"])
def test_the_newton_step_solves_the_bordered_system(route, give, monkeypatch):
    if route == "QR":
        monkeypatch.setitem(master.TINY_PIVOT, "float64", 2.0)
    (problem, A), rng = a_master(12, 0), np.random.default_rng(1)
    weights, diagonal, r, Q = rng.random(48), give * rng.random(12), rng.normal(size=12), problem.affine
    system = np.block([[(A * weights) @ A.T + np.diag(diagonal), Q], [Q.T, np.zeros((4, 4))]])
    step = np.linalg.solve(system, np.r_[r, np.zeros(4)])[:12]
    assert master.weighted_solver(A, weights, diagonal, Q)(r) == pytest.approx(step, rel=1e-8)
