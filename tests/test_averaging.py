"""The averaged networks, against plain sums over the whole cube."""

import math
import tracemalloc

import numpy as np
import pytest

import rnorm_edu as rn

DIMENSIONS = range(2, 11)
WIDTHS = [(d, t) for d in DIMENSIONS for t in range(d % 2, d + 1, 2)]


def coverage(d, t):
    return np.mean(np.abs(rn.cube(d).sum(axis=1)) <= t)


def expected_norm(d, t):
    return (2 * t + 4 if t < d else 2 * d - 2) * math.sqrt(d) / coverage(d, t)


@pytest.mark.parametrize(("d", "t"), WIDTHS)
def test_the_full_average_is_parity_and_has_the_closed_form_norm(d, t):
    X, y = rn.parity_dataset(d)
    net = rn.averaged_sawtooths(d, t)
    np.testing.assert_allclose(net(X), y, atol=1e-10)
    assert net.rnorm() == pytest.approx(expected_norm(d, t), rel=1e-11)
    assert net.rnorm() == pytest.approx(rn.averaged_norm(d, t), rel=1e-11)
    assert net.width == 2 ** (d - 1) * (t + 3)


@pytest.mark.parametrize("d", DIMENSIONS)
def test_the_default_width_is_the_narrowest(d):
    assert rn.averaged_sawtooths(d).rnorm() == pytest.approx(expected_norm(d, d % 2))


@pytest.mark.parametrize(("d", "t"), [(2, 0), (3, 1), (4, 2), (5, 5)])
def test_off_the_cube_it_is_still_the_mean_of_all_sawtooths(d, t):
    X = np.random.default_rng(0).normal(size=(50, d))
    mean = np.mean([rn.sawtooth(w, t)(X) for w in rn.cube(d)], axis=0)
    np.testing.assert_allclose(rn.averaged_sawtooths(d, t)(X), mean / coverage(d, t), atol=1e-12)


@pytest.mark.parametrize("subset", [[3], [0, 6], [5, 1, 2], [0, 2, 3, 6], [1, 2, 3, 4, 5]])
def test_on_a_subset_it_is_that_parity_at_the_price_of_the_smaller_cube(subset):
    X, size = rn.cube(7), len(subset)
    for t in [None, *range(size % 2, size + 1, 2)]:
        net = rn.averaged_sawtooths(7, t, subset=subset)
        np.testing.assert_allclose(net(X), X[:, subset].prod(axis=1), atol=1e-12)
        if t is not None and t < size:
            assert net.rnorm() == pytest.approx(expected_norm(size, t))


def test_a_small_subset_of_many_coordinates_needs_no_large_cube():
    X, y = rn.parity_dataset(500, 40, subset=[7, 99, 400])
    np.testing.assert_allclose(rn.averaged_sawtooths(500, subset=[7, 99, 400])(X), y, atol=1e-12)


@pytest.mark.parametrize(("d", "t"), WIDTHS)
def test_random_sawtooths_count_how_often_each_corner_is_covered(d, t):
    X, y = rn.parity_dataset(d)
    for k, seed in [(1, 0), (37, 5)]:
        covered = np.abs(X @ rn.parity_dataset(d, k, seed)[0].T) <= t
        net = rn.random_sawtooths(d, t, k, seed)
        np.testing.assert_allclose(net(X), y * covered.mean(axis=1) / coverage(d, t), atol=1e-11)
        assert net.rnorm() == pytest.approx(expected_norm(d, t), rel=1e-11)
        assert net.width == k * (t + 3)


def test_a_larger_sample_extends_a_smaller_one_and_the_seed_matters():
    few, many = rn.random_sawtooths(9, 1, 5), rn.random_sawtooths(9, 1, 50, seed=0)
    np.testing.assert_array_equal(few.weights, many.weights[: few.width])
    assert not np.array_equal(few.weights, rn.random_sawtooths(9, 1, 5, seed=1).weights)


def test_merging_repeated_directions_reduces_only_the_width():
    net, X = rn.random_sawtooths(4, 0, 500), rn.cube(4)
    assert net.simplified().width == 8 * 3
    np.testing.assert_allclose(net.simplified()(X), net(X), atol=1e-12)


def test_many_random_sawtooths_come_close_to_parity_everywhere():
    X, y = rn.parity_dataset(9)
    assert np.abs(rn.random_sawtooths(9, 3, 4000)(X) - y).max() < 0.06  # eight standard deviations


def test_the_norm_of_100_000_neurons_is_exact():
    assert rn.random_sawtooths(20, 2, 20_000).rnorm() == pytest.approx(rn.averaged_norm(20, 2), rel=1e-10)


@pytest.mark.parametrize("d", DIMENSIONS)
def test_the_optimal_network_is_parity_with_norm_v(d):
    X, y = rn.parity_dataset(d)
    net = rn.optimal_parity_network(d)
    np.testing.assert_allclose(net(X), y, atol=1e-10)
    assert net.rnorm() == pytest.approx(rn.optimal_parity_norm(d), rel=1e-11)
    assert net.radius == math.sqrt(d)
    assert net.width == (2**d if d % 2 else 2 ** (d - 1))
    np.testing.assert_allclose(np.abs(net.weights), 1 / math.sqrt(d))
    np.testing.assert_allclose(np.abs(net.biases), d % 2 / math.sqrt(d), atol=1e-15)


@pytest.mark.parametrize("d", range(1, 11))
def test_a_neurons_correlation_is_the_plain_sum(d):
    (X, y), rng = rn.parity_dataset(d), np.random.default_rng(d)
    biases = np.r_[0, 1, -1, 50, -50, rng.normal(size=6)]
    generic, repeated = rng.normal(size=d), rng.choice([-2, -1, 1, 2], size=d)
    for w in [generic, repeated, np.ones(d), np.r_[-1, np.ones(d - 1)], np.r_[0, generic[1:]]]:
        expected = y @ np.maximum((X @ w)[:, None] + biases, 0) / 2**d
        np.testing.assert_allclose(rn.neuron_correlation(w, biases), expected, atol=1e-12)
        assert rn.neuron_correlation(w) == pytest.approx(expected[0], abs=1e-12)


@pytest.mark.parametrize("shape", [(), (1,), (3,), (3, 1), (2, 3)])
def test_the_correlation_has_the_shape_of_the_biases(shape):
    assert np.shape(rn.neuron_correlation([1, 2, 3], np.ones(shape))) == shape


@pytest.mark.parametrize("d", [50, 51, 1000, 9999, 10_000])
def test_the_diagonal_neuron_has_correlation_one_over_v_in_high_dimensions(d):
    correlation = rn.neuron_correlation(np.ones(d) / math.sqrt(d), d % 2 / math.sqrt(d))
    assert abs(correlation) == pytest.approx(1 / rn.optimal_parity_norm(d), rel=1e-6)


@pytest.mark.parametrize(
    ("function", "arguments", "instead"),
    [
        (rn.averaged_sawtooths, (24,), "random_sawtooths"),
        (rn.averaged_sawtooths, (10**9,), "random_sawtooths"),
        (rn.optimal_parity_network, (22,), "closed form"),
        (rn.optimal_parity_network, (10**9,), "closed form"),
        (rn.random_sawtooths, (20, 2, 10**9), "smaller k"),
        (rn.random_sawtooths, (10**9, 0, 1), "averaged_norm"),
        (rn.neuron_correlation, (np.arange(1, 41),), "fewer distinct"),
        (rn.neuron_correlation, (np.arange(1, 2001),), "fewer distinct"),
    ],
)
def test_an_oversize_request_is_refused_before_memory_is_taken(function, arguments, instead):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"limit.*{instead}"):
            function(*arguments)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rn.averaged_sawtooths(0), "d must"),
        (lambda: rn.averaged_sawtooths(4, 1), "steps of 2"),
        (lambda: rn.averaged_sawtooths(4, subset=[0, 4]), "subset"),
        (lambda: rn.random_sawtooths(5, 0, 10), "steps of 2"),
        (lambda: rn.random_sawtooths(4, 0, 0), "k must"),
        (lambda: rn.optimal_parity_network(1), "at least 2"),
        (lambda: rn.neuron_correlation([1, np.nan]), "w has NaN"),
        (lambda: rn.neuron_correlation([1, 1], np.inf), "b has infinity"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_an_optimal_network_that_fits_in_memory_is_not_refused():
    assert rn.optimal_parity_network(15).rnorm() == pytest.approx(15**0.5 * 2**14 / 1716)
