"""The interior-point method, against HiGHS and against the linear system that it abbreviates."""

import cvxpy as cp
import numpy as np
import pytest
from scipy.optimize import linprog

from rnorm_edu.solver import newton
from rnorm_edu.solver.frame import standardise
from rnorm_edu.solver.master import Master
from rnorm_edu.solver.pricing import random_neurons
from rnorm_edu.solver.runtime import Clock


def a_master(n, eps=0.0, width=None, **options):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(n, 3)), rng.normal(size=n)
    _, problem = standardise(X, np.sign(y) if "margin" in options else y, eps, **options)
    return problem, problem.features(random_neurons(problem.X, width or 4 * n, rng))


def solve_master(problem, A, gap, start=None):
    return Master(problem, A, gap).solve(start, Clock())


def least_cost(problem, A):
    m, table = A.shape[1], np.c_[A, -A, problem.affine, np.eye(len(A))]
    bounds = [(0, None)] * (2 * m) + [(None, None)] * 4 + [(-s, s) for s in problem.slack]
    return linprog(np.arange(table.shape[1]) < 2 * m, A_eq=table, b_eq=problem.y, bounds=bounds).fun


def dual_value(problem, dual):
    return dual @ (problem.target - problem.give * dual / 2) - np.abs(dual) @ problem.slack


@pytest.fixture
def factorisations(monkeypatch):
    calls, factorise = [], Master._factorise
    monkeypatch.setattr(Master, "_factorise", lambda *parts: calls.append(1) or factorise(*parts))
    return calls


@pytest.mark.parametrize("eps", [0, 0.3])
@pytest.mark.parametrize("n, gap", [(20, 1e-7), (70, 1e-3)], ids=["double", "single precision"])
def test_the_fit_and_its_dual_both_reach_the_linear_programs_value(n, gap, eps, factorisations):
    problem, A = a_master(n, eps)
    fit, value = solve_master(problem, A, gap), pytest.approx(least_cost(problem, A), rel=2 * gap)
    assert fit.cost == value and dual_value(problem, fit.dual) == value
    assert np.abs(fit.dual @ A).max() <= 1 + 1e-6
    assert np.abs(fit.dual @ problem.affine).max() < 1e-6
    assert (np.abs(fit.errors) <= problem.slack + 1e-12).all()
    assert np.abs(problem.without_affine(A @ fit.coefficients + fit.errors - problem.y)).max() < 10 * gap
    assert len(factorisations) <= 20


@pytest.mark.parametrize("eps", [0, 0.3])
def test_a_warm_start_reaches_the_same_value_in_fewer_steps(eps, factorisations):
    problem, A = a_master(30, eps)
    start = solve_master(problem, A, 1e-3)
    factorisations.clear()
    cold = solve_master(problem, A, 1e-6)
    steps = len(factorisations)
    assert solve_master(problem, A, 1e-6, start).cost == pytest.approx(cold.cost, rel=2e-6)
    assert len(factorisations) - steps < steps


@pytest.mark.parametrize("give", [0, 1])
@pytest.mark.parametrize("route", ["Cholesky", "QR"])
def test_the_newton_step_solves_the_bordered_system(route, give, monkeypatch):
    if route == "QR":
        monkeypatch.setitem(newton.TINY_PIVOT, np.float64, 2.0)
    (problem, A), rng = a_master(12, 0), np.random.default_rng(1)
    weights, diagonal, r, Q = rng.random(48), give * rng.random(12), rng.normal(size=12), problem.affine
    system = np.block([[(A * weights) @ A.T + np.diag(diagonal), Q], [Q.T, np.zeros((4, 4))]])
    step = np.linalg.solve(system, np.r_[r, np.zeros(4)])[:12]
    assert newton.by_points(A, weights, diagonal, Q)(r) == pytest.approx(step, rel=1e-8)
    if give:
        assert newton.by_neurons(A, Q, diagonal)(weights)(r) == pytest.approx(step, rel=1e-8)


@pytest.mark.parametrize("width", [10, 80], ids=["by neurons", "by points"])
def test_under_decay_the_master_is_the_lasso(width):
    problem, A = a_master(30, width=width, decay=0.005)
    a = cp.Variable(width)
    loss = cp.sum_squares(problem.target - A @ a) / (2 * problem.give[0])
    value = cp.Problem(cp.Minimize(cp.norm1(a) + loss)).solve(cp.CLARABEL)
    fit = solve_master(problem, A, 1e-7)
    assert fit.cost == pytest.approx(value, rel=1e-6) == dual_value(problem, fit.dual)
    assert fit.coefficients == pytest.approx(a.value, abs=1e-3)


def test_with_a_margin_the_master_is_a_linear_program_with_one_wall():
    problem, A = a_master(20, margin=True)
    table = problem.y[:, None] * np.c_[A, -A, problem.affine, -problem.affine]
    value = linprog(np.arange(168) < 160, A_ub=-table, b_ub=-(problem.y**2)).fun
    fit = solve_master(problem, A, 1e-7)
    assert fit.cost == pytest.approx(value, rel=1e-6) == dual_value(problem, fit.dual)
    assert (fit.dual * problem.y > -1e-9).all()


def test_the_leverages_add_up_to_the_number_of_free_entries_in_the_dual():
    problem, A = a_master(40)
    master = Master(problem, A, 1e-2)
    master.solve(None, Clock())
    assert master.wobble(np.random.default_rng(0))[1].sum() == pytest.approx(40 - 4, rel=0.2)
