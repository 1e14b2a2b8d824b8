"""The closed forms, against tabulated values, counting, quadrature and their limits."""

import math

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import binom

import rnorm_edu as rn

ROOT_TWO_PI = math.sqrt(2 * math.pi)
WITH_TOLERANCE = [rn.ridge_parity_norm, rn.optimal_parity_norm]
WITH_WIDTH = [rn.sawtooth_norm, rn.sawtooth_coverage, rn.averaged_norm]


@pytest.mark.parametrize(
    ("d", "optimal", "ridge"),
    [
        (2, 2.82843, 2.82843),
        (3, 6.92820, 6.92820),
        (4, 8, 12),
        (5, 11.92570, 17.88854),
        (6, 13.06395, 24.49490),
        (7, 16.93281, 31.74902),
        (8, 18.10193, 39.59798),
        (10, 23.12980, 56.92100),
        (12, 28.15270, 76.21024),
    ],
)
def test_the_optimum_and_the_best_ridge_match_the_table(d, optimal, ridge):
    assert rn.optimal_parity_norm(d) == pytest.approx(optimal, abs=1e-5)
    assert rn.ridge_parity_norm(d) == pytest.approx(ridge, abs=1e-5)


def test_the_average_matches_the_table():
    assert [round(rn.averaged_norm(d), 1) for d in (4, 6, 8, 10, 12)] == [21.3, 31.4, 41.4, 51.4, 61.4]
    assert round(rn.averaged_norm(7), 2) == 29.03
    assert round(rn.averaged_norm(20, 2), 1) == 72.1


@pytest.mark.parametrize("d", range(1, 11))
def test_the_ridge_formula_is_what_the_best_profile_on_the_diagonal_costs(d):
    X, y = rn.parity_dataset(d)
    for eps in (0, 0.3, 1, 2):
        assert rn.ridge_parity_norm(d, eps) == pytest.approx(rn.ridge_fit(X, y, np.ones(d), eps).rnorm())


@pytest.mark.parametrize("d", range(1, 11))
def test_coverage_is_the_share_of_corners_near_the_equator(d):
    heights = np.abs(rn.cube(d).sum(axis=1))
    for t in range(d % 2, d + 1, 2):
        assert rn.sawtooth_coverage(d, t) == np.mean(heights <= t)


@pytest.mark.parametrize(("d", "t"), [(1100, 0), (9999, 1), (9999, 301), (10_000, 100), (10_000, 10_000)])
def test_coverage_is_binomial_where_two_to_the_d_overflows(d, t):
    q = 1 - 2 * binom.cdf((d - t) // 2 - 1, d, 0.5)
    assert rn.sawtooth_coverage(d, t) == pytest.approx(q, rel=1e-9)
    assert rn.averaged_norm(d, t) == pytest.approx((2 * t + 4 if t < d else 2 * d - 2) * d**0.5 / q, rel=1e-9)


@pytest.mark.parametrize("d", [2, 4, 6, 10, 30, 100, 2000])
def test_v_is_given_by_the_wallis_integral_for_even_d(d):
    integral = quad(lambda t: math.sin(t) ** (d - 2), 0, math.pi / 2)[0]
    assert rn.optimal_parity_norm(d) == pytest.approx(math.pi * math.sqrt(d) / integral, rel=1e-9)


@pytest.mark.parametrize("d", range(2, 12))
def test_v_is_one_over_the_best_correlation_of_a_diagonal_neuron(d):
    X, y = rn.parity_dataset(d)
    neurons = np.maximum(X.sum(axis=1)[:, None] + np.arange(-d, d + 1), 0) / math.sqrt(d)
    assert rn.optimal_parity_norm(d) == pytest.approx(len(y) / np.abs(y @ neurons).max())


def test_no_construction_is_cheaper_than_v():
    for d in range(2, 40):
        assert all(rn.averaged_norm(d, t) >= rn.optimal_parity_norm(d) - 1e-9 for t in range(d % 2, d + 1, 2))
        assert (rn.ridge_parity_norm(d) > rn.optimal_parity_norm(d) + 1e-9) == (d >= 4)


def test_the_narrowest_average_beats_the_ridge_at_seven_and_from_nine_on():
    assert [d for d in range(2, 300) if rn.averaged_norm(d) >= rn.ridge_parity_norm(d)] == [2, 3, 4, 5, 6, 8]


@pytest.mark.parametrize("d", [9999, 10_000, np.int64(10_000)])
def test_the_norms_reach_their_limits_without_overflow(d):
    assert rn.optimal_parity_norm(d) / d == pytest.approx(ROOT_TWO_PI, rel=2e-4)
    assert rn.averaged_norm(d) / d == pytest.approx((1.5 if d % 2 else 2) * ROOT_TWO_PI, rel=2e-4)
    assert rn.ridge_parity_norm(d) / d**1.5 == pytest.approx(2, rel=2e-4)


@pytest.mark.parametrize("norm", WITH_TOLERANCE)
def test_a_tolerance_scales_the_norm_down_to_zero(norm):
    assert norm(7, 0.25) == pytest.approx(0.75 * norm(7))
    assert norm(7, 1) == norm(7, 3) == 0


@pytest.mark.parametrize("norm", WITH_TOLERANCE)
@pytest.mark.parametrize(
    ("d", "eps", "name"), [(0, 0, "d"), (2.5, 0, "d"), ("4", 0, "d"), (4, -0.1, "eps"), (4, math.nan, "eps")]
)
def test_a_bad_dimension_or_tolerance_is_named(norm, d, eps, name):
    with pytest.raises(ValueError, match=f"^{name} must"):
        norm(d, eps)


def test_the_formula_for_the_optimum_starts_at_two_dimensions():
    with pytest.raises(ValueError, match="at least 2"):
        rn.optimal_parity_norm(1)


@pytest.mark.parametrize("formula", WITH_WIDTH)
@pytest.mark.parametrize(("d", "t"), [(4, 1), (5, 0), (4, 6), (4, -2)])
def test_a_width_that_the_cube_does_not_have_is_refused(formula, d, t):
    with pytest.raises(ValueError, match=r"^t\b"):
        formula(d, t)
