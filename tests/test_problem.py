"""Standard position changes no value, and the way back is exact."""

import cvxpy as cp
import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits
from tables import lift, noise

import rnorm_edu as rn
from rnorm_edu.solver.affine import affine_errors
from rnorm_edu.solver.frame import power_of_two, standardise


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    return 8 * rng.normal(size=(9, 2)) + [500, -300], 20 * rng.normal(size=9) + 1000


def test_a_network_has_the_same_values_in_the_users_units(data):
    frame, problem = standardise(*data)
    net = rn.Network([[0.6, 0.8], [1, 0]], [0.1, -0.2], [2, -3], [4, 5], 6)
    users = frame.user_network(net)
    assert users(data[0]) == pytest.approx(frame.level + frame.height * net(problem.X)[frame.group])
    assert users.rnorm() == pytest.approx(5 * frame.height / frame.length)
    assert frame.neurons_of(users) == pytest.approx(np.c_[net.weights, net.biases])


def test_a_feature_is_a_neuron_less_its_least_squares_plane(data):
    _, problem = standardise(*data)
    neurons = np.array([[0.6, 0.8, 0.1], [1, 0, -0.2]])
    lifted = lift(problem.X)
    values = np.maximum(lifted @ neurons.T, 0)
    assert problem.features(neurons) == pytest.approx(values - lifted @ np.linalg.lstsq(lifted, values)[0])


def test_the_closest_affine_function_exists_exactly_when_the_gates_allow_one():
    X, y = np.r_[rn.cube(2), [[0, 0]]], np.array([0.0, 0, 0, 0, 1])
    assert affine_errors(standardise(X, y, 0.49)[1], noise=0) is None
    frame, problem = standardise(X, y, 0.51)
    assert y - frame.height * affine_errors(problem, noise=0)[frame.group] == pytest.approx([0.49] * 5)


@pytest.mark.parametrize("digit", [0, 1, 7, None])
def test_real_classes_that_only_a_steep_hyperplane_separates_need_no_neuron(digit):
    X, y = load_breast_cancer(return_X_y=True) if digit is None else load_digits(return_X_y=True)
    y = np.where(y == (digit or 0), 1.0, -1.0)
    problem = standardise(X, y, margin=True)[1]
    values = problem.y - affine_errors(problem, noise=0)
    assert (values * problem.y > problem.y**2 * (1 - 1e-6)).all()
    assert np.abs(problem.without_affine(values)).max() < 1e-6


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("margin", [False, True])
def test_the_closest_affine_function_is_that_of_a_quadratic_program(seed, margin):
    X, y = noise(12, 4, seed)
    problem = standardise(X, np.sign(y), margin=True)[1] if margin else standardise(X, y, 0.9)[1]
    errors = problem.y - problem.lifted @ cp.Variable(5)
    walls = [cp.multiply(wall, errors) <= problem.slack for wall in problem.walls]
    cp.Problem(cp.Minimize(cp.sum_squares(errors)), walls).solve(cp.CLARABEL)
    assert affine_errors(problem, noise=0) == pytest.approx(errors.value, abs=1e-4)


def test_the_heaviest_rows_include_the_only_one_that_a_column_marks():
    problem = standardise(np.c_[noise(30, 2)[0], np.eye(30)[4]], np.zeros(30))[1]
    assert problem.heaviest_rows(np.arange(1.0, 31) ** 3, 12).tolist() == [4, *range(19, 30)]


def test_under_decay_a_cost_is_the_users_objective_repeated_rows_included(data):
    X, y = np.r_[data[0], data[0][:3]], np.r_[data[1], 990, 1000, 1010]
    frame, problem = standardise(X, y, decay=0.3)
    net = rn.Network([[0.6, 0.8]], [0.1], [2], [0.4, 0.5], 0.6)
    users = frame.user_network(net)
    cost = net.rnorm() + problem.loss(problem.y - net(problem.X))
    assert cost * frame.cost_unit == pytest.approx(np.mean((users(X) - y) ** 2) / 2 + 0.3 * users.rnorm())


def test_rows_that_differ_by_one_ulp_stay_apart_unless_turning_rounded_them():
    X = np.array([[0, 0], [1, 1], [np.nextafter(1, 2), 1], [0, 1], [1, 0]])
    assert len(standardise(X, np.zeros(5))[1].X) == 5
    t = np.array([0, 1, 1, 1 + 1e-12, 2])
    X = np.c_[t, t]
    X[2, 0] = np.nextafter(1, 2)
    X[2, 1] = np.nextafter(1, 0)
    frame, problem = standardise(X, np.zeros(5))
    assert problem.X.shape == (4, 1)
    assert frame.group[1] == frame.group[2] != frame.group[3]


def test_only_one_way_to_miss_the_labels_may_be_given():
    for options in {"eps": 0.1, "decay": 0.1}, {"eps": 0.1, "margin": True}, {"decay": 0.1, "margin": True}:
        with pytest.raises(ValueError, match="only one"):
            rn.check_dual([0, 1, 2], [1, -1, 1], [1, -2, 1], **options)


def test_a_large_offset_does_not_merge_rows_that_were_turned():
    t = np.array([0, 1, 1 + 2.0**-19, 2, 3])
    assert len(standardise(np.c_[t, t] + 2.0**33, np.zeros(5))[1].X) == 5


def test_a_steep_trend_leaves_no_affine_part_in_the_target(data):
    X, y = data
    _, problem = standardise(X, y + 1e12 * (X[:, 0] - 500))
    assert np.abs(problem.target @ problem.affine).max() < 1e-13


@pytest.mark.parametrize("largest, scale", [(1, 1), (-1.99, 1), (2, 2), (0.3, 0.25), (1e3, 512)])
def test_a_scale_is_the_power_of_two_just_below_the_largest_entry(largest, scale):
    assert power_of_two(np.array([0.1, largest])) == scale


def test_only_a_column_far_from_zero_is_shifted_and_by_its_middle():
    X = np.array([[10.0, -30, 1, -1], [20, -10, 4, 1], [11, -11, 2, 0.5]])
    frame, _ = standardise(X, np.array([100.0, 104, 101]))
    assert (frame.centre.tolist(), frame.level) == ([15, -20, 0, 0], 102)


def test_points_and_labels_less_their_trend_are_scaled_to_size_1(data):
    X, y = data
    problem = standardise(X, y + 1e6 * X[:, 0])[1]
    assert 1 <= np.abs(problem.X).max() < 2 and 1 <= np.abs(problem.target).max() < 2


@pytest.mark.parametrize(
    "d, kind, most", [(2, {}, 5), (1, {}, 20), (1, {"decay": 0.1}, 5), (1, {"margin": True}, 5)]
)
def test_the_limit_is_on_distinct_rows_and_is_higher_only_for_gates_on_a_line(d, kind, most, monkeypatch):
    monkeypatch.setattr("rnorm_edu.solver.frame.MAX_POINTS", 5)
    monkeypatch.setattr("rnorm_edu.solver.frame.MAX_POINTS_ON_A_LINE", 20)
    X = noise(most + 1, d)[0]
    assert len(standardise(np.resize(X[:most], (20, d)), np.ones(20), **kind)[1].X) == most
    for table in X, np.resize(X[:2], (21, d)):
        with pytest.raises(ValueError, match=f"X has {len(table)} rows. The limit is 5 distinct rows, or 20"):
            standardise(table, np.ones(len(table)), **kind)


def test_a_table_that_is_too_large_is_refused_from_its_first_rows(monkeypatch):
    seen = []
    monkeypatch.setattr("rnorm_edu.solver.frame.MAX_POINTS", 5)
    monkeypatch.setattr("rnorm_edu.solver.frame.hull", lambda X: seen.append(len(X)) or np.eye(2))
    with pytest.raises(ValueError, match="X has 100 rows"):
        standardise(*noise(100, 2))
    assert seen == [10]


@pytest.mark.parametrize("decay", [1e-40, 1e40])
def test_an_extreme_decay_is_refused_with_one_that_suits_the_units(decay):
    with pytest.raises(ValueError, match=r"too extreme .* Try 0\.03\.$"):
        standardise(np.array([[-8.0], [0], [8]]), np.array([2.0, -4, 2]), decay=decay)


@pytest.mark.parametrize(
    "kind, overshoot",
    [({}, [3, 0.5, 2]), ({"eps": 0.25}, [2.75, 0.25, 1.75]), ({"margin": True}, [-3, -0.5, 2])],
    ids=["exact", "gates", "margin"],
)
def test_an_error_overshoots_by_what_its_walls_do_not_allow(kind, overshoot):
    frame, problem = standardise(np.array([[-1.0], [0], [1]]), np.array([1.0, -1, 1]), **kind)
    errors = np.array([-3, 0.5, 2]) / frame.height
    assert problem.overshoot(errors) * frame.height == pytest.approx(overshoot)
    assert problem.loss(errors) == 0
