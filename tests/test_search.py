"""What column generation asks of its parts, and when it stops."""

import math

import numpy as np
import pytest

import rnorm_edu as rn
from rnorm_edu.solver import search
from rnorm_edu.solver.problem import standardise


def a_search(n=20, d=9):
    rng = np.random.default_rng(0)
    return search.Search(standardise(rng.normal(size=(n, d)), rng.normal(size=n), 0), 0, math.inf)


def test_the_gain_is_the_fraction_taken_off_the_earlier_record():
    assert search._gain([9, 8, 10, 6, 7], least=2) == 0.25
    assert search._gain([9, 8], least=2) == 1


def test_the_climber_follows_a_weighted_mean_of_the_masters_duals(monkeypatch):
    state, followed, climb = a_search(), [], search.Climber.__call__
    monkeypatch.setattr(search.Climber, "__call__", lambda *a: followed.append(a[1]) or climb(*a))
    first, rounds = state.fit.dual, state._climb(until_gap=0)
    next(rounds)
    second = state.fit.dual
    next(rounds)
    shares = np.linalg.lstsq(np.c_[first, second], followed[1])[0]
    assert (shares > 0).all() and shares.sum() == pytest.approx(1)


def test_climbing_stops_once_it_no_longer_gains_and_not_before():
    state = a_search()
    costs = [state.fit.cost for _, _ in zip(range(300), state._climb(until_gap=0))]
    assert 40 <= len(costs) < 300
    assert min(costs[-40:]) > 0.999 * min(costs[:-40])


def test_a_dual_is_kept_only_if_it_proves_more():
    X, y = rn.parity_dataset(2)
    state = search.Search(standardise(X, y, 0), 0, math.inf)
    for bound, proved in (4, 1), (2, 2), (8, 2):
        state._certify(state.problem.target, bound)
        assert proved * (1 - 1e-12) < state.lower < proved
        assert state.dual @ y == pytest.approx(state.lower)
