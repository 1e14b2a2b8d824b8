"""What column generation asks of its parts, and when it stops."""

import numpy as np
import pytest
from tables import noise

import rnorm_edu as rn
from rnorm_edu.solver import stages
from rnorm_edu.solver.frame import standardise
from rnorm_edu.solver.pricing import random_neurons
from rnorm_edu.solver.pricing.climb import Climber
from rnorm_edu.solver.runtime import Clock
from rnorm_edu.solver.search import Run, Search


def a_run(X, y, report=lambda upper, lower: None):
    return Run(standardise(X, y)[1], np.random.default_rng(0), Clock(), report)


def a_search(**options):
    run = a_run(*noise(20, 9), **options)
    return Search(run, np.empty((0, 10)))


def test_the_gain_is_the_fraction_taken_off_the_earlier_record():
    assert stages._gain([9, 8, 10, 6, 7], least=2) == 0.25
    assert stages._gain([9, 8], least=2) == 1


def test_the_climber_follows_a_weighted_mean_of_the_masters_duals():
    search, followed, duals = a_search(), [], []
    climber = Climber(search.problem.X, search.run.rng)
    for _ in range(2):
        duals.append(search.pool.fit.dual)
        search.round(lambda query: followed.append(query.dual) or climber(query), stages.CLIMBING)
    shares = np.linalg.lstsq(np.transpose(duals), followed[1])[0]
    assert shares == pytest.approx([stages.CLIMBING.memory, 1 - stages.CLIMBING.memory])


def test_climbing_stops_once_it_no_longer_gains_and_not_before():
    costs = []
    stages.climb(a_search(report=lambda upper, lower: costs.append(upper)))
    assert 20 <= len(costs) < 300
    assert costs == sorted(costs, reverse=True)
    assert costs[-1] > 0.998 * costs[-10]


def test_a_dual_is_kept_only_if_it_proves_more():
    run = a_run(*rn.parity_dataset(2))
    for bound, proved in (4, 1), (2, 2), (8, 2):
        run.certify(run.problem.target, bound)
        assert proved * (1 - 1e-12) < run.proof.lower < proved
        assert run.proof.dual @ run.problem.y == pytest.approx(run.proof.lower)


def test_a_search_on_some_rows_proves_a_bound_for_all_and_claims_no_fit():
    run, rows = a_run(*noise(20, 2)), np.arange(1, 20, 2)
    part = run.part(rows, run.problem.subset(rows))
    stages.prove_exactly(Search(part, np.empty((0, 3))))
    assert run.proof.lower == pytest.approx(part.upper, rel=1e-5)
    assert run.proof.dual[rows] == pytest.approx(part.proof.dual)
    assert not run.proof.dual[::2].any()
    assert run.upper == np.inf


@pytest.mark.parametrize("known", [np.inf, 1e6])
def test_a_part_reports_its_own_cost_only_until_the_whole_has_one(known):
    shown = []
    run, rows = a_run(*noise(20, 2), report=lambda upper, lower: shown.append(upper)), np.arange(10)
    run.upper = known
    search = Search(run.part(rows, run.problem.subset(rows)), np.empty((0, 3)))
    assert shown == [search.run.upper if known == np.inf else known]


def test_a_hasty_finish_supplies_the_directions_that_its_pool_lacks():
    run = a_run(*noise(40, 2))
    X, y = run.problem.X, run.problem.y
    neurons = np.tile(random_neurons(X, 35, run.rng), (3, 1))  # a fit needs 37 that differ
    search = Search(run, neurons)
    search.pool = search.best = search.fit(neurons, None)
    run.clock = Clock(deadline=0)
    network, late = stages.finish(search, late=True)
    assert late and network(X) == pytest.approx(y, abs=1e-6)
