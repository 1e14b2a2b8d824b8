"""When each stage goes on and when it stops. The rounds follow a script, so that each rule acts alone."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from tables import noise

from rnorm_edu.solver import stages
from rnorm_edu.solver.certificate import PROVED
from rnorm_edu.solver.frame import standardise
from rnorm_edu.solver.pricing import Offer
from rnorm_edu.solver.runtime import Clock
from rnorm_edu.solver.search import Run, Search


class Scripted:
    """A search whose cost and proved gap are the next figure after each round, nearby rounds aside."""

    def __init__(self, figures, accuracy=1e-9, needed=10, nearby=None, excess=0.0, d=2, **kind):
        self.figures, self.accuracy, self.needed = iter(figures), accuracy, needed
        self.nearby, self.excess = nearby, excess
        self.problem = standardise(*noise(8, d), **kind)[1]
        self.run = SimpleNamespace(gap=1.0, rng=np.random.default_rng(0))
        self.clock = Clock()
        self.paces = []
        self.revisits = 0

    def round(self, pricing, pace, goal=0.0):
        if pricing is self.nearby:
            self.revisits += 1
        else:
            self.paces.append(pace)
            self.run.gap = next(self.figures)
            self.pool = SimpleNamespace(fit=SimpleNamespace(cost=self.run.gap))
        return Offer(np.empty((0, 3)), nearby=self.nearby)


def falling(rate, first=1.0):
    return (first * (1 - rate) ** k for k in itertools.count())


def after(stage, figures, **options):
    search = Scripted(figures, **options)
    stage(search)
    return search


@pytest.mark.parametrize("decay, patience", [(0, stages.PATIENCE), (0.01, stages.PATIENCE_WITH_DECAY)])
@pytest.mark.parametrize("size, dearness", [(0.1, 1), (1, 1), (2, 8), (1000, np.inf)])
def test_a_climb_waits_for_gains_in_proportion_to_the_price_of_a_round(decay, patience, size, dearness):
    negligible = min(dearness * patience.negligible, stages.MOST_NEGLIGIBLE)
    rate = negligible / patience.rounds
    options = {"needed": size * patience.quick_neurons, "decay": decay}
    assert len(after(stages.climb, falling(0.8 * rate), **options).paces) == patience.rounds + 1
    assert len(after(stages.climb, falling(1.2 * rate), **options).paces) == stages.MOST_ROUNDS
    loose = after(stages.climb, falling(0), accuracy=10 * negligible, **options)
    assert len(loose.paces) == stages.MOST_ROUNDS  # such a master could not show the gain


def test_a_climb_ends_at_once_at_the_accuracy_asked_for_or_with_nothing_left_to_save():
    assert not after(lambda search: stages.climb(search, until=0.02), falling(0.1), accuracy=0.01).paces
    assert len(after(stages.climb, [3, 2, 0]).paces) == 3


@pytest.mark.parametrize("decay, pace", [(0, stages.CLIMBING), (0.01, stages.CLIMBING_WITH_DECAY)])
def test_the_master_stays_loose_while_a_climb_gains(decay, pace):
    def asked(rate):
        return after(stages.climb, falling(rate), accuracy=0.1, decay=decay).paces

    gain = 1 - 0.999**stages.RECENT
    assert asked(0.001)[0] == pace._replace(finest=0.1)
    assert asked(0.001)[stages.RECENT + 1].finest == pytest.approx(stages.LOOSE_PER_GAIN * gain)
    assert asked(0)[-1] == pace


def test_a_long_history_is_judged_by_its_last_quarter():
    assert stages._gain(list(range(40, 0, -1)), least=2) == pytest.approx(1 - 1 / 11)


def test_a_proof_goes_on_until_it_has_room_to_spare():
    search = after(stages.prove_exactly, falling(0.3))
    assert PROVED / 5 < search.run.gap < 0.9 * PROVED
    assert set(search.paces) == {stages.PROVING}


def test_a_proof_that_circles_keeps_more_neurons_and_is_at_last_given_up():
    keeps = [pace.keep for pace in after(stages.prove_exactly, falling(0)).paces]
    assert len(keeps) == stages.PROOF_PATIENCE + 1
    grown = stages.PROVING.keep + stages.KEEP_STEP * np.maximum(np.arange(len(keeps)) - 2, 0)
    assert keeps == pytest.approx(np.minimum(grown, stages.MOST_KEPT))


@pytest.mark.parametrize("gap, revisits", [(2 * stages.NEARBY_GAP, 0), (stages.NEARBY_GAP / 2, 1)])
def test_with_few_faces_the_nearby_search_waits_for_a_small_gap(gap, revisits):
    assert after(stages.prove_exactly, [gap, 0], nearby=print, d=3).revisits == revisits


@pytest.mark.parametrize("d, decay, first", [(2, 0, False), (2, 0.01, True), (3, 0, True)])
def test_with_many_faces_climbing_goes_first_and_every_pass_is_revisited(d, decay, first, monkeypatch):
    asked = []
    monkeypatch.setattr(stages, "MANY_FACES", 8**d - 1)
    monkeypatch.setattr(stages, "climb", lambda search, until: asked.append(until))
    assert after(stages.prove_exactly, [0.9, 0], nearby=print, d=d, decay=decay).revisits == first
    assert asked == [stages.HANDOVER] * first


@pytest.mark.parametrize("share, revisits", [(0.4, 1), (0.6, stages.NEARBY_ROUNDS)])
def test_the_nearby_search_ends_when_its_promise_and_the_masters_gap_are_small(share, revisits):
    gap = stages.NEARBY_GAP / 2
    each = share * stages.NEARBY_SHARE * gap
    search = after(stages.prove_exactly, [gap, 0], nearby=print, excess=each, accuracy=each)
    assert search.revisits == revisits


def a_search(n=30):
    run = Run(standardise(*noise(n, 2))[1], np.random.default_rng(0), Clock(), lambda upper, lower: None)
    return Search(run, np.empty((0, 3)))


def test_the_finish_takes_the_neurons_that_a_loosened_master_found_since_the_best_fit():
    search, solved = a_search(), a_search()
    stages.prove_exactly(solved)
    search.accuracy = 1e-6
    search.best = search.fit(search.pool.neurons, None)
    search.pool = solved.pool._replace(fit=solved.pool.fit._replace(gap=0.1))
    network, late = stages.finish(search, late=False)
    assert solved.run.proof.lower <= network.rnorm() < 0.99 * search.best.fit.cost
    assert not late


@pytest.mark.parametrize("deadline, late", [(np.inf, False), (1e30, True)])
def test_a_hasty_finish_is_blamed_on_time_only_if_there_is_a_limit(deadline, late, monkeypatch):
    monkeypatch.setattr(stages, "sparsify", lambda *parts: None)
    search = a_search()
    stages.prove_exactly(search)
    search.run.clock = Clock(deadline)
    network, said = stages.finish(search, late=False)
    assert said == late
    assert network(search.problem.X) == pytest.approx(search.problem.y, abs=1e-6)
    assert network.rnorm() < 1.25 * search.run.upper


@pytest.mark.parametrize("products, begun", [(0.5, False), (2, True)])
def test_the_last_master_is_begun_only_if_there_is_time_to_end_it(products, begun, monkeypatch):
    search, finished = a_search(), []
    monkeypatch.setattr("rnorm_edu.solver.runtime.time", SimpleNamespace(perf_counter=lambda: 0))
    monkeypatch.setattr("rnorm_edu.solver.runtime._multiplying_time", lambda: 1)
    monkeypatch.setattr(stages, "sparsify", lambda *parts: finished.append(parts))
    search.run.clock = Clock(products * stages.FINISHING_STEPS * 30**3)
    stages.finish(search, late=False)
    assert bool(finished) == begun
