"""Lemma 38 and Theorem 37, against the target function itself."""

import math

import numpy as np
import pytest
from scipy.stats import binom

import rnorm_edu as rn
from rnorm_edu import periodic

UNEQUAL = np.array([1, -2, 0, 3, -1, 2, 4, -1]) / 6


def cosine(z):
    return np.cos(2 * np.pi * z)


def triangle(z):
    return 4 * np.abs((z - 0.1) % 1 - 0.5) - 1


def error(net, phi, v, X):
    return np.abs(net(X) - phi(X @ v)).max()


@pytest.mark.parametrize(
    ("phi", "L"), [(cosine, 2 * np.pi), (triangle, 4), (np.tanh, 1), (lambda z: triangle(9 * z) / 9, 4)]
)
@pytest.mark.parametrize(("t", "delta"), [(0.05, 0.5), (1.25, 0.1), (3.3, 0.02)])
def test_truncated_ridge_has_every_property_of_lemma_38(phi, L, t, delta):
    v, z = np.array([1.2, -1.6]), np.linspace(-6, 6, 12001)
    net = rn.truncated_ridge(phi, v, t, L, delta)
    g, pieces = net(np.outer(z, v / 4)), math.ceil(t * L / delta)
    assert np.abs(g - phi(z))[np.abs(z) <= t].max() <= delta
    assert np.abs(g - phi(z)).max() <= 1 + 1e-9
    assert np.abs(g[np.abs(z) >= t + 1 / L]).max() < 1e-9
    assert net.width <= pieces + 3 and net.rnorm() <= 4 * L * (pieces + 2)
    assert (net.weights == v).all() and net.radius == math.sqrt(2)


def test_a_smooth_profile_needs_few_of_the_knots():
    assert rn.truncated_ridge(cosine, [1], 2, 2 * np.pi, 0.01).width < 1257 / 6


@pytest.mark.parametrize(("phi", "L"), [(cosine, 2 * np.pi), (triangle, 4)])
@pytest.mark.parametrize("v", [np.ones(1), np.ones(6) / np.sqrt(6), UNEQUAL])
@pytest.mark.parametrize("eps", [0.1, 0.6])
def test_network_meets_theorem_37_on_the_whole_cube(phi, L, v, eps):
    net = rn.periodic_network(phi, v, 1, L, eps)
    sigma, tau, k = periodic.periodic_parameters(v, 1, eps)
    assert error(net, phi, v, rn.cube(len(v))) <= eps
    assert net.width <= 4 * k * tau * L / eps and net.rnorm() <= 16 * sigma * tau * L**2 / eps
    assert net.radius == math.sqrt(len(v))


@pytest.mark.parametrize("period", [0.5, 1.7])
def test_other_periods(period):
    v = np.array([1, -1, 1, 1, -1]) / np.sqrt(5)
    net = rn.periodic_network(lambda z: triangle(z / period), v, period, 4 / period, 0.2)
    assert error(net, lambda z: triangle(z / period), v, rn.cube(5)) <= 0.2


def test_a_large_cube_gets_enough_ridges_to_make_failure_negligible(monkeypatch):
    counts, draw = [], periodic.shifted_directions
    monkeypatch.setattr(periodic, "shifted_directions", lambda *a: counts.append(a[2]) or draw(*a))
    v = np.ones(24) / np.sqrt(24)
    net = rn.periodic_network(triangle, v, 1, 4, 0.6)
    assert error(net, triangle, v, np.where(np.tri(25, 24, -1), 1, -1)) <= 0.6
    assert counts[0] < periodic.periodic_parameters(v, 1, 0.6)[2]


@pytest.mark.parametrize("d", [2, 9, 17, 100, 400])
@pytest.mark.parametrize("period", [0.75, 1, 30])
@pytest.mark.parametrize("eps", [0.01, 0.25, 0.99])
def test_the_number_of_ridges_is_enough_and_not_wasteful_by_the_exact_binomial_tail(d, period, eps):
    sigma, tau, _ = periodic.periodic_parameters(np.ones(d) / np.sqrt(d), period, eps)
    k = periodic._ridges_needed(d, sigma, tau, period, eps)
    outside = 2 * math.exp(-(tau**2) / 2 / (sigma**2 + 2 * period * tau / 3))
    assert 1e-16 < 2.0**d * binom.sf(2 * eps * k / 3, k, outside) <= 1e-12


def test_directions_agree_on_the_cube_with_mean_zero_and_spread_sigma():
    U = periodic.shifted_directions(UNEQUAL, 0.7, 40000)
    periods = (U[:50] - UNEQUAL) @ rn.cube(8).T / 0.7
    assert np.allclose(periods, periods.round()) and np.abs(U.mean(axis=0)).max() < 0.02
    sigma = periodic.periodic_parameters(UNEQUAL, 0.7, 0.5)[0]
    assert (U**2).sum(axis=1).mean() == pytest.approx(sigma**2, rel=0.02)


def test_parameters_are_those_of_the_proof():
    sigma, tau, k = periodic.periodic_parameters(np.ones(100) / 10, 0.5, 6 / math.e**2)
    assert (sigma, tau, k) == pytest.approx((3, 6 + 4 / 3, 776))
    moved = np.arange(101)
    assert binom.pmf(moved, 100, 0.1)[np.abs(10 - moved) > tau].sum() <= 2 / math.e**2


def test_scalar_and_array_profiles_agree_and_the_seed_decides():
    def build(phi, seed):
        return rn.periodic_network(phi, UNEQUAL, 1, 7, 0.5, seed)(np.full(8, 0.3))

    assert build(lambda z: math.cos(2 * math.pi * z), 1) == pytest.approx(build(cosine, 1))
    assert build(cosine, 1) != pytest.approx(build(cosine, 2))
    assert build(lambda z: 0.5 if z > 0 else 1 / 2, 0) == pytest.approx(build(lambda z: 0.5, 0))
    assert build(lambda z: 0, 0) == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"phi": np.sin}, "does not have period"),
        ({"period": 1.0001}, "does not have period"),
        ({"phi": lambda z: cosine(np.minimum(z, 5))}, "does not have period"),
        ({"phi": lambda z: cosine(z) - 0.01}, "not bounded by 1"),
        ({"lipschitz": 6.28}, "steeper"),
        ({"phi": lambda z: np.sign(cosine(z))}, "steeper"),
        ({"phi": lambda z: z * np.nan}, "NaN"),
        ({"phi": lambda z: np.exp(1j * z)}, "not a real number"),
        ({"phi": 3}, "must be a function"),
        ({"v": [1, 1]}, "has length 1.414"),
        ({"v": []}, "has length 0"),
        ({"v": [0.6, -0.8], "period": 0.7}, "entry of size 0.8"),
        ({"period": -1}, "period must be"),
        ({"lipschitz": 0}, "lipschitz must be"),
        ({"eps": 0}, "eps must be"),
        ({"eps": 1}, "eps must be"),
        ({"eps": 1e-9}, "too large"),
        ({"v": np.ones(10**4) / 100}, "too large"),
        ({"v": np.ones(900) / 30}, "too large"),
    ],
)
def test_bad_input_is_named(change, message):
    good = {"phi": cosine, "v": [0.6, 0.8], "period": 1, "lipschitz": 2 * np.pi, "eps": 0.25}
    with pytest.raises(ValueError, match=message):
        rn.periodic_network(**good | change)


@pytest.mark.parametrize("delta", [0, 1])
def test_delta_lies_strictly_between_zero_and_one(delta):
    with pytest.raises(ValueError, match="delta must be"):
        rn.truncated_ridge(cosine, [1], 1, 7, delta)
