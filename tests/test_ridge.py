import numpy as np
import pytest

import rnorm_edu as rn
from rnorm_edu.reference import fit_neurons


def test_the_norm_adds_up_the_changes_of_slope():
    assert rn.ridge_tv_norm([0, 1, 3, 4], [0, 2, 0, 5]) == 3 + 6
    assert rn.ridge_tv_norm([3, 0, 4, 1, 1], [0, 0, 5, 2, 2]) == 9
    assert rn.ridge_tv_norm([0, 1], [4, 9]) == rn.ridge_tv_norm([2], [7]) == 0


def test_the_network_follows_the_profile_and_goes_on_straight():
    net = rn.ridge_network([1, 2, 4, 5], [1, 3, 1, 6], direction=[3, 4])
    z = np.array([-1, 1, 1.5, 3, 5, 7])
    assert net(np.outer(z, [3, 4]) / 25) == pytest.approx([-3, 1, 2, 2, 6, 16])
    assert net.rnorm() == pytest.approx(5 * 9)
    assert rn.ridge_network([1, 2, 4, 5], [1, 3, 1, 6], radius=3).rnorm() == 3
    assert rn.ridge_network([2], [7])(100) == 7


@pytest.mark.parametrize("seed", range(40))
def test_the_taut_string_matches_a_linear_program(seed):
    rng = np.random.default_rng(seed)
    n, eps = rng.integers(3, 14), rng.choice([0, 0.2, 0.5, 1, 1.5])
    x, y = rng.normal(size=n), rng.normal(size=n)
    if seed % 2:
        x, y = np.arange(n), (2 * y).round()
    net, best = rn.ridge_fit(x, y, eps=eps), fit_neurons(x, y, np.ones((n, 1)), -x, eps)[0].rnorm()
    assert np.abs(net(x) - y).max() <= eps + 1e-9
    assert net.rnorm() == pytest.approx(best, rel=1e-6, abs=1e-6)
    assert (np.abs(net.coefficients) > 1e-9).all()
    assert rn.solve(x, y, eps).lower == pytest.approx(net.rnorm())


def test_projections_that_differ_by_rounding_are_one_knot():
    X, y = rn.parity_dataset(7)
    assert rn.ridge_fit(X, y, np.ones(7) / 7**0.5).rnorm() == pytest.approx(12 * 7**0.5)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: rn.ridge_tv_norm([0, 1, 1], [0, 1, 2]), "knot 1 has two values"),
        (lambda: rn.ridge_tv_norm([0, 1], [0]), "2 knots and 1 values"),
        (lambda: rn.ridge_tv_norm([], []), "0 knots"),
        (lambda: rn.ridge_network([0, 1], [0, 1], [0, 0]), "direction is zero"),
        (lambda: rn.ridge_fit(*rn.parity_dataset(2), [1, 1, 1]), "3 entries, but the points have 2"),
        (lambda: rn.ridge_fit(*rn.parity_dataset(2), [1, 0]), "Rows 0 and 1 .* project to the same place"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "y, eps, norm", [([1, 3, 3, 3], 0.5, 0.5), ([2, -2, -2, -2, -2], 1, 4 / 3), ([-3, 0, 2, 2, 3], 1, 0)]
)
def test_a_string_with_one_contact_leaves_it_with_the_least_turn(y, eps, norm):
    x = np.arange(len(y))
    assert fit_neurons(x, y, np.ones((len(y), 1)), -x, eps)[0].rnorm() == pytest.approx(norm, abs=1e-6)
    assert rn.ridge_fit(x, y, eps=eps).rnorm() == pytest.approx(norm, abs=1e-12)


def test_a_corner_at_two_nearly_equal_points_is_not_mistaken_for_rounding():
    x, y = [-1, 0, 1e-14, 2], [102, 103, 103, 99]
    net = rn.ridge_fit(x, y)
    assert net(x) == pytest.approx(y)
    assert net.rnorm() == pytest.approx(1 + 2)
