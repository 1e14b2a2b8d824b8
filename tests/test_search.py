"""What column generation asks of its parts, and when it stops."""

import numpy as np
import pytest
from tables import noise

import rnorm_edu as rn
from rnorm_edu.solver import runtime, stages
from rnorm_edu.solver import search as rules
from rnorm_edu.solver.frame import standardise
from rnorm_edu.solver.pricing import Offer, random_neurons
from rnorm_edu.solver.pricing.climb import Climber
from rnorm_edu.solver.runtime import Clock, OutOfTime
from rnorm_edu.solver.search import Pace, Run, Search


def a_run(X, y, report=lambda upper, lower: None, **kind):
    return Run(standardise(X, y, **kind)[1], np.random.default_rng(0), Clock(), report)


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
    pool = search.fit(neurons, None)  # its master has no solution, so rounding decides the weights
    rough = pool.fit._replace(coefficients=np.ones(len(neurons)), misfit=1.0)
    search.pool = search.best = pool._replace(fit=rough)
    run.clock = Clock(deadline=0)
    network, late = stages.finish(search, late=True)
    assert late and network(X) == pytest.approx(y, abs=1e-6)


def first_search(n=150, d=3, given=0, **kind):
    run = a_run(*noise(n, d), **kind)
    return Search(run, random_neurons(run.problem.X, given, run.rng))


def test_the_first_pool_can_fit_and_is_no_larger_than_it_need_be():
    def size(**options):
        return len(first_search(**options).pool.neurons)

    assert size() == size(given=50) == rules.FIRST_POOL * 150
    assert size(given=1000) == 1000 + 150
    assert size(d=1) == 150
    assert size(decay=0.01) == rules.LEAST_KEPT


@pytest.mark.parametrize("kind", [{}, {"eps": 0.5}, {"decay": 0.01}], ids=["exact", "gates", "decay"])
@pytest.mark.parametrize("leverage", [0, 0.4, 2])
def test_where_errors_are_allowed_the_leverages_say_how_many_neurons_are_needed(kind, leverage):
    search = first_search(**kind)
    search.pool = search.pool._replace(leverages=np.full(150, leverage))
    expected = {0: rules.LEAST_NEEDED, 0.4: 60 * rules.SPARE, 2: 150}[leverage] if kind else 150
    assert search.needed == pytest.approx(expected, abs=1)


@pytest.mark.parametrize("keep, add", [(3, 1), (0, 0)])
def test_a_round_keeps_and_adds_as_many_neurons_as_its_pace_says(keep, add, monkeypatch):
    monkeypatch.setattr(Search, "_lost_ground", lambda search, fit: False)
    search, queries = first_search(given=400), []
    offer = Offer(random_neurons(search.problem.X, 900, search.run.rng))
    old = search.pool.neurons[search.pool.ranking(0)]
    search.round(lambda query: queries.append(query) or offer, Pace(0, (1, 1), 0, 0, keep, add))
    kept = max(keep * 150, rules.LEAST_KEPT)
    assert np.array_equal(queries[0].neurons, old[:150])
    assert np.array_equal(search.pool.neurons[:kept], old[:kept])
    assert len(search.pool.neurons) - kept == max(add * 150, rules.LEAST_ADDED)


def test_a_round_that_proves_its_goal_fits_no_more():
    search = a_search()
    pool = search.pool
    search.round(lambda query: Offer(query.neurons, bound=2), stages.PROVING, goal=0.9)
    assert search.pool is pool
    assert search.run.gap == pytest.approx(1 - search.dual @ search.problem.y / 2 / pool.worst_cost)


def test_a_late_round_neither_prices_nor_fits():
    search, queries = a_search(), []

    def slow(query):
        queries.append(query)
        search.run.clock = Clock(deadline=0)
        return Offer(query.neurons)

    for _ in range(2):
        with pytest.raises(OutOfTime):
            search.round(slow, stages.PROVING)
    assert len(queries) == 1


@pytest.mark.parametrize("wanted, finest, taken", [(0, 0, 0.2), (0.5, 0, 0.5), (2, 0, 0.8), (0.5, 0.6, 0.6)])
def test_the_next_master_is_as_accurate_as_the_new_neurons_promise(wanted, finest, taken, monkeypatch):
    search = first_search(30, decay=0.01)
    fit, before = search.pool.fit, search.accuracy
    share = 1 - search.problem.loss(fit.errors) / fit.cost  # no neuron saves any of the loss's share
    strongest = 1 + wanted * before / rules.ACCURACY_PER_EXCESS / share
    monkeypatch.setattr(rules, "appraise", lambda *parts: (np.array([0.5, strongest]), np.zeros(2)))
    search.choose(search.pool.neurons[:2], Pace(0, (0.2, 0.8), finest * before, 0))
    assert search.accuracy == pytest.approx(taken * before)


@pytest.mark.parametrize("accuracy, order", [(2 * rules.REFINING, [0, 2]), (rules.REFINING / 2, [2, 1])])
def test_a_search_explores_by_strength_and_refines_by_depth(accuracy, order, monkeypatch):
    search = first_search(30, d=2)
    search.accuracy = accuracy
    angles = np.array([0, 1.5 * accuracy, 1])  # the first two count as copies
    found = np.c_[np.cos(angles), np.sin(angles), np.zeros(3)]
    monkeypatch.setattr(rules, "appraise", lambda *parts: (np.array([4.0, 3, 2]), np.array([1.0, 2, 3])))
    assert np.array_equal(search.choose(found, Pace(0, (1, 1), 0, apart=2)), found[order])


def test_a_run_leaves_the_time_to_finish_and_never_gains_any(monkeypatch):
    monkeypatch.setattr(runtime, "_multiplying_time", lambda: 1)
    run = a_run(*noise(20, 2))
    run.clock = Clock(deadline=10)
    assert run.clock_for(0).deadline == 10
    for width, product in (5, 20 * 5**2), (50, 20**3):
        expected = 10 + runtime.GRACE - rules.FINISHING_PRODUCTS * product
        assert run.clock_for(width).deadline == pytest.approx(expected)


def test_a_cost_of_rounding_leaves_no_gap():
    run = a_run(*noise(5, 2))
    for run.upper, gap in (1e-12, 0), (1e-8, 1), (np.inf, 1):
        assert run.gap == gap


def test_a_round_ranks_as_copies_the_neurons_that_its_accuracy_cannot_tell_apart():
    search, queries = first_search(d=2), []
    expected = search.pool.neurons[search.pool.ranking(0.5 * search.accuracy)[:150]]
    search.round(lambda query: queries.append(query) or Offer(query.neurons), Pace(0, (1, 1), 0, apart=0.5))
    assert np.array_equal(queries[0].neurons, expected)


@pytest.mark.parametrize("cost, dual, again", [(1.1, -1.5, False), (1.2, 1, True), (1, -3, True)])
def test_a_fit_that_lost_ground_is_made_again_with_more_of_the_pool(cost, dual, again):
    search, kept = first_search(), []
    old = search.pool = search.pool._replace(fit=search.pool.fit._replace(gap=0.03))
    search.accuracy = 0.04
    new = old._replace(fit=old.fit._replace(cost=cost * old.fit.cost, dual=dual * old.fit.dual))
    search.refit = lambda rows, neurons: kept.append(len(rows)) or new
    search.round(lambda query: Offer(query.neurons), Pace(0, (1, 1), 0, 0, keep=1))
    assert kept == [150, 300][: 1 + again]
