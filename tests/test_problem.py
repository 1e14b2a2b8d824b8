"""Standard position changes no value, and the way back is exact."""

import numpy as np
import pytest

import rnorm_edu as rn
from rnorm_edu.solver.problem import standardise


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    return 8 * rng.normal(size=(9, 2)) + [500, -300], 20 * rng.normal(size=9) + 1000


def test_a_network_has_the_same_values_in_the_users_units(data):
    problem, net = standardise(*data, 0), rn.Network([[0.6, 0.8], [1, 0]], [0.1, -0.2], [2, -3], [4, 5], 6)
    users = problem.user_network(net)
    assert users(data[0]) == pytest.approx(problem.level + problem.height * net(problem.X)[problem.group])
    assert users.rnorm() == pytest.approx(5 * problem.height / problem.length)


def test_a_feature_is_a_neuron_less_its_least_squares_plane(data):
    problem, neurons = standardise(*data, 0), np.array([[0.6, 0.8, 0.1], [1, 0, -0.2]])
    lifted = np.c_[problem.X, np.ones(9)]
    values = np.maximum(lifted @ neurons.T, 0)
    assert problem.features(neurons) == pytest.approx(values - lifted @ np.linalg.lstsq(lifted, values)[0])


def test_a_duals_value_is_its_least_over_the_corners_of_the_gates(data):
    problem = standardise(*data, 3)
    dual = problem.without_affine(np.arange(9.0) ** 2)
    assert problem.dual_value(dual) == pytest.approx(((problem.y + rn.cube(9) * problem.slack) @ dual).min())


def test_the_closest_affine_function_exists_exactly_when_the_gates_allow_one():
    X, y = np.r_[rn.cube(2), [[0, 0]]], np.array([0.0, 0, 0, 0, 1])
    assert standardise(X, y, 0.49).closest_affine() is None
    problem = standardise(X, y, 0.51)
    assert problem.user_network(problem.closest_affine())(X) == pytest.approx([0.49] * 5)
