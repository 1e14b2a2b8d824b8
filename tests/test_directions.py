import numpy as np
import pytest

import rnorm_edu as rn


def test_parallel_and_opposite_neurons_are_at_distance_zero_whatever_the_affine_part():
    rng = np.random.default_rng(0)
    weights = np.outer(rng.normal(size=30), rng.normal(size=7))
    assert rn.ridge_distance(rn.Network(weights, *rng.normal(size=(2, 30)), rng.normal(size=7))) == 0


def test_neurons_that_cancel_or_miss_the_domain_do_not_count():
    net = rn.Network([[1, 0], [0, 1], [0, -2], [1, 1]], [0, 0, 0, 9], [1, 2, -1, 1], radius=1)
    assert rn.ridge_distance(net) == 0
    assert rn.ridge_distance(net - net) == 0


@pytest.mark.parametrize("angle", [1e-10, 0.3, np.pi / 2, 3])
def test_two_equal_neurons_give_the_squared_sine_of_half_their_acute_angle(angle):
    net = rn.Network([[5, 0], [np.cos(angle), np.sin(angle)]], [0, 1], [1, -5])
    expected = np.sin(min(angle, np.pi - angle) / 2) ** 2
    assert rn.ridge_distance(net) == pytest.approx(expected, rel=1e-5, abs=0)


def test_the_distance_is_the_least_mean_squared_sine():
    rng = np.random.default_rng(1)
    angles, a = rng.uniform(0, 7, 9), rng.normal(size=9)
    net = rn.Network(np.c_[np.cos(angles), np.sin(angles)], rng.normal(size=9), a)
    means = np.sin(np.linspace(0, np.pi, 5000)[:, None] - angles) ** 2 @ np.abs(a) / np.abs(a).sum()
    assert rn.ridge_distance(-1e9 * net) == pytest.approx(means.min(), abs=1e-6)


@pytest.mark.parametrize("d", [2, 4, 6])
def test_the_optimal_parity_network_is_as_far_as_possible(d):
    assert rn.ridge_distance(rn.optimal_parity_network(d)) == pytest.approx(1 - 1 / d)
