"""The interior-point method, against HiGHS and against the linear system that it abbreviates."""

import cvxpy as cp
import numpy as np
import pytest
from scipy.optimize import linprog

from rnorm_edu.solver import newton
from rnorm_edu.solver.frame import standardise
from rnorm_edu.solver.master import MAX_STEPS, ROOM, Master, Point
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


KINDS = {"exact": {}, "gates": {"eps": 0.3}, "decay": {"decay": 0.005}, "margin": {"margin": True}}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("warm", [False, True])
def test_the_first_point_is_inside_and_central_though_new_neurons_cut_off_the_old_dual(kind, warm):
    problem, A = a_master(20, **KINDS[kind])
    old = solve_master(problem, A[:, :50], 1e-2)
    start = old._replace(coefficients=np.r_[old.coefficients, np.zeros(30)]) if warm else None
    x, z, dual = Master(problem, A, 1e-2)._first_point(start)
    assert (x > 0).all() and (z > 0).all()
    assert z[:160] == pytest.approx(np.r_[1 - dual @ A, 1 + dual @ A])
    mu = (x * z).min()
    assert np.median(x * z) == pytest.approx(mu)
    assert x[160:] * z[160:] == pytest.approx(mu)
    if kind == "gates":
        assert x[160:180] + x[180:] == pytest.approx(2 * problem.slack)
        assert z[160:180] - z[180:] == pytest.approx(dual)
    if warm:  # the dual only shrinks, and the gap that this opens is shared among the neurons and walls
        shrink = dual @ old.dual / (old.dual @ old.dual)
        assert dual == pytest.approx(shrink * old.dual)
        assert 0.25 < np.abs(dual @ A).max() < 1
        assert mu * len(x) / 2 == pytest.approx((1 - shrink) * np.abs(old.coefficients).sum())
        assert (x[:160] >= np.r_[start.coefficients, -start.coefficients]).all()


@pytest.mark.parametrize("kind", KINDS)
def test_a_whole_step_meets_every_linear_condition(kind):
    problem, A = a_master(12, **KINDS[kind])
    master, rng = Master(problem, A, 1e-6), np.random.default_rng(0)
    point = master._first_point(None)
    wish = rng.normal(size=len(point.x))
    step = master._newton(point, master._read(point)[1])(wish)
    assert step.x + point.x / point.z * step.z == pytest.approx(wish)
    end = Point(*(here + move for here, move in zip(point, step)))
    assert master._read(end)[0].misfit < 1e-9
    assert end.z[:96] == pytest.approx(np.r_[1 - end.dual @ A, 1 + end.dual @ A])
    if len(problem.walls):  # the walls' forces add up to the dual, but for a faint pull toward a margin
        pull = (problem.walls * end.z[96:].reshape(-1, 12)).sum(axis=0) - end.dual
        faint = (kind == "margin") / (ROOM * 97)
        assert pull == pytest.approx(faint * problem.walls[0], abs=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_a_fit_reports_its_own_cost_misfit_and_gap(kind):
    problem, A = a_master(20, **KINDS[kind])
    fit = solve_master(problem, A, 1e-3)
    assert fit.cost == pytest.approx(np.abs(fit.coefficients).sum() + problem.loss(fit.errors))
    assert fit.gap / 10 < 1 - dual_value(problem, fit.dual) / fit.cost <= fit.gap
    assert 1e-4 < fit.gap <= 1e-3  # no tighter than asked, which would leave the dual off centre
    early = Master(problem, A, 1e-3).solve(None, Clock(deadline=0))
    left = problem.without_affine(problem.y - early.errors - A @ early.coefficients)
    assert early.misfit == pytest.approx(np.abs(left).max(), abs=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_master_needs_few_steps_and_a_restart_fewer(kind, factorisations):
    problem, A = a_master(40, **KINDS[kind])
    start = solve_master(problem, A, 1e-3)
    cold = len(factorisations)
    solve_master(problem, A, 5e-4, start)
    assert cold <= 15 and len(factorisations) - cold <= 4


def test_a_gap_beyond_floating_point_is_given_up_at_the_best_fit(factorisations):
    problem, A = a_master(20)
    fit = solve_master(problem, A, 1e-18)
    assert fit.cost == pytest.approx(least_cost(problem, A), rel=1e-7)
    assert len(factorisations) <= MAX_STEPS


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_restart_that_jams_begins_again_from_the_centre():
    problem, A = a_master(20)
    cold = solve_master(problem, A, 1e-6)
    useless = cold._replace(coefficients=np.full(80, 1e300))
    assert solve_master(problem, A, 1e-6, useless).cost == pytest.approx(cold.cost, rel=2e-6)


@pytest.mark.parametrize(
    "kind, n, width, gap, route",
    [
        ("exact", 20, 80, 1e-2, "float64"),
        ("exact", 200, 400, 1e-2, "float32"),
        ("exact", 200, 400, 1e-7, "float64"),
        ("exact", 200, 199, 1e-2, "float32"),
        ("decay", 200, 400, 1e-2, "float32"),
        ("decay", 200, 50, 1e-7, "neurons"),
        ("gates", 200, 150, 1e-2, "neurons"),
        ("margin", 200, 150, 1e-2, "neurons"),
        ("gates", 200, 150, 1e-7, "float64"),
    ],
)
def test_a_step_takes_the_cheapest_route_that_is_accurate_enough(kind, n, width, gap, route, monkeypatch):
    taken = []

    def by_points(A, *rest):
        taken.append(A.dtype.name)
        return newton.by_points(A, *rest)

    def by_neurons(*parts):
        taken.append("neurons")
        return newton.by_neurons(*parts)

    monkeypatch.setattr("rnorm_edu.solver.master.by_points", by_points)
    monkeypatch.setattr("rnorm_edu.solver.master.by_neurons", by_neurons)
    solve_master(*a_master(n, width=width, **KINDS[kind]), gap)
    assert taken[0] == route
    if kind == "decay" and route == "neurons":
        assert len(taken) == 1  # one Gram matrix serves for every step


@pytest.mark.parametrize("dtype, thinnest", [(np.float32, 1e-5), (np.float64, 1e-12)])
def test_cholesky_is_refused_only_where_rounding_would_decide_a_pivot(dtype, thinnest):
    def factor(thickness):
        return newton._cholesky(np.full((2, 2), 1024, dtype, order="F"), np.array([0, 1024 * thickness]))

    assert factor(thinnest)[1, 1] ** 2 == pytest.approx(1024 * thinnest, rel=0.05)
    assert factor(2 * np.finfo(dtype).eps) is None
    assert factor(-1) is None
