"""How a proof by boxes spends its work. The passes follow a script, so that each rule acts alone."""

from types import SimpleNamespace

import numpy as np
import pytest
from tables import noise

from rnorm_edu.solver import bounding
from rnorm_edu.solver.bounding import DEFAULT_WORK, GOOD_GAP, GROWTH, PATIENT_WORK, TRIAL_WORK
from rnorm_edu.solver.frame import standardise
from rnorm_edu.solver.pricing import Offer, reach
from rnorm_edu.solver.runtime import Clock
from rnorm_edu.solver.search import Run, Search


def a_run(n=40, **kind):
    X, y = noise(n, 3)
    problem = standardise(X, np.sign(y) if "margin" in kind else y, **kind)[1]
    return Run(problem, np.random.default_rng(0), Clock(), lambda upper, lower: None)


@pytest.fixture
def passes(monkeypatch):
    def scripted(gap, proved=0.2, own_gap=None, bound=1.0, trial=1.0, spent=0.0, round_work=0.0):
        """The passes made if each uses all its work, has this bound, and leaves this gap ``proved``."""
        problem, made, climbs = a_run(8).problem, [], []
        run = SimpleNamespace(gap=0.2, problem=problem, rng=None)
        own = run if own_gap is None else SimpleNamespace(gap=own_gap, problem=problem)
        search = SimpleNamespace(run=own, norm_share=0.5, strongest=1.01, round=lambda *_: climbs.append(1))

        def box_round(search, work, tolerance, goal):
            made.append(SimpleNamespace(work=work, tolerance=tolerance, master=search.accuracy))
            run.gap = proved
            return Offer(np.empty((0, 4)), bound, work=work)

        monkeypatch.setattr(bounding, "_most_promising", lambda whole, budget: (search, trial, spent))
        monkeypatch.setattr(bounding, "_box_round", box_round)
        monkeypatch.setattr(bounding, "_round_work", lambda search: round_work)
        bounding.prove_by_boxes(SimpleNamespace(run=run), gap)
        assert len(climbs) == bounding.CLIMBS_PER_PASS * len(made)
        return made

    return scripted


@pytest.mark.parametrize("gap, budget", [(None, DEFAULT_WORK), (0.01, PATIENT_WORK)])
@pytest.mark.parametrize("bound", [1, 9])
def test_a_proof_that_never_closes_spends_what_is_left_of_its_budget(gap, budget, bound, passes):
    works = [made.work for made in passes(gap, bound=bound, spent=budget / 4)]
    assert sum(works) == pytest.approx(0.75 * budget)
    assert works[1] == pytest.approx(works[0] * (GROWTH if bound > 1 else 1))


def test_the_rounds_between_passes_are_paid_for(passes):
    each = DEFAULT_WORK / 4 / (bounding.CLIMBS_PER_PASS + 1)
    assert len(passes(None, round_work=each)) == 4


def test_the_looser_the_trial_the_larger_the_first_pass_but_it_leaves_room_for_more(passes):
    tight, loose, hopeless = (passes(0.1, proved=0, trial=trial)[0].work for trial in (1, 3, 1000))
    assert tight == TRIAL_WORK < loose < hopeless <= PATIENT_WORK / 4


@pytest.mark.parametrize("gap, aim", [(0.01, 0.2 * bounding.AIM), (0.15, 0.15)])
def test_a_pass_shares_its_aim_between_the_master_and_the_boxes(gap, aim, passes):
    (only,) = passes(gap, proved=0.9 * gap)
    assert only.master == pytest.approx(bounding.MASTER_SHARE * aim)
    assert only.tolerance * 0.5 == pytest.approx(bounding.BOX_SHARE * aim)  # half the cost is norm


def test_a_good_gap_will_do_after_a_share_of_the_budget_unless_another_was_asked_for(passes):
    spent = sum(made.work for made in passes(None, proved=GOOD_GAP / 2))
    assert spent == pytest.approx(bounding.LEAST_SHARE * DEFAULT_WORK, abs=1.01 * TRIAL_WORK)
    assert sum(made.work for made in passes(0, proved=GOOD_GAP / 2)) == pytest.approx(PATIENT_WORK)
    assert len(passes(0, proved=1e-6)) == 1


@pytest.mark.parametrize("own_gap, goes_on", [(GOOD_GAP / 2, False), (0.15, True)])
def test_a_lighter_problem_is_left_once_it_has_no_more_to_give(own_gap, goes_on, passes):
    assert (len(passes(None, own_gap=own_gap)) > 1) == goes_on


@pytest.fixture
def trials(monkeypatch):
    def scripted(forecasts, work=TRIAL_WORK, **kind):
        """The searches tried, if their trials forecast these bounds, and what is made of them."""
        tried, forecasts = [], iter(forecasts)

        def box_round(search, *_):
            tried.append(search)
            bound = next(forecasts) * (DEFAULT_WORK / TRIAL_WORK) ** bounding.FALL
            return Offer(np.empty((0, 4)), bound, work=work)

        monkeypatch.setattr(bounding, "_box_round", box_round)
        monkeypatch.setattr(bounding, "_round_work", lambda search: 1)
        whole = Search(a_run(**kind), np.empty((0, 4)))
        bounding.settle(whole)
        return tried, *bounding._most_promising(whole, DEFAULT_WORK)

    return scripted


@pytest.mark.parametrize("forecast, work", [(0.9, TRIAL_WORK), (5, TRIAL_WORK / 10)])
def test_a_problem_that_the_budget_can_settle_is_not_lightened(forecast, work, trials):
    tried, best, _, spent = trials([forecast], work)
    assert (tried, spent) == ([best], work + 1)


def test_the_problem_is_lightened_for_as_long_as_that_promises_more(trials):
    tried, best, bound, spent = trials([1000, 10, 1000])
    assert best is tried[1]
    assert bound == pytest.approx(10 * (DEFAULT_WORK / TRIAL_WORK) ** bounding.FALL)
    assert 2 * bounding.SETTLING_ROUNDS < spent - 3 * TRIAL_WORK < 4 * bounding.SETTLING_ROUNDS
    whole, lighter, lightest = (search.problem for search in tried)
    assert len(lighter.X) == int(bounding.LIGHTER * 40) > len(lightest.X)
    rows = best.run.whole[1]
    assert np.abs(tried[0].dual[rows]).mean() > np.abs(tried[0].dual).mean()
    typical = tried[0].pool.fit.cost / np.abs(tried[0].dual).sum()
    assert 0 < lighter.slack[0] < lightest.slack[0] <= bounding.MOST_WIDENING * typical
    assert lighter.slack[0] > 0.1 * bounding.MOST_WIDENING * typical
    assert lighter.overshoot(-2 * lighter.slack) == pytest.approx(lighter.slack)


def test_a_table_beyond_reach_is_tried_only_once_it_is_within_it(trials, monkeypatch):
    monkeypatch.setitem(reach.BOX_ROWS, 3, 15)
    tried, *_ = trials([0.9])
    assert [len(search.problem.X) for search in tried] == [15]


@pytest.mark.parametrize("kind", [{"margin": True}, {"decay": 0.01}], ids=["margin", "decay"])
def test_only_gates_are_widened(kind):
    problem = a_run(**kind).problem
    assert bounding._widened(problem, 0.1) is problem
    gates = a_run(eps=0.1).problem
    assert bounding._widened(gates, 0.25).slack == pytest.approx(gates.slack + 0.25)


def test_a_rounds_work_grows_with_its_rows_and_faster_with_its_neurons():
    def work(rows, needed):
        return bounding._round_work(SimpleNamespace(dual=np.zeros(rows), needed=needed))

    assert 0 < work(10, 10) < work(10, 1000) < work(1000, 1000)
    assert work(4000, 2000) / work(2000, 2000) == pytest.approx(2, rel=0.1)
    assert 3 < work(4000, 4000) / work(4000, 2000) < 4


def test_the_neurons_of_a_trial_pass_are_not_wasted():
    whole = Search(a_run(10), np.empty((0, 4)))
    before = whole.pool
    assert bounding._most_promising(whole, DEFAULT_WORK)[0] is whole
    assert whole.pool is not before and whole.run.proof.lower > 0
