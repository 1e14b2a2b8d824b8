import itertools
import math

import numpy as np
import pytest

import rnorm_edu as rn
from rnorm_edu.memorising import tilted_sawtooth


@pytest.mark.parametrize("K", [(2,), (0, 3), (1, 1), (0, 1, 4), (2, 2, 2, 0), (0, 1, 2, 3, 4)])
def test_a_tilted_sawtooth_multiplies_inside_its_window_and_not_outside(K):
    X, v = rn.cube(5), np.random.default_rng(0).normal(size=5)
    t = X @ v + 0.3
    T = np.quantile(np.abs(t), 0.2)
    tooth = tilted_sawtooth(K, v, 0.3, T)
    right = np.isclose(tooth(X), X[:, K].prod(axis=1) * t)
    assert right[np.abs(t) <= T].all() and not right.all()
    assert tooth.rnorm() <= 2 * len(K) * (len(K) * T + np.linalg.norm(v))


@pytest.mark.parametrize("m", [1, 2, 3])
def test_the_cost_is_the_mean_over_all_ordered_lists(m):
    d, n = 6, 12
    X = rn.cube(d)[np.random.default_rng(m).permutation(2**d)[:n]]
    y = np.random.default_rng(0).normal(size=n)
    z = np.linalg.solve([[(a @ b / d) ** m * (a @ b + 1) / d for a in X] for b in X], y)
    costs = []
    for K in itertools.product(range(d), repeat=m):
        weights = z * X[:, K].prod(axis=1) / d
        T = np.abs(X @ (weights @ X) + weights.sum()).max()
        costs.append(2 * m * np.linalg.norm(T * np.eye(d)[list(K)].sum(axis=0) + weights @ X))
    net = rn.memorising_network(X, y, m)
    assert net(X) == pytest.approx(y)
    assert np.abs(net.coefficients) @ np.linalg.norm(net.weights, axis=1) == pytest.approx(np.mean(costs))


@pytest.mark.parametrize(("d", "m"), [(1, 1), (2, 1), (3, 2), (4, 3), (4, 4), (7, 6)])
def test_any_labels_fit_on_a_whole_cube_with_its_opposite_corners(d, m):
    X, y = rn.cube(d), np.random.default_rng(d).normal(size=2**d)
    assert rn.memorising_network(X, y, m)(X) == pytest.approx(y, abs=1e-6)


@pytest.mark.parametrize("scale", [0, 1e-100, 1e100])
def test_repeated_rows_and_labels_of_any_size_fit(scale):
    X, y = rn.parity_dataset(10, 30)
    X, y = np.r_[X, X[:7]], scale * np.r_[y, y[:7]]
    assert rn.memorising_network(X, y)(X) == pytest.approx(y, rel=1e-6, abs=0)


def test_labels_of_low_degree_fit_on_more_points_than_there_are_coefficients():
    X, y = rn.parity_dataset(8, subset=[2, 5])
    assert rn.memorising_network(X, y)(X) == pytest.approx(y)


def test_four_times_the_labels_cost_about_twice_as_much():
    norms = [rn.memorising_network(*rn.parity_dataset(128, n)).rnorm() for n in (300, 1200)]
    assert 1.8 < norms[1] / norms[0] < 2.6
    assert norms[1] < 10 * math.sqrt(1200 / 128)


@pytest.mark.parametrize(("d", "m", "width"), [(128, 1, 128), (64, 2, 64 * 65)])
def test_four_thousand_points_fit(d, m, width):
    X, y = rn.parity_dataset(d, 4000)
    net = rn.memorising_network(X, y, m)
    assert net(X) == pytest.approx(y)
    assert (net.width, net.radius) == (width, math.sqrt(d))


@pytest.mark.parametrize(
    ("X", "y", "m", "message"),
    [
        (*rn.parity_dataset(10, 80), 1, "degree 2 .* Raise m"),
        (*rn.parity_dataset(4), 2, "degree 3 .* Raise m"),
        ([[0, 1]], [1], 1, r"1 - 2 \* X"),
        ([[1, 1], [1, -1], [1, 1]], [1, 0, 2], 1, "Rows 0 and 2"),
        ([[1, 1]], [1], 0, "m must be"),
        ([[1, 1]], [1], 3, "more than the dimension"),
        (np.ones((1, 100)), [1], 3, "200,000 neurons in 100 dimensions"),
        (np.ones((1, 20_000)), [1], 1, "m=1 is too large"),
        (rn.cube(15)[:20_000], np.ones(20_000), 1, "20,000 points is too large"),
    ],
)
def test_bad_input_is_named(X, y, m, message):
    with pytest.raises(ValueError, match=message):
        rn.memorising_network(X, y, m)


def test_the_moments_in_the_proof_without_a_logarithm_match_an_enumeration():
    # Result 12b.3, Steps 3 and 4, with d = 3, m = 1 and two other points.
    corners, chi = rn.parity_dataset(3)
    rho, theta = corners.mean(axis=1), 0.8
    xi = (chi * rho)[:, None] * corners
    S = np.sin(theta * (1 + xi[:, None] + xi[None])).mean(axis=2)
    P = np.mean(np.cos(theta * rho) ** 2)
    Q = corners.T * np.sin(theta * rho) ** 2 @ corners / 8
    assert S.mean() == pytest.approx(np.sin(theta) * np.cos(theta * rho).mean() ** 2)
    assert np.mean(S**2) == pytest.approx(np.mean((P + Q) ** 2 - (P - Q) ** 2 * np.cos(2 * theta)) / 2)
