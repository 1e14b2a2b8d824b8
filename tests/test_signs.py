"""Pricing by signs, against the search of every face, and on a table with many columns."""

import numpy as np
import pytest
from sklearn.datasets import load_wine
from tables import a_dual, noise

import rnorm_edu as rn
from rnorm_edu.solver.pricing import Query, signs, strengths
from rnorm_edu.solver.pricing.signs import search_signs
from rnorm_edu.solver.runtime import Clock, OutOfTime


@pytest.mark.parametrize("seed", range(12))
def test_signs_find_and_bound_the_strongest_neuron(seed):
    rng = np.random.default_rng(seed)
    d = 2 + seed % 4
    X = (
        np.unique(rng.normal(size=(10, d)).round(seed % 3), axis=0)
        * np.r_[10.0 ** (seed % 3), np.ones(d - 1)]
    )
    lifted, raw = np.c_[X, np.ones(len(X))], rng.normal(size=len(X))
    dual = raw - lifted @ np.linalg.lstsq(lifted, raw)[0]
    truth = abs(dual @ rn.check_dual(X, dual, dual).neuron(X))
    offer = search_signs(X, Query(dual))
    assert truth <= offer.bound < 1.001 * truth
    assert strengths(lifted, dual, offer.neurons).max() == pytest.approx(truth, rel=0.01)


def test_too_many_signs_prove_nothing():
    X = np.random.default_rng(0).normal(size=(30, 13))
    assert search_signs(X, Query(np.resize([1.0, -1.0], 30))).bound == np.inf


def test_thirteen_raw_columns_get_a_bound_that_check_dual_confirms():
    X, y = (part[::4] for part in load_wine(return_X_y=True))
    solution = rn.solve(X, y)
    assert 0.3 * solution.upper < solution.lower <= solution.upper
    assert rn.check_dual(X, y, solution.dual).lower == pytest.approx(solution.lower, rel=1e-3)


def test_each_choice_of_signs_is_tried_once_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(signs, "MOST_SIGNS", 4)
    X = noise(8, 3)[0]
    assert search_signs(X, Query(np.repeat([1.0, -1, 0], [4, 3, 1]))).work == (8 + 4) * signs.WORK_PER_CHOICE
    for sign in 1, -1:
        offer = search_signs(X, Query(sign * np.repeat([1.0, -1], [5, 3])))
        assert (offer.neurons.shape, offer.bound) == ((0, 4), np.inf)


@pytest.mark.parametrize("weight", [0.1, 1])
@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_the_bound_is_true_however_little_the_bias_is_weighed(weight, unit, monkeypatch):
    monkeypatch.setattr(signs, "BIAS_WEIGHT", weight)
    for seed in range(6):
        X = unit * (noise(7, 2, seed)[0] + 5)
        dual = a_dual(X, seed)
        truth = rn.check_dual(X, dual, dual).correlation
        assert truth * (1 - 1e-6) <= search_signs(X, Query(dual)).bound < 30 * truth


def test_a_late_search_stops():
    X = noise(7, 2)[0]
    with pytest.raises(OutOfTime):
        search_signs(X, Query(a_dual(X), clock=Clock(deadline=0)))
