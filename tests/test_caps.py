import cvxpy as cp
import numpy as np
import pytest

import rnorm_edu as rn
from rnorm_edu.caps import least_squares_cap, minimum_norm_cap

METHODS = ["minimum-norm", "least-squares"]


def activations(net, X):
    return np.maximum(X @ net.weights.T + net.biases, 0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("group_size", [None, 1, 5, 10**9])
def test_caps_fit_parity_with_one_neuron_on_at_each_point(method, group_size):
    X, y = rn.parity_dataset(80, 30)
    net = rn.cap_network(X, y, group_size, method=method)
    on = activations(net, X) > 1e-6
    assert np.allclose(net(X), y, atol=1e-6)
    assert (on.sum(axis=1) == 1).all()
    assert on.sum(axis=0).max() <= (group_size or 30)
    assert net.radius == pytest.approx(np.sqrt(80))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("unit", [1e-9, 1.0, 1e9])
def test_real_labels_are_fitted_in_any_unit_and_zeros_need_no_cap(method, unit):
    X, _ = rn.parity_dataset(80, 24)
    y = np.random.default_rng(0).normal(size=24) * unit
    y[::4] = 0
    assert np.allclose(rn.cap_network(X, y, 3, method=method)(X), y, rtol=0, atol=1e-6 * unit)
    assert rn.cap_network(X, y, 1, method=method).width == 18
    assert rn.cap_network(X, 0 * y, method=method).width == 0


def test_groups_that_work_are_kept_whole_and_in_order():
    net = rn.cap_network(np.eye(7), [1, -1, 1, 1, -1, 1, 1], 3, method="least-squares")
    groups = [np.flatnonzero(column).tolist() for column in activations(net, np.eye(7)).T]
    assert groups == [[0, 2, 3], [5, 6], [1, 4]]
    assert net.rnorm() == pytest.approx(2 * np.sqrt(3) + 4 * np.sqrt(2))


def test_the_least_squares_cap_of_orthogonal_corners_is_twice_their_sum_over_d():
    X = np.array([[1.0, 1, 1, 1], [1, 1, -1, -1], [1, -1, 1, -1]])
    assert np.allclose(least_squares_cap(X, np.arange(2), np.ones(2)), [1, 1, 0, 0, -1])


@pytest.mark.parametrize("d", [2, 3, 4])
def test_on_the_whole_cube_each_corner_costs_half_the_radius(d):
    assert rn.cap_network(*rn.parity_dataset(d), 4).rnorm() == pytest.approx(2**d * np.sqrt(d) / 2)


@pytest.mark.parametrize(("d", "n", "size"), [(12, 20, 3), (32, 500, 3), (24, 2000, 1), (40, 80, 12)])
def test_adding_constraints_lazily_finds_the_optimum_of_the_whole_program(d, n, size):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(n, d))
    X = 5 + X / np.linalg.norm(X, axis=1, keepdims=True)
    X[:, 0] *= 300
    heights = rng.uniform(1, 3, size)
    w, b = cp.Variable(d), cp.Variable()
    cp.Problem(cp.Minimize(cp.norm(w)), [X[:size] @ w + b == heights, X[size:] @ w + b <= 0]).solve(
        "CLARABEL"
    )
    neuron = minimum_norm_cap(X, np.arange(size), heights)
    assert np.linalg.norm(neuron[:-1]) == pytest.approx(np.linalg.norm(w.value), rel=1e-5)
    values = np.maximum(X @ neuron[:-1] + neuron[-1], 0)
    assert np.allclose(values, np.r_[heights, np.zeros(n - size)], atol=1e-6)


@pytest.mark.parametrize(("n", "row"), [(300, 112), (360, 96)])
def test_a_corner_has_a_cap_however_many_constraints_are_tied(n, row):
    X, y = rn.parity_dataset(12, n)
    others = X[(X[row] != X).any(axis=1)]
    w = cp.Variable(12)
    least = cp.Problem(cp.Minimize(cp.norm(w)), [(X[row] - others) @ w >= 1]).solve("CLARABEL")
    net = rn.cap_network(X, y)
    assert np.allclose(net(X), y, atol=1e-6)
    assert np.linalg.norm(net.weights[activations(net, X[row]).argmax()]) == pytest.approx(least, rel=1e-5)


def test_the_default_is_about_as_cheap_as_any_group_size_and_beats_least_squares():
    X, y = rn.parity_dataset(64, 96)
    default = rn.cap_network(X, y).rnorm()
    assert default < 1.2 * min(rn.cap_network(X, y, size).rnorm() for size in (4, 8, 16, 32))
    assert default < rn.cap_network(X, y, method="least-squares").rnorm() / 1.5


def test_repeated_rows_cost_nothing():
    X, y = rn.parity_dataset(3, 60)
    net = rn.cap_network(X, y)
    assert net.width == 8
    assert np.allclose(net(X), y)


@pytest.mark.parametrize(("radius", "shift"), [(1e-8, 0), (1, 0), (1, 1000), (1e8, 0)])
def test_points_on_a_circle_are_fitted_in_a_ball_that_holds_them(radius, shift):
    angles = np.arange(6) * np.pi / 3
    X, y = shift + radius * np.c_[np.cos(angles), np.sin(angles)], np.array([1, -1] * 3)
    net = rn.cap_network(X, y)
    assert np.allclose(net(X), y, atol=1e-6)
    assert net.rnorm() == pytest.approx(6 / (radius / 2), rel=1e-6)
    assert net.radius == pytest.approx(max(np.sqrt(2), np.linalg.norm(X, axis=1).max()))


def test_crowded_points_on_a_circle_each_get_a_cap():
    angles = np.r_[0, 1e-3, 2e-3, 1, 2, 3, 4, 5]
    X, y = np.c_[np.cos(angles), np.sin(angles)], (-1.0) ** np.arange(8)
    assert np.allclose(rn.cap_network(X, y)(X), y, atol=1e-6)
    assert np.linalg.norm(minimum_norm_cap(X, np.array([1]), np.ones(1))[:2]) == pytest.approx(2e6, rel=1e-5)


def test_a_group_with_a_point_between_its_members_has_no_cap():
    assert minimum_norm_cap(np.array([[0.0], [1], [2]]), np.array([0, 2]), np.ones(2)) is None


@pytest.mark.parametrize("method", METHODS)
def test_a_single_point_is_fitted(method):
    assert rn.cap_network([[3, 4]], [-2], method=method)([3, 4]) == pytest.approx(-2)


@pytest.mark.parametrize(
    ("arguments", "method", "message"),
    [
        (([0, 0, 2, 1], [1, 1, 1, -1]), "minimum-norm", "row 3 .* convex hull"),
        (rn.parity_dataset(6), "least-squares", 'row 0 .* Try method="minimum-norm"'),
        (([5, 0, 1, 0], [1, 1, 2, -1]), "minimum-norm", "Rows 1 and 3 .* labels 1 and -1"),
        (([0, 1], [1, np.nan]), "minimum-norm", "NaN"),
        (([0, 1], [1, -1], 0), "minimum-norm", "group_size must be"),
        (([0, 1], [1, -1]), "ridge", "method must be"),
        ((np.arange(20_000), np.ones(20_000), 20_000), "minimum-norm", "too large"),
    ],
)
def test_what_caps_cannot_fit_is_refused_with_the_reason(arguments, method, message):
    with pytest.raises(ValueError, match=message):
        rn.cap_network(*arguments, method=method)


@pytest.mark.parametrize("seed", range(3))
def test_on_stretched_columns_a_group_costs_no_more_than_its_points_do_alone(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(16, 12)) * np.geomspace(1, 1e5, 12)
    y = rng.choice([-1, 1], 16)
    net = rn.cap_network(X, y, 8)
    assert np.allclose(net(X), y, atol=1e-6)
    assert net.rnorm() <= rn.cap_network(X, y, 1).rnorm() * (1 + 1e-6)


def test_moving_one_column_far_from_the_others_changes_no_price():
    X, y = rn.parity_dataset(24, 30)
    moved = X + np.r_[1e6, np.zeros(23)]
    assert rn.cap_network(moved, y).rnorm() == pytest.approx(rn.cap_network(X, y).rnorm(), rel=1e-6)
    assert rn.cap_network([0, 1e-9], [1, -1]).rnorm() == pytest.approx(2e9)


def test_a_steep_cap_is_kept_if_its_halves_cost_more():
    X = np.array([[0, 0], [1000, 0], [0, -1], [1000, -1]])
    net = rn.cap_network(X, [1, 1, 0, 0], 2)
    assert (net.width, net.rnorm()) == (1, pytest.approx(1))


@pytest.mark.parametrize(("method", "size"), [("minimum-norm", 73), ("least-squares", 14)])
def test_the_default_size_of_a_group_is_the_rule_of_thumb(method, size):
    X = np.eye(400)[:100] if method == "least-squares" else np.eye(400)
    net = rn.cap_network(X, np.ones(len(X)), method=method)
    assert (activations(net, X)[:, 0] > 0.5).sum() == size  # 400 / (5 ln 3), and 400 / (6 ln 101)
