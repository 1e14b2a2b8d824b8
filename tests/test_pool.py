"""The choice of neurons for the next master, on examples small enough to do by hand."""

import numpy as np
import pytest

import rnorm_edu as rn
from rnorm_edu.solver import pool


def at_angles(*angles):
    return np.c_[np.cos(angles), np.sin(angles), np.zeros(len(angles))]


def test_strength_is_the_size_of_the_correlation():
    (X, y), neurons = rn.parity_dataset(3), np.random.default_rng(0).normal(size=(pool.BLOCK + 9, 4))
    correlations = [y @ np.maximum(X @ neuron[:3] + neuron[3], 0) for neuron in neurons]
    assert pool.strengths(X, y, neurons) == pytest.approx(np.abs(correlations))


@pytest.mark.parametrize("block", [2, 256])
def test_a_neuron_near_an_earlier_one_or_its_opposite_is_not_distinct(block, monkeypatch):
    monkeypatch.setattr(pool, "BLOCK", block)
    neurons = 3 * at_angles(0, 1, 0.09, 1.11, np.pi + 1, 2, 2)
    assert pool.distinct(neurons, 0.1).tolist() == [True, True, False, True, False, True, False]


def test_renewal_keeps_the_heaviest_and_adds_the_strongest_that_differ():
    old, a = at_angles(0, 0.01, 0.02, 1), np.array([2, -4, 3, 1])
    found, strength = at_angles(0, 1, 1.01, 2), np.array([1, 3, 4, 2])
    kept, new = pool.renew(old, a, found, strength, n=2, count=2, apart=0.1)
    assert kept.tolist() == [1, 2, 3]
    assert np.array_equal(new, found[[2, 3]])
