import itertools

import numpy as np
import pytest

import rnorm_edu as rn


@pytest.mark.parametrize("d", [1, 2, 5])
def test_the_cube_is_in_counting_order(d):
    X, y = rn.parity_dataset(d)
    assert X.tolist() == [list(corner) for corner in itertools.product([-1, 1], repeat=d)]
    assert y.tolist() == [(-1) ** row.count(-1) for row in X.tolist()]


def test_samples_are_uniform_seeded_and_nested():
    X, y = rn.parity_dataset(3, 8000, seed=1)
    assert np.abs(np.unique(X, axis=0, return_counts=True)[1] - 1000).max() < 150
    assert np.array_equal(y, X.prod(axis=1))
    assert np.array_equal(rn.parity_dataset(3, 11, seed=1)[0], X[:11])
    assert not np.array_equal(rn.parity_dataset(3, 11, seed=2)[0], X[:11])


def test_parity_of_a_subset():
    X, y = rn.parity_dataset(4, subset={3, 0})
    assert np.array_equal(y, X[:, 0] * X[:, 3])


@pytest.mark.parametrize("subset", [[], [4], [-1], [1, 1], [0.5], [True, False]])
def test_a_bad_subset_is_refused(subset):
    with pytest.raises(ValueError, match="distinct coordinates from 0 to 3"):
        rn.parity_dataset(4, subset=subset)


@pytest.mark.parametrize(
    "d, n, message",
    [
        (0, None, "d must"),
        (2.5, None, "d must"),
        (3, 0, "n must"),
        (24, None, "Sample it"),
        (99, 10**9, "limit"),
    ],
)
def test_bad_sizes_are_refused(d, n, message):
    with pytest.raises(ValueError, match=message):
        rn.parity_dataset(d, n)


def test_a_sample_holds_corners_and_its_default_seed_is_zero():
    X, _ = rn.parity_dataset(5, 40)
    assert set(X.flat) == {-1, 1}
    assert np.array_equal(X, rn.parity_dataset(5, 40, seed=0)[0])
